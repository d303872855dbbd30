"""Drawing straight onto Y, U and V, which spares every frame two colour conversions."""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageColor

from talkspot.arrays import Array
from talkspot.media.colour import BT709
from talkspot.media.encode import Planes

SCALES = (1, 2, 2)  # pixels to a sample in each plane
BLACK = (16, 128, 128)

Pane = tuple[int, int, int, int]  # left, top, right and bottom in the output, all even


def even(length: float) -> int:
    """Places and sizes are even, so that they fall on whole colour samples."""
    return 2 * round(length / 2)


def _yuv(rgb: Array) -> Array:
    """(..., 3) limited-range BT.709 from (..., 3) RGB in 0..255."""
    red, blue = BT709
    luma = rgb @ (red, 1 - red - blue, blue)
    u, v = (rgb[..., 2] - luma) / (2 - 2 * blue), (rgb[..., 0] - luma) / (2 - 2 * red)
    return np.stack([luma * 219, u * 224, v * 224], -1) / 255 + BLACK


@cache
def _levels(colour: str) -> list[int]:
    return np.rint(_yuv(np.array(ImageColor.getrgb(colour), float))).astype(int).tolist()


def fill(planes: Planes, left: int, top: int, right: int, bottom: int, colour: str) -> None:
    left, top, right, bottom = max(0, left), max(0, top), max(0, right), max(0, bottom)
    for plane, scale, level in zip(planes, SCALES, _levels(colour), strict=True):
        plane[top // scale : bottom // scale, left // scale : right // scale] = level


def outline(planes: Planes, left: int, top: int, right: int, bottom: int, colour: str, thickness: int) -> None:
    """A frame around the outside of the rectangle."""
    fill(planes, left - thickness, top - thickness, right + thickness, top, colour)
    fill(planes, left - thickness, bottom, right + thickness, bottom + thickness, colour)
    fill(planes, left - thickness, top, left, bottom, colour)
    fill(planes, right, top, right + thickness, bottom, colour)


def cut_out(picture: Planes, crop: Array, out: Planes, pane: Pane, tile: Array | None = None) -> None:
    """Scale a crop (x, y, width, height), which may lie between pixels, to fill the pane.

    What lies outside the picture, or outside `tile` (x1, y1, x2, y2), is black.
    """
    rows, columns = picture[0].shape
    tile = np.array([0, 0, columns, rows]) if tile is None else tile
    left, top, right, bottom = (even(edge) for edge in to_pane(tile, crop, pane).tolist())
    if (left, top, right, bottom) != pane:
        fill(out, *pane, "black")
    across, down = crop[2] / (pane[2] - pane[0]), crop[3] / (pane[3] - pane[1])
    x, y = crop[0] + (left - pane[0]) * across, crop[1] + (top - pane[1]) * down
    for source, plane, scale in zip(picture, out, SCALES, strict=True):
        target = plane[top // scale : bottom // scale, left // scale : right // scale]
        place = np.array([[across, 0, x / scale + across / 2], [0, down, y / scale + down / 2]])
        while place[0, 0] > 1.5 and min(source.shape) > 1:  # bilinear sampling alone would skip pixels
            halved = cv2.resize(source, (source.shape[1] // 2, source.shape[0] // 2))
            source, place = halved, place * np.divide(halved.shape, source.shape)[::-1, None]
        place[:, 2] -= 0.5
        if target.size:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cv2.warpAffine(source, place, target.shape[::-1], target, flags, cv2.BORDER_REPLICATE)


def to_pane(boxes: Array, crop: Array, pane: Pane) -> Array:
    """(..., 4) boxes in the source as they appear when a crop fills the pane, cut off at its edges."""
    near, far = np.tile(pane[:2], 2), np.tile(pane[2:], 2)
    return (near + (boxes - np.tile(crop[:2], 2)) * (far - near) / np.tile(crop[2:], 2)).clip(near, far)


class Sprite:
    """An RGBA image of even size, converted once and then laid over many frames."""

    def __init__(self, image: Image.Image) -> None:
        self.width, self.height = image.size
        rgba = np.asarray(image, np.float32)
        alpha = rgba[..., 3:] / 255
        layers = np.dstack([_yuv(rgba[..., :3]) * alpha, 255 * (1 - alpha)])  # premultiplied colour, and transparency
        halved = cv2.resize(layers, (self.width // 2, self.height // 2), interpolation=cv2.INTER_AREA)
        self._layers = [
            np.rint([layer[..., plane], layer[..., 3]]).astype(np.uint8)
            for plane, layer in enumerate((layers, halved, halved))
        ]

    def draw(self, planes: Planes, left: int, top: int) -> None:
        """Lay it at this place, or at the nearest one inside the picture."""
        rows, columns = planes[0].shape
        left, top = max(0, min(left, columns - self.width)), max(0, min(top, rows - self.height))
        for plane, scale, (light, through) in zip(planes, SCALES, self._layers, strict=True):
            under = plane[top // scale : (top + self.height) // scale, left // scale : (left + self.width) // scale]
            part = np.s_[: under.shape[0], : under.shape[1]]
            under[:] = cv2.add(cv2.multiply(under, through[part], scale=1 / 255), light[part])
