"""Delay extrapolation: for sound from beyond a calibration's places, which GLLiM would put at the nearest of them."""

from typing import NamedTuple, Self

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import Binaural, Pooled
from talkspot.localisation.axis import delays, polarity_of
from talkspot.localisation.line import Line
from talkspot.localisation.sound_map import Anchors
from talkspot.localisation.tuning import TUNING


class DelayExtrapolation(NamedTuple):
    """A line from the delay between the channels to x, in picture widths. All 0 for a rig without such a delay."""

    polarity: float = 0.0
    offset: float = 0.0
    slope: float = 0.0
    least: float = 0.0  # the range of the delays in the calibration, seconds
    most: float = 0.0

    @classmethod
    def fit(cls, excerpts: Pooled, x: Array) -> Self:
        polarity = polarity_of(excerpts)
        delay = delays(excerpts, polarity)[0]
        low, high = np.quantile(delay, [0.02, 0.98], method="nearest")
        usual = (low <= delay) & (delay <= high)
        line = Line.through(delay[usual], x[usual])
        if (
            high - low < 1e-4
            or np.abs(line.offset + line.slope * delay - x)[usual].mean() > TUNING.extrapolation_margin
        ):
            return cls()
        return cls(polarity, line.offset, line.slope, low, high)

    def anchors(self) -> Anchors:
        """The true curve has a cubic term, so a line fitted to it is right at √(3/5) of the way to each end."""
        delay = (self.least + self.most) / 2 + np.sqrt(3 / 5) * (self.most - self.least) * np.array([-0.5, 0.5])
        return Anchors(self.polarity, delay, self.offset + self.slope * delay)

    def x(self, features: Binaural) -> Array:
        """(T,) where each frame's sound is if it is clearly beyond the span, else NaN."""
        if not self.polarity:
            return np.full(len(features), np.nan)
        delay, coherence = delays(features.pooled(1), self.polarity)
        beyond = np.abs(self.slope * (delay - delay.clip(self.least, self.most))) > TUNING.extrapolation_margin
        line = Line(self.offset, self.slope, np.zeros(1), np.zeros(1), (self.least, self.most))
        return np.where(beyond & (coherence > TUNING.min_coherence), line(delay), np.nan)
