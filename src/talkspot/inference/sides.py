"""What can be said of a sound's direction before anything is learned: the left channel is mostly on the left."""

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import Pooled
from talkspot.features.observations import Observations
from talkspot.inference.face_table import FaceTable
from talkspot.localisation.axis import delays

CLEAR_DELAY, CLEAR_OFFSET = 80e-6, 0.08  # seconds and picture widths from the middle at which the side is plain


def wrong_side(observations: Observations, screen: FaceTable) -> Array:
    """(I, N) how plainly a segment is heard on one side while a face is on the other. The unseen may be on either.

    One wiring decides all segments together, so a column adds up to 1 at most.
    """
    features, segments = observations.binaural, observations.segments
    if isinstance(features, str) or not len(segments):
        return np.zeros((len(segments), screen.row.shape[1]))
    pooled = Pooled.concatenate([features[start:stop].pooled(stop - start) for start, stop in segments.spans])
    with np.errstate(invalid="ignore"):  # a segment without one clear bin has no delay
        heard = np.tanh(delays(pooled, 1.0)[0] / CLEAR_DELAY)
    seen = screen.by_person(np.tanh((screen.faces.mouth[:, 0] / screen.size[0] - 0.5) / CLEAR_OFFSET), unseen=0)
    return (-heard[:, None] * segments.sum(seen)).clip(0) / segments.lengths.sum()
