"""Live runs as users make them. Every stream is served by the test itself, on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import talkspot
from support.pacing import paced
from talkspot import TalkspotError, demo
from talkspot.clock import frames_in
from talkspot.evaluate import evaluate
from talkspot.media.live import sources
from talkspot.pipeline.live import pace
from talkspot.result.frames_csv import COLUMNS

LIVE = [sys.executable, "-m", "talkspot", "live"]


def rows_of(lines):
    return [line for line in lines if "event" not in line]


def frames_of(lines):
    return sorted({frames_in(row["time"]) for row in rows_of(lines)})


def assert_holds(result, lines):
    """The result says what the rows said."""
    assert rows_of(lines)
    for row in rows_of(lines):
        person = result.person(row["person"])
        at = frames_in(row["time"]) - person.first_frame
        assert person.speaking[at] == pytest.approx(row["speaking"])
        assert person.box[at] == pytest.approx([row[name] for name in COLUMNS[2:6]], abs=0.11)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The command's lines for the demo clip, and its result."""
    folder = tmp_path_factory.mktemp("live") / "out"
    run = subprocess.run([*LIVE, demo.VIDEO, "-o", folder], capture_output=True, text=True, check=True)
    assert not run.stderr
    return [json.loads(text, parse_constant=pytest.fail) for text in run.stdout.splitlines()], talkspot.load(folder)


@pytest.fixture
def patient(monkeypatch):
    """Nothing is shed, however busy the machine that runs the tests."""
    monkeypatch.setattr(pace, "HURRY", np.inf)
    monkeypatch.setattr(pace, "SKIP", np.inf)


def test_a_file_gives_every_frame_once_and_in_order(whole):
    lines, result = whole
    assert all(tuple(row) == COLUMNS for row in lines)
    assert frames_of(lines) == list(result.frames)
    assert result.duration == pytest.approx(result.source.duration, abs=0.1)
    assert [row["time"] for row in lines] == sorted(row["time"] for row in lines)
    assert len({(row["time"], row["person"]) for row in lines}) == len(lines)
    assert list(dict.fromkeys(row["person"] for row in lines)) == ["P1", "P2", "P3"]
    assert_holds(result, lines)


def test_it_hears_who_speaks(whole):
    _, result = whole
    assert evaluate(result, demo.TRUTH_RTTM, collar=0.25).der < 0.1
    assert all(person.portrait for person in result.people)
    assert result.cues["voice"].used
    assert result.cues["binaural"].note.startswith("self-calibrated")


def test_python_yields_the_same_and_saves_when_closed(whole, tmp_path):
    with closing(talkspot.stream(demo.VIDEO, tmp_path)) as stream:
        lines = [next(stream) for _ in range(60)]
    assert lines == [pytest.approx(line) for line in whole[0][:60]]
    assert_holds(talkspot.load(tmp_path), lines)


@pytest.mark.usefixtures("patient")
def test_a_paced_stream_is_decided_as_it_comes_and_may_die(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "DEAD_AFTER", 2.0)
    lines, warnings = [], []
    with paced(demo.VIDEO, seconds=3.5, hang_up=False) as source:
        for line in talkspot.stream(source.url, tmp_path, warn=warnings.append):
            lines.append(line)
            if line["time"] < 2:
                assert not warnings  # these came while the stream was alive
    result = talkspot.load(tmp_path)
    assert set(frames_of(lines)) >= set(result.frames[2:])  # the sound starts just before the picture
    assert result.duration > 3.3
    assert len(warnings) == 1
    assert result.warnings == (*warnings,)
    (talker,) = {turn.person for turn in result.turns if turn.start < 3}
    assert np.nanmedian(result.person(talker).mouth[:, 0]) < 400  # the one on the left
    assert_holds(result, lines)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "closed pipe"])
def test_the_command_ends_cleanly(ending, tmp_path):
    with subprocess.Popen([*LIVE, demo.VIDEO, "-o", tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        lines = [json.loads(run.stdout.readline())]
        if ending == "closed pipe":
            run.stdout.close()
        else:
            run.send_signal(ending)
            lines += map(json.loads, run.stdout)
        assert not run.stderr.read()
    assert run.returncode == 0
    result = talkspot.load(tmp_path)
    assert result.duration < 18  # a pipe holds far less than the whole clip's lines
    assert_holds(result, lines)


def test_a_signal_waits_for_the_result_to_be_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))  # while the files are written
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    stream = talkspot.stream(demo.VIDEO, tmp_path)
    first = next(stream)
    with pytest.raises(KeyboardInterrupt):
        stream.close()
    signal.signal(signal.SIGINT, before)
    assert_holds(talkspot.load(tmp_path), [first])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lag": -1}, "the lag must be from 0"),
        ({"lag": float("nan")}, "the lag must be from 0"),
        ({"start": 3}, "no option 'start'"),
        ({"channels": (0, 5)}, "are not two of its 2"),
        ({"microphone": "default"}, "only with a camera"),
    ],
)
def test_bad_options_are_refused(options, cause, tmp_path):
    with pytest.raises(TalkspotError, match=cause):
        next(talkspot.stream(demo.VIDEO, tmp_path / "out", **options))
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_is_refused_before_the_run(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TalkspotError, match="is not empty"):
        next(talkspot.stream(demo.VIDEO, tmp_path))


def test_a_run_that_stops_short_leaves_a_fuller_result(demo_result, tmp_path):
    talkspot.save(demo_result, tmp_path)
    warnings = []
    with closing(talkspot.stream(demo.VIDEO, tmp_path, warn=warnings.append)) as stream:
        next(stream)
    assert talkspot.load(tmp_path).turns == demo_result.turns
    assert "--force" in warnings[0]
