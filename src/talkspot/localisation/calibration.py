"""The paper's supervised map (section 3.1): GLLiM from binaural features to known positions in the picture."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import FREQUENCIES, SUB_BANDS, Binaural
from talkspot.localisation.extrapolation import DelayExtrapolation
from talkspot.localisation.sound_map import (
    STRETCH,
    SoundMap,
    audible_stretches,
    broken_channels,
    evenly,
    frames_with_sound,
)
from talkspot.stats.gllim import Gllim, k_means

_PIECES = (1, 2, 4, 8, 16, 32)
ENTRIES = np.arange(3 * len(FREQUENCIES)).reshape(-1, 3)  # each bin's level, cosine and sine among the features
_NOISE_PRIOR = np.tile([9.0, 0.1, 0.1], len(FREQUENCIES))
_LEAST_SPREAD = 0.03  # picture widths: about 3°
_FEWEST, _MOST = 20, 1200  # stretches
_FEWEST_PLACES, _MOST_PLACES, _PLACE_SIZE = 5, 64, 0.03
_APART = 0.08  # picture widths between places that count towards the fewest: more than a seated talker sways
_FOLDS = 5
_LEAST_SKILL = (0.5, 0.3)  # in x, for a map to be made at all; in y, for it to tell height


@dataclass(frozen=True)
class Calibration(SoundMap):
    height: float
    model: Gllim  # its positions are in picture widths
    band_variances: Array  # (bands,) what held-out errors add to its own, far too narrow, variance
    outskirts: DelayExtrapolation

    def describe(self) -> str:
        pieces, d = self.model.centres.shape
        return (
            f"calibrated in {'x and y' if d == 2 else 'x only'}, with {pieces} {'pieces' if pieces > 1 else 'piece'}; "
            f"held-out error {self.error:.0f} px in a picture of {self.width:.0f}x{self.height:.0f}"
        )

    def place(self, features: Binaural, band: slice) -> tuple[Array, Array]:
        entries = ENTRIES[band].ravel()
        y, weight = _vectors(features, 1)
        position, variance = self.model.invert(y[:, entries], weight[:, entries], entries)
        beyond = self.outskirts.x(features)
        position[:, 0] = np.where(np.isnan(beyond), position[:, 0], beyond)
        return self.width * position, variance + self.band_variances[SUB_BANDS.index(band)]

    def place_stretches(self, features: Binaural) -> Array:
        """(S, d) pixels, for each run of STRETCH rows, from all bins together."""
        return self.width * self.model.invert(*_vectors(features, STRETCH))[0]

    def resized(self, width: float) -> "Calibration":
        scale = width / self.width
        error, point_error = scale * self.error, scale * self.point_error
        return replace(self, width=width, height=scale * self.height, error=error, point_error=point_error)


class _Trial(NamedTuple):
    pieces: int
    held_out: list[tuple[Array, Gllim]]  # the stretches of each fold, and the map learnt without them
    error: float  # picture widths
    skill: Array  # (d,) how much of a blind guess's error it saves


def learn(features: Binaural, positions: Array, width: float, height: float) -> Calibration | str:
    """The map from where the sound came from in each frame, (T, 2) pixels or NaN; or the reason why there is none.

    Places that the map has not been trained on choose its number of pieces, decide whether the sound tells height,
    and give its error.
    """
    frames = audible_stretches(features, len(positions))
    frames = evenly(frames[np.ptp(positions[frames], axis=1).max(1) < 0.15 * width], _MOST)  # known, and no jump
    if len(frames) < _FEWEST:
        return f"has {len(frames) * 0.4:.1f} s of sound from known positions, and calibration needs {_FEWEST * 0.4:g} s"
    sample, x = features[frames.ravel()], positions[frames].mean(1) / width
    if fault := broken_channels(sample):
        return fault
    y, weight = _vectors(sample, STRETCH)
    if len(np.unique(np.rint(x[:, 0] / _APART))) < _FEWEST_PLACES:
        return f"the sound must come from at least {_FEWEST_PLACES} places across the picture (in a table, give pixels)"

    trial = _best_trial(x[:, :1], y, weight)
    if np.ptp(x[:, 1]) > 2 * _PLACE_SIZE and (both := _best_trial(x, y, weight)).skill[1] > _LEAST_SKILL[1]:
        trial = both
    if trial.skill[0] < _LEAST_SKILL[0]:
        return f"the two channels do not tell these positions apart: the held-out error is {width * trial.error:.0f} px"

    x = x[:, : len(trial.skill)]
    model = Gllim.fit(x, y, weight, trial.pieces, _LEAST_SPREAD, _NOISE_PRIOR)
    draft = Calibration(width, width * trial.error, height, model, np.zeros(len(SUB_BANDS)), DelayExtrapolation())
    outskirts = DelayExtrapolation.fit(sample.pooled(STRETCH), x[:, 0])
    draft = replace(draft, outskirts=outskirts, band_variances=_band_variances(draft, trial, features, frames, x))
    return draft.with_spread_of(sample, width * x.repeat(STRETCH, axis=0))


def _vectors(features: Binaural, frames: int) -> tuple[Array, Array]:
    """The features y and their weights, each (S, 3F), of runs of so many frames."""
    pooled = features.pooled(frames)
    phasor = pooled.phasor / np.maximum(pooled.weight, 1e-6)
    y = np.stack([pooled.level, phasor.real, phasor.imag], axis=2).reshape(-1, ENTRIES.size)
    return y.astype(float), (pooled.weight / frames).repeat(3, axis=1).astype(float)


def _best_trial(x: Array, y: Array, weight: Array) -> _Trial:
    """That of the number of pieces which best places sounds from held-out places."""
    count = min(_MOST_PLACES, len(np.unique(np.rint(x / _PLACE_SIZE), axis=0)))
    place = np.unique(k_means(x, count), return_inverse=True)[1]
    across = np.bincount(place, x[:, 0]) / np.bincount(place)
    rank = across.argsort().argsort()[place]
    # Neighbours fall in different folds. The outermost places stay in, since a map is for the span that it has heard.
    inner = (rank > 0) & (rank < rank.max())
    folds = [inner & (rank % _FOLDS == index) for index in np.unique(rank[inner] % _FOLDS)]
    blind = np.abs(x[inner] - np.median(x[inner], axis=0)).mean(0) + 1e-9

    def trial(pieces: int) -> _Trial:
        models = [Gllim.fit(x[~held], y[~held], weight[~held], pieces, _LEAST_SPREAD, _NOISE_PRIOR) for held in folds]
        held_out = list(zip(folds, models, strict=True))
        errors = np.concatenate([model.invert(y[held], weight[held])[0] - x[held] for held, model in held_out])
        return _Trial(
            pieces, held_out, float(np.linalg.norm(errors, axis=1).mean()), 1 - np.abs(errors).mean(0) / blind
        )

    return min(map(trial, [*(pieces for pieces in _PIECES if pieces < count), count]), key=lambda trial: trial.error)


def _band_variances(draft: Calibration, trial: _Trial, features: Binaural, frames: Array, x: Array) -> Array:
    """The squared mean error of each sub-band's points at held-out places. High bands may alias between places."""
    errors: list[list[float]] = [[] for _ in SUB_BANDS]
    for held, model in trial.held_out:
        sample, truth = features[frames[held, ::3].ravel()], x[held].repeat(len(frames[0, ::3]), axis=0)
        for band, found in zip(SUB_BANDS, errors, strict=True):
            rows = frames_with_sound(sample, band)
            position = replace(draft, model=model).place(sample[rows], band)[0] / draft.width
            found.extend(np.linalg.norm(position - truth[rows], axis=1))
    return np.array([np.mean(found or 1.0) ** 2 for found in errors])
