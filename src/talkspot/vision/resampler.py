"""From pictures at the video's own rate to rows on the frame grid."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.vision import appearance, lips, mesh
from talkspot.vision.sightings import Faces, Looks, Motion, Portrait, Sightings
from talkspot.vision.tuning import TUNING

_ROUNDING = 0.03  # frames; containers round their timestamps, some to the millisecond

Rows = list[tuple[Any, ...]]


@dataclass(frozen=True)
class Measurement:
    """One face in one picture."""

    box: Array
    mouth: Array
    score: float
    pose: Array
    lip_quality: float
    lips: Array  # the change since the picture before


class FrameResampler:
    """Interpolates measurements onto the frame grid. Add those of one picture, then `close` that picture."""

    def __init__(self, first_frame: int) -> None:
        self.settled = first_frame
        self._position = -math.inf  # of the last picture, in frames
        self._before: dict[int, Measurement] = {}
        self._now: dict[int, Measurement] = {}
        self._pending_lips: dict[int, Array] = {}  # lip change that is not yet in a row
        self._pending_looks: Rows = []
        self._faces: Rows = []
        self._looks: Rows = []
        self._motion: Rows = []
        self._cuts: list[int] = []
        self._portraits: dict[int, Portrait] = {}

    def add_face(self, track: int, face: Measurement) -> None:
        self._now[track] = face

    def add_look(self, track: int, geometry: Array, histograms: Array, chroma: float, deformation: float) -> None:
        self._pending_looks.append((track, geometry, histograms, chroma, deformation))

    def add_portrait(self, track: int, portrait: Portrait) -> None:
        self._portraits[track] = portrait

    def close(self, time: float, moving: Array, cut: bool) -> None:
        """Write the frames up to this picture's time. `moving` is (K, 2), the points that moved since the last."""
        position = time * FRAME_RATE
        if abs(position - round(position)) < _ROUNDING:
            position = round(position)
        first_shown = max(math.ceil(position), self.settled)
        span = max(min(position - self._position, TUNING.max_interpolation), _ROUNDING)
        done = 0.0
        for frame in range(self.settled, math.floor(position) + 1):
            share = max(1 - (position - frame) / span, 0)
            for track in sorted(self._before.keys() | (self._now.keys() if frame == position else ())):
                if track in self._now or frame < position:
                    self._write_face(frame, track, share, share - done)
            if share > 0:
                self._motion += [(frame, point) for point in moving]
            done = share
        self._pending_lips = {
            track: self._pending_lips.get(track, 0) + (1 - done) * face.lips for track, face in self._now.items()
        }
        self._looks += [(first_shown, *look) for look in self._pending_looks]
        if cut and first_shown not in self._cuts:
            self._cuts.append(first_shown)
        self.settled, self._position = max(self.settled, math.floor(position) + 1), position
        self._before, self._now, self._pending_looks = self._now, {}, []

    def finish(self, time: float) -> None:
        """The last picture stays until this time."""
        self.close(time - 2 * _ROUNDING / FRAME_RATE, np.empty((0, 2)), cut=False)

    def take(self, until: int) -> Sightings:
        frame, track, box, mouth, score, pose, changes, quality = _columns(
            self._faces, until, (), (4,), (2,), (), (3,), (lips.DIMENSIONS,), ()
        )
        faces = Faces(frame, track, box, mouth, score, pose, lips.motion(changes).astype(np.float32), changes, quality)
        looks = Looks(*_columns(self._looks, until, (), (mesh.GEOMETRY_DIMENSIONS,), appearance.SHAPE, (), ()))
        motion = Motion(*_columns(self._motion, until, (2,), keys=1))
        cuts = np.array([cut for cut in self._cuts if cut < until], np.int64)
        del self._cuts[: len(cuts)]
        portraits = {track: self._portraits[track] for track in np.unique(track).tolist() if track in self._portraits}
        remaining = {row[1] for row in self._faces} | self._before.keys()
        self._portraits = {track: portrait for track, portrait in self._portraits.items() if track in remaining}
        return Sightings(faces, looks, motion, cuts, portraits)

    def _write_face(self, frame: int, track: int, share: float, share_of_change: float) -> None:
        """A row `share` of the way from the last picture to this one."""
        before = self._before.get(track) or self._now[track]
        now = self._now.get(track, before)
        change = self._pending_lips.pop(track, 0) + now.lips * (share_of_change if track in self._now else 0)
        box, mouth = before.box + share * (now.box - before.box), before.mouth + share * (now.mouth - before.mouth)
        self._faces.append((frame, track, box, mouth, now.score, now.pose, change, now.lip_quality))


def _columns(rows: Rows, until: int, *shapes: tuple[int, ...], keys: int = 2) -> list[Array]:
    """Remove the rows before a frame, and return them as columns. The first `keys` columns are whole numbers."""
    taken = [row for row in rows if row[0] < until]
    del rows[: len(taken)]
    return [
        np.array([row[i] for row in taken], np.int64 if i < keys else np.float32).reshape(len(taken), *shape)
        for i, shape in enumerate([(), *shapes])
    ]
