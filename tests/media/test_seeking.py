"""A part of a recording holds exactly what a full pass holds there."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.forms import FORMS
from support.testcard import Reading
from talkspot.media.decode import decode
from talkspot.media.decoders import PictureDecoder
from talkspot.media.probe import probe

NAMES = [
    *("clean", "rate_44k", "variable_rate", "edit_list", "fragmented_mp4", "mkv_starting_late", "sound_with_gaps"),
    *("webm_without_duration", "avi", "avi_h264", "ts_clock_restarts", "recorder_started_first", "file_per_microphone"),
]


@pytest.fixture(scope="module", params=NAMES)
def whole(request, long_card, tmp_path_factory):
    saved = FORMS[request.param](long_card, tmp_path_factory.mktemp("form"))
    recording = probe(saved.path, **saved.options)
    return recording, Reading(decode(recording))


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(start=st.floats(0, 6), length=st.floats(0.05, 1))
@example(start=5.0, length=1.0)
def test_part_equals_full_pass(whole, start, length):
    recording, full = whole
    first, stop = round(start * 16_000), round((start + length) * 16_000)
    part = Reading(decode(recording, start=start, end=start + length, warn=pytest.fail), first_sample=first)
    expected = [shown for shown in zip(full.times, full.numbers, strict=True) if start <= shown[0] < start + length]
    assert list(zip(part.times, part.numbers, strict=True)) == expected
    np.testing.assert_allclose(part.sound, full.sound[:, first:stop], atol=1e-6)


def test_start_beyond_the_end_gives_nothing(whole):
    assert not list(decode(whole[0], start=20, warn=pytest.fail))


def test_pictures_far_before_the_start_are_not_decoded(whole, monkeypatch):
    fed, feed = [], PictureDecoder.feed
    monkeypatch.setattr(PictureDecoder, "feed", lambda self, packet: fed.append(packet) or feed(self, packet))
    assert Reading(decode(whole[0], start=6.5, end=7), first_sample=104_000).times
    assert len(fed) < len(whole[1].times) / 2
