"""Short stretches in which one voice speaks alone, and what that voice is like."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.audio.spectra import MEL_BANDS
from talkspot.audio.speech import Speech
from talkspot.models import Networks

SHORTEST, LONGEST = 5, 40  # frames
VOICE_SLICES = 160  # the voice network is trained on 1.6 s
VOICE_DIMENSIONS = 256
VOICE_POWER = 0.4  # summed mel power of speech at the level that it is trained on


@dataclass(frozen=True)
class Segments:
    spans: Array  # (I, 2) first frame and stop
    voices: Array  # (I, VOICE_DIMENSIONS) embeddings of unit length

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

    def spread(self, per_phrase: Array, frames: int) -> Array:
        """(I, ...) to (T, ...), with zeros between the segments."""
        per_frame = np.zeros((frames, *per_phrase.shape[1:]))
        per_frame[self.frames] = per_phrase.repeat(self.lengths, 0)
        return per_frame


def find_segments(speech: Speech, mels: Array, networks: Networks) -> Segments:
    spans = _spans(speech)
    return Segments(spans, _embed(spans, mels, networks))


def _spans(speech: Speech) -> Array:
    """Runs of one voice, cut where any window hears it change, then into equal parts no longer than LONGEST."""
    changes = np.zeros(len(speech.count), bool)
    for start, alone in zip(speech.starts, speech.alone, strict=True):
        voice, sure = alone.argmax(1), alone.sum(1) > 0.5
        changes[start + 1 : start + len(alone)] |= (voice[1:] != voice[:-1]) & sure[1:] & sure[:-1]
    spans: list[tuple[int, int]] = []
    for start, stop in runs((speech.count[:, 1] > 0.5) & ~changes):
        if stop - start >= SHORTEST:
            spans += pairwise(np.linspace(start, stop, 1 + -(-(stop - start) // LONGEST)).astype(int))
    return np.array(spans, int).reshape(-1, 2)


def _embed(spans: Array, mels: Array, networks: Networks) -> Array:
    """A short segment is repeated to the length that the network knows, and each is brought to the same level."""
    batch = np.empty((len(spans), VOICE_SLICES, MEL_BANDS), np.float32)
    for row, (start, stop) in zip(batch, spans, strict=True):
        row[:] = np.resize(mels[start:stop], row.shape)
        row *= VOICE_POWER / max(row.sum(1).mean(), 1e-12)
    voices = [networks["voice"](batch[first : first + 16])[0] for first in range(0, len(batch), 16)]
    return np.concatenate([np.empty((0, VOICE_DIMENSIONS)), *voices])
