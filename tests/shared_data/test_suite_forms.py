"""Real faces and a real room, saved in each form that changes their pixels or samples, and other people's odd files."""

import pytest

import talkspot
from support.agreement import Scene
from support.forms import FORMS, Source
from support.suite import DATA, SUITE

SCENE = SUITE / "spatial-scene2-1"
# Forms that only pack the same content in another way are left to the tests on the demo clip.
LOSSY = """
    fps_15 fps_23_976 fps_60 variable_rate dropped_frames webm_without_duration avi ts_starting_late edit_list
    sound_before_picture sound_with_gaps size_changes sideways anamorphic interlaced size_360p portrait rate_8k rate_96k
    dead_channel flipped_polarity surround surround_centre_only very_quiet clipped file_per_microphone
"""
SILENT = {"no_audio.mp4", "vfr_yuv444_no_audio.mp4"}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(Source(SCENE / "video.mp4", 12), SCENE / "truth.rttm", tmp_path_factory)


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    return Scene(Source(SCENE / "video.mp4", 3), SCENE / "truth.rttm", tmp_path_factory)


@pytest.mark.parametrize("name", LOSSY.split())
def test_form_gives_the_clean_answer(scene, name, tmp_path):
    assert scene.differences(FORMS[name](scene.source, tmp_path)) == []


@pytest.mark.parametrize("name", ["size_4k", "hdr_hlg"])
def test_form_that_is_slow_to_make_gives_the_clean_answer(opening, name, tmp_path):
    assert opening.differences(FORMS[name](opening.source, tmp_path)) == []


@pytest.mark.parametrize("path", sorted((DATA / "media").iterdir()), ids=lambda path: path.name)
def test_awkward_file_gives_a_result_or_says_what_it_lacks(path, tmp_path):
    if path.name in SILENT:
        with pytest.raises(talkspot.TalkspotError, match=f"{path.name}: has no sound$"):
            talkspot.analyze(path, tmp_path)
        return
    talkspot.analyze(path, tmp_path, threads=1)
    result = talkspot.load(tmp_path)
    assert result.duration == pytest.approx(result.source.duration, abs=0.07)
    assert len(result.warnings) == ("no_initial_keyframe" in path.name)
