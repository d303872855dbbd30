"""The tuned numbers of reading and writing media. Facts of formats, and limits, stand where they are used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Times are in seconds."""

    # Choosing sound tracks
    excerpts: int = 60  # spread over the file, from which its tracks are judged
    excerpt_seconds: float = 2.0
    search_excerpts: int = 480  # shorter ones, in which a track that seemed silent is searched for sound
    search_seconds: float = 0.5
    found_excerpts: int = 8  # added where such a track is loudest
    silence_db: float = -85.0  # of full scale; dither lies below it
    above_noise_db: float = 6.0  # by which sound must pass its track's noise floor
    loud_range_db: float = 15.0  # below a track's usual peak, within which it counts as loud
    lead_db: float = 5.0  # by which one track must be louder than another that holds the same sound
    same_sound: float = 0.35  # correlation of two spectrograms' fine structure
    same_signal: float = 0.9  # the same, from which no room lies between them
    mixed_loss_db: float = 7.0  # by which a track may be weaker in a mix; averaging two loses 6
    same_waveform: float = 0.95  # correlation from which one track is a copy of another
    redundant_share: float = 0.01  # of its loud time, in which a mix may lead its parts
    notable_share: float = 0.1  # of a track's loud time, below which a relation to another is taken for chance
    # A track that takes turns with others clashes with them for less than this share of the time that it leads,
    clash_share: float = 0.6
    clash_odds: float = 0.85  # and less than this many times as often as chance would have it


TUNING = Tuning()
