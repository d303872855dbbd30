"""Saving a result together with its report and its RTTM file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from talkspot.formats.rttm import to_rttm
from talkspot.report import report_page
from talkspot.result import Result, load
from talkspot.result.blocks import Blocks
from talkspot.result.folder import locked, store
from talkspot.result.history import Direction, stepped
from talkspot.result.storage import REPORT, RTTM, read_outline


def save(result: Result, folder: Path | str, *, force: bool = False) -> Result:
    """Write result.json, frames.csv, speakers.rttm and report.html, in place of any earlier result there.

    An earlier result that holds corrections which this one lacks, or files that someone changed, is kept in a folder
    inside, and a warning says so. Another recording's result is refused. A correction of the earlier one can be undone.

    Args:
        result: What to save.
        folder: A result folder, an empty one, or one to make.
        force: Write to any folder, and keep no copy of changed files. Names and corrections are still kept.

    Returns:
        The result as saved.
    """
    return store(result, Path(folder), views, force, Blocks())


def correct(
    folder: Path, change: Callable[[Result], Result], *, force: bool = False, direction: Direction | None = None
) -> tuple[Result, Result]:
    """Load a result, `change` it and save it while no other process can. Returns it as it was, and as saved."""
    read_outline(folder)  # so that no lock is left in a folder that is no result
    with locked(folder):
        before = load(folder)
        if (after := change(before)) is before:
            return before, before
        return before, store(after, folder, views, force, Blocks(), before, direction)


def step(folder: Path, direction: Direction, *, force: bool = False) -> tuple[Result, Result]:
    return correct(folder, partial(stepped, folder=folder, direction=direction), force=force, direction=direction)


def undo(folder: Path | str, *, force: bool = False) -> Result:
    """Take back the last correction that was saved in `folder`, and return the result. `force` is as for `save`."""
    return step(Path(folder), "undo", force=force)[1]


def redo(folder: Path | str, *, force: bool = False) -> Result:
    """Make the correction that was last undone in `folder` again, and return the result. `force` is as for `save`."""
    return step(Path(folder), "redo", force=force)[1]


def views(result: Result, folder: Path, blocks: Blocks | None = None) -> dict[str, str]:
    return {RTTM: to_rttm(result), REPORT: report_page(result, folder, blocks or Blocks())}
