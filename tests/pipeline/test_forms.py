"""However the demo clip is saved, `analyze` finds the same people, turns and places."""

import numpy as np
import pytest
from typer.testing import CliRunner

import talkspot
from support.agreement import Scene
from support.forms import FORMS, Saved, Source
from support.resaving import RATE, write, write_sound
from talkspot import TalkspotError, demo
from talkspot.cli import app

COSTLY = ["size_4k", "size_360p", "hdr_hlg", "hdr_pq"]
REFERENCES = ["clean", "mono"]
ODD_PATHS = [name for name in FORMS if name.startswith("odd_path")]


def small(seconds, folder):
    return Source(write(Source(demo.VIDEO, seconds), folder / "small.mov", size=(640, 360), sound_codec="pcm_f32le"))


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """All three speak in it."""
    return Scene(small(10.8, tmp_path_factory.mktemp("scene")), demo.TRUTH_RTTM, tmp_path_factory)


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    """The first turn, at full size."""
    return Scene(Source(demo.VIDEO, 3.2), demo.TRUTH_RTTM, tmp_path_factory)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `talkspot analyze` in the test's folder, and returns what it printed and saved."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        done = CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        (folder,) = tmp_path.glob("*.talkspot")
        return done, talkspot.load(folder)

    return run


@pytest.mark.parametrize("name", REFERENCES)
def test_what_the_forms_are_held_to_is_right(scene, name):
    answer = scene.reference(name)
    assert answer.pairing == {"P1": "P1", "P2": "P2", "P3": "P3"}
    assert answer.der < 0.08


@pytest.mark.parametrize("name", [name for name in FORMS if name not in [*COSTLY, *REFERENCES, *ODD_PATHS, "clipped"]])
def test_form_gives_the_clean_answer(scene, name, tmp_path):
    assert scene.differences(FORMS[name](scene.source, tmp_path)) == []


@pytest.mark.parametrize("name", COSTLY)
def test_form_that_is_slow_to_make_gives_the_clean_answer(opening, name, tmp_path):
    assert opening.differences(FORMS[name](opening.source, tmp_path)) == []


def test_clipped_sound_gives_the_clean_answer(tmp_path, tmp_path_factory):
    """On the whole clip. Clipping makes pauses shallower, and in the excerpt the loss of two is 6 points."""
    whole = Scene(small(None, tmp_path), demo.TRUTH_RTTM, tmp_path_factory)
    assert whole.differences(FORMS["clipped"](whole.source, tmp_path)) == []


def test_a_misread_would_be_noticed(scene, tmp_path):
    path = write(scene.source, tmp_path / "late.mp4", sound=np.roll(scene.source.sound, RATE, 1))
    found = " ".join(scene.differences(Saved(path)))
    assert "DER" in found or "people" in found
    assert "same place" in " ".join(scene.differences(Saved(scene.source.path, shift=(30, 0))))


def test_a_path_with_every_oddity_names_the_result(opening, command, tmp_path):
    name = '-i http:10:30 Ana\'s "final" 100%d [a]* 会議 مقابلة 🎤'
    write(opening.source, tmp_path / f"{name}.mp4")
    done, result = command("--", f"{name}.mp4")
    assert result.source.path == tmp_path / f"{name}.mp4"
    assert f"{name}.talkspot" in done.stdout
    assert result.turns == opening.reference("clean").result.turns


@pytest.mark.parametrize(("name", "options"), [("default_track_second", []), ("chosen_track", ["--audio-track", 1])])
def test_the_summary_says_which_sound_track_was_used(opening, command, tmp_path, name, options):
    done, result = command(FORMS[name](opening.source, tmp_path).path, *options)
    assert "Sound track 1 of 0 to 1 was used" in done.stdout
    assert result.turns == opening.reference("clean").result.turns


def test_every_microphone_feeds_the_signature_and_the_chosen_pair_gives_direction(scene, command, tmp_path):
    """The recorder started first. Its first two inputs hold one mix, and the room's pair comes after them."""
    left, right = np.pad(scene.source.sound, [(0, 0), (2 * RATE, 0)])
    write_sound(tmp_path / "mix.wav", np.array([left + right] * 2) / 2)
    write_sound(tmp_path / "left.wav", left[None])
    write_sound(tmp_path / "right.wav", right[None])
    options = [scene.source.path, "--audio-offset", -2, *(f"--audio={n}.wav" for n in ("mix", "left", "right"))]
    for pair, has_direction in (([], False), (["--channels", "2,3"], True)):
        _, result = command(*options, *pair)
        assert (result.source.channels, result.cues["signature"].used) == (4, True)
        assert result.cues["binaural"].used == has_direction
        assert np.mean((result.speaking >= 0.5) == (scene.reference("clean").result.speaking >= 0.5)) > 0.98
    with pytest.raises(TalkspotError, match="channels 2,4 are not two of its 4"):
        command(*options, "--channels", "2,4")


@pytest.mark.parametrize("name", ["mkv", "fragmented_mp4", "ts_starting_late"])
def test_a_truncated_file_gives_what_is_there_and_says_where_it_stopped(scene, command, tmp_path, name):
    path = FORMS[name](scene.source, tmp_path).path
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 5 + 1])
    done, result = command(path)
    (warning,) = result.warnings
    assert f"Warning: {warning}" in done.stderr
    assert float(warning.split("after ")[1].split()[0]) == pytest.approx(result.duration, abs=0.7)
    assert 3 < result.duration < 6
    assert result.turns[0].person == "P1"
    assert "cut short" in (tmp_path / "video.talkspot" / "report.html").read_text()


def test_analysing_again_keeps_a_corrected_result_and_says_so(opening, command, tmp_path):
    video = FORMS["clean"](opening.source, tmp_path).path
    command(video)
    CliRunner().invoke(app, ["rename", "video.talkspot", "P1=Ada"])
    done, result = command(video)
    assert "in the result folder as corrected-1.talkspot" in done.stderr
    assert (result.people[0].name, talkspot.load("video.talkspot/corrected-1.talkspot").people[0].name) == ("P1", "Ada")
    assert command(video)[0].stderr == ""
