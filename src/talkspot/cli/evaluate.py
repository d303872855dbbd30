"""talkspot evaluate"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from talkspot.cli import options
from talkspot.cli.corrections import Skip


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")],
    truth: Annotated[
        Path, typer.Option(metavar="FILE", help="RTTM, EAF, TextGrid, or a CSV of turns, AVA labels or mouths.")
    ],
    collar: Annotated[
        float, typer.Option(help="Turns: seconds left unscored on each side of a true turn's edges.")
    ] = 0,
    skip_overlap: Annotated[bool, typer.Option("--skip-overlap", help="Turns: leave out simultaneous speech.")] = False,
    window: Annotated[float, typer.Option(help="Mouths: seconds over which a speaker is chosen.")] = 0.4,
    skip: Skip = None,
    video_id: options.VideoId = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Score a result against your labels: DER, average precision, or localisation error."""
    from talkspot.evaluate import evaluate as measure
    from talkspot.result import load

    score = measure(
        load(folder), truth, collar=collar, skip_overlap=skip_overlap, window=window, video_id=video_id, skip=skip or ()
    )
    typer.echo(json.dumps(asdict(score), indent=1) if as_json else score)
