"""From the observations of one chunk to who speaks in it, where and when."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from talkspot.arrays import Array
from talkspot.errors import Unavailable
from talkspot.features.observations import Observations
from talkspot.features.synchrony import Lags, Synchrony, synchrony
from talkspot.inference.assignment import Assignment, assign
from talkspot.inference.belief import Belief
from talkspot.inference.chunk_result import ChunkResult, calibrated, contribution, mouths
from talkspot.inference.cues.catalogue import CUE_NAMES, CUES
from talkspot.inference.cues.cue import Cue, Scene, Stage
from talkspot.inference.face_table import FaceTable
from talkspot.inference.model import TemporalModel
from talkspot.inference.places import find_rig, with_unseen
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import Settings
from talkspot.localisation import SoundMap, self_calibrate
from talkspot.localisation.rig import Rig
from talkspot.localisation.self_calibration import CameraMoves
from talkspot.localisation.windows import WindowSettings, localise
from talkspot.speaking import speaks


@dataclass(frozen=True)
class Fit:
    """The model of one chunk. Its people are numbered from 0, and have no keys yet."""

    observations: Observations
    synchrony: Synchrony
    assignment: Assignment
    result: ChunkResult
    sound_map: SoundMap | None = None  # that was used
    rig: Rig | None = None
    cues: tuple[Cue, ...] = ()
    belief: Belief | None = None  # these four are empty where nobody is seen or heard

    def keyed(self, keys: list[int]) -> ChunkResult:
        """The result, given each person's key."""
        tracks, views = self.assignment.tracks, self.observations.sightings.portraits
        best_last = sorted(views.keys() & tracks.keys(), key=lambda track: views[track].quality)
        return replace(self.result, keys=keys, portraits={keys[tracks[track]]: views[track] for track in best_last})

    def teach(self, registry: SpeakerRegistry, keys: list[int], frames: range, memory: float = np.inf) -> None:
        """Add what these frames show of each person. What was known of a voice fades over `memory` frames of it."""
        people = {track: keys[n] for track, n in self.assignment.tracks.items()}
        registry.gallery.remember(self.observations.sightings.within(frames), people)
        registry.frames += len(frames)
        if self.belief:
            marked = np.isin(np.arange(len(self.observations)), frames)
            sums = {name: rows for cue in self.cues for name, rows in cue.statistics(self.belief, marked).items()}
            for n, spoken in enumerate(speaks(self.belief.speaking[marked]).sum(0)):
                if spoken:
                    registry.add(keys[n], {name: rows[n] for name, rows in sums.items()}, np.exp(-spoken / memory))


def infer(observations: Observations, registry: SpeakerRegistry, settings: Settings) -> ChunkResult:
    """Analyse the next chunk of a recording, and add its people and what it teaches to `registry`."""
    fitted = fit(observations, registry, settings)
    keys = [registry.enrol(known) for known in fitted.assignment.known]
    fitted.teach(registry, keys, range(len(observations)))
    registry.lags = fitted.synchrony.lags and Lags(fitted.synchrony.lags.offset)
    if fitted.belief:
        registry.sound_map, registry.rig = fitted.sound_map, fitted.rig
    return fitted.keyed(keys)


def fit(observations: Observations, registry: SpeakerRegistry, settings: Settings) -> Fit:
    """Analyse a chunk, given what `registry` knows. Nothing is changed."""
    notes = {name: (False, "turned off" if name in settings.off else "nobody is seen or heard") for name in CUE_NAMES}
    faces = observations.sightings.faces
    if "appearance" not in settings.off:
        notes["appearance"] = (True, "") if len(faces) else (False, "no face shows")
    in_step = synchrony(faces, observations.mels, observations.speech, registry.lags)
    assignment = assign(observations, in_step, registry, settings)
    if not (people := len(assignment.known)):
        return Fit(observations, in_step, assignment, ChunkResult.of_nobody(len(observations), notes))
    screen = FaceTable.of(observations, assignment.tracks, people)
    owners = assignment.owners
    model = TemporalModel(screen, observations.segments.spread(np.eye(people)[owners.argmax(1)], len(observations)))
    scene = Scene(observations, screen, in_step, registry.statistics(assignment.known), model.belief, settings, owners)

    def join(stage: Stage) -> list[Cue]:
        cues = []
        for kind in (kind for kind in CUES if kind.stage == stage and kind.name not in settings.off):
            try:
                cues.append(cue := kind(scene))
                model.belief.mean, model.belief.covariance = cue.first_positions(model.belief)
                notes[kind.name] = True, cue.note
            except Unavailable as reason:
                notes[kind.name] = False, str(reason)
        return cues

    model.fit(placing := join(Stage.POSITION), settings.sweeps)
    model.fit(cues := join(Stage.SPEECH), settings.sweeps)
    unmapped, camera_moves = {}, False
    if "binaural" not in settings.off:
        try:
            scene = replace(scene, sound_map=_sound_map(scene, registry.sound_map))
        except Unavailable as reason:
            unmapped, camera_moves = {"binaural": (False, str(reason))}, isinstance(reason, CameraMoves)
    if refining := join(Stage.TURNS):
        model.fit(cues := placing + cues + refining, settings.sweeps)

    belief, rig = model.belief, None if camera_moves else find_rig(scene, registry.rig)
    result = ChunkResult(
        keys=list(range(people)),
        box=screen.by_person(faces.box),
        mouth=with_unseen(mouths(belief, screen), belief.speaking, scene, rig),
        speaking=calibrated(belief.speaking, observations, owners),
        visible=belief.visible,
        moving=belief.moving,
        evidence={cue.name: odds for cue in cues if (odds := contribution(cue.messages(), belief)) is not None},
        notes=notes | unmapped,
        sound_offsets=in_step.offsets,
    )
    if settings.windows:
        result = _by_windows(result, scene, settings.windows)
    return Fit(observations, in_step, assignment, result, scene.sound_map, rig, tuple(cues), belief)


def _sound_map(scene: Scene, earlier: SoundMap | None) -> SoundMap:
    """The rig's calibration, else this chunk's own, else an `earlier` one from the same shot."""
    if (features := scene.observations.binaural) is None:
        raise Unavailable("the sound has one channel")
    evidence = features, scene.belief.speaking.T, _seen_mouths(scene)
    if given := scene.settings.sound_map:
        given.validate(*evidence)
        return given
    if not scene.settings.may_calibrate:
        raise Unavailable("the sound has not been mapped to the picture")
    try:
        return self_calibrate(*evidence, scene.observations.size[0])
    except Unavailable:
        if earlier and not len(scene.screen.cuts):
            with suppress(Unavailable):
                earlier.validate(*evidence)
                return earlier
        raise


def _seen_mouths(scene: Scene) -> Array:
    return scene.screen.by_person(scene.screen.faces.mouth).transpose(1, 0, 2)


def _by_windows(result: ChunkResult, scene: Scene, windows: WindowSettings) -> ChunkResult:
    """The first paper's decisions in place of the temporal model's, which only served to calibrate the sound."""
    features, sound_map = scene.observations.binaural, scene.sound_map
    if features is None or sound_map is None:
        return replace(result, speaking=np.zeros_like(result.speaking), evidence={})
    speaking, placed = localise(sound_map.locate(features), _seen_mouths(scene), scene.observations.size[0], windows)
    return replace(result, speaking=speaking.T, mouth=placed.transpose(1, 0, 2), evidence={})
