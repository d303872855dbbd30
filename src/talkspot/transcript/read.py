"""Transcripts, held as Whisper lays them out: segments of text, which may list their words."""

import html
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from talkspot.errors import TalkspotError
from talkspot.text_files import read_text

Transcript = dict[str, Any]
Item = dict[str, Any]  # a segment or a word

LATEST = 1e6  # seconds; a time beyond any recording
SRT_STYLING = re.compile(r"</?(?:[biu]|font\b[^<>]*)>|\{\\[^{}]*\}", re.IGNORECASE)
CUE_TIMES = re.compile(r"^[ \t]*(\d+:[\d:.,]+)[ \t]*[-–—]+ ?>.*(?=\n.*\S)", re.MULTILINE)


def is_timed(item: Item) -> bool:
    """WhisperX leaves the times off words that it cannot align, such as numbers."""
    return item.get("start") is not None and item.get("end") is not None


def read_transcript(path: str | Path) -> Transcript:
    """Whisper or WhisperX JSON as it is; SRT or WebVTT as one segment of plain text for each cue."""
    path = Path(path)
    text = read_text(path)
    if path.suffix.lower() != ".json" and not text.lstrip().startswith(("{", "[")):
        return {"segments": _subtitles(path, text)}
    try:
        transcript = json.loads(text)
    except json.JSONDecodeError as error:
        raise TalkspotError(f"{path}, line {error.lineno}: is not valid JSON: {error.msg}") from error
    if isinstance(transcript, list):
        transcript = {"segments": transcript}
    if not isinstance(transcript, dict) or not isinstance(transcript.get("segments"), list):
        raise TalkspotError(f'{path}: has no list called "segments", as JSON from Whisper and WhisperX does')
    for number, segment in enumerate(transcript["segments"], 1):
        _check(segment, "text", f"{path}, segment {number}")
        if not is_timed(segment):
            raise TalkspotError(f'{path}, segment {number}: lacks "start" or "end"')
        _check_words(segment.get("words"), f"{path}, segment {number}")
    _check_words(transcript.get("word_segments"), f"{path}, word_segments")
    return transcript


def _check_words(words: object, place: str) -> None:
    if not isinstance(words, list | None):
        raise TalkspotError(f"{place}: the words are not a list")
    for number, word in enumerate(words or [], 1):
        _check(word, "word", f"{place}, word {number}")


def _check(item: object, text_key: str, place: str) -> None:
    if not isinstance(item, dict) or not isinstance(item.get(text_key), str):
        raise TalkspotError(f'{place}: has no string called "{text_key}"')
    for key in ("start", "end"):
        time = item.get(key)
        if time is not None and not (type(time) in (int, float) and 0 <= time < LATEST):
            raise TalkspotError(f'{place}: "{key}" is {time!r}, which is not a number of seconds into the video')
    if is_timed(item) and item["end"] < item["start"]:
        raise TalkspotError(f"{place}: ends at {item['end']} s, before it starts at {item['start']} s")


def _subtitles(path: Path, text: str) -> list[Item]:
    import webvtt

    is_vtt = text.lstrip().startswith("WEBVTT")
    lines = [line.strip() for line in text.strip().split("\n")]
    try:
        cues = webvtt.from_buffer(lines, format="vtt" if is_vtt else "srt").captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise TalkspotError(f"{path}: does not begin as SRT, WebVTT or Whisper JSON does") from error
    segments = [
        {
            "start": cue.start_time.in_milliseconds() / 1000,
            "end": cue.end_time.in_milliseconds() / 1000,
            "text": html.unescape(cue.text) if is_vtt else SRT_STYLING.sub("", cue.raw_text),
        }
        for cue in cues
    ]
    for number, segment in enumerate(segments, 1):
        _check(segment, "text", f"{path}, cue {number}")
    # The library passes over a cue that it cannot parse, which would lose its text without a word.
    starts = Counter(_fields(cue.start) for cue in cues)
    for times in CUE_TIMES.finditer(text):
        starts[_fields(times[1])] -= 1
        if starts[_fields(times[1])] < 0:
            line = text.count("\n", 0, times.start()) + 1
            raise TalkspotError(f"{path}, line {line}: the cue at {times[0].strip()!r} has a broken time or number")
    return segments


def _fields(timestamp: str) -> tuple[int, ...]:
    """Hours, minutes, seconds and tenths, however it is spelt."""
    clock, _, fraction = timestamp.replace(",", ".").partition(".")
    return tuple(int(field or 0) for field in ["0", *clock.split(":"), fraction[:1].strip(":.")][-4:])
