"""The false detections of (2.17): patterns that fool the detector, and photographs and posters, which do not move."""

from dataclasses import astuple, dataclass
from operator import add

import numpy as np

from talkspot.vision.sightings import Faces, Looks

_DOUBTFUL_SCORE, _CLARITY = 0.7, 2.0  # a face's scores above the first must add up to the second
_RIGID, _LIFE, _LIFE_PER_LOOK = 0.9, 0.4, 0.1  # likewise its deformations, each counting up to 1
_BUSY_LIPS, _TALK, _TALK_PER_LOOK = 0.25, 6, 0.2  # or its frames with lips this fast, which a moving camera hides less


@dataclass(frozen=True)
class Liveness:
    """Sums over all that has been seen of one face."""

    clarity: float = 0.0
    looks: int = 0
    life: float = 0.0
    talk: int = 0

    @classmethod
    def of(cls, faces: Faces, looks: Looks) -> "Liveness":
        return cls(
            clarity=float((faces.score - _DOUBTFUL_SCORE).clip(0).sum()),
            looks=int(np.isfinite(looks.deformation).sum()),
            life=float(np.nansum((looks.deformation - _RIGID).clip(0, 1))),
            talk=int((faces.lip_motion * faces.lip_quality > _BUSY_LIPS).sum()),
        )

    def __add__(self, other: "Liveness") -> "Liveness":
        return Liveness(*map(add, astuple(self), astuple(other)))

    @property
    def of_a_person(self) -> bool:
        alive = self.life > _LIFE + _LIFE_PER_LOOK * self.looks or self.talk > _TALK + _TALK_PER_LOOK * self.looks
        return self.clarity > _CLARITY and alive
