"""The files of a result folder, and reading them back."""

import base64
import csv
import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from talkspot import __version__
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.lens import check_fov
from talkspot.result.blocks import Blocks
from talkspot.result.frames_csv import read_frames, write_frames
from talkspot.result.model import CueUse, Person, Result
from talkspot.result.source import source_from_json, source_to_json, typed
from talkspot.result.text import check_distinct
from talkspot.result.words import Transcription, Word

FORMAT = "talkspot-result"
FORMAT_VERSION = 1

SUMMARY, FRAMES, RTTM, REPORT, VOICES = "result.json", "frames.csv", "speakers.rttm", "report.html", "voices"
GIVEN_FACES, BACKGROUND = "given_faces.csv", "background.wav"
RECEIPT = ".batch.json"  # what `batch` made the result from
OWN_FILES = SUMMARY, FRAMES, RTTM, REPORT, GIVEN_FACES
INCOMING = ".incoming"  # a complete new result whose files are being moved into place


def stored(folder: Path, name: str) -> Path:
    """Where one of a result's files is, even if the last save was cut off while moving them."""
    incoming = folder / INCOMING / name
    return incoming if incoming.exists() else folder / name


def is_result(folder: Path) -> bool:
    """Whether talkspot saved a result here."""
    return _mentions(folder, f'"{FORMAT}"')


def is_corrected(folder: Path) -> bool:
    """Whether the result here has been corrected."""
    return _mentions(folder, r'"corrected":\s*true')


def _mentions(folder: Path, pattern: str) -> bool:
    """The summary is not parsed, so a damaged or newer one counts too."""
    with reading(path := stored(folder, SUMMARY)):
        return path.is_file() and bool(re.search(pattern.encode(), path.read_bytes()))


def write_data(result: Result, into: Path, folder: Path, blocks: Blocks) -> None:
    """Write the files that `load` reads to `into`, as it should read once it has been moved to `folder`."""
    write_json(summary(result, folder), into / SUMMARY)
    write_frames(result, into / FRAMES, blocks)
    if result.given_faces:
        (into / GIVEN_FACES).write_bytes(result.given_faces.encode())


def write_json(data: Any, path: Path) -> None:
    """A file name may hold bytes that are not text, and a transcript half a surrogate pair. Both stay escapes."""
    words = data["words"] if isinstance(data, dict) and isinstance(data.get("words"), list) else []
    text = json.dumps(data | {"words": []} if words else data, indent=1, ensure_ascii=False, default=_plain)
    if words:  # a line each, since indenting them takes three times as long
        lines = ",\n  ".join(map(json.JSONEncoder(ensure_ascii=False, default=_plain).encode, words))
        text = text.replace('\n "words": []', f'\n "words": [\n  {lines}\n ]')
    path.write_text(text + "\n", encoding="utf-8", errors="backslashreplace", newline="")


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def summary(result: Result, folder: Path) -> dict[str, Any]:
    """The content of result.json."""
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "talkspot_version": __version__,
        "source": source_to_json(result, folder),
        **_span(result.frames),
        "settings": result.settings,
        "cues": {name: asdict(use) for name, use in result.cues.items()},
        "sound_offset": result.sound_offset,
        "warnings": result.warnings,
        "given_faces": bool(result.given_faces),
        "corrected": result.corrected,
        "people": [
            {
                "id": person.id,
                "name": person.name,
                **_span(person.frames),
                "seen": bool(person.seen.any()),
                "talk_time": person.talk_time,
                "portrait": base64.b64encode(person.portrait).decode() if person.portrait else None,
            }
            for person in result.people
        ],
        "turns": [vars(turn) for turn in result.turns],
        "shots": [_span(shot) for shot in result.shot_frames],
        "transcription": result.transcription and asdict(result.transcription),
        "words": [
            {key: value for key, value in vars(word).items() if value is not None and value is not False}
            for word in result.words
        ],
    }


def _span(frames: range) -> dict[str, float]:
    return {"start": frames.start / FRAME_RATE, "end": frames.stop / FRAME_RATE}


def _frames(span: dict[str, float]) -> range:
    return range(frames_in(span["start"]), frames_in(span["end"]))


def load(folder: Path | str) -> Result:
    """Read the result that `talkspot analyze` or `talkspot.save` wrote to `folder`.

    Raises TalkspotError if the folder is damaged or has a newer format. The video need not be there.
    """
    folder = Path(folder)
    outline, lengths = read_outline(folder)
    with reading(path := stored(folder, FRAMES)):
        result = replace(outline, people=read_frames(path, outline.people, lengths))
    return replace(result, history=(result.revision,))


def read_outline(folder: Path) -> tuple[Result, list[int]]:
    """What result.json says: a Result whose people have no rows yet, and how many each should have."""
    with reading(folder):
        if not (path := stored(folder, SUMMARY)).is_file():
            cause = f"it has no {SUMMARY}" if folder.is_dir() else "there is no such folder"
            raise TalkspotError(f"{folder}: not a talkspot result: {cause}")
    with reading(path):
        data = json.loads(path.read_bytes())
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise TalkspotError(f"{folder}: not a talkspot result: its {SUMMARY} is some other program's")
        if data["format_version"] > FORMAT_VERSION:
            raise TalkspotError(
                f"{path}: has format {data['format_version']}, and this talkspot reads up to format {FORMAT_VERSION}; "
                "upgrade talkspot"
            )
        frames, spans = _frames(data), [_frames(entry) for entry in data["people"]]
        if any(span.start < frames.start or span.stop > frames.stop for span in spans):
            raise ValueError("someone is present outside the analysed time")
        outline = Result(
            source=source_from_json(data["source"], folder),
            frames=frames,
            people=tuple(_person(entry) for entry in data["people"]),
            cuts=tuple(_frames(shot).start for shot in data["shots"][1:]),
            settings=dict(data["settings"]),
            cues={name: CueUse(bool(use["used"]), str(use["note"])) for name, use in data["cues"].items()},
            sound_offset=None if data["sound_offset"] is None else float(data["sound_offset"]),
            warnings=tuple(map(str, data["warnings"])),
            given_faces=stored(folder, GIVEN_FACES).read_bytes().decode() if data["given_faces"] else "",
            corrected=bool(data.get("corrected")),
            audio_fingerprints=tuple(map(str, data["source"].get("audio_fingerprints", ()))),
            words=tuple(map(word_from_json, data.get("words", ()))),
            transcription=typed(data.get("transcription"), Transcription | None),
        )
        if outline.fov is not None:
            check_fov(outline.fov)
        check_distinct([person.name for person in outline.people])
        return outline, [len(span) for span in spans]


def _person(entry: dict[str, Any]) -> Person:
    if not re.fullmatch(r"\w+", entry["id"]) or len(entry["name"].splitlines()) != 1:
        raise ValueError(f"{entry['id']!r} ({entry['name']!r}) is not a person's id and name")
    portrait = base64.b64decode(entry["portrait"], validate=True) if entry["portrait"] else None
    return Person.absent(entry["id"], entry["name"], _frames(entry).start, portrait)


def word_from_json(entry: dict[str, Any]) -> Word:
    word: Word = typed(entry, Word)
    if not 0 <= word.start <= word.end < math.inf:
        raise ValueError(f"the word {word.text!r} cannot last from {word.start} to {word.end} s")
    return replace(word, text=" ".join(word.text.split()))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TalkspotError(f"{path}: cannot be read: {error.strerror or error}") from error
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, csv.Error, BadZipFile) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise TalkspotError(f"{path}: is damaged ({cause}); undo the change or analyse the video again") from error
