"""A live run: pictures and samples go in one by one, and lines come out as they are decided."""

import secrets
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from talkspot import demo
from talkspot.clock import FRAME_RATE, SAMPLE_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.features.extractor import FeatureExtractor, eye_for
from talkspot.inference.infer import infer
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import Settings
from talkspot.media.damage import Warn
from talkspot.media.decode import decode
from talkspot.media.picture import Picture
from talkspot.media.probe import probe
from talkspot.media.recording import Recording
from talkspot.media.samples import Samples
from talkspot.pipeline.builder import ResultBuilder
from talkspot.pipeline.keywords import FeedOptions, LiveOptions
from talkspot.pipeline.live.lines import Line, Wanted, event
from talkspot.pipeline.live.pace import Load, Pace
from talkspot.pipeline.live.signals import uninterrupted
from talkspot.pipeline.live.windows import Windows
from talkspot.pipeline.options import Options
from talkspot.pipeline.save import save
from talkspot.progress import Progress
from talkspot.result import Result
from talkspot.result.earlier import Earlier
from talkspot.result.folder import check_destination
from talkspot.vision.eye import Eye

LAG, LONGEST_LAG = 0.36, 10.0  # seconds
HOP, REVIEW_HOP = 6, 60  # frames from one window to the next, short and long
HURRIED = 4  # while work is shed, windows are this many times further apart
FROZEN = 3.0  # seconds by which the sound may run ahead before the last picture is taken to stay
MOST_WARNINGS = 100  # the latest are kept
SKIPPING_STEP = 1.0  # seconds between the pictures that are still tracked while frames are skipped


def position_of(item: Picture | Samples) -> float:
    """The time in the source up to which it reaches."""
    return item.time if isinstance(item, Picture) else item.stop / SAMPLE_RATE


class Setup:
    """All that can be checked and loaded before a source is opened."""

    def __init__(
        self,
        output: Path | str | None,
        lag: float,
        turns: bool,
        force: bool,
        progress: Progress,
        warn: Warn,
        options: FeedOptions,
    ) -> None:
        known = LiveOptions.__annotations__
        for name in options.keys() - known.keys():
            raise TalkspotError(f"a live run has no option {name!r}; there are lag, turns, {', '.join(known)}")
        if not 0 <= lag <= LONGEST_LAG:
            raise TalkspotError(f"the lag must be from 0 to {LONGEST_LAG:g} seconds, not {lag:g}")
        self.options, self.output, self.lag, self._warn = Options(**options), output, frames_in(lag), warn
        self.turns, self.force = turns, force
        self.networks = self.options.networks(progress)
        self.builder = None if output is None else ResultBuilder()
        self.warnings = deque[str](maxlen=MOST_WARNINGS)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self._warn(message)

    def warm_up(self) -> None:
        """Load every network and compile every kernel, before a live source starts to send."""
        recording, first = probe(demo.VIDEO), frames_in(11)
        extractor = FeatureExtractor(Eye(self.networks, first), recording.channels, first)
        extractor.eye.hurry = True
        for item in decode(recording, start=11, end=15):  # two people speak
            extractor.feed(item)
        observations = extractor.take(extractor.ready).observe(recording, self.networks, (0, 1))
        infer(observations, SpeakerRegistry(), Settings(self.options.settings(recording).off))


