"""What was said and when. Who said it is not stored, so that the words follow every correction."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    start: float  # seconds
    end: float
    text: str  # with its punctuation, and no space around it
    probability: float | None = None  # the recogniser's
    attached: bool = False  # no space comes before it, as in Chinese or Thai
    first: bool = False  # it begins one of the recogniser's segments, or a subtitle's cue
    estimated: bool = False  # only its segment had times
    layer: int | None = None  # where voices were separated, that of `transcript.layers` in which it was heard


@dataclass(frozen=True)
class Transcription:
    """Where a result's words come from."""

    language: str | None = None  # such as "en"
    model: str | None = None  # the recogniser, or
    file: str | None = None  # the name of the user's own transcript
    corrected: bool = False  # whether the user has fixed any of the words since


def joined(words: Iterable[Word]) -> str:
    """The words as running text."""
    return "".join(word.text if word.attached else f" {word.text}" for word in words).lstrip()
