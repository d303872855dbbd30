"""The tuned numbers of editing."""

from dataclasses import dataclass

from talkspot.clock import frames_in


@dataclass(frozen=True)
class Tuning:
    # One person's turns
    handle: int = frames_in(0.08)  # frames kept on each side of a turn, so that no word is clipped
    min_pause: int = frames_in(0.6)  # frames; a shorter pause does not end a turn

    # The shot plan. Costs are whole numbers for each frame, so that ties are exact.
    min_take: int = frames_in(2.0) + 1  # frames between two cuts; still 2 s once rounded to the video's own frames
    cut_lead: int = frames_in(0.12)  # frames by which a cut comes before the first word
    missed: int = 100  # a speaker is not in the picture
    cut: int = missed * frames_in(0.3)  # once for each cut
    close_cut: int = cut // 2  # the same among close-ups alone, where no wider view can show a short reply
    stacked: int = 40  # two panes, where one face would be larger
    wide: int = 25  # the wide shot, likewise
    absent: int = 10  # the person shown has left the picture
    min_absence: int = frames_in(1.0)  # frames; a face that is hidden for less counts as in view

    # Bringing a camera into step
    excerpt: float = 30.0  # seconds of sound that are looked for at a time
    excerpts: int = 12
    min_match: float = 6.0  # standard deviations by which the correlation must stand out from chance
    max_drift: float = 3e-4  # seconds a second between two devices' clocks
    tolerance: float = 0.04  # seconds by which two excerpts may disagree besides
    piece: float = 2.0  # seconds in which the sounds are then checked to agree
    min_piece_match: float = 2.5  # standard deviations
    enough: float = 60.0  # seconds of agreement, or half of a shorter recording


TUNING = Tuning()
