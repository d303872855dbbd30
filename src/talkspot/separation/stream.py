"""Separation of a recording of any length, block by block.

All blocks share one grid of half-overlapping frames, so they join as smoothly as any two frames do.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.spectra import stft
from talkspot.separation.guide import Talker
from talkspot.separation.model import share_out
from talkspot.separation.tuning import TUNING

SILENCE = 1e-9  # a frame with no louder bin has nothing to share out


@dataclass(frozen=True)
class Block:
    frames: range  # those given out; frame i is centred on sample i · hop
    times: Array  # (I,) seconds of those frames and of the look-ahead
    x: Array  # (I, C, F)
    samples: Array  # (C, n) the part of the recording that those frames complete


def hop_at(rate: int) -> int:
    return TUNING.hop_ms * max(1, round(rate / 1000))


def blocks(
    chunks: Iterable[Array], rate: int, size: int = TUNING.block_frames, look_ahead: int = TUNING.look_ahead
) -> Iterator[Block]:
    """The spectrogram of consecutive (C, n) chunks of sound: `size` frames a block, and `look_ahead` more."""
    hop = hop_at(rate)

    def block(samples: Array, first: int, last: bool) -> Block:
        total = -(-samples.shape[1] // hop) if last else size + look_ahead
        x = np.ascontiguousarray(stft(samples, _window(hop), hop, start=0, count=total).swapaxes(0, 1))
        count = len(x) if last else size
        complete = samples[:, hop * (first == 0) : None if last else count * hop]
        return Block(range(first, first + count), (first + np.arange(len(x))) * hop / rate, x, complete)

    waiting: list[Array] = []  # from where frame `first` begins
    first, held, needed = 0, hop, (size + look_ahead + 1) * hop
    for chunk in chunks:
        waiting = waiting or [np.zeros((len(chunk), hop), np.float32)]
        waiting.append(chunk)
        held += chunk.shape[1]
        while held >= needed:
            samples = np.concatenate(waiting, axis=1) if len(waiting) > 1 else waiting[0]
            waiting, held = [samples[:, size * hop :]], held - size * hop
            yield block(samples[:, :needed], first, last=False)
            first += size
    if waiting:
        yield block(np.concatenate(waiting, axis=1), first, last=True)


def separate_tracks(
    chunks: Iterable[Array],
    rate: int,
    talkers: Sequence[Talker],
    *,
    rank_one: bool = False,
    block_frames: int = TUNING.block_frames,
    look_ahead: int = TUNING.look_ahead,
) -> Iterator[tuple[int, Array]]:
    """A track's number and its next (C, n) samples: a track for each talker, and last the rest of the sound.

    `chunks` are consecutive (C, n) samples at `rate` Hz. `rank_one` selects the paper's mixing, which models no echo.
    Each fit covers `block_frames` frames of the spectrogram, which it gives out, and `look_ahead` more.
    """
    from scipy.fft import irfft

    hop, solos = hop_at(rate), _SoloFrames()
    tails: dict[int, Array] = {}  # the second half of each talker's latest frame
    for block in blocks(chunks, rate, block_frames, look_ahead):
        (channels, length), count = block.samples.shape, len(block.frames)
        rest = block.samples.copy()
        for n, heard in enumerate(_parts(block, talkers, solos, rank_one)):
            halves = np.zeros((channels, count + 1, hop), np.float32)
            halves[:, 0] = tails.pop(n, 0)
            if heard is not None:
                frames, part = heard
                pieces = (irfft(part, overwrite_x=True) * _window(hop)).swapaxes(0, 1)
                halves[:, frames] += pieces[..., :hop]
                halves[:, frames + 1] += pieces[..., hop:]
                tails[n] = halves[:, count].copy()
            voice = halves[:, int(block.frames.start == 0) :].reshape(channels, -1)[:, :length]
            rest -= voice
            yield n, voice
        yield len(talkers), rest


class _SoloFrames:
    """The latest frames in which each person spoke alone. They help a block in which that person only overlaps."""

    def __init__(self) -> None:
        self._frames: dict[int, list[tuple[Array, int]]] = {}  # person -> spectrum (C, modelled) and place

    def keep(self, person: int, x: Array, places: Array) -> None:
        latest = slice(-TUNING.remembered, None)
        new = zip((spectrum.copy() for spectrum in x[latest, :, : TUNING.modelled_bins]), places[latest], strict=True)
        self._frames[person] = [*self._frames.get(person, []), *new][latest]

    def before(self, people: Array, x: Array, distance: Array, places: Array) -> tuple[Array, Array, Array]:
        """The same arrays, with what is remembered of `people` put in front."""
        recalled = [(row, *frame) for row, person in enumerate(people) for frame in self._frames.get(person, [])]
        x = np.pad(x, ((len(recalled), 0), (0, 0), (0, 0)))
        distance = np.pad(distance, ((0, 0), (len(recalled), 0)), constant_values=np.inf)
        places = np.pad(places, ((0, 0), (len(recalled), 0)))
        for i, (row, spectrum, place) in enumerate(recalled):
            x[i, :, : TUNING.modelled_bins], distance[row, i], places[row, i] = spectrum, 0, place
        return x, distance, places


def _parts(
    block: Block, talkers: Sequence[Talker], solos: _SoloFrames, rank_one: bool
) -> Iterator[tuple[Array, Array] | None]:
    """For each talker, the frames given out in which they are heard and their spectra there, or None."""
    people, frames, distance, places = who_speaks(block, talkers)
    count = int(np.searchsorted(frames, len(block.frames)))  # how many of `frames` are given out
    if count == 0:
        yield from [None] * len(talkers)
        return
    if len(talkers) == 1:  # with nothing to pull apart, any filter could only do harm
        yield frames[:count], block.x[frames[:count]]
        return
    x, all_distance, all_places = solos.before(people, block.x[frames], distance, places)
    recalled = len(x) - len(frames)
    modelled = min(TUNING.modelled_bins, x.shape[2])
    parts = share_out(x, all_distance, all_places, modelled=modelled, rank_one=rank_one)
    for n in range(len(talkers)):
        if n in people:
            heard, part = next(parts)
            given = slice(*np.searchsorted(heard, [recalled, recalled + count]))
            yield frames[heard[given] - recalled], part[given]
        else:
            yield None
    one_speaks = np.sum(distance <= TUNING.edge, axis=0) == 1
    alone = (distance <= TUNING.inside) & one_speaks & (frames < len(block.frames))
    for person, solo, place in zip(people, alone, places, strict=True):
        solos.keep(person, block.x[frames[solo], :, : TUNING.modelled_bins], place[solo])


def who_speaks(block: Block, talkers: Sequence[Talker]) -> tuple[Array, Array, Array, Array]:
    """The talkers (N,) who speak in the block, the frames (I,) in which any does, and their distances and places."""
    distance = np.reshape([talker.distance(block.times) for talker in talkers], (len(talkers), len(block.times)))
    on = (distance <= TUNING.edge) & (np.abs(block.x[..., : TUNING.modelled_bins]).max((1, 2)) > SILENCE)
    people, frames = np.flatnonzero(on.any(1)), np.flatnonzero(on.any(0))
    places = np.array([talkers[n].place(block.times[frames]) for n in people.tolist()])
    return people, frames, distance[np.ix_(people, frames)], places


def _window(hop: int) -> Array:
    """Applied before the transform and after it; the squares of its two halves sum to 1."""
    return np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop)).astype(np.float32)
