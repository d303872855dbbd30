"""Sound placed in the picture says who speaks, (2.13) to (2.16): the first paper's weighted points, over time."""

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.belief import Belief
from talkspot.inference.cues.cue import NoEvidence, Scene, SegmentEvidence, Stage
from talkspot.inference.cues.points import PointCue
from talkspot.inference.tuning import TUNING
from talkspot.localisation.rig import pooled_spans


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
        """Live: how plainly a segment's direction disagrees with a face, by what has been learned of the rig so far."""
        features, segments, rig = scene.observations.binaural, scene.observations.segments, scene.settings.rig
        if features is None or not len(segments) or rig is None or len(scene.screen.cuts):
            return SegmentEvidence()
        x = scene.face_x()[:, :-1]
        fit = np.log(rig.likelihoods(pooled_spans(features, segments.spans), x))  # (I, K + 1)
        against = np.nan_to_num(fit.max(1, keepdims=True) - fit[:, :-1]) * np.isfinite(x)
        agrees = np.nan_to_num(fit[:, :-1] - fit[:, -1:]).clip(0, TUNING.right_direction)
        return SegmentEvidence(match=agrees - np.interp(against, TUNING.disagreement, (0, TUNING.wrong_direction)))
