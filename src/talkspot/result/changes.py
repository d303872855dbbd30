"""What a correction changed, in words."""

import numpy as np

from talkspot.clock import FRAME_RATE
from talkspot.result.model import Person, Result


def changes(before: Result, after: Result) -> list[str]:
    """A line for each person who differs, and one if the words do."""
    old, new = ({person.id: person for person in result.people} for result in (before, after))
    lines = []
    for id, person in (old | new).items():
        if found := _changes(old.get(id), new.get(id), before.frames):
            lines.append(f"{person.name}: {', '.join(found)}")
    return lines + ["the words changed"] * (before.words != after.words)


def _changes(old: Person | None, new: Person | None, frames: range) -> list[str]:
    if old is new:
        return []
    if new is None:
        return ["no longer in the result"]
    found = ["new"] if old is None else [f"was called {old.name}"] * (old.name != new.name)
    a, b = (old or Person.absent("", "")).over(frames), new.over(frames)
    counted = {
        "speech added": b.speaks & ~a.speaks,
        "speech removed": a.speaks & ~b.speaks,
        "face added": b.seen & ~a.seen,
        "face removed": a.seen & ~b.seen,
        "face swapped": np.abs(a.box[:, 0] - b.box[:, 0]) > 0.1,
    }
    return found + [f"{mask.sum() / FRAME_RATE:.2f} s of {what}" for what, mask in counted.items() if mask.any()]
