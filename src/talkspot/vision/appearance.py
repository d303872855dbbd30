"""What tells people apart at a glance: colour histograms of hair, collar and chest. Also their portraits.

Colours are taken relative to the person's own skin, which cancels most of the light and the white balance. The parts
lie behind a face in profile, so they move with the yaw.
"""

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture, Window
from talkspot.vision import boxes
from talkspot.vision.sightings import Portrait
from talkspot.vision.tuning import TUNING

# In face sizes from the face's centre: a part's middle, half height and half width, and its depth behind the face.
_PARTS = np.array([[-0.5, 0.15, 0.25, 0.45], [0.72, 0.2, 0.3, 0.7], [1.3, 0.33, 0.45, 0.8]], np.float32)
_PIXELS_PER_FACE, _TOP, _WIDTH, _HEIGHT = 16, -0.875, 2.5, 2.75
_Y = (np.arange(_HEIGHT * _PIXELS_PER_FACE, dtype=np.float32)[:, None] + 0.5) / _PIXELS_PER_FACE + _TOP
_X = (np.arange(_WIDTH * _PIXELS_PER_FACE, dtype=np.float32) + 0.5) / _PIXELS_PER_FACE - _WIDTH / 2
_SKIN = (abs(_Y) < 0.35) & (abs(_X) < 0.2)
_USUAL_SKIN = np.log(np.array([78, 95, 135], np.float32))  # blue, green and red

# From logarithms of blue, green and red to lightness, redness and yellowness, and the bins of each.
_OPPONENTS = np.array([[0.2, 0.5, 0.3], [0, -1, 1], [-1, 0.5, 0.5]], np.float32)
_BINS = (2.9, 5.6, 8), (-0.4, 0.9, 14), (-0.5, 0.8, 14)  # the first, the last, and how many
SHAPE = len(_PARTS), int(np.prod([count for *_, count in _BINS]))


def describe(picture: Picture, box: Array, yaw: float) -> tuple[Array, float]:
    """A histogram for each part (SHAPE), and the skin's chroma. A histogram sums to the share of its part in view."""
    (x, y), size = boxes.centre(box), boxes.extent(box)
    window = Window(x, y + (_TOP + _HEIGHT / 2) * size, _WIDTH * size, _HEIGHT * size)
    image = picture.bgr(window, (_X.size, _Y.size)).astype(np.float32)
    skin = image[_SKIN].mean(0)
    log_skin = np.log(skin + 5)
    logarithm = np.log(image.reshape(-1, 3) + TUNING.black_level * skin.mean() + 3)
    colours = _OPPONENTS @ (logarithm - TUNING.light_share * (log_skin - _USUAL_SKIN)).T  # (3, pixels)
    bins, shares = _soft_bins(colours)

    middle, height, width, depth = _PARTS.T[..., None, None]
    turn = np.float32(np.sin(np.radians(yaw)))
    across = (_X + depth * turn) / width
    weights = np.exp(-0.5 * ((_Y - middle) / height) ** 4) * np.exp(-0.5 * across**2)  # (parts, rows, columns)

    def histogram(mask: Array) -> Array:
        return np.bincount(bins.ravel(), (shares * mask.ravel()).ravel(), SHAPE[1]) / (mask.sum() + 1e-9)

    in_view = (abs(2 * (x + _X * size) / picture.width - 1) < 1) & (abs(2 * (y + _Y * size) / picture.height - 1) < 1)
    shown = (weights * in_view).sum((1, 2)) / weights.sum((1, 2))
    weights *= in_view
    # A colour that is as common beside the head as on the person is probably the background's.
    person, background = histogram(weights.sum(0)), histogram((abs(_X + 0.5 * turn) > 0.8) & (_Y < 0.4))
    weights *= ((person / (person + background + 1e-9))[bins] * shares).sum(0).reshape(weights.shape[1:])
    return np.array([*map(histogram, weights)]) * shown[:, None], float(np.linalg.norm(_OPPONENTS[1:] @ log_skin))


def _soft_bins(colours: Array) -> tuple[Array, Array]:
    """The eight bins nearest to each of some colours (3, pixels), and its share in each. Both are (8, pixels)."""
    bins, shares = np.zeros((1, 1), int), np.ones((1, 1), np.float32)
    for values, (first, last, count) in zip(colours, _BINS, strict=True):
        place = ((values - first) * ((count - 1) / (last - first))).clip(0, count - 1)
        below = np.minimum(np.floor(place), count - 2)
        lower, share = bins * count + below.astype(int), shares * (place - below)
        bins, shares = np.concatenate([lower, lower + 1]), np.concatenate([shares - share, share])
    return bins, shares


def portrait(picture: Picture, box: Array, quality: float) -> Portrait:
    image = picture.bgr(boxes.square(boxes.centre(box), 1.6 * boxes.extent(box)), (160, 160))
    return Portrait(quality, cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())
