"""Pictures and Samples from a caller's own arrays."""

import math
from pathlib import Path
from typing import Literal

import av
import numpy as np

from talkspot.arrays import Array
from talkspot.clock import SAMPLE_RATE
from talkspot.errors import TalkspotError
from talkspot.media.limits import check_size, check_sound
from talkspot.media.picture import Picture, PictureMaker
from talkspot.media.recording import Recording
from talkspot.media.samples import Samples, SoundTrack, frame_of
from talkspot.media.tuning import TUNING

NAME = "feed"
LONGEST_PAUSE = 600.0  # seconds; a longer one is far more likely a timestamp in the wrong unit


class Feed:
    """Turns frames and samples into what `decode` yields.

    Timestamps are seconds on any one clock. The first one given, of either kind, becomes time zero.

    Args:
        width: Of the pictures given out, in pixels. A frame of another size is fitted into them.
        height: Likewise.
        sample_rate: Of the samples given in. They come out at 16 kHz.
        channels: How many the sound has.
        order: Of the colours in a frame.
    """

    def __init__(
        self, width: int, height: int, sample_rate: int, channels: int, *, order: Literal["bgr", "rgb"] = "bgr"
    ) -> None:
        check_size(NAME, width, height)
        check_sound(NAME, channels, sample_rate)
        self.recording = Recording(Path(NAME), width, height, None, TUNING.usual_frame_rate, sample_rate, channels, "")
        self.origin: float | None = None  # the caller's timestamp at time zero
        self._format = f"{order}24"
        self._maker = PictureMaker(NAME, (width, height))
        self._track = SoundTrack(channels, sample_rate, SAMPLE_RATE)
        self._shown = -math.inf
        self._channels_last = False

    def picture(self, image: Array, timestamp: float) -> Picture:
        """The next picture.

        Args:
            image: uint8, (h, w, 3) or grey (h, w). It is copied, so the caller may reuse its buffer.
            timestamp: Later than the last picture's.
        """
        if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)) or not image.size:
            raise TalkspotError(f"{NAME}: a frame must be uint8 of shape (h, w, 3) or (h, w), not {_form(image)}")
        time = self._time(timestamp)
        if time <= self._shown or time < 0:
            raise TalkspotError(f"{NAME}: frames must come in order of time, and the one stamped {timestamp} does not")
        self._shown = time
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), self._format if image.ndim == 3 else "gray")
        return self._maker.make(frame, time)

    def samples(self, data: Array, timestamp: float | None = None) -> list[Samples]:
        """The blocks of sound that these samples complete.

        Args:
            data: (n, channels) or (channels, n), or (n,) for mono, as floats in -1..1 or signed integers. A square
                block is laid out as the last one was, and at first as (channels, n).
            timestamp: That of the first sample. Without one, they follow the last samples given.
        """
        channels = self.recording.channels
        data = np.atleast_2d(data)
        if data.ndim != 2 or channels not in data.shape or data.dtype.kind not in "fi":
            raise TalkspotError(
                f"{NAME}: samples must be floats or integers of shape (n, {channels}) or ({channels}, n), "
                f"not {_form(data)}"
            )
        if data.shape != (channels, channels):
            self._channels_last = data.shape[1] == channels
        if not data.size:
            return []
        if data.dtype.kind == "i":
            data = data / -np.iinfo(data.dtype).min
        time = None if timestamp is None else self._time(timestamp)
        return list(
            self._track.add(frame_of(data if self._channels_last else data.T, self.recording.sample_rate), time)
        )

    def finish(self) -> list[Samples]:
        """The last, short block."""
        return list(self._track.finish())

    def _time(self, timestamp: float) -> float:
        origin = timestamp if self.origin is None else self.origin
        if not abs(timestamp - origin - max(self._shown, self._track.reach)) < LONGEST_PAUSE:
            raise TalkspotError(
                f"{NAME}: the timestamp {timestamp} is far from the last one; give seconds, on one clock"
            )
        self.origin = origin
        return float(timestamp - origin)


def _form(array: Array) -> str:
    return f"{array.dtype} of shape {array.shape}"
