"""Talkers made of noise, heard by simulated pairs of microphones beside a camera with a 90 degree field."""

import numpy as np

from talkspot.clock import SAMPLE_RATE, SAMPLES_PER_FRAME

WIDTH, HEIGHT = 640, 360
TURN = 40  # frames

# The delay in seconds and the gain in dB of the right channel, for the sine of the azimuth.
RIGS = {
    "spaced": lambda side: (4e-4 * side, 0.0),
    "head": lambda side: (6e-4 * side, 12 * side),
    "coincident": lambda side: (0.0, 14 * side),
    "one each": lambda side: (3e-3 * np.sign(side), 14 * np.sign(side)),
}


def turn(x, rig, random, y=HEIGHT / 2):
    """(2, samples) of syllables from this pixel. Height tilts the level difference, as uneven ears do."""
    length = TURN * SAMPLES_PER_FRAME
    syllables = np.sin(np.pi * np.arange(length) / (4 * SAMPLES_PER_FRAME) + random.uniform(0, 3)).clip(0.2) - 0.2
    hertz = np.fft.rfftfreq(length, 1 / SAMPLE_RATE)
    spectrum = np.fft.rfft(0.1 * syllables * random.standard_normal(length))
    lead, gain = RIGS[rig](np.sin(np.arctan(2 * x / WIDTH - 1)))
    gain = gain + 6 * (2 * y / HEIGHT - 1) * np.sin(hertz / 150)
    half = 10 ** (gain / 40) * np.exp(1j * np.pi * hertz * lead)
    return np.fft.irfft([spectrum / half, spectrum * half]) + 1e-3 * random.standard_normal((2, length))


def conversation(seats, order, rig="head"):
    """The sound, speaking (N, T) and mouths (N, T, 2) of people who take turns. A seat off screen is unseen."""
    random = np.random.default_rng(0)
    pair = np.hstack([turn(seats[person], rig, random) for person in order])
    speaking = np.eye(len(seats))[:, np.repeat(order, TURN)]
    mouths = np.array([[x, HEIGHT / 2] if 0 < x < WIDTH else [np.nan] * 2 for x in seats], float)
    return pair, speaking, mouths[:, None] + random.standard_normal((*speaking.shape, 2))


def tour(places, rig="head", seed=0):
    """The sound, and the position (T, 2) in each frame, of a turn at each (x, y)."""
    random = np.random.default_rng(seed)
    return np.hstack([turn(x, rig, random, y) for x, y in places]), np.repeat(places, TURN, axis=0).astype(float)
