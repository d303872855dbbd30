import cv2
import numpy as np
import pytest

from talkspot.vision import lips

TEXTURE = cv2.GaussianBlur(np.random.default_rng(0).uniform(0, 255, (60, 60)), (0, 0), 1.5)


def mouth(opening):
    patch = np.full((lips.PATCH_PIXELS,) * 2, 160, np.uint8)
    return cv2.ellipse(patch, (24, 24), (13, opening), 0, 0, 360, 40, -1)


def maps(before, after):
    return lips.change(before, after).reshape(-1, lips.CELLS, lips.CELLS)


def test_a_shift_is_measured_in_hundredths_of_a_face_height_and_is_no_lip_motion():
    change = lips.change(TEXTURE[5:53, 5:53], TEXTURE[4:52, 6:54])
    rightward, downward = change.reshape(-1, lips.CELLS**2)[:2].mean(1) / (100 * lips.PATCH_SIDE / lips.PATCH_PIXELS)
    assert (rightward, downward) == pytest.approx((-1, 1), abs=0.15)
    assert lips.motion(change[None]) < 0.1 * lips.motion(lips.change(mouth(3), mouth(5))[None])


def test_an_opening_mouth_parts_and_gains_shadow():
    _, downward, shadow, *_ = maps(mouth(3), mouth(5))
    assert downward[2, 2] < -1 < 1 < downward[3, 2] and shadow.sum() > 0


def test_shading_adds_up_over_time():
    steps = maps(mouth(1), mouth(4)) + maps(mouth(4), mouth(6))
    assert steps[2:] == pytest.approx(maps(mouth(1), mouth(6))[2:], abs=1e-4)


def test_shading_is_that_of_the_blurred_patches_at_one_contrast():
    def light(patch):
        blurred = cv2.GaussianBlur(patch, (5, 5), 1.0)
        bright = (30 * (blurred - blurred.mean()) / (blurred.std() + 5)).clip(0)
        return bright[6:42, 6:42].reshape(6, 6, 6, 6).mean((1, 3)) / 6

    before, after = TEXTURE[:48, :48].copy(), TEXTURE[9:57, 3:51].copy()
    assert maps(before, after)[3] == pytest.approx(light(after) - light(before), abs=1e-4)


def test_a_change_of_exposure_is_no_change():
    assert abs(maps(mouth(4), mouth(4) + 30)).max() < 1e-3
