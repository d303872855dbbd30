"""The face tracks, gathered by person."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from talkspot.arrays import Array
from talkspot.features.observations import Observations
from talkspot.vision.sightings import Faces

REFERENCE_WIDTH = 640  # the model's pixels are those of a picture this wide


@dataclass(frozen=True)
class FaceTable:
    """Z^F of (2.17), settled track by track."""

    faces: Faces
    row: Array  # (T, N) the row of `faces` that shows person n in frame t; −1 where there is none
    cuts: Array  # (C,) the first frame of each new shot
    size: Array  # (2,) the picture's width and height

    @classmethod
    def of(cls, observations: Observations, tracks: Mapping[int, int], people: int) -> "FaceTable":
        """`tracks` gives the person of each track that shows one. Someone who shows twice gets the larger face."""
        faces, row = observations.sightings.faces, np.full((len(observations), people), -1, np.int32)
        shown = [(tracks[track], rows) for track, rows in faces.rows_by_track().items() if track in tracks]
        for n, rows in sorted(shown, key=lambda pair: np.mean(faces.box[pair[1], 3] - faces.box[pair[1], 1])):
            row[faces.frame[rows], n] = rows
        return cls(faces, row, observations.sightings.cuts, np.array(observations.size))

    def delayed(self, delay: Array) -> "FaceTable":
        """Frame t shows what frame t − `delay` (T,) did."""
        source = np.arange(len(delay)) - delay
        inside = (source >= 0) & (source < len(delay))
        cuts = self.cuts + delay[self.cuts]
        row = np.where(inside[:, None], self.row[source * inside], -1)
        return replace(self, row=row, cuts=cuts[(cuts > 0) & (cuts < len(delay))])

    @property
    def people(self) -> int:
        return self.row.shape[1]

    @property
    def seen(self) -> Array:
        return self.row >= 0

    @property
    def scale(self) -> float:
        """Pixels of the picture in one pixel of the model."""
        return float(self.size.max() / REFERENCE_WIDTH)

    @property
    def shots(self) -> list[slice]:
        return [slice(*edges) for edges in pairwise([0, *self.cuts, len(self.row)])]

    def by_person(self, column: Array, unseen: float = np.nan) -> Array:
        """(K, ...) over the rows of `faces` to (T, N, ...)."""
        return np.concatenate([column, np.full((1, *column.shape[1:]), unseen)])[self.row]

    def in_shot(self) -> Array:
        """(T, N) whether the person shows at any time in this frame's shot."""
        present = np.empty(self.row.shape, bool)
        for shot in self.shots:
            present[shot] = (self.row[shot] >= 0).any(0)
        return present

    def mouths(self) -> Array:
        """(T, N, 2) in the model's pixels: joined up within each shot, and mid-picture in shots without the person."""
        mouths = self.by_person(self.faces.mouth)
        for shot in self.shots:
            for path in mouths[shot].transpose(1, 0, 2):
                known = np.flatnonzero(np.isfinite(path[:, 0]))
                for axis, middle in zip(path.T, self.size / 2, strict=True):
                    axis[:] = np.interp(np.arange(len(path)), known, axis[known]) if len(known) else middle
        return mouths / self.scale
