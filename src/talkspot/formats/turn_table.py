"""The table of turns, with the gaps and overlaps between them."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.formats.rows import name_key, own_rows
from talkspot.formats.tables import write_table
from talkspot.result import Result, csv_text
from talkspot.result.turns import Kind, transitions
from talkspot.transcript.utterances import turn_texts


class TurnRow(NamedTuple):
    turn: int  # from 1
    person: str
    start: float  # seconds
    end: float
    duration: float
    previous: str | None  # who had the floor when this turn started
    gap: float | None  # from the end of their turn to this start; negative when this turn starts during that one
    overlap: float  # how much of this turn someone else speaks in too
    interruption: bool
    interrupted: str | None  # whom; several names are parted by "; "
    kind: Kind
    confidence: float
    text: str  # empty without a transcript


def turn_rows(result: Result) -> list[TurnRow]:
    voices = np.zeros(result.frames.stop, int)
    for person in result.people:
        voices[person.frames.start : person.frames.stop] += person.speaks
    interrupted = defaultdict(list)
    for each in result.interruptions:
        interrupted[each.turn].append(each.interrupted.person)
    texts = turn_texts(result)
    rows = []
    for number, transition in enumerate(transitions(result.turns), 1):
        turn, previous = transition.turn, transition.previous.person if transition.previous else None
        overlap = int((voices[frames_in(turn.start) : frames_in(turn.end)] > 1).sum()) / FRAME_RATE
        timing = turn.start, turn.end, turn.duration, previous, transition.offset, overlap
        whom = "; ".join(interrupted[turn]) or None
        details = bool(whom), whom, transition.kind, turn.confidence, texts.get(turn, "")
        rows.append(TurnRow(number, turn.person, *timing, *details))
    return rows


def write_csv(result: Result, path: Path) -> None:
    write_table(TurnRow._fields, turn_rows(result), path)


def read_turn_table(path: Path, video: Path, video_id: str | None) -> dict[str, Array]:
    """Each person's (R, 2) starts and ends in seconds."""
    turns, spellings = defaultdict(list), dict[str, str]()
    for row in own_rows(path, ("person", "start", "end"), video, video_id):
        start, end, name = row.number("start"), row.number("end"), row.name("person")
        if not 0 <= start < end:
            raise row.error(f"a turn cannot last from {start:g} s to {end:g} s")
        name = name[1:] if csv_text(name[1:]) == name else name
        turns[spellings.setdefault(name_key(name), name)].append((start, end))
    return {name: np.array(spans) for name, spans in turns.items()}
