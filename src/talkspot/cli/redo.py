"""talkspot redo"""

from talkspot.cli import options
from talkspot.cli.corrections import Folder, print_changes


def redo(folder: Folder, force: options.Force = False) -> None:
    """Make the correction that was last undone again."""
    from talkspot.pipeline.save import step

    print_changes(*step(folder, "redo", force=force))
