"""A tier per person, for ELAN and Praat."""

import mimetypes
import re
from pathlib import Path

from talkspot.clock import FRAME_RATE
from talkspot.result import Result
from talkspot.result.paths import relative_path
from talkspot.transcript.utterances import turn_texts


def _intervals(result: Result) -> dict[str, list[tuple[float, float, str]]]:
    """Each person's turns with their words. Praat takes an interval without text for a gap, so all have some."""
    texts, wordless = turn_texts(result), "[speech]" if result.words else "speech"
    return {
        person.name: [(t.start, t.end, texts.get(t, wordless)) for t in result.turns if t.person == person.name]
        for person in result.people
    }


def write_eaf(result: Result, path: Path, folder: Path) -> None:
    """The link leads to the video from `folder`, where the file will be opened."""
    from pympi.Elan import Eaf, to_string

    eaf = Eaf(author="talkspot")
    eaf.remove_tier("default")
    video = result.source.path
    # ELAN takes a link as it stands, with no percent-decoding. If it leads nowhere, it tries the name beside the EAF.
    way = relative_path(video, folder) or video.name
    link = re.sub(r"[\x00-\x1f\ud800-\udfff]", "_", way if way.startswith("../") else f"./{way}")  # not in XML
    kind = mimetypes.guess_type(video.name)[0] or ("video/*" if result.source.has_picture else "audio/*")
    eaf.add_linked_file(link, link, kind)
    for name, intervals in _intervals(result).items():
        eaf.add_tier(name, part=name)
        for start, end, words in intervals:
            eaf.add_annotation(name, round(1000 * start), round(1000 * end), words)
    text = to_string(eaf)  # `to_file` would leave a .bak of the scratch file
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}', encoding="utf-8", newline="")


def write_textgrid(result: Result, path: Path) -> None:
    from praatio.textgrid import IntervalTier, Textgrid

    end = max(result.frames.stop / FRAME_RATE, result.source.duration or 0)
    grid = Textgrid(0, end)
    for name, intervals in _intervals(result).items():
        grid.addTier(IntervalTier(name, intervals, 0, end))
    if not result.people:  # a TextGrid has at least one tier
        grid.addTier(IntervalTier("nobody", [], 0, end))
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)
