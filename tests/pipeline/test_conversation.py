import csv
import io
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import talkspot
from support import builders, words
from talkspot import TalkspotError, conversation_stats
from talkspot.cli import app
from talkspot.evaluate import evaluate
from talkspot.formats.turn_table import turn_rows
from talkspot.pipeline.conversation.plot import Conversation, draw


def talk(path="/videos/talk.mp4", seconds=20, **turns):
    people = (
        builders.person(f"P{n}", spans, name=name, present=(0, seconds))
        for n, (name, spans) in enumerate(turns.items(), 1)
    )
    return builders.result(*people, source=builders.recording(path, duration=seconds))


#      0    2    4    6    8    10   12   14   16   18   20
# Ann  ========== ====           ==========        =====
# Bo        ==         ==========                ====
# Cy                      ====            =====
ON_PAPER = {
    "Ann": [(0, 4), (4.4, 6), (10.4, 14.4), (17.6, 19.6)],
    "Bo": [(2, 2.6), (6.2, 10), (17, 18.2)],
    "Cy": [(7, 9), (14, 16)],
    "Di": [],
}


def stats(*arguments):
    return CliRunner().invoke(app, ["stats", *map(str, arguments)])


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_the_tables_equal_a_count_on_paper(tmp_path):
    said = (*words.spoken("one two three four five six", 0, 1.8), *words.spoken("seven eight", 14.6, 16))
    talkspot.save(replace(talk(**ON_PAPER), words=said), tmp_path / "talk.talkspot")
    run = stats(tmp_path / "talk.talkspot", "-o", tmp_path / "people.csv", "--turns", tmp_path / "turns.csv")
    assert run.exit_code == 0, run.exception

    turns = table((tmp_path / "turns.csv").read_text(encoding="utf-8"))
    assert [[row[name] for name in ("person", "kind", "previous", "gap", "interrupted")] for row in turns] == [
        ["Ann", "first", "", "", ""],
        ["Bo", "backchannel", "Ann", "-2.0", ""],
        ["Ann", "pause", "Ann", "0.4", ""],
        ["Bo", "gap", "Ann", "0.2", ""],
        ["Cy", "within-overlap", "Bo", "-3.0", ""],
        ["Ann", "gap", "Bo", "0.4", ""],
        ["Cy", "between-overlap", "Ann", "-0.4", "Ann"],
        ["Bo", "gap", "Cy", "1.0", ""],
        ["Ann", "between-overlap", "Bo", "-0.6", "Bo"],
    ]
    people = table((tmp_path / "people.csv").read_text(encoding="utf-8"))
    assert {column: [row[column] for row in people] for column in people[0]} == {
        "recording": ["talk"] * 4,
        "source": ["talk.mp4"] * 4,
        "analysed": ["20.0"] * 4,
        "person": ["Ann", "Bo", "Cy", "Di"],
        "talk_time": ["11.6", "5.6", "4.0", "0.0"],
        "share": ["0.5472", "0.2642", "0.1887", "0.0"],  # of 21.2 s
        "turns": ["4", "3", "2", "0"],
        "median_turn": ["3.0", "1.2", "2.0", ""],
        "backchannels": ["0", "1", "0", "0"],
        "interruptions_made": ["1", "0", "1", "0"],
        "interruptions_suffered": ["1", "1", "0", "0"],
        "floor_taken": ["2", "2", "1", "0"],
        "median_gap": ["0.4", "0.6", "", ""],
        "median_offset": ["-0.1", "0.6", "-0.4", ""],
        "overlap": ["1.6", "3.2", "2.4", "0.0"],  # 0.6 + 0.4 + 0.6; 0.6 + 2 + 0.6; 2 + 0.4
        "words": ["6", "0", "2", "0"],
        "words_per_minute": ["31.0", "0.0", "30.0", ""],
    }
    in_python = conversation_stats(tmp_path / "talk.talkspot")
    for rows, written in ((in_python.people, people), (in_python.turns, turns)):
        assert [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in rows] == written
    assert conversation_stats(talk(**ON_PAPER)).people[0]["words"] is None


def test_the_interrupted_need_not_have_the_floor_and_a_joint_start_is_no_transfer():
    panel = talk(A=[(0, 4), (9, 15)], B=[(0, 10)], C=[(3.8, 8)], D=[(8.4, 9.6)])
    assert [(row.person, row.kind, row.previous, row.interrupted) for row in turn_rows(panel)] == [
        ("A", "within-overlap", "B", None),
        ("B", "first", None, None),
        ("C", "within-overlap", "B", "A"),
        ("D", "within-overlap", "B", None),
        ("A", "between-overlap", "B", "B; D"),
    ]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.integers(0, 249), unique=True, max_size=24), st.randoms())
def test_a_pair_is_counted_as_by_heldner_and_edlunds_states(edges, random):
    """Their way: whatever lies between one person speaking alone and the other doing so is a gap or an overlap."""
    speaks = np.zeros((2, 250), bool)
    for edge in edges:
        speaks[random.randrange(2), edge:] ^= True
    speaks[:, -1] = False
    alone = np.flatnonzero(speaks.sum(0) == 1)
    expected = [
        ("AB"[speaks[:, b].argmax()], (b - a - 1) / (-25 if speaks[:, a + 1].all() else 25))
        for a, b in pairwise(alone)
        if speaks[0, a] != speaks[0, b]
    ]
    spans = (np.flatnonzero(np.diff(row, prepend=False)).reshape(-1, 2) / 25 for row in speaks)
    rows = turn_rows(talk(seconds=10, **dict(zip("AB", spans, strict=True))))
    ends = [row.end for row in rows]
    if len(set(ends)) == len(ends):  # where two end together, the states give the floor to whoever last spoke alone
        assert [(row.person, row.gap) for row in rows if row.kind in ("gap", "between-overlap")] == expected


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    talkspot.save(talk(tmp_path / "mon/call.mp4", **ON_PAPER), "root/call.talkspot")
    talkspot.save(talk(tmp_path / "tue/call.mp4", **{"=Ed": [(1, 2)], "$a^$": [(3, 4)]}), "root/call-2.talkspot")
    return tmp_path / "root"


