"""talkspot calibrate"""

from pathlib import Path
from typing import Annotated, Any

import typer

from talkspot.cli import options
from talkspot.cli.terminal import progress_bar
from talkspot.pipeline.keywords import CalibrateOptions


@options.taking(CalibrateOptions.__annotations__)
def calibrate(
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
    force: options.Force = False,
    **chosen: Any,
) -> None:
    """Learn where a rig's sounds lie in its picture, for `analyze --calibration`."""
    from talkspot.pipeline.calibrate import calibrate as learn

    output = output or Path(f"{video.stem}.calibration.npz")
    with progress_bar() as progress:
        calibration = learn(video, output, positions=positions, force=force, progress=progress, **chosen)
    typer.echo(f"{output}: {calibration.describe()}")
