"""The tuned numbers of the statistical models."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    covariance_prior_count: float = 5  # ν₀: observations that a learned covariance's default counts as

    # GLLiM
    gllim_iterations: int = 2  # EM steps; more only make the pieces' borders sharper, or the pieces all alike
    gllim_min_rows: float = 1  # summed responsibility below which a piece is dropped
    gllim_ridge: float = 0.01  # weight of the penalty on each affine map, in rows
    gllim_temper: float = 0.5  # independent features that all of a row's count as in the E step

    # Multichannel NMF
    nmf_components: int = 24  # spectra for each source
    nmf_noise_quantile: float = 0.1  # quantile of each bin's power over time at which the noise starts
    nmf_solo_exponent: float = 20  # power of a source's share of a frame that weights the frame at the start
    nmf_spectrum_blend: float = 0.3  # share of a source's mean spectrum added to each starting spectrum
    nmf_place_range: float = 6  # frames within which a source's other places weigh in the starting Φ of one
    nmf_damping: float = 60  # frames of weight on the old Φ in a step, so that a brief place does not fit overlap
    nmf_prior_weight: float = 0.3  # weight of the product ωξ against one bin's own evidence, in `refine_powers`


TUNING = Tuning()
