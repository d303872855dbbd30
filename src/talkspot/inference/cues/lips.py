"""Lips that move say who may speak; lips that rest say who does not. This is the paper's missing equation (2.21).

With L the log of how fast the mouth changes shape, and π_n the chance that person n moves it without being heard:

    p(L | a = 1) = (1 − ρ) N(μ_n1, σ²) + ρ N(μ_n0, σ²)        p(L | a = 0) = π_n N(μ_n1, σ²) + (1 − π_n) N(μ_n0, σ²)

So the lips of someone who chews or mouths along come to count for little.
"""

import numpy as np

from talkspot.arrays import Array, moving_mean
from talkspot.audio.segments import LONGEST
from talkspot.inference.belief import Belief, Messages
from talkspot.inference.cues.cue import Cue, NoEvidence, Scene, SegmentEvidence
from talkspot.inference.face_table import FaceTable
from talkspot.inference.statistics import Statistics
from talkspot.inference.tuning import TUNING

USUAL = np.reshape(TUNING.lip_means, (2, 1))


class LipCue(Cue):
    name = "lips"

    def __init__(self, scene: Scene) -> None:
        if not scene.screen.seen.any():
            raise NoEvidence("no face shows")
        self.level, self.weight = _read(scene.on_sound_clock)
        # Sums are (N, 3, 2): a weight and a weighted sum, for μ_0, μ_1 and π.
        recalled = scene.memory.recall(self.name, (3, 2))
        recalled *= TUNING.lip_memory / recalled[..., :1].clip(TUNING.lip_memory)
        self.prior = recalled + TUNING.lip_prior * np.column_stack([np.ones(3), [*USUAL[:, 0], TUNING.lip_fidget]])
        self._estimate(self.prior)

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        """From each segment's mean L, against the track's own level while all is quiet: some lips never rest.

        Stillness counts from the usual level at rest. Movement counts only beyond what listeners do in this recording,
        where they may laugh and nod throughout. Of two faces in view, the calmer is taken for a listener's.
        """
        level, weight = _read(scene.on_sound_clock)
        level, weight, segments = level[:, :-1], weight[:, :-1] / TUNING.lip_temper, scene.observations.segments
        quiet = (moving_mean(scene.observations.speech, 7) < TUNING.quiet)[:, None]
        calmer = level < level.max(1, keepdims=True, where=weight > 0, initial=-np.inf)
        at_rest, prior = TUNING.rest_level
        read = segments.sum(weight)  # (I, K)

        def mean_level(weight: Array, usual: float, axis: int | None) -> Array:
            return ((weight * level).sum(axis) + prior * usual) / (weight.sum(axis) + prior)

        def nats(usual: float) -> Array:
            rest = mean_level(weight * quiet, usual, axis=0)  # (K,)
            excess = segments.sum(weight * (level - rest - TUNING.busy_margin)) / read.clip(1e-6)
            return TUNING.segment_lips * np.sqrt(read / LONGEST) * excess.clip(*TUNING.lip_excess)

        listening = max(float(mean_level(weight * (quiet | calmer), at_rest, axis=None)), at_rest)
        return SegmentEvidence(framing=nats(listening).clip(0), stillness=nats(at_rest).clip(max=0))

    def maximise(self, belief: Belief) -> None:
        self._estimate(self.prior + self._sums(belief, self.weight))

    def statistics(self, belief: Belief, frames: Array) -> Statistics:
        return {self.name: self._sums(belief, self.weight * frames[:, None])}

    def messages(self) -> Messages:
        silent, speaking = self.weight * np.log(_parts(self.level, self.means, self.fidget).sum(1))
        weight, total = self.prior.T  # (3, N) each
        log_prior = np.sum(total[:2] * self.means - weight[:2] * self.means**2 / 2) / TUNING.lip_deviation**2
        log_prior += total[2] @ np.log(self.fidget) + (weight[2] - total[2]) @ np.log1p(-self.fidget)
        return Messages(speaking=speaking - silent, constant=silent.sum() + log_prior)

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


def _read(screen: FaceTable) -> tuple[Array, Array]:
    """(T, N) L, and its weight. A picture that has frozen says nothing."""
    quality = screen.by_person(screen.faces.lip_quality, unseen=0)
    speed = screen.by_person(screen.faces.lip_motion, unseen=0)
    quality *= np.interp(moving_mean(speed, 13) / moving_mean(screen.seen, 13).clip(1e-6), TUNING.frozen_lips, (0, 1))
    mean = moving_mean(quality * speed, TUNING.lip_span) / moving_mean(quality, TUNING.lip_span).clip(1e-6)
    return np.log(mean.clip(0) + 0.03), TUNING.lip_temper * quality


def _parts(level: Array, means: Array, fidget: Array) -> Array:
    """(2, 2, T, N) p(L, mouth at rest or busy | a), indexed [a, mouth]."""
    density = np.exp(-0.5 * ((level - means[:, None]) / TUNING.lip_deviation) ** 2) + 1e-300
    busy = np.stack([fidget, np.full_like(fidget, 1 - TUNING.lip_pause)])
    return np.stack([1 - busy, busy], 1)[:, :, None] * density
