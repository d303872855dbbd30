"""The result that a save would replace: whether it may go, must be kept, or stands in the way."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.files import finish, replacing
from talkspot.media.recording import Recording
from talkspot.result.frames_csv import is_as_written
from talkspot.result.history import history_files
from talkspot.result.model import Result
from talkspot.result.outputs import RECORD, Record, digest
from talkspot.result.paths import names_only, without_paths
from talkspot.result.source import remember_source, source_to_json
from talkspot.result.storage import (
    BACKGROUND,
    FRAMES,
    GIVEN_FACES,
    OWN_FILES,
    RECEIPT,
    REPORT,
    RTTM,
    SUMMARY,
    VOICES,
    is_corrected,
    is_result,
    load,
    read_outline,
    write_json,
)
from talkspot.result.text import file_name

Views = Callable[[Result, Path], dict[str, str]]
"""Gives the text, by name, of the files that show a result in a folder and that `load` does not read."""


class Earlier:
    """What a folder holds now, which may be nothing, or a result that is damaged. If it is `loaded`, it is not read."""

    def __init__(self, folder: Path, loaded: Result | None = None) -> None:
        self.folder, self.outline, self._loaded = folder, loaded, loaded
        with suppress(TalkspotError):
            self.outline = loaded or read_outline(folder)[0]

    @cached_property
    def result(self) -> Result | None:
        with suppress(TalkspotError):
            return self._loaded or load(self.folder)
        return None

    @property
    def voices(self) -> list[Path]:
        """Where each person's separated voice would be."""
        if self.outline:
            return [self.folder / VOICES / f"{file_name(person)}.wav" for person in self.outline.people]
        return [path for path in self.folder.glob(f"{VOICES}/P*.wav") if path.stem[1:].isdigit()]

    @property
    def separated(self) -> list[Path]:
        return list(filter(Path.is_file, [*self.voices, self.folder / BACKGROUND]))

    def record(self, views: Views) -> Record:
        """The record of the folder's files."""
        file = self.folder / RECORD
        return Record(file, () if file.exists() else self._seemingly_untouched(views))

    def _seemingly_untouched(self, views: Views) -> Iterator[Path]:
        """0.1.0 kept no record, so its files are taken for talkspot's if they look it and agree with each other."""
        if not (result := self.result):
            return
        import soundfile

        signs: dict[str, Callable[[Path], bool]] = {
            SUMMARY: Path.is_file,
            GIVEN_FACES: lambda _: bool(result.given_faces),
            FRAMES: is_as_written,
            RTTM: lambda path: path.read_text("utf-8", "replace") == views(result, self.folder)[RTTM],
            REPORT: lambda path: " · talkspot</title>" in path.read_text("utf-8", "replace"),
        }
        yield from (path for name, holds in signs.items() if (path := self.folder / name).is_file() and holds(path))
        for path in self.separated:
            with suppress(soundfile.SoundFileError):
                yield from [path] if soundfile.info(os.fsencode(path)).subtype == "FLOAT" else []

    def check_source(self, source: Recording) -> None:
        """Refuse another recording's folder. A new file at the old place, or a stream's next run, may have it."""
        if not self.outline or (old := self.outline.source).fingerprint == source.fingerprint != "":
            return
        if source.duration is None and old.duration is None:  # streams have only a name
            is_same_place = old.path.name == source.path.name
        else:
            is_same_place = os.path.realpath(old.path) == os.path.realpath(source.path)
        if not is_same_place:
            raise TalkspotError(
                f"{self.folder}: holds the result of another recording, {old.path}; "
                "choose another folder, or replace it with --force"
            )

    def with_words(self, result: Result) -> Result:
        """A result that has not been transcribed takes over this one's words, if it is of the same sound."""
        old = self.outline
        if not old or result.words or result.transcription or not is_same_sound(old, result):
            return result
        return replace(result, words=old.words, transcription=old.transcription)

    def voice_plan(self, result: Result) -> dict[str, str | None]:
        """What becomes of the separated voices: they follow a new name, and go when the turns change."""
        voices, names = self.folder / VOICES, [path.name for path in self.voices]
        if not is_result(self.folder) or not any(path.is_file() for path in self.voices):
            return {}
        if not self.result or _speech(self.result) != _speech(result):
            return {name: None for name in names if (voices / name).exists()}
        moves = zip(names, (f"{file_name(person)}.wav" for person in result.people), strict=True)
        plan = {old: new for old, new in moves if old != new and (voices / old).exists()}
        for new in plan.values():
            if (voices / new).exists() and not any((voices / new).samefile(voices / old) for old in plan):
                raise TalkspotError(f"{voices / new}: a renamed voice would replace this file; move it away first")
        return dict(plan)

    def reason_to_keep(
        self, result: Result, record: Record, plan: dict[str, str | None], force: bool, undone: bool
    ) -> str | None:
        """What would be lost if `result` took this one's place. Even `force` keeps names and corrections.

        What is `undone` is not lost, since it can be done again.
        """
        replaced = [self.folder / name for name in OWN_FILES if name != GIVEN_FACES or result.given_faces]
        deleted = self.separated if None in plan.values() else []
        changed = [] if force else [path for path in (*replaced, *deleted) if not record.may_replace(path)]
        for link in filter(Path.is_symlink, set(changed) & set(replaced)):
            raise TalkspotError(f"{link}: links to a file that is not as talkspot wrote it; replace that with --force")
        if is_corrected(self.folder) and not self.led_to(result):
            return "the earlier result held your names or corrections, which this one lacks"
        if changed:
            return f"the earlier result held changes to {', '.join(path.name for path in changed)}"
        if self.outline and self.outline.has_fixed_words and not (result.has_fixed_words or undone):
            return "the earlier result held words that you fixed, which this one lacks"
        if force or undone or not is_result(self.folder):
            return None
        if not self.outline:
            return "the earlier result cannot be read"
        if loss := _lost_words(self.outline, result):
            return loss
        is_same = self.outline.source.fingerprint == result.source.fingerprint != "" or self.led_to(result)
        return None if is_same else "the earlier result is of another recording"

    def led_to(self, result: Result) -> bool:
        """Whether `result` is this one, or was made from it."""
        return self.result is not None and self.result.revision in (*result.history, result.revision)

    def copy_into(self, scratch: Path, record: Record, views: Views) -> str:
        """Copy the result in among the new files, so that one step keeps and replaces it. Returns the copy's name."""
        names = (f"{'corrected' if is_corrected(self.folder) else 'earlier'}-{n}.talkspot" for n in count(1))
        name = next(name for name in names if not os.path.lexists(self.folder / name))
        own = filter(Path.is_file, (self.folder / file for file in OWN_FILES))
        for path in (*own, *self.separated, *history_files(self.folder)):
            copy = scratch / name / path.relative_to(self.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            finish(shutil.copyfile(path, copy), path)
        self.rewrite_paths(scratch / name, self.folder / name, record, views)
        return name

    def rewrite_paths(self, copy: Path, home: Path, record: Record, views: Views, video: Path | None = None) -> None:
        """Make a copy of this result lead from `home` to its video, or to `video`, with no absolute path."""
        untouched = [path for path in (copy / SUMMARY, copy / REPORT) if record.may_replace(path)]
        if old := self.result or self.outline:
            new = replace(without_paths(old), source=replace(old.source, path=video or old.source.path))
            remember_source(new.source)
            paths = {"source": source_to_json(new, home), "settings": new.settings, "warnings": new.warnings}
            with replacing(copy / SUMMARY) as scratch:
                write_json(json.loads((copy / SUMMARY).read_bytes()) | paths, scratch)
            if self.result and copy / REPORT in untouched:
                write_views({REPORT: views(new, home)[REPORT]}, copy)
        Record(copy / RECORD).add([*record.digests, *map(digest, filter(Path.is_file, untouched))])


def write_views(texts: dict[str, str], into: Path) -> None:
    for name, text in texts.items():
        with replacing(into / name) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="replace", newline="")


