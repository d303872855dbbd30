"""Reading who speaks when from any of the formats that hold turns."""

import re
from collections.abc import Collection
from pathlib import Path

from talkspot.arrays import Array
from talkspot.errors import TalkspotError
from talkspot.formats.rttm import read_rttm
from talkspot.formats.tiers import read_eaf, read_textgrid
from talkspot.formats.turn_table import read_turn_table
from talkspot.media.recording import Recording
from talkspot.text_files import read_text

_SIGNS = {
    "eaf": r"<annotation_document\b",
    "textgrid": r'^\s*file type\s*=\s*"ootextfile',
    "rttm": r"^\s*(speaker|spkr-info)\s.*<na>",
    "table": r"^(?=.*\bperson\b)(?=.*\bstart\b)(?=.*\bend\b)",
}


def turn_format(path: Path) -> str | None:
    """By the file's suffix, or else by how it begins. None if it holds no turns."""
    if (suffix := path.suffix.lower()[1:]) in _SIGNS:
        return suffix
    top = read_text(path)[:4000].lower()
    return next((name for name, sign in _SIGNS.items() if re.search(sign, top, re.MULTILINE)), None)


def read_turns(path: Path, source: Recording, video_id: str | None, skip: Collection[str]) -> dict[str, Array]:
    """Each tier's (R, 2) starts and ends in seconds, in the file's order."""
    match turn_format(path):
        case "eaf":
            tiers = read_eaf(path, source, video_id)
        case "textgrid":
            tiers = read_textgrid(path, source)
        case "rttm":
            tiers = read_rttm(path, source.path, video_id)
        case "table":
            tiers = read_turn_table(path, source.path, video_id)
        case _:
            raise TalkspotError(f"{path}: is not EAF, TextGrid, RTTM, or a table with the columns person, start, end")
    for name in skip:
        if name not in tiers:
            raise TalkspotError(f"{path}: has no tier {name!r} to skip; it has {', '.join(map(repr, tiers))}")
    return {name: spans for name, spans in tiers.items() if name not in skip}
