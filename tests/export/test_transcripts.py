import html
import json

import pytest
import webvtt
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from support import builders
from talkspot import TalkspotError, save
from talkspot.cli import app
from talkspot.export import export, read_transcript, with_speakers

# Ann speaks 0.4-3.0 and 8.0-9.6, Bo 2.6-5.0, and Cy 5.6-7.2.
TALK = builders.conversation(("Ann <A>", "Bo", "Cy"))
SRT = (
    "1\n00:00:00,500 --> 00:00:02,000\n<i>Héllo</i> a < b & c\nagain\n\n2\n00:00:03,100 --> 00:00:04,900\n{\\an8}你好\n"
)
VTT = "WEBVTT\n\nNOTE x\n\none\n00:00.500 --> 00:02.000 align:left\n<v Old>Héllo a &lt; b &amp; c\nagain\n\n00:03.100 --> 00:04.900\n你好\n"  # noqa: E501


def word(text, start=None, end=None, **more):
    return {"word": text, **({} if start is None else {"start": start, "end": end}), **more}


def exported(folder, content, to):
    (folder / "in").write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    export(TALK, folder / "out", to=to, transcript=folder / "in")
    if to == "json":
        return json.loads((folder / "out").read_bytes())
    cues = webvtt.read(str(folder / "out"), strict=True)
    return [
        (cue.start[6:], cue.end[6:], cue.voice and html.unescape(cue.voice), html.unescape(cue.text)) for cue in cues
    ]


@pytest.mark.parametrize("content", [SRT, VTT])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff\r\n" + text.replace("\n", " \r\n")])
def test_every_cue_gets_its_speaker(tmp_path, content, saved):
    assert exported(tmp_path, saved(content), "vtt") == [
        ("00.500", "02.000", "Ann <A>", "Héllo a < b & c\nagain"),
        ("03.100", "04.900", "Bo", "你好"),
    ]


@pytest.mark.parametrize(
    ("text", "words", "pieces"),
    [
        (" So, no. No way!", [" So,", " no.", " No", " way!"], ["So, no.", "No way!"]),  # Whisper
        (" So, no. No way!", ["So,", "no.", "No", "way!"], ["So, no.", "No way!"]),  # WhisperX
        ("你好你好", list("你好你好"), ["你好", "你好"]),
    ],
)
def test_a_cue_is_cut_where_the_speaker_changes(tmp_path, text, words, pieces):
    words = [word(text, start, start + 0.5) for text, start in zip(words, (1, 2, 3.5, 4), strict=True)]
    assert exported(tmp_path, {"segments": [{"start": 1, "end": 4.5, "text": text, "words": words}]}, "vtt") == [
        ("01.000", "02.500", "Ann <A>", pieces[0]),
        ("03.500", "04.500", "Bo", pieces[1]),
    ]


ONE, TWO = "00:00:01,000 --> 00:00:02,500", "00:00:03,000 --> 00:00:04,000"
VTT_ONE, VTT_TWO = "00:01.000 --> 00:02.500 align:start", "00:03.000 --> 00:04.000"


@pytest.mark.parametrize(
    ("content", "first", "second"),
    [
        (f"{ONE}\n1984\n\n{TWO}\n42\n", "1984", "42"),  # no numbers
        (f"1\n{ONE}\na\n\n{TWO}\nb\n", "a", "b"),
        (f"1\n{ONE}\na\n2\n{TWO}\n3\n", "a", "3"),  # no blank lines
        (f"1\n{ONE}\n\na\n\nb\n\n2\n{TWO}\n<sighs> c --> d", "a\nb", "<sighs> c --> d"),
        (f"WEBVTT\nKind: captions\n\n{VTT_ONE}\n \na<00:00:02.000><c> b</c>\n\n{VTT_TWO}\nc\n \n", "a b", "c"),
        (f"WEBVTT\n\n{VTT_ONE}\n1 < 2 > 0 <laughs>\n\n{VTT_TWO}\n<c.red>R&D</c>", "1 < 2 > 0 <laughs>", "R&D"),
        (
            f"WEBVTT\n\n{VTT_ONE}\nNOTE this\n\nNOTE a\nb\n\nid\n{VTT_TWO}\n<v.x A>b</v>\n\nNOTE x",
            "NOTE this",
            "b",
        ),
    ],
)
def test_subtitles_keep_all_their_text(tmp_path, content, first, second):
    (path := tmp_path / "in").write_text(content)
    assert read_transcript(path)["segments"] == [
        {"start": 1, "end": 2.5, "text": first},
        {"start": 3, "end": 4, "text": second},
    ]


@pytest.mark.parametrize(
    "content",
    [
        {"transcription": [{"offsets": {"from": 500, "to": 2000}, "text": " Hi"}]},  # whisper.cpp
        {"segments": [{"start": 0.5, "end": 2, "text": " Hi", "words": [{"text": "Hi", "start": 0.5, "end": 2}]}]},
    ],
)
def test_other_whispers_are_read(tmp_path, content):
    assert exported(tmp_path, content, "vtt") == [("00.500", "02.000", "Ann <A>", "Hi")]


