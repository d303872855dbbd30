"""Telling a living face from a picture of one."""

from collections import deque

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.vision import alignment, boxes
from talkspot.vision.tracking.template import TemplateTracker

_PIXELS, _SIDE = 80, 1.2  # the side is in face sizes
_FEATURES = np.array([22, 16, 58, 68])  # brows to chin, clear of the outline
# What noise and compression do to a photograph: little at first, more with time, most when it crosses the picture.
_AT_ONCE, _WITH_TIME, _WITH_MOVEMENT = 0.025, 0.02, 0.09


class Deformation:
    """The last few looks at one face."""

    def __init__(self) -> None:
        self._kept: deque[tuple[float, Array, Array]] = deque(maxlen=8)
        self._box, self._roll = np.zeros(4), 0.0

    def measure(self, picture: Picture, head: TemplateTracker) -> float:
        """What no affine map explains of the change since the oldest look, as a multiple of a photograph's."""
        size = boxes.extent(head.box)
        if abs(head.box - self._box).max() > 0.08 * size:  # the same pixels while it can, for resampling blurs
            self._box, self._roll = head.box, head.roll
        window = boxes.square(boxes.centre(self._box), _SIDE * boxes.extent(self._box), np.radians(self._roll))
        still = picture.gray(window, (_PIXELS, _PIXELS))
        self._kept.append((picture.time, head.box, still))
        time, _, oldest = self._kept[0]
        if oldest is still:
            return np.nan
        before = alignment.pyramid(oldest, 2)
        for _ in range(2):  # aligned at full size and then shrunk, which leaves no trace of the resampling
            warp, match = alignment.align(before, alignment.pyramid(still, 2), _FEATURES, alignment.IDENTITY)
            still = cv2.warpAffine(still, warp, still.shape, None, cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
        moved = np.ptp([boxes.centre(box) for _, box, _ in self._kept], axis=0).max() / size
        noise = _AT_ONCE + _WITH_TIME * min((picture.time - time) / 2, 1) + _WITH_MOVEMENT * min(moved / 0.2, 1)
        return float(np.sqrt(max(1 - match, 0)) / noise)
