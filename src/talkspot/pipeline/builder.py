"""The results of a recording's chunks or live windows, joined into one Result."""

import pickle
import statistics
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from talkspot.arrays import Array, bridged
from talkspot.clock import FRAME_RATE
from talkspot.inference.chunk_result import ChunkResult
from talkspot.media.recording import Recording
from talkspot.result import CueUse, Person, Result
from talkspot.result.merge import merged, trimmed
from talkspot.result.model import PAUSE
from talkspot.result.places import with_places_held
from talkspot.vision.sightings import Portrait

_IN_MEMORY = 1 << 25  # bytes of rows, beyond which they wait in a temporary file
_DRIFT = 0.2  # seconds by which the offset must change to be called drifting


class ResultBuilder:
    def __init__(self, first_frame: int = 0) -> None:
        self.frames = range(first_frame, first_frame)
        self.cues: dict[str, CueUse] = {}
        self._rows = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (`result` closes it)
        self._parts = 0
        self._portraits: dict[int, Portrait] = {}
        self._cuts: set[int] = set()
        self._offsets: list[float] = []

    def add_frames(self, chunk: ChunkResult, first_frame: int, cuts: Array) -> None:
        """Take the rows of `chunk`, which start at `first_frame`, and those of the `cuts` that lie among them."""
        frames = range(first_frame, first_frame + len(chunk.speaking))
        for n, key in enumerate(chunk.keys):
            box, mouth, visible, moving = (
                column[:, n].astype(np.float32) for column in (chunk.box, chunk.mouth, chunk.visible, chunk.moving)
            )
            evidence = {cue: odds[:, n].astype(np.float16) for cue, odds in chunk.evidence.items()}
            rows = Person("", "", first_frame, box, mouth, chunk.speaking[:, n], visible, moving, evidence)
            pickle.dump((key, rows), self._rows)
            self._parts += 1
        for key, portrait in chunk.portraits.items():
            self._portraits[key] = max(self._portraits.get(key, portrait), portrait, key=lambda view: view.quality)
        self._cuts.update(cut for cut in cuts.tolist() if cut in frames)
        self.frames = range(self.frames.start, frames.stop)
        self.cues = {cue: CueUse(*use) for cue, use in chunk.notes.items()} | self.cues

    def add_notes(self, chunk: ChunkResult) -> None:
        """A cue's last note is kept, unless that says it stepped aside after it had been used."""
        for cue, (used, note) in chunk.notes.items():
            if used or cue not in self.cues or not self.cues[cue].used:
                self.cues[cue] = CueUse(used, note)
        self._offsets += chunk.sound_offsets or ()

    def result(
        self,
        source: Recording,
        settings: dict[str, Any],
        warnings: Sequence[str],
        resolve: Callable[[int], int],
        ids: Mapping[int, str] | None = None,
    ) -> Result:
        """`resolve` gives the key that a merged one became. A live run gives the `ids` that it has printed."""
        parts: dict[int, list[Person]] = {}
        with self._rows as file:
            file.seek(0)
            for key, part in (pickle.load(file) for _ in range(self._parts)):
                parts.setdefault(resolve(key), []).append(part)
        best_last = sorted(self._portraits.items(), key=lambda item: item[1].quality)
        portraits = {resolve(key): view.jpeg for key, view in best_last}
        people = {key: person for key in list(parts) if (person := trimmed(merged(parts.pop(key))))}
        if ids is None:
            ids = {key: f"P{n}" for n, key in enumerate(sorted(people, key=lambda key: _entrance(people[key])), 1)}
            people = {key: replace(rows, speaking=bridged(rows.speaking, PAUSE)) for key, rows in people.items()}
        named = (
            replace(people[key], id=i, name=i, portrait=portraits.get(key)) for key, i in ids.items() if key in people
        )
        cues, offset = self.cues, round(statistics.median(self._offsets), 2) if self._offsets else None
        if offset is not None and cues["synchrony"].used:
            cues = cues | {"synchrony": CueUse(True, _offset_note(self._offsets, offset))}
        result = Result(
            source=source,
            frames=self.frames,
            people=tuple(sorted(named, key=lambda person: int(person.id[1:]))),
            cuts=tuple(sorted(self._cuts)),
            settings=settings,
            cues=cues,
            sound_offset=offset,
            warnings=tuple(warnings),
        )
        return replace(result, people=tuple(with_places_held(person, result) for person in result.people))


def _entrance(person: Person) -> tuple[int, float]:
    """People are numbered in order of first appearance, and from left to right where several appear at once."""
    return person.first_frame, float(np.nan_to_num(person.box[0, 0], nan=np.inf))


def _offset_note(offsets: list[float], usual: float) -> str:
    def worded(seconds: float) -> str:
        return (
            "in step" if abs(seconds) < 1 / FRAME_RATE else f"{abs(seconds):.2f} s {'late' if seconds > 0 else 'early'}"
        )

    if abs(offsets[-1] - offsets[0]) > _DRIFT:
        return f"the sound drifts from {worded(offsets[0])} to {worded(offsets[-1])}"
    return f"the sound is {worded(usual)}"
