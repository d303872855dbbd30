"""Telling cuts and dissolves from flashes and fast movement."""

import itertools
import statistics
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from talkspot.media.picture import Picture
from talkspot.vision import camera
from talkspot.vision.tuning import TUNING


@dataclass(frozen=True)
class Step:
    picture: Picture
    change: camera.Change | None  # since the last step; None for the first picture and after a sudden change
    sudden: bool = False  # a cut, unless the tracker finds that a face carries on across it
    dissolved: bool = False  # a dissolve from one shot to another has just ended


class ShotDetector:
    """Passes pictures on at once, except after a sudden change: those wait until a flash can be told from a cut."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Picture, camera.Thumbnail]] = deque()
        self._passed: deque[camera.Thumbnail] = deque(maxlen=TUNING.dissolve_pictures)
        self._recent: deque[float] = deque([0.0], maxlen=5)
        self._dissolving = False

    def see(self, picture: Picture) -> Iterator[Step]:
        self._waiting.append((picture, camera.Thumbnail(picture)))
        return self.release(finished=False)

    def release(self, finished: bool) -> Iterator[Step]:
        while self._waiting:
            step = self._classify(self._passed[-1], finished) if self._passed else Step(self._waiting[0][0], None)
            if step is None:
                return
            self._passed.append(self._waiting.popleft()[1])
            yield replace(step, dissolved=True) if self._dissolve_ended() else step

    def _classify(self, last: camera.Thumbnail, finished: bool) -> Step | None:
        pictures, views = zip(*self._waiting, strict=True)
        change = camera.compare(last, views[0])
        if change.amount < TUNING.cut_change + TUNING.cut_ratio * statistics.median(self._recent):
            self._recent.append(change.amount)
            return Step(pictures[0], change)
        if not finished and pictures[-1].time - pictures[0].time < TUNING.flash_wait:
            return None

        for flashed in range(1, len(views)):
            back = camera.compare(last, views[flashed])
            if back.amount < change.amount / TUNING.flash_ratio:
                for _ in range(flashed):
                    self._waiting.popleft()
                return Step(pictures[flashed], back)

        following = [camera.compare(*pair).amount for pair in itertools.pairwise(views)]
        usual = max(statistics.median(self._recent), statistics.median(following or [0]))
        residual = camera.change_after_flow(last, views[0])
        self._recent.append(change.amount)
        if residual > TUNING.cut_change and (
            change.amount > TUNING.cut_ratio * usual or residual > TUNING.sure_cut_change
        ):
            return Step(pictures[0], None, sudden=True)
        return Step(pictures[0], change)

    def _dissolve_ended(self) -> bool:
        views, was_dissolving = self._passed, self._dissolving
        self._dissolving = len(views) == views.maxlen and camera.is_dissolve(
            views[0], views[len(views) // 2], views[-1]
        )
        ended = was_dissolving and not self._dissolving
        while ended and len(views) > 1:
            views.popleft()
        return ended
