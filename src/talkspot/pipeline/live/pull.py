"""A live run that reads its source."""

import time
import warnings
from collections.abc import Generator
from pathlib import Path
from typing import Unpack

from talkspot.media.damage import Warn
from talkspot.media.live.reader import open_live
from talkspot.media.live.sources import live_sources
from talkspot.pipeline.keywords import LiveOptions
from talkspot.pipeline.live.analysis import LAG, Analysis, Setup
from talkspot.pipeline.live.lines import Line
from talkspot.pipeline.threads import single_threaded_libraries
from talkspot.progress import Progress, silent


def stream(
    source: Path | str,
    output: Path | str | None = None,
    *,
    lag: float = LAG,
    turns: bool = False,
    microphone: str | None = None,
    force: bool = False,
    progress: Progress = silent,
    warn: Warn = warnings.warn,
    **options: Unpack[LiveOptions],
) -> Generator[Line, None, None]:
    """The lines of `talkspot live`, as dictionaries, each as soon as it is decided.

    Args:
        source: A file, "-" for standard input, an address such as "rtsp://...", or "camera" or "camera:NAME".
        output: A result folder to write when the source ends, or when this generator is closed or interrupted.
        microphone: The one that goes with a camera; by default the system's own.
        lag: The seconds that each decision looks ahead, from 0 to 10.
        turns: Also give the events `turn_start` and `turn_end`.
        force: Write to `output` even if it holds another result, and keep no copy of that.
        progress: Called with the stage's name, how much of it is done, and its total, while networks are fetched.
        warn: Called with each warning.
        **options: Those of `analyze` that suit a live run. `LiveOptions` explains each.
    """
    realtime = bool(live_sources(source, microphone))
    setup = Setup(output, lag, turns, force, progress, warn, options)
    with single_threaded_libraries():
        if realtime:
            setup.warm_up()
        track, mapped = setup.options.audio_track, bool(setup.options.calibration or setup.options.fov)
        with open_live(source, microphone=microphone, audio_track=track, needs_picture=mapped, warn=setup.warn) as live:
            analysis = Analysis(setup, live.recording, realtime)
            try:
                idle_since = time.monotonic()
                for item in live:
                    for lines in analysis.feed(item, time.monotonic() - idle_since):
                        yield from lines
                    idle_since = time.monotonic()
                yield from analysis.finish()
            finally:
                analysis.save()
