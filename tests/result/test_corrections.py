import numpy as np
import pytest
from typer.testing import CliRunner

from support.builders import conversation, person, result
from talkspot import save
from talkspot.cli import app
from talkspot.errors import TalkspotError
from talkspot.result import load, reassign, rename


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def turns(talk):
    return [(turn.person, turn.start, turn.end) for turn in talk.turns]


def test_every_file_follows_a_rename(tmp_path):
    save(conversation(), tmp_path)
    assert "Ada Lovelace" in run("rename", tmp_path, "P1= Ada  Lovelace", "P2=E=mc²").output
    assert list(load(tmp_path).talk_time) == ["Ada Lovelace", "E=mc²", "P3"]
    for name in ("frames.csv", "result.json", "report.html"):
        assert "Ada Lovelace" in (tmp_path / name).read_text(encoding="utf-8")
    assert " Ada_Lovelace " in (tmp_path / "speakers.rttm").read_text(encoding="utf-8")


def test_one_name_merges_people_who_are_never_seen_together():
    early = person("P1", [(1, 2)], present=(0, 2))
    voice = person("P2", [(2.08, 3), (6.4, 7.2)], present=(2.08, 7.2), box=None)
    late = person("P3", [(8, 9)], present=(6, 10), box=(1, 2, 3, 4), portrait=b"face")
    merged = rename(result(early, voice, late), {"P1": "Ann", "P2": "Ann", "P3": "P1"})
    (ann,) = merged.people
    assert (ann.id, ann.portrait) == ("P1", b"face")
    assert turns(merged) == [("Ann", 1, 3), ("Ann", 6.4, 7.2), ("Ann", 8, 9)]  # 0.08 s is no pause
    np.testing.assert_array_equal(ann.box[[0, 100, 165]], [[100, 80, 180, 180], [np.nan] * 4, [1, 2, 3, 4]])
    assert ann.visible[165] > 0.5 > ann.visible[100]
    assert ann.evidence["speech"][165] > 0


@pytest.mark.parametrize(
    ("pairs", "reason"),
    [
        (["P1=Ann", "P2=Ann"], "seen together at 0.00 s"),
        (["P2=P1"], "seen together"),
        (["P1=P3", "P3=P1"], "cannot be swapped"),
        (["P1=Ann Lee", "P3=ann_lee"], "same in some files"),
        (["P1=Ann", "P1=Bo"], "two names"),
        (["P1= "], "1 to 100 characters"),
        (["P1=\x1b[2J"], "not text"),
        (["P9=Ann"], "no person is called 'P9'"),
        (["P1=Ada", "Lovelace"], "needs quotes"),
    ],
)
def test_a_refused_rename_says_why_and_changes_nothing(tmp_path, pairs, reason):
    save(conversation(), tmp_path)
    with pytest.raises(TalkspotError, match=reason):
        run("rename", tmp_path, *pairs)
    assert load(tmp_path).turns == conversation().turns


def test_reassign_moves_only_the_speech_in_the_span(tmp_path):
    save(before := conversation(("Ann", "P2", "P3")), tmp_path)
    assert (
        "Moved 1.0 s" in run("reassign", tmp_path, "--from", "Ann", "--to", "P3", "--start", "0:01", "--end", 2).output
    )
    after = load(tmp_path)
    assert turns(after)[:3] == [("Ann", 0.4, 1), ("P3", 1, 2), ("Ann", 2, 3)]
    assert turns(after)[3:] == turns(before)[1:]
    assert after.person("P3").frames == range(25, 180)
    np.testing.assert_array_equal(after.boxes, before.boxes)
    assert after.person("P3").evidence["correction"][0] > 0 > after.person("Ann").evidence["correction"][25]


def test_a_voice_with_nothing_left_to_say_is_dropped_and_a_face_is_not():
    assert reassign(conversation(), "P3", "P1").talk_time == {"P1": 5.8, "P2": 2.4}
    assert reassign(conversation(), "P2", "P1").talk_time == {"P1": 6.2, "P2": 0, "P3": 1.6}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(("P1", "P1"), "same person"), (("P1", "P2", 4, 7), "does not speak"), (("P1", "P2", 3, 1), "before the end")],
)
def test_a_pointless_reassignment_is_refused(arguments, reason):
    with pytest.raises(TalkspotError, match=reason):
        reassign(conversation(), *arguments)


def test_a_time_that_is_none_is_refused(tmp_path):
    assert "not a time" in run("reassign", tmp_path, "--from", "P1", "--to", "P2", "--start", "1:75").output
