"""One picture of a video, whose pixels are converted only where they are asked for."""

import math
import re
from functools import cached_property
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from talkspot.arrays import Array
from talkspot.media.colour import Colour, colour_of
from talkspot.media.geometry import NO_CROP, Crop, Geometry
from talkspot.media.limits import check_size
from talkspot.media.tuning import TUNING

PLANAR = re.compile(r"yuv[ja]?4\d\dp(1[02]le)?")  # formats whose planes are read in place

Size = tuple[int, int]  # width, height


class Window(NamedTuple):
    """A rectangle in displayed pixels, by its centre. The top left pixel covers 0..1, so its centre is (0.5, 0.5).

    The patch's rows run along (cos angle, sin angle), with y pointing down.
    """

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0


class Picture:
    """A frame as a player shows it: upright, with square pixels and ordinary 8-bit colours.

    Grey and BGR come as new uint8 arrays. Shrinking is anti-aliased, and the edge is repeated outside the picture.
    """

    def __init__(self, frame: av.VideoFrame, time: float, geometry: Geometry) -> None:
        self.frame = frame  # as stored, in a PLANAR format
        self.time = time
        self.width, self.height = geometry.width, geometry.height
        self._geometry = geometry
        self._scaled: dict[tuple[int, Size], Array] = {}

    def gray(self, window: Window, size: Size) -> Array:
        """(h, w) a part of the picture in grey.

        Args:
            window: The part, in displayed pixels. It may be turned, and may reach outside the picture.
            size: The (w, h) to which it is scaled.
        """
        return self._colour.gray(self._patch(self._planes[0], window, size))

    def bgr(self, window: Window, size: Size) -> Array:
        """(h, w, 3) a part of the picture in colour. The arguments are those of `gray`."""
        return self._colour.bgr([self._patch(plane, window, size) for plane in self._planes])

    def whole_gray(self, width: int) -> Array:
        """(h, width) the whole picture, its shape kept."""
        return self._colour.gray(self._whole(0, width))

    def whole_bgr(self, width: int | None = None) -> Array:
        """(h, width, 3) the whole picture, its shape kept; by default at its displayed size."""
        return self._colour.bgr([self._whole(plane, width or self.width) for plane in range(3)])

    def whole_planes(self) -> list[Array]:
        """Y at the displayed size, and U and V at half of it, in their stored levels and depth. They may be views."""
        return [self._whole(0, self.width), self._whole(1, self.width // 2), self._whole(2, self.width // 2)]

    @cached_property
    def _colour(self) -> Colour:
        return colour_of(self.frame)

    @cached_property
    def _planes(self) -> list[Array]:
        """Views of Y, U and V, cropped."""
        depth = 2 if self.frame.format.name.endswith("le") else 1
        crop, planes = self._geometry.crop, list[Array]()
        for plane in self.frame.planes[:3]:
            rows, columns = plane.height, plane.width
            left, right = (edge * columns // self.frame.width for edge in crop[:2])
            top, bottom = (edge * rows // self.frame.height for edge in crop[2:])
            whole: Array = np.ndarray((rows, columns), f"u{depth}", memoryview(plane), strides=(plane.line_size, depth))
            planes.append(whole[top : rows - bottom, left : columns - right])
        if self.frame.interlaced_frame:  # blending the two fields turns combs into ordinary motion blur
            return [cv2.GaussianBlur(plane, (1, 3), 0) for plane in planes]
        return planes

    def _patch(self, plane: Array, window: Window, size: Size) -> Array:
        rows, columns = plane.shape
        cos, sin = math.cos(window.angle), math.sin(window.angle)
        stored = self._geometry.stored
        x, y = stored(window.x - self.width / 2, window.y - self.height / 2)
        across_x, across_y = stored(cos * window.width, sin * window.width)
        down_x, down_y = stored(-sin * window.height, cos * window.height)
        # Sampling finely and then halving keeps sub-pixel motion smooth, which a crop on whole pixels would not.
        width = _fine_enough(size[0], math.hypot(across_x * columns, across_y * rows))
        height = _fine_enough(size[1], math.hypot(down_x * columns, down_y * rows))
        first_across, first_down = 0.5 / width - 0.5, 0.5 / height - 0.5
        left = (0.5 + x + first_across * across_x + first_down * down_x) * columns - 0.5
        top = (0.5 + y + first_across * across_y + first_down * down_y) * rows - 0.5
        to_plane = np.array(
            [
                [across_x * columns / width, down_x * columns / height, left],
                [across_y * rows / width, down_y * rows / height, top],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch: Array = cv2.warpAffine(plane, to_plane, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        for step in _halvings((width, height), size):
            patch = cv2.resize(patch, step)
        return patch

    def _whole(self, plane: int, width: int) -> Array:
        geometry, image = self._geometry, self._planes[plane]
        size = width, max(1, round(width * self.height / self.width))
        if geometry.fill_x < 1 or geometry.fill_y < 1:
            return self._patch(image, Window(self.width / 2, self.height / 2, self.width, self.height), size)
        for step in _halvings((image.shape[1], image.shape[0]), size[::-1] if geometry.transposed else size):
            if (plane, step) not in self._scaled:  # a thumbnail and a detector's input share their first halvings
                self._scaled[plane, step] = cv2.resize(image, step)
            image = self._scaled[plane, step]
        if geometry.transposed:
            image = cv2.transpose(image)
        if geometry.flip_x:
            image = cv2.flip(image, 1)
        return cv2.flip(image, 0) if geometry.flip_y else image


class PictureMaker:
    """Turns a stream's frames into Pictures of one size: `size`, or else that of the first."""

    def __init__(self, name: object, size: Size | None = None) -> None:
        self._name, self._size = name, size
        self._geometries: dict[tuple[int, int, float], Geometry] = {}
        self._reformatter = VideoReformatter()

    def make(self, frame: av.VideoFrame, time: float, pixel_aspect: float = 1.0, crop: Crop = NO_CROP) -> Picture:
        form = frame.width, frame.height, pixel_aspect
        if (geometry := self._geometries.get(form)) is None:
            geometry = self._geometries[form] = Geometry.of(frame, pixel_aspect, self._size, crop)
            self._size = geometry.width, geometry.height
            check_size(self._name, *self._size)
        if not PLANAR.fullmatch(frame.format.name):
            matrix = Colorspace.ITU709 if frame.format.is_rgb or frame.format.has_palette else None
            frame = self._reformatter.reformat(
                frame, format="yuv420p", dst_colorspace=matrix, dst_color_range=ColorRange.MPEG, threads=1
            )
        return Picture(frame, time, geometry)


def _fine_enough(samples: int, stored_pixels: float) -> int:
    for _ in range(4):  # the bound limits the cost of a huge window
        if stored_pixels > TUNING.max_sampling_step * samples:
            samples *= 2
    return samples


def _halvings(size: Size, target: Size) -> list[Size]:
    """The sizes to pass through, so that bilinear scaling misses no pixel. It is far faster than area scaling."""
    steps = []
    while size != target:
        size = max(target[0], size[0] // 2), max(target[1], size[1] // 2)
        steps.append(size)
    return steps
