import shutil
import signal
from dataclasses import replace
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from support import builders
from support.resaving import add_sound, encode_sound
from support.rooms import decibels, heard, span, voice
from talkspot import analyze, load, reassign, rename, save
from talkspot.cli import app
from talkspot.errors import TalkspotError
from talkspot.media.probe import probe
from talkspot.pipeline import separate as pipeline
from talkspot.pipeline.separate import separate
from talkspot.render import render

pytestmark = pytest.mark.usefixtures("own_cache")

RATE, SECONDS = 22_050, 8
TURNS = [(0.4, 4.4)], [(3.4, 7.6)]


def film(path, sound):
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", 1, width=64, height=48)
        container.mux(list(encode_sound(add_sound(container, sound, RATE, "pcm_f32le"), sound)))
        for _ in range(SECONDS):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8))))
        container.mux(video.encode(None))
    return probe(path)


def analysed(tmp_path, channels=2):
    """Two speakers, one of them unseen, and a listener. The sound passes full scale."""
    dry = (voice(turns, SECONDS, pitch=pitch, rate=RATE) for turns, pitch in zip(TURNS, (120, 210), strict=True))
    true = 10 * np.array([heard(sound, seat, channels, RATE) for seat, sound in enumerate(dry)])
    result = builders.result(
        builders.person("P1", TURNS[0], name="../Ada", present=(0, SECONDS)),
        builders.person("P2", present=(0, SECONDS)),
        builders.person("P3", TURNS[1], present=TURNS[1][0], box=None),
        source=film(tmp_path / "talk.mov", true.sum(0)),
    )
    save(result, tmp_path / "out")
    return SimpleNamespace(true=true, result=result, folder=tmp_path / "out", video=tmp_path / "talk.mov")


@pytest.fixture
def talk(tmp_path):
    return analysed(tmp_path)


def read(path):
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    assert rate == RATE
    return samples.T


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("channels", [1, 2, 6])
def test_the_command_writes_voices_that_sum_to_the_source(tmp_path, channels):
    talk = analysed(tmp_path, channels)
    run = CliRunner().invoke(app, ["separate", str(talk.folder)])
    assert run.exit_code == 0
    paths = run.stdout.splitlines()
    assert sorted(paths[:2]) == sorted(map(str, (talk.folder / "voices").iterdir()))
    assert paths[1:] == [str(talk.folder / "voices" / "P3.wav"), str(talk.folder / "background.wav")]
    found = np.array([read(path) for path in paths])
    assert np.abs(found).max() > 1
    np.testing.assert_allclose(found.sum(0), talk.true.sum(0), atol=1e-5)
    assert min(map(decibels, talk.true, found)) > 8


def test_a_result_of_part_of_the_source_gives_files_of_all_of_it(talk, tmp_path):
    part = replace(talk.result, frames=range(125, 190), people=(builders.person("P1", [(5, 7.6)], present=(5, 7.6)),))
    found = read(separate(part, tmp_path / "elsewhere")["P1"])
    assert not span(found, 0, 4.6, RATE).any()
    assert decibels(span(talk.true[1], 5, 8, RATE), span(found, 5, 8, RATE)) > 25
    np.testing.assert_allclose(found + read(tmp_path / "elsewhere" / "background.wav"), talk.true.sum(0), atol=1e-5)
    with pytest.raises(TalkspotError, match="name a folder"):
        separate(part)


def test_where_nobody_speaks_all_is_background(talk):
    assert separate(replace(talk.result, people=()), talk.folder) == {}
    np.testing.assert_array_equal(read(talk.folder / "background.wav"), talk.true.sum(0))


def test_files_too_large_for_wav_are_rf64(talk, monkeypatch):
    assert soundfile.info(separate(talk.folder)["P3"]).format == "WAV"
    monkeypatch.setattr(pipeline, "LARGEST_WAV", talk.true[0].nbytes - 1)
    info = soundfile.info(separate(talk.folder)["P3"])
    assert (info.format, info.frames) == ("RF64", SECONDS * RATE)


