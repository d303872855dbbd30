"""Sound from beyond the places that a calibration has heard, which GLLiM would put at the nearest of them."""

from typing import NamedTuple, Self

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import Binaural, Pooled
from talkspot.localisation.axis import delays, polarity_of
from talkspot.localisation.line import Line

_MARGIN = 0.04  # picture widths: the line must be this good, and a sound this far beyond
_LEAST_COHERENCE = 0.45


class DelayExtrapolation(NamedTuple):
    """A line from the delay between the channels to x, in picture widths. All 0 for a rig without such a delay."""

    polarity: float = 0.0
    offset: float = 0.0
    slope: float = 0.0
    least: float = 0.0  # the delays heard
    most: float = 0.0

    @classmethod
    def fit(cls, stretches: Pooled, x: Array) -> Self:
        polarity = polarity_of(stretches)
        delay = delays(stretches, polarity)[0]
        low, high = np.quantile(delay, [0.02, 0.98], method="nearest")
        usual = (low <= delay) & (delay <= high)
        line = Line.through(delay[usual], x[usual])
        if high - low < 1e-4 or np.abs(line.offset + line.slope * delay - x)[usual].mean() > _MARGIN:
            return cls()
        return cls(polarity, line.offset, line.slope, low, high)

    def x(self, features: Binaural) -> Array:
        """(T,) where each frame's sound is if it is clearly beyond the span, else NaN."""
        if not self.polarity:
            return np.full(len(features), np.nan)
        delay, coherence = delays(features.pooled(1), self.polarity)
        beyond = np.abs(self.slope * (delay - delay.clip(self.least, self.most))) > _MARGIN
        line = Line(self.offset, self.slope, np.zeros(1), np.zeros(1), (self.least, self.most))
        return np.where(beyond & (coherence > _LEAST_COHERENCE), line(delay), np.nan)
