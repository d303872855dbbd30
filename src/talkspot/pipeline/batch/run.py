"""Many videos: a result folder for each, and one summary."""

import csv
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Unpack

from filelock import FileLock, Timeout

from talkspot.errors import TalkspotError
from talkspot.files import write_errors
from talkspot.models import CATALOGUE
from talkspot.models.whisper import is_folder
from talkspot.pipeline.batch.job import Job, Outcome
from talkspot.pipeline.batch.plan import SOUND_SUFFIX, find_videos, result_folders
from talkspot.pipeline.batch.workers import locally, on_cluster
from talkspot.pipeline.keywords import BatchOptions
from talkspot.pipeline.options import Options
from talkspot.progress import Progress, silent
from talkspot.result.outputs import RECORD, Outputs, Record, check_named
from talkspot.result.paths import relative_path, without_folders
from talkspot.result.text import csv_text

SUMMARY = "summary.csv"
COLUMNS = [column.name for column in fields(Outcome)]
WRITING_SHARE = 0.02  # of the time, at most, goes on rewriting the summary


def batch(
    inputs: Path | str | Iterable[Path | str],
    output: Path | str,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = silent,
    **options: Unpack[BatchOptions],
) -> list[Outcome]:
    """Analyse many videos, and return the rows of summary.csv. A video that fails does not raise: its row says why.

    Args:
        inputs: Videos, and folders to search for them.
        output: The folder for summary.csv and a result folder for each video.
        workers: The most videos at a time; by default one for each thread.
        scheduler: The address of a Dask cluster to run on.
        force: Replace a summary.csv that was edited, and keep no copy of changed files in results that are redone.
        progress: Called with the stage's name, how much of it is done, and its total.
        **options: Those of `analyze`, for every video; `BatchOptions` explains each. `threads` counts all the workers
            together, or on a cluster those of one job.
    """
    chosen, root = _for_any_video(Options(**options)), Path(output).absolute()
    if workers is not None and (workers < 1 or scheduler):
        raise TalkspotError("a cluster has its own workers" if scheduler else "there must be at least 1 worker")
    paths = [Path(path).absolute() for path in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    videos, failures = find_videos(paths)
    if not videos:
        raise TalkspotError(failures[0].error if failures else "no video was given")
    if chosen.faces and (twice := [name for name, n in Counter(video.stem for video in videos).items() if n > 1]):
        raise TalkspotError(f"{chosen.faces}: cannot say which of the videos called {twice[0]!r} its rows are about")
    check_named(Path(output))

    with _holding(root):
        outputs = Outputs(_summary_record(root), force, tuple(chosen.files))
        outputs.check(root / SUMMARY)
        folders = result_folders(videos, root)
        largest_first = sorted(zip(videos, folders, strict=True), key=lambda pair: -_size(pair[0]))
        if scheduler:
            chosen = replace(chosen, threads=chosen.threads or 1)
            outcomes = on_cluster([Job(*pair, chosen, force) for pair in largest_first], scheduler)
        else:
            _fetch(chosen, videos, progress)
            threads = chosen.threads or _cores()
            count = min(workers or threads, threads, len(videos))
            chosen = replace(chosen, threads=threads // count)
            outcomes = locally([Job(*pair, chosen, force) for pair in largest_first], count)

        rows = {video: Outcome(video, "waiting") for video in videos} | {row.video: row for row in failures}
        progress("Analysing videos", 0, len(videos))
        due = 0.0
        with closing(outcomes):
            try:
                for done, outcome in enumerate(outcomes, 1):
                    rows[outcome.video] = outcome
                    progress("Analysing videos", done, len(videos))
                    if (now := time.monotonic()) >= due:
                        _write_summary(rows.values(), root, paths, outputs)
                        due = now + (time.monotonic() - now) / WRITING_SHARE
            finally:
                if due:  # a run that came to nothing leaves the last summary alone
                    _write_summary(rows.values(), root, paths, outputs)
    return list(rows.values())


def _for_any_video(options: Options) -> Options:
    """With absolute paths, since a cluster's workers have their own current folder."""
    if options.audio or options.audio_offset:
        raise TalkspotError("a sound file belongs to one video, so a batch cannot take one; use analyze")
    if options.video_id:
        raise TalkspotError("an id belongs to one video, so a batch cannot take one; name each video after its id")
    for path in options.files:
        if not path.is_file():
            raise TalkspotError(f"{path}: there is no such file")
    paths = {name: getattr(options, name) for name in ("faces", "calibration", "models")}
    paths["model"] = options.model if options.model and is_folder(options.model) else None
    absolute: dict[str, Any] = {name: Path(path).expanduser().absolute() for name, path in paths.items() if path}
    return replace(options, **absolute)


def _fetch(options: Options, videos: list[Path], progress: Progress) -> None:
    """Once, and not by every worker."""
    if options.transcribe:
        options.recogniser(progress)
    sound_only = all(SOUND_SUFFIX.fullmatch(video.suffix) for video in videos)
    options.networks(progress).fetch(*(n for n, entry in CATALOGUE.items() if entry.stage == "audio" or not sound_only))


def _cores() -> int:
    from joblib import cpu_count  # it knows a container's quota

    return int(cpu_count())


def _size(video: Path) -> int:
    return video.stat().st_size if os.path.isfile(video) else 0  # noqa: PTH113 (never raises)


@contextmanager
def _holding(root: Path) -> Iterator[None]:
    """One batch at a time writes to a root."""
    lock = FileLock(root / ".batch.lock")
    with write_errors(root):
        root.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise TalkspotError(f"{root}: another batch is writing there") from None
    try:
        yield
    finally:
        lock.release()


def _summary_record(root: Path) -> Record:
    """0.1.0 kept no record, so its summary is taken for talkspot's if it has just talkspot's columns."""
    summary, file = root / SUMMARY, root / RECORD
    is_old = not file.exists() and summary.is_file()
    return Record(file, [summary] * (is_old and summary.read_bytes().startswith(f"{','.join(COLUMNS)}\r\n".encode())))


def _write_summary(rows: Iterable[Outcome], root: Path, inputs: list[Path], outputs: Outputs) -> None:
    with (
        outputs.writing(root / SUMMARY) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        table = csv.DictWriter(file, COLUMNS)
        table.writeheader()
        for row in rows:
            text = {
                "video": relative_path(row.video, root) or _within(row.video, inputs),
                "result": row.result.name if row.result else "",
                "warnings": " | ".join(without_folders(warning, [row.video]) for warning in row.warnings),
                "error": without_folders(row.error, [row.video]),
            }
            table.writerow(vars(row) | {column: csv_text(cell) for column, cell in text.items()})


def _within(video: Path, inputs: list[Path]) -> str:
    """The video's path in the folder that was searched."""
    return video.relative_to(next((path for path in inputs if path in video.parents), video.parent)).as_posix()
