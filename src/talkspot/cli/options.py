"""The options that several commands share."""

from collections.abc import Callable, Collection
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from talkspot.cli.times import seconds

_SOUND, _WORDS, _MODEL, _MACHINE = "Sound", "Words", "Model", "Machine"

Command = Callable[..., None]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="The result folder, else NAME.talkspot here.")
]
VideoId = Annotated[
    str | None, typer.Option(metavar="ID", help="What your labels call the video, if not its file name.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace what was changed, or not written by talkspot for this recording.")
]
Models = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="The networks' folder, else $TALKSPOT_MODELS or your cache.", rich_help_panel=_MACHINE
    ),
]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", help="The most videos at a time, else one for each thread.", rich_help_panel=_MACHINE),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask cluster to run on, with shared storage.", rich_help_panel=_MACHINE),
]


def _option(kind: Any, metavar: str, text: str, panel: str | None = None, *flags: str) -> Any:
    parser = seconds if metavar == "TIME" else None
    return Annotated[
        kind | None, typer.Option(*flags, metavar=metavar, help=text, rich_help_panel=panel, parser=parser)
    ]


_OF_ANALYSIS = {
    "start": _option(float, "TIME", "Where to begin, as 83.5 or 1:23.5."),
    "end": _option(float, "TIME", "Where to stop."),
    "people": _option(int, "N", "How many there are, silent and unseen ones included."),
    "fov": _option(float, "DEGREES", "The camera's horizontal field of view; with it, everyone gets a bearing."),
    "faces": _option(Path, "FILE", "An AVA CSV whose face tracks are scored in place of those found."),
    "video_id": VideoId,
    "audio": _option(list[Path], "FILE", "Sound in its own file; repeat for each microphone.", _SOUND),
    "audio_offset": _option(float, "SECONDS", "The time in the video at which those files start.", _SOUND),
    "audio_track": _option(int, "N", "Which sound track, counting from 0.", _SOUND),
    "channels": _option(str, "A,B", "The left and right channel, counting from 0.", _SOUND),
    "calibration": _option(Path, "FILE", "A rig's map from `talkspot calibrate`.", _SOUND),
    "transcribe": _option(bool, "", "Also recognise the words.", _WORDS, "--transcribe"),
    "model": _option(
        str, "NAME", "Whisper's size (tiny, base, small: the default, ...), a hub name or a folder.", _WORDS
    ),
    "language": _option(str, "CODE", "Such as en; else it is detected.", _WORDS),
    "method": _option(str, "NAME", "temporal (the default), windows or windows-paper.", _MODEL),
    "window": _option(float, "SECONDS", "For the window methods; 0.4 unless given.", _MODEL),
    "without": _option(list[str], "CUE", "A cue to leave out.", _MODEL),
    "also": _option(list[str], "CUE", "A cue to use that is off by default.", _MODEL),
    "models": Models,
    "providers": _option(list[str], "NAME", "An ONNX Runtime execution provider.", _MACHINE, "--provider"),
    "threads": _option(int, "N", "The most threads to use.", _MACHINE),
}


def taking(names: Collection[str]) -> Callable[[Command], Command]:
    """Give a command these options of an analysis. Its `**` parameter gets those that the user gave."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            given = {name: value for name, value in values.items() if name not in names or value not in (None, [])}
            if "channels" in given:
                given["channels"] = _pair(given["channels"])
            command(**given)

        *own, _ = signature(command).parameters.values()
        own += [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in _OF_ANALYSIS.items()
            if name in names
        ]
        run.__dict__["__signature__"] = Signature(own)  # typer makes the options from it
        return run

    return decorate


def _pair(channels: str) -> tuple[int, int]:
    try:
        left, right = map(int, channels.split(","))
    except ValueError:
        raise typer.BadParameter("give two channel numbers, such as 0,1", param_hint="--channels") from None
    return left, right
