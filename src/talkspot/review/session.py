"""A result that is kept in memory, so that each correction is shown at once and saved within a moment."""

import hashlib
import os
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any

from talkspot import result as results
from talkspot.errors import TalkspotError
from talkspot.pipeline.save import views
from talkspot.report.data import packed_rows, people_data, utterances
from talkspot.report.page import page_parts, report_page
from talkspot.result import Result, load
from talkspot.result.blocks import CachedBlocks
from talkspot.result.folder import locked, store
from talkspot.result.frames_csv import write_frames
from talkspot.result.history import Direction, read_history, stepped
from talkspot.result.storage import FRAMES, SUMMARY, read_outline, reading, stored

CORRECTIONS: dict[str, Callable[..., Result]] = {
    function.__name__: function
    for function in (
        results.rename,
        results.reassign,
        results.add_speech,
        results.delete_speech,
        results.move_edge,
        results.split_turn,
        results.move_face,
        results.fix_word,
    )
}
_DIRECTIONS: dict[str, Direction] = {"undo": "undo", "redo": "redo"}


class Stale(TalkspotError):
    """The page shows an older result than the folder holds."""


class Session:
    def __init__(self, folder: Path, force: bool) -> None:
        self.folder, self._force, self._blocks, self._loaded = folder, force, CachedBlocks(), ""
        read_outline(folder)  # so that no lock is left in a folder that is no result
        with locked(folder):
            self._refresh()

    def version(self) -> str:
        """Changes whenever anyone saves or edits the result."""
        with reading(self.folder):
            files = [stored(self.folder, name).stat() for name in (SUMMARY, FRAMES)]
        return hashlib.sha256(ascii([(f.st_ino, f.st_size, f.st_mtime_ns) for f in files]).encode()).hexdigest()

    def _refresh(self) -> None:
        if (version := self.version()) != self._loaded:
            self.result, self._loaded = load(self.folder), version
            write_frames(self.result, Path(os.devnull), self._blocks)  # so that the first save is as quick as the rest

    def _state(self) -> dict[str, Any]:
        return {"version": self._loaded, "history": read_history(self.folder)}

    def page(self, addresses: list[str]) -> str:
        with locked(self.folder):
            self._refresh()
            return report_page(self.result, self.folder, self._blocks, self._state() | {"addresses": addresses})

    def edit(
        self, name: str, values: dict[str, Any], version: str, frame: int
    ) -> Generator[dict[str, Any], None, None]:
        """Make a correction to that version. Yields what the page must show near `frame`, then saves, then the rest."""
        with locked(self.folder):
            if version != self.version():
                raise Stale("This result has been changed elsewhere, so your change was not made. Reload to go on.")
            self._refresh()
            before, direction = self.result, _DIRECTIONS.get(name)
            after = stepped(before, self.folder, direction) if direction else CORRECTIONS[name](before, **values)
            data, near = people_data(after), self._new_rows(before, after, range(frame, frame + 1))
            shown = data | {"html": page_parts(after, data["overlaps"], review=True), "rows": near}
            try:
                yield shown
            finally:  # also if the page has been closed
                cached_views = partial(views, blocks=self._blocks)
                self.result = saved = store(
                    after, self.folder, cached_views, self._force, self._blocks, before, direction
                )
                self._loaded = self.version()
            rest = self._state() | {
                "rows": self._new_rows(before, saved, saved.frames),
                "utterances": utterances(saved),
                "html": {"warnings": page_parts(saved, [], review=True)["warnings"]},
            }
        yield rest

    def _new_rows(self, before: Result, after: Result, frames: range) -> dict[str, Any]:
        old, new = (packed_rows(result, frames, self._blocks) for result in (before, after))
        return {key: rows for key, rows in new.items() if rows != old.get(key)}
