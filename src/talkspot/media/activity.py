"""When each of a file's sound tracks is loud, and when two of them hold the same sound."""

from collections.abc import Collection, Mapping
from itertools import permutations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talkspot.arrays import Array
from talkspot.media.excerpts import RATE
from talkspot.media.tuning import TUNING

BLOCK = RATE // 4  # samples that are judged together
WINDOW, HOP = 500, 250  # samples; long enough to resolve a voice's harmonics
BINS = slice(6, 220)  # 100 Hz to 3.5 kHz
SMOOTHING = 15  # bins, which is wider than the step between two harmonics


def levels(sound: Array) -> Array:
    """(channels, n) to (n // BLOCK,) in dB of full scale. Differences of samples leave out hum and rumble."""
    blocks = sound[:, : sound.shape[1] // BLOCK * BLOCK].reshape(len(sound), -1, BLOCK)
    return 10 * np.log10((np.diff(blocks) ** 2).mean(2).sum(0) + 1e-12)


def audible(level: Array) -> Array:
    """(B,) whether each block stands out from the track's own noise. A steady hiss or tone never does."""
    return level > max(TUNING.silence_db, np.quantile(level, 0.05) + TUNING.above_noise_db)


class Activity:
    """Of tracks that are each audible somewhere, from the same excerpts of each: (channels, n) by track number."""

    def __init__(self, sounds: Mapping[int, Array]) -> None:
        self._sounds = sounds
        self._level = {track: levels(sound) for track, sound in sounds.items()}  # (B,), as are all that follow
        self.audible = {track: audible(level) for track, level in self._level.items()}
        # Each track has a gain of its own, so levels are compared from its usual peak.
        self._relative = {t: level - np.quantile(level[self.audible[t]], 0.9) for t, level in self._level.items()}
        self.loud = {t: self.audible[t] & (level > -TUNING.loud_range_db) for t, level in self._relative.items()}
        details = {track: _fine_structure(sound) for track, sound in sounds.items()}
        self._likeness = {(a, b): _likeness(details[a], details[b]) for a, b in permutations(sounds, 2)}
        self.same = {pair: likeness > TUNING.same_sound for pair, likeness in self._likeness.items()}  # at any level

    def leads(self, track: int, others: Collection[int]) -> Array:
        """(B,) whether the track is loud with a sound that none of the others holds about as loudly."""
        leads = self.loud[track].copy()
        for other in others:
            leads &= ~self.same[track, other] | (self._relative[track] > self._relative[other] + TUNING.lead_db)
        return leads

    def lead_share(self, track: int, others: Collection[int]) -> float:
        """The share of its loud time in which the track leads the others."""
        return float(self.leads(track, others)[self.loud[track]].mean())

    def holds(self, others: Collection[int], track: int) -> bool:
        """Whether the others hold nearly all of the track's sound."""
        return self.lead_share(track, others) < TUNING.notable_share

    def contains(self, other: int, track: int) -> bool:
        """Whether the track was mixed into the other. Cross-talk is weaker than that, and changed by the room."""
        loud = self.loud[track]
        weaker = np.median((self._level[track] - self._level[other])[loud]) > TUNING.mixed_loss_db
        unchanged = np.median(self._likeness[track, other][loud]) > TUNING.same_signal
        return bool(unchanged and not weaker and self.holds([other], track))

    def is_copy(self, a: int, b: int) -> bool:
        """Whether two mono tracks have one waveform, but for gain, a fixed delay and a codec's noise."""
        x, y = self._sounds[a][0], self._sounds[b][0]
        correlation = np.fft.irfft(np.fft.rfft(x) * np.fft.rfft(y).conj())
        return bool(np.abs(correlation).max() > TUNING.same_waveform * np.linalg.norm(x) * np.linalg.norm(y))


def _fine_structure(sound: Array) -> Array:
    """(channels, n) to (B, slices, bins) of unit norm: the harmonics, as a spectrogram less its envelope.

    They are the same at every microphone that hears a voice, and differ in a dub, though its timing matches.
    """
    from scipy.ndimage import uniform_filter1d

    blocks = sound[:, : sound.shape[1] // BLOCK * BLOCK].reshape(len(sound), -1, BLOCK)
    slices = sliding_window_view(blocks, WINDOW, axis=2)[:, :, ::HOP]
    power = sum(np.abs(np.fft.rfft(channel * np.hanning(WINDOW))[..., BINS]) ** 2 for channel in slices)
    loudness = np.asarray(power, np.float32) ** 0.25
    detail = loudness - uniform_filter1d(loudness, SMOOTHING)
    return detail / (np.linalg.norm(detail, axis=(1, 2), keepdims=True) + 1e-12)


def _likeness(a: Array, b: Array) -> Array:
    """(B,) the correlation of two fine structures. Codecs differ in their delay, so either may be a slice late."""
    pairs = (a, b), (a[:, 1:], b[:, :-1]), (a[:, :-1], b[:, 1:])
    return np.max([np.einsum("bsf,bsf->b", *pair) for pair in pairs], axis=0)
