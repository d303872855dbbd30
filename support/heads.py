"""Speech as a dummy head hears it, and where a pinhole camera at that head sees its source."""

from functools import cache

import h5py
import numpy as np
import soundfile
from scipy.signal import fftconvolve, resample_poly

from support.suite import DATA
from talkspot.audio.binaural import binaural
from talkspot.clock import SAMPLE_RATE
from talkspot.localisation.calibration import learn

WIDTH, HEIGHT, FOCAL = 1280, 720, 640  # a 90 degree field
NOISE = 30  # dB under the speech, independent in each ear


def pixel(azimuth, elevation=0.0):
    """Of a direction in degrees, to the right and upwards."""
    across, up = np.radians(azimuth), np.radians(elevation)
    return np.array([WIDTH / 2 + FOCAL * np.tan(across), HEIGHT / 2 - FOCAL * np.tan(up) / np.cos(across)])


def direction(pixels):
    """(S, d) degrees for (S, d) pixels."""
    across = np.arctan((pixels[:, :1] - WIDTH / 2) / FOCAL)
    return np.degrees(np.hstack([across, np.arctan((HEIGHT / 2 - pixels[:, 1:]) * np.cos(across) / FOCAL)]))


def room(name, azimuth):
    """(2, taps) of the Surrey head."""
    return soundfile.read(DATA / "rooms" / name / f"az{azimuth:+04d}.wav")[0].T


@cache
def ku100():
    """The directions (M, 2) in front of the KU100 in random order, and their responses (M, 2, taps)."""
    with h5py.File(DATA / "rooms" / "FHK_KU100_L2354.sofa") as sofa:
        left, up = sofa["SourcePosition"][:, :2].T
        responses = resample_poly(sofa["Data.IR"][:], SAMPLE_RATE, int(sofa["Data.SamplingRate"][0]), axis=2)
    directions = np.column_stack([(180 - left) % 360 - 180, up])  # SOFA's azimuth grows to the left
    front = np.flatnonzero((np.abs(directions) <= [45, 25]).all(1))
    front = np.random.default_rng(0).permutation(front)  # the file lists mirror images in turn
    return directions[front], responses[front]


@cache
def voices():
    """Half a minute of each of ten readers, at the same loudness."""
    readers = sorted(path for path in (DATA / "speech").iterdir() if path.is_dir())
    read = [np.concatenate([soundfile.read(path)[0] for path in sorted(reader.iterdir())[:8]]) for reader in readers]
    return [0.05 * np.resize(voice, 30 * SAMPLE_RATE) / voice.std() for voice in read]


def heard(voice, response):
    """(2, samples)"""
    return fftconvolve(voice[None], response, axes=1)[:, : len(voice)]


def with_noise(pair, random):
    return pair + pair.std() * 10 ** (-NOISE / 20) * random.standard_normal(pair.shape)


def tour(responses, readers, seconds, random):
    """Each of these readers says so many seconds from each place in turn. The sound, and the place of each frame."""
    length = round(seconds * SAMPLE_RATE)
    parts = [
        heard(voices()[reader][start : start + length], response)
        for response in responses
        for reader, start in zip(readers, random.integers(25 * SAMPLE_RATE, size=len(readers)), strict=True)
    ]
    return with_noise(np.hstack(parts), random), np.arange(len(responses)).repeat(round(25 * seconds) * len(readers))


def calibrated(directions, responses, random, seconds=1.2):
    """A calibration on the first five readers."""
    pair, place = tour(responses, range(5), seconds, random)
    return learn(binaural(pair), np.array([pixel(*angles) for angles in directions])[place], WIDTH, HEIGHT)
