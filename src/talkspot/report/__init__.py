"""report.html: one page that opens from disk, with no server and no network."""

from talkspot.report.page import report_page

__all__ = ["report_page"]
