"""Decoded sound, laid on the player's clock at one rate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import av
import numpy as np

from talkspot.arrays import Array
from talkspot.clock import SAMPLE_RATE
from talkspot.media.tuning import TUNING


class Samples(NamedTuple):
    start: int  # index of the first sample on the player's clock
    data: Array  # (channels, n) float32

    @property
    def stop(self) -> int:
        return self.start + self.data.shape[1]


class SoundTrack:
    """Takes timed frames of any format and gives contiguous blocks of `rate` from `start` seconds on.

    Late sound and gaps become silence, and overlaps are dropped. Frames are placed at their stored rate and then
    resampled from a whole second on, so the samples do not depend on where reading began.
    """

    def __init__(self, channels: int, stored_rate: int, rate: int, start: float = 0.0) -> None:
        self._channels, self._stored_rate = channels, stored_rate
        self._block = max(1, stored_rate // TUNING.blocks_per_second)
        self._resampler = av.AudioResampler("flt", rate=rate, threads=1)
        self._converter = av.AudioResampler()
        self._form: tuple[str, str, int] | None = None
        first_second = max(0, int(start - TUNING.resampler_run_up))
        self._placed = first_second * stored_rate  # stored samples laid down so far
        self._next: int | None = None  # where the next frame goes if it follows the last one
        self._waiting: list[Array] = []  # each (n, channels)
        self._waiting_from = self._placed
        self._given, self._first = first_second * rate, round(start * rate)

    def add(self, frame: av.AudioFrame, time: float | None) -> Iterator[Samples]:
        """Place a frame that starts at `time`, or right after the last one if None."""
        if time is not None and (self._next is None or abs(time - self._next / self._stored_rate) > TUNING.jitter):
            self._next = round(time * self._stored_rate)
        for converted in self._convert(frame):
            data = self._array(converted)
            at = self._placed if self._next is None else self._next
            self._next = at + len(data)
            yield from self.fill_until(at / self._stored_rate)
            for offset in range(self._placed - at, len(data), self._block):
                yield from self._append(data[offset : offset + self._block])

    @property
    def reach(self) -> float:
        """The time up to which sound has been laid down."""
        return self._placed / self._stored_rate

    def fill_until(self, time: float) -> Iterator[Samples]:
        while (missing := round(time * self._stored_rate) - self._placed) > 0:
            yield from self._append(np.zeros((min(missing, self._block), self._channels), np.float32))

    def resync(self) -> None:
        """A frame was lost, so the next one goes exactly where its timestamp says."""
        self._next = None

    def finish(self) -> Iterator[Samples]:
        if self._waiting:
            yield from self._release()
        yield from self._give(self._resampler.resample(None))

    def _convert(self, frame: av.AudioFrame) -> list[av.AudioFrame]:
        """The frame as interleaved floats. Broadcasts change their layout and rate between programmes."""
        form = frame.format.name, frame.layout.name, frame.sample_rate
        rest = []
        if form != self._form:
            rest = self._converter.resample(None)
            layout = frame.layout if frame.layout.nb_channels == self._channels else f"{self._channels}c"
            self._converter, self._form = av.AudioResampler("flt", layout, self._stored_rate, threads=1), form
        return [converted for converted in rest + self._converter.resample(frame) if converted is not None]

    def _array(self, frame: av.AudioFrame) -> Array:
        return np.ndarray((frame.samples, self._channels), np.float32, memoryview(frame.planes[0]))

    def _append(self, data: Array) -> Iterator[Samples]:
        self._waiting.append(data)
        self._placed += len(data)
        if self._placed - self._waiting_from >= self._block:
            yield from self._release()

    def _release(self) -> Iterator[Samples]:
        data = np.concatenate(self._waiting)
        self._waiting, self._waiting_from = [], self._placed
        if not np.abs(data).max() <= TUNING.max_amplitude:  # one NaN would spoil every statistic downstream
            data = np.nan_to_num(data).clip(-TUNING.max_amplitude, TUNING.max_amplitude)
        yield from self._give(self._resampler.resample(frame_of(data, self._stored_rate)))

    def _give(self, frames: list[av.AudioFrame]) -> Iterator[Samples]:
        for frame in filter(None, frames):
            skipped = max(0, self._first - self._given)
            if skipped < frame.samples:
                yield Samples(self._given + skipped, self._array(frame)[skipped:].T.copy())
            self._given += frame.samples


def frame_of(data: Array, rate: int) -> av.AudioFrame:
    """A frame holding (n, channels) float32 samples."""
    frame = av.AudioFrame("flt", f"{data.shape[1]} channels", len(data))
    np.ndarray(data.shape, np.float32, memoryview(frame.planes[0]))[:] = data
    frame.sample_rate = rate
    return frame


def silence(channels: int, start: int, stop: int) -> Samples:
    """One block of zeros from `start` towards `stop`."""
    return Samples(start, np.zeros((channels, min(stop - start, SAMPLE_RATE // TUNING.blocks_per_second)), np.float32))


def side_by_side(sources: Sequence[Iterator[Samples]]) -> Iterator[Samples]:
    """The channels of several sources that start together. One that ends early goes on as silence."""
    firsts = [next(source) for source in sources]
    start, waiting = firsts[0].start, [first.data for first in firsts]
    while True:
        needed = max(data.shape[1] for data in waiting) or 1
        for index, source in enumerate(sources):
            while waiting[index].shape[1] < needed and (block := next(source, None)):
                waiting[index] = np.hstack([waiting[index], block.data])
        count = min((data.shape[1] for data in waiting if data.shape[1] >= needed), default=0)
        if not count:
            return
        yield Samples(
            start,
            np.vstack([np.pad(data[:, :count], [(0, 0), (0, max(0, count - data.shape[1]))]) for data in waiting]),
        )
        start, waiting = start + count, [data[:, count:] for data in waiting]
