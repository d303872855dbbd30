"""talkspot analyze"""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from talkspot.cli import options
from talkspot.cli.summary import print_summary
from talkspot.cli.terminal import progress_bar
from talkspot.cli.transcribe import print_words
from talkspot.pipeline.keywords import AnalyzeOptions


@options.taking(AnalyzeOptions.__annotations__)
def analyze(
    video: Annotated[
        Path, typer.Argument(metavar="VIDEO", help="A video with sound, or a sound file.", readable=False)
    ],
    output: options.Output = None,
    force: options.Force = False,
    **chosen: Any,
) -> None:
    """Say who speaks in a video, where and when."""
    run(video, output, chosen | {"force": force})


def run(video: Path, output: Path | None, chosen: dict[str, Any]) -> Path:
    from talkspot.pipeline.threads import NO_POOLS

    os.environ.update(NO_POOLS)
    folder = output or Path(f"{video.stem}.talkspot")
    try:
        from talkspot.pipeline import analyze as pipeline

        with progress_bar() as progress:
            result = pipeline.analyze(video, folder, progress=progress, **chosen)
    except KeyboardInterrupt:
        typer.echo("Stopped. For a long video, the same command carries on near where this one was.", err=True)
        os._exit(130)  # an ordinary exit would wait for the thread that runs inference
    print_summary(result, folder)
    if result.transcription:
        print_words(result, folder)
    return folder
