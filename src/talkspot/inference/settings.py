"""The choices that change what is inferred."""

from dataclasses import dataclass

from talkspot.errors import TalkspotError
from talkspot.lens import USUAL_FOV
from talkspot.localisation import SoundMap
from talkspot.localisation.rig import Rig
from talkspot.localisation.windows import WindowSettings

MOST_PEOPLE = 300  # as many as the gallery remembers
OFF_BY_DEFAULT = frozenset({"spectrogram"})


@dataclass(frozen=True)
class Settings:
    off: frozenset[str] = OFF_BY_DEFAULT
    people: int | None = None
    sound_map: SoundMap | None = None  # a rig's calibration, in place of the video's own
    windows: WindowSettings | None = None  # the first paper's method has the last word
    fov: float = USUAL_FOV  # the camera's horizontal field of view, degrees
    sweeps: int = 4  # of EM, at most, after each group of cues has joined
    whole: bool = True  # the chunk ends the recording, so everyone whom `people` counts has taken part by now
    # For live windows, which are too short to speak for themselves.
    may_calibrate: bool = True  # the sound to the picture, from this chunk
    may_merge: bool = True  # two people from earlier
    against_new_voices: float = 0.0  # nats
    rig: Rig | None = None  # by which a segment's direction counts against a face

    def __post_init__(self) -> None:
        if "faces" in self.off:
            raise TalkspotError("the faces cue cannot be left out: it is what says who is in the picture")
        if self.windows and "binaural" in self.off:
            raise TalkspotError("the window method cannot do without the binaural cue: it clusters its points")
        if self.people is not None and not 1 <= self.people <= MOST_PEOPLE:
            raise TalkspotError(f"the number of people must be from 1 to {MOST_PEOPLE}, not {self.people}")
