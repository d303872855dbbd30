"""Files of labels often cover a whole corpus."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.formats.tables import Row
from talkspot.result import rttm_text


def rows_about(rows: Iterable[Row], column: str, video: Path) -> list[Row]:
    """The rows that name `video` in `column`, or all of them if they name just one video."""

    @cache
    def loosely(name: str) -> str:
        return rttm_text(unicodedata.normalize("NFKC", name)).casefold().strip("_")

    wanted = {loosely(video.stem), loosely(video.name)}
    names: dict[str, None] = {}  # in order of first mention
    own: list[Row] = []
    first: list[Row] = []
    for row in rows:
        names[name := row.name(column)] = None
        if loosely(name) in wanted:
            own.append(row)
            if name != own[0].name(column):
                raise row.error(f"both {own[0].name(column)!r} and {name!r} could mean {video.name}; use one spelling")
        elif len(names) == 1:
            first.append(row)
    if len(names) > 1 and not own:
        one, another, *_ = names
        raise TalkspotError(
            f"{row.path}: covers {len(names)} videos, such as {one!r} and {another!r}, "
            f"and none is called {video.stem!r}; name the video after its {column}, or keep only its rows"
        )
    return own or first
