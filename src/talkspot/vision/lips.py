"""How a mouth changed shape between two pictures, from its pixels alone.

Both patches are grey, upright, centred on the lips and already aligned by the upper face. What `change` returns must
add up over time, since it is resampled to the frame grid through its running sum.
The synchrony network was trained on these features, so a change to any number here means training it again.
"""

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.stats.jit import kernel

PATCH_PIXELS = 48
PATCH_SIDE = 0.6  # in face heights
CELLS = 6  # the flow is measured on a grid of this many cells each way
_STEP = 6  # pixels between cells
_RADIUS = 5
_CONTRAST = 30.0  # grey levels
DIMENSIONS = 5 * CELLS**2

_y, _x = (np.mgrid[:CELLS, :CELLS].reshape(2, -1) - (CELLS - 1) / 2) * _STEP
_ON_LIPS = np.exp(-((_x / 11) ** 2 + ((_y - 2) / 9) ** 2) / 2)
_ON_LIPS /= _ON_LIPS.sum()


def change(before: Array, after: Array) -> Array:
    """(DIMENSIONS,) five maps of the cells: rightward and downward movement, in hundredths of a face height, then
    the gain in shadow, in light and in horizontal edges. Those three show a mouth opening, which flow misses.
    """
    before, after = _smooth(before), _smooth(after)
    maps = np.zeros((5, CELLS, CELLS), np.float32)
    _flow(before, after, maps[:2])
    maps[:2] *= 100 * PATCH_SIDE / PATCH_PIXELS
    _shading(before, after, maps[2:])
    return maps.ravel()


def motion(changes: Array) -> Array:
    """(K,) how fast the mouth changes shape, from (K, DIMENSIONS) changes over one frame each."""
    downward = changes[:, CELLS**2 : 2 * CELLS**2]
    return np.sqrt((downward - (downward @ _ON_LIPS)[:, None]) ** 2 @ _ON_LIPS)


def _smooth(patch: Array) -> Array:
    """Without pixel noise, and at one brightness and contrast for every skin and light."""
    smooth = cv2.GaussianBlur(patch.astype(np.float32), (5, 5), 1.0)
    mean, deviation = cv2.meanStdDev(smooth)
    return (smooth - mean.item()) * (_CONTRAST / (deviation.item() + 5))


@kernel
def _shading(before: Array, after: Array, gains: Array) -> None:
    """Add up each cell's gain in shadow, light and horizontal edges, on about the scale of the flow."""
    first, scale = (PATCH_PIXELS - CELLS * _STEP) // 2, 5 / (_CONTRAST * _STEP**2)
    for y in range(first, PATCH_PIXELS - first):
        for x in range(first, PATCH_PIXELS - first):
            row, column = (y - first) // _STEP, (x - first) // _STEP
            edges = abs(after[y + 1, x] - after[y - 1, x]) - abs(before[y + 1, x] - before[y - 1, x])
            gains[0, row, column] += scale * (min(before[y, x], -_CONTRAST / 2) - min(after[y, x], -_CONTRAST / 2))
            gains[1, row, column] += scale * (max(after[y, x], 0) - max(before[y, x], 0))
            gains[2, row, column] += scale * 2 * edges


@kernel
def _flow(before: Array, after: Array, flow: Array) -> None:
    """Lucas-Kanade for each cell, in pixels."""
    first, limit = (PATCH_PIXELS - (CELLS - 1) * _STEP) // 2, 3.0
    for row in range(CELLS):
        for column in range(CELLS):
            top, left = first + row * _STEP - _RADIUS, first + column * _STEP - _RADIUS
            u = v = 0.0
            for _ in range(3):
                whole_u, whole_v = int(np.floor(u)), int(np.floor(v))
                p, q = u - whole_u, v - whole_v
                xx = yy = 4.0 * (2 * _RADIUS) ** 2  # a flat cell does not move
                xy = xt = yt = 0.0
                for y in range(top, top + 2 * _RADIUS):
                    for x in range(left, left + 2 * _RADIUS):
                        j, i = y + whole_v, x + whole_u
                        seen = (1 - q) * ((1 - p) * after[j, i] + p * after[j, i + 1])
                        seen += q * ((1 - p) * after[j + 1, i] + p * after[j + 1, i + 1])
                        along_x = (before[y, x + 1] - before[y, x - 1]) / 2
                        along_y = (before[y + 1, x] - before[y - 1, x]) / 2
                        xx, xy, yy = xx + along_x**2, xy + along_x * along_y, yy + along_y**2
                        xt, yt = xt + along_x * (before[y, x] - seen), yt + along_y * (before[y, x] - seen)
                step_u, step_v = (yy * xt - xy * yt) / (xx * yy - xy**2), (xx * yt - xy * xt) / (xx * yy - xy**2)
                u, v = min(max(u + step_u, -limit), limit), min(max(v + step_v, -limit), limit)
                if abs(step_u) + abs(step_v) < 0.15:
                    break
            flow[0, row, column], flow[1, row, column] = u, v
