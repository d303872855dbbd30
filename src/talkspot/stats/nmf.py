"""Multichannel NMF whose components belong to sources that are switched on and off.

The spectrogram model of Alameda-Pineda, "Multimodal evolution inference", (2.11) and (2.12):

    x_fi ~ N_c(0, R_fi),    R_fi = Σ_n a_ni v_nfi Φ_nf + Σ_f,    v_nfi = Σ_g ω_ng[f] ξ_ng[i]

Φ is any positive definite matrix, which can hold a room's echo, or the paper's h hᴴ. A source that moves has one Φ
for each of its places. nmf_kernels.py names the axes; G counts the components of one source.
"""

import numpy as np

from talkspot.arrays import Array
from talkspot.stats import nmf_kernels
from talkspot.stats.tuning import TUNING

_FLOOR = 1e-8  # of the mean power; keeps R invertible in digital silence
_TINY = 1e-12


class MultichannelNMF:
    """The model of one spectrogram `x` (I, C, F). No `update_*` step lowers `log_likelihood`.

    `activity` (N, I) is 0 where a source is off. Elsewhere it is on, and starts at that fraction of a full level.
    `places` (N, I) labels where each source is. Every source is on somewhere, and x is not all zero.
    """

    def __init__(
        self,
        x: Array,
        activity: Array,
        places: Array,
        *,
        components: int = TUNING.nmf_components,
        rank_one: bool = False,
    ) -> None:
        self.rank_one = rank_one
        self.scale = np.sqrt(np.mean(np.abs(x) ** 2, dtype=np.float64))
        self.x = np.ascontiguousarray(x / self.scale, np.complex64)
        power = np.mean(np.abs(self.x) ** 2, axis=1)  # (I, F)
        self.floor = np.eye(x.shape[1])[:, :, None] * _FLOOR
        noise_power = np.quantile(power, TUNING.nmf_noise_quantile, axis=0)
        self.noise = np.eye(x.shape[1], dtype=complex)[:, :, None] * noise_power  # Σ

        self.source, self.frame = np.nonzero(activity)  # (R,) each
        self.rows = np.full(activity.shape[::-1], -1)
        self.rows[self.frame, self.source] = np.arange(len(self.source))
        self._own = [slice(*np.searchsorted(self.source, [n, n + 1])) for n in range(len(activity))]

        # Each source starts from the frames that it has most to itself, which also ties its bins together.
        share = activity / np.maximum(activity.sum(0), 1)
        alone = share**TUNING.nmf_solo_exponent
        self.spectra = np.stack([_exemplars(power, weights, components) for weights in alone])  # ω (N, G, F)
        level = share[self.source, self.frame] * power.mean(1)[self.frame] / components
        self.activations = np.outer(level + _TINY, np.ones(components)).astype(np.float32)  # ξ (R, G)
        self.power = np.empty((len(self.source), x.shape[2]), np.float32)  # v (R, F)
        self._multiply()

        labels = places[self.source, self.frame]
        owners, self.place = np.unique(np.stack([self.source, labels], 1), axis=0, return_inverse=True)
        self.spatial = np.stack(  # Φ (P, C, C, F)
            [_covariance(self.x, alone[n], self.frame[self.place == p]) for p, n in enumerate(owners[:, 0])]
        )
        if rank_one:
            values, vectors = np.linalg.eigh(self.spatial.transpose(0, 3, 1, 2))
            self._set_mixing((vectors[..., -1] * np.sqrt(values[..., -1:])).transpose(0, 2, 1))

    def fit(self, iterations: int) -> None:
        for _ in range(iterations):
            self.update_activations()
            self.update_spectra()
            if self.rank_one:
                self.update_mixing()
            else:
                self.update_spatial()

    def update_activations(self) -> None:
        """ξ ← ξ √(Σ_f ω U / Σ_f ω W)"""
        observed, expected = nmf_kernels.power_gradients(*self.kernel_arguments())
        for own, spectra in zip(self._own, self.spectra, strict=True):
            self.activations[own] *= _step(observed[own] @ spectra.T, expected[own] @ spectra.T)
        np.maximum(self.activations, _TINY, out=self.activations)
        self._multiply()

    def update_spectra(self) -> None:
        """ω ← ω √(Σ_i ξ U / Σ_i ξ W)"""
        observed, expected = nmf_kernels.power_gradients(*self.kernel_arguments())
        for own, spectra in zip(self._own, self.spectra, strict=True):
            spectra *= _step(self.activations[own].T @ observed[own], self.activations[own].T @ expected[own])
        np.maximum(self.spectra, _TINY, out=self.spectra)
        self._multiply()

    def update_spatial(self) -> None:
        """Part of the EM step Φ ← Φ + Φ (Σ_i a v E) Φ / Σ_i a, and all of that for Σ, where a = v = 1."""
        of_places, of_noise = nmf_kernels.spatial_gradients(*self.kernel_arguments())
        frames = np.bincount(self.place) + TUNING.nmf_damping
        self.spatial = _em_step(self.spatial, of_places / frames[:, None, None, None])
        self.noise = _em_step(self.noise, of_noise / len(self.x))

    def update_mixing(self) -> None:
        """The rank-one step h ← h + Σ (Σ_i a v E) h / (m Σ_i ⟨|s|²⟩), then that of Σ.

        EM divides by the sources' joint second moment. With at most m of them on at once, m times its diagonal
        bounds that matrix, so this step ascends too and needs no sums over pairs of places.
        """
        observed, expected = nmf_kernels.power_gradients(*self.kernel_arguments())
        moment = np.full((len(self.spatial), self.x.shape[2]), _TINY)
        np.add.at(moment, self.place, self.power * (self.power * observed + np.maximum(1 - self.power * expected, 0)))
        of_places, _ = nmf_kernels.spatial_gradients(*self.kernel_arguments())
        pull = np.einsum("abf,pbcf,pcf->paf", self.noise + self.floor, of_places, self.mixing)
        self._set_mixing(self.mixing + pull / ((self.rows >= 0).sum(1).max() * moment[:, None]))
        self.noise = _em_step(self.noise, nmf_kernels.spatial_gradients(*self.kernel_arguments())[1] / len(self.x))

    def refine_powers(self, iterations: int) -> None:
        """Fit v bin by bin, under an inverse gamma prior centred on the product ωξ. No update may follow.

        A few components cannot follow every harmonic, but the channels show which source each bin belongs to.
        """
        centre = self.power.copy()
        for _ in range(iterations):
            observed, expected = nmf_kernels.power_gradients(*self.kernel_arguments())
            self.power *= _step(
                _with_neighbours(observed * self.power) + TUNING.nmf_prior_weight * centre / self.power,
                _with_neighbours(expected * self.power) + TUNING.nmf_prior_weight,
            )

    def log_likelihood(self, members: Array | None = None) -> Array:
        """(I,) −Σ_f (xᴴR⁻¹x + ln det πR) at unit mean power, with only `members` (N,) on if they are given."""
        x, rows, *parameters = self.kernel_arguments()
        y, determinant = nmf_kernels.solve(x, rows if members is None else np.where(members, rows, -1), *parameters)
        return -np.sum(np.sum(x.conj() * y, axis=1).real + np.log(np.pi ** x.shape[1] * determinant), axis=1)

    def evidence(self) -> Array:
        """(N, I) nats per bin that the likelihood would lose without each source."""
        everyone, sources = self.log_likelihood(), np.arange(len(self.spectra))
        return np.stack([everyone - self.log_likelihood(sources != n) for n in sources]) / self.x.shape[2]

    def images(self) -> list[tuple[Array, Array]]:
        """The Wiener filter. For each source, the frames (I_n,) in which it is on and ŝ = v Φ R⁻¹x (I_n, C, F)."""
        y, _ = nmf_kernels.solve(*self.kernel_arguments())
        images = np.empty((len(self.source), *self.x.shape[1:]), np.complex64)
        for p, spatial in enumerate(self.spatial):
            here = self.place == p
            images[here] = self.scale * self.power[here, None] * np.einsum("cdf,idf->icf", spatial, y[self.frame[here]])
        return [(self.frame[own], images[own]) for own in self._own]

    def _multiply(self) -> None:
        for own, spectra in zip(self._own, self.spectra, strict=True):
            np.matmul(self.activations[own], spectra, out=self.power[own])

    def _set_mixing(self, mixing: Array) -> None:
        self.mixing = mixing  # h (P, C, F), the paper's Ξ
        self.spatial = np.ascontiguousarray(mixing[:, :, None] * mixing[:, None].conj())

    def kernel_arguments(self) -> tuple[Array, ...]:
        """The data and the parameters, as the functions of `nmf_kernels` take them."""
        return self.x, self.rows, self.power, self.place, self.spatial, self.noise + self.floor


