"""The tuned numbers of chunking and of lip-sound synchrony."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Lags are in frames by which the sound is late."""

    # Chunks
    step: int = 75  # frames; a chunk is made of such steps, and has one more on either side as context
    max_steps: int = 30  # in a chunk
    min_steps: int = 3
    max_track_steps: int = 800  # face tracks times steps, since inference holds a row for every track in every frame
    held_picture: tuple[float, float] = (60.0, 2.0)  # s without a picture after which the last is held, s at a time
    max_picture_wait: int = 1750  # frames of sound after which it goes on without pictures

    # Synchrony
    score_gain: float = 0.08  # the network's score s becomes the log ratio gain · s − cost · E s²
    score_cost: float = 0.01
    phrase: int = 37  # frames within which a face is taken either to speak or not
    usual_offset: float = 3.0  # mean size of a file's lag
    far_offset: float = 0.05  # prior probability that it may instead be anywhere within reach
    drifting: float = 0.05  # prior probability that it changes within a chunk
    max_drift: float = 0.05  # frames a frame
    offset_step: float = 1.0  # mean size of its change between chunks
    offset_jump: float = 0.1  # probability that it starts afresh there
    own_lag: float = 0.25  # probability that a face has a lag of its own, as the feeds of a call do
    own_lag_size: float = 4.0  # mean size of its difference from the file's
    lag_temper: float = 0.7  # factor on the evidence for a lag
    sure_offset: float = 9.3  # nats by which a lag must stand out to be reported; unrelated sound has reached 8.9


TUNING = Tuning()
