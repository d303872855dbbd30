"""One block of a spectrogram, shared out among the people who speak in it.

Axes: N people, I frames, C channels, F bins.
"""

from collections.abc import Iterator

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.separation.tuning import TUNING
from talkspot.stats.nmf import MultichannelNMF


def activity_at(distance: Array) -> Array:
    """The starting level of someone who is `distance` seconds from a turn of theirs."""
    return np.select([distance <= TUNING.inside, distance <= TUNING.edge], [1.0, TUNING.edge_activity])


def principal_channels(x: Array) -> Array:
    """(C, C') the orthonormal mixes of the channels that hold the sound. Copied and empty channels add none."""
    covariance = np.matmul(x, x.conj().swapaxes(1, 2)).real.sum(0, np.float64)
    powers, mixes = np.linalg.eigh(covariance)
    strong = powers > TUNING.min_channel_power * powers[-1]
    return mixes[:, strong][:, -TUNING.max_channels :].astype(np.float32)


def search_fit(x: Array, distance: Array, places: Array) -> MultichannelNMF:
    """A short fit in which everyone may also speak near their turns, to search for overlap that those miss."""
    activity = np.maximum(activity_at(distance), TUNING.search_activity * (distance <= TUNING.search))
    model = MultichannelNMF(x, activity, places)
    model.fit(TUNING.search_iterations)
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
        missed = _missed_overlap(search_fit(core, distance, places).evidence(), distance)
        activity = np.maximum(activity, TUNING.overlap_activity * missed)
    model = MultichannelNMF(core, activity, places, rank_one=rank_one)
    model.fit(TUNING.fit_iterations)
    model.refine_powers(TUNING.refine_iterations)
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


def _missed_overlap(evidence: Array, distance: Array) -> Array:
    """(N, I) the frames in which the evidence shows that a person's turn continues under someone else's."""
    # Only during a turn: at the edge of speech, the noise may be credited to anyone.
    evidence = evidence * (distance.min(0) <= TUNING.inside)
    lasting = _with_neighbours(evidence.clip(0, TUNING.max_frame_evidence)) > 3 * TUNING.overlap_evidence
    heard = (_with_neighbours(lasting.astype(int)) > 0) & (distance <= TUNING.search)
    for row, away in zip(heard, distance, strict=True):
        for start, stop in runs(row):
            row[start:stop] = away[start:stop].min() <= TUNING.overlap_gap
    return heard


def _with_neighbours(values: Array) -> Array:
    padded = np.pad(values, ((0, 0), (1, 1)))
    return padded[:, :-2] + values + padded[:, 2:]


def _power(x: Array) -> Array:
    return np.sum(x.real**2 + x.imag**2, axis=1)
