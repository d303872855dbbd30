"""Where someone who is not seen speaks from, by the direction of their sound."""

import numpy as np

from talkspot.arrays import Array, nearest
from talkspot.inference.cues.cue import Scene
from talkspot.lens import x_of
from talkspot.localisation.rig import Rig, pooled_spans
from talkspot.speaking import speaks


def find_rig(scene: Scene, earlier: Rig | None) -> Rig | None:
    """That of the sound map, else what this chunk's seen speakers show, else the `earlier` one."""
    features, segments, settings = scene.observations.binaural, scene.observations.segments, scene.settings
    if features is None or "binaural" in settings.off or not scene.observations.has_picture:
        return None
    if scene.sound_map and (anchors := scene.sound_map.anchors()):
        return Rig.through(anchors, settings.fov)
    if len(scene.screen.cuts) and not scene.sound_map:  # the microphones do not follow a cut
        return None
    if not settings.may_calibrate or not len(segments):
        return earlier
    x = scene.face_x()
    if earlier and not speaks(scene.owners)[np.isfinite(x)].any():
        return earlier
    return Rig.learn(pooled_spans(features, segments.spans), segments.weights, x, scene.owners, settings.fov)


def with_unseen(mouth: Array, speaking: Array, scene: Scene, rig: Rig | None) -> Array:
    """`mouth` (T, N, 2), with a place for whoever speaks out of view: that of their nearest segment in the shot.

    The position chain follows a hidden face within the picture. Beyond its edge the chain's points are too coarse.
    """
    features, segments, screen = scene.observations.binaural, scene.observations.segments, scene.screen
    if rig is None or features is None:
        return mouth
    width, height = screen.size
    away = ~screen.seen & ~(np.abs(mouth[..., 0] / width - 0.5) <= 0.5)
    mouth, heard = np.where(away[..., None], np.nan, mouth), away & speaks(speaking)  # (T, N)
    own = 2 * segments.sum(heard & (speaks(speaking).sum(1, keepdims=True) == 1)) > segments.lengths[:, None]  # (I, N)
    for n in np.flatnonzero(own.any(0)):
        spans = segments.spans[own[:, n]]
        x = width * x_of(rig.bearings(pooled_spans(features, spans)), rig.fov)
        for shot in screen.shots:
            if (known := np.isfinite(x) & (shot.start <= spans[:, 0]) & (spans[:, 0] < shot.stop)).any():
                frames = shot.start + np.flatnonzero(heard[shot, n])
                mouth[frames, n, 0], mouth[frames, n, 1] = x[known][nearest(spans[known], frames)], height / 2
    return mouth
