"""What a live run has decided, kept on disk until it ends and then gathered into a Result."""

import tempfile
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.chunk_result import ChunkResult
from talkspot.inference.settings import CUES
from talkspot.media.recording import Recording
from talkspot.result import CueUse, Person, Result
from talkspot.vision.sightings import Portrait

_ROW = np.dtype(
    [
        ("frame", np.int32),
        ("key", np.int32),
        ("box", np.float32, 4),
        ("mouth", np.float32, 2),
        ("speaking", np.float64),
        ("visible", np.float32),
        ("moving", np.float32),
        ("evidence", np.float16, len(CUES)),
    ]
)
_MOST_WARNINGS = 100  # the latest are kept


class Record:
    def __init__(self) -> None:
        self.warnings = deque[str](maxlen=_MOST_WARNINGS)
        self._rows = tempfile.TemporaryFile()  # noqa: SIM115 (`result` closes it)
        self._frames = 0
        self._portraits: dict[int, Portrait] = {}
        self._cuts: list[int] = []
        self._cues: dict[str, CueUse] = {}
        self._sound_offset: float | None = None

    def add_sights(self, portraits: dict[int, Portrait], cuts: Array) -> None:
        for key, view in portraits.items():
            self._portraits[key] = max(self._portraits.get(key, view), view, key=lambda view: view.quality)
        self._cuts += cuts.tolist()

    def add_notes(self, decision: ChunkResult) -> None:
        """From a review. A cue's last word is kept, unless that is to step aside after it was used."""
        for cue, (used, note) in decision.notes.items():
            if used or cue not in self._cues or not self._cues[cue].used:
                self._cues[cue] = CueUse(used, note)
        if decision.sound_offset is not None:
            self._sound_offset = decision.sound_offset

    def add_frames(self, decision: ChunkResult, first: int) -> None:
        rows = np.zeros(decision.speaking.shape, _ROW)
        rows["frame"], rows["key"] = first + np.arange(len(rows))[:, None], decision.keys
        for column in ("box", "mouth", "speaking", "visible", "moving"):
            rows[column] = getattr(decision, column)
        for cue, odds in decision.evidence.items():
            rows["evidence"][..., CUES.index(cue)] = odds
        self._frames = first + len(rows)
        self._rows.write(rows.tobytes())
        self._cues = {cue: CueUse(*use) for cue, use in decision.notes.items()} | self._cues

    def result(
        self, source: Recording, settings: dict[str, Any], ids: dict[int, str], resolve: Callable[[int], int]
    ) -> Result:
        """People keep the `ids` that their keys had in the lines. `resolve` gives the key that a merged one became."""
        with self._rows as file:
            file.seek(0)
            rows = np.frombuffer(file.read(), _ROW)
        keys, key_of_row = np.unique(rows["key"], return_inverse=True)
        owners = np.array([key if key in ids else resolve(key) for key in keys.tolist()], np.int32)[key_of_row]
        views = sorted(self._portraits.items(), key=lambda item: item[1].quality)
        portraits = {resolve(key): view.jpeg for key, view in views}
        people = [_person(name, rows[owners == key], portraits.get(key)) for key, name in ids.items()]
        return Result(
            source=source,
            frames=range(self._frames),
            people=tuple(sorted(filter(None, people), key=lambda person: int(person.id[1:]))),
            cuts=tuple(cut for cut in self._cuts if cut < self._frames),
            settings=settings,
            cues=self._cues,
            sound_offset=self._sound_offset,
            warnings=tuple(self.warnings),
        )


def _person(name: str, rows: Array, portrait: bytes | None) -> Person | None:
    """A frame has several rows where two people turned out to be one: a face then wins, and the surer speech."""
    seen = ~np.isnan(rows["box"][:, 0])
    present = rows["frame"][seen | (rows["speaking"] >= 0.5)]
    if not len(present):
        return None
    first, last = int(present[0]), int(present[-1])
    inside = (first <= rows["frame"]) & (rows["frame"] <= last)
    whole = np.zeros(last + 1 - first, _ROW)
    whole["box"] = whole["mouth"] = np.nan
    for part in (rows[inside & ~seen], rows[seen]):
        whole[part["frame"] - first] = part
    np.maximum.at(whole["speaking"], rows["frame"][inside] - first, rows["speaking"][inside])
    evidence = {cue: odds for cue, odds in zip(CUES, whole["evidence"].T, strict=True) if odds.any()}
    box, mouth, speaking, visible, moving = (whole[name] for name in ("box", "mouth", "speaking", "visible", "moving"))
    return Person(name, name, first, box, mouth, speaking, visible, moving, evidence, portrait)
