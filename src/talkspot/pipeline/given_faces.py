"""`analyze --faces`: the user's own face tracks take the place of the ones that the eye would find."""

import math
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from talkspot.arrays import Array, Table
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.formats.ava import LATE, AvaFaces, read_ava
from talkspot.media.picture import Picture
from talkspot.media.recording import Recording
from talkspot.models import Networks
from talkspot.vision import boxes, detector
from talkspot.vision.detector import Detection
from talkspot.vision.eye import Eye
from talkspot.vision.resampler import FrameResampler
from talkspot.vision.sightings import Faces, Sightings
from talkspot.vision.tracking.colours import describe_colours
from talkspot.vision.tracking.track import Track
from talkspot.vision.tracking.tracker import Tracker

LONGEST_STEP = 1.05  # seconds between two rows of a track; across a longer gap the face is unseen
USUAL_POINTS = np.array([[0.3, 0.4], [0.7, 0.4], [0.5, 0.6], [0.35, 0.76], [0.65, 0.76]])  # in a frontal face's box
ASSUMED_SCORE = 0.5  # for a face that only the user vouches for


@dataclass(frozen=True)
class Boxes(Table):
    """One row per given face in each frame, ordered by frame and then track."""

    frame: Array  # (K,)
    track: Array  # (K,)
    box: Array  # (K, 4) pixels

    def between(self, start: int, stop: int) -> "Boxes":
        return self[slice(*self.frame.searchsorted([start, stop]))]


@dataclass(frozen=True)
class GivenFaces:
    boxes: Boxes  # for GivenEye
    text: str  # for Result.given_faces
    warnings: tuple[str, ...]


def read_given_faces(
    path: Path, source: Recording, start: float = 0.0, end: float | None = None, video_id: str | None = None
) -> GivenFaces:
    """The tracks in an AVA CSV, for the part of `source` from `start` to `end` seconds."""
    faces = everything = read_ava(path, source.path, video_id)
    latest = float(faces.time.max())
    if latest > (source.duration or 1e6) + LATE:
        raise TalkspotError(
            f"{path}: has a row at {latest:g} s, after the end of {source.path.name}; "
            "times are seconds from the start of that file"
        )
    frames = range(frames_in(start), frames_in(min(end or math.inf, source.duration or latest + 1)))
    if start or end:
        faces = everything.within(frames)
    if not faces.records:
        raise TalkspotError(f"{path}: has no row in the part of the video that is to be analysed")
    left_out = len(everything.records) - len(faces.records)
    warnings = (f"{path.name}: {left_out} rows outside the analysed time were left out",) if left_out else ()
    return GivenFaces(_on_grid(faces, source, frames), faces.to_text(), warnings)


def _on_grid(faces: AvaFaces, source: Recording, frames: range) -> Boxes:
    order = np.lexsort([faces.time, faces.entity])
    time, entity, corners = faces.time[order], faces.entity[order], faces.boxes(source)[order]
    pieces = []
    for rows in np.split(np.arange(len(time)), 1 + np.flatnonzero(np.diff(entity) | (np.diff(time) > LONGEST_STEP))):
        first, last = np.rint(time[rows[[0, -1]]] * FRAME_RATE).clip(frames.start, frames.stop - 1).astype(int)
        frame = np.arange(first, last + 1)
        box = np.column_stack([np.interp(frame / FRAME_RATE, time[rows], corner) for corner in corners[rows].T])
        pieces.append(Boxes(frame, np.full(len(frame), entity[rows[0]]), box))
    table = Boxes.concatenate(pieces)
    return table[np.lexsort([table.track, table.frame])]


class GivenEye(Eye):
    """An eye that reports exactly the given rows, with the given boxes and track numbers."""

    def __init__(self, networks: Networks, given: Boxes, first_frame: int = 0) -> None:
        super().__init__(networks, first_frame)
        self._tracker = _GivenTracker(networks, self._resampler, given)
        self._given, self._taken = given, first_frame

    def take(self, until: int) -> Sightings:
        seen = super().take(until)
        until = max(min(until, self.settled), self._taken)
        given, self._taken = self._given.between(self._taken, until), until

        # A frame at the very edge of a track may lie between two pictures. Its lips count as unread.
        columns = {field.name: getattr(seen.faces, field.name) for field in fields(Faces)}
        faces = {name: np.zeros((len(given), *column.shape[1:]), column.dtype) for name, column in columns.items()}
        faces["mouth"][:] = given.box[:, :2] + (given.box[:, 2:] - given.box[:, :2]) * USUAL_POINTS[3:].mean(0)
        keys = (given.frame << 32 | given.track), (seen.faces.frame << 32 | seen.faces.track)
        _, into, measured = np.intersect1d(*keys, return_indices=True)
        for name, column in columns.items():
            faces[name][into] = column[measured]
        pinned = {"frame": given.frame, "track": given.track, "box": given.box.astype(np.float32)}
        return replace(seen, faces=Faces(**faces | pinned))


class _GivenTracker(Tracker):
    """Looks only where it is told to. The detector merely places the eyes and mouth, where it can."""

    def __init__(self, networks: Networks, resampler: FrameResampler, given: Boxes) -> None:
        super().__init__(networks, resampler, first_number=0)
        self._given = given

    def check(self, picture: Picture, slowdown: float) -> None:
        frame = frames_in(picture.time)
        given = self._given.between(frame, frame + 1)
        known, self._tracks = {track.number: track for track in self._tracks}, []
        for row, number in enumerate(given.track.tolist()):
            track = known.get(number)
            if track and boxes.shared(track.head.box, given.box[row]).item() < 0.5:
                track = None  # the pixels led elsewhere, or the box jumped
            if track is None or track.is_due(picture.time, slowdown):
                face = self._face(picture, given.box, row)
                track = track or Track(number, picture, face, self._resampler)
                track.confirm(self._networks, picture, face, describe_colours(picture, face.box), slowdown)
            track.report(picture.time)
            self._tracks.append(track)

    def _face(self, picture: Picture, given: Array, row: int) -> Detection:
        """The face in one of the `given` boxes, never a neighbour's."""
        box = given[row]
        for face in detector.near(self._networks, picture, box):
            nearest = np.linalg.norm(boxes.centre(given) - boxes.centre(face.box), axis=1).argmin()
            if nearest == row and boxes.shared(face.box, box).item() > 0.6:
                return face
        return Detection(ASSUMED_SCORE, box, box[:2] + (box[2:] - box[:2]) * USUAL_POINTS)
