"""Whom to show when, decided as an editor would."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.clock import frames_in
from talkspot.result import Person

_BREATH = frames_in(0.6)  # a shorter pause does not give up the floor
_INTERJECTION = frames_in(1.0)  # a shorter remark gets no cut
_SHORTEST_STACK = frames_in(1.2)  # during a shorter overlap the picture stays with the first speaker
_SHORTEST_TAKE = frames_in(0.6)
_LEAD = frames_in(0.12)  # the cut comes just before the first word
_LOST = frames_in(1.0)  # a face that is hidden for less than this is still there


class Subject(NamedTuple):
    frames: range  # counted from the start of the shot
    people: tuple[int, ...]  # one, or two who talk at once


def holds_floor(person: Person) -> Array:
    """(T_n,) speech with its breaths filled in and its interjections left out."""
    floor = _bridged(person.speaking >= 0.5, _BREATH)
    for start, stop in runs(floor):
        if stop - start < _INTERJECTION:
            floor[start:stop] = False
        else:
            floor[max(0, start - _LEAD) : start] = True
    return floor


def _bridged(mask: Array, shortest_gap: int) -> Array:
    bridged = mask.copy()
    for start, stop in runs(~mask):
        if start > 0 and stop < len(mask) and stop - start < shortest_gap:
            bridged[start:stop] = True
    return bridged


def subjects(floor: Array, heights: Array) -> list[Subject]:
    """The takes of one shot, from (N, T) who holds the floor and how tall each face is, 0 while unseen."""
    length = floor.shape[1]
    in_view = np.array([_bridged(row > 0, _LOST) for row in heights])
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
    return _without_flashes(wanted)


def _speakers(talking: Array, now: int, shown: tuple[int, ...]) -> tuple[int, ...]:
    """Who is shown stays while they talk; otherwise the picture goes to whoever will go on longest."""
    soon = talking[:, now : now + 4 * _SHORTEST_STACK]
    goes_on = np.logical_and.accumulate(soon, axis=1).sum(1)
    first, *others = sorted(np.flatnonzero(goes_on).tolist(), key=lambda n: (n not in shown, -goes_on[n]))
    for other in others:
        if {first, other} == set(shown) or min(goes_on[first], goes_on[other]) >= _SHORTEST_STACK + _LEAD:
            return min(first, other), max(first, other)
    return (first,)


def _next_subject(talking: Array, heights: Array, now: int) -> int:
    """Of the faces in view, the one that speaks next; failing that, the one with most presence."""
    will_talk = talking[:, now:] & heights[:, now:].any(1, keepdims=True)
    if will_talk.any():
        return int(will_talk[:, will_talk.any(0).argmax()].argmax())
    return int(heights[:, now:].sum(1).argmax())


def _without_flashes(wanted: list[tuple[int, ...]]) -> list[Subject]:
    """Runs of the same people. One that is too short to read, or shows nobody, is given to its neighbour."""
    takes: list[Subject] = []
    stop = 0
    for people, group in groupby(wanted):
        start, stop = stop, stop + len(list(group))
        if not takes:
            takes.append(Subject(range(stop), people))
        elif len(takes[-1].frames) < _SHORTEST_TAKE or not takes[-1].people:  # only a shot's first can be
            takes[-1] = Subject(range(stop), people or takes[-1].people)
        elif people in ((), takes[-1].people) or stop - start < _shortest(people, takes[-1].people):
            takes[-1] = Subject(range(takes[-1].frames.start, stop), takes[-1].people)
        else:
            takes.append(Subject(range(start, stop), people))
    return takes


def _shortest(people: tuple[int, ...], before: tuple[int, ...]) -> int:
    """Someone who is in the stack already is worth a cut of their own only for longer."""
    return _SHORTEST_STACK if set(people) < set(before) else _SHORTEST_TAKE
