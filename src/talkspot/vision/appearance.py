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
_BINS = np.linspace(2.9, 5.6, 8), np.linspace(-0.4, 0.9, 14), np.linspace(-0.5, 0.8, 14)
SHAPE = len(_PARTS), int(np.prod([len(bins) for bins in _BINS]))


def describe(picture: Picture, box: Array, yaw: float) -> tuple[Array, float]:
    """A histogram for each part (SHAPE), and the skin's chroma. A histogram sums to the share of its part in view."""
    (x, y), size = boxes.centre(box), boxes.extent(box)
    window = Window(x, y + (_TOP + _HEIGHT / 2) * size, _WIDTH * size, _HEIGHT * size)
    image = picture.bgr(window, (_X.size, _Y.size)).astype(np.float32)
    skin = image[_SKIN].mean(0)
    log_skin = np.log(skin + 5)
    logarithm = np.log(image.reshape(-1, 3) + TUNING.black_level * skin.mean() + 3)
    colours = (logarithm - TUNING.light_share * (log_skin - _USUAL_SKIN)) @ _OPPONENTS.T  # (pixels, 3)
    lightness, redness, yellowness = (_soft_bins(values, bins) for values, bins in zip(colours.T, _BINS, strict=True))

    middle, height, width, depth = _PARTS.T[..., None, None]
    turn = np.float32(np.sin(np.radians(yaw)))
    across = (_X + depth * turn) / width
    weights = np.exp(-0.5 * np.square(np.square((_Y - middle) / height)) - 0.5 * across**2)  # (parts, rows, columns)
    chroma = (redness[:, :, None] * yellowness[:, None]).reshape(len(colours), -1)

    def histograms(masks: Array) -> Array:
        """(masks, lightness, chroma) each of which sums to 1."""
        masks = masks.reshape(len(masks), 1, -1) / (masks.sum((1, 2))[:, None, None] + 1e-9)
        return ((masks * lightness.T).reshape(-1, len(colours)) @ chroma).reshape(len(masks), lightness.shape[1], -1)

    in_view = (abs(2 * (x + _X * size) / picture.width - 1) < 1) & (abs(2 * (y + _Y * size) / picture.height - 1) < 1)
    shares = (weights * in_view).sum((1, 2)) / weights.sum((1, 2))
    weights *= in_view
    # A colour that is as common beside the head as on the person is probably the background's.
    person, background = histograms(np.stack([weights.sum(0), (abs(_X + 0.5 * turn) > 0.8) & (_Y < 0.4)]))
    weights *= np.vecdot(lightness @ (person / (person + background + 1e-9)), chroma).reshape(weights.shape[1:])
    return histograms(weights).reshape(SHAPE) * shares[:, None], float(np.linalg.norm(_OPPONENTS[1:] @ log_skin))


def _soft_bins(values: Array, bins: Array) -> Array:
    """(pixels, bins) each value shared between the two bins nearest to it."""
    place = ((values - bins[0]) / (bins[1] - bins[0])).clip(0, len(bins) - 1).astype(np.float32)
    return np.maximum(1 - abs(place[:, None] - np.arange(len(bins), dtype=np.float32)), 0)


def portrait(picture: Picture, box: Array, quality: float) -> Portrait:
    image = picture.bgr(boxes.square(boxes.centre(box), 1.6 * boxes.extent(box)), (160, 160))
    return Portrait(quality, cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())
