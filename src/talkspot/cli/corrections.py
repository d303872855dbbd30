"""What the commands that correct a result share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from talkspot.cli.terminal import print_warnings

if TYPE_CHECKING:
    from talkspot.result import Result

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")]
New = Annotated[bool, typer.Option("--new", help="That person is not in the result yet.")]
Skip = Annotated[list[str] | None, typer.Option(metavar="TIER", help="A tier that is no person; repeat for each.")]


def print_changes(before: "Result", after: "Result") -> None:
    from talkspot.result.changes import changes

    print_warnings(after.warnings[len(before.warnings) :])
    typer.echo("\n".join(changes(before, after)) or "Nothing changed.")
