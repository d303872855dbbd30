"""Between Whisper's layout of a transcript and a result's words."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from operator import itemgetter

import numpy as np

from talkspot.result import Result, Word
from talkspot.transcript.read import Item, Transcript, is_timed
from talkspot.transcript.utterances import Utterance, attributed, sentences

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, where each character counts as a word
_TOKEN = re.compile(rf"[{_IDEOGRAPHS}][^\w\s]*|[^\s{_IDEOGRAPHS}]+")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f\u2060\ud800-\udfff\ufffe\uffff]")
_INSTANT = 0.02  # seconds


def to_words(transcript: Transcript, names: Collection[str] = ()) -> tuple[Word, ...]:
    """Every word of the segments' text. One of `names` and a colon before a segment, as in our SRT, is dropped."""
    words: list[Word] = []
    for segment in _unrolled(sorted(transcript["segments"], key=itemgetter("start"))):
        text = " ".join(_NOT_TEXT.sub("", segment["text"]).split())
        text = next((text.removeprefix(f"{name}: ") for name in names if text.startswith(f"{name}: ")), text)
        words += _words(segment, text)
    return tuple(words)


def _unrolled(segments: list[Item]) -> Iterator[Item]:
    """YouTube's captions show each line three times: as it is said, alone for an instant, and above the next line."""
    last, held = "", None
    for segment in segments:
        lines = segment["text"].splitlines()
        if lines == [last] and segment["end"] - segment["start"] < _INSTANT:
            held = last
            continue
        yield segment | {"text": "\n".join(lines[1:])} if lines[:1] == [held] and lines[1:] else segment
        last, held = "".join(lines[-1:]), None


def to_transcript(result: Result) -> Transcript:
    """WhisperX's layout, with a segment for each sentence of each speaker."""
    segments = [
        to_segment(Utterance(utterance.speaker, tuple(sentence)))
        | {"words": [_item(word, utterance.speaker) for word in sentence]}
        for utterance in attributed(result)
        for sentence in sentences(utterance.words)
    ]
    return {
        "segments": segments,
        "word_segments": [word for segment in segments for word in segment["words"]],
        "language": result.transcription and result.transcription.language,
    }


def to_segment(utterance: Utterance) -> Item:
    return _present(
        {"start": utterance.start, "end": utterance.end, "text": utterance.text, "speaker": utterance.speaker}
    )


def _item(word: Word, speaker: str | None) -> Item:
    item = {"word": word.text, "start": word.start, "end": word.end, "score": word.probability, "speaker": speaker}
    return _present(item)


def _present(item: Item) -> Item:
    return {key: value for key, value in item.items() if value is not None}


def _words(segment: Item, text: str) -> Iterator[Word]:
    """A word without times shares those between its neighbours, by its number of letters."""
    spans = _locate(text, [word for word in segment.get("words") or [] if word["word"].strip()])
    known = {0.0: segment["start"], len(text) + 0.5: segment["end"]}  # by place in the text
    for first, stop, item in spans:
        known |= {first: item["start"], stop + 0.5: item["end"]} if is_timed(item) else {}
    places, times = zip(*sorted(known.items()), strict=True)
    for first, stop, item in spans:
        start, end = np.interp([first, stop + 0.5], places, times).tolist()
        start, end = (item["start"], item["end"]) if is_timed(item) else sorted((start, end))
        score = next((item[key] for key in ("probability", "score") if type(item.get(key)) is float), None)
        yield Word(
            round(start, 3),
            round(end, 3),
            text[first:stop],
            round(score, 3) if score is not None and 0 <= score <= 1 else None,
            attached=first > 0 and text[first - 1] != " ",
            first=first == 0,
            estimated=not any(is_timed(other) for *_, other in spans),
        )


def _locate(text: str, listed: list[Item]) -> list[tuple[int, int, Item]]:
    """Where each word of the text starts and stops, and its entry in `listed`. The text may have been edited since."""
    spelled = [word["word"].strip() for word in listed]
    if listed and (found := re.fullmatch(" ?".join(f"({re.escape(word)})" for word in spelled), text)):
        return [(*found.span(number), word) for number, word in enumerate(listed, 1)]
    tokens = list(_TOKEN.finditer(text))
    blocks = SequenceMatcher(None, [token[0] for token in tokens], spelled, autojunk=False).get_matching_blocks()
    entries = {a + step: listed[b + step] for a, b, size in blocks for step in range(size)}
    return [(*token.span(), entries.get(number, {})) for number, token in enumerate(tokens)]
