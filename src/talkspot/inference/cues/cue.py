"""The interface through which all evidence enters the temporal model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import ClassVar

import numpy as np

from talkspot.arrays import Array
from talkspot.errors import Unavailable
from talkspot.features.observations import Observations
from talkspot.features.synchrony import Synchrony
from talkspot.inference.belief import Belief, Messages
from talkspot.inference.face_table import FaceTable
from talkspot.inference.settings import Settings
from talkspot.inference.speaker_model import Embedding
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
    settings: Settings = field(default_factory=Settings)
    owners: Array = field(default_factory=lambda: np.zeros((0, 0)))  # (I, N) whose each segment is, once clustered
    sound_map: SoundMap | None = None  # once the turns have settled

    @cached_property
    def on_sound_clock(self) -> FaceTable:
        """The faces, moved in time to where their sound is."""
        return self.screen.delayed(self.synchrony.delay)

    def face_x(self) -> Array:
        """(I, N) each mouth's mean x during each segment, in picture widths; NaN where the face does not show."""
        screen, segments = self.screen, self.observations.segments
        with np.errstate(invalid="ignore"):
            return segments.sum(screen.by_person(screen.faces.mouth[:, 0] / screen.size[0], 0)) / segments.sum(
                screen.seen
            )


@dataclass(frozen=True)
class SegmentEvidence:
    """What a cue says about who is who, for I segments and K tracks. A term that it lacks is None.

    The first three add up to the log odds that a segment is a track's, and not someone's who is unseen.
    """

    match: Array | None = None  # (I, K) what holds in any case
    framing: Array | None = None  # (I, K) what makes a face seem to be talking, as it does under a voice-over too
    stillness: Array | None = None  # (I, K) what is void if the mouth is covered; never positive
    pairs: Array | None = None  # (I, I) log odds that two segments have one speaker
    embeddings: tuple[Embedding, Array] | None = None  # (I, D) vectors that gather by speaker


class NoEvidence(Unavailable):
    """Raised in place of building a cue that has nothing to say about this scene. The message says why."""


class Stage(Enum):
    """When a cue joins EM."""

    POSITION = auto()
    SPEECH = auto()
    TURNS = auto()  # it is learned from the turns, once those have settled


class Cue(ABC):
    """One source of evidence.

    Cues come from the same signals and are correlated in time, so each scales its log-likelihood by a fixed τ.
    Neither step may lower `messages().expectation(belief)`, the cue's share of the bound.
    """

    name: ClassVar[str]
    stage: ClassVar[Stage] = Stage.SPEECH
    note = ""  # what the cue found, for the user

    @abstractmethod
    def __init__(self, scene: Scene) -> None: ...

    @abstractmethod
    def messages(self) -> Messages:
        """The tempered log-likelihood, with the cue's own hidden variables and parameters as they now stand."""

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        """Its say in who is who. In this `scene` each track stands for a person, and the last person is unseen.

        By default that is the sum, over each segment, of what its messages say for each person's speaking.
        """
        if cls.stage != Stage.SPEECH or (speaking := cls(scene).messages().speaking) is None:
            return SegmentEvidence()
        return SegmentEvidence(match=scene.observations.segments.sum(speaking[:, :-1] - speaking[:, -1:]))

    def first_positions(self, belief: Belief) -> tuple[Array, Array]:
        """The means and covariances of the mouths from which EM goes on when this cue joins."""
        return belief.mean, belief.covariance

    def expect(self, belief: Belief) -> None:  # noqa: B027
        """E-step for the cue's own hidden variables, where it has any."""

    def maximise(self, belief: Belief) -> None:  # noqa: B027
        """M-step for the cue's parameters, where it has any."""

    def statistics(self, belief: Belief, frames: Array) -> Statistics:
        """Sums (N, ...) over the frames marked in (T,), which later chunks get back from their memory."""
        return {}
