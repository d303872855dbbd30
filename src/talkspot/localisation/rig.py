"""From the side of a sound to its bearing θ, also far outside the picture.

    side = offset + slope · g(θ),    g(θ) = sin θ + h (θ − sin θ)

h is 0 for microphones in free air, and 1 on a head, round which the sound must travel. A head shows by its shadow, the
difference in level. A sound map gives offset and slope. Without one, a grid of them is weighed against the faces.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from talkspot.arrays import Array, Table
from talkspot.audio.binaural import Binaural, Pooled
from talkspot.lens import bearing_of
from talkspot.localisation.axis import delays, levels, polarity_of
from talkspot.localisation.sound_map import Anchors
from talkspot.localisation.tuning import TUNING


@dataclass(frozen=True)
class Sounds(Table):
    """Stretches in which one person speaks."""

    side: Array  # (S,) NaN where it is unclear
    head: Array  # (S,) h

    @classmethod
    def of(cls, pooled: Pooled, polarity: float | None) -> Self:
        """`polarity` is ±1 where the side is a delay, and None where it is a level."""
        with np.errstate(invalid="ignore"):  # a stretch without one clear bin has no side
            level = levels(pooled)
            if polarity is None:
                return cls(level, np.zeros(len(level)))
            delay, coherence = delays(pooled, polarity)
        head = np.nan_to_num(level * np.sign(delay) / TUNING.head_shadow).clip(0, 1)
        return cls(np.where(coherence > TUNING.segment_coherence, delay, np.nan), head)


@dataclass(frozen=True)
class Rig:
    """R hypotheses on the microphones, and two more: that all speech has no delay, and that it has any."""

    polarity: float | None
    offset: Array  # (R,)
    slope: Array  # (R,)
    chance: Array  # (R + 2,)
    fov: float  # degrees

    @classmethod
    def through(cls, anchors: Anchors, fov: float) -> Self:
        """The one that agrees best with a sound map. Within the picture h matters little."""
        slope, offset = np.polyfit(_law(bearing_of(anchors.x, fov), 0.5), anchors.side, 1)
        return cls(anchors.polarity, np.array([offset]), np.array([slope]), np.array([1.0, 0, 0]), fov)

    @classmethod
    def usual(cls, fov: float) -> Self:
        """Before anything is heard: about a head's width apart, left on the left, and facing where the camera does."""
        return cls(1.0, *_grid(), fov)

    @classmethod
    def learn(cls, pooled: Pooled, weights: Array, x: Array, labels: Array, fov: float) -> Self:
        """From S sounds, whose `weights` (S,) go up to 1.

        x (S, N): the faces in picture widths, NaN where unseen. labels (S, N): who seems to speak.
        """
        rig = replace(cls.usual(fov), polarity=polarity_of(pooled[pooled.weight.sum(1) > 0]))
        sounds = Sounds.of(pooled, rig.polarity)
        clear = np.isfinite(sounds.side)
        sounds, weights, x, labels = sounds[clear], weights[clear], x[clear], labels[clear]
        # Labels only choose among the faces: "unseen" fits any rig, and may itself have come from a wrong one.
        shares = np.isfinite(x) * (TUNING.early_trust * labels + (1 - TUNING.early_trust) / max(x.shape[1], 1))
        shares *= (1 - TUNING.unseen_prior) / shares.sum(1, keepdims=True).clip(1e-9)
        prior = np.column_stack([shares, 1 - shares.sum(1)])  # (S, N + 1)
        density = sum(share * given for share, given in zip(prior.T, rig._densities(sounds, x), strict=True))
        # Each direction has one vote at most, however long its talker goes on.
        vote = weights / np.maximum((np.abs(sounds.side[:, None] - sounds.side) < TUNING.same_delay) @ weights, 1)
        return replace(rig, chance=softmax(np.log(rig.chance) + np.log(density) @ vote))

    def either_way(self) -> Self:
        """The same, or as likely with left and right swapped."""
        chance = np.r_[np.tile(self.chance[:-2] / 2, 2), self.chance[-2:]]
        return replace(self, offset=np.tile(self.offset, 2), slope=np.r_[self.slope, -self.slope], chance=chance)

    def likelihoods(self, pooled: Pooled, x: Array) -> Array:
        """(S, N + 1) the density of each side if it came from each face at x (S, N), or from someone unseen."""
        return np.column_stack([self.chance @ given for given in self._densities(Sounds.of(pooled, self.polarity), x)])

    def bearings(self, pooled: Pooled) -> Array:
        """(S,) the posterior median in degrees, for sounds from someone unseen. NaN where it is not known."""
        sounds = Sounds.of(pooled, self.polarity)
        (density,) = self._densities(sounds, np.empty((len(sounds), 0)))
        bearings, steps = np.full(len(sounds), np.nan), np.linspace(-TUNING.max_bearing, TUNING.max_bearing, 171)
        for s, (g, posterior) in enumerate(zip(self._implied(sounds).T, density.T * self.chance, strict=True)):
            if posterior[:-2].sum() > posterior[-2:].sum():
                median = np.quantile(g, 0.5, weights=posterior[:-2], method="inverted_cdf")
                bearings[s] = np.interp(median, _law(steps, sounds.head[s]), steps)
        return bearings

    def _implied(self, sounds: Sounds) -> Array:
        """(R, S) g(θ)"""
        return (sounds.side - self.offset[:, None]) / self.slope[:, None]

    def _densities(self, sounds: Sounds, x: Array) -> Iterator[Array]:
        """(R + 2, S) p(side | hypothesis) for each column of x, and last for someone unseen. NaN counts as unseen."""
        g, slope = self._implied(sounds), np.abs(self.slope[:, None])
        floor = TUNING.stray_sounds * _student(g, 1)
        unrelated = [_student(sounds.side, scale) for scale in TUNING.unrelated_delays]

        def of_side(density: Array) -> Array:
            return np.vstack([(density + floor) / slope, unrelated])

        edge, reach = _law(np.array([[self.fov / 2], [90]]), sounds.head)
        within = expit((edge - np.abs(g)) / TUNING.bearing_error)
        possible = expit((reach - np.abs(g)) / TUNING.bearing_error + 2)
        unseen = (
            possible * (1 - within * (1 - TUNING.unseen_in_view)) / (2 * reach - 2 * edge * (1 - TUNING.unseen_in_view))
        )
        for face in x.T:
            at_face = _student(g - _law(bearing_of(face, self.fov), sounds.head), TUNING.bearing_error)
            yield of_side(np.where(np.isnan(face), unseen, at_face))
        yield of_side(unseen)


