"""Correcting a result by the turns of a file that was edited in another program."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.formats.rows import name_key
from talkspot.formats.turns import read_turns
from talkspot.result import Person, Result, rename
from talkspot.result.corrections import newcomer, replaced
from talkspot.result.speech import with_speech
from talkspot.result.text import clean_text


def take_turns(result: Result, file: Path | str, *, skip: Collection[str] = (), video_id: str | None = None) -> Result:
    """Return the result with the turns of a file in place of its own. Whoever the file leaves out falls silent.

    A tier is the person with its name or id. Any other is a person renamed, if it holds much the same speech as someone
    who has no tier, and else a new person.

    Args:
        result: What to correct; it is left as it is.
        file: An EAF, a TextGrid, an RTTM file, or a CSV with the columns person, start and end.
        skip: The names of tiers that are not people.
        video_id: What the file calls the video, if not its file name.
    """
    tiers = read_turns(Path(file), result.source, video_id or result.settings.get("video_id"), skip)
    speech = _on_frames(tiers, result.frames, Path(file))
    people = _named(result, speech)
    renamed = _renamed(result, speech, people)
    renamed |= {tier: p for tier, p in people.items() if tier != p.name != p.id and tier.lower() == p.name.lower()}
    try:
        new = rename(result, {person.id: tier for tier, person in renamed.items()})
        if len(new.people) < len(result.people):
            raise TalkspotError("two of its tiers name the same person")
        wanted = {person.id: speech[tier] for tier, person in (people | renamed).items()}
        for tier in speech:
            if tier not in people | renamed and speech[tier].any():
                new = replace(new, people=(*new.people, person := newcomer(new, clean_text(tier, "name"))))
                wanted[person.id] = speech[tier]
    except TalkspotError as error:
        raise TalkspotError(f"{file}: {error}") from None
    changed = []
    for person in (person.over(result.frames) for person in new.people):
        if np.any(person.speaks != (speaks := wanted.get(person.id, np.zeros(len(result.frames), bool)))):
            changed.append(with_speech(person, speaks))
    return replaced(new, *changed) if changed or renamed else result


def _on_frames(tiers: dict[str, Array], frames: range, file: Path) -> dict[str, Array]:
    """For each tier, (T,) whether it has speech."""
    speech, outside = {tier: np.zeros(len(frames), bool) for tier in tiers}, 0
    for tier, spans in tiers.items():
        for start, end in spans.tolist():
            first = frames_in(start) - frames.start
            stop = max(frames_in(end) - frames.start, first + 1)
            speech[tier][max(0, first) : max(0, stop)] = True
            outside += first < -1 or stop > len(frames) + 1
    analysed = f"the analysed time, {frames.start / FRAME_RATE:g} s to {frames.stop / FRAME_RATE:g} s"
    if not any(mask.any() for mask in speech.values()):
        raise TalkspotError(f"{file}: has no turn within {analysed}")
    if outside:
        warnings.warn(f"{file}: {outside} of its turns reach outside {analysed}; that part is left out", stacklevel=1)
    return speech


def _named(result: Result, tiers: Collection[str]) -> dict[str, Person]:
    """By tier, those whose name it has, or else whose id."""
    found: dict[str, Person] = {}
    for key in ("name", "id"):
        for tier in tiers:
            for person in result.people:
                is_same = name_key(getattr(person, key)) == name_key(tier)
                if is_same and tier not in found and person not in found.values():
                    found[tier] = person
    return found


def _renamed(result: Result, speech: dict[str, Array], named: dict[str, Person]) -> dict[str, Person]:
    """By tier, those who are left and share over half of the speech that either has. Silent ones go by their place."""
    tiers, pairs = list(speech), []
    for place, person in enumerate(result.people):
        speaks = person.spread(person.speaks, result.frames, False) > 0
        for tier in tiers:
            if tier not in named and person not in named.values():
                either = np.sum(speaks | speech[tier])
                share = np.sum(speaks & speech[tier]) / either if either else tiers.index(tier) == place
                pairs += [(share, tier, person)] if share > 0.5 else []
    found: dict[str, Person] = {}
    for _, tier, person in sorted(pairs, key=lambda pair: -float(pair[0])):
        if tier not in found and person not in found.values():
            found[tier] = person
    return found
