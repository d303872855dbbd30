"""The multi-camera video: the pictures of each shot's camera, at the analysed recording's frame rate."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.edit.cameras import Shot
from talkspot.media.damage import Warn
from talkspot.media.encode import Planes
from talkspot.media.picture import Size
from talkspot.media.reading import PictureCursor, showing
from talkspot.models import Networks
from talkspot.render.camera import steady, whole
from talkspot.render.drawing import cut_out, to_pane
from talkspot.render.marks import fit
from talkspot.render.timing import Moment
from talkspot.render.tuning import TUNING
from talkspot.vision import boxes
from talkspot.vision.detector import scan


class Switcher:
    """Each camera is fitted whole; with `fill`, a close-up is cropped about its faces to fill the output.

    No camera was analysed, so faces are looked for in one picture of a shot, and only if they are needed.
    """

    def __init__(self, shots: Sequence[Shot], size: Size, fill: bool, threads: int, warn: Warn) -> None:
        self._shots, self._size, self._fill, self._threads, self._warn = shots, size, fill, threads, warn
        self._networks = Networks()
        self._faces_in, self._crop = cache(self._find_faces), cache(self._find_crop)

    def moments(self, span: range, frame_rate: float) -> Iterator[Moment]:
        for shot in (shot for shot in self._shots if shot.frames.start in span):
            frames, recording = shot.frames, shot.camera.recording
            first, stop = (round(frame * frame_rate / FRAME_RATE) for frame in (frames.start, frames.stop))
            if times := (np.arange(first, stop) / frame_rate).tolist():
                period = 1 / recording.frame_rate
                start, end = times[0] - shot.delay - period, times[-1] - shot.delay + period
                cursor = PictureCursor(showing(recording, start, end, self._threads, self._warn), recording.frame_rate)
                for time in times:
                    frame = min(max(time * FRAME_RATE, frames.start), frames.stop - 1)
                    yield Moment(cursor.at(time - shot.delay), time, frame)

    def paint(self, picture: Planes, frame: float, out: Planes) -> None:
        if self._fill:
            cut_out(picture, self._crop(self._shot_at(frame)), out, (0, 0, *self._size))
        else:
            fit(picture, out)

    def faces(self, frame: int) -> Array:
        shot = self._shot_at(frame)
        return to_pane(boxes.grown(self._faces_in(shot), 1 + TUNING.margin), self._crop(shot), (0, 0, *self._size))

    def _shot_at(self, frame: float) -> Shot:
        return self._shots[bisect_right(self._shots, round(frame), key=lambda shot: shot.frames.start) - 1]

    def _find_faces(self, shot: Shot) -> Array:
        time = shot.frames[len(shot.frames) // 2] / FRAME_RATE - shot.delay
        picture = next(showing(shot.camera.recording, time - 0.1, time + 1, self._threads, self._warn))
        return np.reshape([face.box for face in scan(self._networks, picture)], (-1, 4))

    def _find_crop(self, shot: Shot) -> Array:
        recording, shape = shot.camera.recording, np.array([self._size[0] / self._size[1], 1])
        picture = np.array([recording.width, recording.height], float)
        if not (self._fill and len(faces := self._faces_in(shot)[: len(shot.camera.people)])):
            return whole(picture, shape[0])
        faces = boxes.grown(faces, 1 + 2 * TUNING.margin)
        near, far = faces[:, :2].min(0).clip(0)[None], faces[:, 2:].max(0).clip(0, picture)[None]
        size = shape * max((picture / shape).min(), ((far - near) / shape).max())
        return steady(near, far, (near + far) / 2 - TUNING.face_place * size, size, picture)[0]
