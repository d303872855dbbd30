"""From the observations of one chunk to who speaks in it, where and when."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.signature import Signatures
from talkspot.errors import Unavailable
from talkspot.features.observations import Observations
from talkspot.features.synchrony import Synchrony, synchrony
from talkspot.inference.assignment import assign_roles
from talkspot.inference.belief import Belief
from talkspot.inference.chunk_result import ChunkResult, contribution, mouths
from talkspot.inference.cues.binaural import BinauralCue
from talkspot.inference.cues.count import CountCue
from talkspot.inference.cues.cue import Cue, NoEvidence, Scene
from talkspot.inference.cues.faces import FaceCue
from talkspot.inference.cues.lips import LipCue
from talkspot.inference.cues.mfcc import MfccCue
from talkspot.inference.cues.motion import MotionCue
from talkspot.inference.cues.signature import SignatureCue
from talkspot.inference.cues.spectrogram import SpectrogramCue
from talkspot.inference.cues.synchrony import SynchronyCue
from talkspot.inference.cues.voice import VoiceCue
from talkspot.inference.model import TemporalModel
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import CUES, Settings
from talkspot.inference.statistics import Statistics
from talkspot.localisation import SoundMap, self_calibrate
from talkspot.localisation.windows import WindowSettings, localise

PLACING: tuple[type[Cue], ...] = (FaceCue, MotionCue)
HEARING: tuple[type[Cue], ...] = (CountCue, LipCue, SynchronyCue, VoiceCue, MfccCue, SignatureCue)
REFINING: tuple[type[Cue], ...] = (BinauralCue, SpectrogramCue)  # learned from the turns, once those settle


@dataclass(frozen=True)
class Fit:
    """A decision, and what may be learned from it."""

    decision: ChunkResult
    synchrony: Synchrony
    signatures: Signatures | str
    sound_map: SoundMap | str | None = None  # that was used, or why none was
    cues: tuple[Cue, ...] = ()
    belief: Belief | None = None  # these three are empty where nobody is seen or heard

    def statistics(self, frames: Array) -> list[Statistics]:
        """What the frames marked in (T,) teach about each of the decision's people."""
        taught = [cue.statistics(self.belief, frames) for cue in self.cues] if self.belief else []
        people = range(len(self.decision.keys))
        return [{name: sums[n] for lesson in taught for name, sums in lesson.items()} for n in people]


def infer(
    observations: Observations, registry: SpeakerRegistry, settings: Settings, *, last: bool = True
) -> ChunkResult:
    """Analyse the next chunk of a recording, and add what it teaches to `registry`."""
    fitted = fit(
        replace(observations, sightings=registry.identify(observations.sightings)), registry, settings, last=last
    )
    decision = fitted.decision
    if fitted.belief:
        spoke = fitted.belief.speaking.max(0) >= 0.5  # only they are worth remembering
        for key, lesson in compress(
            zip(decision.keys, fitted.statistics(np.ones(len(observations))), strict=True), spoke
        ):
            registry.add(key, lesson)
        earlier = 0 if registry.offset_evidence is None else registry.offset_evidence
        registry.offset_evidence = earlier + fitted.synchrony.offset_evidence
    return decision


def fit(
    observations: Observations,
    registry: SpeakerRegistry,
    settings: Settings,
    *,
    last: bool,
    lags: dict[int, Array] | None = None,
) -> Fit:
    """Analyse a chunk whose faces have their keys. `registry` gains merges and the sound's map, but no statistics.

    `lags` is the evidence from elsewhere for each person's delay between lips and sound.
    """
    notes = {name: (False, "turned off" if name in settings.off else "nobody is seen or heard") for name in CUES}
    faces = observations.sightings.faces
    if "appearance" not in settings.off:
        notes["appearance"] = (True, "") if len(faces) else (False, "no face shows")
    in_step = synchrony(faces, observations.mels, observations.speech, registry.offset_evidence, lags)
    roles = assign_roles(observations, in_step, registry, settings, last)
    if not roles.keys:
        return Fit(ChunkResult.of_nobody(len(observations), notes), in_step, roles.signatures)
    model = TemporalModel(roles.screen, roles.speaking)
    observations = replace(observations, signatures=roles.signatures)
    scene = Scene(observations, roles.screen, in_step, registry.memory(roles.keys), model.belief)

    def build(kinds: tuple[type[Cue], ...]) -> list[Cue]:
        cues = []
        for kind in (kind for kind in kinds if kind.name not in settings.off):
            try:
                cues.append(cue := kind(scene))
                notes[kind.name] = True, cue.note
            except NoEvidence as reason:
                notes[kind.name] = False, str(reason)
        return cues

    model.fit(placing := build(PLACING), settings.sweeps)
    model.fit(cues := build(HEARING), settings.sweeps)
    if "binaural" not in settings.off:
        scene = replace(scene, sound_map=_sound_map(scene, registry, settings))
    if refining := build(REFINING):
        model.fit(cues := placing + cues + refining, settings.sweeps)

    belief = model.belief
    decision = ChunkResult(
        keys=roles.keys,
        box=scene.screen.by_person(scene.screen.faces.box),
        mouth=mouths(belief, scene.screen),
        speaking=belief.speaking,
        visible=belief.visible,
        moving=belief.moving,
        evidence={cue.name: odds for cue in cues if (odds := contribution(cue.messages(), belief)) is not None},
        portraits=observations.sightings.portraits,
        notes=notes,
        sound_offset=in_step.offset,
    )
    if settings.windows:
        decision = _by_windows(decision, scene, settings.windows)
    return Fit(decision, in_step, roles.signatures, scene.sound_map, tuple(cues), belief)


def _sound_map(scene: Scene, registry: SpeakerRegistry, settings: Settings) -> SoundMap | str:
    """The rig's calibration, else this chunk's own, else that of an earlier one in the same shot."""
    if isinstance(features := scene.observations.binaural, str):
        return features
    evidence = features, scene.belief.speaking.T, _seen_mouths(scene)
    try:
        if settings.sound_map:
            settings.sound_map.validate(*evidence)
            return settings.sound_map
        registry.sound_map = self_calibrate(*evidence, scene.observations.size[0])
    except Unavailable as reason:
        if settings.sound_map:
            return str(reason)
        earlier, registry.sound_map = registry.sound_map, None
        if earlier and not len(scene.screen.cuts):
            with suppress(Unavailable):
                earlier.validate(*evidence)
                registry.sound_map = earlier
        return registry.sound_map or str(reason)
    return registry.sound_map


def _seen_mouths(scene: Scene) -> Array:
    return scene.screen.by_person(scene.screen.faces.mouth).transpose(1, 0, 2)


def _by_windows(decision: ChunkResult, scene: Scene, windows: WindowSettings) -> ChunkResult:
    """The first paper's decisions in place of the temporal model's, which only served to calibrate the sound."""
    features, sound_map = scene.observations.binaural, scene.sound_map
    if isinstance(features, str) or isinstance(sound_map, str):
        notes = decision.notes | {"binaural": (False, str(sound_map))}
        return replace(decision, speaking=np.zeros_like(decision.speaking), evidence={}, notes=notes)
    speaking, placed = localise(sound_map.locate(features), _seen_mouths(scene), scene.observations.size[0], windows)
    return replace(decision, speaking=speaking.T, mouth=placed.transpose(1, 0, 2), evidence={})
