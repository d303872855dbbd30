"""Recognition with Whisper tiny, on the demo's first two lines."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

import talkspot
from support import builders
from support.processes import TALKSPOT
from support.resaving import RATE, Source
from talkspot import TalkspotError, demo
from talkspot.cli import app
from talkspot.media.probe import probe
from talkspot.media.samples import Samples
from talkspot.models.whisper import model_folder
from talkspot.progress import silent
from talkspot.transcript import attributed
from talkspot.transcript.passages import passages


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """The first line, 4 s of silence, and the second line."""
    path, lines = tmp_path_factory.mktemp("sound") / "talk.flac", Source(demo.VIDEO, 7).sound.mean(0)
    soundfile.write(path, np.insert(lines, round(3.2 * RATE), np.zeros(4 * RATE)), RATE)
    return path


@pytest.fixture
def folder(sound, tmp_path):
    turns = [(0.5, 3.0)], [(7.4, 10.7)]
    people = (builders.person(f"P{n}", own, present=(0, 11), box=None) for n, own in enumerate(turns, 1))
    talkspot.save(builders.result(*people, source=probe(sound)), tmp_path / "talk")
    return tmp_path / "talk"


def assert_heard(result):
    first, second = attributed(result)
    assert "laptop" in first.text and "voices" in second.text and first.speaker != second.speaker
    np.testing.assert_allclose([first.start, first.end, second.start, second.end], [0.5, 3, 7.4, 10.7], atol=0.4)
    assert (result.transcription.language, result.transcription.model) == ("en", "tiny")


def test_the_command_needs_no_connection_once_the_model_is_cached(folder):
    model_folder("tiny", None, silent)
    command = *TALKSPOT, "transcribe", folder, "--model", "tiny", "--threads", "1"
    run = subprocess.run(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert_heard(talkspot.load(folder))


def test_analyze_transcribes_on_request(sound):
    assert_heard(talkspot.analyze(sound, transcribe=True, model="tiny", language="en-GB", threads=1))


def test_a_batch_adds_words_without_undoing_corrections(sound, tmp_path):
    (row,) = talkspot.batch(sound, tmp_path, threads=1)
    talkspot.save(talkspot.rename(talkspot.load(row.result), {"P1": "Ada"}), row.result)
    command = *TALKSPOT, "batch", sound, "-o", tmp_path, "--transcribe", "--model", "tiny", "--threads", "1"
    run = subprocess.run(command, capture_output=True, text=True)
    assert "1 done" in run.stdout + run.stderr and "Warning" not in run.stderr
    assert talkspot.batch(sound, tmp_path, transcribe=True, model="tiny", threads=1)[0].status == "skipped"
    assert_heard(result := talkspot.load(row.result))
    assert attributed(result)[0].speaker == "Ada"


def test_without_turns_there_are_no_words(sound):
    result = talkspot.transcribe(builders.result(source=probe(sound)), model=model_folder("tiny", None, silent))
    assert result.words == () and result.transcription.model == "openai--whisper-tiny"


def test_passages_hold_all_speech_once_and_little_else():
    turns = [(10, 80), (81, 82), *((start, start + 2) for start in range(100, 290, 10))]
    result = builders.result(builders.person("P1", turns, present=(0, 300)))
    ramp = np.arange(300 * 16_000, dtype=np.float32)[None]
    found = list(
        passages(
            result.turns, result.frames, (Samples(at, ramp[:, at : at + 7001]) for at in range(0, ramp.size, 7001))
        )
    )
    frames = np.concatenate([passage.frames for passage in found])
    assert (
        (np.diff(frames) > 0).all() and result.speaking[0, frames].round().sum() == 109 * 25 and len(frames) < 140 * 25
    )
    for passage in found:
        assert len(passage.samples) <= 30 * 16_000
        assert np.corrcoef(passage.samples[::640], passage.frames)[0, 1] > 1 - 1e-9


def test_a_short_gap_is_heard_only_if_it_is_loud():
    result = builders.result(builders.person("P1", [(0, 1), (4, 5), (8, 9)]))
    sound = np.random.default_rng(0).normal(size=(1, 160_000)).astype(np.float32)
    sound[:, 5 * 16_000 : 8 * 16_000] *= 0.01
    (passage,) = passages(result.turns, result.frames, [Samples(0, sound)])
    assert 2.5 * 25 // 1 in passage.frames and 6.5 * 25 // 1 not in passage.frames


def test_two_who_speak_at_once_each_get_their_own_line(demo_result):
    frames = range(265, 400)
    part = replace(demo_result, frames=frames, people=tuple(person.over(frames) for person in demo_result.people))
    result = talkspot.transcribe(part, model="tiny", language="en", threads=1)
    first, second = (" ".join(u.text for u in attributed(result) if u.speaker == name) for name in ("P1", "P2"))
    assert "same time" in first and "like this" in second and "like this" not in first


def test_a_transcript_of_the_users_own_is_stored(folder, tmp_path):
    cues = "1\n00:00:00,500 --> 00:00:03,000\nCan a café\ntell?\n\n2\n00:00:07,000 --> 00:00:10,000\n它看嘴唇。\n"
    (tmp_path / "mine.srt").write_text(cues, encoding="utf-16", newline="\r\n")
    assert CliRunner().invoke(app, ["transcribe", str(folder), "--from", str(tmp_path / "mine.srt")]).exit_code == 0
    said = [(utterance.speaker, utterance.text) for utterance in attributed(talkspot.load(folder))]
    assert said == [("P1", "Can a café tell?"), ("P2", "它看嘴唇。")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "smol"}, "no such model.*small"),
        ({"model": "."}, "is no Whisper model"),
        ({"model": "broken"}, "cannot be loaded"),
        ({"model": "tiny", "language": "klingon"}, "no language.* en, "),
        ({"model": "tiny", "language": "yue"}, "does not know the language"),
        ({"transcript": "late.srt"}, "after the end"),
    ],
)
def test_a_wrong_request_gets_a_line_and_changes_nothing(folder, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "late.srt").write_text("1\n01:00:00,000 --> 01:00:01,000\nHello\n")
    (tmp_path / "broken").mkdir()
    for name in ("model.bin", "tokenizer.json"):
        (tmp_path / "broken" / name).write_bytes(b"")
    before = (folder / "result.json").read_bytes()
    with pytest.raises(TalkspotError, match=cause) as error:
        talkspot.transcribe(folder, **options)
    assert "\n" not in str(error.value) and (folder / "result.json").read_bytes() == before


def test_a_failed_download_gets_a_line(folder, tmp_path):
    command = *TALKSPOT, "transcribe", folder, "--models", tmp_path / "empty"
    run = subprocess.run(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}, capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1 and "whisper-small: cannot be downloaded" in line and "offline" in line


def test_a_missing_extra_is_named_before_the_analysis(sound, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    with pytest.raises(TalkspotError, match=r"pip install '\.\[transcribe\]'"):
        talkspot.analyze(sound, tmp_path / "talk", transcribe=True)
    assert not list(tmp_path.iterdir())
