"""A segment has one speaker from start to end, and the segmentation network says which segments share theirs."""

import numpy as np

from talkspot.inference.cues.cue import Scene, SegmentEvidence
from talkspot.inference.cues.shared import SharedSoundCue
from talkspot.inference.tuning import TUNING


class SegmentCue(SharedSoundCue):
    """Frame by frame it holds EM to the clustering's posterior, which has weighed each segment as a whole."""

    name, temper, anyone = "segments", TUNING.segment_temper, TUNING.segment_anyone

    def __init__(self, scene: Scene) -> None:
        segments = scene.observations.segments
        super().__init__(scene, segments.frames)
        self.score(np.repeat(scene.owners, segments.lengths, axis=0)[:, None], np.zeros(()), 0.0)

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        segments = scene.observations.segments
        agreement = segments.agreement - TUNING.local_even * (segments.agreement != 0)
        nats = np.where(agreement > 0, TUNING.same_local_speaker, TUNING.other_local_speaker)
        return SegmentEvidence(pairs=nats * agreement * np.sqrt(np.outer(segments.weights, segments.weights)))
