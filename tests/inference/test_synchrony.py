"""Synchrony on the demo clip, whose drawn lips follow its phonemes and which the network never saw."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from talkspot import demo
from talkspot.audio.spectra import downmix, mel_powers
from talkspot.audio.speech import detect_speech
from talkspot.clock import FRAME_RATE, SAMPLES_PER_FRAME
from talkspot.features.synchrony import LAGS, Lags, synchrony
from talkspot.media.decode import pictures, sound
from talkspot.media.probe import probe
from talkspot.models import Networks
from talkspot.vision.eye import Eye


@cache
def clip():
    networks, recording = Networks(), probe(demo.VIDEO)
    mono = downmix(np.concatenate([block.data for block in sound(recording)], axis=1))
    frames = len(mono) // SAMPLES_PER_FRAME
    mono, eye = mono[: frames * SAMPLES_PER_FRAME], Eye(networks)
    for picture in pictures(recording):
        eye.see(picture)
    eye.finish()
    return eye.take(frames).faces, mel_powers(mono), 1 - detect_speech(mono, networks).count[:, 0]


def delayed(frames):
    faces, mels, speech = clip()
    return faces, np.roll(mels, frames, 0), np.roll(speech, frames)


def by_track(faces, ratio):
    return np.array([ratio[faces.track == track].sum() for track in np.unique(faces.track)])


def test_every_face_gains_by_its_own_sound_and_loses_by_another():
    faces = clip()[0]
    assert (by_track(faces, synchrony(*clip()).log_ratio) > 5).all()
    assert (by_track(faces, synchrony(*delayed(150)).log_ratio) < 0).all()


@pytest.mark.parametrize("frames", [-48, -7, 0, 4, 25, 50])
def test_the_offset_is_found_and_costs_little_evidence(frames):
    found = synchrony(*delayed(frames))
    assert found.offsets == pytest.approx([frames / FRAME_RATE] * 2, abs=0.041)
    assert abs(found.delay - frames).max() <= 1
    assert found.log_ratio.sum() > 0.7 * synchrony(*clip()).log_ratio.sum()


@pytest.mark.parametrize("frames", [90, 100, 150, 300])
def test_unrelated_sound_has_no_offset(frames):
    assert synchrony(*delayed(frames)).offsets is None


def test_one_late_feed_keeps_its_evidence():
    faces, mels, speech = clip()
    late = replace(faces, frame=faces.frame + 4 * (faces.track == faces.track[0]))
    late = late[late.frame < len(mels)]
    before = by_track(faces, synchrony(faces, mels, speech).log_ratio)
    assert (by_track(late, synchrony(late, mels, speech).log_ratio) > 0.5 * before).all()


def test_a_short_window_is_judged_at_the_lag_that_earlier_ones_taught():
    faces, mels, speech = delayed(7)
    whole, window = synchrony(faces, mels, speech), (faces[faces.frame < 50], mels[:50], speech[:50])
    alone = synchrony(*window)
    for lags in whole.lags, Lags(whole.lags.offset):
        assert synchrony(*window, lags).log_ratio.sum() > alone.log_ratio.sum() + 1


def test_a_drift_is_followed_and_handed_on():
    faces, mels, speech = clip()
    source = np.rint(np.arange(len(mels)) * 0.96).astype(int)
    found, end = synchrony(faces, mels[source], speech[source]), 0.04 * len(mels)
    assert found.offsets == pytest.approx((0, end / FRAME_RATE), abs=0.1)
    assert found.log_ratio.sum() > 0.6 * synchrony(*clip()).log_ratio.sum()
    assert LAGS[found.lags.offset.argmax()] == pytest.approx(end, abs=2.5)


def test_silence_and_unreadable_lips_say_nothing():
    faces, mels, speech = clip()
    unread = replace(faces, lip_quality=0 * faces.lip_quality)
    for found in synchrony(faces, 0 * mels, 0 * speech), synchrony(unread, mels, speech):
        assert not found.log_ratio.any() and found.offsets is None


def test_still_lips_say_next_to_nothing():
    faces, mels, speech = clip()
    assert abs(by_track(faces, synchrony(replace(faces, lips=0 * faces.lips), mels, speech).log_ratio)).max() < 0.5


def test_loudness_does_not_matter():
    faces, mels, speech = clip()
    assert synchrony(faces, 100 * mels, speech).log_ratio == pytest.approx(synchrony(*clip()).log_ratio, abs=0.02)


def test_no_faces_one_frame_and_gaps():
    faces, mels, speech = clip()
    assert synchrony(faces[:0], mels, speech).offsets is None
    assert np.isfinite(synchrony(faces[faces.frame == 0], mels[:1], speech[:1]).log_ratio).all()
    assert synchrony(faces[faces.frame % 40 < 35], mels, speech).offsets == pytest.approx((0, 0), abs=0.041)
