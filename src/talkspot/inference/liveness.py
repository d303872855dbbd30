"""The false detections of (2.17): patterns that fool the detector, and photographs and posters, which do not move."""

from dataclasses import astuple, dataclass
from operator import add

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.tuning import TUNING
from talkspot.vision.sightings import Faces


@dataclass(frozen=True)
class Liveness:
    """Sums over all that has been seen of one face."""

    frames: int = 0
    clarity: float = 0.0
    looks: int = 0
    life: float = 0.0
    talk: int = 0

    @classmethod
    def of(cls, faces: Faces, rows: Array, deformation: Array) -> "Liveness":
        """From some `rows` of `faces`, and the deformation at each look along them."""
        return cls(
            frames=len(rows),
            clarity=float((faces.score[rows] - TUNING.doubtful_score).clip(0).sum()),
            looks=int(np.isfinite(deformation).sum()),
            life=float(np.nansum((deformation - TUNING.rigid).clip(0, 1))),
            talk=int((faces.lip_motion[rows] * faces.lip_quality[rows] > TUNING.busy_lips).sum()),
        )

    def __add__(self, other: "Liveness") -> "Liveness":
        return Liveness(*map(add, astuple(self), astuple(other)))

    def of_a_person(self, ended: bool) -> bool:
        """A face that has not `ended` may yet be seen for long enough."""
        needed_life = np.dot(TUNING.min_life, [np.sqrt(self.looks), self.looks])  # what noise adds up to, and a bias
        needed_talk = np.dot(TUNING.min_talk, [1, self.looks])
        is_face = (self.frames >= TUNING.min_frames or not ended) and self.clarity > TUNING.min_clarity
        return is_face and bool(self.life > needed_life or self.talk > needed_talk)
