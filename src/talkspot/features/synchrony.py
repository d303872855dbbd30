"""Do these lips make this sound? The evidence from synchrony, and the offset between sound and picture.

In a chunk the file's offset is a line in time, nearly always a level one. A face's own lag is that offset, or now and
then lies near it. T frames, R rows of faces, K tracks, L lags, D drifts.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import logsumexp, softmax

from talkspot.arrays import Array, moving_mean
from talkspot.clock import FRAME_RATE
from talkspot.features.tuning import TUNING
from talkspot.models.lipsync import embed, lip_inputs, local_mean, sound_inputs
from talkspot.vision.sightings import Faces

_REACH = 56  # frames: two seconds, and room for a face's own lag
LAGS = np.arange(-2 * _REACH, 2 * _REACH + 1) / 2  # in frames by which the sound is late
_BLOCK = 50  # frames over which a drift is too small to matter


@dataclass(frozen=True)
class Lags:
    """What one chunk tells the next about lags."""

    offset: Array  # (L,) probabilities of the file's offset at the chunk's end
    tracks: Mapping[int, Array] = field(default_factory=dict)  # (L,) log likelihood of each track's own lag


@dataclass(frozen=True)
class Synchrony:
    log_ratio: Array  # (R,) ln p(lips, sound | this face makes the sound) / p(lips, sound | it moves but does not)
    delay: Array  # (T,) the likeliest offset in whole frames
    offsets: tuple[float, float] | None = None  # in seconds, at the chunk's start and end; None if they cannot be told
    lags: Lags | None = None


def synchrony(faces: Faces, mels: Array, speech: Array, earlier: Lags | None = None) -> Synchrony:
    """Compare each track of `faces` with the sound, given its mel powers (T, slices, bands) and P(speech) (T,)."""
    frames, tracks = len(speech), faces.rows_by_track()
    if not tracks:
        return Synchrony(np.zeros(0), np.zeros(frames, int), lags=earlier)
    sound, heard = _embed_sound(mels, speech)
    ratios = [_log_ratios(faces[rows], sound, heard) for rows in tracks.values()]  # (rows, L) each
    votes = [_votes(ratio) for ratio in ratios]

    # The offset at the start, and its drift over the chunk.
    most = min(int(TUNING.max_drift * frames), _REACH) if frames > 4 * _BLOCK else 0
    drifts = np.arange(-most, most + 1)
    places = [faces.frame[rows] / frames for rows in tracks.values()]
    totals = np.array([_along_drifts(*track, drifts, frames) for track in zip(votes, places, strict=True)])  # (K, D, L)
    own_lag = _mixed(np.eye(len(LAGS)), _steps(TUNING.own_lag_size), TUNING.own_lag)  # (L, L) p(lag | offset)
    peak = totals.max(2, keepdims=True)
    messages = np.log(np.exp(totals - peak) @ own_lag.T + 1e-300) + peak
    evidence = messages.sum(0)
    drift_prior = np.log(np.where(drifts, TUNING.drifting / max(2 * most, 1), 1 - TUNING.drifting))
    offset_prior = _offset_prior(earlier)
    log_posterior = evidence + np.log(offset_prior) + drift_prior[:, None]
    best = int(logsumexp(log_posterior, axis=1).argmax())
    drift, log_offset, evidence = drifts[best], log_posterior[best], evidence[best]

    log_ratio, lag_evidence = np.zeros(len(faces)), {}
    for k, (track, rows) in enumerate(tracks.items()):
        ratio, vote = (_shifted(values[k], drift * places[k]) for values in (ratios, votes))
        # A frame has no say in the lag at which it is judged, or chance would make every mover look in step.
        elsewhere = vote.sum(0) - _sums(vote, TUNING.phrase + 4) + (earlier.tracks.get(track, 0) if earlier else 0)
        prior = softmax(log_offset - messages[k, best]) @ own_lag
        log_ratio[rows] = (softmax(np.log(prior + 1e-300) + elsewhere, axis=1) * ratio).sum(1)
        lag_evidence[track] = _shifted(vote.sum(0, keepdims=True), np.array([-drift]))[0]

    posterior, start, expected = softmax(log_offset), LAGS[log_offset.argmax()], LAGS[offset_prior.argmax()]
    far = abs(LAGS - start) > 4 * TUNING.own_lag_size
    sure = evidence[log_offset.argmax()] - logsumexp(evidence[far], b=1 / far.sum()) > TUNING.sure_offset
    return Synchrony(
        log_ratio,
        delay=np.rint(start + drift * np.arange(frames) / frames if sure else np.full(frames, expected)).astype(int),
        offsets=(float(start / FRAME_RATE), float((start + drift) / FRAME_RATE)) if sure else None,
        lags=Lags(_shifted(posterior[None], np.array([-drift]))[0], lag_evidence),
    )


def _offset_prior(earlier: Lags | None) -> Array:
    usual = _mixed(softmax(-abs(LAGS) / TUNING.usual_offset), np.full(len(LAGS), 1 / len(LAGS)), TUNING.far_offset)
    return _mixed(earlier.offset @ _steps(TUNING.offset_step), usual, TUNING.offset_jump) if earlier else usual


def _mixed(usual: Array, rare: Array, share: float) -> Array:
    return (1 - share) * usual + share * rare


def _steps(size: float) -> Array:
    """(L, L) a Laplace step from each lag."""
    return softmax(-abs(LAGS[:, None] - LAGS) / size, axis=1)


def _embed_sound(mels: Array, speech: Array) -> tuple[Array, Array]:
    """The sound's embedding (T, E, L) and its weight (T, L), at each lag after each frame. Both are views."""
    slices, half = mels.reshape(-1, mels.shape[-1]), mels.shape[1] // 2
    later = np.concatenate([slices[half:], slices[-half:]]).reshape(mels.shape)
    halves = np.hstack([_centred(embed("sound", sound_inputs(phase)), speech) for phase in (mels, later)])
    sound = np.pad(halves.reshape(2 * len(mels), -1), ((2 * _REACH, 2 * _REACH), (0, 0)))
    weight = np.pad(speech.repeat(2).astype(np.float32), 2 * _REACH)
    return sliding_window_view(sound, len(LAGS), axis=0)[::2], sliding_window_view(weight, len(LAGS))[::2]


