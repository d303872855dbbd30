"""The segmentation network says how many speak, and nothing about who."""

import numpy as np

from talkspot.arrays import moving_max, runs
from talkspot.clock import FRAME_RATE
from talkspot.inference.belief import Messages
from talkspot.inference.cues.cue import Cue, Scene
from talkspot.inference.tuning import TUNING


class CountCue(Cue):
    name = "count"

    def __init__(self, scene: Scene) -> None:
        count, sizes = scene.observations.count.copy(), scene.belief.states.sizes
        power = scene.observations.mels.sum((1, 2))
        for start, stop in runs(power < TUNING.dead_power * moving_max(power, 2 * FRAME_RATE + 1)):
            if stop - start >= TUNING.pause_frames:  # the network can take dead silence for speech
                count[start:stop, 1:] *= np.exp(TUNING.dead_odds)
        log_ratio = np.log((count / count.sum(1, keepdims=True) + TUNING.count_floor) / TUNING.count_prior)  # (T, 3)
        self.joint = TUNING.count_temper * (log_ratio[:, sizes.clip(max=2)] + TUNING.third_voice * (sizes > 2))

    def messages(self) -> Messages:
        return Messages(joint=self.joint)
