"""Live sources give what the same file gives. Every stream here is served by the test itself, on loopback."""

import errno
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from support.resaving import RATE, write
from support.rtsp import PICTURE_AND_SOUND, rtsp_camera
from support.testcard import FPS, HEIGHT, SKIN, WIDTH, Reading, card, chirps
from talkspot.errors import TalkspotError
from talkspot.media.decode import decode
from talkspot.media.feed import Feed
from talkspot.media.live import sources
from talkspot.media.live.reader import open_live
from talkspot.media.picture import Picture
from talkspot.media.probe import probe

PATIENCE = 30  # seconds; only a failing test waits this long
STREAMS = {
    "video.ts": {},
    "video.flv": {},
    "video.mkv": {"options": {"live": "1"}},
    "video.mp4": {"options": {"movflags": "frag_keyframe+empty_moov+delay_moov"}},
}


@pytest.fixture(scope="module")
def capture(long_card, tmp_path_factory):
    return write(long_card, tmp_path_factory.mktemp("live") / "video.ts")


@contextmanager
def serving(send):
    """The address of a server that calls `send(connection)` for its one client."""

    def serve():
        with suppress(OSError), listener.accept()[0] as connection:
            send(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"tcp://127.0.0.1:{listener.getsockname()[1]}"


def assert_like_the_file(read, path):
    stored = Reading(decode(probe(path)))
    assert (read.times, read.numbers) == (stored.times, stored.numbers)
    assert np.array_equal(read.sound, stored.sound[:, : read.sound.shape[1]])
    assert read.sound.shape[1] > stored.sound.shape[1] - 640


@pytest.mark.parametrize("name", STREAMS)
def test_stream_reads_like_the_file(name, short_card, tmp_path):
    path = write(short_card, tmp_path / name, **STREAMS[name])
    with serving(lambda client: client.sendall(path.read_bytes())) as url, open_live(url, warn=pytest.fail) as live:
        assert_like_the_file(Reading(live), path)
    recording = live.recording
    assert (recording.width, recording.height, recording.channels, recording.duration) == (WIDTH, HEIGHT, 2, None)
    assert not live.is_file


@pytest.mark.parametrize("name", ["radio.mp3", "radio.wav", "radio.ogg"])
def test_a_stream_need_have_no_picture(name, short_card, tmp_path):
    soundfile.write(path := tmp_path / name, short_card.sound.T, RATE)
    with serving(lambda client: client.sendall(path.read_bytes())) as url, open_live(url, warn=pytest.fail) as live:
        heard = np.hstack([block.data for block in live])
    assert (live.recording.has_picture, live.recording.channels) == (False, 2)
    stored = np.hstack([block.data for block in decode(probe(path))])
    assert np.allclose(heard[:, : stored.shape[1] - 640], stored[:, :-640], atol=1e-4)
    with (
        serving(lambda client: client.sendall(path.read_bytes())) as url,
        pytest.raises(TalkspotError, match="has no picture"),
        open_live(url, needs_picture=True),
    ):
        pass


def test_file_and_named_pipe(capture, tmp_path):
    with open_live(capture) as live:
        assert live.is_file
        assert_like_the_file(Reading(live), capture)
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[capture.read_bytes()], daemon=True).start()
    with open_live(pipe, warn=pytest.fail) as live:
        assert_like_the_file(Reading(live), capture)


def test_nothing_waits_for_data_that_is_not_needed_yet(capture):
    """The server sends each second only when all but the last 0.7 s of the earlier ones have come out."""
    content, reached, progress = capture.read_bytes(), {"picture": 0.0, "sound": 0.0}, threading.Condition()
    step, kept_up = len(content) // 8 + 1, []

    def send(client):
        for second in range(1, 9):
            client.sendall(content[(second - 1) * step : second * step])
            with progress:
                kept_up.append(progress.wait_for(lambda due=second - 0.7: min(reached.values()) > due, PATIENCE / 8))

    with serving(send) as url, open_live(url, warn=pytest.fail) as live:
        for item in live:
            with progress:
                reached |= {"picture": item.time} if isinstance(item, Picture) else {"sound": item.stop / 16_000}
                progress.notify()
    assert kept_up == [True] * 8


