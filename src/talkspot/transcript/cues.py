"""Utterances cut into pieces that can be read as subtitles."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from talkspot.result import Word, joined
from talkspot.transcript.utterances import SENTENCE_END, Utterance

LINE = 42  # columns, of which a Chinese character takes two
LONGEST = 7.0  # seconds
_CLAUSE_END = tuple(",;:，、；：–—")


def captions(utterances: Iterable[Utterance], line: int = LINE) -> list[Utterance]:
    """Pieces of at most 7 s that fit two lines with the speaker's name, cut at sentences and pauses where possible."""
    return [
        Utterance(utterance.speaker, tuple(words))
        for utterance in utterances
        for words in _pieces(utterance.words, label(utterance.speaker), line)
    ]


def label(speaker: str | None) -> str:
    return f"{speaker}: " if speaker else ""


def lines(words: Sequence[Word], lead: str = "", line: int = LINE) -> list[str]:
    """`lead` and the words on one line, or on the two most even ones."""
    if width(whole := lead + joined(words)) <= line or len(words) < 2:
        return [whole]
    pairs = ([lead + joined(words[:at]), joined(words[at:])] for at in range(1, len(words)))
    return min(pairs, key=lambda pair: max(map(width, pair)))


def width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if unicodedata.category(c) != "Mn")


def _pieces(words: Sequence[Word], lead: str, line: int) -> Iterator[Sequence[Word]]:
    lead = lead[: line // 2]  # a long name must leave room for words

    def fits(piece: Sequence[Word]) -> bool:
        if piece[-1].end - piece[0].start > LONGEST or len(piece) > 2 * line:
            return False
        return max(map(width, lines(piece, lead, line))) <= line

    waiting = [words]
    while waiting:
        piece = waiting.pop()
        cues = [at for at, word in enumerate(piece) if at and word.first and word.estimated]  # the user's own
        if not cues and (len(piece) == 1 or fits(piece)):
            yield piece
        else:
            at = cues[len(cues) // 2] if cues else _best_cut(piece)
            waiting += [piece[at:], piece[:at]]


def _best_cut(words: Sequence[Word]) -> int:
    def merit(at: int) -> float:
        before, after = words[at - 1], words[at]
        mark = 1.0 if SENTENCE_END.search(before.text) else 0.5 * before.text.endswith(_CLAUSE_END)
        return mark + min(after.start - before.end, 1.0) - 2 * abs(at / len(words) - 0.5)

    return max(range(1, len(words)), key=merit)