def test_a_moved_source_needs_naming_and_a_changed_one_is_refused(talk):
    moved = talk.video.rename(talk.video.with_name("moved.mov"))
    with pytest.raises(TalkspotError, match="--video"):
        separate(talk.folder)
    film(talk.video, talk.true[0])
    with pytest.raises(TalkspotError, match="has changed"):
        separate(talk.folder)
    assert not (talk.folder / "voices").exists()
    assert CliRunner().invoke(app, ["separate", str(talk.folder), "--video", str(moved), "--rank-one"]).exit_code == 0
    assert decibels(talk.true[1], read(talk.folder / "voices" / "P3.wav")) > 8


def test_an_interruption_leaves_earlier_voices_whole_and_a_killed_run_is_cleared_up(talk):
    separate(talk.folder, rank_one=True)
    before = contents(talk.folder)
    (talk.folder / "voices" / ".partial-0123abcd.wav").write_bytes(b"RIFF")

    def interrupt(stage, done, total):
        if done:
            assert before.items() <= contents(talk.folder).items()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        separate(talk.folder, progress=interrupt)
    assert contents(talk.folder) == before


def test_too_little_room_is_refused_at_once(talk, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2e6))
    with pytest.raises(TalkspotError, match="need 4 MB, and 2 MB are free"):
        separate(talk.folder)


def test_a_write_that_fails_half_way_leaves_earlier_voices_whole(talk):
    resource = pytest.importorskip("resource")
    separate(talk.folder)
    before, limits = contents(talk.folder), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(TalkspotError, match="cannot be written"):
            separate(talk.folder)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert contents(talk.folder) == before


def test_a_voice_that_the_user_changed_is_never_lost(talk):
    voice = separate(talk.folder)["P3"]
    soundfile.write(voice, read(voice).T / 2, RATE, "FLOAT")
    mine = voice.read_bytes()
    with pytest.raises(TalkspotError, match=r"P3\.wav.*--force"):
        separate(talk.folder)
    save(reassign(talk.result, "P3", "P2", 7, 8), talk.folder)
    assert (talk.folder / "earlier-1.talkspot" / "voices" / "P3.wav").read_bytes() == mine
    assert not voice.exists()


def test_a_kept_result_has_its_voices(talk):
    save(rename(talk.result, {"P3": "Cy"}), talk.folder)
    voice = separate(talk.folder)["Cy"].read_bytes()
    save(talk.result, talk.folder)
    kept = talk.folder / "corrected-1.talkspot"
    assert (kept / "voices" / "Cy.wav").read_bytes() == voice == (talk.folder / "voices" / "P3.wav").read_bytes()
    assert (kept / "background.wav").exists()


def test_voices_without_a_record_as_from_0_1_0_are_replaced(talk):
    separate(talk.folder)
    (talk.folder / ".written").unlink()
    before = separate(talk.folder, rank_one=True)["P3"]
    save(reassign(talk.result, "P3", "P2", 7, 8), talk.folder)
    assert not before.exists() and not list(talk.folder.glob("*.talkspot"))


def test_an_analysis_does_not_delete_the_voice_that_it_was_given(talk):
    voice = separate(talk.folder)["P3"]
    before = contents(talk.folder)
    with pytest.raises(TalkspotError, match="is an input"):
        analyze(talk.video, talk.folder, audio=voice, force=True)
    assert contents(talk.folder) == before


@pytest.mark.parametrize("channels", [1, 2])
def test_a_changed_sound_file_is_refused(talk, tmp_path, channels):
    soundfile.write(sound := tmp_path / "mic.wav", talk.true[0].T / 10, RATE)
    result = analyze(talk.video, talk.folder, audio=sound, end=1)
    soundfile.write(sound, talk.true[1, :channels].T / 10, RATE)
    # 0.1.0 stored no fingerprints, so only another format shows.
    for known in [load(talk.folder), replace(result, audio_fingerprints=())][: 3 - channels]:
        for use in (separate, render):
            with pytest.raises(TalkspotError, match=r"mic\.wav: .*has changed"):
                use(known, tmp_path / "new.mp4")
