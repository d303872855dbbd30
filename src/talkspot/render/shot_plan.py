"""Whom to show when, decided as an editor would."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array, bridged, runs
from talkspot.render.tuning import TUNING
from talkspot.result import Person


class Subject(NamedTuple):
    frames: range  # counted from the start of the shot
    people: tuple[int, ...]  # one, or two who talk at once


def holds_floor(person: Person) -> Array:
    """(T_n,) speech with short pauses filled in and short remarks left out."""
    floor = bridged(person.speaks, TUNING.min_pause)
    for start, stop in runs(floor):
        if stop - start < TUNING.min_turn:
            floor[start:stop] = False
        else:
            floor[max(0, start - TUNING.cut_lead) : start] = True
    return floor


def subjects(floor: Array, heights: Array) -> list[Subject]:
    """The takes of one shot, from (N, T) who holds the floor and how tall each face is, 0 while unseen."""
    length = floor.shape[1]
    in_view = np.array([bridged(row > 0, TUNING.min_absence) for row in heights])
    talking = floor & in_view
    edges = 1 + np.flatnonzero(np.diff(np.vstack([talking, in_view, floor])).any(0))
    wanted: list[tuple[int, ...]] = []
    shown: tuple[int, ...] = ()
    for start, stop in zip([0, *edges], [*edges, length], strict=True):
        if talking[:, start].any():
            shown = _speakers(talking, start, shown)
        elif shown and not floor[:, start].any() and not in_view[list(shown), start].any():
            shown = ()  # they have left the picture, and are not speaking from outside it
        if not shown and in_view[:, start].any():
            shown = (_next_subject(talking, heights * in_view[:, start, None], start),)
        wanted += [shown] * (stop - start)
    return _merge_short_takes(wanted)


def _speakers(talking: Array, now: int, shown: tuple[int, ...]) -> tuple[int, ...]:
    """Who is shown stays while they talk; otherwise the picture goes to whoever will go on longest."""
    soon = talking[:, now : now + 4 * TUNING.min_overlap]
    goes_on = np.logical_and.accumulate(soon, axis=1).sum(1)
    first, *others = sorted(np.flatnonzero(goes_on).tolist(), key=lambda n: (n not in shown, -goes_on[n]))
    for other in others:
        if {first, other} == set(shown) or min(goes_on[first], goes_on[other]) >= TUNING.min_overlap + TUNING.cut_lead:
            return min(first, other), max(first, other)
    return (first,)


def _next_subject(talking: Array, heights: Array, now: int) -> int:
    """Of the faces in view, the one that speaks next; failing that, the one that is largest for longest."""
    will_talk = talking[:, now:] & heights[:, now:].any(1, keepdims=True)
    if will_talk.any():
        return int(will_talk[:, will_talk.any(0).argmax()].argmax())
    return int(heights[:, now:].sum(1).argmax())


def _merge_short_takes(wanted: list[tuple[int, ...]]) -> list[Subject]:
    """Runs of the same people. One that is too short, or shows nobody, is merged with its neighbour."""
    takes: list[Subject] = []
    stop = 0
    for people, group in groupby(wanted):
        start, stop = stop, stop + len(list(group))
        if not takes:
            takes.append(Subject(range(stop), people))
        elif len(takes[-1].frames) < TUNING.min_take or not takes[-1].people:  # true only of a shot's first take
            takes[-1] = Subject(range(stop), people or takes[-1].people)
        elif people in ((), takes[-1].people) or stop - start < _shortest(people, takes[-1].people):
            takes[-1] = Subject(range(takes[-1].frames.start, stop), takes[-1].people)
        else:
            takes.append(Subject(range(start, stop), people))
    return takes


def _shortest(people: tuple[int, ...], before: tuple[int, ...]) -> int:
    """The fewest frames for a take of `people`: more if they are already on screen in the two panes `before`."""
    return TUNING.min_overlap if set(people) < set(before) else TUNING.min_take
