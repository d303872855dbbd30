"""Everyone met so far in a recording. It is all that one chunk hands to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from talkspot.features.synchrony import Lags
from talkspot.inference.identity import Gallery
from talkspot.inference.settings import Settings
from talkspot.inference.statistics import PriorStatistics, Statistics, combined
from talkspot.localisation import SoundMap
from talkspot.localisation.rig import Rig

MOST_VOICES = 100  # beyond that the longest silent are forgotten, and return as new people
MOST_RECALLED = 16  # of the latest speakers, how many are considered whether or not their face shows


@dataclass
class SpeakerRegistry:
    """A person's key is a number from the gallery, whether or not they were ever seen."""

    gallery: Gallery = field(default_factory=Gallery)
    voices: dict[int, Statistics] = field(default_factory=dict)  # of those who have spoken, the latest last
    merged: dict[int, int] = field(default_factory=dict)  # keys that turned out to be someone else's
    frames: int = 0  # that have been analysed
    lags: Lags | None = None
    sound_map: SoundMap | None = None
    rig: Rig | None = None

    @classmethod
    def empty(cls, settings: Settings, given_faces: bool = False) -> Self:
        return cls(Gallery(trusting=given_faces, recognising="appearance" not in settings.off))

    def __len__(self) -> int:
        return len(self.keys())

    def keys(self) -> set[int]:
        return self.gallery.faces.keys() | self.voices.keys()

    def copy(self) -> Self:
        gallery = replace(self.gallery, faces=dict(self.gallery.faces), tracks=dict(self.gallery.tracks))
        return replace(self, gallery=gallery, voices=dict(self.voices), merged=dict(self.merged))

    def resolve(self, key: int) -> int:
        while key in self.merged:
            key = self.merged[key]
        return key

    def recalled(self) -> list[int]:
        return list(self.voices)[-MOST_RECALLED:]

    def statistics(self, people: Sequence[Sequence[int]]) -> PriorStatistics:
        """For each person, what is known under all of their keys."""
        return PriorStatistics([combined(*(self.voices.get(key, {}) for key in keys)) for keys in people])

    def enrol(self, keys: Sequence[int]) -> int:
        """The one key of a person who had these: a new one if they had none."""
        keep, *others = sorted(keys) or [self.gallery.new_number()]
        for drop in others:
            self.merge(keep, drop)
        return keep

    def merge(self, keep: int, drop: int) -> None:
        self.gallery.merge(keep, drop)
        self.merged[drop] = keep
        if drop in self.voices:
            self.add(keep, self.voices.pop(drop))

    def add(self, key: int, statistics: Statistics, kept: float = 1.0) -> None:
        """Add to what is known of a voice, of which the share `kept` stays."""
        earlier = {name: kept * sums for name, sums in self.voices.pop(key, {}).items()}
        self.voices[key] = combined(earlier, statistics)
        if len(self.voices) > MOST_VOICES:
            del self.voices[next(iter(self.voices))]
