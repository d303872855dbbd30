"""talkspot export"""

from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli import editing, options
from talkspot.cli.terminal import print_warnings


def export(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="A result folder, or several for ava.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write, or - to print it.")
    ],
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="srt, vtt, txt, json, csv, eaf, textgrid, rttm, ava, otio, xml, edl; else by suffix.",
        ),
    ] = None,
    transcript: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Whisper or WhisperX JSON, SRT or WebVTT to use in place of stored words."),
    ] = None,
    rendered: Annotated[
        bool, typer.Option("--rendered", help="Time the subtitles for the video that `render` makes of a part.")
    ] = False,
    start: editing.Start = None,
    end: editing.End = None,
    person: editing.Person = None,
    cameras: editing.Cameras = None,
    wide: editing.Wide = None,
    video: editing.Video = None,
    force: options.Force = False,
) -> None:
    """Write subtitles, a transcript, an editor's timeline, or a file for ELAN, Praat, a spreadsheet or a scorer."""
    from talkspot.export import export as write
    from talkspot.result import load

    results = [load(folder) for folder in folders]
    warnings = write(
        results,
        output,
        to=to,
        transcript=transcript,
        rendered=rendered,
        start=start,
        end=end,
        person=person,
        cameras=editing.camera_files(cameras),
        wide=wide,
        video=video,
        force=force,
    )
    print_warnings(warnings)
    if str(output) != "-":
        typer.echo(f"Wrote {output}")
