"""Saving a result together with its report and its RTTM file."""

from pathlib import Path

from talkspot.formats.rttm import to_rttm
from talkspot.report import report_page
from talkspot.result import Result
from talkspot.result.folder import store
from talkspot.result.storage import REPORT, RTTM


def save(result: Result, folder: Path | str) -> Result:
    """Write result.json, frames.csv, speakers.rttm and report.html, in place of any earlier result there.

    Where a fresh analysis replaces a result that the user corrected, that one is kept in a folder inside, and a warning
    says so. Returns the result as saved.
    """
    return store(result, Path(folder), views)


def views(result: Result, folder: Path) -> dict[str, str]:
    return {RTTM: to_rttm(result), REPORT: report_page(result, folder)}
