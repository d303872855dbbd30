"""Short segments in which one person speaks alone, and their speaker embeddings."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.audio import voice
from talkspot.audio.speech import Speech
from talkspot.audio.tuning import TUNING
from talkspot.models import Networks

LONGEST = voice.FRAMES  # a segment must fit the embedding network's input


@dataclass(frozen=True)
class Segments:
    spans: Array  # (I, 2) first frame and stop
    voices: Array  # (I, voice.DIMENSIONS) embeddings of unit length

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def lengths(self) -> Array:
        return self.spans[:, 1] - self.spans[:, 0]

    @property
    def frames(self) -> Array:
        """(Σ lengths,) every frame that is in a segment."""
        return np.repeat(self.spans[:, 1] - self.lengths.cumsum(), self.lengths) + np.arange(self.lengths.sum())

    def sum(self, per_frame: Array) -> Array:
        """(T, ...) to (I, ...)."""
        sums = [per_frame[start:stop].sum(0) for start, stop in self.spans]
        return np.reshape(sums, (len(self), *per_frame.shape[1:]))

    def spread(self, per_segment: Array, frames: int) -> Array:
        """(I, ...) to (T, ...), with zeros between the segments."""
        per_frame = np.zeros((frames, *per_segment.shape[1:]))
        per_frame[self.frames] = per_segment.repeat(self.lengths, 0)
        return per_frame


def find_segments(speech: Speech, mels: Array, networks: Networks) -> Segments:
    """Cut `speech` into single-speaker segments, and embed each from `mels`, the mel powers of the same frames."""
    spans = _spans(speech)
    return Segments(spans, voice.embed(spans, mels, networks))


def _spans(speech: Speech) -> Array:
    """Runs of one voice, cut where the speaker changes in any window, then into equal parts no longer than LONGEST."""
    changes = np.zeros(len(speech.count), bool)
    for start, alone in zip(speech.starts, speech.alone, strict=True):
        speaker, sure = alone.argmax(1), alone.sum(1) > 0.5
        changes[start + 1 : start + len(alone)] |= (speaker[1:] != speaker[:-1]) & sure[1:] & sure[:-1]
    spans: list[tuple[int, int]] = []
    for start, stop in runs((speech.count[:, 1] > 0.5) & ~changes):
        if stop - start >= TUNING.min_segment:
            spans += pairwise(np.linspace(start, stop, 1 + -(-(stop - start) // LONGEST)).astype(int))
    return np.array(spans, int).reshape(-1, 2)
