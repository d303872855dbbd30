"""A quick part of the real dialogue, the meetings and users' troubles. The limits leave room for another processor."""

import shutil

import pytest

import talkspot
from support import suite

DIALOGUES = ("meld-29", "mustard-1-5169", "mustard-1-533", "mustard-1-6683", "mustard-2-204")


def test_real_dialogue(tmp_path):
    for name in DIALOGUES:
        talkspot.analyze(suite.WILD / name / "video.mp4", tmp_path / name, threads=1)
    figures = suite.score_wild.figures([suite.WILD / name for name in DIALOGUES], tmp_path)
    assert figures["wrong_speaker"] <= 0.04
    assert figures["wrong_identity"] <= 0.06
    assert figures["wrong_face"] <= 0.04
    assert figures["phantom"] <= 0.13
    assert figures["counted"] >= 0.8


def test_a_podcast_with_three_cameras_has_two_people_and_a_laughing_listener_stays_herself(tmp_path):
    clip = suite.WILD / "podcast-1"
    assert len(talkspot.analyze(clip / "video.mp4", tmp_path, threads=1).people) == 2
    counts = suite.score_wild.tally(clip, tmp_path / "frames.csv")[0]
    assert counts["wrong_identity"] < 0.04 * counts["face_frames"]


def test_a_meeting_is_diarized_by_sound_alone():
    result = talkspot.analyze(sound := suite.DATA / "meetings/trn09.flac", threads=1)
    wrong, total = suite.score.diarization_errors(suite.meeting(sound, len(result.frames)), result.speaking >= 0.5)
    assert wrong / total < 0.25


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the troubles are made with ffmpeg")
@pytest.mark.parametrize("name", ["later", "soft", "thumbnails", "dubbed"])
def test_a_trouble_comes_out_right(name, tmp_path):
    assert all(suite.attempt_troubles([name], tmp_path, takes=1).values())
