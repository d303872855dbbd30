import csv
import errno
import json
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.builders import assert_same, conversation, person, recording, result
from talkspot import save, undo
from talkspot.errors import TalkspotError
from talkspot.result import load, locate_source, reassign, rename
from talkspot.result.outputs import RECORD, Record, digest

FILES = ["frames.csv", "report.html", "result.json", "speakers.rttm"]
HIDDEN = ".written", ".saving.lock", ".history", ".history.json"
FORMAT_1 = Path(__file__).with_name("format-1")


def entries(folder):
    return sorted(path.name for path in folder.iterdir() if path.name not in HIDDEN)


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*") if path.suffix != ".npz")


def with_voices(saved, folder):
    save(saved, folder)
    (folder / "voices").mkdir()
    for someone in saved.people:
        (folder / "voices" / f"{someone.name}.wav").write_text(someone.id)
    (folder / "background.wav").write_text("the rest")
    Record(folder / RECORD).add(map(digest, folder.rglob("*.wav")))
    return saved


def voices(folder):
    return {path.name: path.read_text() for path in folder.glob("voices/*")}


def test_the_files_have_their_documented_shapes(tmp_path):
    save(conversation(cuts=(100,)), tmp_path)
    assert entries(tmp_path) == FILES
    lines = (tmp_path / "frames.csv").read_text().splitlines()
    assert lines[0] == "time,person,x1,y1,x2,y2,mouth_x,mouth_y,speaking,visible,moving,cue_speech,cue_lips"
    assert len(lines) == 1 + 250 + 250 + 40
    assert [line for line in lines if line.startswith("5.60,")][1:] == [
        "5.60,P2,440.0,90.0,520.0,190.0,480.0,165.0,0.02,0.99,0.02,-2.00,-0.50",
        "5.60,P3,,,,,,,0.95,0.01,0,2.00,",
    ]
    assert (tmp_path / "speakers.rttm").read_text().startswith("SPEAKER talk 1 0.400 2.600 <NA> <NA> P1 <NA> <NA>\n")
    summary = json.loads((tmp_path / "result.json").read_text())
    assert summary["format_version"] == 1
    assert summary["turns"][1] == {"start": 2.6, "end": 5.0, "person": "P2", "confidence": 0.9}
    assert summary["shots"] == [{"start": 0, "end": 4}, {"start": 4, "end": 10}]
    assert summary["cues"]["direction"] == {"used": False, "note": "mono sound"}


@pytest.mark.parametrize(
    "saved",
    [
        result(),
        conversation(
            cuts=(7, 99), settings={"people": 3}, sound_offset=0.04, warnings=("cut short",), given_faces="a\r\n"
        ),
        conversation(("nancy", '=a,,"b', "李 雷"), source=recording("/videos/caf\udce9 #1.mp4")),
        replace(result(person("P1", [(61, 170)], present=(60, 1300), portrait=b"\xff\xd8")), frames=range(1000, 32500)),
    ],
    ids=["nobody", "every field", "odd names", "late and long"],
)
def test_a_result_reads_back(tmp_path, saved):
    save(saved, tmp_path / "new" / "folder")
    assert_same(load(tmp_path / "new" / "folder"), saved)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.floats(0, 1) | st.floats(0.5 - 1e-13, 0.5), min_size=10, max_size=10))
def test_rounding_never_changes_a_turn(tmp_path_factory, speaking):
    folder = tmp_path_factory.mktemp("result")
    saved = result(replace(person("P1", present=(0, 0.4)), speaking=np.array(speaking)))
    save(saved, folder)
    assert_same(load(folder), saved)


def test_format_1_still_opens():
    old = load(FORMAT_1)
    assert old.talk_time == {"Ada Lovelace": 0.4, "P2": 0.2}
    assert [(turn.start, turn.end) for turn in old.turns] == [(0.04, 0.44), (0.4, 0.6)]
    assert old.shots == [(0, 0.2), (0.2, 0.6)]
    assert old.person("P1").box[0].tolist() == [100, 80, 180, 180]
    assert old.person("P1").evidence["lips"][1] == 1.25


