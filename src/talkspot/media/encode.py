"""Writing H.264 and AAC in an MP4 that browsers and QuickTime play."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

from talkspot.arrays import Array
from talkspot.errors import TalkspotError
from talkspot.files import replacing
from talkspot.media.colour import BT709, HLG, MATRICES, PQ, WIDE_PRIMARIES
from talkspot.media.picture import Picture, Size
from talkspot.media.recording import Recording

X264_OPTIONS = {"preset": "veryfast", "crf": "20"}
# An enlarged picture has no fine detail, so searching small blocks and fine motion in it gains next to nothing.
X264_SOFT = X264_OPTIONS | {"x264-params": "subme=1:partitions=none"}
BITS_PER_CHANNEL = 96_000
TICK = Fraction(1, 90_000)
_LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1"}
_EIGHT_BIT = ("yuv420p", "yuv422p", "yuv444p")
_HD = 1  # the H.273 code point of BT.709, for matrix, primaries and transfer alike

Planes = list[Array]
"""Y, then U and V at half the size; 8-bit, limited range."""


def planes_of(frame: av.VideoFrame) -> Planes:
    """Views of a yuv420p frame."""
    return [
        np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))
        for plane in frame.planes
    ]


def displayed(picture: Picture) -> Planes:
    """The picture as a player shows it. Not to be drawn on: ordinary colours are passed on without conversion."""
    frame = picture.frame
    ordinary = frame.format.name in _EIGHT_BIT and frame.color_range != ColorRange.JPEG and not _is_wide(frame)
    if ordinary and picture.width % 2 == picture.height % 2 == 0:
        return picture.whole_planes()
    matrix = Colorspace.ITU709 if _is_wide(frame) or MATRICES.get(frame.colorspace) == BT709 else Colorspace.ITU601
    bgr = av.VideoFrame.from_numpy_buffer(picture.whole_bgr(), "bgr24")
    return planes_of(bgr.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range=ColorRange.MPEG))


def _is_wide(frame: av.VideoFrame) -> bool:
    """Whether the colours go beyond an ordinary screen's, so that `Picture` brings them down to BT.709."""
    return frame.color_trc in (PQ, HLG) or frame.color_primaries == WIDE_PRIMARIES


def output_rate(source: Recording) -> int:
    return 44_100 if source.sample_rate == 44_100 else 48_000


class Encoder:
    """Takes timed pictures and contiguous sound at `sample_rate`, both from time zero."""

    def __init__(
        self, container: OutputContainer, source: Recording, size: Size, first: Picture, threads: int | None, soft: bool
    ) -> None:
        self._container, self._size, self._last_tick = container, size, -1
        rate = Fraction(source.frame_rate).limit_denominator(1001)
        self._ticks_per_frame = round(1 / (rate * TICK))
        self._video = container.add_stream("libx264", rate, X264_SOFT if soft else X264_OPTIONS)
        self._video.time_base = TICK
        context, frame = self._video.codec_context, first.frame
        context.width, context.height, context.pix_fmt = *size, "yuv420p"
        # Threads that take a frame each are faster, but run beside the caller and a look-ahead thread.
        context.thread_type, context.thread_count = ("SLICE", threads) if threads else ("FRAME", 0)
        context.time_base, context.color_range = TICK, ColorRange.MPEG
        if _is_wide(frame):
            context.colorspace = context.color_primaries = context.color_trc = _HD
        elif frame.colorspace in MATRICES:
            context.colorspace, context.color_primaries = frame.colorspace, frame.color_primaries
            context.color_trc = frame.color_trc

        self.sample_rate = output_rate(source)
        # Microphones in a file or a track each, or in a layout that players do not know, have no left and right.
        apart = len(source.audio_files) > 1 or source.joined_tracks
        self._channels = source.channels if source.channels in _LAYOUTS and not apart else 1
        self._layout = _LAYOUTS[self._channels]
        self._audio = container.add_stream("aac", self.sample_rate, layout=self._layout)
        self._audio.codec_context.bit_rate, self._samples = BITS_PER_CHANNEL * self._channels, 0

    def new_frame(self) -> av.VideoFrame:
        return av.VideoFrame(*self._size, "yuv420p")

    def add_picture(self, frame: av.VideoFrame, time: float) -> None:
        """Show a frame from `time` on; the first one from zero, whenever it comes."""
        self._last_tick = max(round(time / TICK), self._last_tick + 1) if self._last_tick >= 0 else 0
        frame.pts, frame.time_base, frame.duration = self._last_tick, TICK, self._ticks_per_frame
        self._container.mux(self._video.encode(frame))

    def add_sound(self, samples: Array) -> None:
        """Append (channels, n) float32 samples."""
        mixed = samples if len(samples) == self._channels else samples.mean(0, keepdims=True)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(mixed), "fltp", self._layout)
        frame.sample_rate, frame.pts, frame.time_base = self.sample_rate, self._samples, Fraction(1, self.sample_rate)
        self._samples += frame.samples
        self._container.mux(self._audio.encode(frame))

    def finish(self) -> None:
        self._container.mux([*self._video.encode(), *self._audio.encode()])


@contextmanager
def encoding(
    path: Path, source: Recording, size: Size, first: Picture, threads: int | None, soft: bool = False
) -> Iterator[Encoder]:
    """An encoder whose file appears at `path` only once it is complete.

    `first` sets how colours are tagged. `soft` says that the pictures have been enlarged.
    """
    with replacing(path) as scratch:
        try:
            with av.open(f"file:{scratch.absolute()}", "w", "mp4", options={"movflags": "+faststart"}) as container:
                encoder = Encoder(container, source, size, first, threads, soft)
                yield encoder
                encoder.finish()
        except av.FFmpegError as error:
            raise TalkspotError(f"{path}: cannot be written: {error.strerror}") from error
