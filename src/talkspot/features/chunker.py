"""Cutting a recording into overlapping chunks, each small enough for inference to hold."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from talkspot.clock import SAMPLE_RATE
from talkspot.features.chunk import Chunk
from talkspot.features.extractor import FeatureExtractor
from talkspot.features.tuning import TUNING, Tuning
from talkspot.media.picture import Picture
from talkspot.media.samples import Samples


@dataclass(frozen=True)
class PaddedChunk:
    chunk: Chunk
    kept: slice  # the rows of the chunk that are not just context
    last: bool


class Chunker:
    """Where the chunks fall depends on the recording alone. Pickled between two chunks, it can carry on later."""

    def __init__(self, extractor: FeatureExtractor, tuning: Tuning = TUNING) -> None:
        self.extractor, self._tuning = extractor, tuning
        self.picture_time = 0.0  # of the latest picture; to carry on, `cut` needs those from this one on
        self._context: list[Chunk] = []  # the last step of the chunk before
        self._steps: list[Chunk] = []

    def cut(self, items: Iterable[Picture | Samples]) -> Iterator[PaddedChunk]:
        """Whatever it has had before is passed over."""
        picture = None
        for item in items:
            self.extractor.feed(item)
            if isinstance(item, Picture):
                picture, self.picture_time = item, max(item.time, self.picture_time)
            elif picture:
                self.extractor.hold(picture, *self._tuning.held_picture)
            if self.extractor.ready >= self.extractor.first_frame + self._tuning.step:
                yield from self._chunks()
        if not self.extractor.finished:
            if picture and self.extractor.shown > picture.time:
                self.extractor.hold(picture, 0, self.extractor.heard / SAMPLE_RATE - self.extractor.shown)
            self.extractor.finish()
        yield from self._chunks()
        if self.extractor.ready > self.extractor.first_frame:
            self._steps.append(self.extractor.take(self.extractor.ready))
        if self._steps:
            yield self._chunk(len(self._steps))

    def _chunks(self) -> Iterator[PaddedChunk]:
        while self.extractor.ready >= (until := self.extractor.first_frame + self._tuning.step):
            self._steps.append(self.extractor.take(until))
        # A chunk waits until a third as much follows it, so that the last one is never very short.
        while len(self._steps) >= (steps := self._next_steps()) + math.ceil(steps / 3):
            yield self._chunk(steps)

    def _next_steps(self) -> int:
        """How many steps the next chunk takes: fewer where there are many faces."""
        tracks: set[int] = set()
        for count, step in enumerate(self._steps[: self._tuning.max_steps], 1):
            tracks.update(step.sightings.faces.track.tolist())
            if count >= self._tuning.min_steps and count * len(tracks) >= self._tuning.max_track_steps:
                return count
        return self._tuning.max_steps

    def _chunk(self, steps: int) -> PaddedChunk:
        own, self._steps = self._steps[:steps], self._steps[steps:]
        chunk, self._context = Chunk.concatenate([*self._context, *own, *self._steps[:1]]), own[-1:]
        first = chunk.frames.start
        return PaddedChunk(chunk, slice(own[0].frames.start - first, own[-1].frames.stop - first), last=not self._steps)
