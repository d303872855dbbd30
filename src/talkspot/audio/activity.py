"""Voice activity from Silero VAD, and everything that is particular to it.

The segmentation network takes laughter, applause and some music for a voice. This one does not, but it also drops
every short pause. So it only has a veto, where it hears no speech nearby.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import logit

from talkspot.arrays import Array, moving_max
from talkspot.audio.tuning import TUNING
from talkspot.clock import SAMPLES_PER_FRAME
from talkspot.models import Networks

_HOP, _CONTEXT = 512, 64  # samples in a step, and of the step before it
_STATE = (1, 1, 128)


def voice_activity(mono: Array, networks: Networks) -> Array:
    """(T,) the probability of speech in each frame of `mono`."""
    steps = sliding_window_view(np.pad(mono, (_CONTEXT, _HOP)), _CONTEXT + _HOP)[::_HOP]
    speech = networks["activity"](input=steps, h=np.zeros(_STATE), c=np.zeros(_STATE))[0]
    frames = np.arange(len(mono) // SAMPLES_PER_FRAME)
    return np.interp((frames + 0.5) * SAMPLES_PER_FRAME, (np.arange(len(speech)) + 0.5) * _HOP, speech)


def veto(activity: Array) -> Array:
    """(T,) log odds, never positive, that `activity` adds for speech."""
    nearby = logit(moving_max(activity, TUNING.veto_span).clip(1e-3, 1 - 1e-3))
    return TUNING.veto_weight * np.minimum(nearby - TUNING.veto_below, 0)
