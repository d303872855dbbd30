"""What every map from sound to picture offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import SUB_BANDS, Binaural
from talkspot.audio.points import SoundPoints
from talkspot.errors import Unavailable
from talkspot.localisation.tuning import TUNING

EXCERPT = 10  # frames: the paper's 0.4 s of sound, on which maps are learnt and scored
_BLOCK = 500  # frames located at once, to bound memory


class Anchors(NamedTuple):
    """Some places that a map has learnt, and the side of a sound from each."""

    polarity: float | None  # ±1 where the side is a delay, and None where it is a level
    side: Array  # (K,)
    x: Array  # (K,) picture widths


@dataclass(frozen=True)
class SoundMap(ABC):
    width: float  # of the picture, pixels
    error: float  # pixels: the typical distance from a held-out excerpt to the mouth that made it
    point_error: float = field(default=0.0, kw_only=True)  # pixels: the spread of a point of weight 1, along an axis
    typical_variance: float = field(default=1.0, kw_only=True)  # the variance that `place` returns for such a point

    @abstractmethod
    def describe(self) -> str:
        """One line for the user."""

    @abstractmethod
    def place(self, features: Binaural, band: slice) -> tuple[Array, Array]:
        """For each row, from these bins alone: a position (T, d) in pixels, and its variance (T,) in picture widths."""

    @abstractmethod
    def anchors(self) -> Anchors | None:
        """From which the bearing of any sound follows, also far beyond them."""

    def locate(self, features: Binaural) -> SoundPoints:
        """A point for each frame and sub-band that holds a sound. A frame's points depend on its own row only."""
        parts = []
        for start in range(0, max(1, len(features)), _BLOCK):
            block = features[start : start + _BLOCK]
            for band in SUB_BANDS:
                frames = frames_with_sound(block, band)
                position, variance = self.place(block[frames], band)
                weight = self.typical_variance / (variance + TUNING.min_point_error**2)
                parts.append(SoundPoints(start + frames, position, weight)[variance < TUNING.max_point_error**2])
        points = SoundPoints.concatenate(parts)
        outside = TUNING.max_outside
        np.clip(points.position, -outside * self.width, (1 + outside) * self.width, out=points.position)
        return points[np.argsort(points.frame, kind="stable")]

    def validate(self, features: Binaural, speaking: Array, mouths: Array) -> None:
        """Raise Unavailable if this map does not suit a recording. The arguments are those of `self_calibrate`."""
        frames = evenly(audible_excerpts(features, speaking.shape[1]), TUNING.check_excerpts).ravel()
        frames = frames[(speaking * np.isfinite(mouths[..., 0])).sum(0)[frames] > 0.5]
        sample = features[frames]
        if len(frames) < TUNING.min_check_frames:
            return
        check_channels(sample)
        points = self.locate(sample)
        x = points.position[:, 0]
        radius = max(2 * self.point_error, TUNING.check_distance * self.width)
        near = (np.abs(mouths[:, frames[points.frame], 0] - x) < radius).any(0)
        missed = ~near & (x > 0) & (x < self.width)
        if points.weight @ missed >= 0.5 * points.weight.sum():
            raise Unavailable(
                "the calibration places most speech where there is no face: it belongs to another rig or room"
            )

    def with_spread_of(self, features: Binaural, targets: Array) -> Self:
        """This map, with weights that average 1 on frames whose true positions (T, d) are known, and their spread."""
        points = self.locate(features)
        if not len(points):
            return replace(self, point_error=TUNING.max_point_error * self.width)
        mean = float(points.weight.mean())
        misses = (points.position - targets[points.frame]) * np.sqrt(points.weight / mean)[:, None]
        scatter = 1.4826 * np.median(np.abs(misses))  # a standard deviation from the median, robust to outliers
        spread = max(float(np.hypot(scatter, self.error)), TUNING.min_point_error * self.width / 2)
        return replace(self, point_error=spread, typical_variance=self.typical_variance / mean)


def frames_with_sound(features: Binaural, band: slice) -> Array:
    return np.flatnonzero(features.weight_code[:, band].sum(1) >= 255 * TUNING.min_band_weight)


def audible_excerpts(features: Binaural, length: int) -> Array:
    """(S, EXCERPT) the frames of those excerpts, among the first `length` frames, with sound in both halves."""
    frames = np.arange(min(len(features), length) // EXCERPT * EXCERPT).reshape(-1, EXCERPT)
    sound = features.weight_code.sum(1)[frames].reshape(-1, 2, EXCERPT // 2).sum(2) / 255
    return frames[sound.min(1) > TUNING.min_excerpt_weight]


def check_channels(speech: Binaural) -> None:
    """Raise Unavailable if these frames are not from two working microphones."""
    weight, level = speech.weight, speech.level
    mean = np.average(level, weights=weight)
    if abs(mean) > TUNING.silent_channel:
        raise Unavailable("one channel is silent")
    in_phase = abs(np.average(np.cos(speech.phase), weights=weight)) > TUNING.copy_coherence
    if in_phase and np.average(abs(level - mean), weights=weight) < TUNING.copy_level_spread:
        raise Unavailable("the two channels hold the same sound")


def evenly(rows: Array, most: int) -> Array:
    """At `most` so many of the rows, evenly spaced."""
    return rows[np.linspace(0, len(rows), min(len(rows), most), endpoint=False).astype(int)]
