"""Some frames of a recording, and the features of their sound."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import binaural
from talkspot.audio.segments import find_segments
from talkspot.audio.signature import find_signatures
from talkspot.audio.spectra import downmix, levelled, mel_powers
from talkspot.audio.speech import detect_speech
from talkspot.errors import Unavailable
from talkspot.features.observations import Observations
from talkspot.media.recording import Recording
from talkspot.models import Networks
from talkspot.vision.sightings import Faces, Looks, Motion, Sightings


@dataclass(frozen=True)
class Chunk:
    """What was seen in some frames, and their samples."""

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
        """Run the sound's networks. `pair` names the two channels that give direction."""
        mono = levelled(downmix(self.samples))
        mels, speech = mel_powers(mono), detect_speech(mono, networks)
        seen = self.sightings.within(self.frames, origin=self.frames.start)
        seen = replace(seen, cuts=seen.cuts[seen.cuts > 0])
        signatures = None
        with suppress(Unavailable):
            signatures = find_signatures(self.samples, 1 - speech.count[:, 0])
        return Observations(
            size=(recording.width, recording.height) if recording.has_picture else (1, 1),  # no face is measured by it
            sightings=seen,
            samples=self.samples,
            mels=mels,
            count=speech.count,
            segments=find_segments(speech, mels, seen.cuts, networks),
            signatures=signatures,
            binaural=binaural(self.samples[list(pair)]) if len(self.samples) > 1 else None,
        )
