from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from support import builders
from talkspot import TalkspotError
from talkspot.media.decode import pictures
from talkspot.media.probe import probe
from talkspot.models import Networks
from talkspot.pipeline.given_faces import GivenEye, read_given_faces
from talkspot.vision.sightings import Faces

SOURCE = builders.recording(width=100, height=100)


def ava(folder, rows, video="talk"):
    """Rows of entity, time and box."""
    lines = (f"{video},{time},{','.join(map(str, box))},,{entity}\n" for entity, time, box in rows)
    (folder / "faces.csv").write_text("".join(lines))
    return folder / "faces.csv"


def test_boxes_are_interpolated_onto_the_grid_but_not_across_gaps(tmp_path):
    rows = [
        ("a", 1.2, (0.5, 0, 0.7, 0.2)),
        ("a", 1, (0, 0, 0.2, 0.2)),
        ("a", 5.01, (0, 0, 1, 1)),
        ("b", 10, (0, 0, 0, 0)),
    ]
    given = read_given_faces(ava(tmp_path, rows), SOURCE).boxes
    assert given.frame.tolist() == [25, 26, 27, 28, 29, 30, 125, 249]
    assert given.track.tolist() == [0] * 7 + [1]
    np.testing.assert_allclose(given.box[:, 0], [0, 10, 20, 30, 40, 50, 0, 0], atol=1e-9)


def test_rows_outside_the_chosen_part_are_left_out_with_a_warning(tmp_path):
    path = ava(tmp_path, [("a", time, (0, 0, 1, 1)) for time in range(8)])
    given = read_given_faces(path, SOURCE, start=2, end=4.5)
    assert [line.split(",")[1] for line in given.text.splitlines()] == ["2", "3", "4"]
    assert "5 rows" in given.warnings[0]
    with pytest.raises(TalkspotError, match="no row in the part"):
        read_given_faces(path, SOURCE, start=9)


def test_times_from_a_longer_video_are_refused(tmp_path):
    with pytest.raises(TalkspotError, match="a row at 902 s, after the end"):
        read_given_faces(ava(tmp_path, [("a", 902, (0, 0, 1, 1))]), SOURCE)


def test_boxes_of_another_video_are_refused_unless_its_id_is_given(tmp_path):
    path = ava(tmp_path, [("a", 1, (0, 0, 1, 1))], video="other")
    with pytest.raises(TalkspotError, match="is about 'other', not 'talk'"):
        read_given_faces(path, SOURCE)
    assert read_given_faces(path, SOURCE, video_id="other").text.startswith("other,1,")


def write_puppets(path, rate):
    """Two seconds of two patches that are no faces. The lower part of the left one jiggles in the second half."""
    texture = cv2.resize(np.random.default_rng(0).integers(0, 255, (30, 40), np.uint8), (320, 240), None, 0, 0, 2)
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", rate, {"qp": "0"}, width=320, height=240, pix_fmt="yuv420p")
        sound = container.add_stream("pcm_s16le", 16_000, layout="mono")
        for index in range(2 * rate):
            image = texture.copy()
            if index >= rate:
                image[128:156, 60:100] = np.roll(texture, 2 * (index % 2), 0)[128:156, 60:100]
            container.mux(video.encode(av.VideoFrame.from_ndarray(image, "gray")))
        container.mux(video.encode())
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 32_000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts, silence.time_base = 16_000, 0, Fraction(1, 16_000)
        container.mux(sound.encode(silence))
    return probe(path)


@pytest.mark.parametrize("rate", [10, 25, 30])
def test_lips_are_measured_in_given_boxes_that_the_detector_would_miss(tmp_path, rate):
    source = write_puppets(tmp_path / "talk.mov", rate)
    places = {"left": (0.125, 0.25, 0.375, 0.7), "right": (0.625, 0.25, 0.875, 0.7), "speck": (1, 1, 1, 1)}
    rows = [(entity, index / rate, box) for entity, box in places.items() for index in range(2 * rate)]
    given = read_given_faces(ava(tmp_path, [*rows, ("once", 0.77, (0, 0, 1, 1))]), source).boxes

    eye, parts = GivenEye(Networks(), given), []
    for picture in pictures(source):
        eye.see(picture)
        parts.append(eye.take(eye.settled).faces)
    eye.finish()
    faces = Faces.concatenate([*parts, eye.take(50).faces])

    assert (faces.frame.tolist(), faces.track.tolist()) == (given.frame.tolist(), given.track.tolist())
    np.testing.assert_allclose(faces.box, given.box, atol=1e-3)
    assert np.isfinite(faces.mouth).all() and np.isfinite(faces.lips).all()
    jiggles = (faces.track == 0) & (faces.frame > 26)
    still = (faces.track == 1) | ((faces.track == 0) & (faces.frame < 22))
    assert faces.lip_quality[jiggles].mean() > 0.3
    assert np.median(faces.lip_motion[jiggles]) > 10 * faces.lip_motion[still].max() + 0.05
