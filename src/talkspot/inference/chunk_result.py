"""What inference says about a chunk of T frames."""

from dataclasses import dataclass, field, replace

import numpy as np

from talkspot.arrays import Array, nearest
from talkspot.features.observations import Observations
from talkspot.inference.belief import Belief, Messages
from talkspot.inference.face_table import FaceTable
from talkspot.inference.tuning import TUNING
from talkspot.speaking import THRESHOLD, speaks
from talkspot.vision.sightings import Portrait


@dataclass(frozen=True)
class ChunkResult:
    keys: list[int]  # (N,) in the registry
    box: Array  # (T, N, 4) NaN while the face is unseen
    mouth: Array  # (T, N, 2) NaN where there is no estimate
    speaking: Array  # (T, N)
    visible: Array  # (T, N)
    moving: Array  # (T, N)
    evidence: dict[str, Array] = field(default_factory=dict)  # by cue, (T, N) log odds for speaking
    portraits: dict[int, Portrait] = field(default_factory=dict)  # by key
    notes: dict[str, tuple[bool, str]] = field(default_factory=dict)  # by cue: whether it was used, and why not
    sound_offsets: tuple[float, float] | None = None  # seconds by which the sound is late, at the start and the end

    @classmethod
    def of_nobody(cls, frames: int, notes: dict[str, tuple[bool, str]]) -> "ChunkResult":
        nothing = np.zeros((frames, 0))
        return cls([], np.zeros((frames, 0, 4)), np.zeros((frames, 0, 2)), nothing, nothing, nothing, notes=notes)

    def part(self, frames: slice) -> "ChunkResult":
        columns = {name: getattr(self, name)[frames] for name in ("box", "mouth", "speaking", "visible", "moving")}
        return replace(self, **columns, evidence={cue: odds[frames] for cue, odds in self.evidence.items()})


def mouths(belief: Belief, screen: FaceTable) -> Array:
    """(T, N, 2) in the picture's pixels."""
    known = screen.seen | screen.in_shot() & (belief.covariance[..., 0, 0] < TUNING.vague_mouth**2)
    return np.where(known[..., None], belief.mean * screen.scale, np.nan)


def calibrated(speaking: Array, observations: Observations, owners: Array) -> Array:
    """(T, N) EM's marginals, with the same decisions but less sure where the clustering or the speech detector is.

    The marginals are nearly all 0 or 1, since EM takes each person's voice as known and the frames as independent.
    """
    spans = observations.segments.spans
    if not len(spans):
        return speaking
    likely = owners[nearest(spans, np.arange(len(speaking)))] * observations.speech[:, None]
    likely = np.maximum(likely, speaks(speaking) * observations.count[:, 2:] / 2)  # a second voice has no segment
    agreeing = np.where(speaks(speaking), likely, 1 - likely)
    return THRESHOLD + (speaking - THRESHOLD) * (1 - TUNING.doubt * (1 - agreeing))


def contribution(said: Messages, belief: Belief) -> Array | None:
    """(T, N) how far a cue's word on a frame moves the log odds that each person speaks in it."""
    if said.joint is None:
        return said.speaking
    members, joint = belief.states.members, belief.joint + 1e-200
    without = joint * np.exp((said.joint.max(1, keepdims=True) - said.joint).clip(max=300))
    return np.log(joint @ members / (joint @ (1 - members))) - np.log(without @ members / (without @ (1 - members)))
