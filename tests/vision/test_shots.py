import cv2
import numpy as np
import pytest

from support.staging import clip, close_up, filmed, put, room, spans, watch


def dim(image):
    return cv2.convertScaleAbs(image, alpha=0.15)


@pytest.mark.parametrize("light", [np.copy, dim])
def test_cuts_fall_on_their_frames_even_between_short_dim_shots(light):
    shown = [0] * 12 + [1] * 5 + [0] * 8 + [2] * 10
    sightings = watch(light(close_up(person, k)) for k, person in enumerate(shown))
    assert sightings.cuts.tolist() == [12, 17, 25]
    assert spans(sightings.faces) == [(0, 11), (12, 16), (17, 24), (25, 34)]


def test_a_cut_between_frames_belongs_to_the_next():
    sightings = watch((close_up(int(k >= 16), k) for k in range(30)), np.arange(30) / 30)
    assert sightings.cuts.tolist() == [14]  # 16 / 30 s is frame 13.3
    assert spans(sightings.faces) == [(0, 13), (14, 24)]


def test_a_dissolve_is_one_cut():
    shares = np.clip((np.arange(45) - 15) / 12, 0, 1)
    sightings = watch(cv2.addWeighted(clip()[k], 1 - s, clip()[k][:, ::-1].copy(), s, 0) for k, s in enumerate(shares))
    (cut,) = sightings.cuts
    assert 27 <= cut <= 30
    assert spans(sightings.faces)[-3:] == [(cut, 44)] * 3


def flash(image, frame):
    return cv2.add(image, (150, 150, 150)) if frame in (10, 20, 21) else image


def pan(image, frame):
    return filmed(image, x=18 * np.clip(frame - 10, 0, 6) - 54)


def shake(image, frame):
    return filmed(image, *np.random.default_rng(frame).normal(0, [4, 4, 0.5]))


def caption(image, frame):
    return cv2.rectangle(image.copy(), (0, 270), (640, 360), (255, 255, 255), -1) if frame > 15 else image


@pytest.mark.parametrize("event", [flash, pan, shake, caption])
def test_no_cut_and_no_broken_track_for(event):
    sightings = watch(event(clip()[k], k) for k in range(30))
    assert not len(sightings.cuts)
    assert spans(sightings.faces) == [(0, 29)] * 3


def test_motion_points_lie_on_what_moves_and_not_on_what_the_camera_sweeps():
    motion = watch(filmed(put(room(), 1, 0, 200 + 6 * k, 150), x=3 * k) for k in range(20)).motion
    assert len(set(motion.frame)) == 19
    assert np.mean(abs(motion.position[:, 0] - (200 + 9 * motion.frame)) < 90) > 0.9
