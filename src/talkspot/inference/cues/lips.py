"""Lips that move say who may speak; lips that rest say who does not. This is the paper's missing equation (2.21).

With L the log of how fast the mouth changes shape, and π_n the chance that person n moves it without being heard:

    p(L | a = 1) = (1 − ρ) N(μ_n1, σ²) + ρ N(μ_n0, σ²)        p(L | a = 0) = π_n N(μ_n1, σ²) + (1 − π_n) N(μ_n0, σ²)

So the lips of someone who chews or mouths along come to count for little.
"""

import numpy as np

from talkspot.arrays import Array, moving_mean
from talkspot.inference.belief import Belief, Messages
from talkspot.inference.cues.cue import Cue, NoEvidence, Scene
from talkspot.inference.face_table import FaceTable
from talkspot.inference.statistics import Statistics

TEMPER = 0.35
SPAN = 5  # frames
USUAL = np.array([[-2.6], [-1.1]])  # μ at rest and busy
DEVIATION = 0.5  # σ
PAUSE = 0.02  # ρ
FIDGET = 0.08  # the usual π
PRIOR_WEIGHT = 10  # of the usual values, in tempered frames
MOST_REMEMBERED = 50  # likewise, of earlier chunks: light and distance change
UNSEEN = -0.1  # log odds a frame: the camera tends to be on whoever speaks


class LipCue(Cue):
    name = "lips"

    def __init__(self, scene: Scene) -> None:
        if not scene.screen.seen.any():
            raise NoEvidence("no face shows")
        self.level, self.weight = _read(scene.screen)
        self.unseen = ~scene.screen.seen
        # Sums are (N, 3, 2): a weight and a weighted sum, for μ_0, μ_1 and π.
        recalled = scene.memory.recall(self.name, (3, 2))
        recalled *= MOST_REMEMBERED / recalled[..., :1].clip(MOST_REMEMBERED)
        self.prior = recalled + PRIOR_WEIGHT * np.column_stack([np.ones(3), [*USUAL[:, 0], FIDGET]])
        self._estimate(self.prior)

    def maximise(self, belief: Belief) -> None:
        self._estimate(self.prior + self._sums(belief, self.weight))

    def statistics(self, belief: Belief, frames: Array) -> Statistics:
        return {self.name: self._sums(belief, self.weight * frames[:, None])}

    def messages(self) -> Messages:
        silent, speaking = self.weight * np.log(_parts(self.level, self.means, self.fidget).sum(1))
        weight, total = self.prior.T  # (3, N) each
        log_prior = np.sum(total[:2] * self.means - weight[:2] * self.means**2 / 2) / DEVIATION**2
        log_prior += total[2] @ np.log(self.fidget) + (weight[2] - total[2]) @ np.log1p(-self.fidget)
        return Messages(speaking=speaking - silent + UNSEEN * self.unseen, constant=silent.sum() + log_prior)

    def _sums(self, belief: Belief, weight: Array) -> Array:
        parts = _parts(self.level, self.means, self.fidget)
        shares = (
            parts / parts.sum(1, keepdims=True) * weight * np.stack([1 - belief.speaking, belief.speaking])[:, None]
        )
        by_mouth, while_silent = shares.sum(0), shares[0].sum(1)  # (2, T, N), (2, N)
        weights, totals = [*by_mouth.sum(1), while_silent.sum(0)], [*(by_mouth * self.level).sum(1), while_silent[1]]
        return np.array([weights, totals]).T

    def _estimate(self, sums: Array) -> None:
        estimates = (sums[..., 1] / sums[..., 0]).T
        self.means, self.fidget = estimates[:2], estimates[2]  # (2, N) μ, (N,) π


def usual_log_odds(screen: FaceTable) -> Array:
    """(T, N) what the lips say for speaking, before anything is known of their owner."""
    level, weight = _read(screen)
    silent, speaking = np.log(_parts(level, USUAL, np.array([FIDGET])).sum(1))
    return weight * (speaking - silent)


def _read(screen: FaceTable) -> tuple[Array, Array]:
    """(T, N) L, and its weight."""
    quality = screen.by_person(screen.faces.lip_quality, unseen=0)
    speed = screen.by_person(screen.faces.lip_motion, unseen=0)
    return np.log(moving_mean(quality * speed, SPAN) / moving_mean(quality, SPAN).clip(1e-6) + 0.03), TEMPER * quality


def _parts(level: Array, means: Array, fidget: Array) -> Array:
    """(2, 2, T, N) p(L, mouth at rest or busy | a), indexed [a, mouth]."""
    density = np.exp(-0.5 * ((level - means[:, None]) / DEVIATION) ** 2) + 1e-300
    busy = np.stack([fidget, np.full_like(fidget, 1 - PAUSE)])
    return np.stack([1 - busy, busy], 1)[:, :, None] * density
