"""talkspot render"""

import re
from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli import editing, options
from talkspot.cli.terminal import print_warnings, progress_bar
from talkspot.errors import TalkspotError


def render(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.mp4", help="The video to write.")],
    vertical: Annotated[bool, typer.Option("--vertical", help="Reframe to 9:16, following the speaker.")] = False,
    aspect: Annotated[str | None, typer.Option(metavar="W:H", help="Reframe to another shape, such as 1:1.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The size in pixels, such as 1080x1920.")] = None,
    captions: Annotated[bool, typer.Option("--captions", help="Burn in the result's words.")] = False,
    no_marks: Annotated[bool, typer.Option("--no-marks", help="Leave out the boxes, names and strip.")] = False,
    start: editing.Start = None,
    end: editing.End = None,
    person: editing.Person = None,
    cameras: editing.Cameras = None,
    wide: editing.Wide = None,
    crops: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save the crop path as CSV.")] = None,
    video: editing.Video = None,
    threads: Annotated[int | None, typer.Option(metavar="N", help="The most threads to use.")] = None,
    force: options.Force = False,
) -> None:
    """Write the video with the speakers marked, reframed to follow them, or cut between their cameras."""
    from talkspot.render import render as write
    from talkspot.result import load

    result, notes = load(folder), list[str]()
    with progress_bar() as progress:
        write(
            result,
            output,
            aspect=_shape(aspect) if aspect is not None else (9, 16) if vertical else None,
            size=None if size is None else _size(size),
            start=start,
            end=end,
            person=person,
            captions=captions,
            marks=not no_marks,
            cameras=editing.camera_files(cameras),
            wide=wide,
            crops=crops,
            video=video,
            threads=threads,
            force=force,
            progress=progress,
            warn=notes.append,
        )
    print_warnings(notes)
    typer.echo(f"Wrote {output}" + (f" and {crops}" if crops else ""))
    if result.frames.start and (start, end, person) == (None, None, None):
        typer.echo(
            f"It starts {result.times[0]:g} s into the source; `export --to vtt --rendered` times subtitles for it."
        )


def _shape(aspect: str) -> tuple[float, float]:
    try:
        width, height = map(float, aspect.split(":"))
    except ValueError:
        raise TalkspotError(f"--aspect {aspect!r} is not a width and a height such as 4:5") from None
    return width, height


def _size(size: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", size)):
        raise TalkspotError(f"--size {size!r} is not a width and a height such as 1080x1920")
    return int(sides[1]), int(sides[2])
