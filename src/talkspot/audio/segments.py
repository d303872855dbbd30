"""Short segments in which one person speaks alone, and their speaker embeddings."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from talkspot.arrays import Array, moving_max, runs
from talkspot.audio import voice
from talkspot.audio.speech import Speech
from talkspot.audio.tuning import TUNING
from talkspot.models import Networks

LONGEST = voice.FRAMES  # a segment must fit the embedding network's input


@dataclass(frozen=True)
class Segments:
    spans: Array  # (I, 2) first frame and stop
    voices: Array  # (I, voice.DIMENSIONS) embeddings of unit length
    # (I, I) how far the segmentation network gives two segments one local speaker (to 1) or two (to −1). It is 0 for
    # segments that share no window.
    agreement: Array

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def lengths(self) -> Array:
        return self.spans[:, 1] - self.spans[:, 0]

    @property
    def weights(self) -> Array:
        """(I,) each one's length, as a share of the longest that there can be."""
        return self.lengths / LONGEST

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


def find_segments(speech: Speech, mels: Array, cuts: Array, networks: Networks) -> Segments:
    """Cut `speech` into single-speaker segments, and embed each from `mels`, the mel powers of the same frames.

    No segment crosses one of the picture's `cuts`, since editors cut where the speaker changes.
    """
    spans = _spans(speech, cuts)
    return Segments(spans, voice.embed(spans, mels, networks), _agreement(speech, spans))


def _agreement(speech: Speech, spans: Array) -> Array:
    votes, windows = np.zeros((2, len(spans), len(spans)))
    for first, alone in zip(speech.starts, speech.alone, strict=True):
        inside = np.flatnonzero((spans[:, 0] >= first) & (spans[:, 1] <= first + len(alone)))
        speakers = np.reshape([alone[start:stop].sum(0) for start, stop in spans[inside] - first], (-1, 3))
        speakers /= speakers.sum(1, keepdims=True) + 1e-9
        votes[np.ix_(inside, inside)] += 2 * speakers @ speakers.T - 1
        windows[np.ix_(inside, inside)] += 1
    return votes / (windows + 0.5)


def _spans(speech: Speech, cuts: Array) -> Array:
    """Runs of one voice, cut at pauses, cuts and any window's speaker changes, then into parts of at most LONGEST."""
    changes = moving_max(speech.activity, 3) < TUNING.pause_activity
    changes[cuts] = True
    for start, alone in zip(speech.starts, speech.alone, strict=True):
        speaker, sure = alone.argmax(1), alone.sum(1) > 0.5
        changes[start + 1 : start + len(alone)] |= (speaker[1:] != speaker[:-1]) & sure[1:] & sure[:-1]
    spans: list[tuple[int, int]] = []
    for start, stop in runs((speech.count[:, 0] < 0.5) & (speech.count[:, 1] > speech.count[:, 2]) & ~changes):
        if stop - start >= TUNING.min_segment:
            spans += pairwise(np.linspace(start, stop, 1 + -(-(stop - start) // LONGEST)).astype(int))
    return np.array(spans, int).reshape(-1, 2)