def _log_ratios(track: Faces, sound: Array, heard: Array) -> Array:
    """(rows, L) the log ratio of each row at each lag.

    The other lags show how the score s spreads when the sound is wrong. If the right sound shifts that Gaussian by
    c times its variance v, the log ratio is c s − c² v / 2. Neighbouring frames are not independent, hence two
    constants in place of c.
    """
    pieces = np.split(np.arange(len(track)), 1 + np.flatnonzero(np.diff(track.frame) != 1))
    lips = _centred(np.concatenate([embed("lips", lip_inputs(track.lips[rows])) for rows in pieces]), track.lip_quality)
    scores = np.concatenate([(lips[rows, None] @ sound[track.frame[rows[0]] :][: len(rows)])[:, 0] for rows in pieces])
    weight = heard[track.frame] ** 2
    variance = weight * ((scores**2).sum(1) / (weight.sum(1) + 1e-3))[:, None]
    return TUNING.score_gain * scores - TUNING.score_cost * variance


def _centred(embeddings: Array, weights: Array) -> Array:
    """Weighted, and without the recent mean: a face that merely suits a voice would otherwise gain in every frame."""
    weights = weights[:, None].astype(np.float32)
    return weights * (embeddings - local_mean(weights * embeddings) / (local_mean(weights) + 1e-3))


def _votes(ratios: Array) -> Array:
    """(rows, L) each row's share of the log likelihood of each lag. In any phrase the face may be silent."""
    span = TUNING.phrase
    return (
        TUNING.lag_temper * (np.logaddexp(_sums(ratios, span), 0) - np.log(2)) / _sums(np.ones((len(ratios), 1)), span)
    )


def _along_drifts(votes: Array, places: Array, drifts: Array, frames: int) -> Array:
    """(D, L) a track's votes, summed along each line. `places` says how far through the chunk each row is."""
    _, firsts, counts = np.unique(places * frames // _BLOCK, return_index=True, return_counts=True)
    blocks, middles = np.add.reduceat(votes, firsts, dtype=float), np.add.reduceat(places, firsts) / counts
    return _shifted(blocks, drifts[:, None] * middles).sum(1)


def _shifted(values: Array, frames: Array) -> Array:
    """(..., rows, L) `values` (rows, L), each row read so many `frames` (..., rows) further along the lags."""
    if not frames.any():
        return np.broadcast_to(values, (*frames.shape, len(LAGS)))
    columns = np.arange(len(LAGS)) + np.rint(2 * frames).astype(int)[..., None]
    return values[np.arange(len(values))[:, None], columns.clip(0, len(LAGS) - 1)]


def _sums(values: Array, span: int) -> Array:
    return moving_mean(values, span) * span
