"""Everything that inference reads about a chunk of T frames, which are numbered from 0."""

from dataclasses import dataclass

from talkspot.arrays import Array
from talkspot.audio.binaural import Binaural
from talkspot.audio.segments import Segments
from talkspot.audio.signature import Signatures
from talkspot.vision.sightings import Sightings


@dataclass(frozen=True)
class Observations:
    """A feature that the recording cannot give is None."""

    size: tuple[int, int]  # the picture's width and height; (1, 1) where there is none
    sightings: Sightings
    samples: Array  # (C, T · SAMPLES_PER_FRAME)
    mels: Array  # (T, SLICES_PER_FRAME, MEL_BANDS) powers
    count: Array  # (T, 3) P(nobody speaks), P(one does), P(more do)
    segments: Segments
    signatures: Signatures | None  # needs channels that differ
    binaural: Binaural | None  # needs two channels

    def __len__(self) -> int:
        return len(self.count)

    @property
    def has_picture(self) -> bool:
        return self.size != (1, 1)

    @property
    def speech(self) -> Array:
        """(T,) P(anyone speaks)"""
        return 1 - self.count[:, 0]
