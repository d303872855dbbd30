"""Awkward files from other media libraries' test suites, and the clock of the accuracy suite."""

import av
import numpy as np
import pytest

from support import suite
from talkspot.errors import TalkspotError
from talkspot.media.decode import decode
from talkspot.media.picture import Picture
from talkspot.media.probe import probe

READABLE = {  # displayed size, channels, pictures, time of the first
    "anamorphic_2x3.mp4": (427, 360, 2, 60, 0),
    "cover_art.mp4": (640, 360, 2, 60, 0),
    "data_streams.mp4": (480, 320, 2, 309, 0),
    "edit_list.mp4": (853, 480, 2, 225, 0),
    "hdr_hlg_10bit.mov": (640, 360, 2, 30, 0),
    "iphone_rotated_h264.mov": (720, 1280, 1, 14, 0),
    "phone_rotated_vfr.mov": (480, 640, 1, 25, 0),
    "ts_no_initial_keyframe.ts": (626, 352, 2, 15, 2.136),
    "two_audio_tracks.mp4": (768, 576, 4, 114, 0),  # its two stereo tracks take turns
    "video_starts_after_audio_5.1.mp4": (1080, 1920, 6, 45, 0.083),
}
REFUSED = {"no_audio.mp4": "no sound", "vfr_yuv444_no_audio.mp4": "no sound", "no_video.mp4": "no picture"}


@pytest.mark.parametrize("name", READABLE)
def test_awkward_file_is_read(name):
    recording, warnings, times, heard = probe(suite.DATA / "media" / name), [], [], 0
    for item in decode(recording, warn=warnings.append):
        if isinstance(item, Picture):
            times.append(item.time)
        else:
            heard = item.stop
    assert (recording.width, recording.height, recording.channels, len(times), round(times[0], 3)) == READABLE[name]
    assert heard / 16_000 == pytest.approx(recording.duration, abs=0.03)
    assert len(warnings) == ("no_initial_keyframe" in name)


@pytest.mark.parametrize("name", REFUSED)
def test_file_without_picture_or_sound_says_which(name):
    with pytest.raises(TalkspotError, match=f"{name}: has {REFUSED[name]}$"):
        probe(suite.DATA / "media" / name, needs_picture=True)


@pytest.mark.parametrize("scene", ["real-debate", "real-podium", "real-car"])
def test_picture_k_of_the_suite_is_at_k_frames_and_looks_as_ffmpeg_shows_it(scene):
    path = suite.video(scene)
    shown = (item for item in decode(probe(path), warn=pytest.fail) if isinstance(item, Picture))
    with av.open(str(path)) as container:
        for index, (frame, picture) in enumerate(zip(container.decode(video=0), shown, strict=True)):
            assert picture.time == pytest.approx(index / 25)
            if index % 50 == 0:
                assert np.abs(picture.whole_bgr() - frame.to_ndarray(format="bgr24").astype(int)).mean() < 2
