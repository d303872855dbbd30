"""What the face mesh tells: where the lips are, how the head is turned, and the shape of the face."""

import math
from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision import boxes

_PIXELS, _SIDE = 192, 1.5
# Landmarks that speech hardly moves, as mirror pairs: eye corners, brows, nostrils, temples, cheeks and jaw.
_LEFT = [33, 133, 70, 105, 55, 129, 54, 234, 116, 58, 61]
_RIGHT = [263, 362, 300, 334, 285, 358, 284, 454, 345, 288, 291]
_MIDLINE = [10, 168, 1, 2, 0, 152]  # forehead, bridge, tip and base of the nose, upper lip, chin
_EYES, _EYELIDS = [(33, 133), (263, 362)], [(159, 145), (386, 374)]  # corners, and middles of the two lids
_MOUTH, _INNER_LIPS = [(61, 291)], [(13, 14)]
GEOMETRY_DIMENSIONS = 3 * len(_LEFT) + 2 * len(_MIDLINE)


@dataclass(frozen=True)
class Mesh:
    mouth: Array  # (2,)
    pose: Array  # (3,) degrees: yaw to the picture's right, pitch downward, roll clockwise
    geometry: Array  # (GEOMETRY_DIMENSIONS,)
    eyes_open: float  # their height over their width: about 0.3
    mouth_open: float  # likewise; 0 when it is shut


def fit(networks: Networks, picture: Picture, box: Array, roll: float) -> Mesh | None:
    """None where the network finds no face to fit, as in full profile."""
    middle, side = boxes.centre(box), _SIDE * boxes.extent(box)
    image = picture.bgr(boxes.square(middle, side, np.radians(roll)), (_PIXELS, _PIXELS))
    points, lips, presence = networks["mesh"](
        np.multiply(image.transpose(2, 0, 1)[None, ::-1], 1 / 255, dtype="f", order="C")
    )
    if presence.item() < 0.5:
        return None
    cos, sin = np.cos(np.radians(roll)), np.sin(np.radians(roll))
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    mouth = middle + (lips.reshape(-1, 2).mean(0) / _PIXELS - 0.5) * side @ turn[:2, :2]
    points = points.reshape(-1, 3) @ turn

    right = _unit((points[_RIGHT] - points[_LEFT]).sum(0))
    down = points[_MIDLINE[-1]] - points[_MIDLINE[0]]
    down = _unit(down - (down @ right) * right)
    axes = np.array([right, down, np.cross(right, down)])
    pose = np.degrees([np.arcsin(right[2]), np.arctan2(down[2], np.hypot(*down[:2])), np.arctan2(-down[0], down[1])])

    upright = (points - points[_LEFT + _RIGHT].mean(0)) @ axes.T
    shape = np.r_[(upright[_RIGHT] + upright[_LEFT] * [-1, 1, 1]).ravel() / 2, upright[_MIDLINE, 1:].ravel()]
    return Mesh(mouth, pose, _unit(shape), _aspect(points, _EYELIDS, _EYES), _aspect(points, _INNER_LIPS, _MOUTH))


def _aspect(points: Array, heights: list[tuple[int, int]], widths: list[tuple[int, int]]) -> float:
    height, width = (sum(math.dist(points[a], points[b]) for a, b in pairs) for pairs in (heights, widths))
    return height / (width + 1e-9)


def _unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) + 1e-9)
