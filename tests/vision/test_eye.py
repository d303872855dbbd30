"""The eye's contract: rows on the frame grid, whatever the rate, size and chunks."""

from dataclasses import fields
from functools import cache

import cv2
import numpy as np
import pytest

from support.staging import clip, filmed, networks, picture, put, room, spans, talking, truth, watch
from talkspot.vision import boxes
from talkspot.vision.eye import Eye
from talkspot.vision.sightings import Faces

FRAMES = 110  # the first person talks, then the second


@cache
def seen():
    return watch(clip()[:FRAMES])


def truth_of(faces, scale=1.0):
    """The true row of the person in whose third of the picture each face is."""
    return truth()[faces.frame, (faces.mouth[:, 0] / scale // 213).astype(int)]


def test_every_face_is_followed_with_its_box_and_mouth():
    faces = seen().faces
    assert spans(faces) == [(0, FRAMES - 1)] * 3
    assert len(faces) == 3 * FRAMES
    true = truth_of(faces)
    assert abs(boxes.centre(faces.box) - boxes.centre(true[:, :4])).max() < 8
    assert np.median(np.linalg.norm(faces.mouth - true[:, 4:6], axis=1)) < 2
    assert not len(seen().cuts)


def test_lips_move_while_someone_talks():
    faces = seen().faces
    speaking = truth_of(faces)[:, 6] == 1
    assert np.median(faces.lip_motion[speaking]) > np.percentile(faces.lip_motion[~speaking], 95)
    assert faces.lip_quality.min() > 0.9


def test_a_nodding_head_is_not_a_moving_mouth():
    nodding = watch(filmed(clip()[0], y=6 * np.sin(k / 2), turn=np.sin(k / 3)) for k in range(30)).faces
    talkers = seen().faces.lip_motion[truth_of(seen().faces)[:, 6] == 1]
    assert np.percentile(nodding.lip_motion, 95) < np.median(talkers) / 2


@pytest.mark.parametrize("flaw", ["hand", "blur"])
def test_a_portrait_is_taken_once_the_face_is_clear(flaw):
    clear = put(np.full_like(room(), 200), 1, 0, 320, 150)
    spoilt = put(np.full_like(room(), 90), 1, 0, 320, 150)  # the wall tells which picture was taken
    if flaw == "hand":
        cv2.ellipse(spoilt, (312, 195), (22, 26), 20, 0, 360, clear[150, 300].tolist(), -1)
    else:
        spoilt = cv2.blur(spoilt, (5, 1))
    (portrait,) = watch([spoilt] * 5 + [clear] * 70).portraits.values()
    assert cv2.imdecode(np.frombuffer(portrait.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)[2, 2] > 170


def test_each_track_has_a_portrait():
    assert seen().portraits.keys() == set(seen().faces.track)
    for portrait in seen().portraits.values():
        assert cv2.imdecode(np.frombuffer(portrait.jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (160, 160, 3)


def test_roll_is_clockwise():
    upright, tilted = (watch([filmed(clip()[0], turn=turn)]).faces for turn in (0, -15))
    assert tilted.pose[:, 2].mean() - upright.pose[:, 2].mean() == pytest.approx(15, abs=3)


def test_taking_rows_as_they_settle_changes_nothing():
    eye, parts = Eye(networks()), []
    for frame, image in enumerate(clip()[:FRAMES]):
        eye.see(picture(image, frame / 25))
        assert eye.settled > frame - 6
        parts.append(eye.take(eye.settled).faces)
    eye.finish()
    streamed = Faces.concatenate([*parts, eye.take(FRAMES).faces])
    for column in fields(Faces):
        np.testing.assert_allclose(getattr(streamed, column.name), getattr(seen().faces, column.name), atol=1e-5)
    assert not len(eye.take(FRAMES).faces)


def test_an_eye_starts_at_any_frame_with_new_track_numbers():
    later = watch(clip()[FRAMES : FRAMES + 10], np.arange(FRAMES, FRAMES + 10) / 25, Eye(networks(), FRAMES)).faces
    assert spans(later) == [(FRAMES, FRAMES + 9)] * 3
    assert not set(later.track) & set(seen().faces.track)


@pytest.mark.parametrize("rate", [15, 23.976, 29.97, 50, 60, None])
def test_any_rate_gives_the_same_rows_and_about_the_same_lips(rate):
    uneven = np.cumsum(np.r_[0, np.random.default_rng(0).uniform(0.01, 0.07, 99)])
    times = np.arange(2.6 * rate) / rate if rate else uneven[uneven < 2.6]
    blends = (cv2.addWeighted(clip()[int(t)], 1 - t % 1, clip()[int(t) + 1], t % 1, 0) for t in 25 * times)
    faces, usual = watch(blends, times).faces, seen().faces
    assert faces.frame[:180].tolist() == usual.frame[:180].tolist()
    assert len(set(faces.track)) == 3
    mine, theirs = (table.lip_motion[table.mouth[:, 0] < 213][:60] for table in (faces, usual))
    assert 0.6 < mine.sum() / theirs.sum() < 1.2
    assert np.corrcoef(mine, theirs)[0, 1] > 0.6


def test_a_picture_that_stays_for_seconds_keeps_its_faces():
    faces = watch(clip()[:4], [0, 0.04, 5, 5.04]).faces
    assert spans(faces) == [(0, 126)] * 3
    assert not faces.lip_motion[(faces.frame > 1) & (faces.frame < 120)].any()


def test_a_hurried_eye_runs_the_networks_less_and_still_has_every_row():
    class Counting(dict):
        runs = 0

        def __missing__(self, name):
            self.runs += 1
            return networks()[name]

    runs = []
    for hurry in (False, True):
        eye = Eye(counting := Counting())
        eye.hurry = hurry
        assert len(watch(clip()[:75], eye=eye).faces) == 3 * 75
        runs.append(counting.runs)
    assert runs[1] < 0.6 * runs[0]


@pytest.mark.parametrize(("width", "height"), [(640, 360), (1280, 720), (1920, 1080), (720, 1280)])
def test_a_face_32_pixels_wide_is_found(width, height):
    faces = watch([put(room(width, height), 1, 0, 300, 200, scale=32 / 74)]).faces
    assert boxes.centre(faces.box) == pytest.approx(np.array([[300, 200]]), abs=4)


def test_a_face_that_fills_the_picture_is_found():
    assert len(watch([cv2.resize(talking(1, 0)[64:232, 276:370], (1080, 1920))]).faces) == 1


def test_a_crowd_is_followed_up_to_the_limit():
    crowd = np.tile(cv2.resize(clip()[0][60:240], (400, 112)), (8, 3, 1))  # 72 faces
    assert np.bincount(watch([crowd] * 2).faces.frame).tolist() == [64, 64]


@pytest.mark.parametrize("images", [[], [room()] * 3, [room(16, 10)] * 3, [room(1000, 2)] * 3])
def test_no_faces_make_empty_tables(images):
    sightings = watch(images)
    assert sightings.faces.box.shape == (0, 4)
    assert len(sightings.looks) == len(sightings.motion) == len(sightings.cuts) == 0
