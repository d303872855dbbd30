from fractions import Fraction
from itertools import groupby, product

import numpy as np
import pytest
from typer.testing import CliRunner

from support.builders import person, result
from support.filming import RATE, babble, film, overheard
from support.playback import events, listen, near, read_timeline, watch
from support.resaving import write_sound
from support.testcard import LEAF, SKIN, SKY, number_on
from talkspot import save
from talkspot.cli import app
from talkspot.edit.shot_plan import plan
from talkspot.edit.sync import find_delay, onsets
from talkspot.edit.tuning import TUNING
from talkspot.errors import TalkspotError
from talkspot.export import export
from talkspot.media.probe import probe
from talkspot.render import render

SCENE = babble(24)
LEAD = 2  # seconds of the scene before the analysed video starts


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    film(folder / "main.mov", SCENE, LEAD, 22)
    film(folder / "ann.mov", overheard(SCENE, 1), 0.52, colour=SKIN, timecode="10:00:00:00")
    film(folder / "bob.mov", overheard(SCENE, 2), 3.4, colour=SKY)
    film(folder / "wide.mov", overheard(SCENE, 3), 1, colour=LEAF)
    film(folder / "other.mov", np.r_[SCENE[: 5 * RATE], babble(15, seed=9)])
    return folder


@pytest.fixture
def talk(studio, monkeypatch):
    """Ann, Bob, both at once, Bob again, and then a quick exchange."""
    monkeypatch.chdir(studio)
    ann = person("P1", [(0.2, 4), (8, 11), (15, 15.9), (17, 17.9), (19, 19.9)], name="Ann", present=(0, 20))
    bob = person("P2", [(4.4, 14.8), (16, 16.9), (18, 18.9)], name="Bob", present=(0, 20))
    return result(ann, bob, source=probe("main.mov"))


CAMERAS = {"Ann": "ann.mov", "P2": "bob.mov"}
SHOTS = [("Ann", 0), ("Bob", 107), ("Wide", 197), ("Bob", 275), ("Wide", 372)]


@pytest.mark.parametrize("suffix", ["otio", "xml", "edl"])
def test_a_timeline_cuts_to_the_speaker_and_to_the_wide_shot_with_every_camera_in_step(talk, studio, suffix):
    save(talk, folder := studio / "result")
    options = "--camera", "Ann=ann.mov", "--camera", "P2=bob.mov", "--wide", "wide.mov"
    CliRunner().invoke(app, ["export", str(folder), "-o", f"show.{suffix}", *options], catch_exceptions=False)
    timeline = read_timeline(studio / f"show.{suffix}", 25)
    firsts = {"Ann": 900_000 + 37, "Bob": -35, "Wide": 25}  # each camera's frame as the analysed video starts
    stops = [start for _, start in SHOTS[1:]] + [500]
    assert events(timeline.video_tracks()[0]) == [
        (name, f"{name.lower()}.mov", firsts[name] + start, stop - start)
        for (name, start), stop in zip(SHOTS, stops, strict=True)
    ]
    (sound,) = map(events, timeline.audio_tracks())
    assert {file for _, file, _, _ in sound} == {"main.mov"} and sum(length for *_, length in sound) == 500


def test_with_no_wide_shot_a_short_reply_gets_its_own(talk, tmp_path):
    ann, bob = person("P1", [(0, 4), (6, 10)]), person("P2", [(4.8, 5.2)])
    export(result(ann, bob, source=talk.source), tmp_path / "show.otio", cameras={"P1": "ann.mov", "P2": "bob.mov"})
    assert [name for name, *_ in events(read_timeline(tmp_path / "show.otio", 25).video_tracks()[0])] == [
        "P1",
        "P2",
        "P1",
    ]


