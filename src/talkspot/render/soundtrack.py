"""The sound of a rendered video: spans of the source's, one after another."""

from collections.abc import Iterator, Sequence

import numpy as np

from talkspot.arrays import Array
from talkspot.media.damage import Warn
from talkspot.media.decode import sound
from talkspot.media.encode import Encoder, output_rate
from talkspot.media.reading import SoundCursor
from talkspot.media.recording import Recording

_FADE = 0.008  # seconds on each side of a join


class Soundtrack:
    """`spans` are rising pairs of start and end, in seconds. With `faded`, each comes out of silence and ends in it."""

    def __init__(self, source: Recording, spans: Sequence[tuple[float, float]], faded: bool, warn: Warn) -> None:
        self._rate, self._written = output_rate(source), 0
        heard = sound(source, rate=self._rate, start=spans[0][0], end=spans[-1][1], exact=False, warn=warn)
        self._blocks = self._joined(SoundCursor(heard, source.channels), spans, faded)

    def add_to(self, encoder: Encoder, until: float) -> None:
        """Hand over the sound up to a time in the output, and a little more."""
        while self._written <= until * self._rate and (block := next(self._blocks, None)) is not None:
            encoder.add_sound(block)
            self._written += block.shape[1]

    def _joined(self, cursor: SoundCursor, spans: Sequence[tuple[float, float]], faded: bool) -> Iterator[Array]:
        rate, done = self._rate, 0.0
        for start, end in spans:
            first = round(start * rate)
            length = round((done + end - start) * rate) - round(done * rate)  # so that no rounding adds up
            done += end - start
            for at in range(0, length, rate // 2):
                index = np.arange(at, min(at + rate // 2, length))
                block = cursor.take(first + at, first + at + len(index))
                if faded:
                    block *= (
                        np.sin(np.pi / 2 * (np.minimum(index, length - 1 - index) / (_FADE * rate)).clip(0, 1)) ** 2
                    )
                yield block
