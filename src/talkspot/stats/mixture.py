"""The weighted-data Gaussian mixture of Gebru, Alameda-Pineda, Horaud and Forbes (2014).

Point i of component k follows N(μ_k, Σ_k / w_i) (2). The weight w_i is a precision, either fixed or with a gamma
prior (3), in which case the point follows a Pearson VII law and an outlier loses its weight.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.stats.mixture_kernel import em, seed_means

_NOTHING, _NO_COLUMNS = np.empty(0), np.empty((0, 0))
_log_gamma = np.frompyfunc(math.lgamma, 1, 1)


class WeightedPoints:
    """Points (n, d), their weights (n,), and the shape α of the weights' gamma prior: None for fixed weights."""

    def __init__(self, x: Array, weight: Array, shape: Array | float | None) -> None:
        self.n, self.d = x.shape
        self.columns = np.array(x.T, np.float64, order="C")
        self.weight = np.array(weight, np.float64)
        self.shape = _NOTHING
        self.log_constant = self.d / 2 * np.log(self.weight / (2 * np.pi))  # (n,) the part of ln p_ik without k
        if shape is not None:
            alpha = np.clip(shape, 1e-30, 1e6)  # beyond, the law is Gaussian to six digits, and rounding would show
            self.shape = np.full(self.n, alpha)
            gammas = np.asarray(_log_gamma(alpha + self.d / 2) - _log_gamma(alpha), np.float64)
            self.log_constant += gammas - self.d / 2 * np.log(alpha)
        self.total_constant = float(self.log_constant.sum())


class Mixture(NamedTuple):
    proportions: Array  # (K,)
    means: Array  # (K, d)
    covariances: Array  # (K, d, d)


class EmSettings(NamedTuple):
    iterations: int = 100
    tolerance: float = 1e-3  # the gain per point at which EM stops
    prior_count: float = 0.0  # ν₀: each Σ_k is estimated as if from so many further points,
    prior_variance: float = 0.0  # which have this variance
    ridge: float = 0.0  # added to the diagonal of each Σ_k


class MixtureFit(NamedTuple):
    mixture: Mixture
    objective: Array  # (iterations + 1,) the log likelihood with the covariance prior; EM never lowers it
    bic: float  # infinite where a covariance became singular


class Posterior(NamedTuple):
    responsibilities: Array  # (n, K) η_ik
    weight: Array  # (n,) w̄_i
    log_density: Array  # (n,)


def fit(points: WeightedPoints, start: Mixture, settings: EmSettings) -> MixtureFit:
    mixture = Mixture(start.proportions.copy(), start.means.copy(), start.covariances.copy())
    objective = np.empty(settings.iterations + 1)
    data = points.columns, points.weight, points.shape
    options = settings.prior_count, settings.prior_variance, settings.ridge, settings.tolerance
    steps, likelihood = em(*data, *mixture, *options, objective, _NO_COLUMNS, _NOTHING, _NOTHING)
    score = math.inf if math.isnan(likelihood) else bic(likelihood + points.total_constant, mixture, points.n)
    return MixtureFit(mixture, objective[: steps + 1] + points.total_constant, score)


def posterior(points: WeightedPoints, mixture: Mixture) -> Posterior:
    """The E step. Raises ValueError where the densities are not finite."""
    out = np.empty((len(mixture.means), points.n)), np.empty(points.n), np.empty(points.n)
    _, likelihood = em(points.columns, points.weight, points.shape, *mixture, 0.0, 0.0, 0.0, 0.0, np.empty(1), *out)
    if math.isnan(likelihood):
        raise ValueError(
            "The densities are not finite: a covariance is singular, or the data or weights are too large."
        )
    return Posterior(out[0].T, out[1], out[2] + points.log_constant)


def bic(log_likelihood: float, mixture: Mixture, n: int) -> float:
    components, d = mixture.means.shape
    return -2 * log_likelihood + (components * (1 + d + d * (d + 1) // 2) - 1) * math.log(n)


def starts(points: WeightedPoints, chance: Array, variance: float, draws: Array) -> Iterator[Mixture]:
    """For each row of uniform `draws` (starts, most), round components on 1, 2, ... `most` k-means++ seeds."""
    most = min(draws.shape[1], points.n)
    covariances = np.repeat(variance * np.eye(points.d)[None], most, axis=0)
    seeds = [seed_means(points.columns, chance, row) for row in draws]
    for k in range(1, most + 1):
        proportions = np.full(k, 1 / k)
        for means in seeds if k > 1 else seeds[:1]:
            yield Mixture(proportions, means[:k], covariances[:k])


def sweep(points: WeightedPoints, chance: Array, variance: float, draws: Array, settings: EmSettings) -> MixtureFit:
    """The fit with the lowest BIC among those from all `starts`."""
    fits = (fit(points, start, settings) for start in starts(points, chance, variance, draws))
    return min(fits, key=lambda fit: fit.bic)
