"""talkspot demo"""

import typer

from talkspot.cli import options
from talkspot.cli.analyze import run


def demo(
    context: typer.Context,
    output: options.Output = None,
    models: options.Models = None,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Analyse a small synthetic clip that ships with talkspot."""
    from talkspot.demo import VIDEO

    folder = run(VIDEO, output, options.given(context, "output"))

    from talkspot.files import replacing
    from talkspot.result.paths import relative_path

    if not relative_path(VIDEO, folder) and not (folder / VIDEO.name).exists():  # so that the report finds the clip
        with replacing(folder / VIDEO.name) as scratch:
            scratch.write_bytes(VIDEO.read_bytes())
