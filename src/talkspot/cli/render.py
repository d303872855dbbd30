"""talkspot render"""

from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli import options
from talkspot.cli.terminal import progress_bar
from talkspot.errors import TalkspotError


def render(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.mp4", help="The video to write.")],
    vertical: Annotated[bool, typer.Option("--vertical", help="Reframe to 9:16, following the speaker.")] = False,
    aspect: Annotated[str | None, typer.Option(metavar="W:H", help="Reframe to another shape, such as 1:1.")] = None,
    crops: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save the crop path as CSV.")] = None,
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="Where the video is now, if it has moved.")] = None,
    force: options.Force = False,
) -> None:
    """Write the video with the speakers marked, or reframed to follow them."""
    from talkspot.render import render as write
    from talkspot.result import load

    shape = _shape(aspect) if aspect is not None else (9, 16) if vertical else None
    result, notes = load(folder), list[str]()
    with progress_bar() as progress:
        write(result, output, aspect=shape, crops=crops, video=video, force=force, progress=progress, warn=notes.append)
    for note in dict.fromkeys(notes):
        typer.echo(f"warning: {note}", err=True)
    typer.echo(f"Wrote {output}" + (f" and {crops}" if crops else ""))
    if result.frames.start:
        typer.echo(
            f"It starts {result.times[0]:g} s into the source; `export --to vtt --rendered` times subtitles for it."
        )


def _shape(aspect: str) -> tuple[float, float]:
    try:
        width, height = map(float, aspect.split(":"))
    except ValueError:
        raise TalkspotError(f"--aspect {aspect!r} is not a width and a height such as 4:5") from None
    return width, height
