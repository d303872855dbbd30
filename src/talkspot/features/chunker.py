"""Cutting a recording into overlapping pieces, each small enough for inference to hold."""

import math
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass

from talkspot.clock import SAMPLE_RATE, frames_in
from talkspot.features.extractor import Chunk, FeatureExtractor
from talkspot.media.picture import Picture
from talkspot.media.samples import Samples

STEP = frames_in(3)  # pieces are made of such steps, and each has one more on either side as context
MOST_STEPS = 30
FEWEST_STEPS = 3
MOST_TRACK_STEPS = 800  # face tracks times steps: inference holds a row for every person in every frame
STILL = 60.0  # seconds without a picture, after which the last one is shown again so that the eye keeps up
STILL_STEP = 2.0


@dataclass(frozen=True)
class PaddedChunk:
    chunk: Chunk
    kept: slice  # the rows of the chunk that are not just context
    last: bool


class Chunker:
    """Where the pieces fall depends on the recording alone. Pickled between two pieces, it can carry on later."""

    def __init__(self, extractor: FeatureExtractor) -> None:
        self.extractor = extractor
        self.picture_time = 0.0  # of the latest picture; to carry on, `cut` needs those from this one on
        self._shown = -1.0
        self._context: list[Chunk] = []  # the last step of the piece before
        self._steps: list[Chunk] = []

    def cut(self, items: Iterable[Picture | Samples]) -> Iterator[PaddedChunk]:
        """Whatever it has had before is passed over."""
        picture = None
        for item in items:
            if isinstance(item, Picture):
                picture, self.picture_time = item, max(item.time, self.picture_time)
                self._show(item)
            elif item.stop > (heard := self.extractor.heard):
                self.extractor.feed(Samples(heard, item.data[:, heard - item.start :]))
                if picture and item.stop / SAMPLE_RATE > self._shown + STILL:
                    self._show(_at(self._shown + STILL_STEP, picture))
            if self.extractor.ready >= self.extractor.first_frame + STEP:
                yield from self._pieces()
        if not self.extractor.finished:
            if picture and self._shown > picture.time:
                self._show(_at(self.extractor.heard / SAMPLE_RATE, picture))
            self.extractor.finish()
        yield from self._pieces()
        if self.extractor.ready > self.extractor.first_frame:
            self._steps.append(self.extractor.take(self.extractor.ready))
        if self._steps:
            yield self._piece(len(self._steps))

    def _show(self, picture: Picture) -> None:
        if picture.time > self._shown:
            self._shown = picture.time
            self.extractor.feed(picture)

    def _pieces(self) -> Iterator[PaddedChunk]:
        while self.extractor.ready >= (until := self.extractor.first_frame + STEP):
            self._steps.append(self.extractor.take(until))
        # A piece waits until a third as much follows it, so that the last one is never a scrap.
        while len(self._steps) >= (steps := self._room()) + math.ceil(steps / 3):
            yield self._piece(steps)

    def _room(self) -> int:
        """How many steps the next piece takes: fewer where there are many faces."""
        tracks: set[int] = set()
        for count, step in enumerate(self._steps[:MOST_STEPS], 1):
            tracks.update(step.sightings.faces.track.tolist())
            if count >= FEWEST_STEPS and count * len(tracks) >= MOST_TRACK_STEPS:
                return count
        return MOST_STEPS

    def _piece(self, steps: int) -> PaddedChunk:
        own, self._steps = self._steps[:steps], self._steps[steps:]
        chunk, self._context = Chunk.concatenate([*self._context, *own, *self._steps[:1]]), own[-1:]
        first = chunk.frames.start
        return PaddedChunk(chunk, slice(own[0].frames.start - first, own[-1].frames.stop - first), last=not self._steps)


def _at(time: float, picture: Picture) -> Picture:
    again = copy(picture)
    again.time = time
    return again
