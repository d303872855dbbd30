"""The tuned numbers of sound localisation."""

from dataclasses import dataclass

PIXEL = 1 / 640  # of the paper's picture, in picture widths


@dataclass(frozen=True)
class Tuning:
    """A width is the picture's width. An excerpt is 0.4 s of sound. A bin's weight runs from 0 to 1 in each frame."""

    # Points, from any map
    max_outside: float = 0.5  # widths beyond an edge of the picture at which a point may lie
    min_band_weight: float = 3  # summed weight that a sub-band needs to give a point
    min_excerpt_weight: float = 20  # summed weight that each half of an excerpt needs to count as sound
    min_point_error: float = 0.02  # widths; no point is trusted to be more exact
    max_point_error: float = 0.15  # widths; a less exact point is dropped
    silent_channel: float = 30  # dB by which a channel must be quieter to count as silent
    copy_coherence: float = 0.98  # mean cosine of the phase above which the channels may be copies
    copy_level_spread: float = 0.75  # dB of mean deviation in their level difference below which they are
    min_check_frames: int = 100  # frames of visible speech needed to reject a map for a recording
    check_excerpts: int = 200  # the most excerpts used for that
    check_distance: float = 0.06  # widths from a face within which a point always supports the map

    # Self-calibration
    self_excerpts: tuple[int, int] = (8, 400)  # the fewest and the most excerpts to learn from
    one_talker: tuple[float, float] = (0.6, 1.2)  # expected numbers of talkers between which one person speaks
    max_faces: int = 12  # candidates for the source of one excerpt
    min_contrast: float = 5  # range of the sides over their noise, below which the sound has no direction
    delay_noise: float = 5e-6  # s: the least noise assumed in a delay
    level_noise: float = 0.25  # dB: the least noise assumed in a level difference
    max_misses: float = 0.15  # share of visible speech that may land in the picture and on no face
    level_temper: float = 0.25  # factor on the evidence of levels, whose errors neighbouring bins share
    min_phase_evidence: float = 1.0  # nats by which a point's phases must fit its side better than chance
    line_trials: int = 1000  # random lines tried
    line_error: float = 0.02  # widths by which a good line misses, since heads sway and lenses are not linear
    label_trust: float = 0.6  # weight of the other cues' guess at the speaker, against a uniform prior over faces
    unseen_prior: float = 0.15  # prior share of the excerpts that come from no face
    effective_excerpts: float = 6  # all excerpts count as this many, since a miming face mislabels many at once
    swapped_odds: float = 0.05  # prior odds that the left channel is on the right of the picture
    line_knots: int = 7  # knots of the correction to the line
    line_curvature: float = 1.5  # cubic term beyond the fitted span, from tan(arcsin(side)) for a 75° lens

    # Bearings. A slope is the delay in seconds for each unit of g(θ), which is about a radian.
    max_bearing: float = 85.0  # degrees; x grows without bound towards 90
    head_shadow: float = 6.0  # dB between the channels at which the microphones are taken to sit on a head
    bearing_error: float = 0.06  # scale of the difference in g between a face and its sound
    stray_sounds: float = 0.01  # share of the segments whose side is anywhere, as from an echo
    unseen_in_view: float = 0.1  # density of unseen speakers within the camera's field, against beyond it
    segment_coherence: float = 0.3  # GCC-PHAT peak, up to 1, that a segment needs to have a delay
    early_trust: float = 0.3  # label_trust before there is a map, when one miming face may have all the labels
    same_delay: float = 40e-6  # s within which two segments come from one place
    usual_slope: tuple[float, float] = (4.5e-4, 1.6)  # its prior median, and the factor of one standard deviation
    usual_turn: float = 0.04  # radians: the prior deviation between the microphones' axis and the camera's
    unrelated_delays: tuple[float, float] = (10e-6, 1e-3)  # s: their scale in a centred mix, and in any other
    unrelated_priors: tuple[float, float] = (0.4, 0.02)  # of those two

    # Calibration from known positions
    calibration_excerpts: tuple[int, int] = (20, 1200)  # the fewest and the most excerpts to learn from
    max_movement: float = 0.15  # widths that the source may move within an excerpt
    places: tuple[int, int] = (5, 64)  # the fewest distinct places, and the most used in cross-validation
    place_spacing: float = 0.08  # widths between places that count towards the fewest: more than a talker sways
    place_size: float = 0.03  # widths within which positions are one place in cross-validation
    folds: int = 5  # folds of cross-validation
    pieces: tuple[int, ...] = (1, 2, 4, 8, 16, 32)  # numbers of affine pieces tried
    min_piece_spread: float = 0.03  # widths, about 3°
    noise_prior: tuple[float, ...] = (9.0, 0.1, 0.1)  # variances of a bin's level (dB²), cosine and sine
    min_skill_x: float = 0.5  # share of a constant guess's error in x that a map must remove to be made
    min_skill_y: float = 0.3  # the same in y, for it to give height
    extrapolation_margin: float = 0.04  # widths: the delay line's largest error, and how far out a sound must be
    min_coherence: float = 0.45  # GCC-PHAT peak, up to 1, that a frame needs to be extrapolated

    # The window method
    max_components: int = 6  # the most clusters that BIC may choose, unless there are more faces
    start_spread: float = 40 * PIXEL  # widths: the standard deviation at which a cluster starts
    prior_spread: float = 30 * PIXEL  # widths: the standard deviation of its covariance prior
    prior_points: float = 5.0  # points that this prior counts as
    min_sound_rate: float = 0.2  # sound points per frame below which a window is silent
    min_relevance: float = 0.05  # floor, up to 1, on a point's weight from the other modality
    lip_precision: float = 30.0  # weight of a lip point, where a sound point's is about 1
    min_share_of_sound: float = 0.1  # share of a window's sound points that a speaker needs
    min_share_near_faces: float = 0.3  # and of those near any face


TUNING = Tuning()
