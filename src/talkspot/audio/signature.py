"""How sound is shared among the channels, by delay and level. It needs no place in the picture, so it survives cuts."""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.spectra import spectra
from talkspot.audio.tuning import TUNING
from talkspot.clock import SAMPLES_PER_FRAME
from talkspot.errors import Unavailable

WINDOW, SLICES = 512, 2  # samples a spectrum, and spectra a frame
BINS, BINS_PER_BAND = slice(4, 228), 2  # 125 Hz to 7.1 kHz
BANDS = (BINS.stop - BINS.start) // BINS_PER_BAND
ITEMS = 48  # cells kept in each frame


@dataclass(frozen=True)
class Signatures:
    """In each frame, the time-frequency cells that stand out most from the noise and from the room's echo."""

    band: Array  # (T, ITEMS)
    vector: Array  # (T, ITEMS, C) complex, of unit length; zero where the cell is too quiet to tell


def find_signatures(samples: Array, speech: Array) -> Signatures:
    """From (C, n) samples and P(speech) (T,). Raises Unavailable where the channels do not differ."""
    if len(samples) < 2:
        raise Unavailable("the sound has one channel")
    cells = spectra(samples, WINDOW, SAMPLES_PER_FRAME // SLICES)[..., BINS]  # (C, T · SLICES, F)
    power = (cells.real**2 + cells.imag**2).sum(0) + 1e-20
    noise = np.quantile(power[::4], TUNING.signature_noise_quantile, axis=0)
    echo = np.roll(power, 1, 0) + np.roll(power, 2, 0)
    masking = TUNING.signature_noise_weight * noise + TUNING.signature_echo_weight * echo
    salience = (power / masking).reshape(len(speech), -1)
    best = np.argpartition(-salience, ITEMS, axis=1)[:, :ITEMS]
    frames = np.arange(len(speech))[:, None]
    clear = (salience[frames, best] > TUNING.min_salience) & (speech[:, None] > TUNING.min_speech)
    vector = cells.reshape(len(samples), len(speech), -1)[:, frames, best].transpose(1, 2, 0)
    vector = vector * (clear / np.sqrt(power.reshape(len(speech), -1)[frames, best]))[..., None]

    flat = vector[clear]
    shares = np.linalg.eigvalsh(flat.T @ flat.conj())
    if shares[:-1].sum() <= TUNING.min_channel_difference * len(flat):
        raise Unavailable("the channels carry the same sound")
    return Signatures(best % power.shape[1] // BINS_PER_BAND, np.ascontiguousarray(vector, np.complex64))


def summarise(signatures: Signatures, spans: Array) -> Array:
    """(I, D) for each span and band, the mean of the channels' levels and of the phases between neighbours."""
    channels = signatures.vector.shape[2]
    means = np.zeros((len(spans), BANDS, 3 * channels - 2))
    for mean, (start, stop) in zip(means, spans, strict=True):
        z, band = signatures.vector[start:stop].reshape(-1, channels), signatures.band[start:stop].ravel()
        level, cross = np.abs(z) ** 2, np.sqrt(2) * z[:, 1:] * z[:, :-1].conj()
        in_band = band == np.arange(BANDS)[:, None]
        features = np.column_stack([level - level.mean(1, keepdims=True), cross.real, cross.imag])
        mean[:] = in_band @ features / (in_band @ level.sum(1) + TUNING.signature_shrinkage)[:, None]
    return means.reshape(len(spans), BANDS * (3 * channels - 2)) / np.sqrt(BANDS)
