"""What cannot be used is refused in one line, and what is damaged is never passed off as whole."""

import os
import re
import socket
from contextlib import suppress

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.resaving import RATE, write, write_sound
from support.testcard import FPS, Reading, card
from talkspot.errors import TalkspotError
from talkspot.media.decode import decode, sound
from talkspot.media.probe import fingerprint, probe


def refusal(named, path=None, **options):
    with pytest.raises(TalkspotError) as caught:
        probe(path or named, **options)
    name, _, cause = str(caught.value).partition(": ")
    assert name == str(named)
    assert "\n" not in cause
    return cause


def test_what_is_no_video_is_named_for_what_it_is(short_card, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "page.mp4").write_text("<html>Not found</html>\n" * 50)
    (tmp_path / "notes.txt").write_text("Minutes of the meeting\n" * 50)
    av.VideoFrame.from_ndarray(card(0), "bgr24").save(tmp_path / "still.png")
    whole = write(short_card, tmp_path / "whole.mp4").read_bytes()
    (tmp_path / "unfinished.mp4").write_bytes(whole[: len(whole) // 2])
    os.mkfifo(tmp_path / "pipe")
    assert refusal(tmp_path / "missing.mp4") == "no such file"
    assert refusal(tmp_path / "empty.mp4") == "is empty"
    assert "folder" in refusal(tmp_path)
    assert "pipe" in refusal(tmp_path / "pipe")
    assert "not a video" in refusal(tmp_path / "page.mp4")
    assert "not a video" in refusal(tmp_path / "notes.txt")
    assert "still image" in refusal(tmp_path / "still.png")
    assert "unfinished" in refusal(tmp_path / "unfinished.mp4")
    assert refusal(write(short_card, tmp_path / "mute.mp4", sound=[])) == "has no sound"


def test_sound_options_are_checked(short_card, tmp_path):
    video, wave = short_card.path, write_sound(tmp_path / "talk.wav", short_card.sound)
    mute = write(short_card, tmp_path / "mute.mp4", sound=[])
    assert "no sound track 1" in refusal(video, audio_track=1)
    assert "no sound track -1" in refusal(video, audio_track=-1)
    assert "not both" in refusal(video, audio=[wave], audio_track=0)
    assert "needs a sound file" in refusal(video, audio_offset=1.0)
    assert refusal(tmp_path / "missing.wav", video, audio=[tmp_path / "missing.wav"]) == "no such file"
    assert refusal(mute, video, audio=[mute]) == "has no sound"
    for offset in (3.0, -3.0, float("nan")):
        assert "none of it falls within" in refusal(wave, video, audio=[wave], audio_offset=offset)


def test_limits(short_card, tmp_path):
    wide = write(short_card, tmp_path / "wide.mp4", size=(8200, 16), times=[0.0])
    assert refusal(wide) == "the picture is 8200x16; the limit is 8192 pixels a side"
    slow = write(short_card, tmp_path / "slow.mkv", times=[0.0, 25 * 3600.0])
    assert refusal(slow) == "lasts 25.0 hours; the limit is 24"
    many = write_sound(tmp_path / "many.wav", np.zeros((17, RATE)))
    assert "34 channels" in refusal(many, short_card.path, audio=[many, many])


PLAYLISTS = {
    "list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nhttp://127.0.0.1:{port}/1.ts\n#EXT-X-ENDLIST\n",
    "list.mp4": "ffconcat version 1.0\nfile http://127.0.0.1:{port}/1.ts\n",
}


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_path_never_reaches_the_network(name, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        (tmp_path / name).write_text(PLAYLISTS[name].format(port=port))
        assert "playlist" in refusal(tmp_path / name)
        with pytest.raises(TalkspotError, match="no such file"):
            probe(f"http://127.0.0.1:{port}/1.ts")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_relative_names_that_look_like_options_or_protocols(short_card, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("-", "pipe:0", "concat:a|b", "data:x"):
        (tmp_path / name).write_bytes(short_card.path.read_bytes())
        assert probe(name).path == tmp_path / name


def test_title_in_an_old_encoding_is_no_obstacle(short_card, tmp_path):
    path = write(
        short_card, tmp_path / "video.mkv", extras=lambda container, _: container.metadata.update(title="Caf?!")
    )
    path.write_bytes(path.read_bytes().replace(b"Caf?!", "Café!".encode("latin-1")))
    assert probe(path).width == 160


def test_fingerprint_follows_the_content(tmp_path):
    content = bytearray(np.random.default_rng(0).bytes(300_000))
    prints = set()
    for position in (0, 70_000, 150_000, 299_999):
        content[position] ^= 1
        (tmp_path / "a").write_bytes(content)
        prints.add(fingerprint(tmp_path / "a"))
    assert len(prints) == 4
    assert fingerprint((tmp_path / "a").rename(tmp_path / "b")) in prints


CONTAINERS = {
    "video.mp4": {"options": {"movflags": "faststart"}},
    "fragments.mp4": {"options": {"movflags": "frag_keyframe+empty_moov+delay_moov"}},
    "video.mkv": {},
    "video.webm": {"codec": "libvpx", "sound_codec": "libopus", "options": {"live": "1", "cluster_time_limit": "1000"}},
    "video.avi": {"codec": "mpeg4", "sound_codec": "libmp3lame"},
    "video.ts": {},
    "video.flv": {},
    "video.wmv": {"codec": "wmv2", "sound_codec": "wmav2"},
}


@pytest.fixture(scope="module", params=CONTAINERS)
def whole(request, long_card, tmp_path_factory):
    return write(long_card, tmp_path_factory.mktemp("whole") / request.param, **CONTAINERS[request.param])


def read_changed(whole, content):
    path = whole.with_stem("changed")
    path.write_bytes(content)
    warnings = []
    read = Reading(decode(probe(path), warn=warnings.append))
    assert all(warning.startswith(f"{path}: ") for warning in warnings)
    return read, [warning.removeprefix(f"{path}: ") for warning in warnings]


def test_whole_file_raises_no_alarm(whole):
    read, warnings = read_changed(whole, whole.read_bytes())
    assert (read.numbers, warnings) == (list(range(8 * FPS)), [])


@pytest.mark.parametrize("share", [0.6, 0.96])
def test_truncated_file_says_where_it_stopped(whole, share):
    content = whole.read_bytes()
    read, warnings = read_changed(whole, content[: int(share * len(content))])
    (warning,) = warnings
    assert read.numbers[:100] == list(range(100))
    assert float(re.match(r"cut short or unreadable after (\S+) s", warning)[1]) == pytest.approx(read.times[-1], abs=1)


def test_unfinished_download_is_noticed(whole):
    """It has its full size, and zeros for what has not come."""
    content = whole.read_bytes()
    read, warnings = read_changed(whole, content[: len(content) * 7 // 10].ljust(len(content), b"\0"))
    assert read.numbers[:100] == list(range(100))
    assert float(re.search(r"\d+\.\d", warnings[0])[0]) == pytest.approx(read.times[-1], abs=1)


def test_damage_in_the_middle_is_placed_and_what_follows_keeps_its_time(whole):
    content = bytearray(whole.read_bytes())
    start, stop = len(content) * 40 // 100, len(content) * 45 // 100
    content[start:stop] = bytes(stop - start)
    read, (warning,) = read_changed(whole, content)
    assert float(re.search(r"\d+\.\d", warning)[0]) == pytest.approx(3.2, abs=0.8)
    if "cut short" not in warning:
        assert read.times[-20:] == pytest.approx(np.arange(180, 200) / FPS, abs=0.05)
        assert read.numbers[-20:] == list(range(180, 200))


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 2**32), faults=st.integers(1, 60))
def test_random_damage_gives_a_reading_or_a_refusal(whole, seed, faults):
    content, random = np.frombuffer(whole.read_bytes(), np.uint8).copy(), np.random.default_rng(seed)
    content[(random.random(faults) ** 3 * len(content)).astype(int)] = random.integers(0, 256, faults)
    with suppress(TalkspotError):
        read, _ = read_changed(whole, content.tobytes())
        assert np.isfinite(read.sound).all()


def test_truncated_sound_file_is_named(short_card, tmp_path):
    wave = write_sound(tmp_path / "talk.wav", short_card.sound)
    wave.write_bytes(wave.read_bytes()[: 4 * RATE])
    warnings = []
    list(sound(probe(short_card.path, audio=[wave]), warn=warnings.append))
    assert warnings == [f"{wave}: cut short or unreadable after 1.0 s; only the part before that was read"]


def test_samples_that_are_not_numbers_do_not_spread(short_card, tmp_path):
    data = short_card.sound.copy()
    data[:, 1000], data[:, 2000] = np.nan, np.inf
    read = Reading(sound(probe(short_card.path, audio=[write_sound(tmp_path / "a.wav", data, codec="pcm_f32le")])))
    assert np.isfinite(read.sound).all()


def test_leap_of_the_clock_is_closed_and_told(short_card, tmp_path):
    parts = [write(short_card, tmp_path / f"{delay}.ts", delay=delay).read_bytes() for delay in (10, 500)]
    read, (warning,) = read_changed(tmp_path / "joined.ts", b"".join(parts))
    assert "leap 488 s ahead at 2.3 s" in warning
    assert read.numbers == [*range(60), *range(60)]
    assert read.times[-1] == pytest.approx(4.8, abs=0.05)


def test_programme_whose_streams_are_renumbered_is_read_on(long_card, tmp_path):
    parts = [
        write(long_card, tmp_path / f"{number}.ts", options={"mpegts_start_pid": number}).read_bytes()
        for number in ("256", "512")
    ]
    read, warnings = read_changed(tmp_path / "joined.ts", b"".join(parts))
    assert (read.numbers[:190], read.numbers[-190:], warnings) == (list(range(190)), list(range(10, 200)), [])
