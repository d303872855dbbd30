"""The exports that are mostly words: subtitles and WhisperX's JSON."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from talkspot.formats.srt import write_srt
from talkspot.formats.webvtt import write_vtt
from talkspot.result import Result
from talkspot.result.storage import write_json
from talkspot.transcript.convert import to_segment, to_transcript
from talkspot.transcript.cues import captions, label, lines
from talkspot.transcript.read import Item, Transcript
from talkspot.transcript.speakers import REACH, analysed_span, is_outside, rendered_times, with_speakers
from talkspot.transcript.utterances import attributed

SHORTEST_CUE = 1.0  # seconds, where the next cue leaves room


def write_words(result: Result, path: Path, to: str, given: Transcript | None, rendered: bool) -> None:
    """json and vtt keep the segments of a `given` transcript. Without words, subtitles show who speaks."""
    if to == "json":
        write_json(with_speakers(result, given) if given else to_transcript(result), path)
        return
    if given and to == "vtt":
        cues = with_speakers(result, given)["segments"]
    elif result.words:
        if rendered:  # or a sentence that only touches the part would flash up whole
            span = analysed_span(result)
            heard = (word for word in result.words if not is_outside({"start": word.start, "end": word.end}, span))
            result = replace(result, words=tuple(heard))
        cues = _cues(result, named=to == "srt")
    else:
        cues = [{"start": t.start, "end": t.end, "text": t.person, "speaker": t.person} for t in result.turns]
    (write_vtt if to == "vtt" else write_srt)(rendered_times(result, cues) if rendered else cues, path)


def _cues(result: Result, named: bool) -> list[Item]:
    pieces = sorted(captions(attributed(result)), key=lambda piece: piece.start)
    limits = [*(piece.start for piece in pieces[1:]), result.source.duration or math.inf]
    cues = []
    for piece, limit in zip(pieces, limits, strict=True):
        least = 0 if piece.words[0].estimated else SHORTEST_CUE  # the user's own cues keep their times
        end = max(piece.end, min(round(piece.start + least, 3), limit))
        text = "\n".join(lines(piece.words, label(piece.speaker) if named else ""))
        cues.append(to_segment(piece) | {"end": end, "text": text})
    return cues


def unassigned(result: Result, given: Transcript | None = None) -> Iterator[str]:
    """Warnings about the segments that get no speaker."""
    segments = (with_speakers(result, given) if given else to_transcript(result))["segments"]
    span = analysed_span(result)
    causes = {False: f"nobody speaks within {REACH:g} s of them", True: "they lie outside the part that was analysed"}
    for outside, cause in causes.items():
        if starts := [s["start"] for s in segments if "speaker" not in s and is_outside(s, span) == outside]:
            which = f"{len(starts)} of {len(segments)} segments, the first at {starts[0]:g} s"
            yield f"{which}, have no speaker, since {cause}"
