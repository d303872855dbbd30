"""talkspot stats"""

from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any

import typer

from talkspot.cli import options
from talkspot.cli.terminal import print_warnings, progress_bar

# Printed where no table is asked for: each column's heading and format.
_SHOWN = {
    "talk_time": ("talk", "{:.1f} s"),
    "share": ("share", "{:.0%}"),
    "turns": ("turns", "{}"),
    "median_turn": ("median", "{:.1f} s"),
    "interruptions_made": ("interrupts", "{}"),
    "interruptions_suffered": ("interrupted", "{}"),
    "median_gap": ("median gap", "{:.2f} s"),
}


def stats(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Result folders, or the root of a batch.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A CSV of people, or - to print it.")
    ] = None,
    turns: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV of all the recordings' turns.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A PNG, SVG or PDF of the offsets and who follows whom.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Count how people took turns: talk time, backchannels, interruptions, gaps and overlaps."""
    from talkspot.pipeline.conversation.run import conversation_stats

    notes = list[str]()
    with progress_bar() as progress:
        counted = conversation_stats(
            folders, output, turns=turns, plot=plot, force=force, progress=progress, warn=notes.append
        )
    print_warnings(notes)
    files = [str(path) for path in (output, turns, plot) if path is not None]
    if not files:
        _print_people(counted.people)
    elif "-" not in files:
        typer.echo(f"Wrote {', '.join(files)}")


def _print_people(people: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    for recording, rows in groupby(people, itemgetter("recording")):
        headings = (Column(heading, justify="right") for heading, _ in _SHOWN.values())
        table = Table(Column(recording, overflow="fold"), *headings, box=None)
        for row in rows:
            cells = ("" if row[name] is None else form.format(row[name]) for name, (_, form) in _SHOWN.items())
            table.add_row(row["person"], *cells)
        Console(markup=False, emoji=False).print(table, "")
