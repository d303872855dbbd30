"""Bringing a camera into step with the analysed recording, by their sound.

Two microphones in one room hear different waveforms, but the level of each band rises and falls at the same moments.
Excerpts of those changes are looked for by correlation, and a line through their delays allows for a clock that drifts.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.spectra import downmix, spectra
from talkspot.edit.tuning import TUNING
from talkspot.media.decode import sound
from talkspot.media.recording import Recording

_SAMPLE_RATE, _WINDOW, _HOP = 8000, 256, 80
_RATE = _SAMPLE_RATE // _HOP  # rows a second
_BAND_EDGES = np.geomspace(5, 120, 13).astype(int)  # bins, from 150 Hz to 3.7 kHz
_BLOCK = 20 * _SAMPLE_RATE  # samples held at a time


class Delay(NamedTuple):
    """The time in the analysed recording at which a camera's file starts, as it seems at each moment."""

    at_zero: float = 0.0
    drift: float = 0.0

    def at(self, time: float) -> float:
        return self.at_zero + self.drift * time


def onsets(recording: Recording, warn: Callable[[str], None]) -> Array:
    """(T, bands) the change in each band's log power, every 10 ms from time zero."""
    powers, waiting, held = [], [], 0
    for block in sound(recording, rate=_SAMPLE_RATE, warn=warn):
        waiting.append(block.data)
        held += block.data.shape[1]
        if held >= _BLOCK:
            whole, rest = np.split(np.hstack(waiting), [held // _HOP * _HOP], axis=1)
            powers.append(_band_powers(whole))
            waiting, held = [rest], rest.shape[1]
    powers += [_band_powers(np.hstack(waiting))] if held >= _WINDOW else []
    if not powers:
        return np.zeros((1, len(_BAND_EDGES) - 1), np.float32)
    power = np.concatenate(powers)
    level = np.log(power + 0.02 * power.mean(0) + 1e-12)  # what is far quieter than speech hardly counts
    change = np.tanh(np.diff(level, axis=0, prepend=level[:1]))
    return change - 0.7 * change.mean(1, keepdims=True)  # what all bands share, any two syllables share too


def _band_powers(samples: Array) -> Array:
    power = np.abs(spectra(downmix(samples), _WINDOW, _HOP)) ** 2
    return np.add.reduceat(power, _BAND_EDGES, axis=1)[:, :-1]


def find_delay(analysed: Array, camera: Array) -> Delay | None:
    """From the `onsets` of each. None if the camera did not hear the same sound."""
    times, delays, scores = matches(analysed, camera).T
    found = scores >= TUNING.min_match
    if not found.any():
        return None
    times, delays, scores = times[found], delays[found], scores[found]
    agree = abs(delays - delays[:, None]) <= TUNING.tolerance + TUNING.max_drift * abs(times - times[:, None])
    chosen = agree[(agree @ scores).argmax()]
    if np.ptp(times[chosen]) < 4 * TUNING.excerpt:  # too short to tell a drift from rounding
        delay = Delay(float(np.median(delays[chosen])))
    else:
        delay = Delay(*np.polyfit(times[chosen], delays[chosen], 1)[::-1].tolist())
    return delay if _holds_throughout(analysed, camera, delay) else None


def _holds_throughout(analysed: Array, camera: Array, delay: Delay) -> bool:
    """Whether enough of the two sounds agree at this delay. Two episodes may well share a jingle or a quotation."""
    length, reach, agreeing = round(TUNING.piece * _RATE), _RATE, []
    padded = np.pad(camera, ((reach, reach), (0, 0)))
    for start in range(0, len(analysed) - length + 1, length):
        if 0 <= (own := start - round(delay.at(start / _RATE) * _RATE)) <= len(camera) - length:
            heard = padded[own : own + length + 2 * reach]
            correlation = np.sum(list(map(np.correlate, heard.T, analysed[start : start + length].T)), axis=0)
            agreeing.append(correlation[reach - 1 : reach + 2].max() > TUNING.min_piece_match * np.std(correlation))
    shorter = min(len(analysed), len(camera)) // length
    return bool(sum(agreeing) >= max(min(TUNING.enough / TUNING.piece, shorter / 2), len(agreeing) / 5, 1))


def matches(analysed: Array, camera: Array) -> Array:
    """(M, 3) for excerpts of the shorter sound: the time in the analysed one, the likeliest delay, and its score."""
    from scipy.signal import oaconvolve

    camera_is_shorter = len(camera) <= len(analysed)
    short, long = (camera, analysed) if camera_is_shorter else (analysed, camera)
    length = min(len(short), round(TUNING.excerpt * _RATE))
    count = min(TUNING.excerpts, -(-len(short) // length))
    # By chance alone, the correlation is larger where the longer sound is busier.
    energy = np.pad(np.square(long).sum(1, dtype=float), length).cumsum()
    energy = energy[length:-1] - energy[: -length - 1]
    spread = np.sqrt(energy + 0.1 * energy.max() + 1e-9)
    rows = []
    for start in np.linspace(0, len(short) - length, count).astype(int):
        excerpt = short[start : start + length][::-1]
        correlation = sum(map(oaconvolve, long.T, excerpt.T)) / spread
        lags = np.arange(len(correlation)) - (length - 1) - start  # of the excerpt within the longer sound
        # Of a sound that repeats exactly, the nearest round is taken.
        peak = int((correlation * (1 - 0.2 * np.sqrt(abs(lags) / len(lags)))).argmax())
        delay, middle = lags[peak] / _RATE, (start + length / 2) / _RATE
        score = correlation[peak] / (np.std(correlation) + 1e-9)
        rows.append((middle + delay, delay, score) if camera_is_shorter else (middle, -delay, score))
    return np.array(rows)
