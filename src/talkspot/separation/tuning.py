"""The tuned numbers of source separation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """A frame is one spectrum. An activity is a person's starting level in a frame, where 1 is inside a turn."""

    hop_ms: int = 128  # ms between frames; a frame is twice that, which holds most of a room's echo
    modelled_bins: int = 2049  # bins that the model is fitted to: up to about 8 kHz
    block_frames: int = 256  # frames given out after each fit: 33 s
    look_ahead: int = 64  # further frames in that fit: 8 s
    remembered: int = 32  # frames of each person speaking alone that are carried into later blocks
    max_channels: int = 6  # principal channels modelled; the cost grows with their cube
    min_channel_power: float = 1e-4  # share of the strongest principal channel's power that another needs

    # Turns are inexact and miss overlap, so a person is also modelled near their turns, at a lower activity.
    inside: float = 0.04  # s from a turn that count as inside it
    edge: float = 0.2  # s from a turn within which the person is always modelled
    edge_activity: float = 0.3  # activity there
    search: float = 2.0  # s from a turn within which missed overlap is searched for
    search_activity: float = 0.03  # activity during that search
    overlap_gap: float = 0.33  # s from a turn within which such overlap must begin or end
    overlap_activity: float = 0.5  # activity in the overlap found
    overlap_evidence: float = 0.075  # nats per bin, averaged over three frames, that show overlap
    max_frame_evidence: float = 0.2  # nats per bin that one frame may add, so that one alone is never enough

    search_iterations: int = 6  # iterations of the fit that searches for overlap
    fit_iterations: int = 10  # iterations of the main fit
    refine_iterations: int = 5  # iterations in which each bin's power is then refined

    move_distance: float = 0.04  # picture widths, a few degrees, that a mouth moves to be in a new place
    min_stay: int = 12  # video frames: the least that a place is learnt from


TUNING = Tuning()