def _step(observed: Array, expected: Array) -> Array:
    return np.sqrt((observed + _TINY) / (expected + _TINY))


def _em_step(covariance: Array, gradient: Array) -> Array:
    """A + A G A for matrices (..., C, C, F), kept Hermitian."""
    moved = covariance + np.einsum(
        "...abf,...bcf->...acf", covariance, np.einsum("...abf,...bcf->...acf", gradient, covariance)
    )
    return np.ascontiguousarray((moved + moved.conj().swapaxes(-2, -3)) / 2)


def _with_neighbours(values: Array) -> Array:
    """The mean of each bin and the two beside it."""
    padded = np.pad(values, ((0, 0), (1, 1)), "edge")
    return (padded[:, :-2] + values + padded[:, 2:]) / 3


def _exemplars(power: Array, weights: Array, count: int) -> Array:
    """(G, F) mean spectra of successive runs of frames of equal weight, each blended with the mean of them all."""
    shapes = power / (power.mean(1, keepdims=True) + _TINY)
    edges = np.concatenate([[0], np.cumsum(weights)]) / weights.sum() * count
    parts = np.diff(np.clip(edges - np.arange(count)[:, None], 0, 1), axis=1)  # (G, I) each row sums to 1
    spectra = parts.astype(np.float32) @ shapes
    spectra += TUNING.nmf_spectrum_blend * spectra.mean(0) + _TINY
    return spectra / spectra.mean(1, keepdims=True)


def _covariance(x: Array, weights: Array, frames: Array) -> Array:
    """(C, C, F) weighted covariance of the frames in and near `frames`, with a trace of a little over C."""
    distance = np.abs(np.arange(len(x))[:, None] - frames).min(1)
    weights = weights / (1 + distance / TUNING.nmf_place_range) ** 4
    used = weights > 1e-4 * weights.max()
    weighted = x[used] * (weights[used] / weights.max())[:, None, None]
    covariance = np.einsum("icf,idf->cdf", weighted, x[used].conj())
    level = np.einsum("ccf->f", covariance).real / x.shape[1]
    loading = 0.01 + np.sum((weights / weights.sum()) ** 2)  # fewer frames give a less certain direction
    return np.ascontiguousarray(covariance / (level + _TINY) + loading * np.eye(x.shape[1])[:, :, None])
