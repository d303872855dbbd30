"""clips.csv, and the journal from which it is written."""

import csv
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path

from talkspot.files import write_errors
from talkspot.result import csv_text

TABLE = "clips.csv"
JOURNAL = ".clips"  # a line of JSON for each change, so that a run that is killed loses no finished clip


@dataclass(frozen=True)
class Clip:
    """A row of clips.csv."""

    file: str  # relative to the folder, with forward slashes
    source: str  # the video's file name
    person: str
    start: float  # seconds in the source's picture
    end: float
    sound_offset: float  # seconds by which the source's sound was late; in the clip it is not
    face_size: float  # the median height of the face in the source, in pixels
    yaw: float | None  # degrees; None where no face mesh fits
    pitch: float | None
    roll: float | None
    words: str
    sync: float | None  # from 0 to 1, that these lips make this sound


class ClipTable:
    """The clips whose files are in a folder."""

    def __init__(self, folder: Path) -> None:
        self._journal, entries = folder / JOURNAL, {}
        with suppress(FileNotFoundError):
            for line in self._journal.read_text().splitlines():
                with suppress(ValueError):  # cut short by a crash
                    entry = json.loads(line)
                    entries[entry["file"]] = entry
        listed = (Clip(**entry) for entry in entries.values() if entry.keys() != {"file"})
        self.clips = {clip.file: clip for clip in listed if (folder / clip.file).is_file()}

    def put(self, clips: Iterable[Clip]) -> None:
        changed = [clip for clip in clips if self.clips.get(clip.file) != clip]
        self._append([asdict(clip) for clip in changed])
        self.clips.update((clip.file, clip) for clip in changed)

    def drop(self, files: Iterable[str]) -> None:
        self._append([{"file": self.clips.pop(file).file} for file in files])

    def rows(self) -> list[Clip]:
        return sorted(self.clips.values(), key=lambda clip: (clip.file.partition("/")[0], clip.start))

    def write(self, path: Path) -> None:
        cells = ([csv_text(cell) if isinstance(cell, str) else cell for cell in astuple(row)] for row in self.rows())
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([[field.name for field in fields(Clip)], *cells])

    def _append(self, entries: list[dict[str, object]]) -> None:
        if entries:
            with write_errors(self._journal), self._journal.open("a") as file:
                file.writelines(f"\n{json.dumps(entry)}" for entry in entries)
