"""The front end: pictures and samples go in as they come, and chunks of observations come out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import binaural
from talkspot.audio.segments import find_segments
from talkspot.audio.signature import Signatures, find_signatures
from talkspot.audio.spectra import downmix, mel_powers
from talkspot.audio.speech import hear_speech
from talkspot.clock import SAMPLES_PER_FRAME, frames_in
from talkspot.errors import Unavailable
from talkspot.features.observations import Observations
from talkspot.media.picture import Picture
from talkspot.media.recording import Recording
from talkspot.media.samples import Samples
from talkspot.models import Networks
from talkspot.vision.eye import Eye
from talkspot.vision.sightings import Faces, Looks, Motion, Sightings

LONGEST_WAIT = frames_in(70)  # for a picture; the sound then goes on alone, and is not heaped up


@dataclass(frozen=True)
class Chunk:
    """What was seen in some frames, and their sound, not yet listened to."""

    frames: range
    sightings: Sightings
    samples: Array  # (C, len(frames) · SAMPLES_PER_FRAME)

    @classmethod
    def concatenate(cls, chunks: Sequence[Self]) -> Self:
        """Of chunks that follow each other."""
        seen = [chunk.sightings for chunk in chunks]
        sightings = Sightings(
            Faces.concatenate([part.faces for part in seen]),
            Looks.concatenate([part.looks for part in seen]),
            Motion.concatenate([part.motion for part in seen]),
            np.concatenate([part.cuts for part in seen]),
            {track: view for part in seen for track, view in part.portraits.items()},  # a later one is a better one
        )
        frames = range(chunks[0].frames.start, chunks[-1].frames.stop)
        return cls(frames, sightings, np.concatenate([chunk.samples for chunk in chunks], 1))

    def observe(self, recording: Recording, networks: Networks, pair: tuple[int, int]) -> Observations:
        mono = downmix(self.samples)
        mels, speech = mel_powers(mono), hear_speech(mono, networks)
        seen, first = self.sightings, self.frames.start
        try:
            signatures: Signatures | str = find_signatures(self.samples, 1 - speech.count[:, 0])
        except Unavailable as reason:
            signatures = str(reason)
        return Observations(
            size=(recording.width, recording.height),
            sightings=replace(
                seen,
                faces=replace(seen.faces, frame=seen.faces.frame - first),
                looks=replace(seen.looks, frame=seen.looks.frame - first),
                motion=replace(seen.motion, frame=seen.motion.frame - first),
                cuts=seen.cuts[seen.cuts > first] - first,
            ),
            samples=self.samples,
            mels=mels,
            count=speech.count,
            segments=find_segments(speech, mels, networks),
            signatures=signatures,
            binaural=binaural(self.samples[list(pair)]) if len(self.samples) > 1 else "the sound has one channel",
        )


class FeatureExtractor:
    """Holds the sightings and the sound from `first_frame` on, until they are taken."""

    def __init__(self, eye: Eye, channels: int, first_frame: int) -> None:
        self.eye, self.first_frame = eye, first_frame
        self.finished = False
        self._sound = [np.zeros((channels, 0), np.float32)]
        self.heard = first_frame * SAMPLES_PER_FRAME  # the next sample

    def feed(self, item: Picture | Samples) -> None:
        if isinstance(item, Picture):
            self.eye.see(item)
        else:
            self._sound.append(item.data)
            self.heard += item.data.shape[1]

    def finish(self) -> None:
        self.eye.finish()
        self.finished = True

    @property
    def ready(self) -> int:
        """The frame up to which a chunk can be taken."""
        heard = self.heard // SAMPLES_PER_FRAME
        return heard if self.finished else min(heard, max(self.eye.settled, heard - LONGEST_WAIT))

    def take(self, until: int) -> Chunk:
        frames, self.first_frame = range(self.first_frame, until), until
        samples, rest = np.split(np.concatenate(self._sound, 1), [len(frames) * SAMPLES_PER_FRAME], axis=1)
        self._sound = [rest.copy()]
        seen = self.eye.take(until)
        faces, looks, motion = seen.faces, seen.looks, seen.motion  # they may be too late for frames already taken
        seen = replace(
            seen,
            faces=faces[faces.frame >= frames.start],
            looks=looks[looks.frame >= frames.start],
            motion=motion[motion.frame >= frames.start],
        )
        return Chunk(frames, seen, samples.copy())  # a view would keep the rest in memory too
