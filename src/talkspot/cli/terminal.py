"""What commands show while they work."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer

from talkspot.progress import Progress


def print_warnings(warnings: Iterable[object]) -> None:
    """Each one once."""
    for warning in dict.fromkeys(map(str, warnings)):
        typer.echo(f"Warning: {warning}", err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar for the current stage on standard error; nothing where that is not a terminal."""
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeRemainingColumn(),
    )
    with rich.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:

        def show(stage: str, done: float, total: float | None) -> None:
            if not bar.tasks or bar.tasks[0].description != stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage, total=total)
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield show
