"""Picking one video's rows from a file of labels, which may cover a whole corpus."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.formats.tables import Row, read_rows
from talkspot.result import csv_text, rttm_text

UNNAMED = "<NA>"  # what pyannote writes for a recording that has no name
ID_COLUMNS = ("recording", "video_id", "video", "file")


@cache
def loosely(name: str) -> str:
    """A name without the differences that formats and file systems bring in."""
    return rttm_text(unicodedata.normalize("NFKC", name)).casefold().strip("_")


def name_key(name: str) -> str:
    """The same for a person's name in any case, as RTTM writes it, and with the apostrophe that a spreadsheet puts."""
    return rttm_text(name.replace("’", "'")).casefold()


def rows_about(rows: Iterable[Row], column: str, video: Path, video_id: str | None = None) -> list[Row]:
    """The rows whose `column` holds `video_id`, or by default the name of `video`."""
    spellings = [video_id] if video_id else [video.stem, video.name, f"{video.stem}.wav", UNNAMED]
    wanted = {loosely(text) for name in spellings for text in (name, csv_text(name))}
    others: dict[str, Row] = {}  # in order of first mention
    own: list[Row] = []
    for row in rows:
        if loosely(name := row.name(column)) not in wanted:
            others.setdefault(name, row)
            continue
        own.append(row)
        if name != own[0].name(column):
            raise row.error(f"both {own[0].name(column)!r} and {name!r} could mean {video.name}; use one spelling")
    if others and not own:
        first, *rest = others
        found = f"covers {len(others)} videos, such as {first!r}, and none is" if rest else f"is about {first!r}, not"
        raise TalkspotError(
            f"{others[first].path}: {found} {'called ' * bool(rest)}{video_id or video.stem!r}; "
            f"if the video goes by another {column} there, give it with --video-id"
        )
    return own


def own_rows(path: Path, needed: Sequence[str], video: Path, video_id: str | None) -> list[Row]:
    """A table's rows, or where a column names recordings, those about `video`.

    The turns of `talkspot stats` have two such columns: a label for each result, and the name of its video.
    """
    rows = list(read_rows(path, needed))
    columns = rows[0].cells.keys()
    if video_id or not {"recording", "source"} <= columns:
        column = next((name for name in ID_COLUMNS if name in columns), None)
        return rows_about(rows, column, video, video_id) if column else rows
    rows = rows_about(rows, "source", video)
    first, *others = dict.fromkeys(row.name("recording") for row in rows)
    if others:
        raise rows[0].error(f"both {first!r} and {others[0]!r} are of a {video.name}; choose one with --video-id")
    return rows
