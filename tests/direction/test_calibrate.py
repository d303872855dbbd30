import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from support.resaving import add_sound, encode_sound
from support.rigs import HEIGHT, TURN, WIDTH, tour
from talkspot import TalkspotError
from talkspot.audio.binaural import binaural
from talkspot.cli import app
from talkspot.clock import FRAME_RATE, SAMPLE_RATE
from talkspot.localisation.calibration import learn
from talkspot.localisation.calibration_file import load_calibration
from talkspot.pipeline.calibrate import calibrate, read_positions
from talkspot.result.model import Person, Result

FORMAT_1 = Path(__file__).with_name("format-1.npz")  # `calibrate` on PLACES; never made again
PLACES = [(x, HEIGHT / 2) for x in range(145, 500, 50)]
BETWEEN = [(x, HEIGHT / 2) for x in range(170, 500, 50)]
CLOSE = 12  # pixels: the nearest place trained on is twice as far


def write_video(path, pair):
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", 1, width=WIDTH, height=HEIGHT)
        container.mux(list(encode_sound(add_sound(container, pair, SAMPLE_RATE, "pcm_s16le"), pair)))
        for second in range(pair.shape[1] // SAMPLE_RATE):
            frame = av.VideoFrame.from_ndarray(np.zeros((HEIGHT, WIDTH), np.uint8), "gray")
            frame.pts = second
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
    return path


def table(path, places=PLACES):
    path.write_text("time,x,y\n" + "".join(f"{n * TURN / FRAME_RATE},{x},{y}\n" for n, (x, y) in enumerate(places)))
    return path


def misses(calibration, places=BETWEEN, scale=1):
    """(d,) how far off the points are, by their weights."""
    pair, positions = tour(places, seed=1)
    points = calibration.locate(binaural(pair))
    errors = points.position / scale - positions[points.frame, : points.position.shape[1]]
    return np.average(np.abs(errors), axis=0, weights=points.weight)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("rig") / "rig.mkv", tour(PLACES)[0])


