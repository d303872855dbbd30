"""What the temporal model believes, and what a cue may tell it. T frames, N people, S joint states of who speaks."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np

from talkspot.arrays import Array
from talkspot.stats.chains import States, states_among


@dataclass
class Belief:
    """The variational posterior q(A) Π q(F_n) Π q(M_n) Π q(S_n), as its marginals in each frame."""

    states: States
    joint: Array  # (T, S) γ_t(a)
    speaking: Array  # (T, N) γ^A
    visible: Array  # (T, N) γ^F
    moving: Array  # (T, N) γ^M
    mean: Array  # (T, N, 2) m, of the mouth's position
    covariance: Array  # (T, N, 2, 2) V

    @classmethod
    def undecided(cls, frames: int, people: int) -> "Belief":
        """Before anything is known, with at most one speaker at a time."""
        states, half = states_among(people, (people,)), np.broadcast_to(0.5, (frames, people))
        joint = np.broadcast_to(1 / len(states), (frames, len(states)))
        mean, covariance = np.zeros((frames, people, 2)), np.broadcast_to(np.eye(2), (frames, people, 2, 2))
        return cls(states, joint, joint @ states.members, half, half, mean, covariance)


@dataclass(frozen=True)
class Messages:
    """A cue's expected log-likelihood as a function of the hidden states. A term that it lacks is None.

    constant + Σ_t joint_t(A_t) + Σ_tn [speaking A_tn + visible F_tn + moving M_tn − ½ S_tnᵀ J S_tn + hᵀ S_tn]
    """

    joint: Array | None = None  # (T, S)
    speaking: Array | None = None  # (T, N)
    visible: Array | None = None  # (T, N)
    moving: Array | None = None  # (T, N)
    precision: Array | None = None  # (T, N, 2, 2) J
    information: Array | None = None  # (T, N, 2) h
    constant: Array | float | None = None  # with the entropy of the cue's own hidden variables, and its log priors

    @staticmethod
    def total(parts: Iterable["Messages"]) -> "Messages":
        sums: dict[str, Array] = {}
        for part in parts:
            for name in (term.name for term in fields(part)):
                if (value := getattr(part, name)) is not None:
                    sums[name] = sums[name] + value if name in sums else value
        return Messages(**sums)

    def to_joint(self, states: States) -> Array:
        """(T, S) e^A: all that is said about who speaks."""
        alone = np.zeros(()) if self.speaking is None else self.speaking @ states.members.T
        return alone if self.joint is None else alone + self.joint

    def expectation(self, belief: Belief) -> float:
        """The share of the bound."""
        second_moment = belief.covariance + outer(belief.mean) if self.precision is not None else 0
        terms = (
            (self.joint, belief.joint),
            (self.speaking, belief.speaking),
            (self.visible, belief.visible),
            (self.moving, belief.moving),
            (self.precision, -0.5 * second_moment),
            (self.information, belief.mean),
            (self.constant, 1.0),
        )
        return float(sum(np.sum(term * moment) for term, moment in terms if term is not None))


def outer(vectors: Array) -> Array:
    """(..., d) to (..., d, d) x xᵀ."""
    return vectors[..., :, None] * vectors[..., None, :]
