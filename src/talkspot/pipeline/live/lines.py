"""Decisions as the lines that users get, under ids that are never given twice."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.inference.chunk_result import ChunkResult
from talkspot.lens import written_bearing
from talkspot.result.frames_csv import BEARING, COLUMNS
from talkspot.result.places import LINGER, placed_by_sound
from talkspot.speaking import THRESHOLD, speaks

Line = dict[str, Any]

_ABSENT = [math.nan] * 6 + [0.0] * 3


def event(kind: str, frame: int, **details: object) -> Line:
    return {"event": kind, "time": frame / FRAME_RATE, **details}


@dataclass(frozen=True)
class Wanted:
    """What the lines are to hold."""

    size: tuple[int, int] = (0, 0)  # the picture's width and height
    fov: float | None = None  # with it, rows have a bearing
    turns: bool = False  # whether turns are announced


class LineWriter:
    def __init__(self, resolve: Callable[[int], int], wanted: Wanted = Wanted()) -> None:
        self.ids: dict[int, str] = {}  # by key, in order of first appearance
        self.resolve, self._wanted, self._given = resolve, wanted, 0
        self._last_present: dict[int, int] = {}
        self._places: dict[int, list[float]] = {}  # by key: where someone out of view last spoke from
        self._turns: dict[str, float | None] = {}  # by id: those that have started, and their latest bearing

    def rows(self, result: ChunkResult, first: int, cuts: Collection[int] = ()) -> Iterator[Line]:
        """A line for each person present in each frame, after one for their turn if that starts or ends there."""
        chances = np.stack([result.speaking, result.visible, result.moving], 2).clip(0, 1)
        values = np.concatenate([result.box.astype(float).round(1), result.mouth.round(1), chances], 2)  # (T, N, 9)
        by_sound = placed_by_sound(np.isfinite(result.box[..., 0]), result.mouth, self._wanted.size[1])
        for frame, (people, heard) in enumerate(zip(values, by_sound, strict=True), first):
            self._give_ids(result.keys, people, frame)
            self._places = {
                key: at for key, at in self._places.items() if key in self._last_present and frame not in cuts
            }
            by_key = dict(zip(result.keys, people.tolist(), strict=True))
            for key in self._last_present:
                numbers = [*by_key.get(key, _ABSENT)]
                if math.isnan(numbers[4]):
                    numbers[4:6] = self._places.get(key, numbers[4:6])
                elif heard[result.keys.index(key)]:
                    self._places[key] = numbers[4:6]
                else:
                    self._places.pop(key, None)
                row = self._row(frame, self.ids[key], numbers)
                yield from self._turn(row, frame)
                yield row

    def merges(self, frame: int) -> Iterator[Line]:
        """A line for each id that has turned out to be someone else's."""
        for key in [key for key in self.ids if self.resolve(key) != key]:
            kept, gone = self.resolve(key), self.ids.pop(key)
            if (last := self._last_present.pop(key, None)) is not None:
                self._last_present[kept] = max(last, self._last_present.get(kept, last))
            if place := self._places.pop(key, None):
                self._places.setdefault(kept, place)
            if self.ids.setdefault(kept, gone) != gone:
                yield from self._end_turn(gone, frame)
                yield event("merge", frame, merged=gone, into=self.ids[kept])

    def end_turns(self, frame: int) -> list[Line]:
        """Where the rows stop, so does every turn."""
        return [line for person in list(self._turns) for line in self._end_turn(person, frame)]

    def _row(self, frame: int, person: str, numbers: list[float]) -> Line:
        row = dict(zip(COLUMNS[2:], numbers, strict=True))
        if fov := self._wanted.fov:
            row[BEARING] = float(written_bearing(np.array(row["mouth_x"]), self._wanted.size[0], fov))
        known = {column: None if math.isnan(number) else number for column, number in row.items()}
        return {"time": frame / FRAME_RATE, "person": person, **known}

    def _turn(self, row: Line, frame: int) -> Iterator[Line]:
        if row["speaking"] < THRESHOLD:
            yield from self._end_turn(row["person"], frame)
        elif self._wanted.turns:
            if row["person"] not in self._turns:
                yield event("turn_start", frame, person=row["person"], bearing=row.get(BEARING))
            self._turns[row["person"]] = row.get(BEARING)

    def _end_turn(self, person: str, frame: int) -> Iterator[Line]:
        if person in self._turns:
            yield event("turn_end", frame, person=person, bearing=self._turns.pop(person))

    def _give_ids(self, keys: list[int], people: Array, frame: int) -> None:
        left, speaking = people[:, 0], people[:, 6]
        for n in np.argsort(left):  # newcomers are numbered from left to right, and the unseen last
            if np.isfinite(left[n]) or speaks(speaking)[n]:
                self._last_present[keys[n]] = frame
                if keys[n] not in self.ids:
                    self._given += 1
                    self.ids[keys[n]] = f"P{self._given}"
        self._last_present = {key: last for key, last in self._last_present.items() if frame - last <= LINGER}
