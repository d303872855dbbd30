"""How the hidden states evolve: equations (2.1) to (2.8) of the second paper."""

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.belief import Messages
from talkspot.inference.tuning import TUNING
from talkspot.stats.chains import States, forward_backward, states_among
from talkspot.stats.smoother import smooth
from talkspot.stats.spread import Spread

MAX_SWITCH = 0.4  # the recursion needs chains that tend to stay


class Switches:
    """Two-state Markov chains that are inferred together, (2.3) to (2.8), each with its own transitions."""

    def __init__(self, states: States, rise: float, fall: float, initial: float) -> None:
        self.states = states
        self.default = np.array([[1 - rise, rise], [fall, 1 - fall]])
        self.transitions = np.tile(self.default, (states.chains, 1, 1))  # (N, 2, 2) [old, new]
        self.initial = np.full(states.chains, initial)
        self.counts = np.zeros_like(self.transitions)  # ξ̄
        self.entropy = 0.0  # of q, plus the expected log of the initial law, which is never learned

    def infer(self, log_emissions: Array) -> Array:
        """(T, S) to the posterior (T, S)."""
        posterior = forward_backward(self.states, self.initial, self.transitions, log_emissions)
        self.counts = posterior.counts
        explained = np.vdot(posterior.smoothed, log_emissions) + np.vdot(self.counts, np.log(self.transitions))
        self.entropy = posterior.log_normaliser - float(explained)
        return posterior.smoothed

    def maximise(self) -> None:
        counts = self.counts + TUNING.transition_prior * self.default
        rise, fall = (counts[:, [0, 1], [1, 0]] / counts.sum(2)).clip(max=MAX_SWITCH).T
        self.transitions = np.stack([1 - rise, rise, fall, 1 - fall], 1).reshape(-1, 2, 2)

    def bound(self) -> float:
        return self.entropy + float(
            np.vdot(self.counts + TUNING.transition_prior * self.default, np.log(self.transitions))
        )


class SeparateSwitches:
    """One chain a person, which no evidence ties to another's."""

    def __init__(self, people: int, rise: float, fall: float, initial: float) -> None:
        self.chains = [Switches(states_among(1, (1,)), rise, fall, initial) for _ in range(people)]

    def infer(self, log_odds: Array) -> Array:
        """(T, N) to P(on) (T, N)."""
        return np.stack([chain.infer(log_odds[:, n, None] * [0, 1])[:, 1] for n, chain in enumerate(self.chains)], 1)

    def maximise(self) -> None:
        for chain in self.chains:
            chain.maximise()

    def bound(self) -> float:
        return sum(chain.bound() for chain in self.chains)


class Walks:
    """Each mouth diffuses, slowly or fast as the motion chain says (2.1), and starts afresh in each shot (2.2)."""

    def __init__(self, guess: Array, start_variance: Array, cuts: Array) -> None:
        """`guess` (T, N, 2) and `start_variance` (T, N) give ν and Ω at the first frame of each shot."""
        starts = np.isin(np.arange(len(guess)), [0, *cuts])
        self.linked = np.append(~starts[1:], False)[:, None]  # (T, 1) whether frame t + 1 continues frame t
        start_precision = starts[:, None] / start_variance
        self.start = Messages(
            precision=start_precision[..., None, None] * np.eye(2),
            information=start_precision[..., None] * guess,
            constant=-np.sum(0.5 * (guess**2).sum(2) / start_variance + np.log(2 * np.pi * start_variance), 1) @ starts,
        )
        self.diffusion = Spread(np.multiply.outer(TUNING.diffusion, np.eye(2)))
        self.scatter = np.zeros((*guess.shape, 2))  # Δ
        self.entropy = 0.0

    def infer(self, precision: Array, information: Array, moving: Array) -> tuple[Array, Array]:
        """The posterior means and covariances. It is precisions that average over M, not covariances."""
        step_precision = np.tensordot(self._regimes(moving), self.diffusion.precision, (0, 0))
        posterior = smooth(precision, information, step_precision)
        self.scatter, self.entropy = posterior.step_scatter * self.linked[..., None, None], posterior.entropy
        return posterior.mean, posterior.covariance

    def messages(self) -> Messages:
        """The start, and the steps' expected log density −½ (tr Λ_m⁻¹Δ + ln |2πΛ_m|) for the motion chain."""
        distances = np.tensordot(self.diffusion.precision, self.scatter, ((1, 2), (2, 3)))  # (2, T, N)
        still, moving = (self.diffusion.log_normaliser[:, None, None] - 0.5 * distances) * self.linked
        steps = Messages(moving=moving - still, constant=still.sum() + self.entropy + self.diffusion.log_prior)
        return Messages.total([self.start, steps])

    def maximise(self, moving: Array) -> None:
        regimes = self._regimes(moving)
        self.diffusion.fit(np.tensordot(regimes, self.scatter, 2), regimes.sum((1, 2)))

    def _regimes(self, moving: Array) -> Array:
        """(2, T, N) γ^M(m) for each step that is taken."""
        return np.stack([1 - moving, moving]) * self.linked
