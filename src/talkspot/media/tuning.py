"""The tuned numbers of reading and writing media. Facts of formats, and limits, stand where they are used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Times are in seconds."""

    # Timestamps
    usual_frame_rate: float = 25.0  # for a source that states none
    max_priming: float = 0.5  # a codec's warm-up may be stamped this far before zero, and players do not count it
    clock_jump_ahead: float = 10.0  # a larger step means that the clock itself has changed
    clock_jump_back: float = 0.5  # likewise
    min_picture_duration: float = 0.002  # a shorter one is only the tick of the container's clock
    jitter: float = 0.03  # by which a sound timestamp may stray before it counts as a gap or an overlap

    # Seeking
    seek_margin: float = 1.0  # before the time wanted; covers reordered pictures and the sound decoders' state
    seek_lead: float = 10.0  # further back, in a format with no index to trust; reading this much is cheap
    max_held_packets: int = 2000  # while looking for a key frame; some streams have none but their first
    resampler_run_up: float = 0.1  # sound that its filter needs before the first sample wanted
    decoder_run_up: float = 0.2  # the same for a sound decoder, before an excerpt
    max_seek_error: float = 120.0  # a seek that lands further back has met a clock that restarts

    # Pictures and samples
    aspect_tolerance: float = 0.02  # change of shape that is ignored, since encoders round sizes to whole blocks
    max_sampling_step: float = 1.5  # stored pixels between two bilinear samples, beyond which fine detail would alias
    highlight_knee: float = 0.7  # share of HDR reference white above which light is compressed
    blocks_per_second: int = 10  # of sound
    max_amplitude: float = 16.0  # float sound may pass full scale, but only damage passes it by this much

    # Damage
    max_framing_bytes: int = 256  # between two packets; more means that data was skipped
    min_gap: float = 0.01  # between two packets' times, for it to be a possible loss
    loss_window: float = 1.0  # after a sign of lost data, in which a gap is put down to it
    late_picture: float = 0.5  # a first picture later than this gets a warning
    duration_slack: float = 0.5  # by which a whole file may fall short of the duration in its header
    torn_end: float = 0.5  # before a truncation, in which damage is not reported again
    damage_gap: float = 2.0  # between two faults that are reported apart
    max_damage_reports: int = 10  # the rest are summed up; a bad broadcast capture can have thousands

    # Live sources
    queue_length: int = 8  # items between the readers and the consumer
    poll_interval: float = 0.1  # between checks of whether to stop
    device_retry: float = 0.005  # between two requests to a device that has nothing yet
    device_settling: float = 0.5  # for which devices are read only to learn their clocks
    max_sound_delay: float = 2.0  # behind the picture, after which silence is filled in
    max_picture_delay: float = 30.0  # of sound alone, after which a source is taken to have no picture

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
