"""RTTM: a line for each turn, as diarization tools exchange them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.formats.rows import rows_about
from talkspot.formats.tables import Row
from talkspot.result import Result, rttm_text
from talkspot.text_files import read_text

FIELDS = ("type", "file id", "channel", "onset", "duration", "word", "subtype", "name", "confidence", "lookahead")
OTHER_TYPES = re.compile(r"SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|(NON-)?LEXEME|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P")


def to_rttm(result: Result) -> str:
    recording = rttm_text(result.source.path.stem)
    return "".join(
        f"SPEAKER {recording} 1 {turn.start:.3f} {turn.duration:.3f} <NA> <NA> {rttm_text(turn.person)} <NA> <NA>\n"
        for turn in result.turns
    )


def read_rttm(path: Path, video: Path, video_id: str | None = None) -> dict[str, Array]:
    """Each speaker's (R, 2) starts and ends in seconds."""
    turns = defaultdict(list)
    for row in rows_about(_speaker_lines(path), "file id", video, video_id):
        onset, duration = row.number("onset"), row.number("duration")
        if min(onset, duration) < 0:
            raise row.error(f"the onset {onset:g} or the duration {duration:g} is negative")
        if duration:
            turns[row.name("name")].append((onset, onset + duration))
    return {name: np.array(spans) for name, spans in turns.items()}


def _speaker_lines(path: Path) -> Iterator[Row]:
    marks: set[str] = set()
    for line, text in enumerate(read_text(path).split("\n"), 1):
        fields = text.split()
        if not fields or fields[0].startswith((";", "#")) or OTHER_TYPES.fullmatch(fields[0].upper()):
            continue
        row = Row(path, line, dict(zip(FIELDS, fields, strict=False)), marks)
        if fields[0].upper() != "SPEAKER":
            raise row.error(f"begins with {fields[0][:40]!r}, where RTTM has SPEAKER")
        if len(fields) not in (9, 10) or not re.fullmatch(r"<NA>|[-\d.,e]+", fields[8], re.IGNORECASE):
            raise row.error(
                "is not 'SPEAKER file 1 onset duration <NA> <NA> name <NA> <NA>'; no field may hold a space"
            )
        yield row
