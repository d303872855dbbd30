"""talkspot calibrate"""

from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli import options
from talkspot.cli.terminal import progress_bar


def calibrate(
    context: typer.Context,
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A stereo video from the rig.", readable=False)],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Where to save it.", show_default="NAME.calibration.npz"),
    ] = None,
    positions: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV",
            help="Where the source is: time, x, y. Without it, the video shows one person talking while moving about.",
        ),
    ] = None,
    audio: options.Audio = None,
    audio_offset: options.AudioOffset = None,
    audio_track: options.AudioTrack = None,
    channels: options.Channels = None,
    models: options.Models = None,
    providers: options.Providers = None,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Learn where a rig's sounds lie in its picture, for `analyze --calibration`."""
    from talkspot.pipeline.calibrate import calibrate as learn

    output = output or Path(f"{video.stem}.calibration.npz")
    chosen = options.given(context, "video", "output", "positions")
    with progress_bar() as progress:
        calibration = learn(video, output, positions=positions, progress=progress, **chosen)
    typer.echo(f"{output}: {calibration.describe()}")
