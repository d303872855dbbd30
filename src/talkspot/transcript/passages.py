"""A recording's speech with the silence left out, in windows that a recogniser takes at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from talkspot.arrays import Array, moving_max, runs
from talkspot.audio.spectra import downmix
from talkspot.clock import FRAME_RATE, SAMPLES_PER_FRAME, frames_in
from talkspot.media.samples import Samples
from talkspot.result import Turn
from talkspot.transcript.tuning import TUNING


@dataclass(frozen=True)
class Passage:
    """T frames of a recording, which need not follow each other."""

    frames: Array  # (T,)
    samples: Array  # (T · SAMPLES_PER_FRAME,)
    speech: Array  # (T,) whether anyone has a turn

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


def passages(turns: Sequence[Turn], analysed: range, blocks: Iterable[Samples]) -> Iterator[Passage]:
    """`blocks` is the sound of the `analysed` frames. Little more than one window of it is held."""
    speech, window = np.zeros(analysed.stop, bool), frames_in(TUNING.window)
    for turn in turns:
        speech[frames_in(turn.start) : frames_in(turn.end)] = True

    def passage(frames: Array, sound: Array) -> Iterator[Passage]:
        if speech[frames].any():
            yield Passage(frames, downmix(sound.reshape(len(sound), -1)), speech[frames])

    held: list[tuple[Array, Array]] = []
    for piece in _worth_hearing(speech, analysed.start, blocks):
        held.append(piece)
        if sum(len(frames) for frames, _ in held) > window:
            frames, sound = _joined(held)
            cut = _cut(sound[:, :window], speech[frames[:window]])
            yield from passage(frames[:cut], sound[:, :cut])
            held = [(frames[cut:], sound[:, cut:])]
    if held:
        yield from passage(*_joined(held))


def _joined(pieces: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    return np.concatenate([frames for frames, _ in pieces]), np.concatenate([sound for _, sound in pieces], 1)


def _worth_hearing(speech: Array, first: int, blocks: Iterable[Samples]) -> Iterator[tuple[Array, Array]]:
    """Frames (T,) and their sound (C, T, SAMPLES_PER_FRAME): the turns with a margin, and the short, loud gaps.

    Laughter and music hide lines from the analysis that Whisper still hears.
    """
    near = moving_max(speech.astype(np.uint8), 2 * frames_in(TUNING.margin) + 1) > 0
    spans, longest = runs(near).tolist(), frames_in(TUNING.bridged)
    gaps = {stop for (_, stop), (start, _) in pairwise(spans) if start - stop <= longest}
    steps = (range(start, stop, longest) for start, stop in runs(near).tolist() + runs(~near).tolist())
    edges = sorted({first, len(near), *(edge for step in steps for edge in step if edge > first)})
    power = 0.0  # of the latest speech
    for frames, sound in _between(edges, iter(blocks)):
        if (spoken := speech[frames]).any():
            power = np.square(sound[:, spoken]).mean()
        if near[frames[0]] or (frames[0] in gaps and np.square(sound).mean() > TUNING.loud_gap * power):
            yield frames, sound


def _between(edges: list[int], blocks: Iterator[Samples]) -> Iterator[tuple[Array, Array]]:
    """The frames from each edge to the next, and their sound, for as long as there is any."""
    held: list[Array] = []
    reached = 0
    for start, stop in pairwise(edges):
        while reached < stop * SAMPLES_PER_FRAME and (block := next(blocks, None)) is not None:
            held.append(block.data)
            reached = block.stop
        if (count := min(stop, reached // SAMPLES_PER_FRAME) - start) <= 0:
            return
        sound, *held = np.split(np.concatenate(held, 1), [count * SAMPLES_PER_FRAME], axis=1)
        yield start + np.arange(count), sound.reshape(len(sound), count, SAMPLES_PER_FRAME)


def _cut(sound: Array, speech: Array) -> int:
    """The quietest frame near the end, and between turns if possible."""
    cost = np.convolve(np.log(np.square(sound).mean((0, 2)) + 1e-12) + 10 * speech, np.ones(5), "valid")
    first = len(cost) - frames_in(TUNING.cut_search)
    return first + int(cost[first:].argmin()) + 2
