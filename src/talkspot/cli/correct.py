"""talkspot correct"""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from talkspot.cli import options
from talkspot.cli.corrections import Folder, New, Skip, print_changes
from talkspot.cli.times import seconds
from talkspot.errors import TalkspotError

if TYPE_CHECKING:
    from talkspot.result import Result

# For each kind of correction, the options that it needs and those that it may have.
_KINDS = {
    "from": ("", "skip video-id"),
    "add": ("start end", "new"),
    "delete": ("", "start end"),
    "turn": ("at", "start end"),
    "split": ("at", ""),
    "face": ("at", "to nobody new"),
    "word": ("at", ""),
}


def _kind(text: str, *flags: str, metavar: str = "PERSON") -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, rich_help_panel="What to correct (choose one)")


def _time(text: str) -> Any:
    return typer.Option(parser=seconds, metavar="TIME", help=text)


def correct(
    folder: Folder,
    file: Annotated[
        Path | None, _kind("Take the turns of an edited EAF, TextGrid, RTTM or turn table.", "--from", metavar="FILE")
    ] = None,
    add: Annotated[str | None, _kind("Add speech from --start to --end.")] = None,
    delete: Annotated[str | None, _kind("Delete speech: all, or from --start to --end.")] = None,
    turn: Annotated[str | None, _kind("Give the turn --at a time a new --start or --end.")] = None,
    split: Annotated[str | None, _kind("Split a turn --at a time.")] = None,
    face: Annotated[str | None, _kind("Give a face, in the shot --at a time, --to someone or to --nobody.")] = None,
    word: Annotated[str | None, _kind("Put this in place of the word --at a time.", metavar="TEXT")] = None,
    at: Annotated[float | None, _time("A time in the turn, shot or word: 83.5 or 1:23.5.")] = None,
    start: Annotated[float | None, _time("Where the speech starts.")] = None,
    end: Annotated[float | None, _time("Where it ends.")] = None,
    to: Annotated[str | None, typer.Option(metavar="PERSON", help="Whose face it is.")] = None,
    nobody: Annotated[bool, typer.Option("--nobody", help="The face is nobody's.")] = False,
    new: New = False,
    skip: Skip = None,
    video_id: options.VideoId = None,
    force: options.Force = False,
) -> None:
    """Take the turns of an edited file, or correct one turn, face or word."""
    from talkspot import result as results
    from talkspot.pipeline import save
    from talkspot.pipeline.take_turns import take_turns

    kinds = dict(zip(_KINDS, (file, add, delete, turn, split, face, word), strict=True))
    more = {"at": at, "start": start, "end": end, "to": to, "nobody": nobody, "new": new, "skip": skip or None}
    given = {name for name, v in (kinds | more | {"video-id": video_id}).items() if v is not None and v is not False}
    _check_options(given)
    since, until, time = start or 0.0, math.inf if end is None else end, at or 0.0

    def change(result: "Result") -> "Result":
        if file is not None:
            return take_turns(result, file, skip=skip or (), video_id=video_id)
        if add is not None:
            return results.add_speech(result, add, since, until, new=new)
        if delete is not None:
            return results.delete_speech(result, delete, since, until)
        if turn is not None:
            return results.move_edge(result, turn, time, start, end)
        if split is not None:
            return results.split_turn(result, split, time)
        if face is not None:
            return results.move_face(result, face, to, time, new=new)
        return results.fix_word(result, _word_at(result, time), word or "")

    print_changes(*save.correct(folder, change, force=force))


def _check_options(given: set[str]) -> None:
    if len(kinds := given & set(_KINDS)) != 1:
        raise TalkspotError(f"say what to correct, with one of {', '.join(f'--{kind}' for kind in _KINDS)}")
    kind = kinds.pop()
    needed, optional = (set(names.split()) for names in _KINDS[kind])
    if needed - given:
        raise TalkspotError(f"--{kind} needs --{min(needed - given)}")
    if spare := given - needed - optional - {kind}:
        raise TalkspotError(f"--{kind} takes no --{min(spare)}")
    if kind == "turn" and not given & optional:
        raise TalkspotError("--turn needs --start or --end")
    if kind == "face" and ("to" in given) == ("nobody" in given):
        raise TalkspotError("--face needs either --to or --nobody")


def _word_at(result: "Result", time: float) -> int:
    found = [index for index, word in enumerate(result.words) if word.start <= time < word.end]
    if len(found) != 1:
        raise TalkspotError(f"{result.source.path.name}: has {len(found) or 'no'} words at {time:g} s")
    return found[0]
