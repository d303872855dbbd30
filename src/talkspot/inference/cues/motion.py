"""Points at which the picture changes say who moves, (2.22) to (2.25)."""

import numpy as np

from talkspot.inference.cues.cue import Scene, Stage
from talkspot.inference.cues.points import PointCue
from talkspot.inference.tuning import TUNING


class MotionCue(PointCue):
    name, stage, chain, temper = "motion", Stage.POSITION, "moving", TUNING.motion_temper

    def __init__(self, scene: Scene) -> None:
        motion, spread = scene.observations.sightings.motion, TUNING.motion_spread * scene.screen.scale
        super().__init__(motion.frame, motion.position, np.ones(len(motion)), spread, scene.screen)
