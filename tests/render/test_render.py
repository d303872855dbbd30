import csv
import shutil
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
from typer.testing import CliRunner

from support.builders import beside, person, result
from support.forms import FORMS, Source
from support.playback import listen, near, watch
from support.resaving import RATE, painter, write, write_sound
from support.testcard import LEAF, PATCHES, SECONDS, SKIN, SKY, card, chirps, number_on, write_card
from talkspot import save
from talkspot.cli import app
from talkspot.errors import TalkspotError
from talkspot.media.probe import probe
from talkspot.render import lettering, render

SKY_BLUE, ORANGE = (233, 180, 86), (0, 159, 230)  # BGR of the first two people


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_card(tmp_path_factory.mktemp("card") / "card.mov")


@pytest.fixture(scope="module")
def longer(tmp_path_factory):
    return write_card(tmp_path_factory.mktemp("card") / "longer.mov", 5)


def pair(path, left=((0, 1.2),), right=((1.2, SECONDS),), seconds=SECONDS, **more):
    """A face on each of the card's two upper colours."""
    people = (
        person("P1", left, present=(0, seconds), box=(30, 36, 50, 54)),
        person("P2", right, present=(0, seconds), box=(110, 36, 130, 54)),
    )
    return result(*people, source=probe(path), **more)


def run(*arguments):
    return CliRunner().invoke(app, ["render", *map(str, arguments)], catch_exceptions=False)


def test_the_marked_video_plays_everywhere_and_keeps_every_frame_and_the_sound(video, tmp_path):
    save(pair(video), tmp_path / "result")
    run(tmp_path / "result", "-o", output := tmp_path / "10:30 out.mp4")
    with av.open(f"file:{output}") as container:
        picture, sound = container.streams
        assert (picture.name, picture.codec_context.pix_fmt, picture.average_rate, sound.name) == (
            "h264",
            "yuv420p",
            25,
            "aac",
        )
    assert output.read_bytes().index(b"moov") < output.read_bytes().index(b"mdat")
    numbers = {time: number_on(image.mean(-1)) for time, image in watch(output).items()}
    assert numbers == {round(index / 25, 3): index for index in range(60)}
    assert np.std(listen(output)[:, : 2 * RATE] - chirps(np.arange(2 * RATE) / RATE)) < 0.01


