"""A tier per person, for ELAN and Praat."""

import mimetypes
from pathlib import Path
from urllib.parse import quote

from talkspot.clock import FRAME_RATE
from talkspot.result import Result
from talkspot.result.source import relative_path

LABEL = "speech"  # Praat takes an interval without text for a gap


def write_eaf(result: Result, path: Path) -> None:
    from pympi.Elan import Eaf

    eaf = Eaf(author="talkspot")
    eaf.remove_tier("default")
    video, relative = result.source.path, relative_path(result.source.path, path.parent)
    kind = mimetypes.guess_type(video.name)[0] or "video/*"
    eaf.add_linked_file(video.as_uri(), relative and quote(f"./{relative}", errors="surrogateescape"), kind)
    for person in result.people:
        eaf.add_tier(person.name, part=person.name)
        for start, end in (person.turn_frames * 1000 // FRAME_RATE).tolist():
            eaf.add_annotation(person.name, start, end, LABEL)
    eaf.to_file(str(path))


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
