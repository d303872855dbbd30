"""A covariance that is learned, with a prior that keeps it near a default while data are few."""

from dataclasses import dataclass, field

import numpy as np

from talkspot.arrays import Array
from talkspot.stats.tuning import TUNING


@dataclass
class Spread:
    default: Array  # (..., d, d) Ψ₀
    precision: Array = field(init=False)  # Σ⁻¹

    def __post_init__(self) -> None:
        self.precision = np.linalg.inv(self.default)

    @property
    def log_normaliser(self) -> Array:
        """(...,) −½ ln |2πΣ|"""
        return 0.5 * np.linalg.slogdet(self.precision / (2 * np.pi))[1]

    @property
    def log_prior(self) -> float:
        """−(ν₀/2) (ln |Σ| + tr Ψ₀Σ⁻¹), up to a constant."""
        per_observation = self.log_normaliser.sum() - 0.5 * np.sum(self.default * self.precision)
        return float(TUNING.covariance_prior_count * per_observation)

    def fit(self, scatter: Array, count: Array | float) -> None:
        """Σ = (ν₀Ψ₀ + scatter) / (ν₀ + count)"""
        total = TUNING.covariance_prior_count + np.asarray(count)[..., None, None]
        self.precision = np.linalg.inv((TUNING.covariance_prior_count * self.default + scatter) / total)
