"""What two channels say about where a sound comes from: their differences of phase and level, bin by bin."""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array, Table
from talkspot.audio.spectra import stft
from talkspot.audio.tuning import TUNING
from talkspot.clock import SAMPLE_RATE, SAMPLES_PER_FRAME

WINDOW = 512
SPECTRA_PER_FRAME = 2
BINS = slice(4, 240)  # 125 Hz to 7.5 kHz
FREQUENCIES = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)[BINS]
# Each sub-band is localised separately, so that two talkers at once both get points.
SUB_BANDS = tuple(
    slice(*np.searchsorted(FREQUENCIES, hz)) for hz in [(0, 1000), (1000, 2200), (2200, 4000), (4000, 8000)]
)

_PHASE_STEP = np.float32(2 * np.pi / 256)
_LEVEL_STEP = np.float32(0.25)  # dB
_SILENCE = np.float32(1e-8)  # the power in a bin of 16-bit rounding noise
_BLOCK = 250  # frames transformed at once, which then stay in the cache


@dataclass(frozen=True)
class Pooled(Table):
    """The features summed over runs of several frames."""

    phasor: Array  # (S, F) complex: Σ weight · exp(i phase)
    level: Array  # (S, F) the weighted mean
    weight: Array  # (S, F) the sum


@dataclass(frozen=True)
class Binaural(Table):
    """A row per frame and a column per frequency, a byte each, so that hours of them fit in memory."""

    phase_code: Array  # (T, F) int8
    level_code: Array  # (T, F) int8
    weight_code: Array  # (T, F) uint8

    @property
    def phase(self) -> Array:
        """(T, F) radians by which the right channel leads the left."""
        return self.phase_code * _PHASE_STEP

    @property
    def level(self) -> Array:
        """(T, F) decibels by which the right channel is louder, up to ±32."""
        return self.level_code * _LEVEL_STEP

    @property
    def weight(self) -> Array:
        """(T, F) from 0, in a bin that holds only noise or echo, to 1 at the onset of a sound."""
        return self.weight_code * np.float32(1 / 255)

    def pooled(self, frames: int) -> Pooled:
        """Pool each run of `frames` rows into one. That number must divide the table's length."""
        weight, phase = self.weight, self.phase
        real, imaginary, level, total = (
            values.reshape(-1, frames, len(FREQUENCIES)).sum(1)
            for values in (weight * np.cos(phase), weight * np.sin(phase), weight * self.level, weight)
        )
        return Pooled(real + 1j * imaginary, level / np.maximum(total, 1e-6), total)


def binaural(pair: Array) -> Binaural:
    """The features of (2, samples) at 16 kHz, left channel first. Row t is centred on sample 640 t.

    The noise floor is that of the samples given, which should last from a second to a few minutes.
    """
    frames = -(-pair.shape[1] // SAMPLES_PER_FRAME)
    cross = np.empty((frames, len(FREQUENCIES)), np.complex64)
    powers = np.empty((2, *cross.shape), np.float32)
    hop = SAMPLES_PER_FRAME // SPECTRA_PER_FRAME
    # Stored calibrations depend on this centring and on the symmetric taper.
    lead, taper = (WINDOW + SAMPLES_PER_FRAME - hop) // 2, np.hanning(WINDOW)
    pair = pair.astype(np.float32, copy=False)
    for first in range(0, frames, _BLOCK):
        block, count = slice(first, first + _BLOCK), min(_BLOCK, frames - first) * SPECTRA_PER_FRAME
        spectra = stft(pair, taper, hop, start=first * SAMPLES_PER_FRAME - lead, count=count, double=True)
        spectra = spectra[..., BINS].reshape(2, -1, SPECTRA_PER_FRAME, len(FREQUENCIES))
        cross[block] = (spectra[1] * spectra[0].conj()).sum(1)
        powers[:, block] = (spectra.real**2 + spectra.imag**2).sum(2) + _SILENCE
    level = 10 * np.log10(powers[1] / powers[0])
    return Binaural(
        np.rint(np.angle(cross) / _PHASE_STEP).astype(np.int16).astype(np.int8),  # π wraps round to −π
        np.rint(level / _LEVEL_STEP).clip(-127, 127).astype(np.int8),
        np.rint(255 * _weight(powers.sum(0))).astype(np.uint8),
    )


def _weight(power: Array) -> Array:
    """The share of each bin's power that is new: neither steady noise nor the echo of the frame before."""
    if not len(power):
        return power
    floor = np.partition(power, len(power) // 10, axis=0)[len(power) // 10]
    echo = TUNING.binaural_echo_share * np.concatenate([power[:1], power[:-1]])
    return (1 - np.maximum(TUNING.binaural_noise_factor * floor, echo) / power).clip(0, 1)
