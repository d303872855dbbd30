"""What stays the same whenever one person speaks: the voice, and the place that it comes from.

Segment i, of weight w_i, has the vector x_i ~ N(y_n, I / w_i), about its speaker's own y_n ~ N(0, φ I).
The vectors are long but vary in few directions, so they are scaled as if they had only that many.
"""

from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.segments import LONGEST, Segments
from talkspot.inference.statistics import PriorStatistics, Statistics
from talkspot.inference.tuning import TUNING


class Embedding(NamedTuple):
    """A kind of vector, and its calibration."""

    name: str
    noise: float  # the variance that is scaled to 1
    directions: float
    diversity: float  # φ


class SpeakerModel:
    def __init__(self, kind: Embedding, raw: Array, segments: Segments, earlier: PriorStatistics) -> None:
        """`raw` (I, D) has a row for each segment, and `earlier` has the sums of N people."""
        self.kind, self.segments = kind, segments
        self.raw = np.column_stack([np.ones(len(raw)), raw])  # so that a weighted sum starts with its weight
        heard = earlier.recall(kind.name, self.raw.shape[1:])
        everything = heard.sum(0) + segments.weights @ self.raw
        centre = everything[1:] / max(everything[0], 1e-9)
        self.x = (raw - centre) / np.sqrt(kind.noise)  # (I, D)
        # The natural parameters of each person's y, before this chunk.
        self.heard = heard[:, 0]  # (N,)
        self.precision = 1 / kind.diversity + self.heard
        self.information = (heard[:, 1:] - heard[:, :1] * centre) / np.sqrt(kind.noise)  # (N, D)

    def weighted_sums(self) -> tuple[Array, Array]:
        """Σ w (N + I,) and Σ w x (N + I, D), for each of the people and then each segment."""
        kept, weights = 1 / (1 + self.heard / TUNING.max_known_weight), self.segments.weights
        # A sound that is heard again, such as a jingle or a replay, is no further evidence of a speaker.
        voices = self.segments.voices
        weights = weights / np.interp(voices @ voices.T, TUNING.repeated, (0, 1)).sum(1).clip(1)
        return np.r_[kept * self.heard, weights], np.r_[kept[:, None] * self.information, weights[:, None] * self.x]

    def contrast(self, speaking: Array) -> float:
        """The largest squared distance between two people's y, given P(speaking) (T, N), less what noise explains."""
        weights = self.segments.sum(speaking).T / LONGEST  # (N, I)
        precision = self.precision + weights.sum(1)
        means = (self.information + weights @ self.x) / precision[:, None]
        products, noise = means @ means.T, self.kind.directions / precision
        return float(np.max(np.add.outer(np.diag(products) - noise, np.diag(products) - noise) - 2 * products))

    def statistics(self, speaking: Array) -> Statistics:
        """(N, 1 + D) sums, from P(speaking) (T, N)."""
        return {self.kind.name: self.segments.sum(speaking).T / LONGEST @ self.raw}
