"""Speaker embeddings from the GE2E network, and everything that is particular to it."""

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.spectra import MEL_BANDS, SLICES_PER_FRAME
from talkspot.models import Networks

FRAMES = 40  # it was trained on 1.6 s
DIMENSIONS = 256
# As a Gaussian speaker model: the variance within one speaker, the number of directions in which it varies, and the
# variance between speakers as a multiple of the first.
NOISE, DIRECTIONS, DIVERSITY = 0.018, 14, 0.6
_POWER = 0.4  # summed mel power of speech at the level that it was trained on
_BATCH = 16  # segments in one run of the network


def embed(spans: Array, mels: Array, networks: Networks) -> Array:
    """(I, DIMENSIONS) embeddings of unit length, for `spans` (I, 2) of first frame and stop in `mels`.

    `mels` comes from `spectra.mel_powers`. Each span is repeated to fill FRAMES, and scaled to the training level.
    """
    batch = np.empty((len(spans), FRAMES * SLICES_PER_FRAME, MEL_BANDS), np.float32)
    for row, (start, stop) in zip(batch, spans, strict=True):
        row[:] = np.resize(mels[start:stop], row.shape)
        row *= _POWER / max(row.sum(1).mean(), 1e-12)
    voices = [networks["voice"](batch[first : first + _BATCH])[0] for first in range(0, len(batch), _BATCH)]
    return np.concatenate([np.empty((0, DIMENSIONS)), *voices])
