"""The tuned numbers of reframing."""

from dataclasses import dataclass

from talkspot.clock import frames_in


@dataclass(frozen=True)
class Tuning:
    # Whom to show
    min_pause: int = frames_in(0.6)  # frames; a shorter pause does not end a turn
    min_turn: int = frames_in(1.0)  # frames; a shorter remark gets no cut
    min_overlap: int = frames_in(1.2)  # frames; during a shorter overlap the picture stays with the first speaker
    min_take: int = frames_in(0.6)  # frames between two cuts
    cut_lead: int = frames_in(0.12)  # frames by which a cut comes before the first word
    min_absence: int = frames_in(1.0)  # frames; a face that is hidden for less counts as in view

    # Where to point the camera
    face_height: float = 0.36  # share of the output's short side, which shows head and shoulders
    face_place: tuple[float, float] = (0.5, 0.42)  # the face's centre, in shares of the crop's width and height
    max_zoom: float = 2.5  # output pixels to a source pixel; any more and the picture turns soft
    margin: float = 0.15  # face sizes kept clear on each side, where there is room
    reuse_offset: float = 1 / 6  # crop sizes from the ideal framing within which an earlier crop is used again
    min_hold: int = frames_in(3.0)  # frames; a face that leaves a still crop sooner is followed
    ease: int = frames_in(0.7)  # frames: half the length of a camera move
    jump: float = 0.75  # face sizes moved in one frame that get a cut in place of a pan


TUNING = Tuning()
