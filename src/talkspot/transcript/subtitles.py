"""The cues of an SRT or WebVTT file.

The libraries for these formats drop text without saying so: a cue with no number or a blank first line, and anything
in angle brackets, such as <laughs>. Here everything between two timing lines is text unless it is known not to be.
"""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from talkspot.errors import TalkspotError

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d?[.,]\d{1,3})"
TIMING = re.compile(rf"{_TIME} *--> *{_TIME}(?:\s.*)?")
LIKE_TIMING = re.compile(r"^(\S*\d:\d\S*[ \t]*(?:[-–—]+ ?>|→).*)$", re.MULTILINE)
MARKUP = re.compile(
    r"</?(?:[biuc]|ruby|rt)(?:\.[^\s<>]*)?>|</?(?:v|lang|font)(?:[\s.][^<>]*)?>|<\d+:[\d:.]+>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
VTT_NOT_TEXT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)\b.*?(?=\n\n|\Z)|\n\n[^\n]+\n\Z", re.DOTALL)  # or the next id
SRT_NUMBER = re.compile(r"^\d+\n+\Z", re.MULTILINE)


def read_cues(path: Path, text: str) -> Iterator[tuple[float, float, str]]:
    """Each cue's start and end in seconds, and its text without markup."""
    header, *parts = LIKE_TIMING.split("\n".join(line.strip() for line in text.rstrip().split("\n")))
    is_vtt, numbered = header.lstrip().startswith("WEBVTT"), header.strip().isdecimal()
    if not is_vtt and (not parts or (header.strip() and not numbered)):
        raise TalkspotError(f"{path}: does not begin as SRT, WebVTT or Whisper JSON does")
    line = header.count("\n") + 1
    for timing, body in zip(parts[::2], parts[1::2], strict=True):
        if not (times := TIMING.fullmatch(timing.replace("\t", " "))):
            raise TalkspotError(f"{path}, line {line}: {timing!r} is not like 00:01:02.500 --> 00:01:04.000")
        line += body.count("\n")
        if is_vtt:
            body = html.unescape(MARKUP.sub("", VTT_NOT_TEXT.sub("", body)))
        else:
            body = MARKUP.sub("", SRT_NUMBER.sub("", body) if numbered else body)
        yield _seconds(*times.groups()[:3]), _seconds(*times.groups()[3:]), "\n".join(filter(None, body.split("\n")))


def _seconds(hours: str | None, minutes: str, seconds: str) -> float:
    return round(3600 * int(hours or 0) + 60 * int(minutes) + float(seconds.replace(",", ".")), 3)
