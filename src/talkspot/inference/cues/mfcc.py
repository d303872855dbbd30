"""A mixture of Gaussians over MFCC for each person, (2.9) and (2.10).

A clip has too little speech for a mixture a person, so all share the weights and variances of one that is fitted to all
the speech, and only the means adapt.
"""

import numpy as np
from scipy.special import softmax

from talkspot.arrays import Array
from talkspot.audio.spectra import cepstra
from talkspot.inference.belief import Belief
from talkspot.inference.cues.cue import Scene
from talkspot.inference.cues.shared import SharedSoundCue
from talkspot.inference.tuning import TUNING
from talkspot.speaking import speaks

COMPONENTS, RELEVANCE = TUNING.mfcc_components, TUNING.mfcc_relevance


class MfccCue(SharedSoundCue):
    name, temper, anyone = "mfcc", TUNING.mfcc_temper, TUNING.mfcc_anyone

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene, np.flatnonzero(speaks(scene.observations.speech)))
        vectors = cepstra(scene.observations.mels[self.frames, ::2])  # every other one, since they overlap
        self.items = vectors.shape[:2]
        self.v = vectors.reshape(-1, vectors.shape[2]).astype(np.float64)  # (K, D)
        self.shared_means, self.variances, self.log_parts = _fit_mixture(self.v)  # (G, D), (G, D), (K, G)
        self.shares = softmax(self.log_parts, axis=-1)[:, None]  # (K, N, G) p(g | v, n), at first the same for all

    def maximise(self, belief: Belief) -> None:
        people = belief.speaking.shape[1]
        owners = np.broadcast_to(self.owners(belief), (*self.items, people))
        r = (owners.reshape(-1, people, 1) * self.shares).reshape(-1, people * COMPONENTS)
        counts, sums = r.sum(0).reshape(people, -1, 1), (r.T @ self.v).reshape(people, COMPONENTS, -1)
        shift = (sums - counts * self.shared_means) / (RELEVANCE + counts)  # (N, G, D) μ_ng − μ_g
        pull = shift / self.variances
        gain = (self.v @ pull.reshape(people * COMPONENTS, -1).T).reshape(-1, people, COMPONENTS)
        gain -= (pull * (self.shared_means + shift / 2)).sum(2)
        log_parts = self.log_parts[:, None] + gain
        peak = log_parts.max((1, 2))
        parts = np.exp(log_parts - peak[:, None, None]) + 1e-300
        density = parts.sum(2)
        self.shares = parts / density[..., None]
        log_prior = -0.5 * self.temper * RELEVANCE * np.vdot(shift, pull)
        self.score(density.reshape(*self.items, people), peak, float(log_prior))


def _fit_mixture(v: Array) -> tuple[Array, Array, Array]:
    """Means and variances by a few steps of EM, and ln π_g N(v; μ_g, Σ_g)."""
    powers = np.column_stack([np.ones(len(v)), v, v**2])
    groups = v[:, 0].argsort().argsort() * COMPONENTS // max(len(v), 1)  # start from equal slices by spectral tilt
    r = np.eye(COMPONENTS)[groups]
    for _ in range(6):
        counts, sums, squares = np.split(r.T @ powers + 1e-9, [1, 1 + v.shape[1]], axis=1)
        means = sums / counts
        variances = (squares / counts - means**2).clip(0) + 0.1
        constant = np.log(counts[:, 0]) - 0.5 * (np.log(variances) + means**2 / variances).sum(1)
        log_parts = powers @ np.column_stack([constant, means / variances, -0.5 / variances]).T
        r = softmax(log_parts, axis=-1)
    return means, variances, log_parts
