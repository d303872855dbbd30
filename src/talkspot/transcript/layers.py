"""Simultaneous speech, taken apart into layers in each of which one person speaks at a time."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from talkspot.clock import SAMPLE_RATE, SAMPLES_PER_FRAME
from talkspot.media.samples import Samples
from talkspot.result import Result, Turn
from talkspot.transcript.tuning import TUNING


def turn_layers(turns: Sequence[Turn]) -> dict[Turn, int]:
    """Each turn, in order of start, gets the lowest layer that is free. A short overlap does not count."""
    layers: dict[Turn, int] = {}
    ends: list[float] = []
    for turn in turns:
        free = (n for n, end in enumerate(ends) if min(end, turn.end) - turn.start < TUNING.least_overlap)
        layers[turn] = layer = next(free, len(ends))
        ends[layer : layer + 1] = [max([turn.end, *ends[layer : layer + 1]])]
    return layers


def layered_sound(result: Result, blocks: Iterable[Samples], layer: int) -> Iterator[Samples]:
    """The separated voices of one layer's turns. Layer 0 is all the sound that no other has."""
    from talkspot.separation.guide import Talker
    from talkspot.separation.stream import separate_tracks

    layers, first = turn_layers(result.turns), result.frames.start
    speakers = [person for person in result.people if person.talk_time]
    talkers = [Talker.of(person.speaking, first_frame=person.first_frame - first) for person in speakers]
    wanted = [np.array([layers[t] == layer for t in result.turns if t.person == person.name]) for person in speakers]
    origin, done, mix = first * SAMPLES_PER_FRAME, 0, np.zeros(1, np.float32)
    for track, samples in separate_tracks((block.data for block in blocks), SAMPLE_RATE, talkers):
        if track < len(talkers):
            turns, times = talkers[track].turns, (done + np.arange(samples.shape[1])) / SAMPLE_RATE
            nearest = np.searchsorted((turns[:-1, 1] + turns[1:, 0]) / 2, times)
            mix = mix + samples * wanted[track][nearest]
        else:
            yield Samples(origin + done, mix + samples * (layer == 0))
            done, mix = done + samples.shape[1], np.zeros(1, np.float32)
