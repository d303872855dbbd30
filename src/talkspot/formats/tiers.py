"""A tier per person, for ELAN and Praat."""

import math
import mimetypes
import re
import unicodedata
import warnings
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.formats.rows import loosely
from talkspot.media.recording import Recording
from talkspot.result import Result
from talkspot.result.paths import relative_path
from talkspot.text_files import read_text
from talkspot.transcript.utterances import turn_texts

# Praat reads quoted text and free-standing numbers. All else is comment, so both layouts hold the same values.
_TEXTGRID_VALUE = re.compile(r'("(?:[^"]|"")*")|!.*|(?<![^\s=])([-+.\d]\S*)')
_FINGERPRINT = "talkspot-fingerprint"  # an EAF property, since videos often share a name
_OTHER_LENGTH = 1.0  # seconds by which a TextGrid may differ from its recording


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
    eaf.add_property(_FINGERPRINT, result.source.fingerprint)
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


def read_eaf(path: Path, source: Recording, video_id: str | None) -> dict[str, Array]:
    """Each tier's (R, 2) starts and ends in seconds. Dependent tiers, such as a translation, are left out."""
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
        slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in root.iter("TIME_SLOT")}
        tiers = [
            (tier.attrib["TIER_ID"], [_slot_times(note, slots) for note in tier.iter("ALIGNABLE_ANNOTATION")])
            for tier in root.iter("TIER")
            if not tier.get("PARENT_REF")
        ]
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise TalkspotError(f"{path}: is not a whole EAF file ({error}); save it again in ELAN") from error
    linked = [PureWindowsPath(media.get("MEDIA_URL", "")).stem for media in root.iter("MEDIA_DESCRIPTOR")]
    own = {loosely(name) for name in (video_id, *(file.stem for file in (source.path, *source.audio_files))) if name}
    if any(linked) and not own & {loosely(spelling) for name in linked for spelling in (name, unquote(name))}:
        raise TalkspotError(
            f"{path}: is about {linked[0]!r}, not {source.path.stem!r}; "
            "if the video goes by another name there, give it with --video-id"
        )
    own_print = root.findtext(f"HEADER/PROPERTY[@NAME='{_FINGERPRINT}']", "").strip()
    if own_print and own_print != source.fingerprint and not video_id:
        raise TalkspotError(
            f"{path}: was exported for another file than this {source.path.name}; "
            "if that is a copy of the same recording, give its name with --video-id"
        )
    return _checked(path, tiers)


def _slot_times(annotation: ElementTree.Element, slots: dict[str | None, str]) -> list[float]:
    return [int(slots[annotation.attrib[f"TIME_SLOT_REF{n}"]]) / 1000 for n in (1, 2)]


def read_textgrid(path: Path, source: Recording) -> dict[str, Array]:
    """Each interval tier's (R, 2) starts and ends in seconds, of the intervals that have text.

    praatio takes a file that was cut short for one with fewer turns, so it is not used here.
    """
    values = (text or number for text, number in _TEXTGRID_VALUE.findall(read_text(path)) if text or number)

    def take(*kinds: Callable[[str], Any]) -> list[Any]:
        return [kind(next(values)) for kind in kinds]

    tiers = []
    try:
        *_, end, tier_count = take(_unquoted, _unquoted, float, float, int)
        for _ in range(tier_count):
            kind, name, _, _, count = take(_unquoted, _unquoted, float, float, int)
            has_intervals = kind == "IntervalTier"
            entries = [take(*[float] * (1 + has_intervals), _unquoted) for _ in range(count)]
            tiers += [(name, [times for *times, text in entries if text.strip()])] if has_intervals else []
        if (more := next(values, None)) is not None:
            raise ValueError(f"{more[:40]} follows the last tier")
    except (StopIteration, ValueError) as error:
        cause = str(error) or "it ends early"
        raise TalkspotError(f"{path}: is not a whole TextGrid ({cause}); save it in Praat as a text file") from error
    if source.duration and abs(end - source.duration) > _OTHER_LENGTH:  # the only sign, as a TextGrid names no file
        lengths = f"it lasts {end:g} s, and {source.path.name} {source.duration:g} s"
        warnings.warn(f"{path}: may be about another recording, or only a part: {lengths}", stacklevel=1)
    return _checked(path, tiers)


def _unquoted(value: str) -> str:
    if not value.startswith('"'):
        raise ValueError(f"{value} stands where text should")
    return value[1:-1].replace('""', '"')


def _checked(path: Path, tiers: list[tuple[str, list[list[float]]]]) -> dict[str, Array]:
    """Praat lets tiers share a name, and those are joined."""
    spans: dict[str, list[list[float]]] = {}
    for name, own in tiers:
        for start, end in own:
            if not 0 <= start <= end < math.inf:
                raise TalkspotError(f"{path}: the tier {name!r} has a turn from {start:g} s to {end:g} s")
        spans.setdefault(unicodedata.normalize("NFC", name.strip()), []).extend(s for s in own if s[0] < s[1])
    return {name: np.reshape(own, (-1, 2)) for name, own in spans.items()}
