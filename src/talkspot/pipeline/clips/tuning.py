"""The tuned numbers of face clips."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    pixels: int = 224  # each side of a clip
    side: float = 1.7  # of the crop, in face sizes
    pose_step: int = 5  # frames between two measurements of pose
    # Lip-sync confidence is the logistic of gain · (summed evidence) / √seconds + bias. See benchmarks/clips.py.
    sync_gain: float = 1.9
    sync_bias: float = 0.1


TUNING = Tuning()
