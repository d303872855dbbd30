"""Many videos: a result folder for each, and one summary."""

import csv
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from talkspot.errors import TalkspotError
from talkspot.files import replacing
from talkspot.pipeline.batch.job import Job, Outcome
from talkspot.pipeline.batch.plan import find_videos, result_folders
from talkspot.pipeline.batch.workers import locally, on_cluster
from talkspot.pipeline.options import Options
from talkspot.progress import Progress, silent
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
    progress: Progress = silent,
    **options: Any,
) -> list[Outcome]:
    """Analyse files and folders of videos into `output`, and return the rows of its summary.csv.

    A video that fails does not raise: its row says why. `scheduler` is the address of a Dask cluster. The options
    are those of `analyze`; `threads` counts all the workers together, or on a cluster those of one job.
    """
    chosen, root = _for_any_video(Options(**options)), Path(output).absolute()
    if workers is not None and (workers < 1 or scheduler):
        raise TalkspotError("a cluster has its own workers" if scheduler else "there must be at least 1 worker")
    paths = [Path(path).absolute() for path in ([inputs] if isinstance(inputs, str | Path) else inputs)]
    videos, failures = find_videos(paths)
    if not videos:
        raise TalkspotError(failures[0].error if failures else "no video was given")

    with _holding(root):
        folders = result_folders(videos, root)
        largest_first = sorted(zip(videos, folders, strict=True), key=lambda pair: -_size(pair[0]))
        if scheduler:
            chosen = replace(chosen, threads=chosen.threads or 1)
            outcomes = on_cluster([Job(*pair, chosen) for pair in largest_first], scheduler)
        else:
            chosen.networks(progress).fetch()  # fetched once, and not by every worker
            threads = chosen.threads or _cores()
            count = min(workers or threads, threads, len(videos))
            chosen = replace(chosen, threads=threads // count)
            outcomes = locally([Job(*pair, chosen) for pair in largest_first], count)

        rows = {video: Outcome(video, "waiting") for video in videos} | {row.video: row for row in failures}
        progress("Analysing videos", 0, len(videos))
        due = 0.0
        with closing(outcomes):
            try:
                for done, outcome in enumerate(outcomes, 1):
                    rows[outcome.video] = outcome
                    progress("Analysing videos", done, len(videos))
                    if (now := time.monotonic()) >= due:
                        _write_summary(rows.values(), root)
                        due = now + (time.monotonic() - now) / WRITING_SHARE
            finally:
                if due:  # a run that came to nothing leaves the last summary alone
                    _write_summary(rows.values(), root)
    return list(rows.values())


def _for_any_video(options: Options) -> Options:
    """With absolute paths, since a cluster's workers have their own current folder."""
    if options.audio or options.audio_offset:
        raise TalkspotError("a sound file belongs to one video, so a batch cannot take one; use analyze")
    for path in options.files:
        if not path.is_file():
            raise TalkspotError(f"{path}: there is no such file")
    paths = {name: getattr(options, name) for name in ("faces", "calibration", "models")}
    absolute: dict[str, Any] = {name: Path(path).expanduser().absolute() for name, path in paths.items() if path}
    return replace(options, **absolute)


def _cores() -> int:
    from joblib import cpu_count  # it knows a container's quota

    return int(cpu_count())


def _size(video: Path) -> int:
    return video.stat().st_size if os.path.isfile(video) else 0  # noqa: PTH113 (never raises)


@contextmanager
def _holding(root: Path) -> Iterator[None]:
    """One batch at a time writes to a root, and never over a summary.csv that is the user's own."""
    lock, summary = FileLock(root / ".batch.lock"), root / SUMMARY
    try:
        root.mkdir(parents=True, exist_ok=True)
        if summary.exists() and COLUMNS[:3] != _first_cells(summary):
            raise TalkspotError(f"{summary}: is not the summary of a batch and would be lost; choose another folder")
        lock.acquire(timeout=0)
    except Timeout:
        raise TalkspotError(f"{root}: another batch is writing there") from None
    except OSError as error:
        raise TalkspotError(f"{root}: cannot be written: {error.strerror or error}") from error
    try:
        yield
    finally:
        lock.release()


def _first_cells(summary: Path) -> list[str]:
    with summary.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(100).replace('"', "").replace(";", ",").split(",")[:3]


def _write_summary(rows: Iterable[Outcome], root: Path) -> None:
    with (
        replacing(root / SUMMARY) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        table = csv.DictWriter(file, COLUMNS)
        table.writeheader()
        for row in rows:
            text = {
                "video": str(row.video),
                "result": row.result.name if row.result else "",
                "warnings": " | ".join(row.warnings),
                "error": row.error,
            }
            table.writerow(vars(row) | {column: csv_text(cell) for column, cell in text.items()})
