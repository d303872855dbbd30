"""A cheap summary of a head's colours, by which the tracker matches detections to tracks within a shot."""

import statistics

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture, Window
from talkspot.vision import boxes
from talkspot.vision.tuning import TUNING

# Top, bottom and half width of each part, in face sizes from the centre of the face. All are narrow, to keep clear
# of the background, which changes with the camera.
_PARTS = np.array(
    [
        [-0.62, -0.42, 0.2],  # hair
        [-0.35, 0.1, 0.25],  # brow and eyes
        [0.1, 0.45, 0.22],  # cheeks and beard
        [0.5, 0.8, 0.4],  # neck and collar
        [0.8, 1.2, 0.55],  # chest
    ]
)
_QUANTILES = np.array([0.15, 0.5, 0.85])
CHEST = slice(4, 5)

_PIXELS_PER_FACE, _TOP, _WIDTH, _HEIGHT = 32, -0.75, 1.25, 2.0
# From logarithms of blue, green and red to lightness, redness and yellowness. Exposure moves only the first.
_OPPONENTS = np.array([[0.2, 0.5, 0.3], [0, -3, 3], [-2, 1, 1]], np.float32)
_LEVELS = np.arange(256, dtype=np.float32)


def describe_colours(picture: Picture, box: Array) -> Array:
    """Quantiles of three colour channels in each part; NaN for parts outside the picture."""
    (x, y), size = boxes.centre(box), boxes.extent(box)
    pixels = round(_WIDTH * _PIXELS_PER_FACE), round(_HEIGHT * _PIXELS_PER_FACE)
    image = picture.bgr(Window(x, y + (_TOP + _HEIGHT / 2) * size, _WIDTH * size, _HEIGHT * size), pixels)
    level = sum(cv2.mean(image[14:36, 12:28])) / 3 + 5  # of the face
    logarithm = np.log(_LEVELS + 0.2 * level + 1) - np.float32(TUNING.exposure_share * np.log(level))
    colours = cv2.transform(cv2.LUT(image, logarithm), _OPPONENTS)
    described = np.full((len(_PARTS), len(_QUANTILES), 3), np.nan, np.float32)
    for part, (top, bottom, half) in zip(described, _PARTS.tolist(), strict=True):
        shown = max(top, -y / size), min(bottom, (picture.height - y) / size)
        if shown[1] - shown[0] > (bottom - top) / 2:
            first, last = (round((edge - _TOP) * _PIXELS_PER_FACE) for edge in shown)
            margin = round((_WIDTH / 2 - half) * _PIXELS_PER_FACE)
            ordered = np.sort(colours[first:last, margin:-margin].reshape(-1, 3), axis=0)
            part[:] = ordered[(_QUANTILES * len(ordered)).astype(int)]
    return described.ravel()


def colour_distance(a: Array, b: Array, parts: slice = slice(None)) -> float:
    """The median over the parts that both show, since a hand may cover one or two. NaN if they share none."""
    apart = np.abs(a - b).reshape(len(_PARTS), -1).mean(1)[parts]
    return float(statistics.median(apart[np.isfinite(apart)].tolist() or [np.nan]))
