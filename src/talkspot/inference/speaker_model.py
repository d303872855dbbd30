"""What stays the same whenever one person speaks: the voice, and the place that it comes from.

Phrase i, of weight w_i, has the vector x_i ~ N(y_n, I / w_i), about its speaker's own y_n ~ N(0, φ I).
The vectors are long but vary in few directions, so they are scaled as if they had only `dimensions` of them.
"""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.segments import LONGEST, Segments
from talkspot.audio.signature import Signatures, summarise
from talkspot.inference.statistics import PriorStatistics, Statistics


@dataclass(frozen=True)
class Kind:
    name: str
    noise: float  # the variance that is scaled to 1
    dimensions: float
    diversity: float  # φ


VOICE = Kind("voice", noise=0.018, dimensions=11, diversity=0.8)
PLACE = Kind("place", noise=0.012, dimensions=6, diversity=3.0)


class SpeakerModel:
    def __init__(self, kind: Kind, raw: Array, segments: Segments, memory: PriorStatistics) -> None:
        """`raw` (I, D) has a row for each segment."""
        self.kind, self.segments = kind, segments
        self.raw = np.column_stack([np.ones(len(raw)), raw])  # so that a weighted sum starts with its weight
        self.weights = segments.lengths / LONGEST  # (I,) w
        heard = memory.recall(kind.name, self.raw.shape[1:])
        everything = heard.sum(0) + self.weights @ self.raw
        centre = everything[1:] / max(everything[0], 1e-9)
        self.x = (raw - centre) / np.sqrt(kind.noise)  # (I, D)
        # The natural parameters of each person's y, before this chunk.
        self.precision = 1 / kind.diversity + heard[:, 0]  # (N,)
        self.information = (heard[:, 1:] - heard[:, :1] * centre) / np.sqrt(kind.noise)  # (N, D)

    def log_evidence(self, precision: Array, squared_information: Array) -> Array:
        """ln ∫ Π_i p(x_i | y) p(y) dy, up to terms that do not depend on who has which segments."""
        volume = self.kind.dimensions * np.log(self.kind.diversity * precision)
        return 0.5 * (squared_information / precision - volume)

    def contrast(self, speaking: Array) -> float:
        """The largest squared distance between two people's y, given P(speaking) (T, N), less what noise explains."""
        weights = self.segments.sum(speaking).T / LONGEST  # (N, I)
        precision = self.precision + weights.sum(1)
        means = (self.information + weights @ self.x) / precision[:, None]
        products, noise = means @ means.T, self.kind.dimensions / precision
        return float(np.max(np.add.outer(np.diag(products) - noise, np.diag(products) - noise) - 2 * products))

    def statistics(self, speaking: Array) -> Statistics:
        """(N, 1 + D) sums, from P(speaking) (T, N)."""
        return {self.kind.name: self.segments.sum(speaking).T / LONGEST @ self.raw}


def voice_trait(segments: Segments, memory: PriorStatistics) -> SpeakerModel:
    return SpeakerModel(VOICE, segments.voices, segments, memory)


def place_trait(signatures: Signatures, segments: Segments, memory: PriorStatistics) -> SpeakerModel:
    return SpeakerModel(PLACE, summarise(signatures, segments.spans), segments, memory)
