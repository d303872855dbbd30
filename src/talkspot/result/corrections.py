"""Correcting a result without analysing again. Each function returns a new Result and leaves the old one as it is."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.result.merge import merged, trimmed
from talkspot.result.model import PAUSE, Person, Result
from talkspot.result.text import check_distinct
from talkspot.speaking import THRESHOLD, speaks

CORRECTION = "correction"  # the key in `Person.evidence` under which a reassignment shows
_LONGEST_NAME = 100


def rename(result: Result, names: Mapping[str, str]) -> Result:
    """Give people, picked by id or name, new names. Those who end up with one name are merged.

    Args:
        result: What to correct; it is left as it is.
        names: The new name for each id or name. Another person's id as the new name means "the same person as".
            All changes happen at once, so names can swap.
    """
    wanted: dict[Person, str] = {}
    for old, new in names.items():
        person, name = result.person(old), _clean_name(new)
        if wanted.setdefault(person, name) != name:
            raise TalkspotError(f"{person.id} cannot be called both {wanted[person]!r} and {name!r}")
    groups: dict[str, list[Person]] = {}
    for person in result.people:
        groups.setdefault(_final_name(person, wanted, result), []).append(person)
    try:
        check_distinct(list(groups))
    except ValueError as error:
        raise TalkspotError(f"{error}; spell them alike to merge the two, or make them differ more") from None
    return result.corrected_to(_merged(group, name) for name, group in groups.items())


def _clean_name(text: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(name) <= _LONGEST_NAME:
        raise TalkspotError(f"a name needs 1 to {_LONGEST_NAME} characters, and {text[:20]!r} has {len(name)}")
    if any(unicodedata.category(character) in ("Cc", "Cs") or character in "\ufffe\uffff" for character in name):
        raise TalkspotError(f"the name {text!r} holds characters that are not text")
    return name


def _final_name(person: Person, wanted: dict[Person, str], result: Result) -> str:
    by_id = {other.id: other for other in result.people}
    for _ in result.people:
        name = wanted.get(person, person.name)
        if by_id.get(name, person) is person:
            return name
        person = by_id[name]
    raise TalkspotError(f"ids such as {person.id} cannot be swapped; give the people names")


def _merged(group: Sequence[Person], name: str) -> Person:
    """One person who is seen and heard whenever any of the group is."""
    if len(group) == 1:
        return replace(group[0], name=name)
    frames = range(min(person.frames.start for person in group), max(person.frames.stop for person in group))
    parts = [person.over(frames) for person in group]
    for a, b in combinations(parts, 2):
        if len(together := np.flatnonzero(a.seen & b.seen)):
            raise TalkspotError(
                f"{a.id} and {b.id} cannot both be {name!r}: they are seen together at "
                f"{frames[together[0]] / FRAME_RATE:.2f} s, so they are two people; `talkspot reassign` moves speech"
            )
    best_known = max(parts, key=lambda part: (part.portrait is not None, part.seen.sum()))
    return replace(
        merged(parts),
        id=name if any(person.id == name for person in group) else group[0].id,
        name=name,
        speaking=_joined(np.array([part.speaking for part in parts])),
        portrait=best_known.portrait,
    )


def _joined(speaking: Array) -> Array:
    """(T,) from (parts, T). Where one part's turn follows another's after less than a pause, they are one turn."""
    joined, active = speaking.max(0), speaks(speaking)
    for start, stop in runs(~speaks(joined)):
        short = start > 0 and stop < len(joined) and stop - start < PAUSE
        if short and not np.any(active[:, start - 1] & active[:, stop]):
            joined[start:stop] = THRESHOLD
    return joined


def reassign(result: Result, source: str, target: str, start: float = 0.0, end: float = math.inf) -> Result:
    """Move what `source` says between `start` and `end` (seconds) to `target`. Faces stay where they are.

    Someone who was never seen and has nothing left to say is dropped.

    Args:
        result: What to correct; it is left as it is.
        source: The id or name of the person who was wrongly given the speech.
        target: The id or name of the person who really spoke.
        start: Seconds from which speech is moved.
        end: Seconds up to which it is moved.
    """
    giver, taker = result.person(source), result.person(target)
    if giver is taker:
        raise TalkspotError(f"{source!r} and {target!r} are the same person")
    if not start < end:
        raise TalkspotError(f"the start, {start:g} s, must come before the end, {end:g} s")
    old_giver, old_taker = giver.over(result.frames), taker.over(result.frames)
    moved = old_giver.speaks & (result.times >= start) & (result.times < end)
    if not moved.any():
        span = f"between {start:g} s and {min(end, result.frames.stop / FRAME_RATE):g} s"
        raise TalkspotError(f"{result.source.path.name}: {giver.name} does not speak {span}, so nothing was moved")
    changed = {
        giver: _corrected(old_giver, old_giver.speaking * ~moved),
        taker: _corrected(old_taker, _joined(np.array([old_taker.speaking, old_giver.speaking * moved]))),
    }
    people = (changed.get(person, person) for person in result.people)
    return result.corrected_to(person for person in people if person)


def _corrected(person: Person, speaking: Array) -> Person | None:
    """The person with this speech, present from when they are first seen or heard until they last are."""
    shift = person.evidence.get(CORRECTION, 0.0) + _log_odds(speaking) - _log_odds(person.speaking)
    return trimmed(replace(person, speaking=speaking, evidence=person.evidence | {CORRECTION: shift}))


def _log_odds(probability: Array) -> Array:
    probability = np.clip(probability, 1e-3, 1 - 1e-3)
    return np.log(probability / (1 - probability))