def test_a_batch_root_gives_each_result_once_and_names_what_is_missing(root):
    (root / "summary.csv").write_text("video,status\ncall.mp4,done\nbroken.mp4,failed\n")
    (root / "half.talkspot").mkdir()
    run = stats("root", root / "call.talkspot", "-o", "-")
    assert [(row["recording"], row["person"]) for row in table(run.stdout)] == [
        ("call-2", "'=Ed"),
        ("call-2", "$a^$"),
        *(("call", name) for name in ON_PAPER),
    ]
    assert "did not finish broken.mp4" in run.stderr and "half.talkspot: holds no finished result" in run.stderr
    assert "11.6 s" in stats("root").stdout


def test_namesakes_are_told_apart_and_copies_are_pointed_out(root):
    talkspot.save(result := talkspot.load(root / "call.talkspot"), "copy/call.talkspot")
    with pytest.warns(UserWarning, match="same recording"):
        people = conversation_stats(["root/call.talkspot", "copy", result, replace(result)]).people
    assert [row["recording"] for row in people[::4]] == ["root/call", "copy/call", "mon/call", "mon/call (2)"]


@pytest.mark.parametrize("plot", ["plot.svg", "plot.pdf"])
def test_outputs_hold_no_path_and_grow_with_the_corpus(root, plot):
    files = ["people.csv", "turns.csv", plot]
    for folder in (root / "call.talkspot", root):
        conversation_stats(folder, files[0], turns=files[1], plot=plot)
    assert not any(str(root.parent).encode() in (root.parent / name).read_bytes() for name in files)
    assert "call-2" in (root.parent / "people.csv").read_text(encoding="utf-8")


def test_one_changed_file_keeps_them_all(root):
    people, turns = root.parent / "people.csv", root.parent / "turns.csv"
    conversation_stats(root / "call.talkspot", people, turns=turns)
    with pytest.raises(TalkspotError, match="--force"):
        conversation_stats(root / "call-2.talkspot", people)
    people.write_text("my notes")
    before = turns.read_bytes()
    with pytest.raises(TalkspotError, match=r"people\.csv.*--force"):
        conversation_stats(root, people, turns=turns)
    assert (people.read_text(), turns.read_bytes()) == ("my notes", before)
    conversation_stats(root, people, turns=turns, force=True)
    assert turns.read_bytes() != before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("root -o a.csv --turns ./a.csv", "the same file"),
        ("root -o a.xlsx", "another format"),
        ("root -o a.csv --plot a.doc", "no kind of plot"),
        ("root -o root/call.talkspot/frames.csv --force", "would be lost"),
        (". -o a.csv", "holds none"),
        ("root nowhere -o a.csv", "no such folder"),
    ],
)
def test_bad_requests_write_nothing(root, arguments, cause):
    assert cause in str(stats(*arguments.split()).exception)
    assert list(root.parent.iterdir()) == [root]


def test_a_plot_without_matplotlib_says_how_to_get_it(root, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(TalkspotError, match=r"\[notebook\]"):
        conversation_stats(root, plot="plot.png")


def test_only_a_results_own_rows_come_back_from_the_joint_table(root):
    talkspot.save(other := talk("/videos/other.mp4", Zed=[(5, 6)]), root / "z.talkspot")
    conversation_stats(root, turns="turns.csv")
    assert talkspot.take_turns(other, "turns.csv") is other and evaluate(other, "turns.csv").der == 0
    call = talkspot.load(root / "call-2.talkspot")
    with pytest.raises(TalkspotError, match=r"both 'call-2' and 'call'.*--video-id"):
        talkspot.take_turns(call, "turns.csv")
    assert talkspot.take_turns(call, "turns.csv", video_id="call-2") is call
    with pytest.raises(TalkspotError, match="none is called 'new'"):
        talkspot.take_turns(talk("/videos/new.mp4", A=[(1, 2)]), "turns.csv")


def test_the_plot_shows_every_transfer_and_joins_only_named_speakers():
    results = [talk(**ON_PAPER), talk(**ON_PAPER), *[talk(P1=[(0, 1)], P2=[(9, 10)])] * 2, talk(P1=[])]
    figure = draw([Conversation.of(str(n), each, turn_rows(each)) for n, each in enumerate(results)], pytest.fail)
    offsets, named, *others = figure.axes
    bars = {round(bar.get_x(), 1): bar.get_height() for bar in offsets.patches if bar.get_height()}
    assert bars == {-0.6: 2, -0.4: 2, 0.2: 2, 0.4: 2, 1.0: 2, 2.8: 2}
    assert [label.get_text() for label in named.get_yticklabels()] == ["Ann", "Bo", "Cy"]
    assert named.images[0].get_array().tolist() == [[0, 2, 2], [4, 0, 0], [0, 2, 0]]
    assert [axes.get_title() for axes in (named, *others)] == ["2 recordings", "2", "3"]
