"""talkspot reassign"""

import math
from typing import Annotated

import typer

from talkspot.cli import options
from talkspot.cli.corrections import Folder, New
from talkspot.cli.terminal import print_warnings
from talkspot.cli.times import seconds


def reassign(
    folder: Folder,
    source: Annotated[str, typer.Option("--from", metavar="PERSON", help="Who was wrongly given the speech.")],
    target: Annotated[str, typer.Option("--to", metavar="PERSON", help="Who really spoke.")],
    start: Annotated[
        float | None, typer.Option(parser=seconds, metavar="TIME", help="From this time on: 83.5 or 1:23.5.")
    ] = None,
    end: Annotated[float | None, typer.Option(parser=seconds, metavar="TIME", help="Up to this time.")] = None,
    new: New = False,
    force: options.Force = False,
) -> None:
    """Move speech that landed on the wrong person."""
    from talkspot import result as results
    from talkspot.pipeline.save import correct

    span = start or 0.0, math.inf if end is None else end
    before, after = correct(
        folder, lambda result: results.reassign(result, source, target, *span, new=new), force=force
    )
    print_warnings(after.warnings[len(before.warnings) :])
    giver = before.person(source)
    moved = giver.talk_time - after.talk_time.get(giver.name, 0.0)
    taker = after.people[-1] if new else before.person(target)
    typer.echo(f"Moved {moved:.1f} s of speech from {giver.name} to {taker.name}.")
    if giver.name not in after.talk_time:
        typer.echo(f"{giver.name} was never seen and says nothing now, so is no longer in the result.")
