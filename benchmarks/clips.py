"""Face clips on real footage: how many --min-sync keeps under their own sound and under someone else's, and the cost.

Each video is analysed as it is, and again under the unbroken speech of other videos. A clip is a run that the first
analysis finds; under the other sound, its confidence is that of the same face in the same pictures.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import talkspot
from support import suite
from support.processes import cpu_seconds, plain_decode
from talkspot.clock import FRAME_RATE, SAMPLE_RATE, SAMPLES_PER_FRAME
from talkspot.media.decode import sound
from talkspot.pipeline.clips.run import MIN_SYNC
from talkspot.pipeline.clips.solos import confidence, score, solos
from talkspot.vision.boxes import shared

DUBS = 2  # for each video
VIDEOS = [*sorted(suite.BENCH.glob("wild/*/video.*")), *map(suite.video, suite.scenes("real-*"))]


def speech_of(result):
    """The sound of each of its clips, at one level."""
    mono = np.hstack([block.data for block in sound(result.source)]).mean(0)
    spans = (solo.heard for solo in solos(result) if len(solo.frames) >= FRAME_RATE)
    parts = (mono[span.start * SAMPLES_PER_FRAME : span.stop * SAMPLES_PER_FRAME] for span in spans)
    return [0.05 * part / part.std() for part in parts]


def evidence(solo):
    return solo.person.spread(solo.person.evidence.get("synchrony", np.zeros(0)), solo.heard, 0)


def same_face(solo, dubbed):
    """The clip's evidence in the other analysis, whoever that takes the face to be."""
    frames, total = solo.frames, np.zeros(len(solo.frames))
    for person in dubbed.people:
        other = replace(solo, person=person, offset=dubbed.sound_offset or 0.0)
        same = np.diag(shared(solo.boxes, person.spread(person.box, frames, np.nan))) > 0.8
        total += evidence(other) * same
    return total


def trials(results, scratch):
    """For each clip and sound: its video's number, whether the sound is its own, and its evidence."""
    speech, random = [speech_of(result) for result in results], np.random.default_rng(0)
    for number, result in enumerate(results):
        if not (clips := [solo for solo in solos(result) if len(solo.frames) >= FRAME_RATE]):
            continue
        yield from ((number, True, evidence(solo)) for solo in clips)
        others = [part for other, parts in enumerate(speech) if other != number for part in parts]
        for _ in range(DUBS):
            dub = np.concatenate([others[index] for index in random.permutation(len(others))])
            soundfile.write(scratch / "dub.wav", dub[: round(result.duration * SAMPLE_RATE)], SAMPLE_RATE)
            dubbed = talkspot.analyze(result.source.path, audio=[scratch / "dub.wav"])
            yield from ((number, False, same_face(solo, dubbed)) for solo in clips)


def fitted(scores, own, seconds):
    """The gain of a logistic regression, and the bias at which 4 % of wrong clips of 2 s or more reach 0.5."""
    gain = LogisticRegression(C=100, class_weight="balanced").fit(scores[:, None], own).coef_.item()
    return gain, -gain * np.quantile(scores[~own & (seconds >= 2)], 0.96)


def report(found):
    video, own = (np.array([trial[column] for trial in found]) for column in (0, 1))
    scores, kept = np.array([score(t[2]) for t in found]), np.array([confidence(t[2]) >= MIN_SYNC for t in found])
    seconds, held_out = np.array([len(trial[2]) / FRAME_RATE for trial in found]), np.zeros(len(found), bool)
    for number in set(video):
        gain, bias = fitted(*(column[video != number] for column in (scores, own, seconds)))
        held_out[video == number] = gain * scores[video == number] + bias >= 0

    def count(passed, rows):
        return f"{passed[rows].sum()} of {rows.sum()} ({passed[rows].mean():.0%})"

    groups = {"2 s or more": seconds >= 2, "1 to 2 s": seconds < 2}
    suite.print_table(
        ["clips", "constants", "kept, own sound", "kept, another's sound", "AUC"],
        (
            [
                name,
                kind,
                count(passed, rows & own),
                count(passed, rows & ~own),
                f"{roc_auc_score(own[rows], scores[rows]):.3f}",
            ]
            for name, rows in groups.items()
            for kind, passed in (("as shipped", kept), ("fitted without the clip's video", held_out))
        ),
    )
    print("\nFitted to all: gain {:.2f}, bias {:.2f}".format(*fitted(scores, own, seconds)))


def main():
    results = [talkspot.analyze(video) for video in VIDEOS]
    with tempfile.TemporaryDirectory() as scratch:
        report(list(trials(results, Path(scratch))))
        floor = sum(cpu_seconds(plain_decode, video) for video in VIDEOS)
        first, again = (
            cpu_seconds(talkspot.clips, results, Path(scratch, "out"), min_sync=0) / floor for _ in range(2)
        )
    print(f"Making every clip costs {first:.2f} times the CPU of decoding the videos; running again, {again:.2f}.")


if __name__ == "__main__":
    main()
