import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from typer.testing import CliRunner

from support import builders
from talkspot import TalkspotError, save
from talkspot.cli import app
from talkspot.evaluate import evaluate
from talkspot.evaluate.precision import average_precision
from talkspot.export import to_annotation

# P1 speaks 0.4-3.0 and 8.0-9.6 with the mouth at (140, 155), P2 2.6-5.0 at (480, 165), and P3 5.6-7.2 unseen.
TALK = builders.conversation(source=builders.recording("my talk.v2.mp4"))


def line(start, end, name, video="my_talk_v2"):
    return f"SPEAKER {video} 1 {start:.3f} {end - start:.3f} <NA> <NA> {name} <NA> <NA>\n"


def scored(folder, text, result=TALK, name="truth.txt", **options):
    (folder / name).write_bytes(text.encode())
    return evaluate(result, folder / name, **options)


turns = st.lists(st.integers(0, 10_000), max_size=6, unique=True).map(
    lambda ms: list(zip(*(np.sort(ms)[i::2] / 1000 for i in (0, 1)), strict=False))
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(turns, min_size=1, max_size=3), st.lists(turns, max_size=4), st.sampled_from([0, 0.25]), st.booleans())
def test_der_equals_pyannotes(tmp_path_factory, true, said, collar, skip_overlap):
    result = builders.result(*(builders.person(f"P{n}", spans) for n, spans in enumerate(said)), seconds=10)
    result = replace(result, source=TALK.source)
    reference, text = Annotation(), ""
    for name, spans in enumerate(true):
        for start, end in spans:
            reference[Segment(start, end), name] = str(name)
            text += line(start, end, name)
    metric = DiarizationErrorRate(collar=2 * collar, skip_overlap=skip_overlap)
    parts = metric.compute_components(reference, to_annotation(result), uem=Timeline([Segment(0, 10)]))
    assume(parts["total"] > 0)
    score = scored(tmp_path_factory.getbasetemp(), text, result, collar=collar, skip_overlap=skip_overlap)
    expected = [parts[key] for key in ("total", "missed detection", "false alarm", "confusion")]
    assert [score.speech, score.missed, score.false_alarm, score.confusion] == pytest.approx(expected, abs=1e-5)
    assert score.der == pytest.approx(metric.compute_metric(parts))


def test_the_command_states_its_policy_and_prints_json(tmp_path):
    save(TALK, tmp_path / "talk")
    (truth := tmp_path / "t.rttm").write_text(line(0.4, 3, "ann") + line(2.6, 7.2, "bo") + line(8, 12, "ann"))
    command = ["evaluate", str(tmp_path / "talk"), "--truth", str(truth)]
    assert "(collar 0.25 s on each side, overlap not scored)" in (
        CliRunner().invoke(app, [*command, "--collar", "0.25", "--skip-overlap"]).stdout
    )
    assert json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout) == {
        "der": pytest.approx(2.6 / 9.2),
        "missed": 1.0,
        "false_alarm": 0,
        "confusion": 1.6,
        "speech": 9.2,
        "collar": 0,
        "overlap_scored": True,
        "pairing": {"P1": "ann", "P2": "bo"},
        "speech_not_analysed": 2.0,
    }


def test_rttm_as_corpora_and_windows_write_it(tmp_path):
    own = "".join(line(turn.start, turn.end, turn.person.lower()) for turn in TALK.turns)
    text = ";; note\nSPKR-INFO x 1 <NA> <NA> <NA> unknown p1 <NA>\n" + line(0, 9, "p1", "other") + own
    text += line(1, 2, "p1") + line(7, 7, "p9")  # a speaker's own turns overlap; a turn has no length
    text = text.replace("p1", "Zoe\u0308", 3).replace("p1", "Zo\u00eb")
    assert scored(tmp_path, "\ufeff" + text.replace(" <NA>\n", "\r\n").replace(" 1 ", "\t1  ")).der == 0


def test_average_precision_takes_the_best_precision_at_each_recall():
    assert average_precision(np.array([False, True, True]), np.array([0.9, 0.8, 0.7])) == pytest.approx(2 / 3)


