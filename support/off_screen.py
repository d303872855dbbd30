"""Scenes in which the last actor stands beside the picture, while the seen face nearest to them mimes."""

import numpy as np

from support.acting import RATE, Place, Take
from support.rigs import RIGS
from talkspot.lens import x_of


def stage(actors, bearings, order, seconds, fov, miming=True):
    """A take of these actors at these bearings, in degrees, who speak in this order."""
    take, unseen = Take(actors, seconds), len(actors) - 1
    take.seats = [Place(n, float(x_of(bearing, fov))) for n, bearing in enumerate(bearings[:-1])]
    mime = int(np.abs(np.subtract(bearings[:-1], bearings[-1])).argmin())
    start = 10
    for actor in order:
        if actor == unseen and miming:
            take.say(mime, start + 5, muted=True)
        start = take.say(actor, start) + 12
    return take


def in_free_air(voice, bearing, rig):
    """(2, n) as one of the simulated pairs of microphones hears it, with no room."""
    lead, gain = RIGS[rig](np.sin(np.radians(bearing)))
    half = 10 ** (gain / 40) * np.exp(1j * np.pi * np.fft.rfftfreq(len(voice), 1 / RATE) * lead)
    spectrum = np.fft.rfft(voice)
    return np.fft.irfft([spectrum / half, spectrum * half], len(voice))