class Analysis:
    """With `realtime`, work is shed when the analysis falls behind the source."""

    def __init__(self, setup: Setup, recording: Recording, realtime: bool) -> None:
        if not recording.fingerprint:  # no two runs on a stream are the same recording
            recording = replace(recording, fingerprint=f"stream-{secrets.token_hex(12)}")
        if setup.output is not None:
            check_destination(Path(setup.output), recording, setup.options.files, force=setup.force)
        self._setup, self._recording, self._pace = setup, recording, Pace() if realtime else None
        self._extractor = FeatureExtractor(eye_for(recording, setup.networks, 0), recording.channels, 0)
        self._windows = Windows(
            lambda chunk: chunk.observe(recording, setup.networks, setup.options.channels),
            setup.options.settings(recording),
            Wanted((recording.width, recording.height), setup.options.fov, setup.turns),
            setup.builder,
        )
        self._load = Load.FULL
        self._picture: Picture | None = None  # the last one looked at
        self._finished = False

    def feed(self, item: Picture | Samples, waited: float) -> Iterator[list[Line]]:
        """`waited` is how many seconds were spent waiting for the item. Each list is worth sending at once."""
        if self._pace and (load := self._pace.arrived(position_of(item), time.monotonic(), waited)) != self._load:
            yield self._shed(load)
        self._extract(item)
        extractor, windows = self._extractor, self._windows
        if self._load == Load.SKIPPING:
            if extractor.ready > extractor.first_frame:
                extractor.take(extractor.ready)
            return

        slower = HURRIED if self._load else 1
        yield self._review(slower * REVIEW_HOP)
        while extractor.ready >= extractor.first_frame + slower * HOP:
            yield self._review(slower * REVIEW_HOP)
            windows.add(extractor.take(extractor.first_frame + slower * HOP))
            yield windows.decide(extractor.first_frame - self._setup.lag)

    def finish(self) -> list[Line]:
        """Decide the last frames without their lag, since the source has ended."""
        extractor, windows = self._extractor, self._windows
        extractor.finish()
        self._finished = True
        if self._load == Load.SKIPPING:
            extractor.take(max(extractor.ready, extractor.first_frame))
            return self._shed(Load.HURRIED)
        if extractor.ready > extractor.first_frame:
            windows.add(extractor.take(extractor.ready))
        lines = windows.decide(extractor.first_frame)
        return lines + windows.lines.end_turns(windows.decided) + windows.review(last=True)

    def save(self) -> None:
        """Write what has been decided so far, if a folder was asked for."""
        setup, lines = self._setup, self._windows.lines
        if setup.builder and setup.output is not None:
            settings = setup.options.described() | {"lag": setup.lag / FRAME_RATE}
            with uninterrupted():
                result = setup.builder.result(self._recording, settings, setup.warnings, lines.resolve, lines.ids)
                if self._would_shorten(Earlier(Path(setup.output)).outline, result):
                    setup.warn(f"{setup.output}: keeps its result, since this run stopped short; --force replaces it")
                    return
                for message in save(result, setup.output, force=setup.force).warnings[len(result.warnings) :]:
                    setup.warn(message)

    def _would_shorten(self, earlier: Result | None, result: Result) -> bool:
        """Whether a run on a file was cut off before it got as far as the result that it would replace."""
        if self._finished or self._setup.force or earlier is None:
            return False
        return earlier.source.fingerprint == result.source.fingerprint and earlier.frames.stop > result.frames.stop

    def _review(self, hop: int) -> list[Line]:
        """Infer over the long window if that is due. It runs one item late, so as not to delay a decision's lines."""
        return self._windows.review() if self._extractor.first_frame >= self._windows.reviewed + hop else []

    def _extract(self, item: Picture | Samples) -> None:
        step = SKIPPING_STEP if self._load == Load.SKIPPING else 0
        if isinstance(item, Samples):
            self._extractor.feed(item)
            if self._picture:
                step = max(step, HOP / FRAME_RATE)
                self._extractor.hold(self._picture, FROZEN + step, step)
        elif item.time > self._extractor.shown + step or not self._picture:
            self._extractor.feed(item)
            self._picture = item

    def _shed(self, load: Load) -> list[Line]:
        before, self._load, self._extractor.eye.hurry = self._load, load, load > Load.FULL
        name, start, now = self._recording.path.name, self._windows.decided, self._extractor.first_frame
        if before == Load.SKIPPING:
            merges = self._windows.skip(now)
            self._setup.warn(
                f"{name}: fell behind, and skipped from {start / FRAME_RATE:.1f} to {now / FRAME_RATE:.1f} s"
            )
            return [*merges, event("skipped", start, until=now / FRAME_RATE)]
        if before == Load.FULL:
            self._setup.warn(
                f"{name}: fell behind at {start / FRAME_RATE:.1f} s; shedding work, at some cost in accuracy"
            )
            return [event("shedding", start)]
        return [event("caught_up", start)] if load == Load.FULL else []
