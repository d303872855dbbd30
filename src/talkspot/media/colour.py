"""From stored luma and chroma to the ordinary 8-bit grey and BGR that the networks were trained on."""

from functools import cache

import av
import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.media.tuning import TUNING

# The numbers are the code points of ITU-T H.273, which FFmpeg uses too.
BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)  # shares of red and blue in luma
MATRICES = {1: BT709, 5: BT601, 6: BT601, 7: BT709, 9: BT2020, 10: BT2020}
PQ, HLG = 16, 18
WIDE_PRIMARIES = 9
FULL_RANGE = 2

REFERENCE_WHITE = 203.0  # nits; a white shirt in HDR, by ITU-R BT.2408
BT2020_TO_BT709 = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])  # BGR


class Colour:
    """The conversion for one kind of frame. It is applied to patches after scaling, so to few pixels."""

    def __init__(self, bits: int, full_range: bool, matrix: tuple[float, float], transfer: int, wide: bool) -> None:
        unit = 2 ** (bits - 8)
        black, luma_span, chroma_span = (
            (0, 2**bits - 1, 2**bits - 1) if full_range else (16 * unit, 219 * unit, 224 * unit)
        )
        red, blue = matrix
        green = 1 - red - blue
        mix = np.array(
            [
                [1, 2 * (1 - blue), 0],
                [1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green],
                [1, 0, 2 * (1 - red)],
            ]
        ) * (255 / np.array([luma_span, chroma_span, chroma_span]))
        self._to_bgr = np.column_stack([mix, -mix @ [black, 128 * unit, 128 * unit]])
        self._to_gray = _displayed((np.arange(2**bits) - black) / luma_span, transfer)
        self._tone = _displayed(np.arange(256) / 255, transfer) if transfer in (PQ, HLG) else None
        self._wide = wide

    def gray(self, luma: Array) -> Array:
        return cv2.LUT(luma, self._to_gray) if luma.itemsize == 1 else self._to_gray.take(luma, mode="clip")

    def bgr(self, planes: list[Array]) -> Array:
        image: Array = cv2.transform(cv2.merge(planes), self._to_bgr)
        if image.itemsize > 1:
            image = cv2.convertScaleAbs(image)
        if self._tone is not None:
            image = cv2.LUT(image, self._tone)
        # The matrix is meant for linear light, but for colours as pale as skin it holds on the coded values too.
        return cv2.transform(image, BT2020_TO_BT709) if self._wide else image


_colour = cache(Colour)


def colour_of(frame: av.VideoFrame) -> Colour:
    """The conversion for a planar YUV frame. An untagged one gets BT.601, as FFmpeg's own converter gives it."""
    return _colour(
        frame.format.components[0].bits,
        frame.color_range == FULL_RANGE or frame.format.name.startswith("yuvj"),
        MATRICES.get(frame.colorspace, BT601),
        frame.color_trc,
        frame.color_primaries == WIDE_PRIMARIES,
    )


def _displayed(signal: Array, transfer: int) -> Array:
    """The 8-bit value at which an ordinary screen should show each signal level in 0..1."""
    signal = signal.clip(0, 1)
    if transfer in (PQ, HLG):
        light = _nits(signal, transfer) / REFERENCE_WHITE
        knee = TUNING.highlight_knee
        light = np.where(light < knee, light, knee + (1 - knee) * np.tanh((light - knee) / (1 - knee)))
        signal = light ** (1 / 2.4)
    return np.rint(255 * signal).astype(np.uint8)


def _nits(signal: Array, transfer: int) -> Array:
    """Displayed light by ITU-R BT.2100, for HLG on a 1000-nit screen."""
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        return 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return 1000 * scene**1.2
