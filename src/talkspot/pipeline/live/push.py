"""A live run on the caller's own frames and samples."""

import math
import time
import warnings
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, Self, Unpack

from talkspot.arrays import Array
from talkspot.clock import SAMPLE_RATE
from talkspot.errors import TalkspotError
from talkspot.media.damage import Warn
from talkspot.media.feed import NAME, Feed
from talkspot.media.picture import Picture
from talkspot.media.samples import Samples
from talkspot.pipeline.keywords import FeedOptions
from talkspot.pipeline.live.analysis import LAG, Analysis, Setup, position_of
from talkspot.pipeline.live.lines import Line
from talkspot.pipeline.live.pace import SKIP
from talkspot.pipeline.threads import single_threaded_libraries
from talkspot.progress import Progress, silent

LONGEST_ALONE = 60.0  # seconds of one kind that are held while the other has not come
MOST_WAITING = SKIP + 2  # seconds of the source that may wait for the analysis, which skips before that if it is late


class LiveFeed:
    """Give it frames and samples as they come. Each call returns the lines of `talkspot live` that are new.

    Timestamps are seconds on any one clock, and the lines' times count from the first, which is kept as `origin`.
    Call it from one thread at a time.

    Args:
        width: Of the frames, in pixels.
        height: Of the frames, in pixels.
        sample_rate: Of the samples, in Hz.
        channels: How many the samples have.
        output: A result folder to write on closing.
        order: Of the frames' colours.
        realtime: Whether the analysis runs on a thread of its own, so that calls return at once, and sheds work on
            falling behind. Pass False where the frames can wait, as from a file: then each call does its own work.
        lag: The seconds that each decision looks ahead, from 0 to 10.
        turns: Also give the events `turn_start` and `turn_end`.
        force: Write to `output` even if it holds another result, and keep no copy of that.
        progress: Called with the stage's name, how much of it is done, and its total, while networks are fetched.
        warn: Called with each warning, on the analysis's thread.
        **options: Those of `analyze` that suit a live run. `FeedOptions` explains each.
    """

    def __init__(
        self,
        width: int,
        height: int,
        sample_rate: int,
        channels: int,
        output: Path | str | None = None,
        *,
        order: Literal["bgr", "rgb"] = "bgr",
        realtime: bool = True,
        lag: float = LAG,
        turns: bool = False,
        force: bool = False,
        progress: Progress = silent,
        warn: Warn = warnings.warn,
        **options: Unpack[FeedOptions],
    ) -> None:
        self._feed = Feed(width, height, sample_rate, channels, order=order)
        setup = Setup(output, lag, turns, force, progress, warn, options)
        self._analysis = Analysis(setup, self._feed.recording, realtime)
        self._shown: float | None = None
        self._heard, self._reach, self._closed = 0.0, 0.0, False
        self._worker = ThreadPoolExecutor(1, "talkspot") if realtime else None
        self._waiting = deque[tuple[float, Future[list[Line]]]]()  # for each item, the source's time and its lines
        with ExitStack() as stack:
            stack.enter_context(single_threaded_libraries())
            if realtime:
                setup.warm_up()
            stack.callback(self._analysis.save)
            if self._worker:
                stack.callback(self._worker.shutdown, cancel_futures=True)
            self._ending = stack.pop_all()
        self._idle_since = time.monotonic()

    @property
    def origin(self) -> float | None:
        return self._feed.origin

    def picture(self, image: Array, timestamp: float) -> list[Line]:
        """`image` is uint8, (h, w, 3) or grey (h, w). Its buffer may be reused after the call."""
        picture = self._feed.picture(image, timestamp)
        if picture.time > self._heard + LONGEST_ALONE:
            raise TalkspotError(
                f"{NAME}: the frames are {LONGEST_ALONE:g} s ahead of the samples; give both as they come"
            )
        self._shown = picture.time
        return self._push([picture])

    def samples(self, data: Array, timestamp: float | None = None) -> list[Line]:
        """`data` is (n, channels) or (channels, n), or (n,) for mono: floats in -1..1, or signed integers.

        `timestamp` is that of the first sample. Without one, they follow the last samples given.
        """
        if self._shown is None and self._heard > LONGEST_ALONE:
            raise TalkspotError(
                f"{NAME}: {LONGEST_ALONE:g} s of samples have come, and no frame; give both as they come"
            )
        if blocks := self._feed.samples(data, timestamp):
            self._heard = blocks[-1].stop / SAMPLE_RATE
        return self._push(blocks)

    def close(self) -> list[Line]:
        """Wait for the last lines. It also writes the result folder, if one was asked for."""
        if self._closed:
            return []
        with self._ending:
            try:
                return self._push(self._feed.finish()) + self._collect(math.inf) + self._analysis.finish()
            finally:
                self._closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self.close()
        self._closed = True  # after an interruption, what has been decided is saved and no more is inferred
        self._ending.close()

    def _push(self, items: Sequence[Picture | Samples]) -> list[Line]:
        if self._closed:
            raise TalkspotError(f"{NAME}: is closed")
        if not self._worker:
            return [line for item in items for line in self._analyse(item)]
        self._reach = max([self._reach, *map(position_of, items)])
        self._waiting += [(self._reach, self._worker.submit(self._analyse, item)) for item in items]
        return self._collect(self._reach - MOST_WAITING)

    def _collect(self, due: float) -> list[Line]:
        """The lines that are ready. Items from before `due` are waited for, or a file would fill the memory."""
        lines: list[Line] = []
        while self._waiting and (self._waiting[0][1].done() or self._waiting[0][0] < due):
            lines += self._waiting.popleft()[1].result()
        return lines

    def _analyse(self, item: Picture | Samples) -> list[Line]:
        lines = [line for part in self._analysis.feed(item, time.monotonic() - self._idle_since) for line in part]
        self._idle_since = time.monotonic()
        return lines
