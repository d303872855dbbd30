import csv
from dataclasses import replace

import numpy as np
import pytest

from support import ava_scorer, builders
from talkspot import TalkspotError, save
from talkspot.evaluate import evaluate
from talkspot.export import export
from talkspot.formats.ava import read_ava
from talkspot.result import load, reassign, rename

TALK = builders.conversation(source=builders.recording("-5KQ6.mp4"))
LEFT, RIGHT, NOWHERE = "0.140,0.19,0.300,0.53", "0.67,0.22,0.83000,0.56", "0.4,0.1,0.5,0.3"  # looser than our boxes
HEADER = ",".join(ava_scorer.COLUMNS)


def truth_lines(video="-5KQ6"):
    """30 rows a second, for two faces that the result has and one that it lacks."""
    return [
        f"{video},{time:.2f},{box},{'SPEAKING_AUDIBLE' if start <= time < end else 'NOT_SPEAKING'},{video}_0_10:{n}"
        for n, (box, start, end) in enumerate([(LEFT, 0.3, 3), (RIGHT, 2.6, 5.2), (NOWHERE, 0, 0.2)])
        for time in np.arange(0, 300, 1 if n < 2 else 30) / 30
    ]


def written(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def given(path, result=TALK):
    return replace(result, given_faces=read_ava(path, result.source.path).to_text())


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("talknet", [False, True])
@pytest.mark.parametrize("noise", [0, 0.09])  # without noise most scores tie
def test_the_export_is_accepted_and_scores_as_evaluate_does(tmp_path, talknet, noise):
    lines = [HEADER + ",label_id,instance_id", *(f"{line},0,x" for line in truth_lines())] if talknet else truth_lines()
    truth = written(tmp_path / "truth.csv", lines)
    jitter = np.random.default_rng(0).uniform(0, noise, 250)
    people = tuple(replace(p, speaking=np.abs(p.speaking - jitter[: len(p.frames)])) for p in TALK.people)
    save(given(truth, replace(TALK, people=people)), tmp_path / "talk")
    (warning,) = export(result := load(tmp_path / "talk"), tmp_path / "out.csv", to="ava")
    assert "10 rows score 0" in warning

    echoed = [row[:6] + row[7:8] for row in rows(tmp_path / "out.csv")]
    assert echoed == [row[:6] + row[7:8] for row in rows(truth)]
    score = evaluate(result, truth)
    assert score.average_precision == pytest.approx(ava_scorer.score(truth, tmp_path / "out.csv", talknet), abs=1e-12)
    assert 0.6 < score.average_precision < 0.99
    assert (score.rows, score.rows_without_face, score.rows_not_analysed) == (610, 10, 0)


def test_scores_are_interpolated_and_follow_corrections(tmp_path):
    times = ("0.36", "0.39", "0.4", "10.0")
    truth = written(tmp_path / "t.csv", [f"-5KQ6,{t},{box},,{box[:4]}" for box in (LEFT, RIGHT) for t in times])
    low, high = builders.SILENT, builders.SPEAKS
    speaker, listener = [low, 0.25 * low + 0.75 * high, high, low], [low] * 4

    def scores(result):
        save(result, tmp_path / "talk")
        export(load(tmp_path / "talk"), tmp_path / "out.csv", to="ava")
        return [float(row[8]) for row in rows(tmp_path / "out.csv")]

    assert scores(rename(given(truth), {"P1": "Ann"})) == pytest.approx(speaker + listener)
    moved = scores(reassign(given(truth), "P1", "P2"))
    assert max(moved[:4]) < 0.5 < moved[6]


def test_without_given_faces_the_found_ones_are_written(tmp_path):
    result = builders.conversation(("a, b", "=B", "P3"), source=builders.recording("=talk.mp4"))
    export(result, tmp_path / "out.csv", to="ava")
    table = rows(tmp_path / "out.csv")
    assert len(table) == 500 and {row[7] for row in table} == {"'=talk:a, b", "'=talk:=B"}
    assert table[10][:7] == ["'=talk", "0.40", "0.15625", "0.22222", "0.28125", "0.50000", "SPEAKING_AUDIBLE"]
    assert float(table[10][8]) == builders.SPEAKS


def test_the_video_is_picked_from_a_corpus_by_its_name(tmp_path):
    truth = written(tmp_path / "t.csv", truth_lines("a") + truth_lines() + truth_lines("b"))
    assert [record[0] for record in read_ava(truth, TALK.source.path).records] == ["-5KQ6"] * 610
    accented = written(tmp_path / "u.csv", truth_lines("a") + truth_lines("caf\u00e9"))
    assert len(read_ava(accented, tmp_path / "cafe\u0301.mov").records) == 610
    with pytest.raises(TalkspotError, match=r"covers 3 videos.*none is called 'other'"):
        read_ava(truth, tmp_path / "other.mp4")


def test_a_spreadsheets_decimal_commas_are_echoed_as_points(tmp_path):
    clean = written(tmp_path / "a.csv", truth_lines())
    german = written(tmp_path / "b.csv", [line.replace(",", ";").replace(".", ",") for line in truth_lines()])
    assert given(german).given_faces == given(clean).given_faces


def test_labels_may_be_spelt_as_in_prose(tmp_path):
    labels = ["SPEAKING_AND_AUDIBLE", "speaking audible", "SPEAKING_BUT_NOT_AUDIBLE", "Not speaking"]
    truth = written(tmp_path / "t.csv", [f"-5KQ6,{n},{LEFT},{label},a" for n, label in enumerate(labels)])
    assert read_ava(truth, TALK.source.path, labelled=True).speaking.tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-5KQ6,2,100,80,180,180,NOT_SPEAKING,a", "line 2: the box 100, 80, 180, 180 is not"),
        ("-5KQ6,2,0.5,0.5,0.1,0.1,NOT_SPEAKING,a", "is not left, top, right, bottom"),
        (f"-5KQ6,1.0,{LEFT},NOT_SPEAKING,a", "'a' has a second row at 1.0 s"),
        (f"-5KQ6,-2,{LEFT},NOT_SPEAKING,a", "before the video starts"),
        (f"-5KQ6,2,{LEFT},TALKING,a", "label is 'TALKING'"),
        (f"-5KQ6,2,{LEFT},NOT_SPEAKING,=A1", "formula"),
        (f"-5KQ6,2,{LEFT},NOT_SPEAKING,-1+SUM(A1)", "formula"),
        (f"-5KQ6,2,{LEFT}", "entity_id is empty"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(tmp_path, line, cause):
    with pytest.raises(TalkspotError, match=cause):
        evaluate(TALK, written(tmp_path / "t.csv", [f"-5KQ6,1,{LEFT},SPEAKING_AUDIBLE,a", line]))


def test_joined_exports_have_one_header(tmp_path):
    corpus = written(tmp_path / "t.csv", [HEADER, *truth_lines("a"), *truth_lines("b")])
    talks = [builders.conversation(source=builders.recording(f"{name}.mp4")) for name in "ab"]
    for name, talk in zip("ab", talks, strict=True):
        export(given(corpus, talk), tmp_path / f"{name}.csv", to="ava")
    joined = rows(tmp_path / "a.csv") + rows(tmp_path / "b.csv")
    assert [row[0] for row in joined] == ["video_id", *"a" * 610, *"b" * 610]

    apart = [written(tmp_path / f"{name}-truth.csv", [HEADER, *truth_lines(name)]) for name in "ab"]
    export(list(map(given, apart, talks)), tmp_path / "all.csv", to="ava")
    assert rows(tmp_path / "all.csv") == joined