def test_the_video_is_the_same_edit_over_the_analysed_sound(talk, tmp_path):
    render(talk, tmp_path / "out.mp4", cameras=CAMERAS, wide="wide.mov")
    frames = list(watch(tmp_path / "out.mp4").values())
    assert [number_on(image.mean(-1)) for image in frames] == list(range(50, 550))
    colours = {"Ann": SKIN, "Bob": SKY, "Wide": LEAF}
    shown = [next(name for name, colour in colours.items() if near(image[60, 80], colour)) for image in frames]
    assert [(name, next(run)[0]) for name, run in groupby(enumerate(shown), lambda entry: entry[1])] == SHOTS
    assert np.corrcoef(listen(tmp_path / "out.mp4")[0, ::3][: 20 * RATE], SCENE[2 * RATE : 22 * RATE])[0, 1] > 0.98


def test_the_analysed_video_stands_in_for_a_camera_that_is_missing_or_not_yet_rolling(talk, tmp_path):
    early = result(person("P1", [(6, 10)]), person("P2", [(0, 6)]), source=talk.source)
    (warning,) = export(early, tmp_path / "show.otio", cameras={"P2": "bob.mov"})
    assert "no camera was given for P1" in warning
    shots = events(read_timeline(tmp_path / "show.otio", 25).video_tracks()[0])
    assert [(file.rpartition("/")[2], length) for _, file, _, length in shots] == [
        ("main.mov", 51),
        ("bob.mov", 99),
        ("main.mov", 100),
    ]


def test_a_camera_at_another_rate_and_of_another_shape_is_rendered_in_step(talk, tmp_path):
    camera = film(tmp_path / "ann.mov", overheard(SCENE), 1.21, 12, fps=Fraction(30_000, 1001))
    render(talk, tmp_path / "out.mp4", cameras={"Ann": camera, "Bob": camera}, start=1, end=3, size=(160, 160))
    numbers = [number_on(image[32:128].mean(-1)) for image in watch(tmp_path / "out.mp4").values()]
    assert np.abs(np.array(numbers) - np.arange(75, 125)).max() <= 1
    with pytest.raises(TalkspotError, match="an EDL has only one rate"):
        export(talk, tmp_path / "show.edl", cameras={"Ann": camera})


@pytest.mark.parametrize(
    ("cameras", "reason"),
    [
        ({"Ann": "ann.mov", "Bob": "other.mov"}, r"other\.mov: its sound does not match .* the camera of Bob"),
        ({"Ann": "ann.mov", "P1": "bob.mov"}, "Ann has a camera already"),
        ({"Cy": "ann.mov"}, "no person is called 'Cy'"),
    ],
)
def test_a_camera_that_cannot_be_used_is_refused_by_name(talk, tmp_path, cameras, reason):
    with pytest.raises(TalkspotError, match=reason):
        export(talk, tmp_path / "show.otio", cameras=cameras)
    assert not list(tmp_path.iterdir())


def test_a_camera_is_never_the_output(talk):
    with pytest.raises(TalkspotError, match="is an input"):
        render(talk, "bob.mov", cameras=CAMERAS, force=True)


def test_a_clock_that_drifts_is_followed(tmp_path):
    scene = babble(200)
    slow = np.interp(7.3 * RATE + np.arange(190 * RATE) * (1 + 2.5e-4), np.arange(len(scene)), scene)
    heard = (write_sound(tmp_path / f"{n}.wav", sound[None], RATE) for n, sound in enumerate((scene, overheard(slow))))
    delay = find_delay(*(onsets(probe(path), print) for path in heard))
    assert (delay.at(7.3), delay.at(197.3)) == pytest.approx((7.3, 7.3475), abs=0.012)


def test_the_plan_is_the_cheapest_of_all():
    """Costs change every half of a shortest take, so that every plan with cuts on that grid can be tried."""
    step, random = (TUNING.min_take + 1) // 2, np.random.default_rng(0)
    for _ in range(5):
        costs = random.integers(0, 100, (3, 8)).repeat(step, axis=1)
        tried = [
            costs[np.repeat(views, step), np.arange(8 * step)].sum() + TUNING.cut * len(lengths)
            for views in product(range(3), repeat=8)
            if min(lengths := [len(list(run)) for _, run in groupby(views)]) >= 2
        ]
        takes = plan(costs)
        assert min(len(frames) for frames, _ in takes) >= TUNING.min_take
        assert sum(costs[view, frames].sum() + TUNING.cut for frames, view in takes) <= min(tried)
