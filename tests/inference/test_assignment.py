from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from support.sampling import draw, in_mono
from talkspot.audio.segments import Segments
from talkspot.inference.assignment import assign_roles
from talkspot.inference.clustering import SegmentClustering
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import Settings
from talkspot.inference.speaker_model import voice_trait
from talkspot.inference.statistics import PriorStatistics


class Strangers(SpeakerRegistry):
    """A registry in which sight has no opinion on who is who, beyond those who were seen together."""

    def __init__(self, faces):
        super().__init__()
        self.gallery.count = faces.track.max() + 1
        self.gallery.merge = lambda keep, drop: None
        seen = np.zeros((faces.frame.max() + 1, self.gallery.count))
        seen[faces.frame, faces.track] = 1
        self.sight = np.where(seen.T @ seen > 0, -np.inf, 0)

    def likeness(self, keys):
        return self.sight[np.ix_(keys, keys)]


def roles_of(drawn, **settings):
    registry = Strangers(drawn.observations.sightings.faces)
    return assign_roles(drawn.observations, drawn.synchrony, registry, Settings(**settings), last=True)


def share_right(roles, drawn, keys):
    """Of the speech in segments, where `keys` names each true person."""
    frames = drawn.observations.segments.frames
    return np.mean(
        np.take(roles.keys, roles.speaking[frames].argmax(1)) == np.take(keys, drawn.speaking[frames].argmax(1))
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_the_best_of_all_labellings(seed):
    drawn = draw(600, seed=seed)
    segments = Segments(drawn.observations.segments.spans[:6], drawn.observations.segments.voices[:6])
    fit = np.random.default_rng(seed).normal(size=(6, 3))
    clustering = SegmentClustering(
        segments, [voice_trait(segments, PriorStatistics([{}] * 3))], fit, np.array([0, 0, -3.0])
    )
    best = max(clustering.score(np.array(labels)) for labels in product(range(3), repeat=6))
    assert clustering.score(clustering.best()) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(3))
def test_whole_voices_land_on_the_right_faces_though_every_face_mouths(seed):
    drawn = in_mono(draw(2000, seed=seed, mimes=[0, 1, 2]))
    roles = roles_of(drawn)
    assert sorted(roles.keys) == [0, 1, 2]
    assert share_right(roles, drawn, [0, 1, 2]) > 0.95


def test_a_voice_without_a_face_is_a_person_and_not_the_mime():
    drawn = in_mono(draw(2000, mimes=[0], unseen=[2]))
    roles = roles_of(drawn)
    assert sorted(roles.keys) == [-1, 0, 1]
    assert share_right(roles, drawn, [0, 1, -1]) > 0.95


def test_the_signature_tells_apart_two_with_one_voice():
    drawn = draw(2000, unseen=[1, 2])
    segments = drawn.observations.segments
    alike = replace(segments, voices=np.ones_like(segments.voices) / 16)
    drawn = replace(drawn, observations=replace(drawn.observations, segments=alike))
    assert len(roles_of(drawn).keys) == 3
    assert len(roles_of(drawn, off=frozenset({"signature"})).keys) == 2


def test_two_faces_with_one_voice_are_one_person_unless_seen_together():
    drawn = in_mono(draw(2000))
    sightings = drawn.observations.sightings
    faces = sightings.faces

    def with_faces(faces, rows):
        observations = replace(drawn.observations, sightings=replace(sightings, faces=faces))
        synchrony = replace(drawn.synchrony, log_ratio=drawn.synchrony.log_ratio[rows])
        return replace(drawn, observations=observations, synchrony=synchrony)

    rows = np.arange(len(faces))
    new_look = replace(faces, track=np.where((faces.track == 0) & (faces.frame > 1000), 3, faces.track))
    assert sorted(roles_of(with_faces(new_look, rows)).keys) == [0, 1, 2]

    last = np.flatnonzero(new_look.track == 0)[-1]
    rows = np.insert(rows, last, last)
    together = new_look[rows]
    together.track[last] = 3
    assert sorted(roles_of(with_faces(together, rows)).keys) == [0, 1, 2, 3]


@pytest.mark.parametrize("people", [2, 3, 4])
def test_a_known_number_of_people_is_kept_to(people):
    assert len(roles_of(in_mono(draw(1500, unseen=[1, 2])), people=people).keys) == people
