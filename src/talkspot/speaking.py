"""The one decision that turns a probability of speaking into speech."""

from talkspot.arrays import Array

THRESHOLD = 0.5


def speaks(probability: Array) -> Array:
    """Whether each probability counts as speech."""
    return probability >= THRESHOLD
