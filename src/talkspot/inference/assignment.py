"""Who takes part in a chunk, seen or not, and which tracks and segments are whose. EM sets out from this."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from talkspot.arrays import Array
from talkspot.audio.segments import Segments
from talkspot.clock import FRAME_RATE
from talkspot.errors import Unavailable
from talkspot.features.observations import Observations
from talkspot.features.synchrony import Synchrony
from talkspot.inference.belief import Belief
from talkspot.inference.clustering import branches, cluster
from talkspot.inference.cues.catalogue import CUES
from talkspot.inference.cues.cue import Scene, SegmentEvidence
from talkspot.inference.face_table import FaceTable
from talkspot.inference.identity import Sight
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.score import Items, move_scores
from talkspot.inference.settings import Settings
from talkspot.inference.speaker_model import SpeakerModel
from talkspot.inference.statistics import PriorStatistics
from talkspot.inference.tuning import TUNING

_VOICE_STARTS = 4  # the search also starts from the voices alone, in up to so many groups


@dataclass(frozen=True)
class Assignment:
    """N people, those who speak most first, and I segments."""

    known: list[list[int]]  # (N,) the keys that each person had: none if new, several if they turn out to be one
    tracks: dict[int, int]  # the person, from 0 to N − 1, of each track that shows one
    owners: Array  # (I, N) the probability that a segment is a person's, given the rest
    unavailable: dict[str, str]  # the cues that had nothing to say, and why


def assign(
    observations: Observations, synchrony: Synchrony, registry: SpeakerRegistry, settings: Settings
) -> Assignment:
    """Cluster the chunk's tracks and segments together with the people in `registry`, which is not changed."""
    segments = observations.segments
    sight = registry.gallery.compare(observations.sightings, registry.recalled(), may_merge=settings.may_merge)
    by_track = FaceTable.of(observations, {track: k for k, track in enumerate(sight.tracks)}, len(sight.tracks) + 1)
    nothing = PriorStatistics([{}] * by_track.people)
    scene = Scene(observations, by_track, synchrony, nothing, Belief.undecided(*by_track.row.shape), settings)
    evidence, unavailable = [], {}
    for cue in (cue for cue in CUES if cue.name not in settings.off):
        try:
            evidence.append(cue.segment_evidence(scene))
        except Unavailable as reason:
            unavailable[cue.name] = str(reason)

    items = _items(sight, evidence, observations, registry, settings)
    if synchrony.offsets is None:  # no lips are in step with this sound, so all of it may be dubbed
        items = items._replace(priors=items.priors._replace(voice_over=TUNING.dubbing))
    seen = len(sight.has_face)
    during = segments.lengths / 2 < segments.sum(scene.on_sound_clock.seen[:, :-1]).T  # (K, I)
    labels = cluster(items, *_search_plan(items, sight, during))

    track_labels, segment_labels = labels[len(sight.known) : seen], labels[seen:]
    talk = np.bincount(segment_labels, segments.lengths, len(labels))
    lip_motion = by_track.by_person(observations.sightings.faces.lip_motion, unseen=0).sum(0)[:-1]
    activity = np.bincount(track_labels, lip_motion, len(labels))  # ranks those who may speak only over others
    people = [int(n) for n in np.lexsort((-activity, -talk)) if n in labels[len(sight.known) :]]
    alone = np.eye(len(labels), dtype=bool)[seen:]
    scores = np.reshape([move_scores(items, labels, segment) for segment in alone], (len(segments), len(labels)))
    return Assignment(
        known=[[key for key, label in zip(sight.known, labels, strict=False) if label == n] for n in people],
        tracks={track: people.index(label) for track, label in zip(sight.tracks, track_labels, strict=True)},
        owners=softmax(TUNING.owner_temper * scores, axis=1)[:, people]
        if len(segments)
        else np.zeros((0, len(people))),
        unavailable=unavailable,
    )