def test_the_command_saves_a_small_map_that_places_new_sounds_at_any_size(video, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = CliRunner().invoke(app, ["calibrate", str(video), "--positions", str(table(tmp_path / "places.csv"))])
    saved = Path("rig.calibration.npz")
    assert f"{saved}: calibrated in x only" in run.stdout
    assert f"held-out error {load_calibration(saved).error:.0f} px" in run.stdout
    assert saved.stat().st_size < 100_000
    assert misses(load_calibration(saved)) < CLOSE
    assert misses(load_calibration(saved, (3 * WIDTH, 3 * HEIGHT)), scale=3) < CLOSE
    with pytest.raises(TalkspotError, match="another shape"):
        load_calibration(saved, (HEIGHT, WIDTH))


def test_without_a_table_the_places_are_those_of_whoever_speaks_alone_and_in_view(video, tmp_path, monkeypatch):
    mouths = tour(PLACES)[1]
    ones, boxes = np.ones(len(mouths)), np.zeros((len(mouths), 4))
    mouths[:TURN], boxes[:TURN] = 600, np.nan  # a guess, while the face is unseen
    talker = Person("P1", "P1", 0, boxes, mouths, ones, ones, ones)
    listener = Person("P2", "P2", 0, np.zeros_like(boxes), 0 * mouths, 0.1 * ones, ones, ones)

    def analyze(video, *, progress, without):
        assert without == ["binaural"]
        return Result(None, range(len(ones)), (talker, listener))

    monkeypatch.setattr("talkspot.pipeline.calibrate.analyze", analyze)
    assert misses(calibrate(video, tmp_path / "rig.npz"), BETWEEN[1:]) < CLOSE


def test_sound_from_beyond_the_places_heard_is_not_drawn_to_the_nearest_of_them():
    points = load_calibration(FORMAT_1).locate(binaural(tour([(-400, HEIGHT / 2)])[0]))
    assert (points.position < 0).mean() > 0.9


def test_height_is_learnt_where_the_sound_tells_it_and_never_invented():
    grid = [(x, y) for x in range(120, 560, 80) for y in (60, 180, 300)]
    pair, positions = tour(grid)
    assert misses(learn(binaural(pair), positions, WIDTH, HEIGHT), [(240, 120), (400, 240)]).max() < 25
    deaf = tour([(x, HEIGHT / 2) for x, _ in grid])[0]
    assert "x only" in learn(binaural(deaf), positions, WIDTH, HEIGHT).describe()


@pytest.mark.parametrize(
    ("places", "mix", "message"),
    [
        (PLACES, [0], "one channel of sound"),
        (PLACES, [0, 0], "hold the same sound"),
        ([PLACES[n] for n in (3, 7, 0, 5, 1, 6, 2, 4)], [0, 1], "do not tell these positions apart"),
        (np.divide(PLACES, (WIDTH, HEIGHT)), [0, 1], "at least 5 places"),
        ([*PLACES[:2], ("", "")], [0, 1], "calibration needs 8 s"),
    ],
)
def test_a_recording_that_teaches_nothing_is_refused_and_the_old_map_kept(tmp_path, places, mix, message):
    video = write_video(tmp_path / "rig.mkv", tour(PLACES)[0][mix])
    output = shutil.copy(FORMAT_1, tmp_path / "old.npz")
    with pytest.raises(TalkspotError, match=f"rig.mkv: .*{message}"):
        calibrate(video, output, positions=table(tmp_path / "places.csv", places))
    assert output.read_bytes() == FORMAT_1.read_bytes()


def test_no_other_file_is_replaced(video, tmp_path):
    positions = table(tmp_path / "places.csv")
    for output in (positions, video, tmp_path):
        with pytest.raises(TalkspotError, match=r"is an input|is a folder"):
            calibrate(video, output, positions=positions, force=True)
    (other := tmp_path / "other.npz").write_bytes(FORMAT_1.read_bytes())
    with pytest.raises(TalkspotError, match="--force"):
        calibrate(video, other, positions=positions)
    assert other.read_bytes() == FORMAT_1.read_bytes()
    calibrate(video, other, positions=positions, force=True)
    first = other.read_bytes()
    calibrate(video, other, positions=positions, channels=(1, 0))
    assert FORMAT_1.read_bytes() != first != other.read_bytes()


def x_by_frame(tmp_path, text):
    (tmp_path / "places.csv").write_text(text, encoding="utf-8")
    return read_positions(tmp_path / "places.csv", SimpleNamespace(duration=6.0, width=WIDTH, height=HEIGHT))[:, 0]


def test_close_rows_are_a_track_and_distant_rows_are_places(tmp_path):
    track = x_by_frame(tmp_path, "time,x,y\n1,100,9\n1.4,200,9\n1.8,100,9\n4,300,9\n4.4,300,9\n")
    np.testing.assert_allclose(track[[0, 25, 30, 40, 70, 105, 140]], [np.nan, 100, 150, 150, np.nan, 300, np.nan])
    places = x_by_frame(tmp_path, "\ufeffY;Time;X\r\n9;4,0;300,5\r\n9;1;100\r\n;2,5;\r\n")
    np.testing.assert_allclose(places[[0, 25, 60, 70, 100, 149]], [np.nan, 100, 100, np.nan, 300.5, 300.5])


@pytest.mark.parametrize(
    ("row", "message"), [("4000,1,1", "lasts 6.0 seconds"), ("2,1900,1", "far outside"), ("1,50,9", "second position")]
)
def test_an_impossible_row_is_named(tmp_path, row, message):
    with pytest.raises(TalkspotError, match=f"places.csv, line 3: .*{message}"):
        x_by_frame(tmp_path, f"time,x,y\n1,100,9\n{row}\n")


def test_a_file_of_format_1_still_places_sounds():
    assert misses(load_calibration(FORMAT_1)) < CLOSE


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"talkspot_calibration": 2, "more": 1}, "newer talkspot"),
        ({"noise": np.zeros(708)}, "damaged"),
        ({"maps": np.zeros(3)}, "damaged"),
        ({"error": np.nan}, "damaged"),
        ({"error": np.array([{}])}, "is not a file made by"),  # would need pickle
        ({"maps": np.zeros(2_000_000)}, "is not a file made by"),
    ],
)
def test_a_newer_or_altered_file_is_refused(tmp_path, change, message):
    with np.load(FORMAT_1) as arrays:
        np.savez_compressed(tmp_path / "rig.npz", **dict(arrays) | change)
    with pytest.raises(TalkspotError, match=f"rig.npz: .*{message}"):
        load_calibration(tmp_path / "rig.npz")


def test_a_missing_or_foreign_file_is_refused(tmp_path, video):
    zipfile.ZipFile(tmp_path / "empty.npz", "w").close()
    for path, message in [
        (tmp_path / "no.npz", "cannot be read"),
        (video, "not a file"),
        (tmp_path / "empty.npz", "not a"),
    ]:
        with pytest.raises(TalkspotError, match=message):
            load_calibration(path)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(-900, 1500), st.booleans())
def test_damage_never_gives_another_map(tmp_path_factory, at, truncated):
    data, path = bytearray(FORMAT_1.read_bytes()), tmp_path_factory.getbasetemp() / "damaged.npz"
    data[at] ^= 0x55
    path.write_bytes(data[:at] if truncated else data)
    try:
        loaded = load_calibration(path)
    except TalkspotError as error:
        assert "damaged" in str(error)
    else:  # the byte was a date, or the like
        whole = load_calibration(FORMAT_1)
        assert (loaded.describe(), loaded.model.maps.tolist()) == (whole.describe(), whole.model.maps.tolist())
