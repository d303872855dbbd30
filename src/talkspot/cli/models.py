"""talkspot models"""

from typing import Annotated

import typer

from talkspot.cli import options


def models(
    fetch: Annotated[bool, typer.Option("--fetch", help="Download and convert those that are missing.")] = False,
    models: options.Models = None,
) -> None:
    """List the pretrained networks, or fetch them for offline use."""
    from rich.console import Console
    from rich.table import Table

    from talkspot.cli.terminal import progress_bar
    from talkspot.models import CATALOGUE, Networks

    with progress_bar() as progress:
        networks = Networks(models, progress=progress)
        if fetch:
            networks.fetch()

    cached = {name: networks.is_cached(name) for name in CATALOGUE}
    table = Table("name", "network", "licence", "state", box=None, pad_edge=False)
    for name, entry in CATALOGUE.items():
        table.add_row(name, entry.title, entry.licence, "ready" if cached[name] else "not fetched")
    Console().print(table)
    typer.echo(f"\nFolder: {networks.folder}")
    if not all(cached.values()):
        typer.echo("An analysis fetches those that it needs; add --fetch to do so now.")
