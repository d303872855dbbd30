"""talkspot undo"""

from talkspot.cli import options
from talkspot.cli.corrections import Folder, print_changes


def undo(folder: Folder, force: options.Force = False) -> None:
    """Take back the last correction."""
    from talkspot.pipeline.save import step

    print_changes(*step(folder, "undo", force=force))
