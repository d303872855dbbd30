"""Sound that belongs to one of those who speak. This ties the paper's 2^N mixtures (2.9), (2.10) into N:

p(v | a) = Σ_n a_n p_n(v) / |a|
"""

from typing import ClassVar

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.belief import Belief, Messages
from talkspot.inference.cues.cue import Cue, NoEvidence, Scene, SegmentEvidence
from talkspot.stats.jit import kernel

NEGLIGIBLE = 1e-9  # a state less likely than this teaches nothing


class SharedSoundCue(Cue):
    """A subclass models p_n for J items a frame, and calls `score` whenever it changes.

    A share of the items, and all of them while nobody speaks, may be anyone's. So the cue tells people apart, but has
    little to say on whether anyone speaks, and one odd item cannot outvote the rest.
    """

    temper: ClassVar[float]
    anyone: ClassVar[float]  # that share

    def __init__(self, scene: Scene, frames: Array) -> None:
        """`frames` (U,) are those that have items."""
        if not len(frames):
            raise NoEvidence("nobody is heard clearly")
        self.frames, self.length, states = frames, len(scene.observations), scene.belief.states
        self.density: Array | None = None
        sizes = states.sizes
        self.speakers = np.array([(*on, *[states.chains] * (3 - len(on))) for on in states.subsets])  # padded with N
        self.own = np.where(sizes, (1 - self.anyone) / sizes.clip(1), 0)  # (S,) the weight of each who speaks
        self.all = np.where(sizes, self.anyone, 1) / states.chains  # (S,) and of everyone

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        """None by default: p_n is learned from who speaks, and would only confirm it."""
        return SegmentEvidence()

    def score(self, density: Array, log_scale: Array, log_prior: float) -> None:
        """p_n of each item is density (U, J, N) times exp(log_scale) (U, J), scaled so that its largest is near 1."""
        self.density = np.ascontiguousarray(density, np.float64)
        joint = np.zeros((self.length, len(self.own)))
        joint[self.frames] = np.log(_likelihoods(self.density, self.speakers, self.own, self.all))
        self.said = Messages(joint=self.temper * joint, constant=self.temper * log_scale.sum() + log_prior)

    def score_logs(self, log_density: Array, log_prior: float) -> None:
        peak = log_density.max(2)
        self.score(np.exp(log_density - peak[..., None]), peak, log_prior)

    def owners(self, belief: Belief) -> Array:
        """(U, J, N) the probability that an item is person n's; (U, 1, N) before there is a model."""
        if self.density is None:
            speaking = belief.speaking[self.frames, None]
            return speaking / speaking.sum(2, keepdims=True).clip(1)
        return _owners(self.density, belief.joint[self.frames], self.speakers, self.own, self.all)

    def messages(self) -> Messages:
        return self.said


@kernel
def _likelihoods(density: Array, speakers: Array, own: Array, everyone: Array) -> Array:
    """(U, S) Π_j p(v_j | a)"""
    frames, items, people = density.shape
    product, p = np.ones((frames, len(own))), np.zeros(people + 1)
    for t in range(frames):
        for j in range(items):
            total = 0.0
            for n in range(people):
                p[n] = density[t, j, n]
                total += p[n]
            for s in range(len(own)):
                theirs = p[speakers[s, 0]] + p[speakers[s, 1]] + p[speakers[s, 2]]
                product[t, s] *= own[s] * theirs + everyone[s] * total
    return product


@kernel
def _owners(density: Array, joint: Array, speakers: Array, own: Array, everyone: Array) -> Array:
    frames, items, people = density.shape
    owners = np.zeros(density.shape)
    for t in range(frames):
        for s in range(len(own)):
            if joint[t, s] < NEGLIGIBLE:
                continue
            for j in range(items):
                total = theirs = 0.0
                for n in range(people):
                    total += density[t, j, n]
                for k in range(3):
                    if speakers[s, k] < people:
                        theirs += density[t, j, speakers[s, k]]
                share = joint[t, s] / (own[s] * theirs + everyone[s] * total)
                for n in range(people):
                    owners[t, j, n] += share * everyone[s] * density[t, j, n]
                for k in range(3):
                    if speakers[s, k] < people:
                        owners[t, j, speakers[s, k]] += share * own[s] * density[t, j, speakers[s, k]]
    return owners
