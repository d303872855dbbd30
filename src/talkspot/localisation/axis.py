"""How far to one side a sound is, learnt from the sound alone.

The side of a sound is the delay between the channels (spaced microphones, a head) or their difference in level (a
coincident pair, a microphone each). It is positive where the right channel is earlier or louder.
"""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import BINS, FREQUENCIES, WINDOW, Binaural, Pooled
from talkspot.clock import SAMPLE_RATE
from talkspot.localisation.tuning import TUNING

_LAGS = 8 * WINDOW
_NEIGHBOURS = np.exp(-0.5 * ((FREQUENCIES[:, None] - FREQUENCIES) / (60 + 0.04 * FREQUENCIES)) ** 2)  # (F, F)


def delays(excerpts: Pooled, polarity: float) -> tuple[Array, Array]:
    """(S,) seconds by which the right channel leads, by GCC-PHAT; and how well the phases agree with it, up to 1."""
    spectrum = np.pad(polarity * excerpts.phasor.conj(), [(0, 0), (BINS.start, 0)])
    correlation = np.fft.irfft(spectrum, _LAGS)
    lag = correlation.argmax(1)
    before, peak, after = (correlation[np.arange(len(lag)), (lag + step) % _LAGS] for step in (-1, 0, 1))
    vertex = lag + 0.5 * (before - after) / np.minimum(before - 2 * peak + after, -1e-12)
    delay = ((vertex + _LAGS / 2) % _LAGS - _LAGS / 2) * WINDOW / (_LAGS * SAMPLE_RATE)
    return delay, peak * _LAGS / 2 / excerpts.weight.sum(1)


def polarity_of(excerpts: Pooled) -> float:
    """−1 where one channel is wired the wrong way round, else 1."""
    return max((1.0, -1.0), key=lambda sign: delays(excerpts, sign)[1].sum())


def levels(excerpts: Pooled) -> Array:
    """(S,) decibels by which the right channel is louder."""
    return (excerpts.weight * excerpts.level).sum(1) / excerpts.weight.sum(1)


@dataclass(frozen=True)
class Axis:
    """The phase and level that each bin should have at each of G sides: von Mises and Gaussian laws."""

    sides: Array  # (G,)
    phasor: Array  # (F, G) the mean direction times the concentration κ; 0 where the side is a level
    phase_normaliser: Array  # (F,) ln I₀(κ)
    level: Array  # (F, G)
    level_precision: Array  # (F,)

    @classmethod
    def fit(cls, frames: Binaural, side: Array, span: tuple[float, float], polarity: float | None) -> "Axis":
        """From frames and the side (T,) of each. `polarity` is ±1 where the side is a delay, else None."""
        weight, level, design = frames.weight, frames.level, _design(side, side)
        steps = 200 if polarity is None else int(np.clip(16 * (span[1] - span[0]) * FREQUENCIES[-1], 200, 2000))
        sides = np.linspace(*span, steps)

        level_line = _regress(design, level, weight)
        variance = _average((level - design @ level_line.T) ** 2, weight) + 0.25
        phasor, concentration = np.zeros((len(FREQUENCIES), steps), complex), np.zeros(len(FREQUENCIES))
        if polarity is not None:
            # A head delays low frequencies more than high ones, and microphones differ, so each bin is corrected.
            flip = np.angle(polarity)
            residual = frames.phase - flip - 2 * np.pi * np.outer(side, FREQUENCIES)
            phase_line = np.zeros_like(level_line)
            for _ in range(3):
                phase_line += _regress(design, np.sin(residual - design @ phase_line.T), weight)
            agreement = _average(np.cos(residual - design @ phase_line.T), weight).clip(0, 0.8)
            concentration = agreement * (2 - agreement**2) / (1 - agreement**2)  # Banerjee's inverse of I₁/I₀
            phase = flip + 2 * np.pi * np.outer(FREQUENCIES, sides) + phase_line @ _design(sides, side).T
            phasor = concentration[:, None] * np.exp(1j * phase)
        return cls(
            sides,
            phasor.astype(np.complex64),
            np.log(np.i0(concentration)).astype(np.float32),
            (level_line @ _design(sides, side).T).astype(np.float32),
            (TUNING.level_temper / variance).astype(np.float32),
        )

    def side(self, frames: Binaural, band: slice) -> tuple[Array, Array]:
        """(T,) the likeliest side of each frame, and its posterior variance: infinite where none fits."""
        weight, phase = frames.weight[:, band], frames.phase[:, band]
        phasor, level, precision = self.phasor[band], self.level[band], weight * self.level_precision[band]
        by_phase = (weight * np.cos(phase)) @ phasor.real + (weight * np.sin(phase)) @ phasor.imag  # (T, G)
        score = by_phase + (precision * frames.level[:, band]) @ level - 0.5 * precision @ level**2
        best = score.argmax(1)
        posterior = np.exp(np.maximum(score - score.max(1, keepdims=True), -60))
        variance = (posterior * (self.sides - self.sides[best, None]) ** 2).sum(1) / posterior.sum(1)
        variance[(best == 0) | (best == len(self.sides) - 1)] = np.inf
        if self.phase_normaliser.any():
            evidence = by_phase[np.arange(len(best)), best] - weight @ self.phase_normaliser[band]
            variance[evidence < TUNING.min_phase_evidence] = np.inf
        return self.sides[best], variance


def _design(sides: Array, seen: Array) -> Array:
    """(T, 2) a constant and the side, standardised by the sides seen."""
    return np.column_stack([np.ones_like(sides), (sides - seen.mean()) / seen.std()])


def _average(values: Array, weight: Array) -> Array:
    """(F,) the weighted mean of (T, F) over frames and neighbouring bins."""
    return _NEIGHBOURS @ (weight * values).sum(0) / (_NEIGHBOURS @ weight.sum(0) + 1e-6)


def _regress(design: Array, values: Array, weight: Array) -> Array:
    """(F, 2) a ridge regression for each bin, shared with its neighbours."""
    gram = _NEIGHBOURS @ weight.T @ (design[:, :, None] * design[:, None]).reshape(-1, 4)
    moment = _NEIGHBOURS @ (weight * values).T @ design
    return np.linalg.solve(gram.reshape(-1, 2, 2) + np.eye(2), moment[..., None])[..., 0]
