"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from talkspot.cli.times import seconds

_SOUND, _MODEL, _MACHINE = "Sound", "Model", "Machine"

Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="The result folder, else NAME.talkspot here.")
]
Start = Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="Where to begin, as 83.5 or 1:23.5.")]
End = Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="Where to stop.")]
People = Annotated[int | None, typer.Option(metavar="N", help="How many there are, silent and unseen ones included.")]
Faces = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An AVA CSV whose face tracks are scored in place of those found.")
]
VideoId = Annotated[
    str | None, typer.Option(metavar="ID", help="What your labels call the video, if not its file name.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace what was changed, or not written by talkspot for this recording.")
]
Audio = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Sound in its own file; repeat for each microphone.", rich_help_panel=_SOUND),
]
AudioOffset = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="The time in the video at which those files start.", rich_help_panel=_SOUND),
]
AudioTrack = Annotated[
    int | None, typer.Option(metavar="N", help="Which sound track, counting from 0.", rich_help_panel=_SOUND)
]
Channels = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The left and right channel, counting from 0.", rich_help_panel=_SOUND),
]
Calibration = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A rig's map from `talkspot calibrate`.", rich_help_panel=_SOUND)
]
Method = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="temporal (the default), windows or windows-paper.", rich_help_panel=_MODEL),
]
Window = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="For the window methods; 0.4 unless given.", rich_help_panel=_MODEL),
]
Without = Annotated[list[str] | None, typer.Option(metavar="CUE", help="A cue to leave out.", rich_help_panel=_MODEL)]
Also = Annotated[
    list[str] | None, typer.Option(metavar="CUE", help="A cue to use that is off by default.", rich_help_panel=_MODEL)
]
Models = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="The networks' folder, else $TALKSPOT_MODELS or your cache.", rich_help_panel=_MACHINE
    ),
]
Providers = Annotated[
    list[str] | None,
    typer.Option("--provider", metavar="NAME", help="An ONNX Runtime execution provider.", rich_help_panel=_MACHINE),
]
Threads = Annotated[int | None, typer.Option(metavar="N", help="The most threads to use.", rich_help_panel=_MACHINE)]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", help="The most videos at a time, else one for each thread.", rich_help_panel=_MACHINE),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask cluster to run on, with shared storage.", rich_help_panel=_MACHINE),
]


def given(context: typer.Context, *others: str) -> dict[str, Any]:
    """The options that the user gave, as the library takes them, less the command's `others`."""
    options = {name: value for name, value in context.params.items() if value not in (None, ()) and name not in others}
    if "channels" in options:
        try:
            left, right = map(int, options["channels"].split(","))
        except ValueError:
            raise typer.BadParameter("give two channel numbers, such as 0,1", param_hint="--channels") from None
        options["channels"] = left, right
    return options