def test_dead_stream_ends_with_a_warning(capture):
    content, warnings = capture.read_bytes(), []

    def send(client):
        client.sendall(content[: len(content) // 376 * 188])
        client.recv(1)

    with serving(send) as url, open_live(url, timeout=1, warn=warnings.append) as live:
        assert Reading(live).times[-1] == pytest.approx(4, abs=0.3)
    (warning,) = warnings
    assert warning.startswith(f"{url}: cut short or unreadable after ")


def test_an_rtsp_camera_is_read_where_udp_is_blocked(capture):
    warnings = []
    with rtsp_camera(capture.read_bytes()) as url, open_live(url, timeout=1, warn=warnings.append) as live:
        assert Reading(live).numbers[:190] == list(range(190))
    assert len(warnings) == 1


def test_an_rtsp_camera_that_sends_nothing_is_given_up_after_one_wait():
    """A second wait would end in FFmpeg's own timeout, with a warning and another message."""
    with (
        rtsp_camera(b"", PICTURE_AND_SOUND) as url,
        pytest.raises(TalkspotError, match="sent nothing for 2 s"),
        open_live(url, timeout=2, warn=pytest.fail),
    ):
        pass


def test_a_protocol_that_pyav_lacks_is_named_with_a_way_round():
    with pytest.raises(TalkspotError, match=r"lacks that protocol.*talkspot live -"), open_live("none://127.0.0.1"):
        pass


class Hesitant:
    """A container that answers EAGAIN before each packet, as a camera on macOS does, and for ever after the last."""

    def __init__(self, container):
        self.container, self.packets = container, (packet for packet in container.demux() if packet.size)
        self.ready = False

    def __getattr__(self, name):
        return getattr(self.container, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.container.close()

    def demux(self):
        self.ready = not self.ready
        if not self.ready and (packet := next(self.packets, None)) is not None:
            yield packet
        av.error.err_check(-errno.EAGAIN)


def test_a_source_with_nothing_yet_is_asked_again_until_it_counts_as_dead(short_card, tmp_path, monkeypatch):
    path, warnings, real_open = write(short_card, tmp_path / "video.ts"), [], av.open
    with serving(lambda client: client.sendall(path.read_bytes())) as url, monkeypatch.context() as patch:
        patch.setattr(av, "open", lambda *given, **named: Hesitant(real_open(*given, **named)))
        with open_live(url, timeout=1, warn=warnings.append) as live:
            read = Reading(live)
    assert_like_the_file(read, path)
    assert len(warnings) == 1


@pytest.mark.skipif(not Path("/usr/share/alsa/alsa.conf").exists(), reason="needs ALSA's configuration")
def test_alsa_opens_a_microphone_with_no_setting_from_the_user():
    script = """
from talkspot.media.live.sources import live_sources
with live_sources("camera", "null")[1].open() as microphone:
    print(next(microphone.demux()).stream.type)
"""
    env = {name: value for name, value in os.environ.items() if not name.startswith("ALSA_")}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout.strip() == "audio", done.stderr


def test_sound_that_stops_does_not_hold_up_the_pictures(long_card, tmp_path):
    path, heard = write(long_card, tmp_path / "video.ts", spans=[(-1, 1)]), 0.0
    with serving(lambda client: client.sendall(path.read_bytes())) as url, open_live(url) as live:
        for item in live:
            if isinstance(item, Picture):
                assert heard > item.time - 2.2
            else:
                heard = item.stop / 16_000
    assert heard > 5


def test_refusals_keep_an_address_s_secrets(short_card, tmp_path):
    with serving(lambda client: client.sendall(b"HTTP/1.1 404 Not Found\r\n\r\n") or client.recv(4096)) as url:
        host = url.removeprefix("tcp://")
        with pytest.raises(TalkspotError) as caught, open_live(f"http://ana:secret@{host}/live?key=secret"):
            pass
    assert str(caught.value).startswith(f"http://{host}: cannot be opened: ")
    assert "secret" not in str(caught.value)
    mute = write(short_card, tmp_path / "mute.ts", sound=[]).read_bytes()
    with (
        serving(lambda client: client.sendall(mute)) as url,
        pytest.raises(TalkspotError, match="has no sound"),
        open_live(url),
    ):
        pass


def test_standard_input_is_read_and_ctrl_c_ends_the_wait(capture):
    script = """
import signal
from talkspot.media.live.reader import open_live
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with open_live("-") as live:
        for item in live:
            if 7 < getattr(item, "time", 0) < 7.04:
                print(live.recording.width, flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(capture.read_bytes())
        process.stdin.flush()
        assert int(process.stdout.readline()) == WIDTH
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 0
        assert process.stdout.read().strip() == b"interrupted"


def test_camera_and_microphone_are_put_on_one_clock(monkeypatch):
    """FFmpeg's signal generators stand in for devices, with clocks a day apart."""
    camera = sources.Device("lavfi", "testsrc=size={}:rate=25,realtime,setpts=PTS+86400/TB", None)
    microphone = sources.Device("lavfi", "sine={}:r=44100,arealtime", "440")
    monkeypatch.setitem(sources.DEVICES, sys.platform, (camera, microphone))
    seen, heard = 0.0, []
    with open_live("camera:64x48", warn=pytest.fail) as live:
        assert (live.recording.width, live.recording.channels, live.recording.sample_rate) == (64, 1, 44_100)
        for item in live:
            if isinstance(item, Picture):
                seen = item.time
            else:
                heard.append(item)
            if seen > 0.5 and heard and heard[-1].data.any():
                break
    assert heard[0].start == 0
    assert abs(seen - heard[-1].stop / 16_000) < PATIENCE


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100, RATE])
def test_feed_puts_the_callers_arrays_on_the_clock(rate):
    feed, epoch, items = Feed(WIDTH, HEIGHT, rate, 2, order="rgb"), 1.8e9, []
    data, step = (32_768 * chirps(np.arange(2 * rate) / rate)).astype(np.int16), rate // FPS
    for index in range(2 * FPS):
        image = card(index)
        items.append(feed.picture(image[..., ::-1], epoch + index / FPS))
        image[:] = 0
        if not 20 <= index < 25:
            items += feed.samples(data[:, index * step : (index + 1) * step], epoch + index / FPS)
    read = Reading(items + feed.finish())
    assert read.numbers == list(range(2 * FPS))
    assert read.times == pytest.approx(np.arange(2 * FPS) / FPS, abs=1e-6)
    assert read.last.whole_bgr()[40, 40].tolist() == pytest.approx(SKIN, abs=3)
    assert read.sound.shape == (2, 32_000)
    assert read.sound_error(0.1, 0.7) < 0.01
    assert read.sound_error(1.1, 1.9) < 0.01
    assert not read.sound[:, 13_000:15_800].any()


def test_feed_takes_samples_either_way_round_also_where_a_block_is_square():
    data = np.random.default_rng(0).uniform(-1, 1, (2, 4000)).astype(np.float32)
    for turn in (np.asarray, np.transpose):
        feed = Feed(WIDTH, HEIGHT, 16_000, 2)
        blocks = [block for part in np.split(data, [100, 102, 102, 103], axis=1) for block in feed.samples(turn(part))]
        np.testing.assert_array_equal(np.hstack([block.data for block in blocks + feed.finish()]), data)


def test_feed_refuses_what_it_would_misread():
    feed = Feed(WIDTH, HEIGHT, RATE, 2)
    assert feed.picture(card(0)[..., 0], 5.0).whole_gray(WIDTH)[40, 40].item() == pytest.approx(SKIN[0], abs=1)
    for mistake, cause in [
        (lambda: feed.picture(card(0) / 255, 6.0), "uint8"),
        (lambda: feed.picture(card(0), 5.0), "in order"),
        (lambda: feed.picture(card(0), 5000.0), "give seconds"),
        (lambda: feed.picture(card(0), float("nan")), "give seconds"),
        (lambda: feed.samples(np.zeros((480, 3))), r"shape \(n, 2\) or \(2, n\)"),
    ]:
        with pytest.raises(TalkspotError, match=cause):
            mistake()
