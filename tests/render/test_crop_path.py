from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.builders import person, result
from talkspot.render.crop_path import crop_path

LEFT, RIGHT = (100, 80, 180, 180), (440, 90, 520, 190)


def pair(left, right, *others, **more):
    return result(person("P1", left, box=LEFT), person("P2", right, box=RIGHT), *others, **more)


def edit(talk, aspect=9 / 16):
    return [(take.frames.start / 25, *take.names) for take in crop_path(talk, aspect)]


def holds(crops, boxes):
    corner, size = crops[..., :2], crops[..., 2:]
    return np.all((corner <= boxes[..., :2] + 1e-6) & (corner + size >= boxes[..., 2:] - 1e-6), axis=-1)


def only_crops(someone):
    (take,) = crop_path(result(someone), 9 / 16)
    return take.crops[:, 0]


def test_it_cuts_just_before_a_new_speaker_and_returns_to_the_same_framing():
    talk = pair([(4, 6)], [(1, 3), (7, 9)])
    assert edit(talk) == [(0, "P2"), (3.88, "P1"), (6.88, "P2")]
    first, second, third = (take.crops[:, 0] for take in crop_path(talk, 9 / 16))
    assert len(np.unique([*first, *third], axis=0)) == len(np.unique(second, axis=0)) == 1
    assert holds(first, np.array(RIGHT)).all() and holds(second, np.array(LEFT)).all()


def test_interjections_get_no_cut():
    assert edit(pair([(0, 4), (5.2, 10)], [(2, 2.6), (4.2, 5)])) == [(0, "P1")]


def test_a_long_overlap_is_stacked_and_a_short_one_is_not():
    assert edit(pair([(3, 10)], [(0, 6)])) == [(0, "P2"), (2.88, "P1", "P2"), (6, "P1")]
    assert edit(pair([(5.4, 10)], [(0, 6)])) == [(0, "P2"), (6, "P1")]


def test_a_stack_outlasts_a_moment_in_which_one_of_the_two_goes_on_alone():
    assert edit(pair([(0, 10)], [(0, 4), (5, 10)])) == [(0, "P1", "P2")]


def test_stacked_people_keep_their_panes():
    below = person("P3", [(0, 4), (8, 12)], present=(0, 12), box=(95, 220, 175, 320))
    drifting = replace(below, box=below.box + np.linspace(0, 20, 300)[:, None] * (1, 0, 1, 0))
    others = (
        person("P1", [(0, 12)], present=(0, 12), box=LEFT),
        person("P2", [(4, 8)], present=(0, 12), box=(9, 9, 89, 99)),
    )
    assert [names for _, *names in edit(result(*others, drifting))] == [["P1", "P3"], ["P1", "P2"], ["P1", "P3"]]


def test_it_stays_put_for_an_unseen_voice():
    assert edit(pair([(8, 10)], [(0, 2)], person("P3", [(3, 7)], box=None))) == [(0, "P2"), (7.88, "P1")]
    hides = person("P1", [(0, 10)], box=LEFT, seen=[(0, 3)])
    assert edit(result(hides, person("P2", box=RIGHT))) == [(0, "P1")]


def test_each_shot_is_framed_anew():
    talk = result(person("P1", [(0, 10)], seen=[(0, 4)]), person("P2", box=RIGHT, seen=[(4, 8)]), cuts=(100, 200))
    assert edit(talk) == [(0, "P1"), (4, "P2"), (8, "")]
    assert crop_path(talk, 9 / 16)[-1].crops[0, 0].tolist() == pytest.approx([0, -388.9, 640, 1137.8], abs=0.1)


def test_it_holds_still_while_a_head_sways():
    still = person("P1", [(0, 10)], box=(280, 80, 360, 180))
    sway = 25 * np.sin(np.arange(250) / 9)[:, None] * (1, 0.4, 1, 0.4)
    assert len(np.unique(only_crops(replace(still, box=still.box + sway)), axis=0)) == 1


def test_it_follows_a_walk_smoothly():
    still = person("P1", [(0, 10)], box=LEFT)
    shake = np.random.default_rng(0).normal(0, 2, (250, 1))
    box = still.box + (np.linspace(0, 380, 250)[:, None] + shake) * (1, 0, 1, 0)
    crops = only_crops(replace(still, box=box))
    assert holds(crops, box).all()
    assert np.abs(np.diff(crops[:, 0], 2)).max() < 0.3


def test_a_face_that_leaps_gets_a_cut_and_not_a_pan():
    still = person("P1", [(0, 10)], box=LEFT)
    assert edit(result(replace(still, box=np.repeat([LEFT, RIGHT], 125, axis=0)))) == [(0, "P1"), (5, "P1")]


def test_a_close_up_wider_than_the_crop_is_still_whole():
    face = (180, 10, 460, 350)
    assert holds(only_crops(person("P1", box=face)), np.array(face)).all()


SPANS = st.lists(st.tuples(st.floats(0, 10), st.floats(0, 10)).map(sorted), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(SPANS, SPANS, st.integers(-20, 600)), max_size=4), st.sets(st.integers(1, 249), max_size=3))
@pytest.mark.parametrize("aspect", [9 / 16, 2])
def test_any_conversation_is_covered_by_readable_takes_inside_the_picture(aspect, cast, cuts):
    people = [person(f"P{n}", says, seen=seen, box=(x, 60, x + 60, 140)) for n, (says, seen, x) in enumerate(cast)]
    talk = result(*people, cuts=tuple(sorted(cuts)))
    takes = crop_path(talk, aspect)
    assert [frame for take in takes for frame in take.frames] == list(talk.frames)
    assert cuts <= {take.frames.start for take in takes}
    for frames, names, crops, _ in takes:
        assert len(frames) >= 50 or (frames in talk.shot_frames and len(names) == 1)
        assert crops.shape == (len(frames), len(names), 4)
        corners, picture = np.dstack([crops[..., :2], crops[..., :2] + crops[..., 2:]]), np.array([0, 0, 640, 360])
        assert (holds(crops, picture) if names == ("",) else holds(picture, corners)).all()
