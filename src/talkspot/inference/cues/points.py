"""Points that gather about people who are active: sound (2.13) to (2.16), and motion (2.22) to (2.25).

Person n emits Poisson(λ_tn) points, with λ_tn | active = a ~ Gam(α_a, b). Normalised, these rates are the paper's
Dirichlet weights; left as they are, the number of points is evidence too. Clutter emits points evenly.
Each point has the first paper's gamma weight: x | Z = n, w ~ N(H S_tn, Σ_n / w), w ~ Gam(α_w, α_w / w⁰).
"""

from typing import ClassVar

import numpy as np
from scipy.special import digamma, gammaln, softmax, xlogy

from talkspot.arrays import Array
from talkspot.inference.belief import Belief, Messages, outer
from talkspot.inference.cues.cue import Cue
from talkspot.inference.face_table import FaceTable
from talkspot.inference.tuning import TUNING
from talkspot.stats.spread import Spread

WEIGHT_SHAPE = TUNING.point_shape  # α_w
SHAPE_LIMITS = ((0.02, 0.3), (0.5, 50))  # of α₀ and α₁


class PointCue(Cue):
    temper: ClassVar[float]
    chain: ClassVar[str]  # the field of Belief and Messages that says who is active

    def __init__(self, frame: Array, position: Array, weight: Array, spread: float, screen: FaceTable) -> None:
        self.frames, people = screen.row.shape
        self.frame, self.x = frame, position / screen.scale  # (K,), (K, d)
        self.d = d = position.shape[1]  # H keeps the first d coordinates
        self.weight_rate = (WEIGHT_SHAPE / weight)[:, None]  # (K, 1) β
        self.spread = Spread(np.tile((spread / screen.scale) ** 2 * np.eye(d), (people, 1, 1)))  # Σ_n
        self.shapes = np.array([0.05, 2.0])  # α₀, α₁
        self.rate = 1.0  # b
        self.clutter = 0.3  # points a frame
        self.log_uniform = -np.log(2 * screen.size[:d] / screen.scale).sum()  # clutter reaches beyond the picture
        self.counts: Array | None = None  # (T, N) c = Σ_k r

    def expect(self, belief: Belief) -> None:
        active = getattr(belief, self.chain)
        if self.counts is None:  # with ψ(α₀) near −20, whoever starts idle and without points would never claim one
            log_rates = np.log((0.1 + active) * self.shapes[1] / self.rate)
        else:
            idle, busy = digamma(self.shapes[:, None, None] + self.counts)
            log_rates = idle + active * (busy - idle) - np.log1p(self.rate)
        distance = np.einsum("knij,nij->kn", self._scatter(belief), self.spread.precision)  # δ²
        self.posterior_rate = self.weight_rate + distance / 2  # (K, N) β' of (9)
        claims = log_rates[self.frame] + self._log_density()
        claims = np.column_stack([claims, np.full(len(claims), np.log(self.clutter) + self.log_uniform)])
        shares = softmax(claims, axis=1)
        self.r, self.stray = shares[:, :-1], shares[:, -1]  # (K, N), (K,)
        self.weighted = self.r * (WEIGHT_SHAPE + self.d / 2) / self.posterior_rate  # r w̄, with w̄ of (11)
        self.counts = self._by_frame(self.r)

    def maximise(self, belief: Belief) -> None:
        scatter = np.einsum("kn,knij->nij", self.weighted, self._scatter(belief))
        self.spread.fit(self.temper * scatter, self.temper * self.r.sum(0))
        self.clutter = max(self.stray.sum() / self.frames, 1e-3)
        active = getattr(belief, self.chain)
        regimes = np.stack([1 - active, active])
        self.rate = float(np.clip(regimes.sum((1, 2)) @ self.shapes / max(self.r.sum(), 1e-9), 0.05, 20))
        for a, (regime, limits) in enumerate(zip(regimes, SHAPE_LIMITS, strict=True)):
            trials = (self.shapes[a] * np.array([1, 0.7, 1.4])).clip(*limits)
            self.shapes[a] = max(trials, key=lambda shape: np.vdot(regime, self._log_count(shape)))

    def messages(self) -> Messages:
        d, precision = self.d, self.spread.precision
        idle, busy = (self.temper * self._log_count(shape) for shape in self.shapes)
        pulls = np.einsum("kn,nij,kj->kni", self.weighted, precision, self.x)  # r w̄ Σ⁻¹ x
        J, h = np.zeros((*idle.shape, 2, 2)), np.zeros((*idle.shape, 2))
        J[..., :d, :d] = self._by_frame(self.weighted)[..., None, None] * precision
        h[..., :d] = self._by_frame(pulls)
        # E ln p(x, w) − E ln q(w) is the Pearson VII density at the δ² behind q(w), less ½ w̄ times the change in δ².
        points = np.vdot(self.r, self._log_density()) + np.vdot(self.weighted, self.posterior_rate - self.weight_rate)
        points -= 0.5 * np.einsum("kni,ki->", pulls, self.x)
        clutter = self.stray.sum() * (np.log(self.clutter) + self.log_uniform) - self.frames * self.clutter
        entropy = -xlogy(self.r, self.r).sum() - xlogy(self.stray, self.stray).sum()
        return Messages(
            precision=self.temper * J,
            information=self.temper * h,
            constant=idle.sum() + self.temper * (points + clutter + entropy) + self.spread.log_prior,
            **{self.chain: busy - idle},
        )

    def _scatter(self, belief: Belief) -> Array:
        """(K, N, d, d) O = E (x − H S)(x − H S)ᵀ"""
        d = self.d
        return outer(self.x[:, None] - belief.mean[self.frame, :, :d]) + belief.covariance[self.frame, :, :d, :d]

    def _log_density(self) -> Array:
        """(K, N) Pearson VII, the weight integrated out."""
        shape = WEIGHT_SHAPE + self.d / 2
        weights = WEIGHT_SHAPE * np.log(self.weight_rate) - shape * np.log(self.posterior_rate)
        return gammaln(shape) - gammaln(WEIGHT_SHAPE) + weights + self.spread.log_normaliser

    def _log_count(self, shape: float) -> Array:
        """(T, N) the evidence of the counts, the rate integrated out."""
        total = shape + np.asarray(self.counts)
        return gammaln(total) - gammaln(shape) + shape * np.log(self.rate) - total * np.log1p(self.rate)

    def _by_frame(self, per_point: Array) -> Array:
        sums = np.zeros((self.frames, *per_point.shape[1:]))
        frames, firsts = np.unique(self.frame, return_index=True)
        sums[frames] = np.add.reduceat(per_point, firsts)
        return sums
