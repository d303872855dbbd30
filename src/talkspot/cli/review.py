"""talkspot review"""

import time
from contextlib import suppress
from typing import Annotated

import typer

from talkspot.cli import editing, options
from talkspot.cli.corrections import Folder


def review(
    folder: Folder,
    port: Annotated[int, typer.Option(metavar="N", help="The port on this machine, else any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    video: editing.Video = None,
    force: options.Force = False,
) -> None:
    """Open the report with editing. Each change is saved at once."""
    from talkspot.review import serving

    with serving(folder, port=port, browser=browser, video=video, force=force) as address, suppress(KeyboardInterrupt):
        typer.echo(f"Open:   {address}\nEach change is saved at once. Ctrl and C ends the review.")
        while True:
            time.sleep(60)
