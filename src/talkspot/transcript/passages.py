"""A recording's speech with the silence left out, in windows that a recogniser takes at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.audio.spectra import downmix
from talkspot.clock import FRAME_RATE, SAMPLES_PER_FRAME, frames_in
from talkspot.media.samples import Samples
from talkspot.result import Result
from talkspot.transcript.tuning import TUNING


@dataclass(frozen=True)
class Passage:
    """T frames of a recording, which need not follow each other."""

    frames: Array  # (T,)
    samples: Array  # (T · SAMPLES_PER_FRAME,)
    speech: Array  # (T,) whether anyone has a turn

    @property
    def speech_end(self) -> float:
        """Seconds into the passage."""
        return (np.flatnonzero(self.speech).max(initial=0) + 1) / FRAME_RATE

    def place(self, start: float, end: float) -> tuple[float, float]:
        """A word's times in the recording, from those in the passage.

        Whisper's times swallow the pauses around a word, so it is kept to the last speech that it mostly covers.
        """
        last = len(self.frames) - 1
        rows = np.arange(min(int(start * FRAME_RATE), last), min(int(end * FRAME_RATE), last) + 1)
        pieces = np.split(rows, np.flatnonzero(np.diff(self.frames[rows]) > 1) + 1)
        rows = max(reversed(pieces), key=lambda piece: (self.speech[piece].sum(), len(piece)))
        if len(spoken := runs(self.speech[rows])):
            first, stop = max(spoken[::-1], key=lambda run: min(run[1] - run[0], frames_in(0.2)))
            rows = rows[first:stop]
        shift = (self.frames[rows[0]] - rows[0]) / FRAME_RATE
        start, end = np.clip([start, end], rows[0] / FRAME_RATE, (rows[-1] + 1) / FRAME_RATE) + shift
        return round(float(start), 3), round(float(end), 3)


def anyone_speaks(result: Result) -> Array:
    """For each frame from 0 on."""
    speech = np.zeros(result.frames.stop, bool)
    for person in result.people:
        speech[person.frames.start : person.frames.stop] |= person.speaks
    return speech


def worth_hearing(result: Result) -> Array:
    """For each frame from 0 on: whether it is in or near a turn."""
    heard, margin, until = np.zeros(result.frames.stop, bool), frames_in(TUNING.margin), -np.inf
    for start, stop in runs(anyone_speaks(result)).tolist():
        first = int(until) if start - margin - until < frames_in(TUNING.bridged) else start - margin
        heard[max(first, result.frames.start) : (until := stop + margin)] = True
    return heard


def passages(result: Result, blocks: Iterable[Samples]) -> Iterator[Passage]:
    """`blocks` is the sound from the result's first frame on. Little more than one window of it is held."""
    heard, speech, window = worth_hearing(result), anyone_speaks(result), frames_in(TUNING.window)
    frames, held = np.flatnonzero(heard), list[Array]()

    def take(count: int, samples: Array) -> Iterator[Passage]:
        nonlocal frames, held
        own, frames = frames[:count], frames[count:]
        held = [samples[:, count * SAMPLES_PER_FRAME :]]
        if speech[own].any():
            yield Passage(own, downmix(samples[:, : count * SAMPLES_PER_FRAME]), speech[own])

    length = 0  # samples held
    for block in blocks:
        frame = np.arange(block.start, min(block.stop, len(heard) * SAMPLES_PER_FRAME)) // SAMPLES_PER_FRAME
        if (wanted := np.flatnonzero(heard[frame])).size:
            held.append(block.data[:, wanted])
            length += len(wanted)
        while length > window * SAMPLES_PER_FRAME:
            samples = np.concatenate(held, 1)
            count = _cut(samples[:, : window * SAMPLES_PER_FRAME], speech[frames[:window]])
            length -= count * SAMPLES_PER_FRAME
            yield from take(count, samples)
    if length >= SAMPLES_PER_FRAME:
        yield from take(length // SAMPLES_PER_FRAME, np.concatenate(held, 1))


def _cut(samples: Array, speech: Array) -> int:
    """The quietest frame near the end, and between turns if possible."""
    level = np.log(np.square(samples).sum(0).reshape(-1, SAMPLES_PER_FRAME).mean(1) + 1e-12)
    cost = np.convolve(level - level.max() + 10 * speech, np.ones(5), "valid")
    first = len(cost) - frames_in(TUNING.cut_search)
    return first + int(cost[first:].argmin()) + 2
