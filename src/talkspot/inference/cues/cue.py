"""The interface through which all evidence enters the temporal model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from talkspot.arrays import Array
from talkspot.features.observations import Observations
from talkspot.features.synchrony import Synchrony
from talkspot.inference.belief import Belief, Messages
from talkspot.inference.face_table import FaceTable
from talkspot.inference.statistics import PriorStatistics, Statistics
from talkspot.localisation import SoundMap


@dataclass(frozen=True)
class Scene:
    """All that a cue may be built from."""

    observations: Observations
    screen: FaceTable
    synchrony: Synchrony
    memory: PriorStatistics
    belief: Belief  # as it stands when the cue joins
    sound_map: SoundMap | str = "the turns have not settled"


class NoEvidence(Exception):
    """Raised in place of building a cue that has nothing to say about this scene. The message says why."""


class Cue(ABC):
    """One source of evidence.

    Cues come from the same signals and are correlated in time, so each scales its log-likelihood by a fixed τ.
    Neither step may lower `messages().expectation(belief)`, the cue's share of the bound.
    """

    name: ClassVar[str]
    note = ""  # what the cue found, for the user

    @abstractmethod
    def __init__(self, scene: Scene) -> None: ...

    @abstractmethod
    def messages(self) -> Messages:
        """The tempered log-likelihood, with the cue's own hidden variables and parameters as they now stand."""

    def expect(self, belief: Belief) -> None:  # noqa: B027
        """E-step for the cue's own hidden variables, where it has any."""

    def maximise(self, belief: Belief) -> None:  # noqa: B027
        """M-step for the cue's parameters, where it has any."""

    def statistics(self, belief: Belief, frames: Array) -> Statistics:
        """Sums (N, ...) over the frames marked in (T,), which later chunks get back from their memory."""
        return {}
