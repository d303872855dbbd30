"""talkspot live"""

import json
import os
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from talkspot.cli import options
from talkspot.pipeline.keywords import LiveOptions


@options.taking(LiveOptions.__annotations__)
def live(
    source: Annotated[
        str,
        typer.Argument(metavar="SOURCE", help="A file, - for standard input, a stream's address, or camera[:NAME]."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Also write a result folder at the end.")
    ] = None,
    lag: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="How far each decision looks ahead; 0.36 unless given.")
    ] = None,
    turns: Annotated[bool, typer.Option("--turns", help="Also print the events turn_start and turn_end.")] = False,
    microphone: Annotated[str | None, typer.Option(metavar="NAME", help="For a camera; else the system's own.")] = None,
    force: options.Force = False,
    **chosen: Any,
) -> None:
    """Say who speaks as it happens, as JSON Lines on standard output."""
    from talkspot.pipeline.live import stream
    from talkspot.pipeline.live.signals import stop_cleanly

    stop_cleanly()
    stages: set[str] = set()

    def progress(stage: str, done: float, total: float | None) -> None:  # a bar would take over standard output
        if stage not in stages:
            stages.add(stage)
            _say(stage)

    lines = stream(source, output, turns=turns, force=force, progress=progress, warn=_say, **chosen)
    with suppress(KeyboardInterrupt), closing(lines):
        try:
            for line in lines:
                sys.stdout.write(json.dumps(line) + "\n")
                sys.stdout.flush()
        except BrokenPipeError:  # or Python would try the unsent line again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _say(message: str) -> None:
    print(f"talkspot: {message}", file=sys.stderr, flush=True)
