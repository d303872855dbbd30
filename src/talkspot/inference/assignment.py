"""Who takes part in a chunk, seen or not, and which segments are whose: the start from which EM sets out."""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array, moving_mean
from talkspot.audio.segments import LONGEST, Segments
from talkspot.audio.signature import Signatures
from talkspot.features.observations import Observations
from talkspot.features.synchrony import Synchrony
from talkspot.inference.clustering import SegmentClustering
from talkspot.inference.cues.lips import usual_log_odds
from talkspot.inference.face_table import FaceTable
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import Settings
from talkspot.inference.sides import wrong_side
from talkspot.inference.speaker_model import SpeakerModel, place_trait, voice_trait
from talkspot.inference.statistics import PriorStatistics

NEW_VOICES = 6  # the most unseen speakers that can join in one chunk
NEW_VOICE = -3.5  # log odds of each
OFF_SCREEN = -1.0  # log odds, for a whole segment, that its speaker is not in the picture
STILL_LIPS = -12.0  # the most that lips at rest say against a whole segment
USUAL_FIDGET, FIDGET_FRAMES = 0.3, 20  # how often lips move while all is quiet, and the weight of that guess
SYNCHRONY = 0.75  # its errors persist within a face, so its sums over whole voices are too sure
SAME_PERSON = -1.3  # log odds that two people who are never seen together are one
CERTAIN = 1e3
STROLL = 1.5  # in face heights: whoever moves further within a shot has no one place


@dataclass(frozen=True)
class Assignment:
    keys: list[int]  # (N,) in the registry; those who speak most come first
    screen: FaceTable
    speaking: Array  # (T, N) a first guess
    signatures: Signatures | str  # as observed, or why they cannot tell these people apart


def assign_roles(
    observations: Observations, synchrony: Synchrony, registry: SpeakerRegistry, settings: Settings, last: bool
) -> Assignment:
    """People who turn out to be one are merged in `registry`."""
    faces, segments = observations.sightings.faces, observations.segments
    new_voice = NEW_VOICE - settings.against_new_voices
    shown, shown_in_row = np.unique(faces.track, return_inverse=True)
    while True:
        on_screen, column = np.unique(np.array([registry.resolve(key) for key in shown], int), return_inverse=True)
        keys = on_screen.tolist() + registry.recalled(on_screen.tolist())
        vacant = NEW_VOICES if settings.people is None else max(settings.people - len(registry), 0 if keys else 1)
        row = np.full((len(observations), len(keys) + vacant), -1, np.int32)
        row[faces.frame, column[shown_in_row]] = np.arange(len(faces))
        screen = FaceTable(faces, row, observations.sightings.cuts, np.array(observations.size))

        in_picture = _fit_to_faces(observations, screen, synchrony, settings)
        signatures = _fixed_signatures(observations, screen, in_picture)
        traits = _traits(segments, signatures, registry.memory(keys, vacant), settings)
        entry = np.r_[np.zeros(len(keys)), np.full(vacant, CERTAIN if settings.people and last else new_voice)]
        clustering = SegmentClustering(segments, traits, in_picture, entry)
        labels = clustering.best()

        if len(keys) < 2:
            break
        odds = clustering.sameness(labels)[: len(keys), : len(keys)] + registry.likeness(keys) + SAME_PERSON
        too_many = settings.people is not None and len(registry) > settings.people
        if odds.max() <= (-CERTAIN if too_many else 0):
            break
        registry.merge(*(keys[n] for n in np.unravel_index(odds.argmax(), odds.shape)))

    speaking = segments.spread(np.eye(row.shape[1])[labels], len(observations))
    talk = speaking.sum(0)
    liveliness = screen.by_person(faces.lip_motion, unseen=0).sum(0)  # who may speak only over others
    taking_part = [n for n in np.lexsort((-liveliness, -talk)) if n < len(on_screen) or talk[n]]
    return Assignment(
        [keys[n] if n < len(keys) else registry.new_voice() for n in taking_part],
        FaceTable(faces, row[:, taking_part], screen.cuts, screen.size),
        speaking[:, taking_part],
        signatures,
    )


def _fit_to_faces(observations: Observations, screen: FaceTable, synchrony: Synchrony, settings: Settings) -> Array:
    """(I, N) log odds that each segment is this face's rather than that of someone unseen."""
    segments = observations.segments
    shown = segments.sum(screen.seen) / LONGEST
    fit = -OFF_SCREEN * shown
    if "synchrony" not in settings.off:
        fit += SYNCHRONY * segments.sum(screen.by_person(synchrony.log_ratio, unseen=0))
    if settings.left_is_left:
        fit -= settings.left_is_left * wrong_side(observations, screen)
    if "lips" not in settings.off:
        # Lips that move even while all is quiet could move through any segment, so they say little for it.
        lips = usual_log_odds(screen)
        quiet = (moving_mean(observations.speech, 7) < 0.2)[:, None] & (lips != 0)
        fidget = (np.sum(quiet & (lips > 0), 0) + USUAL_FIDGET * FIDGET_FRAMES) / (quiet.sum(0) + FIDGET_FRAMES)
        fit += segments.sum(lips).clip(STILL_LIPS * shown, -np.log(fidget) * shown)
    return fit


def _fixed_signatures(observations: Observations, screen: FaceTable, fit: Array) -> Signatures | str:
    if isinstance(observations.signatures, str):
        return observations.signatures
    x = screen.mouths()[..., 0] * screen.scale
    heights = screen.by_person(screen.faces.box[:, 3] - screen.faces.box[:, 1], unseen=0)
    talks = observations.segments.spread(fit > 1, len(x)) > 0
    for shot in screen.shots:
        for n in np.flatnonzero(talks[shot].any(0) & heights[shot].any(0)):
            if np.ptp(x[shot, n][talks[shot, n]]) > STROLL * heights[shot, n].max():
                return "a speaker moves about, and has no one signature"
    return observations.signatures


def _traits(
    segments: Segments, signatures: Signatures | str, memory: PriorStatistics, settings: Settings
) -> list[SpeakerModel]:
    traits = [] if "voice" in settings.off else [voice_trait(segments, memory)]
    if "signature" not in settings.off and not isinstance(signatures, str):
        traits.append(place_trait(signatures, segments, memory))
    return traits
