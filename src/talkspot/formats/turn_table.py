"""The table of turns, with the gaps and overlaps between them."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.formats.rows import name_key
from talkspot.formats.tables import read_rows
from talkspot.result import Result, Turn, csv_text
from talkspot.transcript.utterances import turn_texts


class TurnRow(NamedTuple):
    turn: int  # from 1
    person: str
    start: float  # seconds
    end: float
    duration: float
    previous: str | None  # whose turn, of those that started before this one, ends last
    gap: float | None  # from that end to this start; negative when this turn starts during that one
    overlap: float  # how much of this turn someone else speaks in too
    interruption: bool
    confidence: float
    text: str  # empty without a transcript


def turn_rows(result: Result) -> list[TurnRow]:
    voices = np.zeros(result.frames.stop, int)
    for person in result.people:
        voices[person.frames.start : person.frames.stop] += person.speaks
    interrupting = {interruption.turn for interruption in result.interruptions}
    texts = turn_texts(result)
    rows: list[TurnRow] = []
    last: Turn | None = None
    for number, turn in enumerate(result.turns, 1):
        previous, gap = (last.person, round(turn.start - last.end, 6)) if last else (None, None)
        overlap = int((voices[frames_in(turn.start) : frames_in(turn.end)] > 1).sum()) / FRAME_RATE
        times = turn.start, turn.end, turn.duration
        details = turn in interrupting, turn.confidence, texts.get(turn, "")
        rows.append(TurnRow(number, turn.person, *times, previous, gap, overlap, *details))
        if last is None or turn.end >= last.end:
            last = turn
    return rows


def write_csv(result: Result, path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel garbles names
        table = csv.writer(file)
        table.writerow(TurnRow._fields)
        for row in turn_rows(result):
            table.writerow(csv_text(cell) if isinstance(cell, str) else cell for cell in row)


def read_turn_table(path: Path) -> dict[str, Array]:
    """Each person's (R, 2) starts and ends in seconds. The other columns are not read."""
    turns, spellings = defaultdict(list), dict[str, str]()
    for row in read_rows(path, ("person", "start", "end")):
        start, end, name = row.number("start"), row.number("end"), row.name("person")
        if not 0 <= start < end:
            raise row.error(f"a turn cannot last from {start:g} s to {end:g} s")
        name = name[1:] if csv_text(name[1:]) == name else name
        turns[spellings.setdefault(name_key(name), name)].append((start, end))
    return {name: np.array(spans) for name, spans in turns.items()}
