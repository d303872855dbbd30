"""The runs of a result in which one visible person speaks alone, and how well their lips fit the sound."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from talkspot.arrays import Array, runs
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.pipeline.clips.tuning import TUNING
from talkspot.result import Person, Result


@dataclass(frozen=True)
class Solo:
    person: Person
    frames: range  # on the picture's clock
    offset: float  # seconds by which its sound comes later

    @property
    def heard(self) -> range:
        """The same frames on the sound's clock, which is that of turns, words and evidence."""
        return range(self.frames.start + frames_in(self.offset), self.frames.stop + frames_in(self.offset))

    @property
    def boxes(self) -> Array:
        return self.person.spread(self.person.box, self.frames, np.nan).astype(float)

    @property
    def sync(self) -> float | None:
        """From 0 to 1, that these lips make this sound. None where the analysis did not compare the two."""
        evidence = self.person.evidence.get("synchrony")
        return None if evidence is None else confidence(self.person.spread(evidence, self.heard, 0))


def solos(result: Result) -> list[Solo]:
    """In order of time. No two share a frame."""
    offset, frames = result.sound_offset or 0.0, result.frames
    heard = range(frames.start + frames_in(offset), frames.stop + frames_in(offset))
    speaks = [person.spread(person.speaks, heard, 0) > 0 for person in result.people]
    alone = np.sum(speaks, axis=0) == 1
    # A cut is known only to the nearest frame, so the frames on both sides of it are left out.
    clear = ~np.isin(frames, [cut + side for cut in result.cuts for side in (-1, 0)])
    found = [
        Solo(person, frames[start:stop], offset)
        for person, own in zip(result.people, speaks, strict=True)
        for start, stop in runs(own & alone & clear & (person.spread(person.seen, frames, 0) > 0)).tolist()
    ]
    return sorted(found, key=lambda solo: solo.frames.start)


def score(evidence: Array) -> float:
    """Of (T,) evidence from synchrony. Its chance part grows as the root of the length, so that is divided out."""
    return float(evidence.sum() / np.sqrt(len(evidence) / FRAME_RATE))


def confidence(evidence: Array) -> float:
    return round(float(expit(TUNING.sync_gain * score(evidence) + TUNING.sync_bias)), 3)
