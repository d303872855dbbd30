"""How a mouth changed shape between two pictures, from its pixels alone.

Both patches are grey, upright, centred on the lips and already aligned by the upper face. What `change` returns must
add up over time, since it is resampled to the frame grid through its running sum.
The synchrony network was trained on these features, so a change to any number here means training it again.
"""

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.stats.jit import kernel, vector_kernel

PATCH_PIXELS = 48
PATCH_SIDE = 0.6  # in face heights
CELLS = 6  # the flow is measured on a grid of this many cells each way
_STEP = 6  # pixels between cells
_RADIUS = 5
_CONTRAST = 30.0  # grey levels
_GAUSSIAN = tuple(cv2.getGaussianKernel(5, 1.0, cv2.CV_32F)[:3, 0])
DIMENSIONS = 5 * CELLS**2

_y, _x = (np.mgrid[:CELLS, :CELLS].reshape(2, -1) - (CELLS - 1) / 2) * _STEP
_ON_LIPS = np.exp(-((_x / 11) ** 2 + ((_y - 2) / 9) ** 2) / 2)
_ON_LIPS /= _ON_LIPS.sum()


def change(before: Array, after: Array) -> Array:
    """(DIMENSIONS,) five maps of the cells: rightward and downward movement, in hundredths of a face height, then
    the gain in shadow, in light and in horizontal edges. Those three show a mouth opening, which flow misses.
    """
    maps = np.zeros((5, CELLS, CELLS), np.float32)
    _compare(before, after, maps)
    return maps.ravel()


def motion(changes: Array) -> Array:
    """(K,) how fast the mouth changes shape, from (K, DIMENSIONS) changes over one frame each."""
    downward = changes[:, CELLS**2 : 2 * CELLS**2]
    return np.sqrt((downward - (downward @ _ON_LIPS)[:, None]) ** 2 @ _ON_LIPS)


@kernel
def _compare(before: Array, after: Array, maps: Array) -> None:
    first, second = _smooth(before), _smooth(after)
    _flow(first, second, maps[:2])
    _shading(first, second, maps[2:])


@vector_kernel
def _smooth(patch: Array) -> Array:
    """Without pixel noise, and at one brightness and contrast for every skin and light."""
    side, (far, near, own) = PATCH_PIXELS, _GAUSSIAN
    row, smooth = np.empty(side + 4, np.float32), np.empty((side, side), np.float32)
    total = squares = 0.0
    for y in range(side):
        a, b, d, e = patch[abs(y - 2)], patch[abs(y - 1)], patch[_reflected(y + 1)], patch[_reflected(y + 2)]
        for x in range(side):
            row[x + 2] = far * (np.float32(a[x]) + e[x]) + near * (np.float32(b[x]) + d[x]) + own * patch[y, x]
        row[0], row[1], row[-2], row[-1] = row[4], row[3], row[-4], row[-5]
        for x in range(side):
            smooth[y, x] = value = far * (row[x] + row[x + 4]) + near * (row[x + 1] + row[x + 3]) + own * row[x + 2]
            total, squares = total + value, squares + value * value
    mean = total / side**2
    gain = np.float32(_CONTRAST / (np.sqrt(max(squares / side**2 - mean**2, 0)) + 5))
    for y in range(side):
        for x in range(side):
            smooth[y, x] = (smooth[y, x] - np.float32(mean)) * gain
    return smooth


@kernel
def _reflected(index: int) -> int:
    return min(index, 2 * (PATCH_PIXELS - 1) - index)


@vector_kernel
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


@vector_kernel
def _flow(before: Array, after: Array, flow: Array) -> None:
    """Lucas-Kanade for each cell, in hundredths of a face height."""
    first, limit, unit = (PATCH_PIXELS - (CELLS - 1) * _STEP) // 2, 3.0, 100 * PATCH_SIDE / PATCH_PIXELS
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
            flow[0, row, column], flow[1, row, column] = u * unit, v * unit
