"""Correcting who is who. Each function returns a new Result and leaves the old one as it is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, count

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.result.merge import merged, trimmed
from talkspot.result.model import FACE_CUES, PAUSE, Person, Result
from talkspot.result.places import placed_by_sound, with_places_held
from talkspot.result.text import check_distinct, clean_text
from talkspot.speaking import THRESHOLD, speaks


class SeenTogether(TalkspotError):
    """A merge that needs `insist`."""

    def __init__(self, a: Person, b: Person, name: str, time: float) -> None:
        self.fact = f"{a.name} and {b.name} are seen together at {time:.2f} s"
        super().__init__(
            f"{a.id} and {b.id} cannot both be {name!r}: they are seen together at {time:.2f} s, so they seem to be "
            "two people; `talkspot reassign` moves speech, and --insist merges them all the same"
        )


def rename(result: Result, names: Mapping[str, str], *, insist: bool = False) -> Result:
    """Give people, picked by id or name, new names. Those who end up with one name are merged.

    Args:
        result: What to correct; it is left as it is.
        names: The new name for each id or name. Another person's id as the new name means "the same person as".
            All changes happen at once, so names can swap.
        insist: Merge people even if they are seen together, as in a mirror. Such a frame keeps one face.
    """
    wanted: dict[Person, str] = {}
    for old, new in names.items():
        person, name = result.person(old), clean_text(new, "name")
        if wanted.setdefault(person, name) != name:
            raise TalkspotError(f"{person.id} cannot be called both {wanted[person]!r} and {name!r}")
    groups: dict[str, list[Person]] = {}
    for person in result.people:
        groups.setdefault(_final_name(person, wanted, result), []).append(person)
    _check_names(list(groups), "spell them alike to merge the two, or make them differ more")
    return result.corrected_to(_merged(result, group, name, insist) for name, group in groups.items())


def _check_names(names: Sequence[str], advice: str) -> None:
    try:
        check_distinct(names)
    except ValueError as error:
        raise TalkspotError(f"{error}; {advice}") from None


def _final_name(person: Person, wanted: dict[Person, str], result: Result) -> str:
    by_id = {other.id: other for other in result.people}
    for _ in result.people:
        name = wanted.get(person, person.name)
        if by_id.get(name, person) is person:
            return name
        person = by_id[name]
    raise TalkspotError(f"ids such as {person.id} cannot be swapped; give the people names")


def _merged(result: Result, group: Sequence[Person], name: str, insist: bool) -> Person:
    """One person who is seen and heard whenever any of the group is."""
    if len(group) == 1:
        return group[0] if group[0].name == name else replace(group[0], name=name)
    frames = range(min(person.frames.start for person in group), max(person.frames.stop for person in group))
    parts = [person.over(frames) for person in group]
    for a, b in combinations(parts, 2):
        if not insist and len(together := np.flatnonzero(a.seen & b.seen)):
            raise SeenTogether(a, b, name, frames[together[0]] / FRAME_RATE)
    best_known = max(parts, key=lambda part: (part.portrait is not None, part.seen.sum()))
    whole = replace(
        merged(parts),
        id=name if any(person.id == name for person in group) else group[0].id,
        name=name,
        speaking=joined_speech(np.array([part.speaking for part in parts])),
        portrait=best_known.portrait,
    )
    return with_places_held(whole, result)


def joined_speech(speaking: Array) -> Array:
    """(T,) from (parts, T). Where one part's turn follows another's after less than a pause, they are one turn."""
    joined, active = speaking.max(0), speaks(speaking)
    for start, stop in runs(~speaks(joined)):
        short = start > 0 and stop < len(joined) and stop - start < PAUSE
        if short and not np.any(active[:, start - 1] & active[:, stop]):
            joined[start:stop] = THRESHOLD
    return joined


def newcomer(result: Result, name: str) -> Person:
    """Someone who is not in the result yet, with no rows. An empty name stands for their id."""
    taken = {text.upper() for person in result.people for text in (person.id, person.name)}
    numbers = [int(person.id[1:]) for person in result.people if _is_id(person.id)]
    id = next(f"P{n}" for n in count(max(numbers, default=0) + 1) if f"P{n}" not in taken)
    name = clean_text(name or id, "name")
    if name.upper() in taken:
        raise TalkspotError(f"{name!r} is not new: someone in the result is called that")
    _check_names([*(person.name for person in result.people), name], "make them differ more")
    return Person.absent(name if _is_id(name) else id, name, result.frames.start)


def _is_id(text: str) -> bool:
    return bool(re.fullmatch("P[0-9]+", text))


def replaced(result: Result, *changed: Person) -> Result:
    """The result with these people in place of those with their ids. Whoever is neither seen nor heard is dropped."""
    new = {person.id: trimmed(with_places_held(person, result)) for person in changed}
    people = {person.id: person for person in result.people} | new
    return result.corrected_to(filter(None, people.values()))


def move_face(result: Result, source: str, target: str | None, at: float, *, new: bool = False) -> Result:
    """Give a face, for the length of one shot, to another person. Speech stays where it is.

    If the two are seen together in that shot, they swap faces there.

    Args:
        result: What to correct; it is left as it is.
        source: The id or name of the person who was wrongly given the face.
        target: The id or name of the person whose face it is, or None if it is nobody's, as on a poster.
        at: Any time in the shot, in seconds.
        new: `target` is the name of someone who is not in the result yet.
    """
    giver = result.person(source).over(result.frames)
    shot = next((shot for shot in result.shot_frames if frames_in(at) in shot), range(0))
    frames = np.arange(result.frames.start, result.frames.stop)
    in_shot = (frames >= shot.start) & (frames < shot.stop)
    if not np.any(moved := giver.seen & in_shot):
        raise TalkspotError(f"{result.source.path.name}: {giver.name} is not seen in the shot at {at:g} s")
    if target is None:
        return replaced(result, _with_face(result, giver, Person.absent("", "").over(result.frames), in_shot))
    taker = (newcomer(result, target) if new else result.person(target)).over(result.frames)
    if giver.id == taker.id:
        raise TalkspotError(f"{source!r} and {target!r} are the same person")
    if np.any(moved & taker.seen):
        moved |= taker.seen & in_shot
    return replaced(result, _with_face(result, giver, taker, moved), _with_face(result, taker, giver, moved))


def _with_face(result: Result, person: Person, other: Person, where: Array) -> Person:
    """The person with the other's face, and all that was measured on it, in these frames."""
    face = {name: person.columns[name].copy() for name in ("box", "mouth", "visible", "moving")}
    for name, column in face.items():
        column[where] = other.columns[name][where]
    own, others = (placed_by_sound(whose.seen, whose.mouth, result.source.height) for whose in (person, other))
    face["mouth"][where & others] = np.nan  # a place that the sound gave stays with the speech
    face["mouth"][own & ~other.seen] = person.mouth[own & ~other.seen]
    cues = [cue for cue in person.evidence | other.evidence if cue in FACE_CUES]
    evidence = {cue: np.where(where, other.evidence.get(cue, 0), person.evidence.get(cue, 0)) for cue in cues}
    # It is not known in which shot a portrait was taken, so it moves only with the last of a person's faces.
    keeps_own, takes_all = np.any(person.seen & ~where), not np.any(other.seen & ~where)
    portrait = (person.portrait if keeps_own else None) or (other.portrait if takes_all else None)
    return replace(person, evidence=person.evidence | evidence, portrait=portrait, **face)  # type: ignore[arg-type]
