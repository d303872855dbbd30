"""talkspot batch"""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from talkspot.cli import options
from talkspot.cli.terminal import print_warnings, progress_bar
from talkspot.pipeline.keywords import BatchOptions


@options.taking(BatchOptions.__annotations__)
def batch(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Videos, and folders to search for them.", readable=False)
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="ROOT", help="Where the result folders and summary.csv go.")
    ],
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    force: options.Force = False,
    **chosen: Any,
) -> None:
    """Analyse many videos. A rerun skips what is done; the exit status is 1 if any failed."""
    from talkspot.pipeline.threads import NO_POOLS

    os.environ.update(NO_POOLS)
    from talkspot.pipeline.batch import run as pipeline

    with progress_bar() as progress:
        rows = pipeline.batch(
            inputs, output, workers=workers, scheduler=scheduler, force=force, progress=progress, **chosen
        )
    for row in rows:
        print_warnings(row.warnings if row.status == "done" else ())
        if row.error:
            typer.echo(f"Failed: {row.error}", err=True)
    count = Counter(row.status for row in rows)
    typer.echo(f"{count['done']} done, {count['skipped']} skipped as done before, {count['failed']} failed")
    typer.echo(f"Summary: {output / pipeline.SUMMARY}")
    if count["failed"]:
        raise typer.Exit(1)
