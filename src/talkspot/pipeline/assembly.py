"""The decisions on a recording's chunks, joined into people."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkspot.arrays import Array
from talkspot.inference.chunk_result import ChunkResult
from talkspot.inference.registry import SpeakerRegistry
from talkspot.result import CueUse, Person
from talkspot.result.model import PAUSE
from talkspot.vision.sightings import Portrait


@dataclass
class Assembly:
    parts: list[tuple[int, Person]] = field(default_factory=list)  # a key in the registry, and its rows in one chunk
    portraits: dict[int, Portrait] = field(default_factory=dict)
    cues: dict[str, CueUse] = field(default_factory=dict)
    cuts: list[int] = field(default_factory=list)
    sound_offset: float | None = None

    def add(self, decision: ChunkResult, first_frame: int, cuts: Array, kept: slice = slice(None)) -> None:
        """Take the `kept` rows of a decision whose first row is `first_frame`."""
        frames = range(first_frame, first_frame + len(decision.speaking))[kept]
        for n, key in enumerate(decision.keys):
            box, mouth, visible, moving = (
                column[kept, n].astype(np.float32)
                for column in (decision.box, decision.mouth, decision.visible, decision.moving)
            )
            evidence = {cue: odds[kept, n].astype(np.float16) for cue, odds in decision.evidence.items()}
            speaking = decision.speaking[kept, n].copy()
            rows = Person("", "", frames.start, box, mouth, speaking, visible, moving, evidence)
            self.parts.append((key, rows))
        for key, portrait in decision.portraits.items():
            self.portraits[key] = max(self.portraits.get(key, portrait), portrait, key=lambda view: view.quality)
        for cue, (used, note) in decision.notes.items():
            if cue not in self.cues or not self.cues[cue].used:
                self.cues[cue] = CueUse(used, note)
        self.cuts += [cut for cut in cuts.tolist() if cut in frames]
        self.sound_offset = self.sound_offset if decision.sound_offset is None else decision.sound_offset

    def people(self, registry: SpeakerRegistry) -> tuple[Person, ...]:
        """In order of first appearance, and from left to right where several appear at once."""
        parts: dict[int, list[Person]] = {}
        for key, part in self.parts:
            parts.setdefault(registry.resolve(key), []).append(part)
        portraits = {registry.resolve(key): view.jpeg for key, view in sorted(self.portraits.items(), key=_quality)}
        people = [replace(person, portrait=portraits.get(key)) for key in parts if (person := _joined(parts[key]))]
        people.sort(key=lambda person: (person.first_frame, np.nan_to_num(person.box[0, 0], nan=np.inf)))
        return tuple(replace(person, id=f"P{i}", name=f"P{i}") for i, person in enumerate(people, 1))


def _quality(item: tuple[int, Portrait]) -> float:
    return item[1].quality


def _joined(parts: list[Person]) -> Person | None:
    """From when they are first seen or heard until they last are. Parts overlap where two turned out to be one."""
    present = np.concatenate([part.first_frame + np.flatnonzero(part.seen | (part.speaking >= 0.5)) for part in parts])
    if not len(present):
        return None
    frames = range(int(present.min()), int(present.max()) + 1)
    # Zeros that are never written take no memory, which matters for the many who come and go over hours.
    box, mouth = (np.full((len(frames), width), np.nan, np.float32) for width in (4, 2))
    visible, moving = np.zeros((2, len(frames)), np.float32)
    evidence = {cue: np.zeros(len(frames), np.float32) for part in parts for cue in part.evidence}
    whole = Person("", "", frames.start, box, mouth, np.zeros(len(frames)), visible, moving, evidence)
    for part in parts:
        part = part.over(range(max(part.first_frame, frames.start), min(part.frames.stop, frames.stop)))
        rows = slice(part.first_frame - frames.start, part.frames.stop - frames.start)
        for name in ("box", "speaking", "visible", "moving"):
            np.fmax(getattr(whole, name)[rows], getattr(part, name), out=getattr(whole, name)[rows])
        better = part.seen | np.isnan(mouth[rows, 0])
        mouth[rows][better] = part.mouth[better]
        for cue, odds in part.evidence.items():
            evidence[cue][rows] += odds
    return replace(whole, speaking=bridged(whole.speaking))


def bridged(speaking: Array) -> Array:
    """(T,) with each dip shorter than PAUSE raised to the lower of its sides."""
    widened = sliding_window_view(np.pad(speaking, PAUSE - 1), PAUSE).max(1)
    return sliding_window_view(widened, PAUSE).min(1)