def _items(
    sight: Sight,
    evidence: list[SegmentEvidence],
    observations: Observations,
    registry: SpeakerRegistry,
    settings: Settings,
) -> Items:
    """The known people, then the tracks, then the segments."""
    segments, first, seen = observations.segments, len(sight.known), len(sight.has_face)
    count, tracks, speech = seen + len(segments), slice(first, seen), slice(seen, None)

    def total(term: str, *shape: int) -> Array:
        return sum((part for said in evidence if (part := getattr(said, term)) is not None), np.zeros(shape))

    match, framing, stillness = (total(term, len(segments), seen - first) for term in ("match", "framing", "stillness"))
    pairs = np.pad(sight.links, (0, len(segments)))
    pairs[speech, tracks], pairs[tracks, speech] = match + framing, (match + framing).T
    pairs[speech, speech] = total("pairs", len(segments), len(segments)) + _stay(segments, observations.sightings.cuts)
    np.fill_diagonal(pairs, 0)

    seconds = (registry.frames + len(observations)) / FRAME_RATE
    # The longer a recording, the more often a few odd segments pass for someone unseen, who then stays for good.
    growth = min(TUNING.new_voice_growth * math.log(max(seconds / TUNING.new_voice_time, 1)), TUNING.new_voice_limit)
    usual = TUNING.new_voice if sight.has_face.any() else TUNING.new_voice_unfilmed
    new_voice = usual - settings.against_new_voices - (0 if settings.people else growth)
    has_face, likeness = (np.pad(values, (0, len(segments))) for values in (sight.has_face, sight.likeness))
    items = Items.of_faces(np.arange(count) < first, has_face, pairs, likeness, new_voice)
    items.stillness[tracks, speech] = stillness.T
    items.dubbed[speech] = (framing + stillness).max(1, initial=0)
    items.talk[speech] = segments.weights
    items.talk[:first] = [1e-9 * (key in registry.voices) for key in sight.known]
    if settings.people:
        items.count_prior[:] = _count_prior(count, settings, registry, sight.known)

    known = registry.statistics([[key] for key in sight.known])
    models = [SpeakerModel(*said.embeddings, segments, known) for said in evidence if said.embeddings]
    grams, weights = np.zeros((len(models), count, count)), np.zeros((len(models), count))
    heard = np.r_[:first, seen:count]
    for gram, weight, model in zip(grams, weights, models, strict=True):
        weight[heard], sums = model.weighted_sums()
        gram[np.ix_(heard, heard)] = sums @ sums.T
    shapes = np.reshape([(model.kind.directions, model.kind.diversity) for model in models], (-1, 2)).astype(float)
    return items._replace(grams=grams, weights=weights, models=shapes)


def _count_prior(items: int, settings: Settings, registry: SpeakerRegistry, known: list[int]) -> Array:
    """`--people` caps the speakers. On the rest it only leans, since a count often misses a bystander."""
    counts = np.arange(items + 1) - (settings.people or 0)
    people, speakers = (counts + len(everyone - set(known)) for everyone in (registry.keys(), registry.voices.keys()))
    leaning = TUNING.extra_person * people.clip(0) + TUNING.missing_person * (-people).clip(0) * settings.whole
    return leaning[:, None] + TUNING.extra_speaker * speakers.clip(0)


def _stay(segments: Segments, cuts: Array) -> Array:
    """(I, I) log odds that a segment has the speaker of the one before."""
    ends, starts = segments.spans[:-1, 1], segments.spans[1:, 0]
    at_cut = cuts.searchsorted(starts, "right") > cuts.searchsorted(ends)
    stay = TUNING.stay * np.exp((ends - starts) / TUNING.stay_frames) * ~at_cut
    return (np.diag(stay, 1) + np.diag(stay, -1))[: len(segments), : len(segments)]


def _search_plan(items: Items, sight: Sight, during: Array) -> tuple[list[Array], Array]:
    """Where the search starts, and the groups (G, A) that it moves. `during` (K, I) marks each track's segments."""
    first, seen, count = len(sight.known), len(sight.has_face), len(items.known)
    speech = np.s_[seen:, seen:]
    means = items.grams[(..., *speech)] / (items.weights[:, seen:, None] * items.weights[:, None, seen:])
    lengths = np.sqrt(np.diagonal(means.sum(0)) + 1e-9)
    voices = branches(means.sum(0) / np.outer(lengths, lengths) + 0.1 * items.pairs[speech])
    tracks = np.concatenate(
        [np.eye(seen - first, dtype=bool), branches((sight.likeness + sight.links)[first:, first:])]
    )
    framed = during & (items.pairs[first:seen, seen:] + items.stillness[first:seen, seen:] > 0)
    groups = [
        np.pad(voices, ((0, 0), (seen, 0))),
        np.pad(tracks, ((0, 0), (first, count - seen))),
        np.pad(np.hstack([tracks, tracks @ framed]), ((0, 0), (first, 0))),
    ]

    fit = np.column_stack([(items.pairs + items.stillness.T)[seen:, first:seen], np.zeros(count - seen)])
    starts = [np.r_[sight.labels, np.r_[sight.labels[first:], -1][fit.argmax(1)]]]
    labels = np.full(count - seen, -1)
    for n, branch in enumerate([np.zeros(count - seen, bool), *voices[-2::-1]][:_VOICE_STARTS]):
        labels = np.where(branch, -2 - n, labels)
        starts.append(np.r_[sight.labels, labels])
    return starts, np.unique(np.concatenate(groups), axis=0)
