"""Decisions as the lines that users get, under ids that are never given twice."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.inference.chunk_result import ChunkResult
from talkspot.result.frames_csv import COLUMNS
from talkspot.speaking import speaks

Line = dict[str, Any]

LINGER = frames_in(10)  # for so long someone who is neither seen nor heard still has rows
_ABSENT = [math.nan] * 6 + [0.0] * 3


def event(kind: str, frame: int, **details: object) -> Line:
    return {"event": kind, "time": frame / FRAME_RATE, **details}


class LineWriter:
    def __init__(self, resolve: Callable[[int], int]) -> None:
        self.ids: dict[int, str] = {}  # by key, in order of first appearance
        self.resolve, self._given = resolve, 0
        self._last_present: dict[int, int] = {}

    def rows(self, result: ChunkResult, first: int) -> Iterator[Line]:
        """A line for each person present in each frame."""
        chances = np.stack([result.speaking, result.visible, result.moving], 2).clip(0, 1)
        values = np.concatenate([result.box.astype(float).round(1), result.mouth.round(1), chances], 2)  # (T, N, 9)
        for frame, people in enumerate(values, first):
            self._give_ids(result.keys, people, frame)
            by_key = dict(zip(result.keys, people.tolist(), strict=True))
            for key in self._last_present:
                numbers = (None if math.isnan(number) else number for number in by_key.get(key, _ABSENT))
                yield dict(zip(COLUMNS, (frame / FRAME_RATE, self.ids[key], *numbers), strict=True))

    def merges(self, frame: int) -> Iterator[Line]:
        """A line for each id that has turned out to be someone else's."""
        for key in [key for key in self.ids if self.resolve(key) != key]:
            kept, gone = self.resolve(key), self.ids.pop(key)
            if (last := self._last_present.pop(key, None)) is not None:
                self._last_present[kept] = max(last, self._last_present.get(kept, last))
            if self.ids.setdefault(kept, gone) != gone:
                yield event("merge", frame, merged=gone, into=self.ids[kept])

    def _give_ids(self, keys: list[int], people: Array, frame: int) -> None:
        left, speaking = people[:, 0], people[:, 6]
        for n in np.argsort(left):  # newcomers are numbered from left to right, and the unseen last
            if np.isfinite(left[n]) or speaks(speaking)[n]:
                self._last_present[keys[n]] = frame
                if keys[n] not in self.ids:
                    self._given += 1
                    self.ids[keys[n]] = f"P{self._given}"
        self._last_present = {key: last for key, last in self._last_present.items() if frame - last <= LINGER}
