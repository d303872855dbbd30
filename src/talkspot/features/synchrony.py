"""Do these lips make this sound? The evidence from synchrony, and the offset between sound and picture.

A file has one offset, and each track's own lag lies near it: in a video call or a split screen every feed has its own.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax

from talkspot.arrays import Array, moving_mean
from talkspot.clock import FRAME_RATE
from talkspot.models.lipsync import embed, lip_inputs, local_mean, sound_inputs
from talkspot.vision.sightings import Faces

_REACH = 10  # frames
LAGS = np.arange(-2 * _REACH, 2 * _REACH + 1) / 2  # the candidate offsets, in frames by which the sound lags
_OFFSET_SPREAD, _LAG_SPREAD = 2.5, 1.5  # frames: of files around zero, and of tracks around their file
_GAIN, _COST = 0.08, 0.01  # the calibration, chosen by benchmarks/synchrony.py
_PHRASE = 37  # frames within which a face is taken either to speak or not
_BEYOND_CHANCE = 4.0  # deviations by which a track's best lag must stand out to be believed
_SURE = 2.5  # nats of evidence before an offset is reported


@dataclass(frozen=True)
class Synchrony:
    log_ratio: Array  # (K,) ln p(lips, sound | this face makes the sound) / p(lips, sound | it moves but does not)
    offset: float | None  # seconds by which the sound lags the picture; None where that cannot be told
    offset_evidence: Array  # (LAGS,) from this chunk alone, without `prior`; it adds up over chunks
    lag_evidence: dict[int, Array] = field(default_factory=dict)  # likewise for each track's own lag


def synchrony(
    faces: Faces, mels: Array, speech: Array, prior: Array | None = None, known_lags: dict[int, Array] | None = None
) -> Synchrony:
    """From mel powers (T, slices, bands), P(anyone speaks) (T,), and the offset and lag evidence of other chunks."""
    tracks = {name: np.flatnonzero(faces.track == name) for name in np.unique(faces.track).tolist()}
    sound = _hear(mels, speech)
    ratios = {name: _log_ratios(faces[rows], sound) for name, rows in tracks.items()}
    votes = {name: _votes(ratio) for name, ratio in ratios.items()}
    lag_given_offset = softmax(-np.abs(LAGS[:, None] - LAGS) / _LAG_SPREAD, axis=-1)  # (offsets, lags)
    messages = {name: np.log(lag_given_offset @ _lag_likelihood(vote)) for name, vote in votes.items()}
    evidence = sum(messages.values(), np.zeros(len(LAGS)))
    total = evidence if prior is None else evidence + prior
    log_offset = total - np.abs(LAGS) / _OFFSET_SPREAD

    log_ratio = np.zeros(len(faces))
    for name, rows in tracks.items():
        # A frame has no say in the lag at which it is judged, or chance would make every mover look in step.
        elsewhere = votes[name].sum(0) - _sums(votes[name], _PHRASE + 4) + (known_lags or {}).get(name, 0)
        lag = softmax(np.log(softmax(log_offset - messages[name], axis=-1) @ lag_given_offset) + elsewhere, axis=-1)
        log_ratio[rows] = (lag * ratios[name]).sum(1)
    # Without the prior, which would shrink a large offset, and sharpened, since the ends of LAGS cut off one tail.
    offset = round(float(softmax(2 * total, axis=-1) @ LAGS) / FRAME_RATE, 2) if np.ptp(total) > _SURE else None
    return Synchrony(log_ratio, offset, evidence, {name: vote.sum(0) for name, vote in votes.items()})


def _hear(mels: Array, speech: Array) -> Array:
    """The sound's embedding every half frame, padded so that row 2 t + l is the sound LAGS[l] after frame t."""
    slices, half = mels.reshape(-1, mels.shape[-1]), mels.shape[1] // 2
    later = np.concatenate([slices[half:], slices[-half:]]).reshape(mels.shape)
    halves = np.hstack([_centred(embed("sound", sound_inputs(phase)), speech) for phase in (mels, later)])
    return np.pad(halves.reshape(2 * len(mels), -1), ((2 * _REACH, 2 * _REACH), (0, 0)))


def _log_ratios(track: Faces, sound: Array) -> Array:
    """(rows, LAGS) the log ratio of each row at each lag.

    The other lags show how the score s spreads when the sound is wrong. If the right sound shifts that Gaussian by
    c times its variance v, the log ratio is c s − c² v / 2. Neighbouring frames are not independent, hence two
    constants in place of c.
    """
    unbroken = np.split(track.lips, 1 + np.flatnonzero(np.diff(track.frame) != 1))
    lips = _centred(np.concatenate([embed("lips", lip_inputs(piece)) for piece in unbroken]), track.lip_quality)
    scores = np.column_stack([np.vecdot(lips, sound[2 * track.frame + lag]) for lag in range(len(LAGS))]).astype(float)
    return _GAIN * scores - _COST * (scores**2).mean(1, keepdims=True)


def _centred(embeddings: Array, weights: Array) -> Array:
    """Weighted, and without the recent mean: a face that merely suits a voice would otherwise gain in every frame."""
    weights = weights[:, None].astype(np.float32)
    return weights * (embeddings - local_mean(weights * embeddings) / (local_mean(weights) + 1e-3))


def _votes(ratios: Array) -> Array:
    """(rows, LAGS) each row's share of the evidence for the lag. A face that does not speak objects to no lag."""
    return (np.logaddexp(_sums(ratios, _PHRASE), 0) - np.log(2)) / _PHRASE


def _lag_likelihood(votes: Array) -> Array:
    """(LAGS,) of one track. It is flat for a face that is never heard, whose best lag stands out by chance alone."""
    total = votes.sum(0)
    deviations = (total.max() - total.mean()) / np.sqrt(_PHRASE * votes.var(1).sum() + 1)
    heard, unheard = softmax(4 * np.array([min(deviations, 2 * _BEYOND_CHANCE), _BEYOND_CHANCE]), axis=-1)
    return heard * len(LAGS) * softmax(total, axis=-1) + unheard


def _sums(values: Array, span: int) -> Array:
    return moving_mean(values, span) * span
