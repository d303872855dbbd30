"""A recording of several chunks: seams, threads, parts, and resuming. The demo clip is cut into three."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

import talkspot
from support.mishaps import excerpt, killer
from talkspot.demo import TRUTH_RTTM, VIDEO
from talkspot.evaluate import evaluate
from talkspot.features.extractor import FeatureExtractor
from talkspot.features.tuning import TUNING
from talkspot.pipeline.options import Options
from talkspot.pipeline.resume import Checkpoint

IN_CHUNKS = (
    "from talkspot.features.tuning import TUNING; vars(TUNING)['max_steps'] = 2; from talkspot.cli import main; main()"
)


@pytest.fixture(autouse=True)
def checkpoints(own_cache):
    return own_cache / "checkpoints"


@contextmanager
def in_chunks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(vars(TUNING), "max_steps", 2)
        yield


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder, reports = tmp_path_factory.mktemp("long") / "out", []
    with in_chunks():
        result = talkspot.analyze(VIDEO, folder, fov=70, threads=1, progress=lambda *report: reports.append(report))
    return result, folder, reports


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_people_and_turns_run_on_across_the_chunks(unbroken):
    result, folder, _ = unbroken
    assert [person.frames for person in result.people] == [result.frames] * 3
    assert all(person.seen.all() for person in result.people)
    assert evaluate(talkspot.load(folder), TRUTH_RTTM, collar=0.25).der < 0.05
    for seam in (150, 300):  # both fall inside a turn
        assert (result.speaking[:, seam - 5 : seam + 5] >= 0.5).all(1).any()


def test_progress_rises_to_its_total(unbroken):
    result, _, reports = unbroken
    done = [done for stage, done, _ in reports if stage == "Analysing"]
    assert done == sorted(done) and len(set(done)) > 10
    assert reports[-2:] == [("Analysing", result.duration, result.duration), ("Saving", 0, None)]


def test_a_killed_run_resumes_with_the_same_files_whatever_the_threads(unbroken, tmp_path, checkpoints):
    folder = shutil.copytree(unbroken[1], tmp_path / "out")
    talkspot.save(talkspot.rename(talkspot.load(folder), {"P1": "Ada"}), folder)
    earlier = contents(folder)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(killer(tmp_path / "killer", "frames.csv", once=False)), *sys.path])
    }
    command = [sys.executable, "-c", IN_CHUNKS, "analyze", VIDEO, "-o", folder, "--fov", "70", "--threads", "2"]
    assert subprocess.run(command, env=environment).returncode == -signal.SIGKILL
    assert {name: (folder / name).read_bytes() for name in earlier} == earlier
    assert checkpoints.stat().st_mode & 0o077 == 0

    reports = []
    with in_chunks():
        talkspot.analyze(VIDEO, folder, fov=70, threads=3, progress=lambda *report: reports.append(report))
    assert reports[0][0] == "Analysing (resumed)" and reports[0][1] >= 12
    assert {name: contents(folder)[name] for name in ("frames.csv", "speakers.rttm")} == {
        name: contents(unbroken[1])[name] for name in ("frames.csv", "speakers.rttm")
    }
    resumed, whole = talkspot.load(folder), talkspot.load(unbroken[1])
    assert (resumed.cues, resumed.sound_offset, resumed.cuts) == (whole.cues, whole.sound_offset, whole.cuts)
    assert [person.portrait for person in resumed.people] == [person.portrait for person in whole.people]
    assert not list(checkpoints.iterdir())


def test_ctrl_c_ends_without_a_traceback_or_a_result(tmp_path):
    """It comes while a helper thread, which never ends, is opening a network for the sound."""
    script = """
import os, signal, sys, threading
from talkspot.cli import main

