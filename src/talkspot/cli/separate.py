"""talkspot separate"""

from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli import options
from talkspot.cli.terminal import progress_bar


def separate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")],
    video: Annotated[Path | None, typer.Option(help="Where the analysed video is now, if it has moved.")] = None,
    rank_one: Annotated[
        bool, typer.Option("--rank-one", help="Use the paper's mixing, which models no echo and does worse in a room.")
    ] = False,
    threads: Annotated[int | None, typer.Option(metavar="N", help="The most threads to use.")] = None,
    force: options.Force = False,
) -> None:
    """Write a sound file for each person who speaks, and one of everything else."""
    from talkspot.pipeline import separate as pipeline
    from talkspot.result.storage import BACKGROUND

    with progress_bar() as progress:
        voices = pipeline.separate(
            folder, video=video, rank_one=rank_one, threads=threads, force=force, progress=progress
        )
    if not voices:
        typer.echo("Nobody speaks, so all the sound is background.", err=True)
    for path in (*voices.values(), folder / BACKGROUND):
        typer.echo(path)
