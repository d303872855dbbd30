"""Taking pictures and samples at chosen times from one pass over a recording."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from talkspot.arrays import Array
from talkspot.errors import TalkspotError
from talkspot.media.damage import Warn
from talkspot.media.decode import pictures
from talkspot.media.picture import Picture
from talkspot.media.recording import Recording
from talkspot.media.samples import Samples

LONGEST_STILL = 0.125  # seconds; a picture that stays longer is a still, as in a screen recording


def showing(recording: Recording, start: float, end: float, threads: int, warn: Warn) -> Iterator[Picture]:
    """The pictures from `start` to `end`, after the still that is on screen at `start` if there is one. Never empty."""
    slack = min(0.25 / recording.frame_rate, 0.01)  # containers round their timestamps
    later = pictures(recording, start=max(0, start - slack), end=end - slack, threads=threads, warn=warn)
    first, still = next(later, None), deque[Picture](maxlen=1)
    since, reach = start - slack, 1.0
    while (first is None or first.time - start > LONGEST_STILL) and not still and since > 0:
        still.extend(pictures(recording, start=max(0, since - reach), end=since, threads=threads, warn=lambda _: None))
        since, reach = since - reach, 8 * reach
    if not (first or still):
        raise TalkspotError(f"{recording.path}: has no picture between {start:g} s and {end:g} s")
    yield from (*still, *([first] if first else []))
    yield from later


class PictureCursor:
    """Gives the picture for each of a rising series of times, from at least one picture."""

    def __init__(self, source: Iterable[Picture], frame_rate: float) -> None:
        self._source, self._half_frame = iter(source), 0.5 / frame_rate
        self._current, self._next = next(self._source), next(self._source, None)

    def at(self, time: float) -> Picture:
        while self._next and self._next.time < time + self._half_frame:
            self._current, self._next = self._next, next(self._source, None)
        return self._current


class SoundCursor:
    """Gives the samples of each of a rising series of spans. Where the sound has none, they are silence."""

    def __init__(self, source: Iterable[Samples], channels: int) -> None:
        self._source, self._channels = iter(source), channels
        self._block = next(self._source, None)

    def take(self, start: int, stop: int) -> Array:
        """(channels, stop − start)"""
        taken = np.zeros((self._channels, stop - start), np.float32)
        while (block := self._block) and block.start < stop:
            if (first := max(start, block.start)) < (last := min(stop, block.stop)):
                taken[:, first - start : last - start] = block.data[:, first - block.start : last - block.start]
            if block.stop > stop:
                break
            self._block = next(self._source, None)
        return taken