def test_edited_text_is_kept_whole(tmp_path):
    segment = {"start": 2, "end": 5, "text": "Hi there", "words": [word("High", 2, 2.5), word("there", 4, 5)]}
    assert exported(tmp_path, [segment], "vtt") == [("02.000", "05.000", "Bo", "Hi there")]


def test_whisperx_keeps_its_keys_and_gets_speakers_in_its_own_places(tmp_path):
    words = [
        word("1"),  # untimed and first: goes with the next
        word("a", 2.0, 2.4, score=0.5, speaker="SPEAKER_07"),
        word("b", 2.7, 2.9),  # both speak: stays with the word before
        word("c", 4.0, 4.0),
        word("2"),
        word("d", 5.4, 5.5),  # in a pause: the nearest turn
    ]
    segments = [
        {"start": 2, "end": 5.5, "text": "1 a b c 2 d", "words": words, "tokens": [1]},
        {"start": 30, "end": 31, "text": "[music]", "words": [], "speaker": "SPEAKER_07"},
    ]
    found = exported(tmp_path, {"language": "en", "segments": segments, "word_segments": words}, "json")
    speakers = ["Ann <A>"] * 3 + ["Bo", "Bo", "Cy"]
    labelled = [old | {"speaker": speaker} for old, speaker in zip(words, speakers, strict=True)]
    del segments[1]["speaker"]
    segments[0] |= {"speaker": "Bo", "words": labelled}
    assert found == {"language": "en", "segments": segments, "word_segments": labelled}


def test_the_command_says_which_segments_have_no_speaker(tmp_path):
    save(TALK, tmp_path / "talk")
    (words := tmp_path / "a.srt").write_text(SRT + "\n3\n00:01:00,000 --> 00:01:01,000\nlate\n", encoding="utf-8")
    options = ["--to", "json", "--transcript", str(words), "-o", str(tmp_path / "out.json")]
    run = CliRunner().invoke(app, ["export", str(tmp_path / "talk"), *options])
    assert run.exit_code == 0 and "1 of 3 segments, the first at 60 s, have no speaker" in run.stderr


def test_cues_are_valid_whatever_the_recogniser_wrote(tmp_path):
    texts = [(4, 4, "<script>x</script>\n\n00:01.000 --> 00:02.000"), (1, 2, "first"), (3, 4, " ")]
    assert exported(tmp_path, [{"start": a, "end": b, "text": text} for a, b, text in texts], "vtt") == [
        ("01.000", "02.000", "Ann <A>", "first"),
        ("04.000", "04.001", "Bo", "<script>x</script>\n00:01.000 --> 00:02.000"),
    ]
    assert "<script" not in (tmp_path / "out").read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Hello", "does not begin as SRT"),
        ('{"segments": [\n{', "line 2: is not valid JSON"),
        ('{"text": "a"}', 'no list called "segments"'),
        ('[{"start": 1, "text": "a"}]', 'segment 1: lacks "start" or "end"'),
        ('[{"start": "1", "end": 2, "text": "a"}]', "\"start\" is '1'"),
        ('[{"start": 1, "end": NaN, "text": "a"}]', '"end" is nan'),
        ('[{"start": 1, "end": 2, "text": "a", "words": ["a"]}]', "segment 1, word 1"),
        (SRT.replace("04,900", "02,900"), "cue 2: ends at 2.9 s"),
        (SRT.replace("03,100 -->", "03,100 ->"), "line 7"),
        ('{"transcription": [{"text": "a"}]}', 'segment 1: lacks "start" or "end"'),
        ("lost words\n" + SRT, "does not begin as SRT"),
        (VTT.replace("04.900", "4"), "line 10"),
    ],
)
def test_a_broken_transcript_is_refused_with_its_cause(tmp_path, content, cause):
    (path := tmp_path / "in").write_text(content, encoding="utf-8")
    with pytest.raises(TalkspotError, match=cause):
        read_transcript(path)


span = st.tuples(st.integers(0, 250), st.integers(0, 250)).map(lambda ends: (min(ends) / 25, max(ends) / 25))


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.lists(span, max_size=3), min_size=1, max_size=3), span)
def test_the_speaker_has_the_most_frames_in_the_segment(talk, segment):
    result = builders.result(*(builders.person(f"P{n}", turns) for n, turns in enumerate(talk)))
    start, end = segment
    (found,) = with_speakers(result, {"segments": [{"start": start, "end": end, "text": "a"}]})["segments"]
    frames = {p.name: (p.speaking[round(25 * start) : round(25 * end)] >= 0.5).sum() for p in result.people}
    assert frames.get(found.get("speaker"), 0) == max(frames.values())
