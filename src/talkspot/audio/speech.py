"""How many people speak, and where the speaker changes, from the segmentation network."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.activity import veto, voice_activity
from talkspot.audio.tuning import TUNING
from talkspot.clock import SAMPLES_PER_FRAME
from talkspot.models import Networks

WINDOW = 250  # frames: the network is trained on 10 s
OUTPUT_HOP, OUTPUT_CENTRE = 270, 495  # samples: output k is centred on 270 k + 495
_BATCH = 5  # windows in one run of the network, which costs a third less that way


@dataclass(frozen=True)
class Speech:
    """The network tells up to three voices apart within a window. Their numbers mean nothing in the next."""

    count: Array  # (T, 3) P(nobody), P(one voice), P(two or more)
    activity: Array  # (T,) P(speech) by the voice activity detector, which also drops in short pauses
    starts: Array  # (W,) the first frame of each window
    alone: Array  # (W, frames, 3) P(voice v of the window speaks alone)


def detect_speech(mono: Array, networks: Networks) -> Speech:
    """Run the network over overlapping windows of `mono`, the output of `spectra.downmix`."""
    frames = len(mono) // SAMPLES_PER_FRAME
    length = min(frames, WINDOW)
    starts = np.linspace(0, frames - length, 1 + -(-(frames - length) // TUNING.speech_hop)).round().astype(int)
    taper = np.hanning(length + 2)[1:-1, None] + 0.01  # the middle of a window has the most context
    count, alone = np.zeros((frames, 3)), []
    windows = [mono[start * SAMPLES_PER_FRAME : (start + length) * SAMPLES_PER_FRAME] for start in starts]
    for start, classes in zip(starts, _classes(windows, networks), strict=True):
        count[start : start + length] += taper * np.add.reduceat(classes, [0, 1, 4], axis=1)
        alone.append(classes[:, 1:4])
    activity = voice_activity(mono, networks)
    count[:, 1:] *= np.exp(veto(activity))[:, None]
    return Speech(count / count.sum(1, keepdims=True), activity, starts, np.array(alone))


def _classes(windows: list[Array], networks: Networks) -> Iterator[Array]:
    """For each of some windows of one length, (frames, 7) probabilities of nobody, three voices and three pairs."""
    lead = max(0, TUNING.min_speech_window * SAMPLES_PER_FRAME - len(windows[0]))
    middles = np.arange(SAMPLES_PER_FRAME // 2, len(windows[0]), SAMPLES_PER_FRAME)
    for first in range(0, len(windows), _BATCH):
        padded = np.pad(windows[first : first + _BATCH], ((0, 0), (lead, 0)), "reflect")
        for classes in np.exp(networks["speech"](padded[:, None])[0]):
            centres = OUTPUT_CENTRE + OUTPUT_HOP * np.arange(len(classes)) - lead
            yield np.stack([np.interp(middles, centres, column) for column in classes.T], 1)
