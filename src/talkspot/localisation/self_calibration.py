"""A stereo video calibrates itself, from the excerpts in which one person speaks."""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import Binaural
from talkspot.errors import Unavailable
from talkspot.localisation.axis import Axis, delays, levels, polarity_of
from talkspot.localisation.line import Line, likeliest_line, tolerance
from talkspot.localisation.sound_map import EXCERPT, Anchors, SoundMap, audible_excerpts, check_channels, evenly
from talkspot.localisation.tuning import TUNING

_FEWEST, _MOST = TUNING.self_excerpts
_TOO_FEW = "too few stretches in which one visible person clearly speaks"


class CameraMoves(Unavailable):
    """The sound has direction, but that says nothing of the picture."""


@dataclass(frozen=True)
class SelfCalibration(SoundMap):
    axis: Axis
    line: Line
    polarity: float | None  # ±1 where the side is a delay
    excerpts: int

    def describe(self) -> str:
        measure = "level difference" if self.polarity is None else "delay"
        notes = ", left and right swapped" * bool(self.line.slope < 0) + ", one inverted" * (self.polarity == -1)
        return (
            f"self-calibrated on {self.excerpts} stretches by the {measure} between the channels{notes}; "
            f"held-out error {self.error:.0f} px"
        )

    def place(self, features: Binaural, band: slice) -> tuple[Array, Array]:
        side, variance = self.axis.side(features, band)
        return self.width * self.line(side)[:, None], variance * self.line.slope**2

    def anchors(self) -> Anchors:
        side = np.array([*self.line.span, *self.line.knots])
        return Anchors(self.polarity, side, self.line(side))


@dataclass(frozen=True)
class _Measure:
    """The side of each excerpt by one measure, delay or level, and how well that measure tells sides apart."""

    side: Array  # (S,)
    steady: Array  # (S,) whether the two halves of the excerpt agree
    noise: float
    contrast: float
    polarity: float | None

    @classmethod
    def of(cls, side: Array, halves: Array, finest: float, polarity: float | None) -> "_Measure":
        change = np.abs(halves[::2] - halves[1::2])
        noise = max(finest, float(np.median(change)))
        steady = change <= 4 * noise
        ordered = np.sort(side[steady])
        trim = min(max(2, len(ordered) // 50), (len(ordered) - 1) // 2)
        extent = ordered[-1 - trim] - ordered[trim]
        return cls(side, steady, max(noise, 0.02 * extent), extent / noise, polarity)


def self_calibrate(features: Binaural, speaking: Array, mouths: Array, width: float) -> SoundMap:
    """The map from this video's sound to its picture. Raises Unavailable where there is none.

    speaking (N, T): probabilities found without the binaural cue, which would otherwise confirm itself. They may be
    vague or partly wrong. mouths (N, T, 2): pixels, NaN where unseen. width: of the picture, in pixels.
    """
    frames = _speech_excerpts(features, speaking)  # (S, EXCERPT)
    if len(frames) < _FEWEST:
        raise Unavailable(_TOO_FEW)
    sample = features[frames.ravel()]
    check_channels(sample)
    whole, halves = sample.pooled(EXCERPT), sample.pooled(EXCERPT // 2)
    polarity = polarity_of(whole)
    by_delay = _Measure.of(delays(whole, polarity)[0], delays(halves, polarity)[0], TUNING.delay_noise, polarity)
    by_level = _Measure.of(levels(whole), levels(halves), TUNING.level_noise, None)
    measure = max(by_delay, by_level, key=lambda measure: measure.contrast)
    if measure.contrast < TUNING.min_contrast:
        raise Unavailable("the channels carry no direction: all speech comes from the same side")

    frames, side = frames[measure.steady], measure.side[measure.steady]
    faces, labels = _faces(speaking[:, frames].mean(2).T, mouths[:, frames[:, EXCERPT // 2], 0].T / width)
    line, error = _fit_line(side, measure.noise, faces, labels)

    limits = -TUNING.max_outside, 1 + TUNING.max_outside
    ends = (np.array(limits) - line.offset) / line.slope
    heard = np.quantile(side, [0.05, 0.95])
    span = min(ends.min(), heard[0]), max(ends.max(), heard[1])
    within = (span[0] <= side) & (side <= span[1])
    sample, side = features[frames[within].ravel()], side[within].repeat(EXCERPT)
    axis = Axis.fit(sample, side, span, measure.polarity)
    draft = SelfCalibration(width, error * width, axis, line, measure.polarity, int(within.sum()))
    return draft.with_spread_of(sample, width * line(side).clip(*limits)[:, None])


def _speech_excerpts(features: Binaural, speaking: Array) -> Array:
    """(S, EXCERPT) the frames of excerpts of speech, from one talker alone if there are enough such."""
    frames = audible_excerpts(features, speaking.shape[1])
    talkers = speaking.sum(0)[frames].mean(1)
    speech = talkers > TUNING.one_talker[0]
    alone = speech & (talkers < TUNING.one_talker[1])
    return evenly(frames[alone if alone.sum() >= max(_FEWEST, speech.sum() / 4) else speech], _MOST)


def _faces(speaking: Array, x: Array) -> tuple[Array, Array]:
    """Of each excerpt's (S, N) people keep the likeliest visible ones: their x, and their share of the speech."""
    labels = np.isfinite(x) * speaking / speaking.sum(1, keepdims=True)
    kept = min(TUNING.max_faces, np.isfinite(x).sum(1).max())
    order = np.argsort(np.where(np.isfinite(x), -labels, 1), axis=1)[:, :kept]
    return np.take_along_axis(x, order, 1), np.take_along_axis(labels, order, 1)


def _fit_line(side: Array, noise: float, faces: Array, labels: Array) -> tuple[Line, float]:
    """The line and its held-out error in picture widths. Raises Unavailable unless sound and faces agree."""
    visible = labels.sum(1) > 0.5
    if visible.sum() < _FEWEST:
        raise Unavailable(_TOO_FEW)
    line = likeliest_line(side, noise, faces, labels)
    for _ in range(2):
        misses = np.nan_to_num(np.abs(faces - line(side)[:, None]), nan=np.inf)
        x = faces[np.arange(len(side)), misses.argmin(1)]
        hit = misses.min(1) < tolerance(line.slope, noise)
        sure = x[hit & visible]  # a line fits any two places, so an unseen speaker must not pass for one of them
        if len(sure) < _FEWEST or np.ptp(np.sort(sure)[2:-2]) < tolerance(line.slope, noise):
            raise Unavailable("the direction of the sound does not tell any two places in the picture apart")
        line = Line.through(side[hit], x[hit])

    # A miss outside the picture may be an unseen speaker, so it counts against the line only if most excerpts miss.
    missed = ~hit & (np.abs(line(side) - 0.5) < 0.5)
    if missed[visible].mean() > TUNING.max_misses or hit[visible].mean() < 0.5:
        raise CameraMoves(
            f"the direction of the sound misses every face in {1 - hit[visible].mean():.0%} of the speech, "
            "as when the camera cuts or moves while the microphones stay put"
        )
    side, x = side[hit], x[hit]
    folds = np.arange(len(side)) // 2 % 4
    errors = [Line.through(side[folds != k], x[folds != k])(side[folds == k]) - x[folds == k] for k in range(4)]
    return line, float(np.abs(np.concatenate(errors)).mean())
