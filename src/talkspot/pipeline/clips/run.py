"""From results to a folder of face clips and its table."""

import hashlib
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from talkspot.clock import FRAME_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.models import Networks
from talkspot.pipeline.clips.filming import film
from talkspot.pipeline.clips.solos import Solo, solos
from talkspot.pipeline.clips.table import TABLE, Clip, ClipTable
from talkspot.pipeline.corpus import Results, gather
from talkspot.pipeline.options import Options
from talkspot.pipeline.threads import single_threaded_libraries
from talkspot.progress import Progress, silent
from talkspot.result import Result, Word, file_name, joined, load, locate_source
from talkspot.result.outputs import RECORD, Outputs, Record, check_named, digest
from talkspot.transcript import attributed

MIN_SYNC = 0.5


def clips(
    results: Results,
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
        results: Results, their folders, or folders that hold result folders, such as a batch's root.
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
    given, folder = list(gather(results, warn).values()), Path(folder)
    thread_count = Options(threads=threads).thread_count
    if not 0 <= min_sync <= 1:
        raise TalkspotError(f"--min-sync is a confidence from 0 to 1, not {min_sync:g}")
    if not min_seconds > 0:
        raise TalkspotError(f"--min-seconds must be more than 0, not {min_seconds:g}")
    if video and len(given) != 1:
        raise TalkspotError(f"{video}: --video is the place of one result's source, and there are {len(given)}")
    check_named(folder)
    if folder.exists() and not folder.is_dir():
        raise TalkspotError(f"{folder}: is a file; name a folder")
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
        for someone in _checked(result, min_sync, alone=len(given) == 1).people
        for name in (someone.id, someone.name)
    }
    if person is not None and person not in names:
        raise TalkspotError(f"no person is called {person!r} in any of the results")

    def make(result: Result, missing: list[tuple[Solo, Clip]]) -> None:
        source = locate_source(result, Path(video) if video else None)
        jobs = [(solo, folder / row.file) for solo, row in missing]
        for _, path in jobs:
            replace(outputs, inputs=(source.path,)).check(path)
        poses = film(source, jobs, networks, max(1, thread_count - 1), warn)
        for done, ((_, row), pose) in enumerate(zip(missing, poses, strict=True), 1):
            outputs.record.add([digest(folder / row.file)])
            table.put([replace(row, yaw=pose[0], pitch=pose[1], roll=pose[2]) if pose else row])
            progress(source.path.name, done, len(jobs))

    table, networks = ClipTable(folder), Networks(Path(models) if models else None, progress=progress)
    try:
        with single_threaded_libraries():
            for result in loaded():
                name = result.source.path.name
                if not result.source.has_picture:
                    warn(f"{name}: has no picture, and is left out")
                    continue
                rows = _rows(result)
                if outdated := _refresh(table, result, [row for _, row in rows]):
                    warn(f"{name}: {outdated} clips no longer agree with the result, and are left out of {TABLE}")
                chosen = [(solo, row) for solo, row in rows if is_chosen(solo) and row.file not in table.clips]
                missing = [(solo, row) for solo, row in chosen if (row.sync or 0) >= min_sync]
                if len(missing) < len(chosen):
                    warn(f"{name}: --min-sync {min_sync:g} leaves out {len(chosen) - len(missing)} of its runs")
                if missing:
                    make(result, missing)
    finally:
        with outputs.writing(folder / TABLE) as scratch:
            table.write(scratch)
    return table.rows()


def _checked(result: Result, min_sync: float, *, alone: bool) -> Result:
    name = result.source.path.name
    if alone and not result.source.has_picture:  # a batch also takes the sound files that lie among its videos
        raise TalkspotError(f"{name}: has no picture, so there are no faces to make clips of")
    if min_sync and "synchrony" in result.settings.get("without", ()):
        raise TalkspotError(f"{name}: was analysed without synchrony; analyse it again, or give --min-sync 0")
    return result


def _subfolder(result: Result) -> str:
    """Videos often share a name, and one video may be analysed with different sounds, so a digest follows the name."""
    source = result.source
    stem = "".join(letter if letter.isalnum() else "_" for letter in source.path.stem[:40])
    content = source.fingerprint, result.audio_fingerprints, source.audio_offset, source.audio_track, source.channels
    return f"{stem}-{hashlib.sha256(ascii(content).encode()).hexdigest()[:8]}"


def _rows(result: Result) -> list[tuple[Solo, Clip]]:
    """A row for each run, as yet without its pose."""
    spoken: dict[str | None, list[Word]] = {}
    for utterance in attributed(result):
        spoken.setdefault(utterance.speaker, []).extend(utterance.words)
    rows, subfolder = [], _subfolder(result)
    for solo in solos(result):
        person, start, end = solo.person, solo.frames.start / FRAME_RATE, solo.frames.stop / FRAME_RATE
        file = f"{subfolder}/{file_name(replace(person, name=person.id))}-{start:08.2f}-{end:08.2f}.mp4"
        size = round(float(np.median(solo.boxes[:, 3] - solo.boxes[:, 1])), 1)
        words = _between(spoken.get(person.name, []), start + solo.offset, end + solo.offset)
        named = file, result.source.path.name, person.name
        rows.append((solo, Clip(*named, start, end, solo.offset, size, None, None, None, words, solo.sync)))
    return rows


def _between(words: Sequence[Word], start: float, end: float) -> str:
    """A recogniser's words swallow the pause before them, so a word is placed by its second half."""
    first, stop = (bisect_left(words, time, key=lambda word: (word.start + 3 * word.end) / 4) for time in (start, end))
    return joined(words[first:stop])


def _refresh(table: ClipTable, result: Result, rows: Sequence[Clip]) -> int:
    """Bring the table's clips of this result up to date. Returns how many are no longer among its `rows`."""
    known = ((row, table.clips[row.file]) for row in rows if row.file in table.clips)
    table.put(replace(row, yaw=old.yaw, pitch=old.pitch, roll=old.roll) for row, old in known)
    current, own = {row.file for row in rows}, f"{_subfolder(result)}/"
    outdated = [
        file
        for file, clip in table.clips.items()
        if file.startswith(own) and file not in current and frames_in(clip.start) in result.frames
    ]
    table.drop(outdated)
    return len(outdated)
