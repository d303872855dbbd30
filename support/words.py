"""Words for built results."""

from support import builders
from talkspot.result import Transcription, Word


def spoken(text, start, end):
    """The words of `text`, evenly spread from `start` to `end`. A `|` parts words that have no space between them."""
    parts = [(piece, at > 0) for word in text.split() for at, piece in enumerate(word.split("|"))]
    times = [round(start + (end - start) * at / len(parts), 3) for at in range(len(parts) + 1)]
    return tuple(Word(*times[at : at + 2], piece, 0.9, attached, at == 0) for at, (piece, attached) in enumerate(parts))


def conversation(names=("Ann", "Bo", "Cy"), **more):
    """`builders.conversation` with words."""
    words = (
        *spoken("Shall we begin? I have the figures.", 0.4, 2.6),
        *spoken("=No, <wait> & see.", 3.0, 5.0),
        *spoken("你|好|吗？", 5.6, 7.2),
        *spoken("Very well.", 8.0, 9.6),
    )
    return builders.conversation(names, words=words, transcription=Transcription("en", "tiny"), **more)
