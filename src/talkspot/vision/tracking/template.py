"""Following one head from picture to picture by its pixels, with no network."""

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.vision import alignment, boxes, lips
from talkspot.vision.tuning import TUNING

_PIXELS = 128
_FACE_PIXELS = lips.PATCH_PIXELS / lips.PATCH_SIDE
_LEVELS = 2
_COARSE_PIXELS = 20


class TemplateTracker:
    """Holds a grey crop around a head. It moves only when the head is off centre, since resampling adds noise."""

    def __init__(self, picture: Picture, box: Array, mouth: Array, roll: float) -> None:
        self.velocity = np.zeros(2)  # pixels a second
        self.place(picture, box, mouth, roll)

    def place(self, picture: Picture, box: Array, mouth: Array, roll: float) -> None:
        """Put the head where a network found it."""
        self.box, self.mouth, self.roll = box, mouth, roll
        self._recentre(picture)
        self._placed = self._coarse_face()

    def novelty(self) -> float:
        """How unlike the head is to what it was when last placed: one minus a correlation."""
        return 1 - float(self._coarse_face() @ self._placed)

    def follow(self, picture: Picture, facing: bool) -> tuple[float, Array]:
        """Move on to the next picture. Returns how well the head matched, and the change of the lips.

        A head `facing` the camera is aligned by its upper face, which speech leaves still; any other by its outline.
        """
        elapsed, size = picture.time - self._time, boxes.extent(self.box)
        image, levels = self._image, self._levels
        self._crop(picture)
        corners, mouth = self._to_crop(self.box.reshape(2, 2)), self._to_crop(self.mouth)
        region = corners.ravel().copy()
        region[3] = max(mouth[1] - 0.1 * _FACE_PIXELS, (region[1] + region[3]) / 2)
        if not facing:
            region = boxes.grown(corners.ravel(), TUNING.outline_side)
        guess = alignment.IDENTITY.copy()
        guess[:, 2] = self.velocity * min(elapsed, 0.1) * self._scale
        warp, match = alignment.align(levels, self._levels, region, guess)

        (a, b, _), (c, d, _) = warp.tolist()
        middle = (corners[0] + corners[1]) / 2
        shift = (alignment.transform(warp, middle) - middle) / self._scale
        if not max(abs(a - 1), abs(b), abs(c), abs(d - 1), abs(shift).max() / size / 2) < TUNING.max_warp:
            return 0.0, np.zeros(lips.DIMENSIONS)

        patch = self._patch(mouth, lips.PATCH_SIDE * size * self._scale, lips.PATCH_PIXELS)
        moved = warp[:, :2] @ patch
        moved[:, 2] += warp[:, 2]
        change = lips.change(_sample(image, patch, lips.PATCH_PIXELS), _sample(self._image, moved, lips.PATCH_PIXELS))

        half, middle = (self.box[2:] - self.box[:2]) * (a + d) / 4, boxes.centre(self.box) + shift
        self.box = np.concatenate([middle - half, middle + half])
        self.mouth = self.mouth + (alignment.transform(warp, mouth) - mouth) / self._scale
        self.roll += np.degrees((c - b) / 2)
        self.velocity = (self.velocity + shift / elapsed) / 2
        if abs(middle - self._middle).max() > TUNING.recrop_shift * size:
            self._recentre(picture)
        return match, change

    def _recentre(self, picture: Picture) -> None:
        self._middle, self._scale = boxes.centre(self.box), _FACE_PIXELS / boxes.extent(self.box)
        self._crop(picture)

    def _crop(self, picture: Picture) -> None:
        self._time = picture.time
        self._image = picture.gray(boxes.square(self._middle, _PIXELS / self._scale), (_PIXELS, _PIXELS))
        self._levels = alignment.pyramid(self._image, _LEVELS)

    def _to_crop(self, points: Array) -> Array:
        return (points - self._middle) * self._scale + (_PIXELS - 1) / 2

    def _patch(self, middle: Array, side: float, pixels: int) -> Array:
        """(2, 3) from the pixels of an upright square patch to those of the crop."""
        cos, sin = np.cos(np.radians(self.roll)) * side / pixels, np.sin(np.radians(self.roll)) * side / pixels
        half = (pixels - 1) / 2
        return np.array([[cos, -sin, middle[0] - half * (cos - sin)], [sin, cos, middle[1] - half * (sin + cos)]])

    def _coarse_face(self) -> Array:
        """The middle of the face, coarsely, with zero mean and unit length."""
        side = 0.75 * boxes.extent(self.box) * self._scale
        patch = self._patch(self._to_crop(boxes.centre(self.box)), side, _COARSE_PIXELS) / 2**_LEVELS
        face = _sample(self._levels[-1], patch, _COARSE_PIXELS).ravel().astype(np.float32)
        face -= face.sum() / face.size
        return face / np.sqrt(face @ face + 1)


def _sample(image: Array, patch: Array, pixels: int) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, patch, (pixels, pixels), flags=flags, borderMode=cv2.BORDER_REPLICATE)
