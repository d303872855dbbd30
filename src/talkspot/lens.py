"""A pinhole camera: from x in the picture to a bearing, in degrees right of the camera's axis, and back."""

import numpy as np

from talkspot.arrays import Array

USUAL_FOV = 75.0  # degrees; taken where none is given, to place a sound beyond the picture's edge


def bearing_of(x: Array, fov: float) -> Array:
    """`x` is in picture widths, and `fov` is the horizontal field of view in degrees."""
    return np.degrees(np.arctan((2 * x - 1) * np.tan(np.radians(fov) / 2)))


def x_of(bearing: Array, fov: float) -> Array:
    """In picture widths."""
    return (1 + np.tan(np.radians(bearing)) / np.tan(np.radians(fov) / 2)) / 2


def written_bearing(mouth_x: Array, width: int, fov: float) -> Array:
    """To a tenth of a degree. The pixels are rounded as in frames.csv, so that loading changes nothing."""
    return bearing_of(mouth_x.astype(float).round(1) / width, fov).round(1) + 0.0  # and never −0


def check_fov(fov: float) -> None:
    if not 0 < fov < 180:
        raise ValueError(f"the field of view must be more than 0 and less than 180 degrees, not {fov:g}")
