"""Putting a speaker on every segment and word of a transcript, where WhisperX would put one."""

import copy
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate

from talkspot.result import Result, Turn
from talkspot.transcript.read import Item, Transcript, is_timed

REACH = 2.0  # seconds; a recogniser's times drift, so text in a pause goes to a turn this near


def with_speakers(result: Result, transcript: Transcript) -> Transcript:
    """A copy with `speaker` on each segment and word, except those far from any speech. Other keys are kept."""
    transcript, floor = copy.deepcopy(transcript), _Floor(result.turns)
    words: list[Item] = []
    for segment in transcript["segments"]:
        _set_speaker(segment, floor.speaker(segment))
        _label_words(floor, segment.get("words") or [], segment.get("speaker"))
        words += segment.get("words") or []
    repeats = transcript.get("word_segments") or []
    if [word["word"] for word in repeats] == [word["word"] for word in words]:
        for repeat, word in zip(repeats, words, strict=True):
            _set_speaker(repeat, word.get("speaker"))
    else:
        _label_words(floor, repeats, None)
    return transcript


class _Floor:
    """Who holds the floor at a given time."""

    def __init__(self, turns: list[Turn]) -> None:
        self.turns = turns
        self.starts = [turn.start for turn in turns]
        self.latest_ends = list(accumulate((turn.end for turn in turns), max))

    def speaker(self, item: Item, likeliest: str | None = None) -> str | None:
        """Who speaks longest during the item, or else nearest to it. A tie goes to `likeliest`."""
        start, end = item["start"], item["end"]
        near = self.turns[bisect_left(self.latest_ends, start - REACH) : bisect_right(self.starts, end + REACH)]
        shared: Counter[str] = Counter()  # milliseconds
        distance: dict[str, float] = {}
        for turn in near:
            common = min(end, turn.end) - max(start, turn.start)  # negative across a gap
            if common >= -REACH:
                shared[turn.person] += round(1000 * max(common, 0))
                distance[turn.person] = min(max(-common, 0), distance.get(turn.person, REACH))
        return max(distance, key=lambda name: (shared[name], -distance[name], name == likeliest), default=None)


def _label_words(floor: _Floor, words: list[Item], segment_speaker: str | None) -> None:
    """A word without times, or far from any speech, goes with the word before it."""
    speaker = next((floor.speaker(word, segment_speaker) for word in words if is_timed(word)), None) or segment_speaker
    for word in words:
        if is_timed(word):
            speaker = floor.speaker(word, speaker) or speaker
        _set_speaker(word, speaker)


def _set_speaker(item: Item, speaker: str | None) -> None:
    if speaker is None:
        item.pop("speaker", None)  # another program's label would pass for ours
    else:
        item["speaker"] = speaker
