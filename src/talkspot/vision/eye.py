"""The streaming front end for pictures: the same for offline, long and live runs."""

from collections.abc import Iterable

import numpy as np

from talkspot.clock import FRAME_RATE
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision import camera
from talkspot.vision.detector import MAX_FACES
from talkspot.vision.resampler import FrameResampler
from talkspot.vision.shots import Shots, Step
from talkspot.vision.sightings import Sightings
from talkspot.vision.tracking.tracker import Tracker

_SHORTEST_INTERVAL = 0.028  # seconds: pictures beyond about 30 a second add nothing
_LONGEST_INTERVAL = 1.1  # that the last picture is taken to stay
_HURRIED_INTERVAL, _HURRIED_PATIENCE = 0.06, 3.0


class Eye:
    """Takes pictures in order of time, and hands over what it saw on the frame grid.

    An eye can start at any frame. Its track numbers then differ from those of any eye that stopped at that frame.
    """

    def __init__(self, networks: Networks, first_frame: int = 0) -> None:
        self.hurry = False  # set it to shed work: fewer pictures, and rarer runs of the networks
        self._resampler = FrameResampler(first_frame)
        self._shots = Shots()
        self._tracker = Tracker(networks, self._resampler, first_number=2 * MAX_FACES * first_frame)
        self._accepted = self._offered = -np.inf
        self._interval = 1 / FRAME_RATE

    @property
    def settled(self) -> int:
        """The frame before which nothing will change."""
        return self._resampler.settled

    def see(self, picture: Picture) -> None:
        if 0 < picture.time - self._offered < _LONGEST_INTERVAL:
            self._interval = picture.time - self._offered
        self._offered = max(self._offered, picture.time)
        if picture.time - self._accepted > (_HURRIED_INTERVAL if self.hurry else _SHORTEST_INTERVAL):
            self._accepted = picture.time
            self._look(self._shots.see(picture))

    def finish(self) -> None:
        """There are no more pictures."""
        self._look(self._shots.release(finished=True))
        if np.isfinite(self._offered):
            self._resampler.finish(self._offered + self._interval)

    def take(self, until: int) -> Sightings:
        """Hand over, and forget, every row before a frame."""
        return self._resampler.take(until)

    def _look(self, steps: Iterable[Step]) -> None:
        for step in steps:
            cut = self._tracker.follow(step)
            moving = camera.moving_points(step.change, step.picture) if step.change else np.empty((0, 2))
            self._tracker.notice(moving)
            self._tracker.check(step.picture, _HURRIED_PATIENCE if self.hurry else 1.0)
            self._resampler.close(step.picture.time, moving, cut)