def test_files_that_a_spreadsheet_or_notepad_saved_again_read_the_same(tmp_path):
    save(saved := conversation(("Lee, Ann", "P2", "P3")), tmp_path)
    header, *rows = csv.reader((tmp_path / "frames.csv").read_text().splitlines())
    with (tmp_path / "frames.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *sorted(rows, key=lambda row: row[1]), [""] * len(header)])
    (tmp_path / "result.json").write_text((tmp_path / "result.json").read_text(), encoding="utf-8-sig", newline="\r\n")
    assert_same(load(tmp_path), saved)


@pytest.mark.parametrize(
    ("separator", "mark", "encoding"),
    [(";", ",", "utf-8-sig"), (";", ".", "utf-8"), ("\t", ",", "utf-16"), ("\t", ".", "utf-8"), (",", ",", "utf-8")],
)
def test_frames_with_other_separators_marks_and_columns_read_the_same(tmp_path, separator, mark, encoding):
    save(saved := conversation(("Lée, A.; Jr", "1,5", "P3")), tmp_path)
    rows = csv.reader((tmp_path / "frames.csv").read_text("utf-8").splitlines())
    table = [["my\nnote", name, *(cell.replace(".", mark) for cell in (time, *rest))] for time, name, *rest in rows]
    with (tmp_path / "frames.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(table)
    assert_same(load(tmp_path), saved)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("result.json", lambda text: text.replace('"format_version": 1', '"format_version": 2'), "upgrade talkspot"),
        ("result.json", lambda text: text[:300], "result.json: is damaged"),
        ("result.json", lambda text: text.replace('"shots"', '"x"'), "'shots' is missing"),
        ("result.json", lambda text: text.replace('"id": "P1"', '"id": "../x"'), "not a person's id"),
        ("result.json", lambda text: text.replace('"name": "P2"', '"name": "p1"'), "same in some files"),
        ("result.json", lambda text: text.replace('"end": 10.0', '"end": 1e9'), "is damaged"),
        ("result.json", lambda text: "[]", "some other program's"),
        ("frames.csv", lambda text: text[: text.rindex("9.96,P2")], "539 rows"),
        ("frames.csv", lambda text: text[:-30], "frames.csv: is damaged"),
        ("frames.csv", lambda text: text.replace("mouth_x", "mx"), "needs the columns"),
        ("frames.csv", lambda text: text.replace("P3", "Ann"), "has no person 'Ann'"),
        ("frames.csv", lambda text: text.replace("0.04,P1", "0.00,P1"), "P1 has rows whose probabilities are missing"),
        ("frames.csv", lambda text: text.replace("5.60,P3", "0.00,P3"), "other times"),
        ("frames.csv", lambda text: text.replace("440.0,90.0", "440.0,"), "broken box"),
        ("frames.csv", lambda text: "", "frames.csv: is damaged"),
    ],
)
def test_a_damaged_or_newer_folder_gets_one_clear_line(tmp_path, name, damage, message):
    save(conversation(), tmp_path)
    (tmp_path / name).write_text(damage((tmp_path / name).read_text()))
    with pytest.raises(TalkspotError, match=message) as error:
        load(tmp_path)
    assert "\n" not in str(error.value)


def test_a_folder_that_is_no_result_is_left_alone(tmp_path):
    (tmp_path / "result.json").write_text('{"mine": true}')
    for act in (load, lambda folder: save(conversation(), folder)):
        with pytest.raises(TalkspotError, match="not a talkspot result"):
            act(tmp_path)
    with pytest.raises(TalkspotError, match="is no folder"):
        save(conversation(), tmp_path / "result.json" / "below")
    assert entries(tmp_path) == ["result.json"]


def test_voices_follow_a_name_and_go_with_their_turns_and_other_files_stay(tmp_path):
    named = with_voices(conversation(("Ann", "Bo", "P3")), tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "voices" / "mix.wav").write_text("mine")
    save(swapped := rename(named, {"Ann": "Bo", "Bo": "Ann", "P3": "a/b"}), tmp_path)
    assert voices(tmp_path) == {"Bo.wav": "P1", "Ann.wav": "P2", "a_b~P3.wav": "P3", "mix.wav": "mine"}
    with pytest.raises(TalkspotError, match=r"mix\.wav: a renamed voice would replace"):
        save(rename(swapped, {"P1": "mix"}), tmp_path)
    assert (tmp_path / "background.wav").exists()
    save(reassign(swapped, "P1", "P2", 8, 9), tmp_path)
    assert listing(tmp_path) == sorted([*FILES, "notes.txt", "voices/mix.wav"])


