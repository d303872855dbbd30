import json
from dataclasses import replace

import pytest

import talkspot
from support import builders
from support.words import conversation, spoken
from talkspot.result import Transcription
from talkspot.transcript import attributed, captions
from talkspot.transcript.cues import lines, width

TALK = conversation()


def said(result):
    return [(utterance.speaker, utterance.text) for utterance in attributed(result)]


def test_words_are_stored_without_names_and_follow_corrections(tmp_path):
    talkspot.save(TALK, tmp_path)
    builders.assert_same(loaded := talkspot.load(tmp_path), TALK)
    assert "Ann" not in json.dumps(json.loads((tmp_path / "result.json").read_bytes())["words"])
    corrected = talkspot.reassign(talkspot.rename(loaded, {"Bo": "Bob"}), "Ann", "Cy", start=8)
    assert said(corrected) == [
        ("Ann", "Shall we begin? I have the figures."),
        ("Bob", "=No, <wait> & see."),
        ("Cy", "你好吗？ Very well."),
    ]


def test_a_sentence_is_split_only_on_good_evidence():
    people = builders.person("P1", [(0, 2), (2.4, 4)]), builders.person("P2", [(2, 2.4), (4, 6)])
    result = builders.result(*people, words=(*spoken("a b c d e f g h i j k l m n o", 0, 6), *spoken("far", 9, 10)))
    assert said(result) == [("P1", "a b c d e f g h i j"), ("P2", "k l m n o"), (None, "far")]


def test_a_new_analysis_of_the_same_sound_keeps_the_words(tmp_path):
    talkspot.save(TALK, tmp_path)
    assert talkspot.save(builders.conversation(), tmp_path).words == talkspot.load(tmp_path).words == TALK.words
    assert not list(tmp_path.glob("*.talkspot"))


@pytest.mark.parametrize(
    "new", [builders.conversation(source=replace(TALK.source, audio_offset=2.0)), replace(TALK, words=TALK.words[:2])]
)
def test_words_that_cannot_be_taken_over_are_kept_aside(tmp_path, new):
    talkspot.save(replace(TALK, transcription=Transcription(file="mine.srt")), tmp_path)
    assert talkspot.save(new, tmp_path).words == new.words
    assert talkspot.load(tmp_path / "earlier-1.talkspot").words == TALK.words


@pytest.mark.parametrize(
    "text", ["This goes on, and on and on, for a while. " * 12, "|".join("今天天气很好，我们走吧。" * 12)]
)
def test_captions_can_be_read_and_lose_nothing(text):
    result = builders.result(builders.person("P1", [(0, 40)], present=(0, 40)), words=spoken(text, 0, 40))
    pieces = captions(attributed(result))
    assert sum((piece.words for piece in pieces), ()) == result.words
    for piece in pieces:
        assert 1 < piece.end - piece.start <= 7 and piece.text[-1] in ".。"
        assert max(map(width, lines(piece.words, "P1: "))) <= 42


def test_captions_that_roll_up_give_each_word_once_and_a_true_repeat_stays(tmp_path):
    cues = [(1, 2, "no way"), (2, 2.01, "no way"), (2.01, 3, "no way\nyes"), (3, 3.01, "yes"), (3.01, 4, "yes\nyes")]
    cues.append((4, 5, "yes"))
    text = "".join(f"\n00:{start:06.3f} --> 00:{end:06.3f}\n{lines}\n" for start, end, lines in cues)
    (tmp_path / "auto.vtt").write_text(f"WEBVTT\n{text}")
    words = talkspot.transcribe(TALK, transcript=tmp_path / "auto.vtt").words
    assert [(word.text, int(word.start)) for word in words] == [
        ("no", 1),
        ("way", 1),
        ("yes", 2),
        ("yes", 3),
        ("yes", 4),
    ]
