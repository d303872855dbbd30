"""The voice embedding of each segment says whose voice it is. Each person's own is inferred, not estimated."""

import numpy as np

from talkspot.arrays import Array
from talkspot.audio import voice
from talkspot.audio.segments import LONGEST
from talkspot.inference.belief import Belief
from talkspot.inference.cues.cue import Scene, SegmentEvidence
from talkspot.inference.cues.shared import SharedSoundCue
from talkspot.inference.speaker_model import Embedding, SpeakerModel
from talkspot.inference.statistics import Statistics
from talkspot.inference.tuning import TUNING

VOICE = Embedding("voice", voice.NOISE, voice.DIRECTIONS, voice.DIVERSITY)


class VoiceCue(SharedSoundCue):
    name, temper, anyone = "voice", TUNING.voice_temper / LONGEST, TUNING.voice_anyone

    def __init__(self, scene: Scene) -> None:
        segments = scene.observations.segments
        super().__init__(scene, segments.frames)
        self.voices = SpeakerModel(VOICE, segments.voices, segments, scene.memory)
        self.segment = np.repeat(np.arange(len(segments)), segments.lengths)  # (U,) to which each frame belongs

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        return SegmentEvidence(embeddings=(VOICE, scene.observations.segments.voices))

    def maximise(self, belief: Belief) -> None:
        """q(y_n) = N(m_n, I / λ_n), which makes a voice that was seldom heard a vague one."""
        voices, dimensions = self.voices, self.voices.kind.directions
        weights = np.zeros((len(voices.x), len(voices.precision)))  # (I, N)
        np.add.at(weights, self.segment, self.temper * self.owners(belief)[:, 0])
        precision = voices.precision + weights.sum(0)  # λ
        means = (voices.information + weights.T @ voices.x) / precision[:, None]  # m
        log_density = voices.x @ means.T - 0.5 * ((means**2).sum(1) + dimensions / precision)

        shrinkage = voices.precision / precision
        shift = means - voices.information / voices.precision[:, None]
        divergence = dimensions * (shrinkage - 1 - np.log(shrinkage)) + voices.precision * (shift**2).sum(1)
        self.score_logs(log_density[self.segment, None], -0.5 * divergence.sum())

    def statistics(self, belief: Belief, frames: Array) -> Statistics:
        return self.voices.statistics(belief.speaking * frames[:, None])
