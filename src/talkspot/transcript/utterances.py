"""Giving a result's words to its people."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter

from talkspot.result import Result, Turn, Word, joined
from talkspot.transcript.speakers import REACH, Turns
from talkspot.transcript.tuning import TUNING

SENTENCE_END = re.compile(r"[.?!…。？！؟।][\"'”’»)\]」』]*$")


@dataclass(frozen=True)
class Utterance:
    """Words that one person says in a row."""

    speaker: str | None  # the current name; None far from any turn, and outside the part that was analysed
    words: tuple[Word, ...]

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return max(word.end for word in self.words)

    @property
    def text(self) -> str:
        return joined(self.words)


def attributed(result: Result) -> list[Utterance]:
    """The result's words in order, broken where the speaker changes and at pauses of over 2 s."""
    turns = Turns(result)
    speakers: list[str | None] = []
    for sentence in sentences(result.words):
        speakers += _speakers(sentence, turns, speakers[-1] if speakers else None)
    return [
        Utterance(speaker, tuple(words))
        for speaker, pairs in groupby(zip(speakers, result.words, strict=True), itemgetter(0))
        for words in _between_pauses((word for _, word in pairs), TUNING.utterance_pause)
    ]


def sentences(words: Iterable[Word]) -> Iterator[list[Word]]:
    """Split after a full stop, before a new segment, and at pauses."""
    for run in _between_pauses(words, TUNING.sentence_pause):
        start = 0
        for index in range(1, len(run) + 1):
            if index == len(run) or _parts(run[index - 1], run[index]):
                yield run[start:index]
                start = index


def _parts(before: Word, after: Word) -> bool:
    return after.first or after.layer != before.layer or bool(SENTENCE_END.search(before.text))


def _between_pauses(words: Iterable[Word], pause: float) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if run and word.start - run[-1].end > pause:
            yield run
            run = []
        run.append(word)
    yield from [run] if run else []


def _speakers(sentence: Sequence[Word], turns: Turns, before: str | None) -> list[str | None]:
    """The cheapest speaker for each word, by Viterbi's recursion. A tie goes to whoever spoke `before`."""
    nearby = [turns.near(word.start, word.end) for word in sentence]
    names = sorted({name for near in nearby for name in near}, key=lambda name: (name != before, name))
    if not names:
        return [None] * len(sentence)
    total, came_from = dict.fromkeys(names, 0.0), []
    for word, near in zip(sentence, nearby, strict=True):
        best = min(total, key=total.__getitem__)
        changed = total[best] + (TUNING.change_among_estimates if word.estimated else TUNING.change)
        came_from.append({name: best if changed < total[name] else name for name in names})
        own = turns.in_layer(word.start, word.end, word.layer)
        for name in names:
            shared, distance = near.get(name, (0.0, REACH))
            misfit = 1 - shared / max(word.end - word.start, 0.001) + distance / REACH
            misfit += TUNING.other_layer * (name not in own)
            total[name] = round(min(total[name], changed) + misfit, 6)
    path = [min(total, key=total.__getitem__)]
    for step in came_from[:0:-1]:
        path.append(step[path[-1]])
    return [name if turns.covers(w.start, w.end) else None for w, name in zip(sentence, path[::-1], strict=True)]


def turn_texts(result: Result) -> dict[Turn, str]:
    """What is said in each turn that has words. A word in a pause goes to its speaker's nearest turn."""
    own = {person.name: [turn for turn in result.turns if turn.person == person.name] for person in result.people}
    words: defaultdict[Turn, list[Word]] = defaultdict(list)
    for utterance in attributed(result):
        if utterance.speaker is not None:
            turns = own[utterance.speaker]
            for word in utterance.words:
                words[_nearest(turns, word)].append(word)
    return {turn: joined(said) for turn, said in words.items()}


def _nearest(turns: Sequence[Turn], word: Word) -> Turn:
    after = bisect_left(turns, word.end, key=attrgetter("start"))
    return max(turns[max(after - 2, 0) : after + 1], key=lambda t: min(t.end, word.end) - max(t.start, word.start))
