"""One head within one shot: what is known of it, and when the networks should look at it again."""

import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision import appearance, boxes, lips, mesh
from talkspot.vision.detector import Detection
from talkspot.vision.liveness import Deformation
from talkspot.vision.resampler import FrameResampler, Glimpse
from talkspot.vision.tracking.template import TemplateTracker

# Matches between pictures: below the first the detector is asked, and below the second it decides.
_STEADY, _HELD = 0.9, 0.75
_LOOK_SECONDS = 0.4
_SAME_BODY, _OTHER_BODY = 0.15, 0.25
_UNSEEN_SECONDS = 20.0  # the longest that a head is followed with no face showing


class Track:
    def __init__(self, number: int, picture: Picture, face: Detection, resampler: FrameResampler) -> None:
        self.number, self._resampler = number, resampler
        self.head = TemplateTracker(picture, face.box, face.mouth, face.pose[2])
        self.colours = appearance.describe(picture, face.box)
        self.visible = False
        self.born = self.seen = self.confirmed = self.checked = picture.time
        self.match = self._usual_match = 1.0
        self._score, self._pose, self._found = face.score, face.pose, (face.box, face.mouth)
        self._lips = np.zeros(lips.DIMENSIONS)
        self._mesh: mesh.Mesh | None = None
        self._mouth_offset = np.zeros(2)  # from the detector's mouth to the mesh's, which is better, in face sizes
        self._meshed = self._looked = -np.inf
        self._unmeshed_novelty = 0.0
        self._portrait_quality = 0.0
        self._deformation = Deformation()

    @property
    def held(self) -> bool:
        """Whether the pixels alone carried the head into this picture."""
        return self.visible and self.match > _HELD

    @property
    def steady(self) -> bool:
        """Whether it matched well, and not much worse than it does as a rule."""
        return self.visible and self.match > max(_STEADY, 1 - 8 * (1 - self._usual_match) - 0.015)

    def expected_box(self, time: float) -> Array:
        return self.head.box + np.tile(self.head.velocity, 2) * (0 if self.visible else min(time - self.seen, 1.0))

    def follow(self, picture: Picture) -> None:
        if self.visible:
            self._usual_match += (self.match - self._usual_match) / 4
            self.match, self._lips = self.head.follow(picture, facing=self._score > 0)

    def is_due(self, time: float, patience: float) -> bool:
        """Whether the detector should look here now: the more the head has changed, the sooner."""
        waited = (time - self.checked) / patience
        if not self.visible:
            return waited > 0.1 + (time - self.seen) / 4
        longest = min(0.22 + self.checked - self.born, 0.9 + self.number % 5 * 0.04)  # staggered, to spread the work
        if not self.held or waited > longest:
            return True
        return waited > 0.1 and (not self.steady or self._score == 0 or self.head.novelty() * waited > 0.015)

    def confirm(self, networks: Networks, picture: Picture, face: Detection, colours: Array, patience: float) -> None:
        """The detector found this head."""
        time, size, held = picture.time, boxes.extent(face.box), self.held
        box = (face.box + self.head.box) / 2 if held and abs(face.box - self.head.box).max() < 0.1 * size else face.box
        found = face.mouth + self._mouth_offset * size
        strayed = not held or abs(found - self.head.mouth).max() > 0.1 * size
        mouth, roll = (found, face.pose[2]) if strayed else (self.head.mouth, self.head.roll)

        self._unmeshed_novelty += self.head.novelty() + strayed / 10
        waited = (time - self._meshed) / patience
        if waited > 0.25 and (waited > 2.5 or self._unmeshed_novelty * waited > 0.04):
            self._meshed, self._unmeshed_novelty = time, 0.0
            self._mesh = mesh.fit(networks, picture, box, roll)
            if self._mesh and abs(self._mesh.mouth - face.mouth).max() > 0.25 * size:
                self._mesh = None  # it has fitted something else
            if self._mesh:
                mouth, roll, self._pose = self._mesh.mouth, self._mesh.pose[2], self._mesh.pose
                self._mouth_offset = (mouth - face.mouth) / size
        if not self._mesh:
            mouth, roll, self._pose = found, face.pose[2], face.pose

        if not held:
            self.head.velocity, self._lips = np.zeros(2), np.zeros(lips.DIMENSIONS)
        self.head.place(picture, box, mouth, roll)
        self.colours = np.where(np.isnan(self.colours + colours), colours, 0.8 * self.colours + 0.2 * colours)
        self.visible, self._score, self._found = True, face.score, (box, mouth)
        self.confirmed = self.checked = time
        if time - self._looked >= min(_LOOK_SECONDS, time - self.born) or self._meshed == time:
            self._note_look(picture, colours)

    def miss(self, picture: Picture, crowded: bool) -> None:
        """The detector found no face here. A head that turned away is still followed; one that is hidden is not."""
        self.checked, self._score = picture.time, 0.0
        if not self.visible:
            return
        # The longer a face has shown, the longer it is believed without showing.
        believed = picture.time - self.confirmed < min(0.1 + 10 * (self.confirmed - self.born), _UNSEEN_SECONDS)
        x, y = boxes.centre(self.head.box)
        if crowded or not (believed and 0 < x < picture.width and 0 < y < picture.height):
            self.visible = False
        elif not self.held or self._body_change(picture, self.head.box) > _OTHER_BODY:
            # Turning away drags the pixels off the head, which may still be where its face last showed.
            self.visible = self._body_change(picture, self._found[0]) < _SAME_BODY
            if self.visible:
                self.head = TemplateTracker(picture, *self._found, self._pose[2])

    def report(self, time: float) -> None:
        if self.visible:
            self.seen = time
            pose = np.array([self._pose[0], self._pose[1], self.head.roll])
            glimpse = Glimpse(self.head.box, self.head.mouth, self._score, pose, self._lip_quality(), self._lips)
            self._resampler.add_glimpse(self.number, glimpse)

    def _body_change(self, picture: Picture, box: Array) -> float:
        """NaN for a body out of view, which is neither the same nor another."""
        return appearance.difference(self.colours, appearance.describe(picture, box), appearance.CHEST)

    def _lip_quality(self) -> float:
        """Lips are read well from 40 pixels of face width, and to about 50 degrees of yaw."""
        if self._score == 0:
            return 0.0
        size = min(max(boxes.extent(self.head.box) - 16, 0) / 44, 1)
        facing = min(max(90 - abs(self._pose[0]), 0) / 40, 1 if self._mesh else 0.5)
        return size * facing * min(max(self.match - _HELD, 0) / (_STEADY - _HELD), 1)

    def _note_look(self, picture: Picture, colours: Array) -> None:
        self._looked, box = picture.time, self.head.box
        fresh = self._mesh if self._meshed == picture.time else None
        geometry = fresh.geometry if fresh else np.full(mesh.GEOMETRY_DIMENSIONS, np.nan)
        self._resampler.add_look(
            self.number, self._pose, geometry, colours, self._deformation.measure(picture, self.head)
        )
        quality = min(boxes.extent(box), 120) * self._score**2 * float(np.cos(np.radians(self._pose[:2])).prod())
        if quality > 1.1 * self._portrait_quality:
            self._portrait_quality = quality
            self._resampler.add_portrait(self.number, appearance.portrait(picture, box, quality))
