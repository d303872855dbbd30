import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.rigs import turn
from talkspot.audio.binaural import FREQUENCIES, binaural
from talkspot.clock import SAMPLE_RATE, SAMPLES_PER_FRAME


def test_phase_and_level_are_those_of_a_known_delay_and_gain():
    left = turn(320, "spaced", np.random.default_rng(0))[0]
    features = binaural(np.array([left, 2 * np.roll(left, -3)]))
    whole = features.pooled(len(features))
    expected = np.exp(2j * np.pi * FREQUENCIES * 3 / SAMPLE_RATE)
    assert np.abs(np.angle(whole.phasor / expected)).max() < 0.05
    assert whole.level == pytest.approx(6.02, abs=0.3)


def test_a_click_has_weight_in_its_own_frame_and_steady_noise_has_almost_none():
    pair = 1e-3 * np.random.default_rng(0).standard_normal((2, 2 * SAMPLE_RATE))
    pair[:, 20 * SAMPLES_PER_FRAME] = 1
    weight = binaural(pair).weight.mean(1)
    assert weight[20] > 0.9
    assert np.delete(weight, 20).max() < 0.01


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 3000), st.sampled_from([0, 1e-9, 1, 16]))
def test_any_length_and_loudness_gives_a_row_per_frame(samples, loudness):
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        features = binaural(loudness * np.random.default_rng(0).uniform(-1, 1, (2, samples)))
    assert features.weight.shape == (np.ceil(samples / SAMPLES_PER_FRAME), len(FREQUENCIES))
