"""A tier per person, for ELAN and Praat."""

import mimetypes
import re
from pathlib import Path

from talkspot.clock import FRAME_RATE
from talkspot.result import Result
from talkspot.result.paths import relative_path

LABEL = "speech"  # Praat takes an interval without text for a gap


def write_eaf(result: Result, path: Path, folder: Path) -> None:
    """The link leads to the video from `folder`, where the file will be opened."""
    from pympi.Elan import Eaf, to_string

    eaf = Eaf(author="talkspot")
    eaf.remove_tier("default")
    video = result.source.path
    # ELAN takes a link as it stands, with no percent-decoding. If it leads nowhere, it tries the name beside the EAF.
    way = relative_path(video, folder) or video.name
    link = re.sub(r"[\x00-\x1f\ud800-\udfff]", "_", way if way.startswith("../") else f"./{way}")  # not in XML
    kind = mimetypes.guess_type(video.name)[0] or "video/*"
    eaf.add_linked_file(link, link, kind)
    for person in result.people:
        eaf.add_tier(person.name, part=person.name)
        for start, end in (person.turn_frames * 1000 // FRAME_RATE).tolist():
            eaf.add_annotation(person.name, start, end, LABEL)
    text = to_string(eaf)  # `to_file` would leave a .bak of the scratch file
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}', encoding="utf-8", newline="")


def write_textgrid(result: Result, path: Path) -> None:
    from praatio.textgrid import IntervalTier, Textgrid

    end = max(result.frames.stop / FRAME_RATE, result.source.duration or 0)
    grid = Textgrid(0, end)
    for person in result.people:
        turns = [(*times, LABEL) for times in (person.turn_frames / FRAME_RATE).tolist()]
        grid.addTier(IntervalTier(person.name, turns, 0, end))
    if not result.people:  # a TextGrid has at least one tier
        grid.addTier(IntervalTier("nobody", [], 0, end))
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)
