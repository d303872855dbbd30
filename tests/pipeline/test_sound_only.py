"""A file with no picture goes through the commands like any other."""

import shutil

import numpy as np
import pytest
import soundfile

import talkspot
from support.resaving import RATE, Source
from talkspot import TalkspotError, demo
from talkspot.evaluate import evaluate
from talkspot.export import export
from talkspot.models import CATALOGUE, Networks


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """The demo's first two speakers."""
    path = tmp_path_factory.mktemp("sound") / "demo.flac"
    soundfile.write(path, Source(demo.VIDEO, 7).sound.T, RATE)
    return path


@pytest.fixture(scope="module")
def folder(sound):
    """Analysed with a networks' folder that has none for vision, and must get none."""
    (models := sound.parent / "networks").mkdir()
    for entry in CATALOGUE.values():
        if entry.stage == "audio":
            Networks().fetch(entry.name)
            shutil.copy(Networks().folder / entry.filename, models)
    before = set(models.iterdir())
    talkspot.analyze(sound, sound.with_suffix(".result"), models=models)
    assert set(models.iterdir()) == before
    return sound.with_suffix(".result")


def test_everyone_is_heard_and_unseen(folder):
    result = talkspot.load(folder)
    assert len(result.people) == 2 and np.isnan(result.boxes).all()
    assert evaluate(result, demo.TRUTH_RTTM, collar=0.25).der < 0.15
    assert result.cues["voice"].used and not (result.cues["faces"].used or result.cues["motion"].used)


def test_voices_are_separated_and_a_batch_does_not_take_them_for_input(sound, folder, tmp_path):
    voices = talkspot.separate(folder)
    first, second = (soundfile.read(path, stop=3 * RATE)[0].std() for path in voices.values())
    assert first > 5 * second
    assert [(row.video, row.status, row.people) for row in talkspot.batch(sound.parent, tmp_path)] == [
        (sound, "done", 2)
    ]


def test_a_live_run_hears_the_speech(sound, tmp_path):
    assert list(talkspot.stream(sound, tmp_path))
    assert sum(talkspot.load(tmp_path).talk_time.values()) > 4


def test_what_needs_a_picture_says_so(sound, folder, tmp_path):
    result = talkspot.load(folder)
    for refused in (
        lambda: export(result, tmp_path / "a.csv", to="ava"),
        lambda: evaluate(result, demo.TRUTH_CSV),
        lambda: talkspot.calibrate(sound, tmp_path / "a.npz"),
        lambda: talkspot.analyze(sound, method="windows"),
        lambda: talkspot.analyze(sound, faces=demo.TRUTH_CSV),
    ):
        with pytest.raises(TalkspotError, match=r"demo\.flac: has no picture"):
            refused()
    assert not list(tmp_path.iterdir())
