"""The camera tends to be on whoever speaks, and a distant face is seldom the voice on the microphone."""

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.segments import LONGEST
from talkspot.inference.belief import Messages
from talkspot.inference.cues.cue import Cue, NoEvidence, Scene, SegmentEvidence
from talkspot.inference.tuning import TUNING


class ProminenceCue(Cue):
    name = "prominence"

    def __init__(self, scene: Scene) -> None:
        screen = scene.on_sound_clock
        if not screen.seen.any():
            raise NoEvidence("no face shows")
        heights = screen.by_person(screen.faces.box[:, 3] - screen.faces.box[:, 1], unseen=0) / screen.size.min()
        # In a shot over the shoulder the largest head is the listener's, and it is turned away.
        facing = np.interp(abs(screen.faces.pose[:, 0]), TUNING.turned_yaws, (1, TUNING.turned_claim))
        claims = heights**TUNING.size_power * screen.by_person(facing, unseen=0)
        shares = claims / (claims.sum(1, keepdims=True) + TUNING.small_face**TUNING.size_power)
        self.log_odds: Array = np.log(shares + 1e-3) + TUNING.on_screen  # (T, N) against someone unseen
        self.log_odds *= screen.seen

    def messages(self) -> Messages:
        likeliest = self.log_odds.max(1, keepdims=True).clip(0)  # it has no say in whether anyone speaks
        return Messages(speaking=TUNING.prominence_temper * (self.log_odds - likeliest))

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        segments = scene.observations.segments
        sums = segments.sum(cls(scene).log_odds[:, :-1])
        return SegmentEvidence(framing=sums / np.sqrt(LONGEST * segments.lengths)[:, None])
