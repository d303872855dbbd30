"""However a video is saved, the same pictures and sound come out, at the same times and places."""

import av
import numpy as np
import pytest

from support.forms import FORMS
from support.resaving import RATE, write, write_sound
from support.testcard import FPS, HEIGHT, PATCHES, SECONDS, WIDTH, Reading, chirps
from talkspot.media.decode import decode, pictures, sound
from talkspot.media.picture import Picture, Window
from talkspot.media.probe import probe


@pytest.mark.parametrize("name", FORMS)
def test_form_reads_like_its_source(name, short_card, tmp_path):
    saved = FORMS[name](short_card, tmp_path)
    recording = probe(saved.path, **saved.options)
    width, height = WIDTH * saved.scale, HEIGHT * saved.scale
    scene = Window(saved.shift[0] + width / 2, saved.shift[1] + height / 2, width, height)
    read = Reading(decode(recording, warn=pytest.fail), scene)

    assert (recording.width, recording.height) == (2 * scene.x, 2 * scene.y) == (read.last.width, read.last.height)
    retimed = name.startswith(("fps", "variable"))
    assert np.array(read.times) - saved.delay == pytest.approx(
        np.array(read.numbers) / FPS, abs=0.025 if retimed else 0.001
    )
    assert read.times[0] == pytest.approx(max(saved.delay, 0), abs=0.001)
    assert read.times[-1] > SECONDS + saved.delay - 0.1
    assert np.diff(read.times).max() < (0.13 if name == "dropped_frames" else 0.075 if retimed else 0.041)

    colours, grey = read.last.bgr(scene, (WIDTH, HEIGHT)), read.last.gray(scene, (WIDTH, HEIGHT))
    for (x, y), colour in PATCHES.items():
        assert colours[y, x].tolist() == pytest.approx(colour, abs=15 if name == "hdr_hlg" else 8)
        assert int(grey[y, x]) == pytest.approx(np.dot(colour, [0.114, 0.587, 0.299]), abs=8)
    everything = Window(scene.x, scene.y, recording.width, recording.height)
    small = read.last.whole_bgr(80)
    assert np.abs(small - read.last.bgr(everything, small.shape[1::-1]).astype(int)).mean() < 3

    assert len(read.sound) == recording.channels == len(saved.mix)
    assert read.sound.shape[1] / 16_000 == pytest.approx(SECONDS + saved.delay, abs=0.05)
    for start, stop in saved.silent:
        assert not read.sound[:, round((start + 0.03) * 16_000) : round((stop - 0.03) * 16_000)].any()
    # Where the card's tones would be out of step by even a tenth of a millisecond, the error is near 1.
    error = read.sound_error(0.62 + saved.delay, 0.7 + saved.delay, saved.delay, saved.mix)
    assert error < (0.75 if name == "clipped" else 0.25)
    if name not in ("sound_with_gaps", "clipped"):  # Matroska places sound after a gap only to the millisecond
        assert read.sound_error(2.0 + saved.delay, 2.3 + saved.delay, saved.delay, saved.mix) < 0.25


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.m4a", "aac")])
def test_a_file_with_no_picture_is_described_and_read(short_card, tmp_path, name, codec):
    recording = probe(write_sound(tmp_path / name, short_card.sound, codec=codec))
    assert (recording.has_picture, recording.channels) == (False, 2)
    assert recording.duration == pytest.approx(SECONDS, abs=0.05)
    read = Reading(decode(recording, warn=pytest.fail))
    assert read.times == list(pictures(recording)) == []
    assert read.sound_error(0.5, 2.3) < 0.25


def test_sound_after_a_gap_keeps_its_time(short_card, tmp_path):
    path = write(short_card, tmp_path / "gap.ts", spans=[(-1, 0.8), (1.3, 3)])
    read = Reading(sound(probe(path), warn=pytest.fail))
    assert read.sound_error(1.5, 2.3, delay=1024 / RATE) < 0.25


def test_stored_rate_gives_the_stored_samples(short_card):
    recording = probe(short_card.path)
    data = np.hstack([block.data for block in sound(recording, rate=recording.sample_rate)])
    assert np.array_equal(data, chirps(np.arange(round(SECONDS * RATE)) / RATE).astype(np.float32))


def test_many_microphones_keep_their_order(short_card, tmp_path):
    levels = np.arange(1, 14)[:, None] / 16
    files = [write_sound(tmp_path / "desk.wav", np.tile(levels[:12], RATE))]
    files.append(write_sound(tmp_path / "spare.wav", np.tile(levels[12:], 16_000), 8000))
    recording = probe(short_card.path, audio=files)
    read = Reading(decode(recording, warn=pytest.fail))
    assert (recording.channels, recording.sample_rate, read.sound.shape) == (13, RATE, (13, SECONDS * 16_000))
    assert read.sound[:, 8000] == pytest.approx(levels[:, 0], abs=0.001)
    assert read.sound[:, 24_000] == pytest.approx([0] * 12 + [13 / 16], abs=0.001)


def test_sound_stored_before_all_pictures_comes_out_among_them(long_card):
    """The card is written that way."""
    heard = 0.0
    for item in decode(probe(long_card.path)):
        if isinstance(item, Picture):
            assert item.time <= heard < item.time + 0.3
        else:
            heard = item.stop / 16_000


def test_silence_follows_sound_that_ends_early(short_card, tmp_path):
    read = Reading(decode(probe(write(short_card, tmp_path / "video.mp4", spans=[(-1, 1)])), warn=pytest.fail))
    assert read.sound.shape == (2, SECONDS * 16_000)
    assert not read.sound[:, 18_000:].any()


def test_video_copied_out_of_an_avi_keeps_its_order(short_card, tmp_path):
    avi = FORMS["avi_h264"](short_card, tmp_path).path
    with av.open(str(avi)) as source, av.open(str(tmp_path / "copy.mov"), "w") as copy:
        streams = [copy.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            if packet.size:
                packet.pts, packet.stream = packet.dts, streams[packet.stream.index]
                copy.mux(packet)
    read = Reading(pictures(probe(tmp_path / "copy.mov"), warn=pytest.fail))
    assert read.numbers[-50:] == list(range(10, 60))
    assert read.times[-50:] == pytest.approx(np.arange(10, 60) / FPS)


def test_threads_change_nothing(short_card, tmp_path):
    recording = probe(FORMS["avi_h264"](short_card, tmp_path).path)
    one, three = (Reading(pictures(recording, threads=threads, warn=pytest.fail)) for threads in (1, 3))
    assert (one.times, one.numbers) == (three.times, three.numbers)
