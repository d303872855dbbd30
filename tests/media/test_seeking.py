"""A part of a recording holds exactly what a full pass holds there."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.forms import FORMS
from support.looping import looped
from support.resaving import Source, write
from support.testcard import Reading
from talkspot.media.decode import decode, pictures, sound
from talkspot.media.decoders import PictureDecoder
from talkspot.media.packets import Demuxer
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


@pytest.fixture(scope="module")
def minute(long_card, tmp_path_factory):
    folder = tmp_path_factory.mktemp("minute")
    return Source(looped(write(long_card, folder / "card.mp4"), 60, folder))


def assert_late_part_is_right(recording, start):
    """Returns how many packets it took."""
    full, read, packets = Reading(decode(recording, warn=lambda _: None)), [], Demuxer.__iter__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Demuxer, "__iter__", lambda self: (read.append(p) or p for p in packets(self)))
        part = {"start": start, "end": start + 1, "warn": pytest.fail}
        shown, heard = list(pictures(recording, **part)), list(sound(recording, exact=False, **part))
    part = Reading([*heard, *shown], first_sample=start * 16_000)
    expected = [pair for pair in zip(full.times, full.numbers, strict=True) if start <= pair[0] < start + 1]
    assert len(expected) == 25 and list(zip(part.times, part.numbers, strict=True)) == expected
    near = (full.sound[:, start * 16_000 + lag :][:, :16_000] for lag in range(-16, 17))  # a millisecond
    assert min((part.sound - samples).std() for samples in near) < 0.3 * part.sound.std()
    return len(read)


@pytest.mark.parametrize("name", ["video.ts", "video.avi", "video.mkv"])
def test_a_late_part_is_found_without_reading_what_lies_before(minute, tmp_path, name):
    path = write(minute, tmp_path / name, sound_codec="libmp3lame" if name == "video.avi" else "aac")
    assert assert_late_part_is_right(probe(path), 57) < 60 * 25


def test_a_late_part_of_a_capture_whose_clock_restarts_is_the_right_one(minute, long_card, tmp_path):
    parts = (write(source, tmp_path / "part.ts").read_bytes() for source in (long_card, minute))
    (path := tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert_late_part_is_right(probe(path), 57)
