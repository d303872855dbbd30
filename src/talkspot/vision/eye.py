"""The streaming front end for pictures: the same for offline, long and live runs."""

from collections.abc import Iterable

import numpy as np

from talkspot.clock import FRAME_RATE
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision import camera
from talkspot.vision.detector import MAX_FACES
from talkspot.vision.resampler import FrameResampler
from talkspot.vision.shots import ShotDetector, Step
from talkspot.vision.sightings import Sightings
from talkspot.vision.tracking.tracker import Tracker
from talkspot.vision.tuning import TUNING


class Eye:
    """Takes pictures in order of time, and gives faces, cuts and motion on the frame grid.

    It can start at any `first_frame`. Its track numbers then differ from those of any eye that stopped at that frame.
    """

    def __init__(self, networks: Networks, first_frame: int = 0) -> None:
        self.hurry = False  # set it to shed work: fewer pictures, and rarer runs of the networks
        self._resampler = FrameResampler(first_frame)
        self._shots = ShotDetector()
        self._tracker = Tracker(networks, self._resampler, first_number=2 * MAX_FACES * first_frame)
        self._accepted = self._offered = -np.inf
        self._interval = 1 / FRAME_RATE

    @property
    def settled(self) -> int:
        """The frame before which nothing will change."""
        return self._resampler.settled

    def see(self, picture: Picture) -> None:
        """Analyse the next picture."""
        if 0 < picture.time - self._offered < TUNING.max_last_picture:
            self._interval = picture.time - self._offered
        self._offered = max(self._offered, picture.time)
        if picture.time - self._accepted > (TUNING.hurried_interval if self.hurry else TUNING.min_interval):
            self._accepted = picture.time
            self._process(self._shots.see(picture))

    def finish(self) -> None:
        """There are no more pictures."""
        self._process(self._shots.release(finished=True))
        if np.isfinite(self._offered):
            self._resampler.finish(self._offered + self._interval)

    def take(self, until: int) -> Sightings:
        """Remove and return every row before the frame `until`."""
        return self._resampler.take(until)

    def _process(self, steps: Iterable[Step]) -> None:
        for step in steps:
            cut = self._tracker.follow(step)
            moving = camera.moving_points(step.change, step.picture) if step.change else np.empty((0, 2))
            self._tracker.note_motion(moving)
            self._tracker.check(step.picture, TUNING.hurried_slowdown if self.hurry else 1.0)
            self._resampler.close(step.picture.time, moving, cut)
