"""Real dialogue, meetings and users' troubles, by the suite's own scorers. The troubles need ffmpeg.

Name parts to run only those: dialogue, live, constants, dubbing, meetings, looped, troubles.
"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import roc_auc_score

import talkspot
from support import suite
from support.looping import looped
from support.trials import whole_chunk, write_trial
from talkspot.clock import FRAME_RATE
from talkspot.inference.settings import Settings
from talkspot.inference.tuning import TUNING
from talkspot.media.probe import probe
from talkspot.models import Networks
from talkspot.pipeline.threads import single_threaded_libraries

FIGURES = ("wrong_speaker", "wrong_identity", "wrong_face", "phantom", "counted", "ap")
# The constants of the clustering that were chosen on these clips, and a step to either side.
STEPS = {
    "even_distance": 0.04,
    "part_weight": 0.4,
    "on_screen": 0.4,
    "segment_lips": 0.7,
    "new_speaker": 0.5,
    "other_local_speaker": 1.0,
}


def row(name, results):
    figures = suite.score_wild.figures(suite.clips(), results)
    return [name, *(f"{figures[key]:.1%}" for key in FIGURES[:4]), *(f"{figures[key]:.3f}" for key in FIGURES[4:])]


def words(clip):
    return [word for word in suite.score_wild.rows(clip / "words.csv") if word["person"]]


def judged_turns(clip, result):
    """For each turn that holds a labelled word: whether most of them are its person's, and its confidence."""
    names, people = sorted({word["person"] for word in words(clip)}), [person.name for person in result.people]
    heard = np.zeros((len(result.turns), len(names)))
    for word in words(clip):
        middle = (float(word["start"]) + float(word["end"])) / 2
        heard[[turn.start <= middle < turn.end for turn in result.turns], names.index(word["person"])] += 1
    speaker = np.array([people.index(turn.person) for turn in result.turns])
    true = dict(zip(*linear_sum_assignment(np.eye(len(people))[speaker].T @ heard, maximize=True), strict=True))
    turns = zip(result.turns, speaker, heard, strict=True)
    return [(true.get(n) == counts.argmax(), turn.confidence) for turn, n, counts in turns if counts.any()]


def dialogue(folder):
    turns = []
    for clip in suite.clips():
        result = talkspot.analyze(clip / "video.mp4", folder / "default" / clip.name)
        turns += judged_turns(clip, result) if words(clip) else []
        people = {row["person"] for row in [*suite.score_wild.rows(clip / "faces.csv"), *words(clip)]} - {"extra"}
        talkspot.analyze(clip / "video.mp4", folder / "counted" / clip.name, people=len(people))
    rows = [row("default", folder / "default"), row("`--people`, extras not counted", folder / "counted")]
    suite.print_table(["", *FIGURES], rows)
    right, confidence = np.array(sorted(turns, key=lambda turn: turn[1])).T
    least = right[: len(right) // 5]
    print(
        f"\nOf {len(right)} turns {np.sum(right == 0)} are wrong. Confidence ranks them with an AUC of "
        f"{roc_auc_score(right, confidence):.2f}, and the least confident fifth holds {np.sum(least == 0)} of them."
    )


def live(folder):
    for clip in suite.clips():
        list(talkspot.stream(clip / "video.mp4", folder / clip.name))
    suite.print_table(["", *FIGURES], [row("live, merges applied", folder)])


def constants(folder):
    """Each clip is scored with the constants that do best on the others."""
    trials = [{}, *({name: getattr(TUNING, name) + sign * step} for name, step in STEPS.items() for sign in (-1, 1))]
    networks, usual, counts = Networks(), dict(vars(TUNING)), []
    for clip in suite.clips():
        recording, tallies = probe(clip / "video.mp4"), []
        observations = whole_chunk(recording, networks).observe(recording, networks, (0, 1))
        for number, trial in enumerate(trials):
            vars(TUNING).update(usual | trial)
            write_trial(recording, observations, Settings(), written := folder / str(number) / clip.name)
            tallies.append(suite.score_wild.tally(clip, written / "frames.csv")[0])
        counts.append(
            [[tally[key] for key in ("wrong_speaker", "wrong_identity", "words", "face_frames")] for tally in tallies]
        )
    vars(TUNING).update(usual)
    wrong, whole = np.split(np.array(counts), 2, axis=2)  # (clips, trials, 2) each
    errors = wrong / whole.sum(0)
    # A tie goes to the last trial, so that the shipped constants are not favoured.
    chosen = len(trials) - 1 - (errors.sum(0) - errors).sum(2)[:, ::-1].argmin(1)
    rows = {
        "as shipped": errors[:, 0].sum(0),
        "chosen on the other clips": errors[np.arange(len(errors)), chosen].sum(0),
        "one step off, on average": errors[:, 1:].sum(0).mean(0),
        "one step off, at worst": errors[:, 1:].sum(0).max(0),
    }
    suite.print_table(["constants", *FIGURES[:2]], ([name, *(f"{x:.1%}" for x in two)] for name, two in rows.items()))


def dubbing(folder):
    """Each dialogue's picture under the sound of the next, and under its own sound a second late."""
    clips, networks, totals = [clip for clip in suite.clips() if words(clip)], Networks(), Counter()
    recordings = [probe(clip / "video.mp4") for clip in clips]
    chunks = [whole_chunk(recording, networks) for recording in recordings]
    for n, (recording, chunk) in enumerate(zip(recordings, chunks, strict=True)):
        sounds = {
            "own": chunk.samples,
            "other": chunks[n - 1].samples,
            "late": np.pad(chunk.samples, [(0, 0), (16_000, 0)]),
        }
        for name, samples in sounds.items():
            frames = range(min(samples.shape[1] // 640, len(chunk.frames)))
            changed = replace(chunk, frames=frames, samples=samples[:, : 640 * len(frames)])
            write_trial(recording, changed.observe(recording, networks, (0, 1)), Settings(), folder / name / str(n))
            result = talkspot.load(folder / name / str(n))
            totals[name] += sum(result.talk_time.values())
            totals[name, "unseen"] += sum(person.talk_time for person in result.people if not person.seen.any())
    rows = ([name, f"{totals[name, 'unseen'] / totals[name]:.0%}"] for name in sounds)
    suite.print_table(["sound", "speech given to someone never seen"], rows)


def meetings(_):
    rows, total = [], np.zeros(2)
    for sound in sorted((suite.DATA / "meetings").glob("*.flac")):
        result = talkspot.analyze(sound)
        errors = suite.score.diarization_errors(
            true := suite.meeting(sound, len(result.frames)), result.speaking >= 0.5
        )
        rows.append([sound.stem, f"{errors[0] / errors[1]:.1%}", f"{len(result.people)} of {len(true)}"])
        total += errors
    suite.print_table(["meeting", "DER", "people"], [*rows, ["all", f"{total[0] / total[1]:.1%}", ""]])


def looped_podcast(folder):
    with av.open(video := suite.WILD / "podcast-1/video.mp4") as container:
        result = talkspot.analyze(looped(video, 10 * container.duration / av.time_base, folder))
    print(f"podcast-1 looped ten times, {len(result.frames) / FRAME_RATE:.0f} s: {len(result.people)} people")


def troubles(folder):
    outcomes = suite.attempt_troubles(suite.troubles.RECIPES, folder)
    print(f"{sum(outcomes.values())} of {len(outcomes)} right")


PARTS = {
    part.__name__.partition("_")[0]: part
    for part in (dialogue, live, constants, dubbing, meetings, looped_podcast, troubles)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch, single_threaded_libraries():
            PARTS[name](Path(scratch))
        print(flush=True)
