"""The colours of a person, part by part, and their portrait."""

import statistics

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture, Window
from talkspot.vision import boxes
from talkspot.vision.sightings import Portrait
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
PARTS, PART_DIMENSIONS = len(_PARTS), 3 * len(_QUANTILES)
DIMENSIONS = PARTS * PART_DIMENSIONS
CHEST, _SKIN = slice(4, 5), slice(1, 3)

_PIXELS_PER_FACE, _TOP, _WIDTH, _HEIGHT = 32, -0.75, 1.25, 2.0
# From logarithms of blue, green and red to lightness, redness and yellowness. Exposure moves only the first.
_OPPONENTS = np.array([[0.2, 0.5, 0.3], [0, -3, 3], [-2, 1, 1]], np.float32)
_LEVELS = np.arange(256, dtype=np.float32)


def describe(picture: Picture, box: Array) -> Array:
    """(DIMENSIONS,) quantiles of three colour channels in each part; NaN for parts outside the picture."""
    (x, y), size = boxes.centre(box), boxes.extent(box)
    pixels = round(_WIDTH * _PIXELS_PER_FACE), round(_HEIGHT * _PIXELS_PER_FACE)
    image = picture.bgr(Window(x, y + (_TOP + _HEIGHT / 2) * size, _WIDTH * size, _HEIGHT * size), pixels)
    level = sum(cv2.mean(image[14:36, 12:28])) / 3 + 5  # of the face
    logarithm = np.log(_LEVELS + 0.2 * level + 1) - np.float32(TUNING.exposure_share * np.log(level))
    colours = cv2.transform(cv2.LUT(image, logarithm), _OPPONENTS)
    described = np.full((PARTS, len(_QUANTILES), 3), np.nan, np.float32)
    for part, (top, bottom, half) in zip(described, _PARTS.tolist(), strict=True):
        shown = max(top, -y / size), min(bottom, (picture.height - y) / size)
        if shown[1] - shown[0] > (bottom - top) / 2:
            first, last = (round((edge - _TOP) * _PIXELS_PER_FACE) for edge in shown)
            margin = round((_WIDTH / 2 - half) * _PIXELS_PER_FACE)
            ordered = np.sort(colours[first:last, margin:-margin].reshape(-1, 3), axis=0)
            part[:] = ordered[(_QUANTILES * len(ordered)).astype(int)]
    return described.ravel()


def differences(a: Array, b: Array) -> Array:
    """(..., PARTS) how far apart two descriptions are in each part; NaN where either lacks it."""
    apart = np.abs(a - b)
    return apart.reshape(*apart.shape[:-1], PARTS, PART_DIMENSIONS).mean(-1)


def difference(a: Array, b: Array, parts: slice = slice(None)) -> float:
    """The median over the parts that both show, since a hand may cover one or two. NaN if they share none."""
    apart = differences(a, b)[parts]
    return float(statistics.median(apart[np.isfinite(apart)].tolist() or [np.nan]))


def colourfulness(described: Array) -> Array:
    """(...,) from 0 in black and white to 1 where the skin has as much colour as skin does in ordinary footage."""
    skin = described.reshape(*described.shape[:-1], PARTS, len(_QUANTILES), 3)[..., _SKIN, 1, 1:]
    return np.fmin(np.linalg.norm(skin.mean(-2), axis=-1) / TUNING.skin_chroma, 1)


def portrait(picture: Picture, box: Array, quality: float) -> Portrait:
    image = picture.bgr(boxes.square(boxes.centre(box), 1.6 * boxes.extent(box)), (160, 160))
    return Portrait(quality, cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())
