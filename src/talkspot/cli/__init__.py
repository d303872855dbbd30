"""The command line: a thin layer over the library. Commands import it when they run, so that --help is instant."""

import atexit
import gc
import io
import sys
import warnings
from importlib import import_module
from typing import Annotated

import typer

from talkspot import __version__
from talkspot.cli.terminal import print_warnings
from talkspot.errors import TalkspotError

COMMANDS = (
    "analyze",
    "demo",
    "transcribe",
    "render",
    "export",
    "clips",
    "stats",
    "review",
    "rename",
    "reassign",
    "correct",
    "undo",
    "redo",
    "separate",
    "live",
    "batch",
    "calibrate",
    "evaluate",
    "models",
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"talkspot {__version__}")
        raise typer.Exit


@app.callback()
def talkspot(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Who speaks in a video, where in the picture, and when."""


for name in COMMANDS:
    app.command()(getattr(import_module(f"talkspot.cli.{name}"), name))


def main() -> None:
    gc.set_threshold(50_000)  # importing the libraries makes many objects, and none of them is garbage
    atexit.register(gc.freeze)  # collecting the libraries' objects at exit takes a tenth of a short run
    warnings.showwarning = lambda message, *_, **__: print_warnings([message])  # without a line of source code
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, it has a code page that lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (TalkspotError, OSError) as error:  # the second, as when a full disk cannot take the compiled kernels
        sys.exit(f"talkspot: {error}")
