"""What every map from sound to picture offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import SUB_BANDS, Binaural
from talkspot.audio.points import SoundPoints

REACH = 0.5  # points lie at most this many picture widths beyond an edge
STRETCH = 10  # frames: the 0.4 s of sound on which maps are learnt and judged
_LEAST_BINS = 3  # the summed weight below which a sub-band gives no point
_LEAST_SOUND = 20  # and that below which half a stretch is silent
_FINEST, _VAGUEST = 0.02, 0.15  # picture widths: no point is trusted beyond the first, or kept beyond the second
_FEWEST_FRAMES, _CHECKED = 100, 200  # an objection rests on at least so many frames, and at most so many stretches
_BLOCK = 500


@dataclass(frozen=True)
class SoundMap(ABC):
    width: float  # of the picture, pixels
    error: float  # pixels: the typical distance from a held-out stretch to the mouth that made it
    point_error: float = field(default=0.0, kw_only=True)  # pixels: the spread of a point of weight 1, along an axis
    typical_variance: float = field(default=1.0, kw_only=True)  # what `place` says of such a point

    @abstractmethod
    def describe(self) -> str:
        """One line for the user."""

    @abstractmethod
    def place(self, features: Binaural, band: slice) -> tuple[Array, Array]:
        """For each row, from these bins alone: a position (T, d) in pixels, and its variance (T,) in picture widths."""

    def locate(self, features: Binaural) -> SoundPoints:
        """A point for each frame and sub-band that holds a sound. A frame's points depend on its own row only."""
        parts = []
        for start in range(0, max(1, len(features)), _BLOCK):
            block = features[start : start + _BLOCK]
            for band in SUB_BANDS:
                frames = frames_with_sound(block, band)
                position, variance = self.place(block[frames], band)
                points = SoundPoints(start + frames, position, self.typical_variance / (variance + _FINEST**2))
                parts.append(points[variance < _VAGUEST**2])
        points = SoundPoints.concatenate(parts)
        np.clip(points.position, -REACH * self.width, (1 + REACH) * self.width, out=points.position)
        return points[np.argsort(points.frame, kind="stable")]

    def objection(self, features: Binaural, speaking: Array, mouths: Array) -> str | None:
        """Why a map learnt elsewhere does not suit this recording, if it does not. Arguments as in `self_calibrate`."""
        frames = evenly(audible_stretches(features, speaking.shape[1]), _CHECKED).ravel()
        frames = frames[(speaking * np.isfinite(mouths[..., 0])).sum(0)[frames] > 0.5]
        sample = features[frames]
        if len(frames) < _FEWEST_FRAMES:
            return None
        if fault := broken_channels(sample):
            return fault
        points = self.locate(sample)
        x = points.position[:, 0]
        near = (np.abs(mouths[:, frames[points.frame], 0] - x) < max(2 * self.point_error, 0.06 * self.width)).any(0)
        stray = ~near & (x > 0) & (x < self.width)
        if points.weight @ stray >= 0.5 * points.weight.sum():
            return "the calibration places most speech where there is no face: it belongs to another rig or room"
        return None

    def with_spread_of(self, features: Binaural, targets: Array) -> Self:
        """This map, with weights that average 1 on frames whose true positions (T, d) are known, and their spread."""
        points = self.locate(features)
        if not len(points):
            return replace(self, point_error=_VAGUEST * self.width)
        mean = float(points.weight.mean())
        misses = (points.position - targets[points.frame]) * np.sqrt(points.weight / mean)[:, None]
        scatter = 1.4826 * np.median(np.abs(misses))  # the Gaussian with this median, which outliers do not move
        spread = max(float(np.hypot(scatter, self.error)), _FINEST * self.width / 2)
        return replace(self, point_error=spread, typical_variance=self.typical_variance / mean)


def frames_with_sound(features: Binaural, band: slice) -> Array:
    return np.flatnonzero(features.weight_code[:, band].sum(1) >= 255 * _LEAST_BINS)


def audible_stretches(features: Binaural, length: int) -> Array:
    """(S, STRETCH) the frames of those stretches, among the first `length` frames, with sound in both halves."""
    frames = np.arange(min(len(features), length) // STRETCH * STRETCH).reshape(-1, STRETCH)
    sound = features.weight_code.sum(1)[frames].reshape(-1, 2, STRETCH // 2).sum(2) / 255
    return frames[sound.min(1) > _LEAST_SOUND]


def broken_channels(speech: Binaural) -> str | None:
    """Says so if these frames are not from two microphones at all."""
    weight, level = speech.weight, speech.level
    mean = np.average(level, weights=weight)
    if abs(mean) > 30:
        return "one channel is silent"
    in_phase = abs(np.average(np.cos(speech.phase), weights=weight)) > 0.98
    return (
        "the two channels hold the same sound"
        if in_phase and np.average(abs(level - mean), weights=weight) < 0.75
        else None
    )


def evenly(rows: Array, most: int) -> Array:
    return rows[np.linspace(0, len(rows), min(len(rows), most), endpoint=False).astype(int)]
