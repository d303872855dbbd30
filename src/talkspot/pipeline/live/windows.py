"""Stretches go in a few frames at a time, and the lines that have had their lag come out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from talkspot.clock import frames_in
from talkspot.features.extractor import Chunk
from talkspot.features.observations import Observations
from talkspot.inference.fixed_lag import FixedLag
from talkspot.inference.settings import Settings
from talkspot.pipeline.assembly import bridged
from talkspot.pipeline.live.history import History
from talkspot.pipeline.live.lines import Line, Roll
from talkspot.pipeline.live.record import Record

CONTEXT = frames_in(4)  # what a short window holds before its due frames
LONG_WINDOW = frames_in(30)


class Windows:
    def __init__(self, observe: Callable[[Chunk], Observations], settings: Settings, record: Record | None) -> None:
        self.decided = self.reviewed = 0  # the frames up to which each has been done
        self._observe, self._record = observe, record
        self._inference = FixedLag(settings)
        self._history, self.roll = History(self._inference.registry), Roll(self._inference.registry)

    def add(self, piece: Chunk) -> None:
        portraits = self._history.add(piece)
        if self._record:
            self._record.add_sights(portraits, piece.sightings.cuts)

    def decide(self, until: int) -> list[Line]:
        if until <= self.decided:
            return []
        window = self._history.since(self.decided - CONTEXT)
        first = window.frames.start
        due = slice(self.decided - first, until - first)
        decision = self._inference.decide(self._observe(window), first, due)
        if decision.keys:
            decision = replace(decision, speaking=np.apply_along_axis(bridged, 0, decision.speaking))
        decision = decision.part(due)
        lines = list(self.roll.rows(decision, self.decided))
        if self._record:
            self._record.add_frames(decision, self.decided)
        self.decided = until
        return lines

    def review(self) -> list[Line]:
        window = self._history.since(0)
        self.reviewed = window.frames.stop
        self._history.forget(self.reviewed - LONG_WINDOW)
        leaving = self._history.frames.start - window.frames.start
        decision = self._inference.review(self._observe(window), window.frames.start, leaving)
        if self._record:
            self._record.add_notes(decision)
        return list(self.roll.merges(self.decided))

    def skip(self, until: int) -> None:
        """Leave every frame before this one undecided."""
        self._history.forget(until)
        self._inference.interrupt()
        self.decided = self.reviewed = until
