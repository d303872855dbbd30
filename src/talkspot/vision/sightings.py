"""What the eye reports: tables on the frame grid, each ordered by frame. Pixels are those of the displayed picture."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from talkspot.arrays import Array, Table


@dataclass(frozen=True)
class Faces(Table):
    """One row per face in each frame where it shows. A track is one head within one shot, and may have gaps."""

    frame: Array  # (K,)
    track: Array  # (K,)
    box: Array  # (K, 4) x1, y1, x2, y2, forehead to chin
    mouth: Array  # (K, 2) centre of the lips
    score: Array  # (K,) the detector's confidence; 0 for a head that is followed though no face shows
    pose: Array  # (K, 3) yaw, pitch and roll in degrees
    lip_motion: Array  # (K,) how fast the mouth changes shape, head movement removed; never negative
    lips: Array  # (K, D_L) the signed detail of that change, which the synchrony network reads
    lip_quality: Array  # (K,) from 0, where the lips cannot be read, to 1

    def rows_by_track(self) -> dict[int, Array]:
        """The rows of each track, in order of the tracks' numbers."""
        order = np.argsort(self.track, kind="stable")
        tracks, firsts = np.unique(self.track[order], return_index=True)
        return dict(zip(tracks.tolist(), np.split(order, firsts)[1:], strict=True))


@dataclass(frozen=True)
class Looks(Table):
    """What tells one head from another, sampled a few times a second along each track."""

    frame: Array  # (J,)
    track: Array  # (J,)
    geometry: Array  # (J, D_G) shape of the face, free of place, size and pose; NaN where there is no mesh
    appearance: Array  # (J, parts, bins) colour histograms of hair, collar and chest
    chroma: Array  # (J,) of the skin; 0 in black and white
    deformation: Array  # (J,) the face's change of shape in the last seconds; a photograph's is below 1; NaN at first


@dataclass(frozen=True)
class Motion(Table):
    """Points at which the picture moves, the camera's own movement removed."""

    frame: Array  # (K,)
    position: Array  # (K, 2)


Timed = TypeVar("Timed", Faces, Looks, Motion)


@dataclass(frozen=True)
class Portrait:
    quality: float  # by `portrait_quality`
    jpeg: bytes


@dataclass(frozen=True)
class Sightings:
    """Everything seen in a range of frames."""

    faces: Faces
    looks: Looks
    motion: Motion
    cuts: Array  # (C,) the first frame of each new shot
    portraits: dict[int, Portrait]  # the best view of each track

    def within(self, frames: range, origin: int = 0) -> "Sightings":
        """The rows in these frames, renumbered so that frame `origin` is 0."""

        def part(table: Timed) -> Timed:
            rows = table[slice(*table.frame.searchsorted([frames.start, frames.stop]))]
            return replace(rows, frame=rows.frame - origin)

        cuts = self.cuts[(frames.start <= self.cuts) & (self.cuts < frames.stop)] - origin
        return Sightings(part(self.faces), part(self.looks), part(self.motion), cuts, self.portraits)