def test_the_speaker_is_highlighted_and_the_strip_shows_the_turns(video, tmp_path):
    source = Source(video)
    large = write(source, tmp_path / "large.mp4", size=(1200, 720), times=source.times()[::3])
    small = pair(large)
    render(replace(small, people=tuple(replace(p, box=p.box * 7.5) for p in small.people)), tmp_path / "out.mp4")
    frames = watch(tmp_path / "out.mp4")
    early, late = frames[0.6], frames[1.8]
    assert near(early[330, 220], SKY_BLUE, 25) and near(early[330, 819], SKY)
    assert near(late[330, 220], SKIN) and near(late[330, 819], ORANGE, 25)
    assert near(early[692, 500], SKY_BLUE, 25) and near(early[708, 1000], ORANGE, 25)
    assert early[692, 1000].max() < 60
    assert [frame[682, 130:].sum(-1).argmax() // 100 for frame in (early, late)] == [2, 7]  # the playhead


def test_an_unseen_speakers_tag_points_to_their_side(video, tmp_path):
    left, right = (person(id, [turn], present=turn, box=None) for id, turn in (("P1", (0, 0.2)), ("P2", (0.2, 0.4))))
    talk = result(beside(left, -50, 96), beside(right, 300, 96), source=probe(video))
    render(talk, tmp_path / "out.mp4", size=(1200, 720))
    frames = watch(tmp_path / "out.mp4")
    for image, colour in ((frames[0.08], SKY_BLUE), (frames[0.28][:, ::-1], ORANGE)):
        heights = (np.abs(image[640:678, :60].astype(int) - colour).max(-1) < 40).sum(0)
        assert 0 < heights[10] < heights[18] < heights[28]


@pytest.mark.parametrize(
    "form", ["sideways", "upside_down", "anamorphic", "hdr_hlg", "full_range_709", "fps_60", "avi"]
)
def test_other_forms_of_a_video_come_out_as_a_player_shows_them(video, tmp_path, form):
    saved = FORMS[form](Source(video), tmp_path)
    render(result(source=probe(saved.path), seconds=SECONDS), tmp_path / "out.mp4")
    image = watch(tmp_path / "out.mp4")[1.0]
    assert image.shape == (96, 160, 3)
    assert number_on(image.mean(-1)) == 25
    assert all(near(image[y, x], colour) for (x, y), colour in PATCHES.items())


@pytest.mark.parametrize("form", ["sound_before_picture", "sound_after_picture", "recorder_started_first", "edit_list"])
def test_sound_stays_in_step(video, tmp_path, form):
    saved = FORMS[form](Source(video), tmp_path)
    source = probe(saved.path, **saved.options)
    render(result(source=source, seconds=source.duration), tmp_path / "out.mp4")
    time = next(time for time, image in watch(tmp_path / "out.mp4").items() if number_on(image.mean(-1)) == 40)
    expected = chirps(1.6 + np.arange(RATE // 4) / RATE)[0]
    heard_at = np.correlate(listen(tmp_path / "out.mp4")[0, ::4], expected[::4]).argmax() * 4 / RATE
    assert heard_at == pytest.approx(time, abs=0.003)


def test_a_picture_of_odd_size_loses_only_its_last_row_and_column(video, tmp_path):
    odd = write(Source(video), tmp_path / "odd.mp4", size=(81, 145), pix_fmt="yuv444p")
    render(pair(odd), tmp_path / "out.mp4")
    assert watch(tmp_path / "out.mp4")[1.0].shape == (144, 80, 3)


def test_only_the_analysed_part_is_rendered(video, tmp_path):
    render(replace(result(source=probe(video)), frames=range(25, 50)), tmp_path / "out.mp4")
    assert [number_on(image.mean(-1)) for image in watch(tmp_path / "out.mp4").values()] == list(range(25, 50))
    assert np.std(listen(tmp_path / "out.mp4")[:, 2000:40_000] - chirps(1 + np.arange(2000, 40_000) / RATE)) < 0.01


def test_a_part_starts_at_zero_in_picture_and_sound(video, tmp_path):
    save(pair(video), tmp_path / "result")
    run(tmp_path / "result", "-o", tmp_path / "out.mp4", "--start", "0:01.2", "--end", "2", "--threads", "1")
    numbers = {time: number_on(image.mean(-1)) for time, image in watch(tmp_path / "out.mp4").items()}
    assert numbers == {round(index / 25, 3): 30 + index for index in range(20)}
    assert np.std(listen(tmp_path / "out.mp4")[:, 2000:36_000] - chirps(1.2 + np.arange(2000, 36_000) / RATE)) < 0.01


def test_a_part_that_starts_during_a_still_shows_that_still(longer, tmp_path):
    slides = write(Source(longer), tmp_path / "slides.mp4", times=[0, 0.04, 0.08, 4, 4.04])
    render(pair(slides, seconds=5), tmp_path / "out.mp4", start=3, end=4.2, marks=False)
    numbers = {time: number_on(image.mean(-1)) for time, image in watch(tmp_path / "out.mp4").items()}
    assert (numbers[0], numbers[0.96], numbers[1]) == (2, 2, 100)


def test_one_persons_turns_are_joined_in_step_and_without_a_click(longer, tmp_path):
    save(pair(longer, [(0.4, 1), (1.4, 1.8), (3.2, 4)], [(2, 3)], 5), tmp_path / "result")
    run(tmp_path / "result", "-o", tmp_path / "out.mp4", "--person", "P1")
    frames, heard = watch(tmp_path / "out.mp4"), listen(tmp_path / "out.mp4")
    assert [number_on(image.mean(-1)) for image in frames.values()] == [*range(8, 47), *range(78, 102)]
    assert np.diff(list(frames)) == pytest.approx(0.04)
    join = round(1.56 * RATE)
    assert np.abs(heard[:, join - 24 : join + 24]).max() < 0.02
    assert np.std(heard[:, join + 1000 : join + 40_000] - chirps(3.12 + np.arange(1000, 40_000) / RATE)) < 0.01


def test_size_scales_the_picture_and_fits_it_whole(video, tmp_path):
    save(pair(video), tmp_path / "result")
    run(tmp_path / "result", "-o", tmp_path / "out.mp4", "--size", "80x96", "--no-marks")
    image = watch(tmp_path / "out.mp4")[1.0]
    assert image.shape == (96, 80, 3) and image[:20].max() < 12 and image[76:].max() < 12
    assert all(near(image[24 + y // 2, x // 2], colour) for (x, y), colour in PATCHES.items())


def test_a_shot_with_no_face_is_fitted_whole(video, tmp_path):
    render(result(source=probe(video), seconds=0.4), tmp_path / "out.mp4", aspect=(9, 16), size=(180, 320))
    image = watch(tmp_path / "out.mp4")[0.2]
    assert image.shape == (320, 180, 3) and image[:100].max() < 12
    assert near(image[150, 4], SKIN) and near(image[150, 175], SKY)


def test_a_crop_keeps_inside_its_tile(video, tmp_path):
    grid = np.full((360, 640, 3), 20, np.uint8)
    grid[10:175, 10:315], grid[10:175, 325:630], grid[185:350, 10:315], grid[185:350, 325:630] = PATCHES.values()
    call = write(Source(video, 0.4), tmp_path / "call.mp4", size=(640, 360), paint=painter(lambda _: grid))
    people = (
        person("P1", present=(0, 0.4), box=(130, 60, 190, 140)),
        person("P2", [(0, 0.4)], present=(0, 0.4), box=(240, 220, 300, 300)),
    )
    render(result(*people, source=probe(call)), tmp_path / "out.mp4", aspect=(9, 16), crops=tmp_path / "crops.csv")
    assert near(watch(tmp_path / "out.mp4")[0.2], LEAF)
    (row,) = csv.DictReader((tmp_path / "crops.csv").read_text().splitlines())
    assert 10 < float(row["x1"]) < 240 and 300 < float(row["x2"]) < 315 and float(row["y1"]) > 185


def test_a_face_at_the_edge_of_its_tile_is_whole(video, tmp_path):
    grid = np.full((360, 640, 3), 20, np.uint8)
    grid[100:300, 100:400] = LEAF
    call = write(Source(video, 0.4), tmp_path / "call.mp4", size=(640, 360), paint=painter(lambda _: grid))
    talk = result(person("P1", [(0, 0.4)], present=(0, 0.4), box=(200, 101, 290, 220)), source=probe(call))
    render(talk, tmp_path / "out.mp4", aspect=(9, 16), crops=tmp_path / "crops.csv")
    (row,) = csv.DictReader((tmp_path / "crops.csv").read_text().splitlines())
    assert 99 <= float(row["y1"]) <= 101


def test_a_recording_with_no_picture_is_refused(video, tmp_path):
    heard = probe(write_sound(tmp_path / "talk.wav", Source(video).sound))
    with pytest.raises(TalkspotError, match=r"talk\.wav: has no picture"):
        render(result(source=heard, seconds=2), tmp_path / "out.mp4")


def test_marks_change_while_a_picture_stands_still(longer, tmp_path):
    slides = write(Source(longer), tmp_path / "slides.mp4", times=[0, 0.04])
    render(pair(slides, [(0, 2.4)], [(2.4, 5)], 5), tmp_path / "out.mp4", aspect=(9, 16))
    frames = watch(tmp_path / "out.mp4")
    assert near(frames[0.4][70, 48], SKIN) and near(frames[4.2][70, 48], SKY)


def test_vertical_follows_the_speaker_and_saves_its_path(longer, tmp_path):
    save(pair(longer, [(0, 2.4)], [(2.4, 5)], 5), tmp_path / "result")
    run(tmp_path / "result", "-o", tmp_path / "out.mp4", "--vertical", "--crops", tmp_path / "crops.csv")
    frames = watch(tmp_path / "out.mp4")
    assert frames[0].shape == (170, 96, 3)
    assert near(frames[2.36][70, 48], SKIN) and near(frames[2.4][70, 48], SKY)
    first, second = csv.DictReader((tmp_path / "crops.csv").read_text().splitlines())
    assert [first[key] for key in ("start", "end", "pane", "person")] == ["0.00", "2.40", "full", "P1"]
    assert float(second["x1"]) < 110 and float(second["x2"]) > 130
    top, bottom = float(first["y1"]), float(first["y2"])
    assert 16 <= top < 36 and bottom <= 64  # the card's patch is a tile


@pytest.mark.parametrize(("aspect", "first", "second"), [((9, 16), (36, 48), (120, 48)), ((2, 1), (40, 48), (40, 144))])
def test_two_who_talk_at_once_share_the_picture(video, tmp_path, aspect, first, second):
    render(pair(video, [(0, SECONDS)], [(0, SECONDS)]), tmp_path / "out.mp4", aspect=aspect)
    image = watch(tmp_path / "out.mp4")[1.0]
    assert near(image[first], SKIN) and near(image[second], SKY)


@pytest.mark.parametrize("cut", [29, 30, 31])
def test_no_picture_of_one_shot_gets_the_crop_of_the_other(video, tmp_path, cut):
    images = iter([card(0)] * 71 + [card(0)[:, ::-1].copy()] * 73)
    paint = painter(lambda _: next(images))
    edited = write(Source(video), tmp_path / "edited.mp4", fps=Fraction(60), paint=paint)
    someone = person("P1", [(0, SECONDS)], present=(0, SECONDS))
    box = np.repeat([(30.0, 36, 50, 54), (110, 36, 130, 54)], [cut, 60 - cut], axis=0)
    render(result(replace(someone, box=box), source=probe(edited), cuts=(cut,)), tmp_path / "out.mp4", aspect=(9, 16))
    assert [near(image[70, 48], SKIN) for image in watch(tmp_path / "out.mp4").values()] == [True] * 144


def test_a_name_that_no_font_can_draw_gives_way_to_the_id(video, tmp_path, monkeypatch):
    monkeypatch.setattr(lettering, "_FONT_FOLDERS", ())
    people = person("P1", name="李雷", present=(0, 1)), person("P2", name="Ann", present=(0, 1))
    save(result(*people, source=probe(video)), tmp_path / "result")
    output = run(tmp_path / "result", "-o", tmp_path / "out.mp4").output
    assert output.count("Warning") == 1 and "'李雷', so the video shows P1" in output


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("-o card.mov", "would be lost"),
        ("-o copy.mov --force", "is an input"),
        ("-o -", "standard output"),
        ("-o link.mp4", "would be lost"),
        ("-o copy.mov --video copy.mov", "would be lost"),
        ("-o out.mp4 --vertical --crops card.mov", "would be lost"),
        ("-o out.mp4 --vertical --crops result/frames.csv", "would be lost"),
        ("-o out.mp4 --vertical --crops out.mp4", "a file each"),
        ("-o out.mp4 --crops crops.csv", "add --vertical"),
        ("-o out.mp4 --start 3", "the result covers 0 s to 2.4 s"),
        ("-o out.mp4 --start 2 --end 1", "nothing lies between"),
        ("-o out.mp4 --person Zed", "no person is called"),
        ("-o out.mp4 --person P2 --end 1", "does not speak"),
        ("-o out.mp4 --size big", "such as 1080x1920"),
        ("-o out.mp4 --size 641x360", "even sides"),
        ("-o out.mp4 --size 640x360 --vertical", "not of the shape 9:16"),
        ("-o out.mp4 --threads 0", "1 or more"),
        ("-o out.mp4 --captions", "talkspot transcribe"),
        ("-o out.mp4 --camera P1", "such as P1=ann.mp4"),
        ("-o out.mp4 --camera P1=gone.mp4", "gone.mp4: no such file"),
        ("-o out.mp4 --wide copy.mov", "add --camera"),
        ("-o out.webm", "should end in .mp4"),
        ("-o out.mp4 --aspect tall", "not a width and a height"),
        ("-o out.mp4 --aspect 1:0", "not between"),
        ("-o out.mp4 --video result/frames.csv", "not the video that was analysed"),
        ("-o card.mov/out.mp4 --vertical --crops crops.csv", "cannot be written"),
    ],
)
def test_a_refusal_says_why_and_touches_nothing(video, tmp_path, monkeypatch, options, reason):
    monkeypatch.chdir(tmp_path)
    shutil.copy(video, "copy.mov")
    save(pair(shutil.copy(video, "card.mov")), "result")
    (tmp_path / "link.mp4").hardlink_to("card.mov")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(TalkspotError, match=reason):
        run("result", *options.split())
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_an_interrupted_render_leaves_the_earlier_video(video, tmp_path):
    def interrupt(stage, done, total):
        if done > 2:
            raise KeyboardInterrupt

    (tmp_path / "out.mp4").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        render(pair(video), tmp_path / "out.mp4", force=True, progress=interrupt)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.mp4": "earlier"}


def test_only_its_own_untouched_video_is_replaced(video, tmp_path):
    output = write_card(tmp_path / "other.mov", 1)
    other = output.read_bytes()
    with pytest.raises(TalkspotError, match="--force"):
        render(pair(video), output)
    assert output.read_bytes() == other
    render(pair(video), output, force=True)
    render(pair(video), output, aspect=(1, 1))
    assert probe(output).width == probe(output).height
