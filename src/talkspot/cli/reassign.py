"""talkspot reassign"""

import math
from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli.times import seconds


def reassign(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")],
    source: Annotated[str, typer.Option("--from", metavar="PERSON", help="Who was wrongly given the speech.")],
    target: Annotated[str, typer.Option("--to", metavar="PERSON", help="Who really spoke.")],
    start: Annotated[
        float | None, typer.Option(parser=seconds, metavar="TIME", help="From this time on: 83.5 or 1:23.5.")
    ] = None,
    end: Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="Up to this time.")] = None,
) -> None:
    """Move speech that landed on the wrong person."""
    from talkspot import result as results
    from talkspot.pipeline.save import save

    before = results.load(folder)
    after = results.reassign(before, source, target, start or 0.0, math.inf if end is None else end)
    save(after, folder)
    giver = before.person(source)
    moved = giver.talk_time - after.talk_time.get(giver.name, 0.0)
    typer.echo(f"Moved {moved:.1f} s of speech from {giver.name} to {before.person(target).name}.")
    if len(after.people) < len(before.people):
        typer.echo(f"{giver.name} was never seen and says nothing now, so is no longer in the result.")
