"""Sound placed in the picture says who speaks, (2.13) to (2.16): the first paper's weighted points, over time."""

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import Pooled
from talkspot.inference.belief import Belief
from talkspot.inference.cues.cue import NoEvidence, Scene, SegmentEvidence, Stage
from talkspot.inference.cues.points import PointCue
from talkspot.inference.tuning import TUNING
from talkspot.localisation.axis import delays


class BinauralCue(PointCue):
    name, stage, chain, temper = "binaural", Stage.TURNS, "speaking", TUNING.binaural_temper

    def __init__(self, scene: Scene) -> None:
        sound_map, features = scene.sound_map, scene.observations.binaural
        if sound_map is None or features is None:
            raise NoEvidence("the sound has not been mapped to the picture")
        self.points = points = sound_map.locate(features)
        super().__init__(points.frame, points.position, points.weight, sound_map.point_error, scene.screen)
        self.note, self.away = sound_map.describe(), ~scene.screen.in_shot()

    def first_positions(self, belief: Belief) -> tuple[Array, Array]:
        """Whoever is out of the picture starts where their turns come from. Elsewhere they would claim no point."""
        mean, covariance = belief.mean.copy(), belief.covariance.copy()
        for n, weights in enumerate(((belief.speaking * self.away)[self.frame] * self.points.weight[:, None]).T):
            if weights.sum() > 1:
                place = np.quantile(self.x, 0.5, axis=0, weights=weights, method="inverted_cdf")
                mean[self.away[:, n], n, : self.d] = place
                covariance[self.away[:, n], n] = 10**2 * np.eye(2)
        return mean, covariance

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        """Before anything is learned: how plainly a segment is heard on one side while a face is on the other.

        One wiring decides all segments together, so the evidence against a track is bounded.
        """
        features, segments, screen = scene.observations.binaural, scene.observations.segments, scene.screen
        if features is None or not len(segments) or not scene.settings.left_is_left:
            return SegmentEvidence()
        pooled = Pooled.concatenate([features[start:stop].pooled(stop - start) for start, stop in segments.spans])
        with np.errstate(invalid="ignore"):  # a segment without one clear bin has no delay
            heard = np.tanh(delays(pooled, 1.0)[0] / TUNING.clear_delay)
        seen = screen.by_person(np.tanh((screen.faces.mouth[:, 0] / screen.size[0] - 0.5) / TUNING.clear_side), 0)
        wrong_side = (-heard[:, None] * segments.sum(seen[:, :-1])).clip(0) / segments.lengths.sum()
        return SegmentEvidence(match=-scene.settings.left_is_left * wrong_side)
