"""Made-up voices in a made-up room, for tests of separation."""

import numpy as np
from scipy.signal import fftconvolve

from talkspot.separation.stream import separate_tracks

RATE = 16_000


def voice(turns, seconds, *, pitch, rate=RATE):
    """(n,) syllables of gliding harmonics and breath, heard only in `turns`, a list of (start, end)."""
    rng, times = np.random.default_rng(pitch), np.arange(round(seconds * rate)) / rate
    knots = np.arange(0, seconds + 1, 0.15)

    def wander(low, high):
        return np.interp(times, knots, rng.uniform(low, high, len(knots)))

    phase = 2 * np.pi * np.cumsum(pitch * wander(0.8, 1.25)) / rate
    sound = sum(np.sin(k * phase) * wander(0, 1) ** 2 / k**0.7 for k in range(1, min(3500, rate // 3) // pitch))
    sound = (sound + 0.05 * rng.normal(size=len(times))) * wander(-0.3, 1).clip(0)
    return 0.1 * sound * sum((times >= start) & (times < end) for start, end in turns)


def heard(sound, seat, channels=2, rate=RATE):
    """(channels, n) what microphones pick up from a seat: a direct path each, and 40 ms of echo."""
    rng, taps = np.random.default_rng(seat), rate // 25
    response = rng.normal(size=(channels, taps)) * np.exp(-np.linspace(0, 6, taps)) * 1.5 / taps**0.5
    response[np.arange(channels), rng.integers(0, 12, channels)] += 1
    return fftconvolve(sound[None], response, axes=1)[:, : len(sound)].astype(np.float32)


def tracks(sound, talkers, rate=RATE, chunks=None, **options):
    """(N + 1, C, n) the separated voices and the background. `chunks` is the sound in pieces."""
    pieces = [[] for _ in range(len(talkers) + 1)]
    for n, samples in separate_tracks(chunks or [sound.astype(np.float32)], rate, talkers, **options):
        pieces[n].append(samples)
    return np.array([np.concatenate(track, axis=1) for track in pieces])


def span(sound, start, end, rate=RATE):
    return sound[..., round(start * rate) : round(end * rate)]


def decibels(true, estimate):
    """How far the error lies below the true sound."""
    return 10 * np.log10(np.sum(true**2) / np.sum((estimate - true) ** 2))