def hang(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".onnx") and threading.current_thread().name != "MainThread":
        os.kill(os.getpid(), signal.SIGINT)
        threading.Event().wait()

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(hang)
main()
"""
    command = [sys.executable, "-c", script, "analyze", VIDEO, "-o", tmp_path / "out", "--end", "1", "--threads", "2"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert ended.returncode == 130 and "Traceback" not in ended.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_part_is_on_the_clock_of_the_whole_and_keeps_to_its_threads(threads):
    before, started = set(threading.enumerate()), set()
    result = talkspot.analyze(
        VIDEO, start=12, end=15, threads=threads, progress=lambda *_: started.update(threading.enumerate())
    )
    assert len(started - before) == threads - 1
    assert result.frames == range(300, 375)
    assert (result.speaking[:, result.times.searchsorted(13.4)] >= 0.5).tolist() == [True, True, False]


def test_sound_that_outlasts_the_pictures_is_analysed_as_it_comes(tmp_path, monkeypatch):
    video, chunks = excerpt(tmp_path / "short.mp4", 19, pictures=lambda time: time < 2), []
    monkeypatch.setitem(vars(TUNING), "held_picture", (3.0, 2.0))
    save = Checkpoint.save
    monkeypatch.setattr(Checkpoint, "save", lambda self, *saved: (chunks.append(saved), save(self, *saved)))
    finish = FeatureExtractor.finish
    monkeypatch.setattr(FeatureExtractor, "finish", lambda self: (chunks.append("the end"), finish(self)))
    with in_chunks():
        result = talkspot.analyze(video, threads=1)
    assert chunks.index("the end") == 2
    assert np.mean(result.speaking.max(0)[250:] >= 0.5) > 0.6


class TestCheckpoint:
    @pytest.fixture
    def video(self, tmp_path):
        return excerpt(tmp_path / "talk.mp4", 1)

    @staticmethod
    def of(video, **options):
        chosen = Options(**options)
        return Checkpoint(chosen.recording(video), chosen, [])

    def test_it_is_for_one_file_and_one_set_of_options(self, video):
        self.of(video).save("entry", "state")
        assert self.of(video, threads=5).load() == (["entry"], "state")
        for options in ({"people": 2}, {"start": 0.5}, {"without": "voice"}, {"audio": VIDEO}):
            assert self.of(video, **options).load() is None
        recording = Options().recording(video)
        assert Checkpoint(replace(recording, audio_track=1), Options(), []).load() is None
        os.utime(video, (0, 0))  # stands for an edit that the fingerprint's samples miss
        assert Checkpoint(recording, Options(), []).load() is None

    def test_it_is_for_one_version_of_the_code(self, video, tmp_path, monkeypatch):
        (code := tmp_path / "__init__.py").write_text("one")
        monkeypatch.setattr(talkspot, "__file__", str(code))
        self.of(video).save("entry", "state")
        assert self.of(video).load()
        code.write_text("two")
        assert self.of(video).load() is None

    def test_entries_after_the_last_state_are_made_again(self, video):
        first = self.of(video)
        first.save(1, "after 1")
        first.save(2, None)
        second = self.of(video)
        assert second.load() == ([1], "after 1")
        second.save(2, "after 2")
        assert self.of(video).load() == ([1, 2], "after 2")

    def test_a_damaged_one_is_not_used(self, video, checkpoints):
        self.of(video).save("entry", "state")
        (entry,) = checkpoints.glob("*/entry-1")
        entry.write_bytes(entry.read_bytes().replace(b"entry", b"other"))
        assert self.of(video).load() is None

    def test_a_folder_that_others_can_open_is_neither_read_nor_written(self, video, checkpoints, monkeypatch, caplog):
        self.of(video).save("entry", "state")
        checkpoints.chmod(0o777)
        monkeypatch.delattr(pickle, "loads")
        assert self.of(video).load() is None
        self.of(video, people=2).save("entry", "state")
        assert len(list(checkpoints.iterdir())) == 1
        assert "cannot be resumed" in caplog.text

    def test_old_ones_go_when_any_run_succeeds(self, video, checkpoints):
        self.of(video, people=1).save("entry", "state")
        os.utime(next(checkpoints.iterdir()), (0, 0))
        self.of(video, people=2).save("entry", "state")
        self.of(video).remove()
        assert not self.of(video, people=1).load() and self.of(video, people=2).load()
