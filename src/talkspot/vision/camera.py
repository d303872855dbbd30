"""The picture as a whole: how the camera moved, what else moved, and whether the shot changed."""

from dataclasses import dataclass

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.vision import alignment
from talkspot.vision.tuning import TUNING

_AREA = 160 * 90


class Thumbnail:
    """A small grey copy of a picture, at one brightness and contrast however dim the shot."""

    def __init__(self, picture: Picture) -> None:
        small = picture.whole_gray(max(16, round(np.sqrt(_AREA * picture.width / picture.height))))
        self.levels = alignment.pyramid(small, 3)
        self.mean, deviation = (value.item() for value in cv2.meanStdDev(self.levels[0]))
        self.contrast = deviation + 6
        self.pixels = (self.levels[0].astype(np.float32) - self.mean) / self.contrast


@dataclass(frozen=True)
class Change:
    """From one picture to another, the camera's movement removed."""

    residual: Array  # in units of contrast, at the size of `Thumbnail.pixels`
    amount: float  # from 0 to 1: about the share of the picture that is new


def compare(before: Thumbnail, after: Thumbnail) -> Change:
    height, width = before.pixels.shape
    if after.pixels.shape != before.pixels.shape:
        return Change(np.zeros_like(after.pixels), 1.0)
    still = _change(cv2.absdiff(before.pixels, after.pixels))
    if still.amount < TUNING.still_change:
        return still
    whole = np.array([0, 0, 2 * width, 2 * height])
    warp, _ = alignment.align(before.levels, after.levels, whole, alignment.IDENTITY, finest=2)
    warp[:, 2] /= 2
    back = before.pixels.copy()  # what has left the picture counts as unchanged
    cv2.warpAffine(
        after.pixels, warp, (width, height), back, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_TRANSPARENT
    )
    moved = _change(cv2.absdiff(before.pixels, back))
    if moved.amount >= still.amount:
        return still
    # No affine map fits a moving camera exactly, and even a small misfit shows at sharp edges.
    edges = cv2.morphologyEx(before.pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return Change(moved.residual - edges * TUNING.edge_discount * (1 - moved.amount / still.amount), moved.amount)


def change_after_flow(before: Thumbnail, after: Thumbnail) -> float:
    """Like `Change.amount`, after dense optical flow in place of one affine map. Slower, so kept for suspected cuts."""
    if after.pixels.shape != before.pixels.shape or min(after.pixels.shape) < 16:
        return compare(before, after).amount
    first, second = (cv2.convertScaleAbs(view.pixels.clip(-3, 3), alpha=40, beta=128) for view in (before, after))
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow.setFinestScale(0)
    flow.setPatchSize(12)
    shift = flow.calc(first, second, np.zeros((*first.shape, 2), np.float32))
    rows, columns = np.indices(first.shape, np.float32)
    back = cv2.remap(
        after.pixels, columns + shift[..., 0], rows + shift[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    return _change(cv2.absdiff(before.pixels, back)).amount


def is_dissolve(first: Thumbnail, middle: Thumbnail, last: Thumbnail) -> bool:
    """Whether the middle picture is an even blend of two that differ. Movement does not give such a blend."""
    a, b, c = (view.levels[0] for view in (first, middle, last))
    if not a.shape == b.shape == c.shape:
        return False
    error = cv2.norm(b, cv2.addWeighted(a, 0.5, c, 0.5, 0), cv2.NORM_L1)
    blended = error < TUNING.dissolve_error * cv2.norm(a, c, cv2.NORM_L1)
    return blended and compare(first, last).amount > TUNING.dissolve_change


def moving_points(change: Change, picture: Picture) -> Array:
    """(K, 2) an even sample of the pixels that changed."""
    height, width = change.residual.shape
    moved = np.flatnonzero(change.residual > TUNING.motion_threshold)
    count = min(TUNING.motion_points, (len(moved) + 1) // 2)
    row, column = np.divmod(moved[(2 * np.arange(count) + 1) * len(moved) // (2 * count or 1)], width)
    return np.stack([(column + 0.25) * picture.width / width, (row + 0.25) * picture.height / height], 1)


def _change(residual: Array) -> Change:
    return Change(residual, 2 * cv2.mean(np.minimum(residual, 0.5))[0])
