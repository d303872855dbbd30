"""From results to a folder of face clips and its table."""

import csv
import json
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, fields, replace
from pathlib import Path

import numpy as np

from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.files import write_errors
from talkspot.models import Networks
from talkspot.pipeline.clips.filming import film
from talkspot.pipeline.clips.solos import Solo, solos
from talkspot.pipeline.options import Options
from talkspot.pipeline.threads import single_threaded_libraries
from talkspot.progress import Progress, silent
from talkspot.result import Result, Word, csv_text, file_name, joined, load, locate_source
from talkspot.result.outputs import RECORD, Outputs, Record, check_named, digest
from talkspot.transcript import attributed

TABLE = "clips.csv"
JOURNAL = ".clips"  # a line of JSON for each finished clip, so that a run that is killed loses none
MIN_SYNC = 0.5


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


def clips(
    results: Result | Path | str | Sequence[Result | Path | str],
    folder: Path | str,
    *,
    person: str | None = None,
    min_seconds: float = 1.0,
    min_sync: float = MIN_SYNC,
    video: Path | str | None = None,
    models: Path | str | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
) -> list[Clip]:
    """Write a square face clip for each run in which one visible person speaks alone. Returns the rows of clips.csv.

    Clips that are in the folder already are kept, and stay in the table.

    Args:
        results: Results, or their folders.
        folder: Where the clips and clips.csv go.
        person: The id or name of the one person to make clips of.
        min_seconds: The shortest clip to make.
        min_sync: The least lip-sync confidence, from 0 to 1.
        video: The new place of the source, if there is one result and it has moved.
        models: The networks' folder.
        threads: The most threads to use.
        force: Replace a table or clip that was changed, or that talkspot did not write.
        progress: Called with the stage's name, how much of it is done, and its total.
        warn: Called with each warning.
    """
    given, folder = [results] if isinstance(results, Result | Path | str) else list(results), Path(folder)
    threads = Options(threads=threads).thread_count
    if not 0 <= min_sync <= 1:
        raise TalkspotError(f"--min-sync is a confidence from 0 to 1, not {min_sync:g}")
    if not min_seconds > 0:
        raise TalkspotError(f"--min-seconds must be more than 0, not {min_seconds:g}")
    if video and len(given) != 1:
        raise TalkspotError(f"{video}: --video is the place of one result's source, and there are {len(given)}")
    check_named(folder)
    outputs = Outputs(Record(folder / RECORD), force)
    outputs.check(folder / TABLE)

    def loaded() -> Iterator[Result]:
        """One at a time, since a data set's results need not fit in memory."""
        return (result if isinstance(result, Result) else load(result) for result in given)

    def is_chosen(solo: Solo) -> bool:
        return person in (None, solo.person.id, solo.person.name) and len(solo.frames) / FRAME_RATE >= min_seconds

    names = {
        name
        for result in loaded()
        for someone in _checked(result, min_sync).people
        for name in (someone.id, someone.name)
    }
    if person is not None and person not in names:
        raise TalkspotError(f"no person is called {person!r} in any of the results")

    table, networks = _read_journal(folder), Networks(Path(models) if models else None, progress=progress)
    try:
        with single_threaded_libraries():
            for result in loaded():
                rows = _rows(result, table)
                _forget_outdated(result, [row for _, row in rows], folder, table, warn)
                _note(folder, table, *(row for _, row in rows if row.file in table))
                chosen = [(solo, row) for solo, row in rows if is_chosen(solo) and row.file not in table]
                missing = [(solo, row) for solo, row in chosen if (row.sync or 0) >= min_sync]
                if len(missing) < len(chosen):
                    count = f"{len(chosen) - len(missing)} of its runs"
                    warn(f"{result.source.path.name}: --min-sync {min_sync:g} leaves out {count}")
                if not missing:
                    continue
                source = locate_source(result, Path(video) if video else None)
                jobs = [(solo, folder / row.file) for solo, row in missing]
                for _, path in jobs:
                    replace(outputs, inputs=(source.path,)).check(path)
                poses = film(source, jobs, networks, max(1, threads - 1), warn)
                for done, ((_, row), pose) in enumerate(zip(missing, poses, strict=True), 1):
                    outputs.record.add([digest(folder / row.file)])
                    _note(folder, table, replace(row, yaw=pose[0], pitch=pose[1], roll=pose[2]) if pose else row)
                    progress(source.path.name, done, len(jobs))
    finally:
        listed = sorted(table.values(), key=lambda clip: (clip.file.partition("/")[0], clip.start))
        with outputs.writing(folder / TABLE) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            cells = ([csv_text(cell) if isinstance(cell, str) else cell for cell in astuple(clip)] for clip in listed)
            csv.writer(file, lineterminator="\n").writerows([[field.name for field in fields(Clip)], *cells])
    return listed


