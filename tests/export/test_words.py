"""Exports of a result that holds words."""

import html
import json
from dataclasses import replace

import pandas as pd
import pympi
import pytest
import webvtt
from praatio import textgrid
from typer.testing import CliRunner

from support import builders
from support.words import conversation, spoken
from talkspot import rename, save
from talkspot.cli import app
from talkspot.export import export, read_transcript
from talkspot.result import joined
from talkspot.transcript.convert import to_words

TALK = conversation()
SAID = [
    ("Ann", "Shall we begin? I have the figures."),
    ("Bo", "=No, <wait> & see."),
    ("Cy", "你好吗？"),
    ("Ann", "Very well."),
]


def from_eaf(path):
    eaf = pympi.Eaf(str(path))
    found = [(a, name, text) for name in eaf.get_tier_names() for a, _, text in eaf.get_annotation_data_for_tier(name)]
    return [entry[1:] for entry in sorted(found)]


def from_textgrid(path):
    tiers = textgrid.openTextgrid(str(path), includeEmptyIntervals=False).tiers
    return [entry[1:] for entry in sorted((a, tier.name, text) for tier in tiers for a, _, text in tier.entries)]


READERS = {
    "eaf": from_eaf,
    "TextGrid": from_textgrid,
    "csv": lambda path: [(row.person, row.text.replace("'=", "=")) for row in pd.read_csv(path).itertuples()],
    "vtt": lambda path: [(cue.voice, html.unescape(cue.text)) for cue in webvtt.read(str(path), strict=True)],
    "srt": lambda path: [tuple(cue.raw_text.split(": ")) for cue in webvtt.from_srt(str(path))],
    "txt": lambda path: [tuple(text[11:].strip().split(": ")) for text in path.read_text("utf-8").split("\n\n")],
}


@pytest.mark.parametrize("suffix", READERS)
def test_the_suffix_picks_a_format_that_holds_the_words(tmp_path, suffix):
    save(TALK, tmp_path / "talk")
    run = CliRunner().invoke(app, ["export", str(tmp_path / "talk"), "-o", str(output := tmp_path / f"a.{suffix}")])
    assert run.exit_code == 0 and not run.stderr, run.exception
    assert READERS[suffix](output) == SAID


@pytest.mark.parametrize("through", ["srt", "vtt", "json"])
def test_an_export_reads_back_without_its_names(tmp_path, through):
    export(TALK, first := tmp_path / f"a.{through}")
    export(replace(TALK, words=()), tmp_path / "b.csv", transcript=first)
    assert READERS["csv"](tmp_path / "b.csv") == SAID and ",'=No" in (tmp_path / "b.csv").read_text("utf-8").replace(
        '"', ""
    )


def test_json_is_laid_out_as_whisperx_does(tmp_path):
    export(TALK, tmp_path / "a.json")
    found = json.loads((tmp_path / "a.json").read_bytes())
    assert found["language"] == "en" and len(found["word_segments"]) == len(TALK.words)
    words = [
        {"word": "Very", "start": 8.0, "end": 8.8, "score": 0.9, "speaker": "Ann"},
        {"word": "well.", "start": 8.8, "end": 9.6, "score": 0.9, "speaker": "Ann"},
    ]
    assert found["segments"][-1] == {"start": 8.0, "end": 9.6, "text": "Very well.", "speaker": "Ann", "words": words}


def test_a_name_is_no_markup_in_srt(tmp_path):
    export(rename(TALK, {"Cy": "<b>C --> y"}), tmp_path / "a.srt")
    text = (tmp_path / "a.srt").read_text("utf-8")
    assert "<b>" not in text and text.count("-->") == 4 and "<b>C --> y: " in text.replace("\u2060", "")


def test_words_that_no_turn_can_hold_are_reported(tmp_path):
    result = builders.result(builders.person("P1", [(1, 2)]), words=spoken("far away", 8, 9))
    (warning,) = export(result, tmp_path / "a.eaf")
    assert "left out" in warning and from_eaf(tmp_path / "a.eaf") == [("P1", "[speech]")]


def test_edited_text_and_untimed_words_are_placed_between_their_neighbours(tmp_path):
    words = [{"word": "I", "start": 1, "end": 1.2}, {"word": "sea"}, {"word": "ships.", "start": 3, "end": 4}]
    (tmp_path / "a.json").write_text(json.dumps([{"start": 1, "end": 4, "text": "I see 3 ships.", "words": words}]))
    found = to_words(read_transcript(tmp_path / "a.json"))
    times = [time for word in found for time in (word.start, word.end)]
    assert joined(found) == "I see 3 ships." and times == sorted(times) and times[:2] + times[-2:] == [1, 1.2, 3, 4]


def test_subtitles_of_a_rendered_part_hold_only_the_words_in_it(tmp_path):
    export(TALK, tmp_path / "part.srt", rendered=True, start=2.52, end=4.12)
    assert READERS["srt"](tmp_path / "part.srt") == [("Bo", "=No, <wait>")]
