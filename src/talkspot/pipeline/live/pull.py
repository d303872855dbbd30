"""A live run that reads its source."""

import time
import warnings
from collections.abc import Generator
from pathlib import Path
from typing import Any

from talkspot.media.damage import Warn
from talkspot.media.live.reader import open_live
from talkspot.media.live.sources import live_sources
from talkspot.pipeline.live.analysis import LAG, Analysis, Setup
from talkspot.pipeline.live.lines import Line
from talkspot.pipeline.threads import single_threaded_libraries
from talkspot.progress import Progress, silent


def stream(
    source: Path | str,
    output: Path | str | None = None,
    *,
    lag: float = LAG,
    microphone: str | None = None,
    force: bool = False,
    progress: Progress = silent,
    warn: Warn = warnings.warn,
    **options: Any,
) -> Generator[Line, None, None]:
    """The lines of `talkspot live`, as dictionaries, each as soon as it is decided.

    `source` is a file, "-" for standard input, an address such as "rtsp://...", or "camera" or "camera:NAME".
    With `output`, a result folder is written when the source ends, or when this generator is closed or interrupted.
    """
    realtime = bool(live_sources(source, microphone))
    setup = Setup(output, lag, force, progress, warn, options)
    with single_threaded_libraries():
        if realtime:
            setup.rehearse()
        with open_live(source, microphone=microphone, audio_track=setup.options.audio_track, warn=setup.warn) as live:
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
