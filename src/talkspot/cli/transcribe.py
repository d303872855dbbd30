"""talkspot transcribe"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from talkspot.cli import options
from talkspot.cli.terminal import print_warnings, progress_bar

if TYPE_CHECKING:
    from talkspot.result import Result


@options.taking(("model", "language", "models", "threads"))
def transcribe(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")],
    transcript: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Store your own SRT, WebVTT or Whisper JSON instead."),
    ] = None,
    video: Annotated[Path | None, typer.Option(help="Where the analysed video is now, if it has moved.")] = None,
    force: options.Force = False,
    **chosen: Any,
) -> None:
    """Recognise what is said, and keep the words in the result."""
    from talkspot.pipeline import transcribe as pipeline
    from talkspot.result.storage import read_outline

    earlier = read_outline(folder)[0].warnings
    with progress_bar() as progress:
        result = pipeline.transcribe(
            folder, transcript=transcript, video=video, force=force, progress=progress, **chosen
        )
    print_warnings(result.warnings[len(earlier) :])
    print_words(result, folder)
    typer.echo(f"Open:   {folder / 'report.html'}")


def print_words(result: "Result", folder: Path) -> None:
    language = result.transcription and result.transcription.language
    found = f"{len(result.words):,}{f' ({language})' if language else ''}"
    typer.echo(f"Words:  {found}; `talkspot export {folder} -o FILE` writes them as .srt, .txt and more")
