"""WebVTT, with the speaker as each cue's voice."""

import html
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

from talkspot.transcript.read import Item, is_timed


def write_vtt(segments: list[Item], path: Path) -> None:
    import webvtt
    from webvtt.models import Timestamp

    cues = []
    for piece in sorted((piece for segment in segments for piece in _by_speaker(segment)), key=itemgetter("start")):
        text = "\n".join(html.escape(line.strip(), quote=False) for line in piece["text"].splitlines() if line.strip())
        if text:
            if "speaker" in piece:
                text = f"<v {html.escape(piece['speaker'], quote=False)}>{text}</v>"
            times = piece["start"], max(piece["end"], piece["start"] + 0.001)  # a cue must last
            start, end = (str(Timestamp.from_seconds(float(time))) for time in times)
            cues.append(webvtt.Caption(start, end, text))
    path.write_text(webvtt.WebVTT(captions=cues).content, encoding="utf-8", errors="replace", newline="")


def _by_speaker(segment: Item) -> Iterator[Item]:
    """The segment, cut where its words change speaker.

    Its own text is cut, since joining words needs spaces in some languages and layouts and not in others.
    """
    words, text = segment.get("words") or [], segment["text"]
    changes: list[tuple[int, list[Item]]] = []  # where each speaker's stretch starts in the text, and its words
    at = 0
    for _, group in groupby(words, lambda word: word.get("speaker")):
        stretch, places = list(group), []
        for word in stretch:
            places.append(text.find(word["word"].strip(), at))
            at = places[-1] + len(word["word"].strip())
        if min(places) < 0:  # the text was edited and the words were not
            changes = []
            break
        changes.append((places[0] if changes else 0, stretch))
    if len(changes) < 2:
        yield segment
        return
    for (first, stretch), (last, _) in pairwise([*changes, (len(text), [])]):
        timed = [word for word in stretch if is_timed(word)] or [segment]
        yield stretch[0] | {"start": timed[0]["start"], "end": timed[-1]["end"], "text": text[first:last]}
