import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from support import words
from support.builders import assert_same, conversation, person, result
from talkspot import fix_word, move_face, redo, save, transcribe, undo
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


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


ANN, BO, CY, LAST = ("Ann", 0.4, 3), ("Bo", 2.6, 5), ("Cy", 5.6, 7.2), ("Ann", 8, 9.6)
COMMANDS = {
    "reassign --from Ann --to Di --new --start 8": [ANN, BO, CY, ("Di", 8, 9.6)],
    "reassign --from Cy --to Di --new": [ANN, BO, ("Di", 5.6, 7.2), LAST],
    "correct --add Cy --start 0 --end 1": [("Cy", 0, 1), ANN, BO, CY, LAST],
    "correct --add Di --new --start 9 --end 99": [ANN, BO, CY, LAST, ("Di", 9, 10)],
    "correct --delete Ann --end 1": [("Ann", 1, 3), BO, CY, LAST],
    "correct --delete Cy": [ANN, BO, LAST],
    "correct --turn Cy --at 6 --start 5.2": [ANN, BO, ("Cy", 5.2, 7.2), LAST],
    "correct --turn Ann --at 1 --end 2": [("Ann", 0.4, 2), BO, CY, LAST],
    "correct --split Bo --at 4": [ANN, ("Bo", 2.6, 3.96), ("Bo", 4, 5), CY, LAST],
    "correct --face Ann --at 6 --to Cy": [ANN, BO, CY, LAST],
    "correct --face Ann --at 6 --to Bo": [ANN, BO, CY, LAST],
    "correct --face Bo --at 1 --nobody": [ANN, BO, CY, LAST],
    "correct --word start? --at 1.1": [ANN, BO, CY, LAST],
    "rename Bo=Ann --insist": [("Ann", 0.4, 5), CY, LAST],
    "rename Cy=Di": [ANN, BO, ("Di", 5.6, 7.2), LAST],
}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_correction_is_saved_and_can_be_undone_and_done_again_to_the_byte(tmp_path, command):
    save(words.conversation(cuts=(125,)), tmp_path)
    before = files(tmp_path)
    assert run(command.split()[0], tmp_path, *command.split()[1:]).output not in ("", "Nothing changed.\n")
    after = files(tmp_path)
    assert turns(load(tmp_path)) == COMMANDS[command]
    assert after != before and after.keys() == before.keys()
    run("undo", tmp_path)
    assert files(tmp_path) == before
    run("redo", tmp_path)
    assert files(tmp_path) == after


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("reassign --from Ann --to Bob", "no person is called 'Bob'"),
        ("reassign --from Ann --to bo --new", "is not new"),
        ("reassign --from Ann --to P2 --new", "is not new"),
        ("correct", "say what to correct"),
        ("correct --add Ann --start 1", "needs --end"),
        ("correct --add Ann --start 11 --end 12", "no frame between"),
        ("correct --delete Ann --at 1", "takes no --at"),
        ("correct --turn Ann --at 4 --end 5", "has no turn at 4 s"),
        ("correct --turn Ann --at 1 --start 4", "before the end"),
        ("correct --split Ann --at 0.44", "too near"),
        ("correct --face Ann --at 1", "either --to or --nobody"),
        ("correct --face Cy --at 6 --nobody", "is not seen"),
        ("correct --word x --at 7.5", "no words at"),
        ("undo", "nothing to undo"),
        ("redo", "nothing to redo"),
    ],
)
def test_a_refused_correction_says_why_and_changes_nothing(tmp_path, command, reason):
    save(words.conversation(), tmp_path)
    before = files(tmp_path)
    with pytest.raises(TalkspotError, match=reason):
        run(command.split()[0], tmp_path, *command.split()[1:])
    assert files(tmp_path) == before


def test_a_face_moves_within_its_shot_with_what_was_measured_on_it():
    talk = conversation(cuts=(125,))
    moved = move_face(talk, "P1", "P3", 6)
    assert (moved.person("P1").seen.sum(), moved.person("P3").frames) == (125, range(125, 250))
    np.testing.assert_array_equal(moved.boxes[2, 125:], talk.boxes[0, 125:])
    assert moved.person("P3").evidence["lips"][-15] == 1.25 and not moved.person("P1").evidence["lips"][125:].any()
    swapped = move_face(talk, "P1", "P2", 6)
    np.testing.assert_array_equal(swapped.boxes[:2, [124, 125], 0], [[100, 440], [440, 100]])


def test_a_portrait_goes_with_the_last_face_and_a_silent_poster_leaves_the_result():
    talk = result(person("P1", [(1, 2)], portrait=b"face"), person("P2", box=(300, 80, 380, 180)))
    assert [p.portrait for p in move_face(talk, "P1", "Di", 0, new=True).people] == [None, None, b"face"]
    assert list(move_face(talk, "P2", None, 0).talk_time) == ["P1"]


def test_a_word_can_become_two_or_none_and_outlives_a_new_transcript(tmp_path):
    fixed = fix_word(fix_word(words.conversation(), 2, "get going?"), 0, "")
    assert [(word.text, word.first) for word in fixed.words[:3]] == [("we", True), ("get", False), ("going?", False)]
    assert fixed.words[1].end == fixed.words[2].start > fixed.words[1].start
    save(fixed, tmp_path / "out")
    (tmp_path / "new.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    assert "words that you fixed" in transcribe(tmp_path / "out", transcript=tmp_path / "new.srt").warnings[0]
    assert undo(tmp_path / "out").words == fixed.words


def test_undo_goes_back_step_by_step_and_a_new_correction_ends_redo(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "old")
    states = [load(folder)]
    for names in ({"P2": "Bo"}, {"Bo": "P2"}, {"P2": "P1"}):
        states.append(save(rename(load(folder), names, insist=True), folder))
    for state in states[-2::-1]:
        assert_same(undo(folder), state)
    assert redo(folder).people[1].name == "Bo"
    run("rename", folder, "Bo=Cy")
    with pytest.raises(TalkspotError, match="nothing to redo"):
        redo(folder)
    assert len(list(folder.glob(".history/*"))) == 2


def test_undo_is_refused_after_other_changes_and_goes_with_a_kept_result(tmp_path):
    save(rename(save(conversation(), tmp_path), {"P1": "Ann"}), tmp_path)
    save(conversation(), tmp_path)
    with pytest.raises(TalkspotError, match="nothing to undo"):
        undo(tmp_path)
    kept = tmp_path / "corrected-1.talkspot"
    assert undo(kept).people[0].name == "P1"
    (kept / "frames.csv").write_text((kept / "frames.csv").read_text().replace("0.95", "0.05", 1))
    with pytest.raises(TalkspotError, match="changed by another program"):
        redo(kept)
