"""talkspot demo"""

from typing import Any

from talkspot.cli import options
from talkspot.cli.analyze import run


@options.taking(("models", "threads"))
def demo(
    output: options.Output = None,
    force: options.Force = False,
    **chosen: Any,
) -> None:
    """Analyse a small synthetic clip that ships with talkspot."""
    from talkspot.demo import VIDEO

    folder = run(VIDEO, output, chosen | {"force": force})

    from talkspot.files import replacing
    from talkspot.result.paths import relative_path

    if not relative_path(VIDEO, folder) and not (folder / VIDEO.name).exists():  # so that the report finds the clip
        with replacing(folder / VIDEO.name) as scratch:
            scratch.write_bytes(VIDEO.read_bytes())