def _checked(result: Result, min_sync: float) -> Result:
    name = result.source.path.name
    if not result.source.has_picture:
        raise TalkspotError(f"{name}: has no picture, so there are no faces to make clips of")
    if min_sync and "synchrony" in result.settings.get("without", ()):
        raise TalkspotError(f"{name}: was analysed without synchrony; analyse it again, or give --min-sync 0")
    return result


def _subfolder(result: Result) -> str:
    """Videos often share a name, so each has a part of its fingerprint too."""
    stem = "".join(letter if letter.isalnum() else "_" for letter in result.source.path.stem[:40])
    return f"{stem}-{result.source.fingerprint[:8]}"


def _rows(result: Result, table: dict[str, Clip]) -> list[tuple[Solo, Clip]]:
    """A row for each run, with the pose that the table has for it."""
    spoken: dict[str | None, list[Word]] = {}
    for utterance in attributed(result):
        spoken.setdefault(utterance.speaker, []).extend(utterance.words)
    rows = []
    for solo in solos(result):
        start, end, words = (
            solo.frames.start / FRAME_RATE,
            solo.frames.stop / FRAME_RATE,
            spoken.get(solo.person.name, []),
        )
        # A recogniser's words swallow the pause before them, so a word is placed by its second half.
        first, stop = (
            bisect_left(words, t + solo.offset, key=lambda w: (w.start + 3 * w.end) / 4) for t in (start, end)
        )
        file = (
            f"{_subfolder(result)}/{file_name(replace(solo.person, name=solo.person.id))}-{start:08.2f}-{end:08.2f}.mp4"
        )
        size = round(float(np.median(solo.boxes[:, 3] - solo.boxes[:, 1])), 1)
        pose = (known.yaw, known.pitch, known.roll) if (known := table.get(file)) else (None, None, None)
        names = result.source.path.name, solo.person.name
        rows.append(
            (solo, Clip(file, *names, start, end, solo.offset, size, *pose, joined(words[first:stop]), solo.sync))
        )
    return rows


def _forget_outdated(
    result: Result, rows: Sequence[Clip], folder: Path, table: dict[str, Clip], warn: Callable[[str], None]
) -> None:
    """Take out of the table the clips that a correction or a new analysis has done away with."""
    current, own = {row.file for row in rows}, f"{_subfolder(result)}/"
    outdated = [
        file
        for file, clip in table.items()
        if file.startswith(own) and file not in current and round(clip.start * FRAME_RATE) in result.frames
    ]
    if outdated:
        _append(folder, [{"file": table.pop(file).file} for file in outdated])
        warn(f"{folder / own}: {len(outdated)} clips no longer agree with the result, and are left out of {TABLE}")


def _read_journal(folder: Path) -> dict[str, Clip]:
    """The latest row of each clip whose file is still there."""
    entries = {}
    with suppress(FileNotFoundError):
        for line in (folder / JOURNAL).read_text().splitlines():
            with suppress(ValueError):  # cut short by a crash
                entry = json.loads(line)
                entries[entry["file"]] = entry
    return {file: Clip(**entry) for file, entry in entries.items() if len(entry) > 1 and (folder / file).is_file()}


def _note(folder: Path, table: dict[str, Clip], *rows: Clip) -> None:
    if changed := [row for row in rows if table.get(row.file) != row]:
        _append(folder, [asdict(row) for row in changed])
        table.update((row.file, row) for row in changed)


def _append(folder: Path, entries: Sequence[dict[str, object]]) -> None:
    with write_errors(folder / JOURNAL), (folder / JOURNAL).open("a") as file:
        file.writelines(f"\n{json.dumps(entry)}" for entry in entries)
