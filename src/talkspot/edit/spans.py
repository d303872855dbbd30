"""Which frames of a result an edit keeps."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from talkspot.arrays import bridged, moving_max, runs
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.edit.tuning import TUNING
from talkspot.errors import TalkspotError
from talkspot.result import Result


def kept_spans(
    result: Result, start: float | None = None, end: float | None = None, person: str | None = None
) -> list[range]:
    """The analysed frames between two times in the source, or among them only one person's turns. Never empty."""
    first, last = result.frames.start / FRAME_RATE, result.frames.stop / FRAME_RATE
    start, end = first if start is None else start, last if end is None else end
    part = range(0)
    if not math.isnan(start + end):
        part = range(*(frames_in(min(max(time, first), last)) for time in (start, end)))
    if not part:
        raise TalkspotError(
            f"{result.source.path.name}: nothing lies between {start:g} s and {end:g} s; "
            f"the result covers {first:g} s to {last:g} s"
        )
    if person is None:
        return [part]

    chosen = result.person(person)
    own = chosen.spread(chosen.speaks, part, 0) > 0
    if not own.any():
        raise TalkspotError(f"{result.source.path.name}: {chosen.name} does not speak from {start:g} s to {end:g} s")
    anyone = np.any([someone.spread(someone.speaks, part, 0) for someone in result.people], axis=0)
    for pause in (slice(*ends) for ends in runs(bridged(own, TUNING.min_pause) & ~own)):
        own[pause] = not anyone[pause].any()
    return [part[begin:stop] for begin, stop in runs(moving_max(own, 2 * TUNING.handle + 1)).tolist()]


def cut_at_shots(result: Result, spans: Sequence[range]) -> list[range]:
    """The spans, in pieces that each lie within one shot of the source."""
    return [piece for span, shot in product(spans, result.shot_frames) if (piece := overlap(span, shot))]


def overlap(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))
