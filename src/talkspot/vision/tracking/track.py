"""One head within one shot: its state, and when the networks should run on it again."""

import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision import appearance, boxes, lips, mesh
from talkspot.vision.detector import Detection
from talkspot.vision.liveness import Deformation
from talkspot.vision.portrait_quality import portrait_quality
from talkspot.vision.resampler import FrameResampler, Measurement
from talkspot.vision.tracking.colours import CHEST, colour_distance, describe_colours
from talkspot.vision.tracking.template import TemplateTracker
from talkspot.vision.tuning import TUNING


class Track:
    def __init__(self, number: int, picture: Picture, face: Detection, resampler: FrameResampler) -> None:
        self.number, self._resampler = number, resampler
        self.head = TemplateTracker(picture, face.box, face.mouth, face.pose[2])
        self.colours = describe_colours(picture, face.box)
        self.visible = False
        self.started = self.seen = self.confirmed = self.checked = picture.time
        self.match = self._usual_match = 1.0
        self._score, self._pose, self._found = face.score, face.pose, (face.box, face.mouth)
        self._lips = np.zeros(lips.DIMENSIONS)
        self._mesh: mesh.Mesh | None = None
        self._mouth_offset = np.zeros(2)  # from the detector's mouth to the mesh's, which is better, in face sizes
        self._meshed = self._looked = -np.inf
        self._novelty_since_mesh = 0.0
        self._portrait_quality = 0.0
        self._deformation = Deformation()

    @property
    def locked(self) -> bool:
        """Whether template tracking followed the head into this picture."""
        return self.visible and self.match > TUNING.locked_match

    @property
    def steady(self) -> bool:
        """Whether it matched well, and not much worse than it does as a rule."""
        usual = 1 - TUNING.steady_ratio * (1 - self._usual_match) - TUNING.steady_slack
        return self.visible and self.match > max(TUNING.steady_match, usual)

    def expected_box(self, time: float) -> Array:
        return self.head.box + np.tile(self.head.velocity, 2) * (0 if self.visible else min(time - self.seen, 1.0))

    def follow(self, picture: Picture) -> None:
        if self.visible:
            self._usual_match += (self.match - self._usual_match) / 4
            self.match, self._lips = self.head.follow(picture, facing=self._score > 0)

    def is_due(self, time: float, slowdown: float) -> bool:
        """Whether the detector should run here now: the more the head has changed, the sooner."""
        waited = (time - self.checked) / slowdown
        if not self.visible:
            return waited > TUNING.min_check_interval + (time - self.seen) / 4
        stagger = self.number % 5 * 0.04  # so that tracks fall due in different pictures
        longest = min(TUNING.first_check_interval + self.checked - self.started, TUNING.max_check_interval + stagger)
        if not self.locked or waited > longest:
            return True
        return waited > TUNING.min_check_interval and (
            not self.steady or self._score == 0 or self.head.novelty() * waited > TUNING.check_novelty
        )

    def confirm(self, networks: Networks, picture: Picture, face: Detection, colours: Array, slowdown: float) -> None:
        """Update the track with a detection of its `face`, and fit the mesh if that is due."""
        time, size, locked = picture.time, boxes.extent(face.box), self.locked
        drift = TUNING.max_drift * size
        box = (face.box + self.head.box) / 2 if locked and abs(face.box - self.head.box).max() < drift else face.box
        found = face.mouth + self._mouth_offset * size
        drifted = not locked or abs(found - self.head.mouth).max() > drift
        mouth, roll = (found, face.pose[2]) if drifted else (self.head.mouth, self.head.roll)

        self._novelty_since_mesh += self.head.novelty() + drifted / 10
        waited = (time - self._meshed) / slowdown
        changed = self._novelty_since_mesh * waited > TUNING.mesh_novelty
        if waited > TUNING.min_mesh_interval and (waited > TUNING.max_mesh_interval or changed):
            self._meshed, self._novelty_since_mesh = time, 0.0
            self._mesh = mesh.fit(networks, picture, box, roll)
            if self._mesh and abs(self._mesh.mouth - face.mouth).max() > TUNING.max_mesh_error * size:
                self._mesh = None  # it has fitted something else
            if self._mesh:
                mouth, roll, self._pose = self._mesh.mouth, self._mesh.pose[2], self._mesh.pose
                self._mouth_offset = (mouth - face.mouth) / size
        if not self._mesh:
            mouth, roll, self._pose = found, face.pose[2], face.pose

        if not locked:
            self.head.velocity, self._lips = np.zeros(2), np.zeros(lips.DIMENSIONS)
        self.head.place(picture, box, mouth, roll)
        blend = (1 - TUNING.colour_update) * self.colours + TUNING.colour_update * colours
        self.colours = np.where(np.isnan(blend), colours, blend)
        self.visible, self._score, self._found = True, face.score, (box, mouth)
        self.confirmed = self.checked = time
        if time - self._looked >= min(TUNING.look_interval, time - self.started) or self._meshed == time:
            self._note_look(picture)

    def miss(self, picture: Picture, crowded: bool) -> None:
        """The detector found no face here. A head that turned away is still followed; one that is hidden is not."""
        self.checked, self._score = picture.time, 0.0
        if not self.visible:
            return
        # A young track may be a false detection, so it is dropped sooner.
        limit = min(0.1 + TUNING.turned_away_ratio * (self.confirmed - self.started), TUNING.max_turned_away)
        x, y = boxes.centre(self.head.box)
        if crowded or not (picture.time - self.confirmed < limit and 0 < x < picture.width and 0 < y < picture.height):
            self.visible = False
        elif not self.locked or self._chest_change(picture, self.head.box) > TUNING.other_chest:
            # The template slides off a head that turns away, so look for the person where their face last showed.
            self.visible = self._chest_change(picture, self._found[0]) < TUNING.same_chest
            if self.visible:
                self.head = TemplateTracker(picture, *self._found, self._pose[2])

    def report(self, time: float) -> None:
        if self.visible:
            self.seen = time
            pose = np.array([self._pose[0], self._pose[1], self.head.roll])
            face = Measurement(self.head.box, self.head.mouth, self._score, pose, self._lip_quality(), self._lips)
            self._resampler.add_face(self.number, face)

    def _chest_change(self, picture: Picture, box: Array) -> float:
        """The colour distance of the chest below `box` from the track's. NaN, failing any test, if out of view."""
        return colour_distance(self.colours, describe_colours(picture, box), CHEST)

    def _lip_quality(self) -> float:
        """From 0 to 1: the product of linear ramps in face size, yaw and match."""
        if self._score == 0:
            return 0.0
        size = _ramp(boxes.extent(self.head.box), *TUNING.lip_sizes)
        facing = min(_ramp(abs(self._pose[0]), *TUNING.lip_yaws), 1 if self._mesh else TUNING.meshless_lip_quality)
        return size * facing * _ramp(self.match, TUNING.locked_match, TUNING.steady_match)

    def _note_look(self, picture: Picture) -> None:
        self._looked, box = picture.time, self.head.box
        fresh = self._mesh if self._meshed == picture.time else None
        geometry = fresh.geometry if fresh else np.full(mesh.GEOMETRY_DIMENSIONS, np.nan)
        deformation = self._deformation.measure(picture, self.head)
        histograms, chroma = appearance.describe(picture, box, self._pose[0])
        self._resampler.add_look(self.number, geometry, histograms, chroma, deformation)
        if self._mesh and not fresh:  # the eyes may have shut since it was fitted
            return
        quality = portrait_quality(picture, box, self._score, self._pose, fresh)
        if quality > TUNING.better_portrait * self._portrait_quality:
            self._portrait_quality = quality
            self._resampler.add_portrait(self.number, appearance.portrait(picture, box, quality))


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0), 1)
