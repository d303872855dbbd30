"""Short-time spectra on the frame grid."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkspot.arrays import Array, moving_max, moving_mean
from talkspot.audio.tuning import TUNING
from talkspot.clock import SAMPLE_RATE, SAMPLES_PER_FRAME

MEL_WINDOW, MEL_HOP, MEL_BANDS = 400, 160, 40  # as the voice and synchrony networks were trained
SLICES_PER_FRAME = SAMPLES_PER_FRAME // MEL_HOP
CEPSTRA = 19
LEVEL = 10 ** (-30 / 20)  # the root mean square that the networks expect


def downmix(samples: Array) -> Array:
    """(C, n) to (n,) at a standard level. A channel wired with its polarity flipped adds, and does not cancel."""
    products = samples @ samples.T  # (C, C)
    power = np.diag(products)
    loudest = power.argmax()
    opposed = products[loudest] < TUNING.flipped_correlation * np.sqrt(power * power[loudest])
    mono = np.where(opposed, -1, 1).astype(np.float32) @ samples
    return mono * np.float32(LEVEL / max(mono.std(), 1e-5))


def levelled(mono: Array) -> Array:
    """(T · SAMPLES_PER_FRAME,) with quiet passages turned up, since the networks miss a soft voice beside a loud."""
    power = moving_mean(np.square(mono, dtype=float).reshape(-1, SAMPLES_PER_FRAME).mean(1), 3)
    headroom = np.log(TUNING.levelled_power * LEVEL**2 / (moving_max(power.clip(0), TUNING.level_span) + 1e-12)) / 2
    log_gain = moving_mean(headroom.clip(0, TUNING.max_gain / 20 * np.log(10)), 5)
    gain = np.interp(np.arange(len(mono)) / SAMPLES_PER_FRAME - 0.5, np.arange(len(power)), np.exp(log_gain))
    return mono * gain.astype(np.float32)


def stft(samples: Array, taper: Array, hop: int, *, start: int, count: int, double: bool = False) -> Array:
    """(..., n) to (..., count, len(taper) / 2 + 1): the short-time Fourier transform.

    Spectrum i is that of the samples from `start + i · hop` on, times `taper`. Samples outside the array are zero.
    `double` computes the transform in double precision, and still returns single.
    """
    from scipy.fft import rfft

    length, before = count * hop + len(taper), max(-start, 0)
    part = samples[..., start + before : start + length]
    padded = np.pad(part, [(0, 0)] * (samples.ndim - 1) + [(before, length - before - part.shape[-1])])
    slices = sliding_window_view(padded, len(taper), axis=-1)[..., : count * hop : hop, :]
    tapered = slices * taper.astype(np.float32)
    return rfft(tapered.astype(float)).astype(np.complex64) if double else rfft(tapered, overwrite_x=True)


def spectra(samples: Array, window: int, hop: int) -> Array:
    """(..., n) to (..., n // hop, window / 2 + 1): Hann-windowed spectra, the i-th centred on sample i · hop."""
    return stft(samples, np.hanning(window + 1)[:-1], hop, start=-(window // 2), count=samples.shape[-1] // hop)


def mel_powers(mono: Array) -> Array:
    """(T · SAMPLES_PER_FRAME,) to (T, SLICES_PER_FRAME, MEL_BANDS)."""
    power = np.abs(spectra(mono, MEL_WINDOW, MEL_HOP)) ** 2
    return (power @ _mel_filters()).reshape(-1, SLICES_PER_FRAME, MEL_BANDS)


def cepstra(mels: Array) -> Array:
    """(..., MEL_BANDS) powers to (..., CEPSTRA) MFCC. The first, which is loudness, is left out."""
    cosines = np.cos(np.pi / MEL_BANDS * np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(1, CEPSTRA + 1)))
    return np.log(mels + 1e-7) @ cosines.astype(np.float32)


@cache
def _mel_filters() -> Array:
    """(bins, MEL_BANDS) triangles of equal area on Slaney's scale: linear up to 1 kHz (15 mel), logarithmic above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / growth, MEL_BANDS + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(growth * (mels - 15)))
    low, peak, high = corners[:-2], corners[1:-1], corners[2:]
    hertz = np.fft.rfftfreq(MEL_WINDOW, 1 / SAMPLE_RATE)[:, None]
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)).clip(0)
    return (triangles * 2 / (high - low)).astype(np.float32)
