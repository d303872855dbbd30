"""Finding faces: anywhere in a picture, or cheaply and precisely near a place."""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision import boxes
from talkspot.vision.tuning import TUNING

MAX_FACES = 64  # at once; in a larger crowd, the largest are followed
_STRIDE = 32  # the network's input comes in multiples of this
_NEAR_PIXELS = 128


@dataclass(frozen=True)
class Detection:
    score: float
    box: Array  # (4,)
    points: Array  # (5, 2) the eyes, the nose and the corners of the mouth, each pair from the picture's left

    @property
    def mouth(self) -> Array:
        return self.points[3:].mean(0)

    @property
    def pose(self) -> Array:
        """(3,) rough yaw, pitch and roll in degrees, from how far the nose stands off the line from eyes to mouth."""
        eyes = self.points[:2].mean(0)
        down, nose = self.mouth - eyes, self.points[2] - eyes
        length = down @ down + 1e-6
        aside, below = (nose[0] * down[1] - nose[1] * down[0]) / length, nose @ down / length
        return np.degrees([np.arctan(2.5 * aside), np.arctan(2 * (below - 0.55)), np.arctan2(-down[0], down[1])])


def scan(networks: Networks, picture: Picture) -> list[Detection]:
    """Every face, largest first. Half scale finds faces of 32 pixels; the second pass, those that fill the picture."""
    area = picture.width * picture.height
    width = picture.width * np.sqrt(np.clip(area / 4, 640 * 360, 960 * 540) / area)
    found = []
    for pixels in (max(1, round(width)), max(1, round(width / 4))):
        image = picture.whole_bgr(pixels)
        found += _detect(networks, image, np.zeros(2), picture.width / image.shape[1])
    return sorted(distinct(found), key=lambda face: -boxes.extent(face.box))[:MAX_FACES]


def near(networks: Networks, picture: Picture, box: Array) -> list[Detection]:
    """Faces of about the size of `box` whose centres lie within it, or just outside."""
    middle, size = boxes.centre(box), boxes.extent(box)
    side = TUNING.search_side * size
    image = picture.bgr(boxes.square(middle, side), (_NEAR_PIXELS, _NEAR_PIXELS))
    found = _detect(networks, image, middle - side / 2, side / _NEAR_PIXELS)
    return [face for face in found if np.abs(boxes.centre(face.box) - middle).max() < TUNING.search_radius * size]


def distinct(found: list[Detection]) -> list[Detection]:
    """The most confident detection of each face."""
    return [found[i] for i in _suppress(np.array([f.score for f in found]), np.array([f.box for f in found]))]


def _detect(networks: Networks, image: Array, corner: Array, scale: float) -> list[Detection]:
    height, width, _ = image.shape
    padded = np.zeros((1, 3, height - height % -_STRIDE, width - width % -_STRIDE), np.float32)
    padded[0, :, :height, :width] = image.transpose(2, 0, 1)
    score, box, points = networks["faces"](padded)
    likely = np.flatnonzero(score.ravel() > TUNING.min_score)
    score = score.ravel()[likely]
    box = (box.reshape(-1, 2, 2)[likely] * scale + corner).reshape(-1, 4)
    points = points.reshape(-1, 5, 2)[likely] * scale + corner
    return [Detection(float(score[i]), box[i], points[i]) for i in _suppress(score, box)]


def _suppress(score: Array, box: Array) -> list[int]:
    """Non-maximum suppression: the indices that are kept."""
    kept, left = [], np.argsort(-score, kind="stable")
    while len(left):
        kept.append(int(left[0]))
        left = left[1:][boxes.shared(box[left[0]], box[left[1:]])[0] < TUNING.same_face_overlap]
    return kept