def pooled_spans(features: Binaural, spans: Array) -> Pooled:
    """A row for each (start, stop) of `spans` (S, 2), of which there is at least one."""
    return Pooled.concatenate([features[start:stop].pooled(stop - start) for start, stop in spans])


def _law(bearing: Array, head: Array | float) -> Array:
    """g(θ)"""
    theta = np.radians(bearing)
    return np.sin(theta) + head * (theta - np.sin(theta))


def _student(miss: Array, scale: float) -> Array:
    """Student's t with ν = 4."""
    return 0.375 / scale / (1 + (miss / scale) ** 2 / 4) ** 2.5


@cache
def _grid() -> tuple[Array, Array, Array]:
    """Offsets, slopes and prior chances. The slope is log-normal, and the angle between rig and camera is normal."""
    spacing, turn, sign = (
        axis.ravel() for axis in np.meshgrid(np.linspace(-3, 3, 49), np.linspace(-3, 3, 9), [1, -1])
    )  # in standard deviations
    slope = sign * TUNING.usual_slope[0] * TUNING.usual_slope[1] ** spacing
    odds = np.exp(-(spacing**2 + turn**2) / 2) * np.where(sign < 0, TUNING.swapped_odds, 1)
    chance = np.r_[(1 - sum(TUNING.unrelated_priors)) * odds / odds.sum(), TUNING.unrelated_priors]
    return slope * TUNING.usual_turn * turn, slope, chance
