import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.testcard import PATCHES, card
from talkspot.media.geometry import Geometry
from talkspot.media.picture import Picture, PictureMaker, Window


def shown(luma, maker=None):
    planes = np.stack([luma, np.full_like(luma, 128), np.full_like(luma, 128)]).astype(np.uint8)
    frame = av.VideoFrame.from_ndarray(planes, "yuv444p")
    frame.color_range = 2
    return (maker or PictureMaker("test")).make(frame, 0.0)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    window=st.builds(
        Window, st.floats(45, 55), st.floats(45, 55), st.floats(2, 60), st.floats(2, 60), st.floats(-4, 4)
    ),
    size=st.tuples(st.integers(1, 40), st.integers(1, 40)),
)
def test_patch_of_a_ramp_is_the_ramp_at_its_pixel_centres(window, size):
    rows, columns = np.mgrid[:101, :101]
    across = ((np.arange(size[0]) + 0.5) / size[0] - 0.5) * window.width
    down = ((np.arange(size[1])[:, None] + 0.5) / size[1] - 0.5) * window.height
    x = window.x + across * np.cos(window.angle) - down * np.sin(window.angle)
    y = window.y + across * np.sin(window.angle) + down * np.cos(window.angle)
    for ramp, expected in ((columns, x), (rows, y)):
        error = shown(2 * ramp).gray(window, size) - 2 * (expected - 0.5)
        assert np.abs(error).max() < 2


def test_window_on_whole_pixels_is_a_crop():
    luma = np.random.default_rng(0).integers(0, 256, (50, 70))
    assert np.array_equal(shown(luma).gray(Window(25, 14, 10, 8), (10, 8)), luma[10:18, 20:30])
    assert np.array_equal(shown(luma).whole_bgr()[..., 1], luma)


@pytest.mark.parametrize("width", [23, 40, 77])
def test_shrinking_averages_fine_detail(width):
    picture = shown(np.random.default_rng(0).integers(0, 2, (300, 300)) * 255)
    area_average = 127.5 * width / 300  # spread of the mean of the pixels under one sample
    assert picture.whole_gray(width).std() < 1.5 * area_average
    assert picture.gray(Window(150, 150, 300, 300, 0.02), (width, width)).std() < 1.5 * area_average


def test_planes_come_upright_and_unconverted():
    luma = np.random.default_rng(0).integers(0, 256, (20, 40))
    turned = Picture(shown(luma).frame, 0.0, Geometry(20, 40, transposed=True, flip_x=True)).whole_planes()
    assert np.array_equal(turned[0], np.rot90(luma, -1))
    assert np.array_equal(turned[1:], np.full((2, 20, 10), 128))


def test_edge_is_repeated_outside():
    picture = shown(np.tile(np.arange(50, 90), (30, 1)))
    assert (picture.gray(Window(-100, 500, 20, 20), (5, 5)) == 50).all()


def test_results_are_the_callers_to_change():
    picture = shown(np.full((32, 32), 90))
    picture.whole_gray(32)[:] = picture.whole_gray(8)[0, 0] = picture.whole_bgr()[:] = 0
    assert (picture.whole_gray(8) == 90).all()


def test_frame_of_another_shape_is_fitted_not_stretched():
    maker = PictureMaker("test")
    shown(np.zeros((40, 80)), maker)
    luma = np.zeros((20, 20))
    luma[5:15, 5:15] = 200
    rows, columns = np.nonzero(shown(luma, maker).whole_gray(80) > 100)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (30, 49, 10, 29)


@pytest.mark.parametrize(
    "pixel_format", ["nv12", "yuyv422", "p010le", "yuv422p10le", "yuv444p12le", "yuv411p", "yuva420p", "gbrp", "bgra"]
)
def test_pixel_formats_show_the_same_colours(pixel_format):
    frame = av.VideoFrame.from_ndarray(card(0), "bgr24").reformat(format=pixel_format)
    image = PictureMaker("test").make(frame, 0.0).whole_bgr()
    for (x, y), colour in PATCHES.items():
        assert image[y, x].tolist() == pytest.approx(colour, abs=3)


def test_interlaced_fields_are_blended(tmp_path):
    with av.open(str(tmp_path / "combed.mp4"), "w") as container:
        stream = container.add_stream("libx264", 25, {"x264-params": "tff=1"}, width=64, height=64)
        combed = np.tile(np.uint8([[40], [200]]), (32, 64))
        container.mux(stream.encode(av.VideoFrame.from_ndarray(combed, "gray")) + stream.encode(None))
    with av.open(str(tmp_path / "combed.mp4")) as container:
        picture = PictureMaker("test").make(next(container.decode()), 0.0)
    assert picture.gray(Window(32, 32, 16, 16), (16, 16)).astype(int) == pytest.approx(120, abs=4)
