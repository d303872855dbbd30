"""The first paper's pipeline (Gebru et al., 2014, section 3): each window of time is clustered by itself.

Sound points and lip points weight each other, a weighted-data mixture clusters them, BIC chooses its size, and each
cluster is then a speaker, a silent face or noise. Lengths are in picture widths; the paper's picture had 640 pixels.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.points import SoundPoints
from talkspot.clock import frames_in
from talkspot.errors import TalkspotError
from talkspot.localisation.tuning import PIXEL, TUNING
from talkspot.speaking import speaks
from talkspot.stats import mixture

_DRAWS = np.random.default_rng(0).random((2, 12))  # for two k-means++ starts, the same in every window
_SHORTEST, _LONGEST = 0.12, 10.0  # seconds


@dataclass(frozen=True)
class WindowSettings:
    seconds: float = 0.4
    reach: float = 50 * PIXEL  # s, the error of a sound point: affinity is exp(−D²/σ), with σ = 2s²
    literal: bool = False  # weights, priors and the rule for speakers as printed
    weighted: bool = True  # False gives the paper's baseline, a plain Gaussian mixture

    def __post_init__(self) -> None:
        if not _SHORTEST <= self.seconds <= _LONGEST:
            raise TalkspotError(f"a window must last from {_SHORTEST} to {_LONGEST:g} seconds, not {self.seconds:g}")

    @classmethod
    def paper(cls, seconds: float = 0.4) -> Self:
        return cls(seconds, reach=150 * PIXEL, literal=True)  # the paper gives no σ, and its rule needs a wide one

    @property
    def em(self) -> mixture.EmSettings:
        if self.literal:  # maximum likelihood, but the lips of a still face would make it singular
            return mixture.EmSettings(ridge=(0.5 * PIXEL) ** 2)
        return mixture.EmSettings(prior_count=TUNING.prior_points, prior_variance=TUNING.prior_spread**2)

    def affinity(self, these: Array, those: Array) -> Array:
        """(I, J) between points (I, d) and (J, d)."""
        return np.exp(-((these[:, None] - those) ** 2).sum(2) / (2 * self.reach**2))


class WindowPoints(NamedTuple):
    frames: slice
    sounds: Array  # (n_a, d)
    confidence: Array  # (n_a,) the weight that the sound map gave each point
    lips: Array  # (n_v, d)
    owner: Array  # (n_v,) the person of each lip point


class Clusters(NamedTuple):
    means: Array  # (K, d)
    lips: Array  # (n_v, K) how much each lip point belongs to each cluster
    belief: Array  # (K,) 0.5 or more for a speaker, less for a silent face, 0 for noise


def localise(points: SoundPoints, mouths: Array, width: float, settings: WindowSettings) -> tuple[Array, Array]:
    """Speaking (N, T) and mouths (N, T, 2), from the points and the mouths seen, which are NaN where unseen.

    A speaker's mouth is the centre of their cluster, in as many coordinates as the sound has. Any other mouth is
    returned as it came. Someone who is not seen in a window does not speak in it.
    """
    speaking, placed = np.zeros(mouths.shape[:2]), np.array(mouths, float)
    for window in windows(points, mouths, width, settings):
        clusters = cluster(window, settings)
        for person in np.unique(window.owner):
            own = clusters.lips[window.owner == person].sum(0).argmax()
            # Faces that share a cluster cannot all be its speaker: it goes to the nearest.
            members = clusters.lips.argmax(1) == own
            distance = ((window.lips - clusters.means[own]) ** 2).sum(1)
            nearest = window.owner[np.where(members, distance, np.inf).argmin()] == person
            speaking[person, window.frames] = belief = clusters.belief[own] * (1 if nearest else 0.25)
            if speaks(belief):
                centre = np.nanmean(mouths[person, window.frames], axis=0)
                centre[: window.lips.shape[1]] = width * clusters.means[own]
                placed[person, window.frames] = centre
    return speaking, placed


def windows(points: SoundPoints, mouths: Array, width: float, settings: WindowSettings) -> Iterator[WindowPoints]:
    """The windows in which there is sound and a face."""
    length, total = frames_in(settings.seconds), mouths.shape[1]
    edges = np.append(np.arange(0, total, length), total)
    bounds = np.searchsorted(points.frame, edges)
    for start, stop, first, last in zip(edges[:-1], edges[1:], bounds[:-1], bounds[1:], strict=True):
        lips = mouths[:, start:stop, : points.position.shape[1]]
        seen = np.isfinite(lips).all(2)
        if seen.any() and last - first >= max(2, TUNING.min_sound_rate * (stop - start)):
            sounds = points[first:last]
            yield WindowPoints(
                slice(start, stop), sounds.position / width, sounds.weight, lips[seen] / width, np.nonzero(seen)[0]
            )


def cluster(window: WindowPoints, settings: WindowSettings) -> Clusters:
    points, chance = weigh(window, settings)
    variance = TUNING.start_spread**2 * max(1.0, float(np.median(points.weight)))
    most = max(TUNING.max_components, len(np.unique(window.owner)) + 2)
    fitted = mixture.sweep(points, chance, variance, _DRAWS[:, :most], settings.em).mixture
    responsibilities = mixture.posterior(points, fitted).responsibilities
    sounds, lips = np.split(responsibilities, [len(window.sounds)])
    if settings.literal:
        # Section 3.5: a speaker's cluster has a lip point, and at least (n_a + n_v)/K sound points.
        size = len(fitted.means)
        support = np.bincount(sounds.argmax(1), minlength=size) * np.isin(np.arange(size), lips.argmax(1))
        return Clusters(fitted.means, lips, support / (support + points.n / size))
    return Clusters(fitted.means, lips, belief(window, fitted.means, lips.sum(0) >= 2, settings))


def weigh(window: WindowPoints, settings: WindowSettings) -> tuple[mixture.WeightedPoints, Array]:
    """Section 3.3: the sound points, then the lip points, with their cross-modal weights; and each one's relevance."""
    x = np.concatenate([window.sounds, window.lips])
    if not settings.weighted:
        return mixture.WeightedPoints(x, np.ones(len(x)), None), np.ones(len(x))
    affinity = settings.affinity(window.sounds, window.lips)  # (n_a, n_v)
    if settings.literal:
        weight = np.concatenate([affinity.sum(1), affinity.sum(0)]).clip(1e-6)  # w² must not underflow
        return mixture.WeightedPoints(x, weight, weight**2), weight
    # Shares in place of sums, and a fixed shape, make robustness independent of the window's length. Lips scatter
    # far less than sounds, and only their higher precision lets one cluster hold both.
    frames = window.frames.stop - window.frames.start
    relevance = np.concatenate([affinity.sum(1) / frames, affinity.mean(0)]).clip(TUNING.min_relevance, 1)
    precision = np.concatenate([window.confidence, np.full(len(window.lips), TUNING.lip_precision)])
    return mixture.WeightedPoints(x, relevance * precision, 2.0), relevance


def belief(window: WindowPoints, places: Array, has_face: Array, settings: WindowSettings) -> Array:
    """(K,) for places (K, d): 0.5 or more where the sound near a face is enough, and a fair share of all the sound.

    This replaces the paper's rule, which a lone cluster can never meet and which gets stricter with each silent face.
    """
    affinity = settings.affinity(window.sounds, places) * has_face  # (n_a, K)
    support = (affinity**2 / np.maximum(affinity.sum(1, keepdims=True), 1e-300)).sum(0)
    frames = window.frames.stop - window.frames.start
    enough = TUNING.min_sound_rate * frames
    needed = max(enough, TUNING.min_share_of_sound * len(window.sounds), TUNING.min_share_near_faces * support.sum())
    return support / (support + np.where(support >= needed, enough, needed))  # grows with a speaker's support
