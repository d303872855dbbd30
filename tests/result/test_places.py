"""The bearing, and the place of someone out of view, through the files and the corrections."""

import numpy as np
import pytest

import talkspot
from support.builders import assert_same, beside, person, result
from talkspot.export import to_pandas
from talkspot.result.places import with_places_held

LEFT, RIGHT = -63.4, 56.3  # x of −320 and 800, in a picture 640 wide with a field of 90 degrees


@pytest.fixture
def talk():
    """A face straight ahead, and a voice on each side."""
    people = (
        person("P1", [(0, 1)], box=(280, 80, 360, 180)),
        beside(person("P2", [(2, 3), (6, 7)], box=None, present=(2, 7)), -320),
        beside(person("P3", [(4, 5), (8, 9)], box=None, present=(4, 9)), 800),
    )
    bare = result(*people, settings={"fov": 90})
    return result(*(with_places_held(someone, bare) for someone in people), settings={"fov": 90})


def each_second(talk, name):
    bearing = talk.bearing[talk.people.index(talk.person(name)), 12::25]
    return [None if np.isnan(degrees) else degrees for degrees in bearing]


def test_the_column_is_there_only_with_a_field_of_view(talk, tmp_path):
    assert each_second(talk, "P1") == [0] * 10
    assert each_second(talk, "P2") == [None] * 2 + [LEFT] * 5 + [None] * 3
    talkspot.save(talk, tmp_path / "with")
    text = (tmp_path / "with/frames.csv").read_text()
    assert ",moving,bearing,cue_speech" in text
    assert "2.00,P2,,,,,-320.0,180.0,0.95,0.01,0,-63.4,2.00," in text
    assert_same(talkspot.load(tmp_path / "with"), talk)
    table = to_pandas(talk, "frames")
    assert list(table.columns) == text.partition("\n")[0].split(",")
    assert set(table.bearing[table.person == "P3"]) == {RIGHT}
    (tmp_path / "with/frames.csv").write_text(text.replace(",", ";").replace(".", ","))  # as a spreadsheet saves it
    assert_same(talkspot.load(tmp_path / "with"), talk)

    talkspot.save(result(*talk.people), tmp_path / "without")
    assert "bearing" not in (tmp_path / "without/frames.csv").read_text()
    assert np.isnan(talkspot.load(tmp_path / "without").bearing).all()


def test_a_place_is_held_until_a_face_a_cut_or_a_long_silence():
    def held(seen=(), **more):
        voice = beside(person("P1", [(0, 1)], present=(0, 20), seen=seen), -320)
        return np.count_nonzero(with_places_held(voice, result(voice, **more)).mouth[:, 0] == -320) / 25

    assert (held(), held(cuts=(100,)), held([(3, 4)])) == (11, 4, 3)


def test_a_place_follows_its_speech_and_comes_back_on_undo(talk, tmp_path):
    talkspot.save(talk, tmp_path)
    before = (tmp_path / "frames.csv").read_text()
    talkspot.save(talkspot.reassign(talkspot.load(tmp_path), "P3", "P2", 4, 5), tmp_path)
    moved = talkspot.load(tmp_path)
    assert each_second(moved, "P2")[2:7] == [LEFT, LEFT, RIGHT, RIGHT, LEFT]
    assert each_second(moved, "P3")[4:9] == [None] * 4 + [RIGHT]
    talkspot.undo(tmp_path)
    assert (tmp_path / "frames.csv").read_text() == before


def test_other_corrections_leave_no_false_place(talk):
    merged = talkspot.rename(talk, {"P3": "P2"})
    assert each_second(merged, "P2")[2:9] == [LEFT, LEFT, RIGHT, RIGHT, LEFT, LEFT, RIGHT]
    assert each_second(talkspot.rename(talk, {"P2": "P1"}), "P1") == [0] * 10
    assert each_second(talkspot.reassign(talk, "P2", "P1"), "P1") == [0] * 10
    assert each_second(talkspot.reassign(talk, "P1", "Cy", new=True), "Cy") == [None] * 10
    given = talkspot.move_face(talk, "P1", "P2", 0)
    assert each_second(given, "P2") == [0] * 10
    assert each_second(given, "P1") == [None] * 10
