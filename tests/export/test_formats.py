"""Each export is read back by the field's own library."""

import html
import json
import re
import sys
from dataclasses import replace

import matplotlib
import pandas as pd
import pympi
import pytest
import webvtt
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid
from typer.testing import CliRunner

from support import builders
from talkspot import TalkspotError, save
from talkspot.cli import app
from talkspot.export import export, plot_timeline, to_annotation, to_pandas
from talkspot.result import Turn

matplotlib.use("Agg")

NAMES = [
    ("Ada King", "李 明", "محمد Ж"),
    ('<b>"A" & B</b>', "a --> b, 'c'", "default"),
    ("=SUM(A1)", "@x; +y", "-$\\no$ &amp;"),
]


def from_eaf(path):
    eaf = pympi.Eaf(str(path))
    return [
        Turn(a / 1000, b / 1000, n) for n in eaf.get_tier_names() for a, b, _ in eaf.get_annotation_data_for_tier(n)
    ]


def from_textgrid(path):
    grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False)
    return [Turn(start, end, tier.name) for tier in grid.tiers for start, end, _ in tier.entries]


def from_vtt(path):
    return [
        Turn(cue.start_time.in_milliseconds() / 1000, cue.end_time.in_milliseconds() / 1000, html.unescape(cue.voice))
        for cue in webvtt.read(str(path), strict=True)
    ]


def from_csv(path):
    table = pd.read_csv(path, dtype={"person": str}, keep_default_na=False)
    assert not any(cell.startswith(tuple("=+-@")) for cell in [*table.person, *table.previous])
    return [Turn(row.start, row.end, re.sub("^'(?=[-=+@])", "", row.person)) for row in table.itertuples()]


READERS = {"eaf": from_eaf, "textgrid": from_textgrid, "vtt": from_vtt, "csv": from_csv}


@pytest.mark.parametrize("to", READERS)
@pytest.mark.parametrize("names", NAMES)
def test_the_command_writes_the_same_turns(tmp_path, to, names):
    save(result := builders.conversation(names), tmp_path / "talk")
    output = tmp_path / "new folder" / f"out.{to}"
    run = CliRunner().invoke(app, ["export", str(tmp_path / "talk"), "--to", to, "-o", str(output)])
    assert run.exit_code == 0, run.exception
    assert sorted(READERS[to](output)) == result.turns and len(result.turns) == 4
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize("to", READERS)
@pytest.mark.parametrize("people", [(), (builders.person("P1"),)])
def test_silence_exports_no_turns(tmp_path, to, people):
    export(builders.result(*people), tmp_path / "out", to=to)
    assert READERS[to](tmp_path / "out") == []


name = st.text(st.sampled_from("<>&\"',;=@-é字ж aZ1"), min_size=1, max_size=8).map(str.strip).filter(bool)
span = st.tuples(st.floats(0, 10), st.floats(0, 10)).map(sorted)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.dictionaries(name.filter(lambda text: text[0] != "'"), st.lists(span, max_size=4), min_size=1, max_size=3))
def test_any_turns_and_names_read_back(tmp_path_factory, talk):
    result = builders.result(*(builders.person(f"P{n}", talk[who], name=who) for n, who in enumerate(talk)))
    for to, read in READERS.items():
        export(result, path := tmp_path_factory.getbasetemp() / f"any.{to}", to=to)
        assert sorted(read(path)) == result.turns


def test_eaf_links_the_video_and_has_a_tier_for_each_person(tmp_path):
    video = tmp_path / "my café #1.mp4"
    export(builders.conversation(source=builders.recording(video)), tmp_path / "notes" / "a.eaf", to="eaf")
    eaf = pympi.Eaf(str(tmp_path / "notes" / "a.eaf"))
    (link,) = eaf.get_linked_files()
    assert link["MEDIA_URL"] == link["RELATIVE_MEDIA_URL"] == "../my café #1.mp4"  # ELAN decodes no %20
    assert link["MIME_TYPE"] == "video/mp4"
    assert [eaf.get_parameters_for_tier(tier)["PARTICIPANT"] for tier in eaf.get_tier_names()] == ["P1", "P2", "P3"]


def test_gaps_are_measured_from_whoever_held_the_floor():
    result = builders.result(
        builders.person("A", [(1, 5)]), builders.person("B", [(2, 3), (4.6, 7)]), builders.person("C", [(8, 9)])
    )
    table = to_pandas(result)
    assert table.previous.tolist()[1:] == ["A", "A", "B"]
    assert table.gap.tolist()[1:] == [-3, -0.4, 1] and table.gap.isna()[0]
    assert table.overlap.tolist() == [1.4, 1, 0.4, 0]
    assert table.interruption.tolist() == [False, False, True, False]


