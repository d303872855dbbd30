"""Gaussian locally linear mapping (Deleforge, Forbes and Horaud): a piecewise affine map, learnt forwards and inverted.

Piece k has prior π_k, positions x ~ N(c_k, Γ_k), and features y_j ~ N(A_kj x + b_kj, s_j / n_j). The weight n_j says
how much evidence lies behind entry j, and is 0 where it is missing. There are M rows, d coordinates and D features.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from talkspot.arrays import Array
from talkspot.stats.tuning import TUNING


@dataclass(frozen=True)
class Gllim:
    proportions: Array  # (K,) π
    centres: Array  # (K, d) c
    spreads: Array  # (K, d, d) Γ
    maps: Array  # (K, D, d + 1) A, then b
    noise: Array  # (D,) s

    @classmethod
    def fit(cls, x: Array, y: Array, weight: Array, pieces: int, least_spread: float, noise_prior: Array) -> "Gllim":
        """EM from k-means on x (M, d), for y and weight (M, D). `least_spread` is a distance that pads each Γ_k.

        Plain EM gives each row to one piece, and a position between two pieces to neither. So Γ_k is padded by half
        the way to the farthest of its d + 1 nearest pieces, and the D features, whose errors are far from independent,
        are tempered in the E step. The pieces then overlap, and the map interpolates.
        """
        labels = k_means(x, pieces)
        centres = np.array([x[labels == k].mean(0) for k in np.unique(labels)])
        gaps = np.sort(np.linalg.norm(centres[:, None] - centres, axis=2), axis=1)[:, : x.shape[1] + 2].max(1)
        padding = np.maximum(least_spread, gaps / 2) ** 2  # (K,)
        shares = softmax(-0.5 * ((x[:, None] - centres) ** 2).sum(2) / padding, axis=-1)  # (M, K) r
        for _ in range(TUNING.gllim_iterations):
            kept = shares.sum(0) >= min(TUNING.gllim_min_rows, shares.sum(0).max())
            shares, padding = shares[:, kept], padding[kept]
            model = cls._maximise(x, y, weight, shares, padding, noise_prior)
            shares = softmax(model._log_joint(x, y, weight * TUNING.gllim_temper / y.shape[1]), axis=-1)
        return model

    def invert(self, y: Array, weight: Array, entries: Array | slice = slice(None)) -> tuple[Array, Array]:
        """The mean (M, d) and the total variance (M,) of p(x | y), where y holds only these entries of the features.

        The variance is far too small where the entries' errors are correlated: take its scale from held-out data.
        """
        gram, moment = self._quadratic(y, weight, entries)
        prior_precision = np.linalg.inv(self.spreads)
        prior_pull = np.einsum("kab,kb->ka", prior_precision, self.centres)
        covariance = np.linalg.inv(prior_precision + gram[..., :-1, :-1])  # (M, K, d, d) V_k
        pull = prior_pull + moment[..., :-1] - gram[..., :-1, -1]  # h_k = Γ⁻¹c + AᵀW(y − b)
        means = np.einsum("mkab,mkb->mka", covariance, pull)
        misfit = gram[..., -1, -1] - 2 * moment[..., -1] + (prior_pull * self.centres).sum(1) - (pull * means).sum(2)
        volume = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(self.spreads)[1]
        shares = softmax(np.log(self.proportions) + 0.5 * (volume - misfit), axis=-1)  # ν_k
        mean = np.einsum("mk,mka->ma", shares, means)
        variances = np.trace(covariance, axis1=2, axis2=3) + ((means - mean[:, None]) ** 2).sum(2)
        return mean, (shares * variances).sum(1)

    def _quadratic(self, y: Array, weight: Array, entries: Array | slice = slice(None)) -> tuple[Array, Array]:
        """G (M, K, d + 1, d + 1) and g (M, K, d + 1): with z = (x, 1), −2 ln p(y | x, k) = zᵀGz − 2gᵀz + const."""
        maps, precision = self.maps[:, entries], weight / self.noise[entries]
        gram = np.tensordot(precision, maps[..., None] * maps[..., None, :], (1, 1))
        return gram, np.tensordot(precision * y, maps, (1, 1))

    def _log_joint(self, x: Array, y: Array, weight: Array) -> Array:
        """(M, K) ln p(k, x, y), up to a constant for each row."""
        gram, moment = self._quadratic(y, weight)
        z, offsets = _affine(x), x[:, None] - self.centres
        misfit = np.einsum("ma,mkab,mb->mk", z, gram, z) - 2 * np.einsum("mka,ma->mk", moment, z)
        distance = np.einsum("mka,kab,mkb->mk", offsets, np.linalg.inv(self.spreads), offsets)
        return np.log(self.proportions) - 0.5 * (np.linalg.slogdet(self.spreads)[1] + distance + misfit)

    @classmethod
    def _maximise(cls, x: Array, y: Array, weight: Array, shares: Array, padding: Array, noise_prior: Array) -> "Gllim":
        d, counts = x.shape[1], shares.sum(0)
        centres = shares.T @ x / counts[:, None]
        z = _affine(x[:, None] - centres)  # (M, K, d + 1)
        outer = shares[..., None, None] * z[..., None] * z[..., None, :]
        spreads = outer.sum(0)[:, :d, :d] / counts[:, None, None] + padding[:, None, None] * np.eye(d)

        # Both sides are centred, so that the ridge pulls an entry that a piece never saw towards its overall mean.
        mean = (weight * y).sum(0) / np.maximum(weight.sum(0), 1e-9)
        weighted = weight * (y - mean)
        gram = np.tensordot(weight, outer, (0, 0))  # (D, K, d + 1, d + 1)
        moment = np.tensordot(weighted, shares[..., None] * z, (0, 0))
        ridge = TUNING.gllim_ridge * np.diag([*[padding.min()] * d, 1])
        maps = np.linalg.solve(gram + ridge, moment[..., None])[..., 0]
        explained = (maps * (2 * moment - np.einsum("jkab,jkb->jka", gram, maps))).sum((1, 2))
        noise = (noise_prior + (weighted * (y - mean)).sum(0) - explained) / (1 + weight.sum(0))
        maps[..., d] += mean[:, None] - (maps[..., :d] * centres).sum(2)
        return cls(counts / counts.sum(), centres, spreads, maps.swapaxes(0, 1), noise)


def k_means(x: Array, clusters: int) -> Array:
    """(M,) labels, from Lloyd's algorithm started on points as far apart as can be. Some labels may go unused."""
    centres = x[[x[:, 0].argmin()]].astype(float)
    for _ in range(clusters - 1):
        centres = np.vstack([centres, x[((x[:, None] - centres) ** 2).sum(2).min(1).argmax()]])
    for _ in range(10):
        labels = ((x[:, None] - centres) ** 2).sum(2).argmin(1)
        for k in np.unique(labels):
            centres[k] = x[labels == k].mean(0)
    return labels


def _affine(x: Array) -> Array:
    return np.concatenate([x, np.ones_like(x[..., :1])], axis=-1)
