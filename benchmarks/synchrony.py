"""How well synchrony tells a face's own sound from another, on the suite's people, none of whom it was trained on."""

import time
from collections import defaultdict
from dataclasses import dataclass, replace

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from support import suite
from support.suite import score
from talkspot.arrays import Array, moving_mean
from talkspot.audio.spectra import downmix, mel_powers
from talkspot.audio.speech import detect_speech
from talkspot.clock import FRAME_RATE, SAMPLES_PER_FRAME
from talkspot.features.synchrony import synchrony
from talkspot.media.decode import pictures, sound
from talkspot.media.probe import probe
from talkspot.models import Networks
from talkspot.vision.eye import Eye
from talkspot.vision.sightings import Faces

WITH_MIMES = {"mime", "voiceover", "scene1", "unseen", "phone", "bystander", "mics"}
MOVING = 0.12  # the median lip motion above which a face is a rival for a voice
DELAYS = (-45, 45)  # frames


@dataclass(frozen=True)
class Scene:
    name: str
    faces: Faces  # with the true person as their track
    mels: Array
    speech: Array
    speaking: Array  # (people, T), NaN where there is no label

    def with_sound_delayed(self, frames):
        return self.faces, np.roll(self.mels, frames, 0), np.roll(self.speech, frames)


def load(name, networks):
    recording, truth, eye = probe(suite.video(name)), suite.truth(name), Eye(networks)
    for picture in pictures(recording):
        eye.see(picture)
    eye.finish()
    mono = downmix(np.concatenate([block.data for block in sound(recording)], axis=1))
    frames = min(len(mono) // SAMPLES_PER_FRAME, truth.shape[1])
    faces, mono = eye.take(frames).faces, mono[: frames * SAMPLES_PER_FRAME]
    true_boxes = truth[:, faces.frame, score.BOX]
    inside = ((true_boxes[..., :2] < faces.mouth) & (faces.mouth < true_boxes[..., 2:])).all(-1)
    faces = replace(faces, track=inside.argmax(0))[inside.sum(0) == 1]
    speech = 1 - detect_speech(mono, networks).count[:, 0]
    return Scene(name, faces, mel_powers(mono), speech, truth[:, :frames, score.SPEAKING])


def sums(ratios, seconds):
    """Over windows of so many seconds of one person's speech, or over all of it."""
    span = seconds * FRAME_RATE if seconds else max(len(ratios), 2 * FRAME_RATE)
    return [ratios[start : start + span].sum() for start in range(0, len(ratios) - span + 1, 5)]


def own_against_wrong(scene, ratio, pairs):
    """The wrong sound is the scene's own, moved on by many seconds, wherever it holds speech."""
    faces, kind = scene.faces, "real" if scene.name.startswith("real") else "tiled"
    speaks = scene.speaking[faces.track, faces.frame] > 0.5
    trials = [(0, ratio, speaks)]
    for share in (0.3, 0.6):
        _, mels, speech = scene.with_sound_delayed(int(share * len(scene.mels)))
        wrong = synchrony(faces, mels, speech)
        trials.append((1, wrong.log_ratio, speaks & (speech[faces.frame] > 0.5)))
        yield wrong.offsets is None
    for seconds in (1, 2, 4, None) if kind == "tiled" else (1,):
        for side, ratios, rows in trials:
            for person in np.unique(faces.track):
                label = f"{kind} scenes, own against wrong sound, {f'{seconds} s' if seconds else 'a whole voice'}"
                pairs[label][side].extend(sums(ratios[rows & (faces.track == person)], seconds))


def voices_placed(scene, ratio):
    """For each voice, whether the moving face with the largest sum is its own; or no face, if no sum is positive."""
    faces = scene.faces
    for owner in np.flatnonzero((scene.speaking > 0.5).any(1)):
        heard = scene.speaking[owner, faces.frame] > 0.5
        totals = {None: 0.0}
        for person in np.unique(faces.track[heard]):
            rows = heard & (faces.track == person)
            if person == owner or np.median(faces.lip_motion[rows]) > MOVING:
                totals[person] = ratio[rows].sum()
        yield max(totals, key=totals.get) == (owner if owner in totals else None)


def report(scenes):
    pairs, checks, seconds, rows = defaultdict(lambda: ([], [])), defaultdict(list), 0.0, 0
    for scene in scenes:
        faces, began = scene.faces, time.process_time()
        found = synchrony(faces, scene.mels, scene.speech)
        seconds, rows = seconds + time.process_time() - began, rows + len(faces)
        checks["no offset is reported for a wrong sound"] += own_against_wrong(scene, found.log_ratio, pairs)
        checks["an offset is reported for the own sound"].append(found.offsets is not None)
        for delay in DELAYS:
            moved = synchrony(
                *scene.with_sound_delayed(delay - round(np.mean(found.offsets or 0) * FRAME_RATE))
            ).offsets
            right = moved is not None and abs(np.mean(moved) * FRAME_RATE - delay) < 1.01
            checks["an offset moved to ±1.8 s is found within 40 ms"].append(right)
        if scene.name.split("-")[1] in WITH_MIMES:
            checks["a whole voice goes to the right face, or to none"] += voices_placed(scene, found.log_ratio)
        for person in np.unique(faces.track) if scene.name.startswith("real") else []:
            own = faces.track == person
            smooth, label = moving_mean(found.log_ratio[own], FRAME_RATE), scene.speaking[person, faces.frame[own]]
            for side, chosen in enumerate((label > 0.5, label < 0.5)):
                pairs["real scenes, labelled speaking against silent, 1 s"][side].extend(FRAME_RATE * smooth[chosen])

    print("| test | AUC | log loss of the sum, in nats (chance is 0.69) |\n|---|---|---|")
    for label, (right, wrong) in pairs.items():
        area = roc_auc_score([1] * len(right) + [0] * len(wrong), right + wrong)
        loss = (np.logaddexp(0, -np.array(right)).mean() + np.logaddexp(0, wrong).mean()) / 2
        print(f"| {label} | {area:.3f} | {loss:.2f} |")
    print("\n| how often | |\n|---|---|")
    for label, outcomes in checks.items():
        print(f"| {label} | {sum(outcomes)} of {len(outcomes)} |")
    print(f"\n{1000 * seconds / rows:.3f} ms of CPU for each face and frame, the sound's share included.")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    shared_networks = Networks()
    report(load(name, shared_networks) for name in suite.scenes())
