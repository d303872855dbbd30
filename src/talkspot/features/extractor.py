"""The front end: pictures and samples go in as they come, and chunks come out."""

import sys
from copy import copy

import numpy as np

from talkspot.clock import SAMPLE_RATE, SAMPLES_PER_FRAME
from talkspot.features.chunk import Chunk
from talkspot.features.tuning import TUNING
from talkspot.media.picture import Picture
from talkspot.media.recording import Recording
from talkspot.media.samples import Samples
from talkspot.models import Networks
from talkspot.vision.eye import Eye


class NoEye(Eye):
    """For a recording with no picture: nothing is waited for, and no network is asked for."""

    @property
    def settled(self) -> int:
        return sys.maxsize


def eye_for(recording: Recording, networks: Networks, first_frame: int) -> Eye:
    return (Eye if recording.has_picture else NoEye)(networks, first_frame)


class FeatureExtractor:
    """Holds the sightings and the sound from `first_frame` on, until they are taken."""

    def __init__(self, eye: Eye, channels: int, first_frame: int) -> None:
        self.eye, self.first_frame = eye, first_frame
        self.finished = False
        self._sound = [np.zeros((channels, 0), np.float32)]
        self.heard = first_frame * SAMPLES_PER_FRAME  # the next sample
        self.shown = -1.0  # the time of the last picture

    def feed(self, item: Picture | Samples) -> None:
        """Whatever it has had before is passed over."""
        if isinstance(item, Samples):
            if item.stop > self.heard:
                self._sound.append(item.data[:, self.heard - item.start :])
                self.heard = item.stop
        elif item.time > self.shown:
            self.shown = item.time
            self.eye.see(item)

    def hold(self, picture: Picture, wait: float, step: float) -> None:
        """If the sound is `wait` seconds ahead of the pictures, the last one stays for `step` more, as in a player."""
        if self.heard / SAMPLE_RATE > self.shown + wait:
            held = copy(picture)
            held.time = self.shown + step
            self.feed(held)

    def finish(self) -> None:
        self.eye.finish()
        self.finished = True

    @property
    def ready(self) -> int:
        """The frame up to which a chunk can be taken."""
        heard = self.heard // SAMPLES_PER_FRAME
        return heard if self.finished else min(heard, max(self.eye.settled, heard - TUNING.max_picture_wait))

    def take(self, until: int) -> Chunk:
        frames, self.first_frame = range(self.first_frame, until), until
        samples, rest = np.split(np.concatenate(self._sound, 1), [len(frames) * SAMPLES_PER_FRAME], axis=1)
        self._sound = [rest.copy()]
        seen = self.eye.take(until).within(frames)  # rows may come too late for frames already taken
        return Chunk(frames, seen, samples.copy())  # a view would keep the rest in memory too
