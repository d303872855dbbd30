"""Robust alignment of two small grey images: how a head, or the camera, moved between two pictures."""

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.stats.jit import vector_kernel

IDENTITY = np.eye(2, 3)
_ITERATIONS = 6


def pyramid(image: Array, levels: int) -> list[Array]:
    """Smoothed copies of a uint8 image, each half the size of the one before, starting at half its size."""
    copies = [image]
    for _ in range(levels):
        copies.append(cv2.pyrDown(copies[-1]))
    return copies[1:]


def align(before: list[Array], after: list[Array], region: Array, guess: Array, finest: int = 1) -> tuple[Array, float]:
    """The affine map (2, 3) that takes `region` (x1, y1, x2, y2) of one pyramid onto another, and its correlation.

    The search starts from the map `guess`, and goes from the coarsest level down to `finest`.
    Coordinates are pixels of the images that the pyramids were made from.
    """
    warp, match = guess.copy(), 0.0
    for level in range(len(before), finest - 1, -1):
        height, width = before[level - 1].shape
        x1, y1, x2, y2 = (round(edge / 2**level) for edge in region.tolist())
        warp[:, 2] /= 2**level
        match = _refine(
            before[level - 1], after[level - 1], max(x1, 1), max(y1, 1), min(x2, width - 1), min(y2, height - 1), warp
        )
        warp[:, 2] *= 2**level
    return warp, match


def transform(warp: Array, points: Array) -> Array:
    """Points (..., 2) under an affine map."""
    return points @ warp[:, :2].T + warp[:, 2]


@vector_kernel
def _refine(before: Array, after: Array, x1: int, y1: int, x2: int, y2: int, warp: Array) -> float:
    """Inverse compositional Lucas-Kanade, in place, with Cauchy weights and free gain and bias."""
    height, width = after.shape
    count = (x2 - x1) * (y2 - y1)
    if x2 - x1 < 3 or y2 - y1 < 3:
        return 0.0
    middle_x, middle_y, radius = (x1 + x2 - 1) / 2, (y1 + y2 - 1) / 2, max(x2 - x1, y2 - y1) / 2
    template, seen, weighted = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.float32)
    jacobian = np.empty((7, count), np.float32)  # the Jacobian's six rows, then the residual
    i = 0
    for y in range(y1, y2):
        for x in range(x1, x2):
            along_x = (np.float32(before[y, x + 1]) - np.float32(before[y, x - 1])) / 2
            along_y = (np.float32(before[y + 1, x]) - np.float32(before[y - 1, x])) / 2
            u, v = (x - middle_x) / radius, (y - middle_y) / radius
            jacobian[0, i], jacobian[1, i], jacobian[2, i] = along_x * u, along_x * v, along_x
            jacobian[3, i], jacobian[4, i], jacobian[5, i] = along_y * u, along_y * v, along_y
            template[i] = before[y, x]
            i += 1

    match, system = 0.0, np.empty((6, 7))
    for _ in range(_ITERATIONS):
        sum_t = sum_s = sum_tt = sum_ss = sum_ts = 0.0
        i = 0
        for y in range(y1, y2):
            for x in range(x1, x2):
                u = min(max(warp[0, 0] * x + warp[0, 1] * y + warp[0, 2], 0.0), width - 1.001)
                v = min(max(warp[1, 0] * x + warp[1, 1] * y + warp[1, 2], 0.0), height - 1.001)
                column, row = int(u), int(v)
                u, v = u - column, v - row
                s = (1 - v) * ((1 - u) * after[row, column] + u * after[row, column + 1])
                s += v * ((1 - u) * after[row + 1, column] + u * after[row + 1, column + 1])
                t = float(template[i])
                seen[i] = s
                sum_t, sum_s = sum_t + t, sum_s + s
                sum_tt, sum_ss, sum_ts = sum_tt + t * t, sum_ss + s * s, sum_ts + t * s
                i += 1
        mean_t, mean_s = sum_t / count, sum_s / count
        variance_t, variance_s = sum_tt / count - mean_t**2 + 1, sum_ss / count - mean_s**2 + 1
        match = (sum_ts / count - mean_t * mean_s + 1) / np.sqrt(variance_t * variance_s)
        gain, spread = np.sqrt(variance_t / variance_s), 4 + 2 * variance_t * (1 - match)
        for i in range(count):
            jacobian[6, i] = gain * (seen[i] - mean_s) - (template[i] - mean_t)
            seen[i] = spread / (spread + jacobian[6, i] ** 2)  # from here on, the pixel's weight
        for j in range(6):
            for i in range(count):
                weighted[i] = seen[i] * jacobian[j, i]
            for k in range(j, 7):
                system[j, k] = _dot(weighted, jacobian[k])
                if k < 6:
                    system[k, j] = system[j, k]
            system[j, j] += count * (0.2 if j % 3 == 2 else 1.0 + spread / 20)  # damping, where there is no texture

        for j in range(6):  # Gauss-Jordan; the matrix is positive definite
            for k in range(6):
                if k != j:
                    factor = system[k, j] / system[j, j]
                    for column in range(j, 7):
                        system[k, column] -= factor * system[j, column]
        largest = 0.0
        for j in range(6):
            system[j, 6] /= system[j, j]
            largest = max(largest, abs(system[j, 6]))
        if largest < 0.01:
            break
        a, b, d, e = system[0, 6] / radius, system[1, 6] / radius, system[3, 6] / radius, system[4, 6] / radius
        c, f = system[2, 6] - a * middle_x - b * middle_y, system[5, 6] - d * middle_x - e * middle_y
        for j in range(2):  # compose with the step's inverse, to first order
            p, q = warp[j, 0], warp[j, 1]
            warp[j, 0] -= p * a + q * d
            warp[j, 1] -= p * b + q * e
            warp[j, 2] -= p * c + q * f
        if largest < 0.08:
            break
    return match


@vector_kernel
def _dot(a: Array, b: Array) -> float:
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return float(total)
