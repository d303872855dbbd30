"""Lips that move in time with the sound say who makes it."""

import numpy as np

from talkspot.inference.belief import Messages
from talkspot.inference.cues.cue import Cue, NoEvidence, Scene, SegmentEvidence
from talkspot.inference.tuning import TUNING


class SynchronyCue(Cue):
    name = "synchrony"

    def __init__(self, scene: Scene) -> None:
        self.log_ratio = scene.on_sound_clock.by_person(scene.synchrony.log_ratio, unseen=0)  # (T, N)
        if not self.log_ratio.any():
            raise NoEvidence("no lips can be read while anyone speaks")

    def messages(self) -> Messages:
        return Messages(speaking=TUNING.synchrony_temper * self.log_ratio)

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        """Lips are often too hard to read, so once some are known to be in step, a segment that is not says little."""
        sums = scene.observations.segments.sum(cls(scene).log_ratio[:, :-1])
        if scene.synchrony.offsets is None:
            return SegmentEvidence(match=TUNING.unsure_gain * sums)
        return SegmentEvidence(match=sums * np.where(sums > 0, TUNING.in_step_gain, TUNING.out_of_step_gain))
