"""Which face is which within a shot: when to run the detector, and whose each detection is."""

import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision import appearance, boxes, detector
from talkspot.vision.detector import MAX_FACES, Detection
from talkspot.vision.resampler import FrameResampler
from talkspot.vision.shots import Step
from talkspot.vision.tracking.track import Track

_SCAN_SECONDS, _CALM_SCAN_SECONDS = 0.38, 1.1  # the second while nothing moves but the people already followed
_HIDDEN_SECONDS = 3.0  # after which a track ends
_SAME_FACE = 0.97  # a match between pictures that two different faces do not reach
_NEW_SCORE = 0.75  # a face must be this clear to start a track
_SURE_MARGIN = 0.25  # by which a lost track's claim to a face must beat every other


class Tracker:
    def __init__(self, networks: Networks, resampler: FrameResampler, first_number: int) -> None:
        self._networks, self._resampler = networks, resampler
        self._next_number = first_number
        self._tracks: list[Track] = []
        self._scanned = -np.inf
        self._stirred = False  # whether a face may have come since then

    def follow(self, step: Step) -> bool:
        """Carry the heads into a picture. Returns whether it starts a new shot: a sudden change that no face
        outlasts. One that a face does outlast is a caption, or a change in one pane of a split screen."""
        picture = step.picture
        self._tracks = [track for track in self._tracks if picture.time - track.seen < _HIDDEN_SECONDS or track.visible]
        for track in self._tracks:
            track.follow(picture)
        if step.sudden or step.dissolved:
            self._scanned = -np.inf
        outlasted = any(track.visible and track.match > _SAME_FACE for track in self._tracks)
        cut = step.dissolved or (step.sudden and not outlasted)
        if cut:
            self._tracks = []
        return cut

    def notice(self, moving: Array) -> None:
        """Points (K, 2) at which the picture moves. One that is not on a known head or below it may be a newcomer."""
        if len(moving) and not self._stirred:
            heads = boxes.grown(_boxes([track for track in self._tracks if track.held]).reshape(-1, 1, 4), 2.0)
            x, y = moving.T
            self._stirred = not ((heads[..., 0] < x) & (x < heads[..., 2]) & (heads[..., 1] < y)).any(0).all()

    def check(self, picture: Picture, patience: float) -> None:
        """Run the networks where they are due, and report. `patience` stretches every wait between their runs."""
        time = picture.time
        due = [track for track in self._tracks if track.is_due(time, patience)]
        places = [track.expected_box(time) for track in due]
        lost = any(track.visible and not track.held for track in due)
        wait = 0.3 * _SCAN_SECONDS if lost else _SCAN_SECONDS if self._stirred else _CALM_SCAN_SECONDS
        if time - self._scanned > wait * patience:
            places += (strangers := self._strangers(picture))
            self._scanned, self._stirred = time, bool(strangers) or not self._tracks
        if places:
            found = [face for place in places for face in detector.near(self._networks, picture, place)]
            self._assign(picture, detector.distinct(found), due, patience)
        for track in self._tracks:
            track.report(time)

    def _strangers(self, picture: Picture) -> list[Array]:
        """Where there seem to be faces that no track holds."""
        known = np.array([track.head.box for track in self._tracks if track.held])
        seen = (face.box for face in detector.scan(self._networks, picture))
        return [box for box in seen if not (boxes.shared(box, known) > 0.6).any()]

    def _assign(self, picture: Picture, faces: list[Detection], due: list[Track], patience: float) -> None:
        colours = [appearance.describe(picture, face.box) for face in faces]
        cost = np.array(
            [[_cost(track, picture.time, *seen) for seen in zip(faces, colours, strict=True)] for track in self._tracks]
        ).reshape(len(self._tracks), len(faces))
        unclaimed, unfound = list(range(len(faces))), list(due)
        while cost.size and cost.min() < 1:
            row, column = divmod(int(cost.argmin()), len(faces))
            track, rivals = self._tracks[row], np.sort(np.r_[cost[:, column], np.inf])
            cost[:, column] = np.inf
            if track.held or rivals[1] - rivals[0] > _SURE_MARGIN:  # a broken track can be mended; a swap cannot
                cost[row] = np.inf
                track.confirm(self._networks, picture, faces[column], colours[column], patience)
                unclaimed.remove(column)
                unfound = [other for other in unfound if other is not track]

        born: list[Track] = []
        for column in unclaimed:
            face = faces[column]
            if face.score > _NEW_SCORE and sum(track.visible for track in self._tracks + born) < MAX_FACES:
                born.append(Track(self._next_number, picture, face, self._resampler))
                self._next_number += 1
                born[-1].confirm(self._networks, picture, face, colours[column], patience)
        self._tracks += born
        self._settle_overlaps(picture, unfound)

    def _settle_overlaps(self, picture: Picture, unfound: list[Track]) -> None:
        """A track that the detector missed, or that was dragged onto another's face, gives way to that face."""
        sure = [track for track in self._tracks if track.visible and track.confirmed == picture.time]
        for track in self._tracks:
            if track.visible and track not in sure and (boxes.shared(track.head.box, _boxes(sure)) > 0.6).any():
                track.miss(picture, crowded=True)
            elif track in unfound:
                others = [other for other in self._tracks if other.held and other is not track]
                track.miss(picture, crowded=bool(boxes.shared(boxes.grown(track.head.box, 1.8), _boxes(others)).any()))


def _boxes(tracks: list[Track]) -> Array:
    return np.array([track.head.box for track in tracks])


def _cost(track: Track, time: float, face: Detection, colours: Array) -> float:
    """Below 1 where the face may be the track's. The less is known of a head's place, the more its colours count."""
    box, size = track.expected_box(time), boxes.extent(face.box)
    reach = size * (0.5 if track.held else 0.9 + time - track.seen)
    distance = np.linalg.norm(boxes.centre(box) - boxes.centre(face.box)) / reach
    if distance > 1:
        return np.inf
    growth = np.log(boxes.extent(box) / size) / (0.6 if track.held else 0.4)
    unlike = appearance.difference(track.colours, colours) / (0.28 if track.steady else 0.17)
    return float(np.linalg.norm([distance, growth, np.nan_to_num(unlike)]))
