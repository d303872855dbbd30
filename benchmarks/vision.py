"""The eye and the gallery on the suite: faces, mouths, lips and people against the truth, and their cost in floors."""

from collections import defaultdict

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from support import suite
from support.processes import cpu_seconds, plain_decode
from support.suite import score
from talkspot.inference.identity import NOBODY, Gallery
from talkspot.media.decode import pictures
from talkspot.media.probe import probe
from talkspot.models import Networks
from talkspot.vision.eye import Eye

TIMED = ["spatial-scene2-1", "real-panel"]


def watch(networks, video):
    """What the eye sees, and the CPU seconds that it takes, decoding aside."""
    eye = Eye(networks)
    seconds = sum(cpu_seconds(eye.see, picture) for picture in pictures(probe(video)))
    eye.finish()
    return eye.take(eye.settled), seconds


def measure(sightings, truth):
    """Lists to pool over scenes. The scorer's `speaking` column carries each row's index, so it does the matching."""
    gallery, faces = Gallery(), sightings.faces
    people = gallery.identify(sightings)
    person = np.array([people[track] for track in faces.track.tolist()])
    rows = np.flatnonzero((person != NOBODY) & (faces.frame < truth.shape[1]))
    found = np.full((gallery.count, *truth.shape[1:]), np.nan)
    found[person[rows], faces.frame[rows]] = np.c_[faces.box[rows], faces.mouth[rows], rows]
    speaking, row, seen = score.face_scores(truth, found)
    row = row[seen].astype(int)
    mouths = truth[np.isfinite(truth[..., [0, score.SPEAKING]]).all(-1)][seen, score.MOUTH]
    lips = np.log(faces.lip_motion + 0.03)
    for track in people:
        lips[faces.track == track] = cv2.blur(lips[faces.track == track], (1, 9)).ravel()
    return {
        "seen": seen,
        "boxes": [len(rows)],
        "pixels": np.linalg.norm(faces.mouth[row] - mouths, axis=1),
        "speaking": speaking[seen],
        "lips": lips[row],
        "counted": [gallery.count == np.isfinite(truth[..., 0]).any(1).sum()],
    }


if __name__ == "__main__":
    cv2.setNumThreads(1)
    networks, families, floors = Networks(), defaultdict(list), {}
    for scene in suite.scenes():
        video = suite.video(scene)
        sightings, seconds = watch(networks, video)
        families[scene.split("-")[0]].append(measure(sightings, suite.truth(scene)))
        if scene in TIMED:
            floors[scene] = seconds / cpu_seconds(plain_decode, video)

    print("| family | faces found | faces F1 | mouth error, px | scenes counted right | lip AUC |\n" + "|---" * 6 + "|")
    for family, scenes in families.items():
        pooled = {name: np.concatenate([scene[name] for scene in scenes]) for name in scenes[0]}
        seen, counted = pooled["seen"], pooled["counted"]
        labelled = [
            f"{2 * seen.sum() / (len(seen) + pooled['boxes'].sum()):.3f}",
            f"{np.median(pooled['pixels']):.1f}",
            f"{counted.sum()} of {len(counted)}",
        ]
        cells = " | ".join(["n/a"] * 3 if family == "real" else labelled)  # the real clips are labelled only in part
        print(f"| {family} | {seen.mean():.3f} | {cells} | {roc_auc_score(pooled['speaking'], pooled['lips']):.3f} |")
    print("\n| scene | the eye's cost in floors, decoding aside |\n|---|---|")
    for name, cost in floors.items():
        print(f"| {name} | {cost:.1f} |")