@pytest.mark.parametrize("target", ["talk.mp4", "link.mp4", "words.srt", "talk/frames.csv", "talk/result.json"])
def test_no_export_replaces_an_input(tmp_path, target):
    (video := tmp_path / "talk.mp4").write_bytes(b"video")
    (tmp_path / "link.mp4").symlink_to(video)
    (words := tmp_path / "words.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    save(result := builders.conversation(source=builders.recording(video)), tmp_path / "talk")
    before = (tmp_path / target).read_bytes()
    for transcript in [words] if target == "words.srt" else [words, None]:
        with pytest.raises(TalkspotError, match="would be lost"):
            export(result, tmp_path / target, to="vtt", transcript=transcript)
    assert (tmp_path / target).read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"to": "docx"}, "no format"),
        ({"to": "json"}, "needs --transcript"),
        ({"to": "txt"}, "talkspot transcribe"),
        ({}, "suffix names no format"),
        ({"to": "ava", "transcript": "a"}, "holds no words"),
    ],
)
def test_a_wrong_request_leaves_the_output_alone(tmp_path, options, cause):
    (output := tmp_path / "out").write_text("mine")
    with pytest.raises(TalkspotError, match=cause):
        export(builders.conversation(), output, **options)
    assert output.read_text() == "mine"


def test_the_table_of_frames_is_frames_csv(tmp_path):
    save(result := builders.conversation(NAMES[0]), tmp_path / "talk")
    pd.testing.assert_frame_equal(to_pandas(result, "frames"), pd.read_csv(tmp_path / "talk" / "frames.csv"))
    assert to_pandas(builders.result(), "frames").empty and to_pandas(builders.result()).empty


def test_the_annotation_keeps_turns_that_coincide():
    result = builders.result(builders.person("P1", [(1, 2)], name="李 明"), builders.person("P2", [(1, 2)]))
    tracks = to_annotation(result).itertracks(yield_label=True)
    assert sorted(Turn(span.start, span.end, label) for span, _, label in tracks) == result.turns


def test_the_plot_has_a_bar_for_each_turn():
    axes = plot_timeline(result := builders.conversation(NAMES[2]))
    axes.figure.canvas.draw()  # fails if a name is taken for mathematics
    lanes = [label.get_text() for label in axes.get_yticklabels()]
    bars = [
        (round(box.x0, 2), round(box.x1, 2), lanes[round(box.y0)], collection.get_label())
        for collection in axes.collections
        for box in (path.get_extents() for path in collection.get_paths())
        if collection.get_label() != "in the picture"
    ]
    assert sorted(Turn(*bar[:3]) for bar in bars) == result.turns
    assert [bar[2] for bar in bars if bar[3] == "speaking unseen"] == [NAMES[2][2]]


@pytest.mark.parametrize(
    ("call", "module"), [(to_pandas, "pandas"), (to_annotation, "pyannote.core"), (plot_timeline, "matplotlib.pyplot")]
)
def test_a_missing_extra_is_named(monkeypatch, call, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(TalkspotError, match=r"pip install '\.\[notebook\]'"):
        call(builders.conversation())


@pytest.mark.parametrize(("to", "name"), [("vtt", "x.srt"), ("vtt", "x.SRT"), ("csv", "x.eaf"), ("ava", "x.xlsx")])
def test_a_suffix_of_another_format_is_refused(tmp_path, to, name):
    with pytest.raises(TalkspotError, match="names another format"):
        export(builders.conversation(), tmp_path / name, to=to)
    assert not list(tmp_path.iterdir())


def test_a_dash_is_standard_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(result := builders.conversation(NAMES[0]), "talk")
    export(result, "out.vtt", to="vtt")
    run = CliRunner().invoke(app, ["export", "talk", "--to", "vtt", "-o", "-"])
    assert run.stdout_bytes == (tmp_path / "out.vtt").read_bytes()
    assert not (tmp_path / "-").exists()


@pytest.fixture
def part():
    """Seconds 3 to 7 of ten, with speech at both edges."""
    people = builders.person("P1", [(3, 5)], present=(3, 7)), builders.person("P2", [(5, 7)], present=(3, 7))
    return replace(builders.result(*people, source=builders.recording()), frames=range(75, 175))


def test_words_outside_the_analysed_part_get_no_speaker(tmp_path, part):
    def segment(*starts):
        words = [{"word": "w", "start": start, "end": start + 0.3} for start in starts]
        return {"start": starts[0], "end": starts[-1] + 0.3, "text": "w" * len(words), "words": words}

    segments = [segment(1.5, 2), segment(2.5, 3.1, 4), segment(5.5, 6.5, 7.1), segment(8)]
    (tmp_path / "in.json").write_text(json.dumps({"segments": segments}))
    (warning,) = export(part, tmp_path / "out.json", to="json", transcript=tmp_path / "in.json")
    assert "2 of 4 segments" in warning and "outside the part" in warning
    found = json.loads((tmp_path / "out.json").read_text())["segments"]
    speakers = [[item.get("speaker") for item in (segment, *segment["words"])] for segment in found]
    assert speakers == [[None] * 3, ["P1", None, "P1", "P1"], ["P2", "P2", "P2", None], [None] * 2]


def test_subtitles_of_a_part_are_timed_for_the_source_or_for_the_rendered_video(tmp_path, part):
    (warning,) = export(part, tmp_path / "out.vtt", to="vtt")
    assert "--rendered" in warning and from_vtt(tmp_path / "out.vtt") == part.turns
    assert export(part, tmp_path / "out.vtt", to="vtt", rendered=True) == []
    assert from_vtt(tmp_path / "out.vtt") == [Turn(0, 2, "P1"), Turn(2, 4, "P2")]
