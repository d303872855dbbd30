"""Telling a living face from a picture of one."""

from collections import deque

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.picture import Picture
from talkspot.vision import alignment, boxes
from talkspot.vision.tracking.template import TemplateTracker
from talkspot.vision.tuning import TUNING

_PIXELS, _SIDE = 80, 1.2  # the side is in face sizes
_FEATURES = np.array([22, 16, 58, 68])  # brows to chin, clear of the outline


class Deformation:
    """Keeps the last few crops of one face, to measure how much it changes shape."""

    def __init__(self) -> None:
        self._kept: deque[tuple[float, Array, Array]] = deque(maxlen=8)
        self._box, self._roll = np.zeros(4), 0.0

    def measure(self, picture: Picture, head: TemplateTracker) -> float:
        """The change since the oldest crop that no affine map explains, as a multiple of that in a photograph."""
        size = boxes.extent(head.box)
        if abs(head.box - self._box).max() > TUNING.recrop_shift * size:  # rarely, since moving the crop blurs it
            self._box, self._roll = head.box, head.roll
        window = boxes.square(boxes.centre(self._box), _SIDE * boxes.extent(self._box), np.radians(self._roll))
        crop = picture.gray(window, (_PIXELS, _PIXELS))
        self._kept.append((picture.time, head.box, crop))
        time, _, oldest = self._kept[0]
        if oldest is crop:
            return np.nan
        before = alignment.pyramid(oldest, 2)
        for _ in range(2):  # aligned at full size and then shrunk, which leaves no trace of the resampling
            warp, match = alignment.align(before, alignment.pyramid(crop, 2), _FEATURES, alignment.IDENTITY)
            crop = cv2.warpAffine(crop, warp, crop.shape, None, cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
        moved = np.ptp([boxes.centre(box) for _, box, _ in self._kept], axis=0).max() / size
        noise = TUNING.photo_noise + TUNING.photo_noise_with_time * min((picture.time - time) / 2, 1)
        noise += TUNING.photo_noise_with_motion * min(moved / 0.2, 1)
        return float(np.sqrt(max(1 - match, 0)) / noise)
