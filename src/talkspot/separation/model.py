"""One block of a spectrogram, shared out among the people who speak in it.

Axes: N people, I frames, C channels, F bins.
"""

from collections.abc import Iterator

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.stats.nmf import MultichannelNMF

# Turns are inexact and miss overlap. So a person is on near their turns too, and starts there at a lower level.
INSIDE, EDGE, JOINED, REACH = 0.04, 0.2, 0.33, 2.0  # seconds from a turn
AT_EDGE, OVERHEARD, IN_REACH = 0.3, 0.5, 0.03  # starting levels
CONVINCING = 0.075  # nats per bin, over three frames, that switch a person on outside their turns
DECISIVE = 0.2  # no frame counts for more, so one alone is never enough
LISTENING, FITTING, LOOSENING = 6, 10, 5  # iterations

MOST_CHANNELS = 6  # the cost grows with their cube
WEAKEST_CHANNEL = 1e-4  # of the strongest one's power


def activity_at(distance: Array) -> Array:
    """The starting level of someone who is `distance` seconds from a turn of theirs."""
    return np.select([distance <= INSIDE, distance <= EDGE], [1.0, AT_EDGE])


def principal_channels(x: Array) -> Array:
    """(C, C') the orthonormal mixes of the channels that hold the sound. Copied and empty channels add none."""
    covariance = np.matmul(x, x.conj().swapaxes(1, 2)).real.sum(0, np.float64)
    powers, mixes = np.linalg.eigh(covariance)
    return mixes[:, powers > WEAKEST_CHANNEL * powers[-1]][:, -MOST_CHANNELS:].astype(np.float32)


def listen(x: Array, distance: Array, places: Array) -> MultichannelNMF:
    """A short fit in which everyone may also speak within REACH of their turns."""
    model = MultichannelNMF(x, np.maximum(activity_at(distance), IN_REACH * (distance <= REACH)), places)
    model.fit(LISTENING)
    return model


def share_out(
    x: Array, distance: Array, places: Array, *, modelled: int, rank_one: bool
) -> Iterator[tuple[Array, Array]]:
    """For each person, the frames (I_n,) in which they are heard and their part (I_n, C, F) of `x` there.

    `distance` (N, I) is in seconds from the nearest turn. The model is fitted to the first `modelled` bins of the
    principal channels. The rest of x is shared by power: bin by bin, and above those bins as in their top octave.
    """
    basis = principal_channels(x[..., :modelled])
    core = basis.T @ x[..., :modelled]
    activity = activity_at(distance)
    if len(distance) > 1 and basis.shape[1] > 1:  # spectra alone cannot show that a second person speaks
        # The fit starts afresh, since the first one has learnt the missed speech into the wrong person's components.
        overheard = _overheard(listen(core, distance, places).evidence(), distance)
        activity = np.maximum(activity, OVERHEARD * overheard)
    model = MultichannelNMF(core, activity, places, rank_one=rank_one)
    model.fit(FITTING)
    model.loosen(LOOSENING)
    images = model.images()

    total, background = np.zeros((len(x), modelled), np.float32), core.copy()
    for frames, image in images:
        total[frames] += _power(image)
        background[frames] -= image
    total += _power(background) + np.finfo(np.float32).tiny
    for frames, image in images:
        power, part = _power(image), x[frames]
        part[..., :modelled] -= basis @ core[frames]
        part[..., :modelled] *= (power / total[frames])[:, None]
        part[..., :modelled] += basis @ image
        top = power[:, modelled // 2 :].sum(1) / total[frames, modelled // 2 :].sum(1)
        part[..., modelled:] *= top[:, None, None]
        yield frames, part


def _overheard(evidence: Array, distance: Array) -> Array:
    """(N, I) where a person's turn goes on under someone else's, for as long as the evidence lasts."""
    evidence = evidence * (distance.min(0) <= INSIDE)  # at the edge of speech, anyone may be credited with the noise
    lasting = _with_neighbours(evidence.clip(0, DECISIVE)) > 3 * CONVINCING
    heard = (_with_neighbours(lasting.astype(int)) > 0) & (distance <= REACH)
    for row, away in zip(heard, distance, strict=True):
        for start, stop in runs(row):
            row[start:stop] = away[start:stop].min() <= JOINED
    return heard


def _with_neighbours(values: Array) -> Array:
    padded = np.pad(values, ((0, 0), (1, 1)))
    return padded[:, :-2] + values + padded[:, 2:]


def _power(x: Array) -> Array:
    return np.sum(x.real**2 + x.imag**2, axis=1)
