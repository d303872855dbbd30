"""Where displayed pixels lie in a stored frame."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import av
import numpy as np

from talkspot.media.tuning import TUNING


class Crop(NamedTuple):
    """How many stored pixels are hidden at each edge."""

    left: int
    right: int
    top: int
    bottom: int


NO_CROP = Crop(0, 0, 0, 0)


@dataclass(frozen=True)
class Geometry:
    """How a stored frame is shown: cropped, transposed, flipped, and filling a box centred in the displayed picture."""

    width: int
    height: int
    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False
    fill_x: float = 1.0  # the share of the width that the frame covers; under 1 once a stream changes shape
    fill_y: float = 1.0
    crop: Crop = NO_CROP

    @classmethod
    def of(cls, frame: av.VideoFrame, pixel_aspect: float, size: tuple[int, int] | None, crop: Crop) -> Self:
        """The frame's own geometry, or that of the frame fitted into a picture of `size` as a player fits it."""
        # The display matrix takes the stored point (p, q) to (a p + c q, b p + d q).
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        transposed = abs(b) > abs(a)
        if crop.left + crop.right >= frame.width or crop.top + crop.bottom >= frame.height:
            crop = NO_CROP
        own = (
            max(1, round((frame.width - crop.left - crop.right) * pixel_aspect)),
            frame.height - crop.top - crop.bottom,
        )
        own = own[::-1] if transposed else own
        width, height = size or own
        widening = own[0] / own[1] / (width / height)
        if abs(widening - 1) < TUNING.aspect_tolerance:
            widening = 1.0
        flip_x, flip_y = (c < 0, b < 0) if transposed else (a < 0, d < 0)
        return cls(width, height, transposed, flip_x, flip_y, min(1.0, widening), min(1.0, 1 / widening), crop)

    def stored(self, x: float, y: float) -> tuple[float, float]:
        """A displacement in displayed pixels, as shares of the cropped frame's width and height."""
        x /= self.width * (-self.fill_x if self.flip_x else self.fill_x)
        y /= self.height * (-self.fill_y if self.flip_y else self.fill_y)
        return (y, x) if self.transposed else (x, y)