def remove_old_paths(folder: Path, views: Views) -> None:
    """0.1.0 also wrote absolute paths into the results that it kept inside a folder, and into a batch's receipt."""
    for kept in folder.glob("corrected-*.talkspot"):
        if not (kept / RECORD).exists() and (earlier := Earlier(kept)).outline:
            earlier.rewrite_paths(kept, kept, earlier.record(views), views)
    with suppress(FileNotFoundError, ValueError):
        if (receipt := json.loads((folder / RECEIPT).read_bytes())) != names_only(receipt):
            with replacing(folder / RECEIPT) as scratch:
                write_json(names_only(receipt), scratch)


def is_same_sound(a: Result, b: Result) -> bool:
    sounds = [(r.source.fingerprint, r.source.audio_track, r.source.audio_offset, r.audio_fingerprints) for r in (a, b)]
    return bool(a.source.fingerprint) and sounds[0] == sounds[1]


def _lost_words(old: Result, new: Result) -> str | None:
    if old.words and not new.words:
        return "the earlier result held words, which this one lacks"
    old_file, new_file = (result.transcription and result.transcription.file for result in (old, new))
    return f"the earlier result held your transcript {old_file}" if old_file and old_file != new_file else None


def _speech(result: Result) -> object:
    """All that the separated voices depend on, wherever the files lie."""
    sound = replace(result.source, path=Path(), audio_files=tuple(Path(f.name) for f in result.source.audio_files))
    return sound, result.audio_fingerprints, result.frames, [person.turn_frames.tolist() for person in result.people]
