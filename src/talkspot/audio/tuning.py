"""The tuned numbers of the sound features."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """A cell is one frequency bin of one short-time spectrum. A frame is a step of the 25 fps grid."""

    flipped_correlation: float = -0.3  # with the loudest channel, below which a channel's polarity is flipped

    # Gain control
    level_span: int = 25  # frames whose peak sets the gain
    levelled_power: float = 0.5  # what that peak is raised to, as a multiple of the mean power
    max_gain: float = 20.0  # dB

    # Voice activity
    veto_span: int = 21  # frames about a frame in which the detector must hear speech
    veto_below: float = 3.7  # its log odds below which it counts against speech
    veto_weight: float = 0.65  # and how much each nat below that counts
    pause_activity: float = 0.3  # its probability below which a pause ends a segment

    # Segmentation
    speech_hop: int = 125  # frames between the segmentation network's windows, at most
    min_speech_window: int = 100  # frames; in less it takes room noise for speech, so short sound is mirrored to this
    min_segment: int = 5  # frames

    # Spatial signatures
    signature_noise_quantile: float = 0.15  # quantile of a bin's power over time that is taken as its noise
    signature_noise_weight: float = 4.0  # salience = power / (this × noise + the next × power of the last two cells)
    signature_echo_weight: float = 0.1  # see above
    min_salience: float = 2.0  # salience that a cell needs to be kept
    min_speech: float = 0.1  # probability of speech that its frame needs
    min_channel_difference: float = 2e-3  # share of the kept cells' power that must differ between the channels
    signature_shrinkage: float = 2.0  # empty cells added to each band's mean, to damp bands with few cells

    # Binaural features. Stored calibrations were learned with these values.
    binaural_noise_factor: float = 10.0  # power ratio over a bin's lowest decile, itself about 5 dB under steady noise
    binaural_echo_share: float = 0.5  # of the last frame's power; a room with an RT60 of 0.8 s fades by half in a frame


TUNING = Tuning()
