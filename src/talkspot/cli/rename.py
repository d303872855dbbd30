"""talkspot rename"""

from typing import Annotated

import typer

from talkspot.cli import options
from talkspot.cli.corrections import Folder
from talkspot.cli.terminal import print_warnings
from talkspot.errors import TalkspotError


def rename(
    folder: Folder,
    names: Annotated[
        list[str],
        typer.Argument(metavar="PERSON=NAME...", help='Such as P1=Ada "P2=Grace Hopper".'),
    ],
    insist: Annotated[bool, typer.Option("--insist", help="Merge people even if they are seen together.")] = False,
    force: options.Force = False,
) -> None:
    """Name people in a result. Giving two people one name merges them."""
    from talkspot import result as results
    from talkspot.pipeline.save import correct

    wanted: dict[str, str] = {}
    for pair in names:
        old, equals, new = pair.partition("=")
        if not equals:
            raise TalkspotError(f'{pair!r} is not PERSON=NAME; a name with spaces needs quotes: "P1=Ada Lovelace"')
        if wanted.setdefault(old.strip(), new) != new:
            raise TalkspotError(f"{old} is given two names")
    before, after = correct(folder, lambda result: results.rename(result, wanted, insist=insist), force=force)
    print_warnings(after.warnings[len(before.warnings) :])
    for person in after.people:
        typer.echo(f"{person.id}  {person.name}  {person.talk_time:.1f} s")
    if merged := len(before.people) - len(after.people):
        typer.echo(f"{merged} merged: the result now has {len(after.people)} of its {len(before.people)} people.")