def test_plain_mouths_are_scored_row_by_row(tmp_path):
    rows = [
        (1, 143, 159),
        (4, 480, 225),
        (4.4, 140, 155),
        (6.4, 9, 9),
        (7.6, 140, 155),
        (2.8, 140, 155),
        (2.8, 480, 165),
    ]
    score = scored(tmp_path, "time,x,y\n" + "".join(f"{t},{x},{y}\n" for t, x, y in [*rows, (99, 0, 0)]))
    assert (score.cases, score.cases_without_speaker, score.cases_not_analysed) == (7, 2, 1)
    assert (score.within40, score.within80, score.median_error) == (3 / 7, 4 / 7, 5)
    assert score.mean_error == pytest.approx((5 + 60 + np.hypot(340, 10)) / 5)


def test_calling_everyone_a_speaker_does_not_pay(tmp_path):
    everyone = tuple(replace(p, speaking=np.full(250, s)) for p, s in zip(TALK.people, (0.8, 0.9), strict=False))
    assert scored(tmp_path, "time,x,y\n1,140,155\n", replace(TALK, people=everyone)).within80 == 0


@pytest.mark.parametrize(("window", "cases", "near"), [(0.4, 9, 4), (0.8, 4, 2)])
def test_mouths_by_person_are_scored_where_they_speak_throughout_a_window(tmp_path, window, cases, near):
    people = [("a", "140,155", 0.6, 2.4), ("b", "480,215", 3.2, 5.2), ("c", ",", 5.6, 7.2)]
    text = "time,person,mouth_x,mouth_y,speaking\n" + "".join(
        f"{t:.2f},{name},{mouth},{int(start <= t < end)}\n"
        for t in np.arange(250) / 25
        for name, mouth, start, end in people
    )
    score = scored(tmp_path, text, window=window)
    assert (score.cases, score.within40) == (cases, near / cases)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (line(1, 2, "Ann King"), {}, "line 1: .* no field may hold a space"),
        (line(1, 2, "Ann King").replace(" <NA>\n", "\n"), {}, "no field may hold a space"),
        (line(1, 2, "a") + line(3, 2, "a"), {}, "line 2: .* negative"),
        (line(1, 2, "a") + "SPEAKR x\n", {}, "line 2: begins with 'SPEAKR'"),
        (line(1, 2, "a", "x") + line(1, 2, "a", "y"), {}, "covers 2 videos"),
        (line(1, 2, "a") + line(3, 4, "a", "My_talk.v2"), {}, "line 2: both .* use one spelling"),
        (line(11, 12, "a"), {}, "none of its speech"),
        (line(1, 2, "a"), {"collar": -1}, "the collar is -1"),
        (";; none", {"name": "t.RTTM"}, "no turn"),
        ("hello", {}, "is not RTTM, EAF, TextGrid, an AVA CSV"),
        ("my talk.v2,1,0,0,1,1,NOT_SPEAKING,a", {}, "no average precision"),
        ("time,x,y\n1,2,3", {"collar": 0.25}, "turns only"),
        ("time,x,y\n1,2,3", {"window": 0}, "the window is 0"),
        ("time,x,y\n11,2,3", {}, "no speaker's mouth"),
        ("time,person,speaking\n1,a,1", {}, "no column mouth_x"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(tmp_path, text, options, cause):
    with pytest.raises(TalkspotError, match=cause):
        scored(tmp_path, text, **options)


@pytest.mark.parametrize(
    "text",
    [
        line(0.4, 3, "a", "other"),
        "other,1,0.14,0.19,0.30,0.53,SPEAKING_AUDIBLE,a",
        "video_id,time,x,y\nother,1,140,155",
        "file,person,start,end\nother,a,0.4,3",
    ],
)
def test_labels_about_another_video_are_refused_unless_its_id_is_given(tmp_path, text):
    with pytest.raises(TalkspotError, match=r"is about 'other', not 'my talk\.v2'.*--video-id"):
        scored(tmp_path, text)
    own = scored(tmp_path, text.replace("other", "my_talk_v2"))
    assert scored(tmp_path, text, video_id="other") == own
    assert scored(tmp_path, text, replace(TALK, settings={"video_id": "other"})) == own
    assert scored(tmp_path, text.replace("other", "<NA>")) == own
