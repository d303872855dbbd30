"""Each person's part in a conversation."""

from collections import Counter
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

from talkspot.formats.turn_table import TurnRow
from talkspot.result import Result
from talkspot.result.turns import TRANSFERS
from talkspot.transcript import attributed


class PersonRow(NamedTuple):
    """Times are in seconds. None stands where there is nothing to count from."""

    person: str
    talk_time: float
    share: float | None  # of everyone's talk time together
    turns: int  # of every kind
    median_turn: float | None
    backchannels: int
    interruptions_made: int
    interruptions_suffered: int
    floor_taken: int  # transfers to this person
    median_gap: float | None  # of those that follow a silence
    median_offset: float | None  # of them all, negative for overlaps
    overlap: float  # talk time in which someone else speaks too
    words: int | None
    words_per_minute: float | None  # of talk time


def person_rows(result: Result, turns: list[TurnRow]) -> list[PersonRow]:
    """A row for everyone, silent people too. `turns` is the result's table of turns."""
    all_talk = sum(result.talk_time.values())
    made, suffered = result.interruption_counts
    said = Counter(utterance.speaker for utterance in attributed(result) for _ in utterance.words)
    rows = []
    for name, talk in result.talk_time.items():
        own = [turn for turn in turns if turn.person == name]
        transfers = [turn for turn in own if turn.kind in TRANSFERS]
        words = said[name] if result.words or result.transcription else None
        rows.append(
            PersonRow(
                person=name,
                talk_time=talk,
                share=round(talk / all_talk, 4) if all_talk else None,
                turns=len(own),
                median_turn=_median(turn.duration for turn in own),
                backchannels=sum(turn.kind == "backchannel" for turn in own),
                interruptions_made=made[name],
                interruptions_suffered=suffered[name],
                floor_taken=len(transfers),
                median_gap=_median(turn.gap for turn in transfers if turn.kind == "gap"),
                median_offset=_median(turn.gap for turn in transfers),
                overlap=round(sum((turn.overlap for turn in own), 0.0), 2),
                words=words,
                words_per_minute=round(60 * words / talk, 1) if words is not None and talk else None,
            )
        )
    return rows


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(median(known), 2) if known else None
