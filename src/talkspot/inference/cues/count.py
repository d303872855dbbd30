"""The segmentation network says how many speak, and nothing about who."""

from collections.abc import Iterator

import numpy as np

from talkspot.arrays import Array, moving_max, runs
from talkspot.clock import FRAME_RATE
from talkspot.inference.belief import Messages
from talkspot.inference.cues.cue import Cue, Scene
from talkspot.inference.tuning import TUNING


class CountCue(Cue):
    name = "count"

    def __init__(self, scene: Scene) -> None:
        count, sizes = scene.observations.count.copy(), scene.belief.states.sizes
        for start, stop in _pauses(scene.observations.mels.sum((1, 2)), scene.belief.speaking):
            count[start:stop] = [1, 0, 0]
        log_ratio = np.log((count + TUNING.count_floor) / TUNING.count_prior)  # (T, 3)
        self.joint = TUNING.count_temper * (log_ratio[:, sizes.clip(max=2)] + TUNING.third_voice * (sizes > 2))

    def messages(self) -> Messages:
        return Messages(joint=self.joint)


def _pauses(power: Array, speaking: Array) -> Iterator[tuple[int, int]]:
    """Runs that the network may take for speech: dead silence, or mere room noise between two people's turns."""
    loudest = moving_max(power, 2 * FRAME_RATE + 1)
    yield from _long(power < TUNING.dead_power * loudest)
    for start, stop in _long(power < np.minimum(TUNING.faint_power * loudest, 3 * np.quantile(power, 0.15))):
        before, after = speaking[:start][-FRAME_RATE:].sum(0), speaking[stop:][:FRAME_RATE].sum(0)
        if min(before.max(), after.max()) > FRAME_RATE / 2 and before @ after < 1:
            yield start + TUNING.fade_frames, stop


def _long(quiet: Array) -> Array:
    spans = runs(quiet)
    return spans[spans[:, 1] - spans[:, 0] >= TUNING.pause_frames]
