"""talkspot export"""

from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli import options


def export(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="A result folder, or several for ava.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write, or - to print it.")
    ],
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="srt, vtt, txt, json, csv, eaf, textgrid, rttm or ava; else by suffix."),
    ] = None,
    transcript: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Whisper or WhisperX JSON, SRT or WebVTT to use in place of stored words."),
    ] = None,
    rendered: Annotated[
        bool, typer.Option("--rendered", help="Time the subtitles for the video that `render` makes of a part.")
    ] = False,
    force: options.Force = False,
) -> None:
    """Write subtitles, a transcript, or a file for ELAN, Praat, a spreadsheet or AVA's scorer."""
    from talkspot.export import export as write
    from talkspot.result import load

    results = [load(folder) for folder in folders]
    for warning in write(results, output, to=to, transcript=transcript, rendered=rendered, force=force):
        typer.echo(f"warning: {warning}", err=True)
    if str(output) != "-":
        typer.echo(f"Wrote {output}")
