"""Bearings from sound: of made-up talkers, and of a scene that is analysed and fed to the manual's robot."""

import builtins
import csv
import re
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import resample_poly
from typer.testing import CliRunner

import talkspot
from support.acting import drawn_actors
from support.off_screen import in_free_air, stage
from support.rigs import HEIGHT, TURN, WIDTH, conversation, tour
from talkspot import demo
from talkspot.arrays import runs
from talkspot.audio.binaural import binaural
from talkspot.cli import app
from talkspot.lens import x_of
from talkspot.localisation import self_calibrate
from talkspot.localisation.calibration import learn
from talkspot.localisation.rig import Rig
from talkspot.pipeline.live import analysis, push

BEYOND = [-65, -55, 50, 65]


def sounds(bearings, rig):
    places = [(WIDTH * x_of(bearing, 90), HEIGHT / 2) for bearing in bearings]
    return binaural(tour(places, rig, seed=1)[0]).pooled(TURN)


@pytest.mark.parametrize("rig", ["spaced", "coincident"])
def test_both_kinds_of_map_reach_beyond_the_picture(rig):
    pair, speaking, mouths = conversation([200, 440], [0, 1] * 4, rig)
    own = self_calibrate(binaural(pair), speaking, mouths, WIDTH)
    pair, places = tour([(x, HEIGHT / 2) for x in range(40, 640, 80)], rig)
    for sound_map in (own, learn(binaural(pair), places, WIDTH, HEIGHT)):
        assert Rig.through(sound_map.anchors(), 90).bearings(sounds(BEYOND, rig)) == pytest.approx(BEYOND, abs=9)


def test_one_seen_speaker_is_enough_and_none_gives_the_side():
    rig = Rig.learn(sounds([30], "spaced"), np.ones(1), x_of(np.array([[30]]), 90), np.ones((1, 1)), 90)
    assert rig.bearings(sounds(BEYOND, "spaced")) == pytest.approx(BEYOND, abs=12)
    assert (Rig.usual(90).bearings(sounds(BEYOND, "spaced")) * np.sign(BEYOND) > 45).all()


def test_speech_mixed_to_the_centre_has_no_bearing_and_counts_against_no_face():
    centre, faces = sounds([0, 0], "spaced"), x_of(np.array([[-30, 30]] * 2), 90)
    rig = Rig.learn(centre, np.ones(2), faces, np.eye(2), 90)
    assert np.isnan(rig.bearings(centre)).all()
    assert np.ptp(np.log(rig.likelihoods(centre, faces))) < 0.1


def scene(miming):
    """The face on the right speaks, and then someone far to the left, while the face on the left may mime."""
    take = stage(drawn_actors(), bearings := (-18, 18, -60), [1, 2], 9, 70, miming)
    return take, sum(in_free_air(voice, at, "spaced") for voice, at in zip(take.voices, bearings, strict=True))


def test_analyze_gives_everyone_a_bearing(tmp_path):
    take, sound = scene(miming=False)
    arguments = ["analyze", str(take.save(tmp_path / "take.mp4", sound)), "--fov", "70", "-o", str(tmp_path / "out")]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    with (tmp_path / "out" / "frames.csv").open() as file:
        rows = list(csv.DictReader(file))
    for person, bearing, error in (("P1", -18, 2), ("P2", 18, 2), ("P3", -60, 10)):
        assert np.median([float(row["bearing"]) for row in rows if row["person"] == person]) == pytest.approx(
            bearing, abs=error
        )
    assert all(float(row["mouth_x"]) < 0 and not row["x1"] for row in rows if row["person"] == "P3")


def test_after_a_cut_the_sound_places_nobody(tmp_path):
    take, sound = scene(miming=False)
    take.camera = lambda frame: take.seats if frame < 110 else []
    take.backdrop = lambda frame: take.wall() if frame < 110 else 255 - take.wall()
    result = talkspot.analyze(take.save(tmp_path / "take.mp4", sound), fov=70)
    unseen = (result.speaking >= 0.5) & np.isnan(result.boxes[..., 0])
    assert result.cuts and unseen.sum() > 50
    assert np.isnan(result.bearing[unseen]).all()


def test_the_manuals_robot_turns_to_each_speaker(monkeypatch, capsys):
    take, sound = scene(miming=True)
    sound = resample_poly(sound + np.random.default_rng(0).normal(0, 3e-4, sound.shape), 3, 1, axis=1)
    clock, callbacks, lines = SimpleNamespace(now=100.0, monotonic=lambda: clock.now), [], []

    def film():
        """As `VideoCapture.read`. Meanwhile the microphones fill one buffer again and again, as PortAudio does."""
        buffer = np.empty((1920, 2), np.float32)
        for frame, picture in enumerate(take.frames_at(None)):
            yield True, picture.to_ndarray()
            clock.now += 0.04
            buffer[:] = sound[:, 1920 * frame : 1920 * (frame + 1)].T
            for callback in callbacks:
                callback(buffer, len(buffer), None, None)
        yield False, None

    class Watched(talkspot.LiveFeed):
        def _collect(self, _):
            lines.extend(new := super()._collect(np.inf))  # the clock stands still until the analysis has caught up
            return new

    modules = {
        "time": clock,
        "cv2": SimpleNamespace(VideoCapture=lambda _: SimpleNamespace(read=film().__next__)),
        "sounddevice": SimpleNamespace(InputStream=lambda callback, **_: nullcontext(callbacks.append(callback))),
        "talkspot": SimpleNamespace(LiveFeed=Watched),
    }
    for module in (analysis, push):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(analysis.Setup, "warm_up", lambda _: None)
    page = (Path(__file__).parents[2] / "docs/guide/robot.md").read_text()
    stand_ins = vars(builtins) | {"__import__": lambda name, *_: modules.get(name) or __import__(name)}
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {"__builtins__": stand_ins})

    told = {person: int(angle) for angle, person in re.findall(r"turn (\S+) degrees to (P\d)", capsys.readouterr().out)}
    assert sorted(told.values())[0] == pytest.approx(-60, abs=10)
    assert sorted(told.values())[-1] == pytest.approx(18, abs=2)
    start, stop = runs(take.speaking[2])[0] / 25
    spoken = [row for row in lines if row.get("speaking", 0) >= 0.5 and start <= row["time"] < stop]
    assert len(spoken) > 20 * (stop - start)
    assert all(row["x1"] is None and row["bearing"] < -45 for row in spoken)


@pytest.mark.parametrize("fov", [0, -70, 180, float("nan")])
def test_an_impossible_field_of_view_is_refused(fov):
    with pytest.raises(talkspot.TalkspotError, match="field of view must be"):
        talkspot.analyze(demo.VIDEO, fov=fov)
