"""Multi-face tracking within a shot: when to run the detector, and which track each detection belongs to."""

import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision import boxes, detector
from talkspot.vision.detector import MAX_FACES, Detection
from talkspot.vision.resampler import FrameResampler
from talkspot.vision.shots import Step
from talkspot.vision.tracking.colours import colour_distance, describe_colours
from talkspot.vision.tracking.track import Track
from talkspot.vision.tuning import TUNING


class Tracker:
    def __init__(self, networks: Networks, resampler: FrameResampler, first_number: int) -> None:
        self._networks, self._resampler = networks, resampler
        self._next_number = first_number
        self._tracks: list[Track] = []
        self._scanned = -np.inf
        self._scan_soon = False  # whether a new face may have appeared since that scan
        self._calm_since = -np.inf

    def follow(self, step: Step) -> bool:
        """Follow the heads into the next picture, and return whether it starts a new shot.

        A sudden change is no cut if a face carries on across it: it is a caption, or one pane of a split screen.
        """
        picture = step.picture
        self._tracks = [t for t in self._tracks if t.visible or picture.time - t.seen < TUNING.max_hidden]
        for track in self._tracks:
            track.follow(picture)
        if step.sudden or step.dissolved:
            self._scanned = -np.inf
        continues = any(track.visible and track.match > TUNING.same_face_match for track in self._tracks)
        cut = step.dissolved or (step.sudden and not continues)
        if cut:
            self._tracks = []
        return cut

    def note_motion(self, moving: Array) -> None:
        """Points (K, 2) at which the picture moves. Any that is not on or below a tracked head may be a new face."""
        if len(moving) and not self._scan_soon:
            locked = _boxes([track for track in self._tracks if track.locked])
            heads = boxes.grown(locked.reshape(-1, 1, 4), TUNING.body_width)
            x, y = moving.T
            self._scan_soon = not ((heads[..., 0] < x) & (x < heads[..., 2]) & (heads[..., 1] < y)).any(0).all()

    def check(self, picture: Picture, slowdown: float) -> None:
        """Run the networks where they are due, and report. `slowdown` multiplies every wait between their runs."""
        time = picture.time
        due = [track for track in self._tracks if track.is_due(time, slowdown)]
        places = [track.expected_box(time) for track in due]
        lost = any(track.visible and not track.locked for track in due)
        if self._scan_soon or lost or self._scanned == -np.inf:
            self._calm_since = time
        calm_wait = min(max((time - self._calm_since) / 2, TUNING.calm_scan_interval), TUNING.max_scan_interval)
        wait = TUNING.scan_interval if self._scan_soon else calm_wait
        if time - self._scanned > (TUNING.lost_scan_interval if lost else wait) * slowdown:
            places += (untracked := self._untracked_faces(picture))
            self._scanned, self._scan_soon = time, bool(untracked) or not self._tracks
        if places:
            found = [face for place in places for face in detector.near(self._networks, picture, place)]
            self._assign(picture, detector.distinct(found), due, slowdown)
        for track in self._tracks:
            track.report(time)

    def _untracked_faces(self, picture: Picture) -> list[Array]:
        """Search the whole picture for the boxes of faces that no track is locked on."""
        known = _boxes([track for track in self._tracks if track.locked])
        seen = (face.box for face in detector.scan(self._networks, picture))
        return [box for box in seen if not (boxes.shared(box, known) > TUNING.same_face_overlap).any()]

    def _assign(self, picture: Picture, faces: list[Detection], due: list[Track], slowdown: float) -> None:
        """Match detections to tracks greedily, by least cost, and start tracks for the rest."""
        colours = [describe_colours(picture, face.box) for face in faces]
        cost = np.array(
            [[_cost(track, picture.time, *seen) for seen in zip(faces, colours, strict=True)] for track in self._tracks]
        ).reshape(len(self._tracks), len(faces))
        unmatched, missed = list(range(len(faces))), list(due)
        while cost.size and cost.min() < 1:
            row, column = divmod(int(cost.argmin()), len(faces))
            track, costs = self._tracks[row], np.sort(np.r_[cost[:, column], np.inf])
            cost[:, column] = np.inf
            # An ambiguous match starts a new track: split tracks can be merged later, and swapped ones cannot.
            if track.locked or costs[1] - costs[0] > TUNING.match_margin:
                cost[row] = np.inf
                track.confirm(self._networks, picture, faces[column], colours[column], slowdown)
                unmatched.remove(column)
                missed = [other for other in missed if other is not track]

        new: list[Track] = []
        for column in unmatched:
            face = faces[column]
            if face.score > TUNING.new_track_score and sum(track.visible for track in self._tracks + new) < MAX_FACES:
                new.append(Track(self._next_number, picture, face, self._resampler))
                self._next_number += 1
                new[-1].confirm(self._networks, picture, face, colours[column], slowdown)
        self._tracks += new
        self._record_misses(picture, missed)

    def _record_misses(self, picture: Picture, missed: list[Track]) -> None:
        """Record a miss for tracks that the detector did not find, and for those that slid onto another's face."""
        sure = [track for track in self._tracks if track.visible and track.confirmed == picture.time]
        for track in self._tracks:
            covered = (boxes.shared(track.head.box, _boxes(sure)) > TUNING.same_face_overlap).any()
            if track.visible and track not in sure and covered:
                track.miss(picture, crowded=True)
            elif track in missed:
                others = [other for other in self._tracks if other.locked and other is not track]
                around = boxes.grown(track.head.box, TUNING.crowding_side)
                track.miss(picture, crowded=bool(boxes.shared(around, _boxes(others)).any()))


def _boxes(tracks: list[Track]) -> Array:
    return np.array([track.head.box for track in tracks])


def _cost(track: Track, time: float, face: Detection, colours: Array) -> float:
    """Below 1 where the face may be the track's. The less is known of a head's place, the more its colours count."""
    box, size = track.expected_box(time), boxes.extent(face.box)
    radius = size * (TUNING.locked_distance if track.locked else TUNING.lost_distance + time - track.seen)
    distance = np.linalg.norm(boxes.centre(box) - boxes.centre(face.box)) / radius
    if distance > 1:
        return np.inf
    growth = np.log(boxes.extent(box) / size) / (TUNING.locked_growth if track.locked else TUNING.lost_growth)
    tolerance = TUNING.steady_colour if track.steady else TUNING.unsteady_colour
    unlike = colour_distance(track.colours, colours) / tolerance
    return float(np.linalg.norm([distance, growth, np.nan_to_num(unlike)]))
