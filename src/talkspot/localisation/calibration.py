"""The paper's supervised map (section 3.1): GLLiM from binaural features to known positions in the picture."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import FREQUENCIES, SUB_BANDS, Binaural
from talkspot.errors import Unavailable
from talkspot.localisation.extrapolation import DelayExtrapolation
from talkspot.localisation.sound_map import (
    EXCERPT,
    Anchors,
    SoundMap,
    audible_excerpts,
    check_channels,
    evenly,
    frames_with_sound,
)
from talkspot.localisation.tuning import TUNING
from talkspot.stats.gllim import Gllim, k_means

ENTRIES = np.arange(3 * len(FREQUENCIES)).reshape(-1, 3)  # each bin's level, cosine and sine among the features


@dataclass(frozen=True)
class Calibration(SoundMap):
    height: float
    model: Gllim  # its positions are in picture widths
    band_variances: Array  # (bands,) held-out squared errors, added to the model's far too small variance
    outskirts: DelayExtrapolation  # named after its key in a calibration file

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

    def anchors(self) -> Anchors | None:
        """From its line of delays, else from the level that each piece expects about its centre, if that varies."""
        if self.outskirts.polarity:
            return self.outskirts.anchors()
        model = self.model
        maps, steps = model.maps[:, ENTRIES[:, 0]].mean(1), np.outer([-0.5, 0.5], np.sqrt(model.spreads[:, 0, 0]))
        level = (maps[:, :-1] * model.centres).sum(1) + maps[:, -1] + steps * maps[:, 0]  # (2, K)
        if np.ptp(level) < TUNING.min_contrast * TUNING.level_noise:
            return None
        return Anchors(None, level.ravel(), (model.centres[:, 0] + steps).ravel())

    def place_excerpts(self, features: Binaural) -> Array:
        """(S, d) pixels, for each run of EXCERPT rows, from all bins together."""
        return self.width * self.model.invert(*_vectors(features, EXCERPT))[0]

    def resized(self, width: float) -> "Calibration":
        scale = width / self.width
        error, point_error = scale * self.error, scale * self.point_error
        return replace(self, width=width, height=scale * self.height, error=error, point_error=point_error)


class _Trial(NamedTuple):
    pieces: int
    held_out: list[tuple[Array, Gllim]]  # the excerpts of each fold, and the map learnt without them
    error: float  # picture widths
    skill: Array  # (d,) the share of a constant guess's error that it removes


def learn(features: Binaural, positions: Array, width: float, height: float) -> Calibration:
    """Learn the map from `positions` (T, 2): each frame's source, in pixels of a `width` x `height` picture, or NaN.

    Places that the map has not been trained on choose its number of pieces, decide whether the sound tells height,
    and give its error. Raises Unavailable where no map can be learnt.
    """
    frames = audible_excerpts(features, len(positions))
    fewest, most = TUNING.calibration_excerpts
    frames = evenly(frames[np.ptp(positions[frames], axis=1).max(1) < TUNING.max_movement * width], most)  # NaN fails
    if len(frames) < fewest:
        raise Unavailable(
            f"has {len(frames) * 0.4:.1f} s of sound from known positions, and calibration needs {fewest * 0.4:g} s"
        )
    sample, x = features[frames.ravel()], positions[frames].mean(1) / width
    check_channels(sample)
    y, weight = _vectors(sample, EXCERPT)
    if len(np.unique(np.rint(x[:, 0] / TUNING.place_spacing))) < TUNING.places[0]:
        raise Unavailable(
            f"the sound must come from at least {TUNING.places[0]} places across the picture (in a table, give pixels)"
        )

    trial = _best_trial(x[:, :1], y, weight)
    if np.ptp(x[:, 1]) > 2 * TUNING.place_size and (both := _best_trial(x, y, weight)).skill[1] > TUNING.min_skill_y:
        trial = both
    if trial.skill[0] < TUNING.min_skill_x:
        raise Unavailable(
            f"the two channels do not tell these positions apart: the held-out error is {width * trial.error:.0f} px"
        )

    x = x[:, : len(trial.skill)]
    model = _fit(x, y, weight, trial.pieces)
    draft = Calibration(width, width * trial.error, height, model, np.zeros(len(SUB_BANDS)), DelayExtrapolation())
    extrapolation = DelayExtrapolation.fit(sample.pooled(EXCERPT), x[:, 0])
    draft = replace(draft, outskirts=extrapolation, band_variances=_band_variances(draft, trial, features, frames, x))
    return draft.with_spread_of(sample, width * x.repeat(EXCERPT, axis=0))


def _fit(x: Array, y: Array, weight: Array, pieces: int) -> Gllim:
    return Gllim.fit(x, y, weight, pieces, TUNING.min_piece_spread, np.tile(TUNING.noise_prior, len(FREQUENCIES)))


def _vectors(features: Binaural, frames: int) -> tuple[Array, Array]:
    """The features y and their weights, each (S, 3F), of runs of so many frames."""
    pooled = features.pooled(frames)
    phasor = pooled.phasor / np.maximum(pooled.weight, 1e-6)
    y = np.stack([pooled.level, phasor.real, phasor.imag], axis=2).reshape(-1, ENTRIES.size)
    return y.astype(float), (pooled.weight / frames).repeat(3, axis=1).astype(float)


def _best_trial(x: Array, y: Array, weight: Array) -> _Trial:
    """Cross-validate each number of pieces on held-out places, and return the trial with the least error."""
    count = min(TUNING.places[1], len(np.unique(np.rint(x / TUNING.place_size), axis=0)))
    place = np.unique(k_means(x, count), return_inverse=True)[1]
    across = np.bincount(place, x[:, 0]) / np.bincount(place)
    rank = across.argsort().argsort()[place]
    # Neighbours fall in different folds. The outermost places are never held out, since GLLiM does not extrapolate.
    inner = (rank > 0) & (rank < rank.max())
    folds = [inner & (rank % TUNING.folds == index) for index in np.unique(rank[inner] % TUNING.folds)]
    baseline = np.abs(x[inner] - np.median(x[inner], axis=0)).mean(0) + 1e-9

    def trial(pieces: int) -> _Trial:
        models = [_fit(x[~held], y[~held], weight[~held], pieces) for held in folds]
        held_out = list(zip(folds, models, strict=True))
        errors = np.concatenate([model.invert(y[held], weight[held])[0] - x[held] for held, model in held_out])
        return _Trial(
            pieces, held_out, float(np.linalg.norm(errors, axis=1).mean()), 1 - np.abs(errors).mean(0) / baseline
        )

    sizes = [*(pieces for pieces in TUNING.pieces if pieces < count), count]
    return min(map(trial, sizes), key=lambda trial: trial.error)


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