@pytest.mark.parametrize(
    "correct",
    [lambda r: rename(r, {"P1": "Ada"}), lambda r: rename(r, {"P3": "P1"}), lambda r: reassign(r, "P1", "P2", 8, 9)],
    ids=["name", "merge", "reassign"],
)
def test_a_fresh_analysis_keeps_each_corrected_result_that_it_replaces(tmp_path, correct):
    fresh = conversation()
    for number in (1, 2):
        assert save(fresh, tmp_path).warnings == ()
        save(correct(load(tmp_path)), tmp_path)
        save(corrected := rename(load(tmp_path), {"P2": "P2"}), tmp_path)
        (warning,) = save(fresh, tmp_path).warnings
        kept = tmp_path / f"corrected-{number}.talkspot"
        assert warning.endswith(kept.name)
        assert_same(load(kept), corrected)
        assert_same(load(tmp_path), replace(fresh, warnings=(warning,)))
    assert entries(tmp_path) == ["corrected-1.talkspot", "corrected-2.talkspot", *FILES]


def test_corrections_are_kept_even_from_a_result_that_cannot_be_read(tmp_path):
    save(rename(conversation(), {"P1": "Ada"}), tmp_path)
    newer = (tmp_path / "result.json").read_text().replace('"format_version": 1', '"format_version": 2')
    (tmp_path / "result.json").write_text(newer)
    save(conversation(), tmp_path)
    assert (tmp_path / "corrected-1.talkspot" / "result.json").read_text() == newer


class Killed(BaseException):
    pass


def failing_from(step, failure, patch):
    """From the `step`-th change to the disk on, every change fails: a killed process does not clean up either."""
    calls = count()

    def guarded(function):
        def call(*arguments, **options):
            if next(calls) >= step:
                raise failure
            return function(*arguments, **options)

        return call

    for name in ("mkdir", "rename", "replace", "unlink", "rmdir", "fsync"):
        patch.setattr(os, name, guarded(getattr(os, name)))
    for name in ("write_text", "write_bytes"):
        patch.setattr(Path, name, guarded(getattr(Path, name)))


@pytest.mark.parametrize("failure", [Killed(), OSError(errno.ENOSPC, "No space left on device")], ids=["kill", "full"])
def test_a_save_cut_off_at_any_step_leaves_a_whole_result_and_the_next_works(tmp_path, failure):
    old = with_voices(conversation(("Ann", "Bo", "P3")), tmp_path / "old")
    new, outcomes = rename(old, {"Ann": "Bo", "Bo": "Ann"}), set()
    for step in count():
        folder = shutil.copytree(tmp_path / "old", tmp_path / str(step))
        with pytest.MonkeyPatch.context() as patch:
            failing_from(step, failure, patch)
            try:
                save(new, folder)
                break
            except (Killed, TalkspotError):
                pass
        found = load(folder)
        outcomes.add(found.people[0].name)
        assert_same(found, old if found.people[0].name == "Ann" else new)
        save(new, folder)
        assert_same(undo(shutil.copytree(folder, tmp_path / f"undone{step}")), old)
        assert entries(folder) == ["background.wav", *FILES, "voices"]
        assert voices(folder) == {"Bo.wav": "P1", "Ann.wav": "P2", "P3.wav": "P3"}
    assert outcomes == {"Ann", "Bo"}


def test_corrections_outlive_a_fresh_analysis_that_is_cut_off_at_any_step(tmp_path):
    corrected = save(rename(conversation(), {"P1": "Ada"}), tmp_path / "old")
    for step in count():
        folder = shutil.copytree(tmp_path / "old", tmp_path / str(step))
        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            failing_from(step, Killed(), patch)
            save(conversation(), folder)
            break
        save(conversation(), folder)
        assert entries(folder) == ["corrected-1.talkspot", *FILES]
        assert_same(load(folder / "corrected-1.talkspot"), corrected)
    assert step > 10


def test_a_first_save_that_was_killed_does_not_block_the_next(tmp_path):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        failing_from(9, Killed(), patch)
        save(conversation(), tmp_path)
    assert entries(tmp_path)
    save(conversation(), tmp_path)
    assert entries(tmp_path) == FILES


def test_the_source_is_found_again_or_the_reason_is_given(tmp_path):
    from talkspot.media.probe import fingerprint

    video = tmp_path / "old" / "talk.mp4"
    video.parent.mkdir()
    video.write_text("pictures")
    saved = conversation(source=replace(recording(video), fingerprint=fingerprint(video)))
    save(saved, tmp_path / "old" / "talk.talkspot")
    moved = video.parent.rename(tmp_path / "new") / "talk.mp4"
    assert locate_source(load(moved.with_suffix(".talkspot"))).path == moved
    assert locate_source(saved, moved).path == moved
    with pytest.raises(TalkspotError, match="--video"):
        locate_source(saved)
    moved.write_text("Pictures")
    with pytest.raises(TalkspotError, match="has changed"):
        locate_source(saved, moved)
