import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import staging
from talkspot.vision import alignment

REGION = np.array([32, 24, 96, 80])
CORNERS = REGION.reshape(2, 2).astype(float)


def face():
    return cv2.cvtColor(staging.clip()[0][86:214, 259:387], cv2.COLOR_BGR2GRAY)


def aligned(before, after):
    return alignment.align(alignment.pyramid(before, 2), alignment.pyramid(after, 2), REGION, alignment.IDENTITY)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(*2 * [st.floats(-6, 6)], st.floats(-4, 4), st.floats(0.96, 1.04), st.floats(0.3, 1.0))
def test_recovers_a_known_movement_in_any_light(x, y, turn, zoom, gain):
    true = cv2.getRotationMatrix2D((64, 64), turn, zoom) + np.array([[0, 0, x], [0, 0, y]])
    after = cv2.convertScaleAbs(cv2.warpAffine(face(), true, (128, 128)), alpha=gain, beta=10)
    warp, match = aligned(face(), after)
    assert alignment.transform(warp, CORNERS) == pytest.approx(alignment.transform(true, CORNERS), abs=0.6)
    assert match > 0.97


def test_match_is_the_correlation_of_the_aligned_pixels():
    before = alignment.pyramid(face(), 1)
    noisy = (before[0] + np.random.default_rng(0).normal(0, 10, (64, 64))).clip(0, 255).astype(np.uint8)
    _, match = alignment.align(before, [noisy], REGION, alignment.IDENTITY)
    assert match == pytest.approx(
        np.corrcoef(before[0][12:40, 16:48].ravel(), noisy[12:40, 16:48].ravel())[0, 1], abs=0.01
    )


def test_a_flat_image_stays_where_it_is():
    flat = np.full((128, 128), 7, np.uint8)
    assert aligned(flat, flat)[0] == pytest.approx(alignment.IDENTITY)
