"""The options that `render` and `export` share."""

from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli.times import seconds
from talkspot.errors import TalkspotError

_PANEL = "Edit"

Start = Annotated[
    float | None,
    typer.Option(metavar="TIME", parser=seconds, help="Where to begin, as 83.5 or 1:23.5.", rich_help_panel=_PANEL),
]
End = Annotated[
    float | None, typer.Option(metavar="TIME", parser=seconds, help="Where to stop.", rich_help_panel=_PANEL)
]
Person = Annotated[
    str | None, typer.Option(metavar="NAME", help="Keep only this person's turns.", rich_help_panel=_PANEL)
]
Cameras = Annotated[
    list[str] | None,
    typer.Option("--camera", metavar="NAME=FILE", help="A person's camera; repeat for each.", rich_help_panel=_PANEL),
]
Wide = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The camera that shows everyone.", rich_help_panel=_PANEL)
]
Video = Annotated[Path | None, typer.Option(metavar="FILE", help="Where the video is now, if it has moved.")]


def camera_files(cameras: list[str] | None) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for camera in cameras or []:
        name, _, file = camera.partition("=")
        if not (name and file):
            raise TalkspotError(f"--camera {camera!r} is not a person and a file such as P1=ann.mp4")
        if name in files:
            raise TalkspotError(f"{file}: {name} has a camera already; give each person one")
        files[name] = Path(file).expanduser()  # a shell leaves ~ alone after most names
    return files
