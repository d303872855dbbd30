"""talkspot clips"""

from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli import editing, options
from talkspot.cli.terminal import print_warnings, progress_bar


def clips(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Result folders, or the root of a batch.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The folder for clips and clips.csv.")],
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's clips.")] = None,
    min_seconds: Annotated[float, typer.Option(metavar="SECONDS", help="The shortest clip.")] = 1.0,
    min_sync: Annotated[float, typer.Option(metavar="P", help="The least lip-sync confidence, from 0 to 1.")] = 0.5,
    video: editing.Video = None,
    models: options.Models = None,
    threads: Annotated[int | None, typer.Option(metavar="N", help="The most threads to use.")] = None,
    force: options.Force = False,
) -> None:
    """Write a square face clip for each run in which one visible person speaks alone."""
    from talkspot.pipeline.clips import run, table

    notes = list[str]()
    with progress_bar() as progress:
        rows = run.clips(
            folders,
            output,
            person=person,
            min_seconds=min_seconds,
            min_sync=min_sync,
            video=video,
            models=models,
            threads=threads,
            force=force,
            progress=progress,
            warn=notes.append,
        )
    print_warnings(notes)
    typer.echo(
        f"{output / table.TABLE} lists {len(rows)} clips, {sum(row.end - row.start for row in rows):.1f} s in all"
    )
