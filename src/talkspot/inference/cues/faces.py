"""Detected faces say who is visible (2.17) and where (2.18)."""

import numpy as np

from talkspot.inference.belief import Belief, Messages, outer
from talkspot.inference.cues.cue import Cue, Scene, Stage
from talkspot.inference.tuning import TUNING
from talkspot.stats.spread import Spread


class FaceCue(Cue):
    name, stage = "faces", Stage.POSITION

    def __init__(self, scene: Scene) -> None:
        screen = scene.screen
        self.seen = screen.seen  # (T, N)
        self.mouths = screen.by_person(screen.faces.mouth / screen.scale, unseen=0)  # (T, N, 2) Q
        self.error = Spread(TUNING.face_error**2 * np.eye(2))  # Σ^Q

    def maximise(self, belief: Belief) -> None:
        scatter = outer(self.mouths - belief.mean) + belief.covariance
        self.error.fit(np.tensordot(self.seen, scatter, 2), self.seen.sum())

    def messages(self) -> Messages:
        detected = np.reshape(TUNING.detected, (2, 1, 1))  # a person has one face at most, so this is no Poisson rate
        hidden, visible = np.log(np.where(self.seen, detected, 1 - detected))
        information = self.mouths @ self.error.precision
        positions = self.seen.sum() * self.error.log_normaliser - 0.5 * np.vdot(information, self.mouths)
        return Messages(
            visible=visible - hidden,
            precision=np.multiply.outer(self.seen, self.error.precision),
            information=information,
            constant=hidden.sum() + positions + self.error.log_prior,
        )
