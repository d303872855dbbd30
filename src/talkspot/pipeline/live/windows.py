"""Chunks go in a few frames at a time, and the lines that have had their lag come out."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from talkspot.arrays import bridged
from talkspot.clock import frames_in
from talkspot.features.chunk import Chunk
from talkspot.features.observations import Observations
from talkspot.inference.fixed_lag import FixedLag
from talkspot.inference.settings import Settings
from talkspot.pipeline.builder import ResultBuilder
from talkspot.pipeline.live.lines import Line, LineWriter, Wanted
from talkspot.result.model import PAUSE

CONTEXT = frames_in(4)  # what a short window holds before its due frames
LONG_WINDOW = frames_in(30)


class Windows:
    def __init__(
        self,
        observe: Callable[[Chunk], Observations],
        settings: Settings,
        wanted: Wanted,
        builder: ResultBuilder | None,
    ) -> None:
        self.decided = self.reviewed = 0  # the frames up to which each has been done
        self._observe, self._builder = observe, builder
        self._inference, self._recent = FixedLag(settings), deque[Chunk]()
        self.lines = LineWriter(self._inference.registry.resolve, wanted)

    def add(self, chunk: Chunk) -> None:
        self._recent.append(chunk)

    def decide(self, until: int) -> list[Line]:
        if until <= self.decided:
            return []
        window = Chunk.concatenate([chunk for chunk in self._recent if chunk.frames.stop > self.decided - CONTEXT])
        first = window.frames.start
        due = slice(self.decided - first, until - first)
        result = self._inference.decide(self._observe(window), first, due)
        if result.keys:
            result = replace(result, speaking=np.apply_along_axis(bridged, 0, result.speaking, PAUSE))
        result = result.part(due)
        lines = list(self.lines.rows(result, self.decided, window.sightings.cuts.tolist()))
        if self._builder:
            self._builder.add_frames(result, self.decided, window.sightings.cuts)
        self.decided = until
        return lines

    def review(self, *, last: bool = False, before_gap: bool = False) -> list[Line]:
        """Infer over the long window. Before a gap, all of it leaves and is remembered for good."""
        if not self._recent:
            return []
        window = Chunk.concatenate(self._recent)
        self.reviewed = window.frames.stop
        kept, leaving = 0 if before_gap else LONG_WINDOW, 0
        while self._recent and self._recent[0].frames.stop <= self.reviewed - kept:
            leaving += len(self._recent.popleft().frames)
        result = self._inference.review(self._observe(window), window.frames.start, leaving, last=last)
        if self._builder:
            self._builder.add_notes(result)
        return list(self.lines.merges(self.decided))

    def skip(self, until: int) -> list[Line]:
        """Leave every frame before this one undecided."""
        lines = self.lines.end_turns(self.decided) + self.review(before_gap=True)
        self.decided = self.reviewed = until
        return lines
