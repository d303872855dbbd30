"""Putting a speaker on every segment and word of a transcript, where WhisperX would put one."""

import copy
import math
from bisect import bisect_left, bisect_right
from itertools import accumulate

from talkspot.clock import FRAME_RATE
from talkspot.result import Result
from talkspot.transcript.layers import turn_layers
from talkspot.transcript.read import Item, Transcript, is_timed

REACH = 2.0  # seconds; a recogniser's times drift, so text in a pause goes to a turn this near


def with_speakers(result: Result, transcript: Transcript) -> Transcript:
    """A copy of `transcript`, from `read_transcript`, with a name from `result` as each segment's and word's speaker.

    Text that is far from any speech, or outside the part that was analysed, gets none. Other keys are kept.
    """
    transcript, turns = copy.deepcopy(transcript), Turns(result)
    words: list[Item] = []
    for segment in transcript["segments"]:
        _set_speaker(segment, turns.speaker(segment))
        _label_words(turns, segment.get("words") or [], segment.get("speaker"))
        words += segment.get("words") or []
    repeats = transcript.get("word_segments") or []
    if [word["word"] for word in repeats] == [word["word"] for word in words]:
        for repeat, word in zip(repeats, words, strict=True):
            _set_speaker(repeat, word.get("speaker"))
    else:
        _label_words(turns, repeats, None)
    return transcript


def rendered_times(result: Result, segments: list[Item]) -> list[Item]:
    """The segments that reach into the analysed part, timed from its start as the video from `render` is."""
    start, end = result.frames.start / FRAME_RATE, result.frames.stop / FRAME_RATE

    def shifted(item: Item) -> Item:
        times = {key: round(min(max(item[key], start), end) - start, 6) for key in ("start", "end") if is_timed(item)}
        return item | times | ({"words": list(map(shifted, item["words"]))} if item.get("words") else {})

    return [shifted(segment) for segment in segments if segment["end"] > start and segment["start"] < end]


def analysed_span(result: Result) -> tuple[float, float]:
    """In seconds. It is open at the recording's own end, which a recogniser's last times may pass."""
    start, end = result.frames.start / FRAME_RATE, result.frames.stop / FRAME_RATE
    return start or -math.inf, end if end < (result.source.duration or 0) - 0.1 else math.inf


def is_outside(item: Item, span: tuple[float, float]) -> bool:
    """Whether most of a segment or word lies outside the span. Nothing is known of who speaks there."""
    return not span[0] <= (item["start"] + item["end"]) / 2 <= span[1]


class Turns:
    """Who speaks at a given time."""

    def __init__(self, result: Result) -> None:
        self.turns = turns = result.turns
        self.layers = turn_layers(turns)
        self.analysed = analysed_span(result)
        self.starts = [turn.start for turn in turns]
        self.latest_ends = list(accumulate((turn.end for turn in turns), max))

    def covers(self, start: float, end: float) -> bool:
        return not is_outside({"start": start, "end": end}, self.analysed)

    def in_layer(self, start: float, end: float, layer: int | None) -> set[str]:
        """Whose turns in that layer touch the span."""
        touching = self.turns[bisect_left(self.latest_ends, start) : bisect_right(self.starts, end)]
        return {turn.person for turn in touching if turn.end >= start and self.layers[turn] == layer}

    def near(self, start: float, end: float) -> dict[str, tuple[float, float]]:
        """For all who speak within reach: the seconds that they share with the span, and their distance from it."""
        found: dict[str, tuple[float, float]] = {}
        for turn in self.turns[bisect_left(self.latest_ends, start - REACH) : bisect_right(self.starts, end + REACH)]:
            common = min(end, turn.end) - max(start, turn.start)  # negative across a gap
            if common >= -REACH:
                shared, distance = found.get(turn.person, (0.0, REACH))
                found[turn.person] = round(shared + max(common, 0), 3), min(max(-common, 0), distance)
        return found

    def speaker(self, item: Item, likeliest: str | None = None) -> str | None:
        """Who speaks longest during the item, or else nearest to it. A tie goes to `likeliest`."""
        near = {} if is_outside(item, self.analysed) else self.near(item["start"], item["end"])
        return max(near, key=lambda name: (near[name][0], -near[name][1], name == likeliest), default=None)


def _label_words(turns: Turns, words: list[Item], segment_speaker: str | None) -> None:
    """A word without times, or far from any speech, goes with the word before it."""
    first, speaker = next(filter(is_timed, words), None), segment_speaker
    if first:
        speaker = None if is_outside(first, turns.analysed) else turns.speaker(first, speaker) or speaker
    for word in words:
        if is_timed(word):
            usual = speaker or segment_speaker
            speaker = None if is_outside(word, turns.analysed) else turns.speaker(word, usual) or usual
        _set_speaker(word, speaker)


def _set_speaker(item: Item, speaker: str | None) -> None:
    if speaker is None:
        item.pop("speaker", None)  # another program's label would pass for ours
    else:
        item["speaker"] = speaker
