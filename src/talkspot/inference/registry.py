"""Everyone met so far in a recording. It is all that one chunk hands to the next."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.identity import NOBODY, Gallery
from talkspot.inference.settings import Settings
from talkspot.inference.statistics import PriorStatistics, Statistics, combined
from talkspot.localisation import SoundMap
from talkspot.vision.sightings import Sightings

MOST_VOICES = 100  # beyond that the longest silent are forgotten, and return as new people
MOST_RECALLED = 16  # of those who are not on screen, how many are considered as speakers


@dataclass
class SpeakerRegistry:
    """A person's key is their number in the gallery, or negative for someone who has only been heard."""

    gallery: Gallery = field(default_factory=Gallery)
    knowledge: dict[int, Statistics] = field(default_factory=dict)  # of those who have spoken, the latest last
    merged: dict[int, int] = field(default_factory=dict)  # keys that turned out to be someone else's
    last_unseen: int = 0
    offset_evidence: Array | None = None  # for the delay between sound and picture
    sound_map: SoundMap | None = None

    @classmethod
    def empty(cls, settings: Settings, given_faces: bool = False) -> Self:
        return cls(Gallery(trusting=given_faces, recognising="appearance" not in settings.off))

    def __len__(self) -> int:
        return self.gallery.count - self.last_unseen - len(self.merged)

    def identify(self, sightings: Sightings) -> Sightings:
        return named(sightings, self.gallery.identify(sightings))

    def resolve(self, key: int) -> int:
        while key in self.merged:
            key = self.merged[key]
        return key

    def recalled(self, on_screen: list[int]) -> list[int]:
        return [key for key in reversed(self.knowledge) if key not in on_screen][:MOST_RECALLED]

    def memory(self, keys: list[int], strangers: int = 0) -> PriorStatistics:
        return PriorStatistics([self.knowledge.get(key, {}) for key in keys] + [{}] * strangers)

    def new_voice(self) -> int:
        self.last_unseen -= 1
        return self.last_unseen

    def likeness(self, keys: list[int]) -> Array:
        """(N, N) log odds from sight that two are one: −∞ if seen together, 0 if either was never seen."""
        seen = np.array(keys) >= 0
        likeness = np.zeros((len(keys), len(keys)))
        numbers = np.array(keys, int)[seen]
        likeness[np.ix_(seen, seen)] = self.gallery.likeness(numbers.tolist())
        np.fill_diagonal(likeness, -np.inf)
        return likeness

    def merge(self, first: int, second: int) -> None:
        keep, drop = sorted((first, second), key=lambda key: (key < 0, abs(key)))
        if drop >= 0:
            self.gallery.merge(keep, drop)
        self.merged[drop] = keep
        if drop in self.knowledge:
            self.add(keep, self.knowledge.pop(drop))

    def add(self, key: int, knowledge: Statistics) -> None:
        self.knowledge[key] = combined(self.knowledge.pop(key, {}), knowledge)
        if len(self.knowledge) > MOST_VOICES:
            del self.knowledge[next(iter(self.knowledge))]


def named(sightings: Sightings, keys: dict[int, int]) -> Sightings:
    """The same, with each person's key in place of their tracks, and without the faces that are nobody's."""
    tracks, track_of_row = np.unique(sightings.faces.track, return_inverse=True)
    faces = replace(sightings.faces, track=np.array([keys[track] for track in tracks], int)[track_of_row])
    views = sorted(sightings.portraits.items(), key=lambda item: item[1].quality)
    portraits = {keys[track]: view for track, view in views if keys[track] != NOBODY}
    return replace(sightings, faces=faces[faces.track != NOBODY], portraits=portraits)
