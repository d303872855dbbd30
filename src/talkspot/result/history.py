"""Undo and redo that outlast the program.

A step is a file in `.history/` that turns one revision of a result into another. It holds the values that differ.
`.history.json` counts the steps. It is replaced together with the result, so a step holds only once the save does.
"""

import base64
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from talkspot.arrays import Array
from talkspot.errors import TalkspotError
from talkspot.files import finish
from talkspot.result.model import Person, Result
from talkspot.result.source import typed
from talkspot.result.storage import FRAMES, reading, stored, word_from_json
from talkspot.result.words import Transcription, Word

Direction = Literal["undo", "redo"]
COUNTS, STEPS = ".history.json", ".history"


def read_history(folder: Path) -> dict[str, int]:
    """How many steps there are in each direction. A damaged count is no reason not to save."""
    try:
        counts = json.loads(stored(folder, COUNTS).read_bytes())
        return {direction: int(counts[direction]) for direction in get_args(Direction)}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {"undo": 0, "redo": 0}


def _step_file(folder: Path, direction: str, number: int) -> Path:
    return folder / STEPS / f"{direction}-{number}.npz"


def history_files(folder: Path) -> list[Path]:
    counts = read_history(folder)
    steps = (_step_file(folder, direction, n + 1) for direction in counts for n in range(counts[direction]))
    return [*filter(Path.is_file, [folder / COUNTS]), *filter(Path.is_file, steps)]


def remove_spent_steps(folder: Path) -> None:
    for path in set(folder.glob(f"{STEPS}/??do-*.npz")) - set(history_files(folder)):
        path.unlink()


def write_history(folder: Path, into: Path, old: Result | None, new: Result, direction: Direction | None) -> None:
    """Write the counts as they must be once `new` is saved. `old` is what that replaces, if it was made from it."""
    counts = read_history(folder)
    if not old or old.frames != new.frames:
        counts = {"undo": 0, "redo": 0}
    elif direction or old.revision != new.revision:
        back = "redo" if direction == "undo" else "undo"
        counts |= {back: counts[back] + 1} | ({direction: counts[direction] - 1} if direction else {"redo": 0})
        _write_step(path := _step_file(folder, back, counts[back]), new, old)
        finish(path, folder / FRAMES)
    elif old.words != new.words:
        counts["redo"] = 0
    if any(counts.values()) or (folder / COUNTS).exists():
        (into / COUNTS).write_text(json.dumps(counts))


def _write_step(path: Path, source: Result, target: Result) -> None:
    arrays: dict[str, Any] = {}
    for person in target.people:
        if person not in source.people:
            start = _start(source, person.id, person.frames, list(person.evidence))
            for name, values in person.columns.items():
                rows = _differing_rows(start.columns[name], values)
                arrays |= {f"{person.id} {name} rows": rows, f"{person.id} {name}": values[rows]}
    portraits = {person.id: person.portrait for person in source.people}
    step = {
        "revision": source.revision,
        "corrected": target.corrected,
        "people": [(p.id, p.name, p.frames.start, p.frames.stop, list(p.evidence)) for p in target.people],
        "portraits": {
            p.id: base64.b64encode(p.portrait or b"").decode()
            for p in target.people
            if p.portrait != portraits.get(p.id)
        },
    }
    if (source.words, source.transcription) != (target.words, target.transcription):
        step["words"] = _differing_words(source.words, target.words)
        step["transcription"] = target.transcription and asdict(target.transcription)
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.touch(0o600)
    np.savez(path, step=np.bytes_(json.dumps(step)), **arrays)


def _start(source: Result, id: str, frames: range, cues: list[str]) -> Person:
    """What a step makes a person from: whoever has that id, or nobody, with the frames and cues to come."""
    person = next((person for person in source.people if person.id == id), Person.absent(id, id)).over(frames)
    return replace(person, evidence={cue: person.evidence.get(cue, np.zeros(len(frames), np.float32)) for cue in cues})


def _differing_rows(a: Array, b: Array) -> Array:
    differs = (a != b) & ~(np.isnan(a) & np.isnan(b))
    return np.flatnonzero(differs.any(1) if differs.ndim > 1 else differs).astype(np.int32)


def _differing_words(a: tuple[Word, ...], b: tuple[Word, ...]) -> tuple[int, int, list[dict[str, Any]]]:
    """Start and stop of the part of `a` that differs, and what `b` has there."""

    def shared(a: tuple[Word, ...], b: tuple[Word, ...]) -> int:
        return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))

    head = shared(a, b)
    tail = shared(a[head:][::-1], b[head:][::-1])
    return head, len(a) - tail, [vars(word) for word in b[head : len(b) - tail]]


def stepped(result: Result, folder: Path, direction: Direction) -> Result:
    """The folder's `result`, with its last correction undone or done again."""
    if not (count := read_history(folder)[direction]):
        raise TalkspotError(f"{folder}: there is nothing to {direction}")
    with reading(path := _step_file(folder, direction, count)), np.load(path) as arrays:
        step = json.loads(arrays["step"].item())
        if step["revision"] != result.revision:
            raise TalkspotError(f"{folder}: cannot {direction}: its files have been changed by another program since")
        new = result.corrected_to(_restored(result, arrays, step["portraits"], *entry) for entry in step["people"])
        if "words" in step:
            start, stop, words = step["words"]
            words = *result.words[:start], *map(word_from_json, words), *result.words[stop:]
            new = replace(new, words=words, transcription=typed(step["transcription"], Transcription | None))
        return replace(new, corrected=bool(step["corrected"]))


def _restored(
    result: Result, arrays: Any, portraits: dict[str, str], id: str, name: str, start: int, stop: int, cues: list[str]
) -> Person:
    if f"{id} box" not in arrays:
        return result.person(id)
    person = _start(result, id, range(start, stop), cues)
    for column, values in person.columns.items():
        values[arrays[f"{id} {column} rows"]] = arrays[f"{id} {column}"]
    portrait = base64.b64decode(portraits[id]) or None if id in portraits else person.portrait
    return replace(person, name=name, portrait=portrait)
