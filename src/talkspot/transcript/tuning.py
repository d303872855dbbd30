"""The tuned numbers of recognition and of giving words to people."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    margin: float = 0.6  # seconds heard before and after each turn
    bridged: float = 3.5  # seconds; a shorter gap between those margins is heard too, if it is loud
    loud_gap: float = 0.03  # its power, against that of the speech before it
    window: float = 29.0  # seconds of speech recognised at once; Whisper's limit is 30
    cut_search: float = 8.0  # a full window is cut at the quietest moment of its last so many seconds
    least_overlap: float = 0.5  # seconds for which two voices are worth separating
    least_left: float = 0.3  # seconds of speech after a window's latest word that are worth going on for
    sure_language: float = 0.9  # a window this likely to be in another language than the rest is taken to be
    sentence_pause: float = 0.5  # seconds that end a sentence which has no full stop
    utterance_pause: float = 2.0  # seconds that end an utterance
    # What a change of speaker inside a sentence costs, where a word outside its speaker's turns costs from 1 to 2.
    change: float = 0.75
    change_among_estimates: float = 6.0
    other_layer: float = 0.5  # what a word costs in a turn whose separated voice it was not recognised in


TUNING = Tuning()
