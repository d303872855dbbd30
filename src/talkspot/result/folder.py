"""Saving a result folder, all or nothing.

The new files are written to a scratch folder inside it. One rename makes that folder `.incoming`, and from then on the
new result counts: its files are moved over the old ones, and if that is cut off, `load` reads them where they are and
the next save finishes the move. Nothing else in the folder is touched.
"""

import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from talkspot.errors import TalkspotError
from talkspot.result.model import Result
from talkspot.result.storage import (
    BACKGROUND,
    INCOMING,
    OWN_FILES,
    REPORT,
    VOICES,
    is_corrected,
    is_result,
    load,
    write_data,
)
from talkspot.result.text import file_name

Views = Callable[[Result, Path], dict[str, str]]
"""Gives the text, by name, of the files that show a result in a folder and that `load` does not read."""

_SCRATCH = ".saving-"
_VOICE_PLAN = "voices.json"  # in the incoming folder: old file name -> new one, or null to delete
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # what file managers leave in a folder that looks empty


def check_destination(folder: Path | str) -> None:
    """Raise now if `save` would refuse this folder later. Creates nothing."""
    folder = Path(folder)
    with _writing(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise TalkspotError(f"{folder}: cannot be written: {'it' if nearest == folder else nearest} is no folder")
        if nearest == folder and not is_result(folder) and not _is_empty(folder):
            raise TalkspotError(f"{folder}: is not empty and not a talkspot result; choose another folder")
        tempfile.TemporaryFile(dir=nearest, prefix=_SCRATCH).close()


def _is_empty(folder: Path) -> bool:
    return all(path.name in _CLUTTER or path.name.startswith(_SCRATCH) for path in folder.iterdir())


def store(result: Result, folder: Path, views: Views) -> Result:
    """Write the result in place of any earlier one, and return it as saved."""
    check_destination(folder)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _move_in(folder)
        for abandoned in folder.glob(f"{_SCRATCH}*/"):
            # Renamed first: should another save still be writing there, it fails and cannot commit half a result.
            shutil.rmtree(abandoned.rename(_scratch(folder)))
        scratch = _scratch(folder)
        scratch.mkdir()
        try:
            if is_corrected(folder) and not result.corrected:
                result = replace(result, warnings=(*result.warnings, _keep_corrected(folder, scratch, views)))
            write_data(result, scratch, folder)
            _write_views(views(result, folder), scratch)
            (scratch / _VOICE_PLAN).write_text(json.dumps(_voice_plan(result, folder)))
            for path in filter(Path.is_file, scratch.rglob("*")):
                with path.open("r+b") as written:
                    os.fsync(written.fileno())
            (scratch / VOICES).mkdir()
            scratch.rename(folder / INCOMING)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        _move_in(folder)
    return result


def _keep_corrected(folder: Path, scratch: Path, views: Views) -> str:
    """Copy the folder's result in among the new files, so that it is kept in the same step that replaces it."""
    name = next(name for n in count(1) if not os.path.lexists(folder / (name := f"corrected-{n}.talkspot")))
    (scratch / name).mkdir()
    for file in OWN_FILES:
        if (folder / file).exists():
            shutil.copyfile(folder / file, scratch / name / file)
    with suppress(TalkspotError):  # the page's way to the video is now one step longer
        _write_views({REPORT: views(load(folder), folder / name)[REPORT]}, scratch / name)
    return f"the earlier result held your names or corrections, which this one lacks; it is kept in {folder / name}"


def _write_views(texts: dict[str, str], into: Path) -> None:
    for name, text in texts.items():
        (into / name).write_text(text, encoding="utf-8", errors="replace", newline="")


def _scratch(folder: Path) -> Path:
    return folder / f"{_SCRATCH}{secrets.token_hex(4)}"


def _voice_plan(result: Result, folder: Path) -> dict[str, str | None]:
    """What becomes of the separated voices: they follow a new name, and go when the turns change."""
    voices = folder / VOICES
    if not voices.is_dir():
        return {}
    try:
        earlier = load(folder)
    except TalkspotError:
        return {path.name: None for path in voices.glob("P*.wav") if path.stem[1:].isdigit()}
    names = [f"{file_name(person)}.wav" for person in earlier.people]
    if not _same_speech(earlier, result):
        return {name: None for name in names if (voices / name).exists()}
    moves = zip(names, (f"{file_name(person)}.wav" for person in result.people), strict=True)
    plan = {old: new for old, new in moves if old != new and (voices / old).exists()}
    for new in plan.values():
        if (voices / new).exists() and not any((voices / new).samefile(voices / old) for old in plan):
            raise TalkspotError(f"{voices / new}: a renamed voice would replace this file; move it away first")
    return dict(plan)


def _same_speech(a: Result, b: Result) -> bool:
    def sound(result: Result) -> tuple[object, ...]:
        source = result.source
        return source.fingerprint, source.audio_track, source.audio_files, source.audio_offset, result.frames

    return (
        sound(a) == sound(b)
        and len(a.people) == len(b.people)
        and all(np.array_equal(p.turn_frames, q.turn_frames) for p, q in zip(a.people, b.people, strict=True))
    )


def _move_in(folder: Path) -> None:
    """Move an incoming result into place. It may be cut off at any step and run again."""
    incoming = folder / INCOMING
    if not incoming.exists():
        return
    if (plan := incoming / _VOICE_PLAN).exists():
        # Renamed voices make a stop in the incoming folder, since two people may swap names.
        for old, new in json.loads(plan.read_text()).items():
            if not new:
                (folder / BACKGROUND).unlink(missing_ok=True)  # it is what those voices left of the sound
            voice = folder / VOICES / Path(old).name
            if new and voice.exists():
                voice.replace(incoming / VOICES / Path(new).name)
            voice.unlink(missing_ok=True)
        plan.unlink()
    for path in [*incoming.glob("*.*"), *incoming.glob(f"{VOICES}/*")]:
        path.replace(folder / path.relative_to(incoming))
    shutil.rmtree(incoming)
    with suppress(OSError):  # it stays if anything is left in it
        (folder / VOICES).rmdir()


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TalkspotError(f"{folder}: cannot be written: {error.strerror or error}") from error
