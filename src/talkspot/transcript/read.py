"""Transcripts, held as Whisper lays them out: segments of text, which may list their words."""

import json
from pathlib import Path
from typing import Any

from talkspot.errors import TalkspotError
from talkspot.text_files import read_text
from talkspot.transcript.subtitles import read_cues

Transcript = dict[str, Any]
Item = dict[str, Any]  # a segment or a word

LATEST = 1e6  # seconds; a time beyond any recording


def is_timed(item: Item) -> bool:
    """WhisperX leaves the times off words that it cannot align, such as numbers."""
    return item.get("start") is not None and item.get("end") is not None


def read_transcript(path: str | Path) -> Transcript:
    """Read a transcript into Whisper's layout: `segments`, each with `start`, `end`, `text` and perhaps `words`.

    Args:
        path: JSON from Whisper, WhisperX, whisper.cpp or whisper-timestamped, whose other keys are kept; or SRT or
            WebVTT, which gives one segment of plain text for each cue.
    """
    path = Path(path)
    text = read_text(path)
    if path.suffix.lower() != ".json" and not text.lstrip().startswith(("{", "[")):
        cues = [{"start": start, "end": end, "text": words} for start, end, words in read_cues(path, text)]
        for number, cue in enumerate(cues, 1):
            _check(cue, "text", f"{path}, cue {number}")
        return {"segments": cues}
    try:
        transcript = json.loads(text)
    except json.JSONDecodeError as error:
        raise TalkspotError(f"{path}, line {error.lineno}: is not valid JSON: {error.msg}") from error
    if isinstance(transcript, list):
        transcript = {"segments": transcript}
    if isinstance(transcript, dict) and isinstance(transcript.get("transcription"), list):
        transcript.setdefault("segments", [_from_whisper_cpp(segment) for segment in transcript.pop("transcription")])
    if not isinstance(transcript, dict) or not isinstance(transcript.get("segments"), list):
        raise TalkspotError(f'{path}: has no list called "segments", as JSON from Whisper and WhisperX does')
    for number, segment in enumerate(transcript["segments"], 1):
        _check(segment, "text", f"{path}, segment {number}")
        if not is_timed(segment):
            raise TalkspotError(f'{path}, segment {number}: lacks "start" or "end"')
        _check_words(segment.get("words"), f"{path}, segment {number}")
    _check_words(transcript.get("word_segments"), f"{path}, word_segments")
    return transcript


def _from_whisper_cpp(segment: object) -> object:
    """Its times are in milliseconds."""
    match segment:
        case {"offsets": {"from": int(start), "to": int(end)}} if isinstance(segment, dict):
            return {"start": start / 1000, "end": end / 1000} | segment
    return segment


def _check_words(words: object, place: str) -> None:
    if not isinstance(words, list | None):
        raise TalkspotError(f"{place}: the words are not a list")
    for number, word in enumerate(words or [], 1):
        if isinstance(word, dict) and "text" in word:  # whisper-timestamped's name for it
            word.setdefault("word", word["text"])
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
