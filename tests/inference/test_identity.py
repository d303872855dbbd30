import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from support.staging import clip, close_up, filmed, put, room, watch
from talkspot.inference.identity import NOBODY, Gallery


@cache
def edited():
    """A wide shot, close-ups of the third, first and second person, and the wide shot again."""
    return watch(clip()[10:40] + [close_up(person, k) for person in (2, 0, 1) for k in range(25)] + clip()[40:60])


def part(sightings, start, stop):
    return sightings.within(range(start, stop))


def people_in(sightings, people, frame):
    """The people in a frame, from left to right."""
    faces = part(sightings, frame, frame + 1).faces
    return [people[track] for track in faces.track[faces.box[:, 0].argsort()]]


def test_people_last_across_cuts():
    gallery = Gallery()
    people = gallery.identify(edited())
    first, second, third = people_in(edited(), people, 0)
    assert [people_in(edited(), people, frame) for frame in (40, 65, 90, 110)] == [
        [third],
        [first],
        [second],
        [first, second, third],
    ]
    assert gallery.count == 3


def test_without_appearance_every_track_is_left_to_its_voice():
    gallery = Gallery(recognising=False)
    people = gallery.identify(edited())
    assert len(set(people_in(edited(), people, 0) + people_in(edited(), people, 40)) - {NOBODY}) == 4


@pytest.mark.parametrize("chunk", [3, 45])
def test_numbers_persist_between_chunks_and_through_pickling(chunk):
    gallery, people = Gallery(), {}
    for start in range(0, 125, chunk):
        for track, person in gallery.identify(part(edited(), start, start + chunk)).items():
            assert people.get(track, NOBODY) in (NOBODY, person)
            people[track] = person
        gallery = pickle.loads(pickle.dumps(gallery))
    first, second, third = people_in(edited(), people, 110)
    assert [people_in(edited(), people, frame) for frame in (40, 65, 90)] == [[third], [first], [second]]
    assert gallery.count == 3


def test_dim_shot_and_reverse_shot_are_two_people():
    sightings = watch(close_up(k // 20 % 2, k) // 6 for k in range(80))
    assert list(Gallery().identify(sightings).values()) == [0, 1, 0, 1]


def test_black_and_white_makes_no_two_people_one():
    def grey(k):
        return close_up(k // 20 % 2, k).mean(2, keepdims=True).repeat(3, 2).astype(np.uint8)

    assert list(Gallery().identify(watch(map(grey, range(80)))).values()) == [0, 1, 0, 1]


@cache
def twins():
    """One alone, then both in another room."""
    alone = [put(room()[::-1].copy(), 1, k, 320, 150) for k in range(25)]
    return watch(alone + [put(put(room(), 1, k, 150, 150), 1, k + 9, 480, 150) for k in range(25)])


def test_twins_seen_together_are_two_people():
    assert sorted(Gallery().identify(twins()).values()) == [0, 0, 1]


def test_tracks_that_were_joined_part_when_they_show_together():
    sightings, gallery = part(twins(), 25, 50), Gallery()
    left, right = np.unique(sightings.faces.track).tolist()
    for track in (left, right):
        alone = replace(sightings, faces=sightings.faces[sightings.faces.track == track])
        assert gallery.identify(alone) == {track: 0}
    assert sorted(gallery.identify(sightings).values()) == [0, 1]


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_thumbnail_of_the_speaker_is_the_same_person(mirrored):
    def call(k):
        thumbnail = put(room(), 1, k, 120, 100, scale=0.7)[:, :240]
        return np.hstack(
            [put(room(), 1, k, 200, 150, scale=1.3)[:, :400], thumbnail[:, ::-1] if mirrored else thumbnail]
        )

    assert list(Gallery().identify(watch(map(call, range(40)))).values()) == [0, 0]


def test_a_face_on_a_washed_out_monitor_is_the_same_person():
    def studio(k):
        monitor = put(room(), 1, k, 120, 100, scale=0.7)[:, :240]
        pale = 0.45 * monitor + 0.3 * monitor.mean(2, keepdims=True) + 30
        return np.hstack([put(room(), 1, k, 200, 150, scale=1.3)[:, :400], pale.astype(np.uint8)])

    assert list(Gallery().identify(watch(map(studio, range(85, 125)))).values()) == [0, 0]


def test_a_change_of_light_and_white_balance_makes_nobody_new():
    def scene(k):
        return (close_up(k // 20 % 2, k) * ([0.55, 0.68, 0.8] if k >= 40 else 1)).astype(np.uint8)

    assert list(Gallery().identify(watch(map(scene, range(80)))).values()) == [0, 1, 0, 1]


@pytest.mark.parametrize("shake", [0, 1], ids=["tripod", "hand-held"])
def test_a_poster_is_nobody(shake):
    def scene(k):
        image = put(put(room(), 0, k, 180, 150), 2, 5, 450, 150)
        image = filmed(image, *shake * np.array([30 * np.sin(k / 9), 8 * np.sin(k / 4), 3 * np.sin(k / 13)]))
        return (image + np.random.default_rng(k).normal(0, 3, (360, 640, 1))).clip(0, 255).astype(np.uint8)

    sightings = watch(map(scene, range(75)))
    assert people_in(sightings, Gallery().identify(sightings), 0) == [0, NOBODY]
    assert sorted(Gallery(trusting=True).identify(sightings).values()) == [0, 1]


def test_a_talker_is_somebody_even_if_a_moving_camera_could_explain_the_rest_of_the_face():
    sightings = watch(put(put(room(), 0, k, 180, 150), 2, 5, 450, 150) for k in range(50))
    rigid = replace(sightings, looks=replace(sightings.looks, deformation=np.full(len(sightings.looks), 0.7)))
    assert people_in(rigid, Gallery().identify(rigid), 0) == [0, NOBODY]


def test_a_listener_who_never_speaks_is_somebody():
    assert sorted(Gallery().identify(watch(clip()[:150])).values()) == [0, 1, 2]  # the third has not yet spoken


def test_merged_people_keep_one_number():
    gallery = Gallery()
    assert list(gallery.identify(part(edited(), 30, 75)).values()) == [0, 1]
    gallery.merge(0, 1)
    assert list(gallery.identify(part(edited(), 75, 80)).values()) == [0]


def test_the_gallery_stops_growing():
    gallery, shot, sizes = Gallery(capacity=5), part(edited(), 30, 55), []
    for k in range(60):
        faces, looks = (replace(t, frame=t.frame + 300 * k, track=t.track + k) for t in (shot.faces, shot.looks))
        stranger = replace(
            looks, appearance=np.random.default_rng(k).permuted(looks.appearance.mean(0), axis=1) + 0 * looks.appearance
        )
        assert list(gallery.identify(replace(shot, faces=faces, looks=stranger)).values()) == [k]
        sizes.append(len(pickle.dumps(gallery)))
    assert sizes[-1] < 1.1 * sizes[10]
