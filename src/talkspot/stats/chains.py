"""Forward-backward for N two-state Markov chains that are tied together by their emissions.

The joint transition is the product ⊗ T_n of the chains' own. Each T_n factors into a step that can only switch off and
a step that can only switch on:

    T_n = t00 · | 1     0 | | 1  rise |      fall = t10 / t00,  rise = t01 / t00,  hold = t11 / t00 − fall · rise
                | fall  1 | | 0  hold |

With every fall taken before any rise, the state half-way is a subset of the states on both sides. So the recursion
stays exact on any set of joint states that is closed under subsets, at a cost of O(Σ |a|) a frame in place of O(4^N).
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from talkspot.arrays import Array
from talkspot.stats.jit import kernel


@dataclass(frozen=True)
class States:
    """The joint states that may occur, each given as the chains that are on. Closed under subsets."""

    chains: int
    subsets: tuple[tuple[int, ...], ...]

    def __len__(self) -> int:
        return len(self.subsets)

    @cached_property
    def members(self) -> Array:
        """(S, N) 1 where chain n is on."""
        members = np.zeros((len(self), self.chains))
        for row, subset in zip(members, self.subsets, strict=True):
            row[list(subset)] = 1
        return members

    @cached_property
    def sizes(self) -> Array:
        """(S,) |a|"""
        return np.array([len(subset) for subset in self.subsets])

    @cached_property
    def edges(self) -> Array:
        """(E, 3) a chain, a state in which it is off, and the same state with it on; ordered by chain."""
        index = {subset: s for s, subset in enumerate(self.subsets)}
        edges = [(n, index[tuple(m for m in on if m != n)], s) for on, s in index.items() for n in on]
        return np.array(sorted(edges), np.int64).reshape(-1, 3)


@cache
def states_among(chains: int, reach: tuple[int, ...]) -> States:
    """The empty state, and the states of size k = 1, 2, ... among the first reach[k − 1] chains."""
    subsets = [on for k, n in enumerate(reach, 1) for on in combinations(range(min(n, chains)), k)]
    return States(chains, ((), *subsets))


@dataclass(frozen=True)
class ChainPosterior:
    smoothed: Array  # (T, S) γ_t(a) = p(a_t | all frames)
    counts: Array  # (N, 2, 2) ξ̄, the expected number of steps [old, new]
    log_normaliser: float  # ln Z


def forward_backward(states: States, initial: Array, transitions: Array, log_emissions: Array) -> ChainPosterior:
    """The posterior, given initial (N,) = P(on), transitions (N, 2, 2) [old, new] and log_emissions (T, S).

    The chains must tend to stay: t00 · t11 > t01 · t10.
    """
    (t00, t01), (t10, t11) = transitions.transpose(1, 2, 0)
    fall, rise = t10 / t00, t01 / t00
    hold = t11 / t00 - fall * rise
    start = np.where(states.members, initial, 1 - initial).prod(1)
    peaks = log_emissions.max(1)
    emissions = np.exp(log_emissions - peaks[:, None], dtype=np.float64, order="C")

    filtered, smoothed = np.empty_like(emissions), np.empty_like(emissions)
    scales, halfway = np.empty(len(emissions)), np.zeros(len(states))
    _recurse(start, emissions, states.edges, fall, rise, hold, filtered, smoothed, scales, halfway)

    # A chain that stays on is on half-way with probability hold · t00 / t11, whatever the others do.
    stays = (halfway @ states.members) * t11 / (hold * t00)
    on = smoothed.sum(0) @ states.members
    falls = on - smoothed[-1] @ states.members - stays
    rises = on - smoothed[0] @ states.members - stays
    steps = len(emissions) - 1
    counts = np.stack([steps - stays - falls - rises, rises, falls, stays], 1).reshape(-1, 2, 2)
    log_normaliser = np.log(scales).sum() + peaks.sum() + steps * np.log(t00).sum()
    return ChainPosterior(smoothed, counts, float(log_normaliser))


@kernel
def _recurse(
    start: Array,
    emissions: Array,
    edges: Array,
    fall: Array,
    rise: Array,
    hold: Array,
    filtered: Array,
    smoothed: Array,
    scales: Array,
    halfway: Array,
) -> None:
    frames, size = emissions.shape
    message = start.copy()
    for t in range(frames):
        total = 0.0
        for s in range(size):
            message[s] *= emissions[t, s]
            total += message[s]
        scales[t] = total
        for s in range(size):
            message[s] /= total
            filtered[t, s] = message[s]
        for e in range(len(edges)):
            message[edges[e, 1]] += fall[edges[e, 0]] * message[edges[e, 2]]
        for s in range(size):
            smoothed[t, s] = message[s]  # the half-way message, stored here until the backward pass uses it
        for e in range(len(edges)):
            n, off, on = edges[e, 0], edges[e, 1], edges[e, 2]
            message[on] = hold[n] * message[on] + rise[n] * message[off]

    for s in range(size):
        message[s] = 1.0
        smoothed[-1, s] = filtered[-1, s]
    for t in range(frames - 2, -1, -1):
        for s in range(size):
            message[s] *= emissions[t + 1, s] / scales[t + 1]
        for e in range(len(edges) - 1, -1, -1):
            n, off, on = edges[e, 0], edges[e, 1], edges[e, 2]
            message[off] += rise[n] * message[on]
            message[on] *= hold[n]
        for s in range(size):
            halfway[s] += smoothed[t, s] * message[s]
        for e in range(len(edges) - 1, -1, -1):
            message[edges[e, 2]] += fall[edges[e, 0]] * message[edges[e, 1]]
        for s in range(size):
            smoothed[t, s] = filtered[t, s] * message[s]
