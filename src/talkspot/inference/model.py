"""The second paper's temporal model, fitted by variational EM."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from talkspot.arrays import Array
from talkspot.inference.belief import Belief, Messages
from talkspot.inference.cues.cue import Cue
from talkspot.inference.dynamics import SeparateSwitches, Switches, Walks
from talkspot.inference.face_table import FaceTable
from talkspot.inference.tuning import TUNING
from talkspot.stats.chains import states_among


class TemporalModel:
    """Who speaks (A), who is visible (F), who moves (M) and where each mouth is (S), given any set of cues."""

    def __init__(self, screen: FaceTable, speaking: Array) -> None:
        """Start from the face tracks and P(speaking) (T, N). Mean-field updates lock in, so the start matters."""
        guess = screen.mouths()
        people = speaking.shape[1]
        states = states_among(people, TUNING.reach)
        self.speech = Switches(states, *TUNING.speaking_chain)
        self.visibility = SeparateSwitches(people, *TUNING.visible_chain)
        self.motion = SeparateSwitches(people, *TUNING.moving_chain)
        self.walks = Walks(guess, np.where(screen.in_shot(), *TUNING.start_deviation) ** 2, screen.cuts)
        odds = np.log(speaking.clip(1e-4) / (1 - speaking).clip(1e-4)) @ states.members.T
        joint = softmax(odds, axis=1)
        undecided = np.full(speaking.shape, 0.5)  # a mouth first taken to move would follow every jitter for ever
        covariance = np.tile(np.eye(2), (*speaking.shape, 1, 1))
        self.belief = Belief(states, joint, joint @ states.members, undecided, undecided, guess, covariance)

    def fit(self, cues: Sequence[Cue], sweeps: int) -> Belief:
        bound = -np.inf
        for _ in range(sweeps):
            *_, said = self.sweep(cues)
            before, bound = bound, self.bound(said)
            if bound - before < TUNING.tolerance * len(self.belief.joint):
                break
        return self.belief

    def sweep(self, cues: Sequence[Cue]) -> Iterator[Messages]:
        """One round of coordinate ascent. After each step it yields the cues' messages, so the bound can be watched.

        A part of the model to which no cue speaks is left as it is.
        """
        belief = self.belief
        for cue in cues:
            cue.expect(belief)
            cue.maximise(belief)
        said = Messages.total(cue.messages() for cue in cues)
        yield said

        if said.precision is not None:
            placed = Messages.total([said, self.walks.start])
            precision, information = np.asarray(placed.precision), np.asarray(placed.information)
            belief.mean, belief.covariance = self.walks.infer(precision, information, belief.moving)
            yield said
            belief.moving = self.motion.infer(np.asarray(Messages.total([said, self.walks.messages()]).moving))
            yield said
            self.motion.maximise()
            self.walks.maximise(belief.moving)
            yield said
        if said.visible is not None:
            belief.visible = self.visibility.infer(said.visible)
            self.visibility.maximise()
            yield said
        if said.speaking is not None or said.joint is not None:
            belief.joint = self.speech.infer(said.to_joint(belief.states))
            belief.speaking = belief.joint @ belief.states.members
            self.speech.maximise()
            yield said

    def bound(self, said: Messages) -> float:
        """The lower bound on the log evidence, with the log priors of the parameters."""
        chains = self.speech.bound() + self.visibility.bound() + self.motion.bound()
        return chains + said.expectation(self.belief) + self.walks.messages().expectation(self.belief)
