"""From two channels to positions in the picture: by a video's own evidence, or by a rig's calibration."""

from talkspot.localisation.self_calibration import self_calibrate
from talkspot.localisation.sound_map import SoundMap

__all__ = ["SoundMap", "self_calibrate"]
