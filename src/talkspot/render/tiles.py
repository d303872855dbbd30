"""The tile of a split screen or a call grid that a face is in.

A tile is a rectangle about the face whose every side is the picture's edge, or a level or upright line that runs
almost its whole length. A door or a window seldom closes such a rectangle, since the person's body breaks it.
"""

from collections.abc import Callable
from itertools import product

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.render.tuning import TUNING
from talkspot.vision import boxes

_WIDTH = 640  # pixels at which lines are looked for
_CANDIDATES = 10  # lines tried for each side
_FAINT = 0.6  # the share of its length on which a line must show to be tried
_INSET = 3  # of those pixels, so that nothing of the line itself shows


class Tiles:
    """The lines of one picture."""

    def __init__(self, picture: Picture) -> None:
        image = picture.whole_bgr(min(_WIDTH, picture.width)).astype(np.float32)
        self._scale = picture.width / image.shape[1]
        self._limits = np.array([picture.width, picture.height] * 2, float)
        self._upright, self._level = _lines(image.swapaxes(0, 1)), _lines(image)

    def around(self, face: Array, others: Array) -> Array:
        """(4,) the smallest tile that holds a face, or else the whole picture. `others` (M, 4) are the other faces.

        All are x1, y1, x2, y2.
        """
        upright, level = self._upright, self._level
        x1, y1, x2, y2 = (face.clip(0, self._limits) / self._scale).astype(int).tolist()
        width, height = len(upright) - 1, len(level) - 1
        sides = (
            _candidates(upright, y1, y2, lambda x: x < x1),
            _candidates(level, x1, x2, lambda y: y < y1),
            _candidates(upright, y1, y2, lambda x: x > x2),
            _candidates(level, x1, x2, lambda y: y > y2 - (y2 - y1) // 8),  # a banner may cover the chin
        )
        borders = 0, 0, width, height
        tiles = np.array(list(product(*([border, *side] for border, side in zip(borders, sides, strict=True)))))
        left, top, right, bottom = tiles.T
        covered = [_covered(upright, x, top, bottom) for x in (left, right)]
        covered += [_covered(level, y, left, right) for y in (top, bottom)]
        roomy = (right - left >= TUNING.min_tile * (x2 - x1)) & (bottom - top >= TUNING.min_tile * (y2 - y1))
        closure, area = np.min(covered, axis=0) * roomy, (right - left) * (bottom - top)
        best = np.where(closure >= TUNING.tile_line, area, np.inf).argmin()  # the first is the whole picture

        tile = tiles[best]
        if area[best] < 2 / 3 * area[0]:
            for other in (others / self._scale).astype(int):
                self._part(tile, np.array([x1, y1, x2, y2]), other)
        inside = (tile + 0.5 + _INSET * np.array([1, 1, -1, -1])) * self._scale
        return np.where(tile == borders, self._limits * (0, 0, 1, 1), inside)

    def _part(self, tile: Array, face: Array, other: Array) -> None:
        """Cut `tile` down at the best line between two faces in it. A banner or a hand hid part of that side."""
        if not boxes.shared(tile, other).any():
            return
        cuts = []
        for axis, lines in enumerate((self._upright, self._level)):
            after = other[axis] > face[axis]
            rows = np.arange(face[axis + 2], other[axis]) if after else np.arange(other[axis + 2], face[axis])
            if len(rows := rows[(tile[axis] < rows) & (rows < tile[axis + 2])]):
                share = _covered(lines, rows, tile[1 - axis], tile[3 - axis])
                cuts.append((share.max(), axis + 2 * after, rows[share.argmax()]))
        if cuts and max(cuts)[0] >= _FAINT:
            _, side, row = max(cuts)
            tile[side] = row


def widened(tile: Array, face: Array, picture: Array) -> Array:
    """(4,) a tile, with each side that the (T, 4) face comes up to moved out to the line that it was inset from."""
    reach, slack = boxes.grown(face, 1.1), (_INSET + 0.5) * max(1, picture[0] / _WIDTH)
    wanted = np.concatenate([reach[:, :2].min(0), reach[:, 2:].max(0)])
    return wanted.clip(tile - slack * np.array([1, 1, 0, 0]), tile + slack * np.array([0, 0, 1, 1])).clip(
        0, np.tile(picture, 2)
    )


def _lines(image: Array) -> Array:
    """(rows, columns + 1) running counts, along each row, of pixels on a level edge. The outer rows are all edge."""
    step: Array = np.zeros(image.shape[:2], np.float32)
    step[1:-1] = np.abs(image[2:] - image[:-2]).max(-1)
    step = cv2.blur(step, (3, 1))
    padded = np.pad(step, ((3, 3), (0, 0)))
    # One side of a border may be busy, or hold the border's other edge.
    edge = (step > TUNING.tile_contrast) & (step > 2 * np.minimum(padded[:-6], padded[6:]))
    edge &= step >= 0.7 * cv2.dilate(step, np.ones((3, 1), np.uint8))
    edge[1:] |= edge[:-1]  # a line may lie between two rows
    edge[[0, -1]] = True
    return np.pad(edge.cumsum(1), ((0, 0), (1, 0)))


def _covered(lines: Array, row: Array, start: Array | int, stop: Array | int) -> Array:
    """The share of each row that is an edge between two columns."""
    return (lines[row, stop] - lines[row, start]) / np.maximum(np.subtract(stop, start), 1)


def _candidates(lines: Array, start: int, stop: int, allowed: Callable[[Array], Array]) -> list[int]:
    """The rows nearest to a face that hold a line right across it, from the column `start` to `stop`."""
    rows, reach = np.arange(1, len(lines) - 1), (stop - start) // 2
    share = _covered(lines, rows, max(0, start - reach), min(stop + reach, lines.shape[1] - 1))
    share = share * allowed(rows) * (_covered(lines, rows, start, stop) >= _FAINT)
    peaks = (share >= _FAINT) & (share >= np.roll(share, 1)) & (share > np.roll(share, -1))
    found = rows[peaks].tolist()
    return (found[::-1] if allowed(np.array(0)) else found)[:_CANDIDATES]
