import csv
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import talkspot
from support.builders import person, result
from support.playback import listen, near, watch
from support.resaving import RATE, write_sound
from support.testcard import SKIN, SKY, chirps, write_card
from talkspot.cli import app
from talkspot.errors import TalkspotError
from talkspot.media.probe import probe
from talkspot.result import Word


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_card(tmp_path_factory.mktemp("card") / "card.mov", 8)


def speaker(id, turns, box, in_step=0.3, **more):
    someone = person(id, turns, present=(0, 8), box=box, **more)
    return replace(someone, evidence={"synchrony": in_step * someone.speaks})


def pair(video, second_in_step=0.3, **more):
    """The second talks over the end of the first's turn, across a cut, and is then hidden."""
    first = speaker("P1", [(0.4, 2.4), (7, 7.8)], (30, 30, 50, 50), name="=Ann")
    second = speaker("P2", [(2, 6.8)], (110, 30, 130, 50), second_in_step, seen=[(0, 6)])
    return result(first, second, source=probe(video), cuts=(100,), **more)


def table(folder):
    return list(csv.DictReader((folder / "clips.csv").read_text(encoding="utf-8").splitlines()))


def spans(rows):
    return [(row.person, row.start, row.end) for row in rows]


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.mp4")}


def test_each_run_of_one_visible_speaker_in_one_shot_is_a_clip(video, tmp_path):
    words = Word(0.5, 1, "Hello,"), Word(1, 1.8, "you."), Word(3, 3.5, "Très"), Word(4.5, 5, "bien.")
    talkspot.save(pair(video, words=words), tmp_path / "result")
    CliRunner().invoke(app, ["clips", str(tmp_path / "result"), "-o", str(tmp_path / "out")], catch_exceptions=False)
    rows = table(tmp_path / "out")
    assert [[row[key] for key in ("source", "person", "start", "end", "face_size", "words")] for row in rows] == [
        ["card.mov", "'=Ann", "0.4", "2.0", "20.0", "Hello, you."],
        ["card.mov", "P2", "2.4", "3.96", "20.0", "Très"],
        ["card.mov", "P2", "4.04", "6.0", "20.0", "bien."],
    ]
    for row, count, colour in zip(rows, (40, 39, 49), (SKIN, SKY, SKY), strict=True):
        frames = list(watch(tmp_path / "out" / row["file"]).values())
        assert len(frames) == count and frames[0].shape == (224, 224, 3) and near(frames[-1][112], colour)


@pytest.mark.parametrize("offset", [-0.3, 0.22])
def test_the_sound_offset_is_removed(video, tmp_path, offset):
    talk = result(speaker("P1", [(1, 3)], (30, 30, 50, 50)), source=probe(video), sound_offset=offset)
    (row,) = talkspot.clips(talk, tmp_path)
    assert row.start == pytest.approx(1 - offset, abs=0.021) and row.sound_offset == offset
    samples = np.arange(2000, 90_000)
    assert np.std(listen(tmp_path / row.file)[:, samples] - chirps(row.start + offset + samples / RATE)) < 0.01


def test_the_filters(video, tmp_path):
    talk = pair(video, second_in_step=-0.3)
    with pytest.warns(UserWarning, match="leaves out 2 of its runs"):
        assert spans(talkspot.clips(talk, tmp_path / "a")) == [("=Ann", 0.4, 2)]
    assert spans(talkspot.clips(talk, tmp_path / "b", min_sync=0, min_seconds=1.9)) == [("P2", 4.04, 6)]
    assert spans(talkspot.clips(talk, tmp_path / "c", person="P1", min_seconds=0.5)) == [
        ("=Ann", 0.4, 2),
        ("=Ann", 7, 7.8),
    ]


def test_run_again_it_makes_only_what_is_missing(video, tmp_path):
    def interrupt(stage, done, total):
        if stage == "card.mov" and done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        talkspot.clips(pair(video), tmp_path, progress=interrupt)
    first, second = (tmp_path / row["file"] for row in table(tmp_path))
    first.unlink()
    before = stamps(tmp_path)
    rows = talkspot.clips(pair(video), tmp_path)
    assert len(rows) == len(after := stamps(tmp_path)) == 3 and after[second] == before[second]
    (tmp_path / "clips.csv").unlink()
    gone = replace(pair(video), source=replace(probe(video), path=tmp_path / "card.mov"))  # so nothing is decoded
    assert talkspot.clips(gone, tmp_path) == rows and stamps(tmp_path) == after and len(table(tmp_path)) == 3


def test_the_table_follows_corrections_and_keeps_other_videos(video, tmp_path):
    other = result(
        speaker("P1", [(0, 1.2)], (30, 30, 50, 50)), source=probe(write_card(tmp_path / "card.mov", 1.2)), seconds=1.2
    )
    talk = pair(video)
    talkspot.clips([talk, other], tmp_path / "out")
    ann, bob = talk.people
    corrected = replace(talk, people=(ann, replace(bob, name="Bob", speaking=bob.speaking * (np.arange(200) < 100))))
    with pytest.warns(UserWarning, match="1 clips no longer agree"):
        rows = talkspot.clips(corrected, tmp_path / "out")
    assert sorted(spans(rows)) == [("=Ann", 0.4, 2), ("Bob", 2.4, 3.96), ("P1", 0, 1.2)]


def test_a_table_that_was_edited_is_not_replaced(video, tmp_path):
    (tmp_path / "clips.csv").write_text("file,my notes\n")
    with pytest.raises(TalkspotError, match="--force"):
        talkspot.clips(pair(video), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["file,my notes\n"]


def test_refusals(video, tmp_path):
    heard = probe(write_sound(tmp_path / "talk.wav", np.zeros((1, RATE))))
    for talk, options, reason in (
        (result(source=heard), {}, r"talk\.wav: has no picture"),
        (pair(video), {"person": "Zed"}, "no person is called 'Zed'"),
        (pair(video), {"min_sync": 50}, "from 0 to 1"),
        (pair(video, settings={"without": ["synchrony"]}), {}, "--min-sync 0"),
    ):
        with pytest.raises(TalkspotError, match=reason):
            talkspot.clips(talk, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
    with pytest.raises(TalkspotError, match="is a file; name a folder"):
        talkspot.clips(pair(video), heard.path)
    talkspot.save(result(source=heard), tmp_path / "root" / "talk.talkspot")
    with pytest.raises(TalkspotError, match=r"talk\.wav: has no picture"):
        talkspot.clips(tmp_path / "root", tmp_path / "out")


def test_a_sound_file_among_the_videos_is_left_out(video, tmp_path):
    heard, notes = probe(write_sound(tmp_path / "talk.wav", np.zeros((1, RATE)))), []
    rows = talkspot.clips([result(source=heard), pair(video)], tmp_path / "out", person="P1", warn=notes.append)
    assert [row.source for row in rows] == ["card.mov"]
    assert notes == ["talk.wav: has no picture, and is left out"]


def test_the_demos_speakers_face_the_camera(demo_result, tmp_path):
    rows = talkspot.clips(demo_result, tmp_path, person="P1", min_sync=0)
    assert rows and all(abs(row.yaw) < 20 and abs(row.roll) < 15 for row in rows)
