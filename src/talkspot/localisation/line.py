"""From the side of a sound to x in the picture, when it is not sure which face made which sound."""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array
from talkspot.localisation.tuning import TUNING


@dataclass(frozen=True)
class Line:
    """x = offset + slope · side, plus a correction that is interpolated between knots. x is in picture widths."""

    offset: float
    slope: float
    knots: Array
    corrections: Array
    span: tuple[float, float]  # of the sides that it was fitted to

    def __call__(self, side: Array) -> Array:
        linear, nearest = (self.offset - 0.5 + self.slope * s for s in (side, side.clip(*self.span)))
        curve = TUNING.line_curvature * (linear**3 - nearest**3)
        return 0.5 + linear + np.interp(side, self.knots, self.corrections) + curve

    @classmethod
    def through(cls, side: Array, x: Array) -> "Line":
        """Least squares, corrected to the median x at each side that several excerpts share."""
        slope = np.mean((side - side.mean()) * x) / max(side.var(), 1e-30)
        offset = x.mean() - slope * side.mean()
        group = np.digitize(side, np.linspace(side.min(), side.max(), TUNING.line_knots + 1)[1:-1])
        groups = [group == index for index in np.flatnonzero(np.bincount(group) >= 4)] or [group >= 0]
        knots = np.array([np.median(side[members]) for members in groups])
        corrections = np.array([np.median((x - offset - slope * side)[members]) for members in groups])
        return cls(offset, slope, knots, corrections, (side.min(), side.max()))


def tolerance(slope: Array | float, noise: float) -> Array:
    """How far from its face, in picture widths, an excerpt may be placed if its side has this noise."""
    return 3 * np.hypot(TUNING.line_error, slope * noise)


def likeliest_line(side: Array, noise: float, faces: Array, labels: Array) -> Line:
    """Try lines through two (excerpt, face) pairs, and keep the one that best explains all the sides.

    side (S,); faces (S, N) x in picture widths, NaN where unseen; labels (S, N) the share of the speech that each
    face seems to have. Sides cluster where people sit, so geometry can decide where the labels are vague.
    """
    seen = np.isfinite(faces)
    uniform = (1 - TUNING.label_trust) / np.maximum(1, seen.sum(1, keepdims=True))
    prior = seen * (TUNING.label_trust * labels + uniform) * (1 - TUNING.unseen_prior)
    faces = np.nan_to_num(faces)
    # Each direction has about one vote, however long its talker goes on.
    vote = 1 / (3 + (np.abs(side[:, None] - side) < 0.1 * np.ptp(side)).sum(1))
    vote /= vote.sum()

    chance = (vote[:, None] * prior).ravel()
    pairs = np.random.default_rng(0).choice(len(chance), (2, TUNING.line_trials), p=chance / chance.sum())
    anchor_side, anchor_x = side[pairs // faces.shape[1]], faces.ravel()[pairs]  # (2, trials)
    rise, run = anchor_x[1] - anchor_x[0], anchor_side[1] - anchor_side[0]
    slope = np.where(np.abs(run) > 3 * noise, rise, 0) / np.where(run == 0, 1, run)
    offset = anchor_x[0] - slope * anchor_side[0]

    density = np.tile(
        (1 - prior.sum(1)) / np.ptp(side), (TUNING.line_trials, 1)
    )  # (trials, S) of the side, given the line
    scale = tolerance(slope, noise)[:, None] / 3
    for face, share in zip(faces.T, prior.T, strict=True):
        miss = (offset[:, None] + np.outer(slope, side) - face) / scale
        density += share * np.abs(slope[:, None]) / scale * 0.375 / (1 + miss**2 / 4) ** 2.5  # Student's t, ν = 4
    centred = np.log(0.1 + np.exp(-0.5 * ((offset - 0.5) / 0.1) ** 2))  # most rigs face where the camera does
    swapped = np.log(TUNING.swapped_odds) * (slope < 0)
    best = np.argmax(TUNING.effective_excerpts * np.log(density) @ vote + swapped + centred)
    return Line(offset[best], slope[best], np.zeros(1), np.zeros(1), (side.min(), side.max()))
