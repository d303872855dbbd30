"""Who is who, on observations drawn from the model. They have no appearance, so voices and lips must decide."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from support.sampling import draw, in_mono
from talkspot.inference import assignment
from talkspot.inference.assignment import assign
from talkspot.inference.belief import Messages
from talkspot.inference.cues.cue import Cue
from talkspot.inference.identity import Gallery
from talkspot.inference.infer import fit
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import Settings


def people_of(drawn, **settings):
    return assign(drawn.observations, drawn.synchrony, SpeakerRegistry(Gallery(trusting=True)), Settings(**settings))


def share_right(people, drawn):
    """Of the speech in segments. A true person without a track is right as anyone unseen."""
    true = drawn.observations.segments.sum(drawn.speaking).argmax(1)
    track_of = {person: track for track, person in people.tracks.items()}
    found = zip(people.owners.argmax(1), true, strict=True)
    right = [track_of.get(n) == (t if t in people.tracks else None) for n, t in found]
    return np.average(right, weights=drawn.observations.segments.lengths)


def with_faces(drawn, rows=slice(None), **columns):
    sightings = drawn.observations.sightings
    observations = replace(
        drawn.observations, sightings=replace(sightings, faces=replace(sightings.faces[rows], **columns))
    )
    return replace(
        drawn, observations=observations, synchrony=replace(drawn.synchrony, log_ratio=drawn.synchrony.log_ratio[rows])
    )


@pytest.mark.parametrize("seed", range(3))
def test_whole_voices_land_on_the_right_faces_though_every_face_mouths(seed):
    drawn = in_mono(draw(2000, seed=seed, mimes=[0, 1, 2]))
    people = people_of(drawn)
    assert len(people.known) == 3
    assert share_right(people, drawn) > 0.95


def test_a_voice_without_a_face_is_a_person_and_not_the_mime():
    drawn = in_mono(draw(2000, mimes=[0], unseen=[2]))
    people = people_of(drawn)
    assert (len(people.known), len(people.tracks)) == (3, 2)
    assert share_right(people, drawn) > 0.95


def test_lips_out_of_step_leave_every_voice_unseen():
    drawn = in_mono(draw(2000, people=2, mimes=[0, 1]))
    out_of_step = np.random.default_rng(0).normal(-0.08, 0.4, len(drawn.synchrony.log_ratio))
    people = people_of(replace(drawn, synchrony=replace(drawn.synchrony, log_ratio=out_of_step, offsets=None)))
    assert len(people.known) == 4
    assert np.isin(people.owners.argmax(1), list(people.tracks.values())).mean() < 0.1


def test_a_mouth_that_is_covered_midway_makes_no_new_speaker():
    drawn = in_mono(draw(2000, people=2))
    faces = drawn.observations.sightings.faces
    masked = (faces.track == 0) & (faces.frame > 1000)
    drawn.synchrony.log_ratio[masked] = 0
    people = people_of(with_faces(drawn, lip_motion=np.where(masked, 0.02, faces.lip_motion)))
    assert len(people.known) == 2
    assert share_right(people, drawn) > 0.95


def test_speech_goes_to_the_near_face_whose_lips_are_unread_and_not_to_a_distant_one_that_moves():
    drawn = in_mono(draw(1000, people=2, mimes=[1]))
    faces, segments = drawn.observations.sightings.faces, drawn.observations.segments
    own = segments.sum(drawn.speaking).argmax(1) == 0
    one_voice = type(segments)(segments.spans[own], segments.voices[own], segments.agreement[own][:, own])
    drawn = replace(drawn, observations=replace(drawn.observations, segments=one_voice))
    drawn.synchrony.log_ratio[:] = 0
    box = np.where(faces.track[:, None], [0, 0, 20, 26], [200, 50, 300, 180])
    people = people_of(with_faces(drawn, box=box, lip_quality=np.where(faces.track, 0.25, 0)))
    assert set(people.owners.argmax(1)) == {people.tracks[0]}


def test_the_signature_tells_apart_two_with_one_voice():
    drawn = draw(2000, unseen=[1, 2])
    segments = drawn.observations.segments
    voices = np.random.default_rng(0).normal(0.85, 0.45, segments.voices.shape)
    alike = replace(segments, voices=voices / np.linalg.norm(voices, axis=1, keepdims=True))
    drawn = replace(drawn, observations=replace(drawn.observations, segments=alike))
    assert len(people_of(drawn).known) == 3
    assert len(people_of(drawn, off=frozenset({"signature"})).known) < 3


def test_two_faces_with_one_voice_are_one_person_unless_seen_together():
    drawn = in_mono(draw(2000))
    faces = drawn.observations.sightings.faces
    track = np.where((faces.track == 0) & (faces.frame > 1000), 3, faces.track)
    people = people_of(with_faces(drawn, track=track))
    assert (len(people.known), people.tracks[3]) == (3, people.tracks[0])

    last = np.flatnonzero(track == 0)[-1]
    rows = np.insert(np.arange(len(faces)), last, last)
    people = people_of(with_faces(drawn, rows, track=np.insert(track, last, 3)))
    assert people.tracks[3] != people.tracks[0]


@pytest.mark.parametrize("given", [3, 4, 300])
def test_a_number_of_people_that_is_too_high_splits_no_clear_voice(given):
    drawn = in_mono(draw(1500, unseen=[1, 2]))
    assert share_right(people_of(drawn, people=given), drawn) > 0.95


def test_a_number_of_people_settles_a_doubtful_count():
    drawn = in_mono(draw(700, unseen=[0, 1, 2]))
    segments, counts = drawn.observations.segments, set()
    for blur in np.linspace(0, 1, 8):  # from three clear voices to one
        voices = segments.voices + blur * (segments.voices.mean(0) - segments.voices)
        blurred = replace(drawn, observations=replace(drawn.observations, segments=replace(segments, voices=voices)))
        counts.add((len(people_of(blurred).known), len(people_of(blurred, people=3).known)))
    assert any(free < given == 3 for free, given in counts)
    assert all(abs(given - 3) <= abs(free - 3) for free, given in counts)


def test_a_cue_written_by_the_manual_has_a_say_in_who_is_who(monkeypatch):
    class FirstTrackCue(Cue):
        name = "first"

        def __init__(self, scene):
            self.first = scene.screen.by_person(scene.screen.faces.track == 0, unseen=0)

        def messages(self):
            return Messages(speaking=2.0 * self.first)

    drawn = in_mono(draw(600))
    monkeypatch.setattr(assignment, "CUES", (*assignment.CUES, FirstTrackCue))
    people = people_of(drawn)
    assert np.mean(people.owners.argmax(1) == people.tracks[0]) > 0.9


def test_a_fit_changes_nothing():
    drawn, registry = in_mono(draw(300, unseen=[0, 1, 2])), SpeakerRegistry()
    before = pickle.dumps(registry)
    assert fit(drawn.observations, registry, Settings()).assignment.known
    assert pickle.dumps(registry) == before
