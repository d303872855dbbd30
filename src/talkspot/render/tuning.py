"""The tuned numbers of reframing."""

from dataclasses import dataclass

from talkspot.clock import frames_in


@dataclass(frozen=True)
class Tuning:
    # Where to point the camera
    face_height: float = 0.36  # share of the output's short side, which shows head and shoulders
    face_place: tuple[float, float] = (0.5, 0.42)  # the face's centre, in shares of the crop's width and height
    max_zoom: float = 2.5  # output pixels to a source pixel; any more and the picture turns soft
    soft_zoom: float = 1.5  # the same, from which the encoder need not look for fine detail
    margin: float = 0.15  # face sizes kept clear on each side, where there is room
    reuse_offset: float = 1 / 6  # crop sizes from the ideal framing within which an earlier crop is used again
    min_hold: int = frames_in(3.0)  # frames; a face that leaves a still crop sooner is followed
    ease: int = frames_in(0.7)  # frames: half the length of a camera move
    jump: float = 0.75  # face sizes moved in one frame that get a cut in place of a pan

    # Tiles
    tile_contrast: float = 6.0  # levels of 255 across a tile's edge
    tile_line: float = 0.75  # share of each side on which that edge must show
    min_tile: float = 1.2  # face sizes, each way
    max_tile_zoom: float = 5.0  # a tile that would need more to fill its pane gets black bars


TUNING = Tuning()
