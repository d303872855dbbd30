"""What the page's scripts are told. Per-frame values travel as compressed blocks, which it unpacks as it needs them."""

import base64
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote
from weakref import WeakKeyDictionary

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.media.recording import Recording
from talkspot.report.cues import cue_text
from talkspot.result import Person, Result, Word
from talkspot.result.blocks import BLOCK, Blocks, blocks_of
from talkspot.result.colours import colour, ink
from talkspot.result.model import FACE_CUES
from talkspot.result.paths import relative_path
from talkspot.result.places import side_of
from talkspot.result.source import fingerprint
from talkspot.transcript import attributed

_EVIDENCE_STEP = 0.02  # log odds

Key = TypeVar("Key")
Value = TypeVar("Value")


def _remembered(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """For as long as the argument lives: `review` asks again about whatever a correction has left as it was."""
    values = WeakKeyDictionary[Key, Value]()
    return lambda key: values[key] if key in values else values.setdefault(key, function(key))


def page_data(result: Result, folder: Path, blocks: Blocks) -> dict[str, Any]:
    source = result.source
    return people_data(result) | {
        "rate": FRAME_RATE,
        "start": result.frames.start,
        "stop": result.frames.stop,
        "width": source.width,
        "height": source.height,
        "duration": source.duration,
        "addresses": _addresses(source, folder),
        "cuts": [shot.start for shot in result.shot_frames[1:]],
        "evidenceStep": _EVIDENCE_STEP,
        "block": BLOCK,
        "rows": packed_rows(result, result.frames, blocks),
        "utterances": utterances(result),
    }


def people_data(result: Result) -> dict[str, Any]:
    """All that a correction can change, except rows and words. Spans are start and stop frames."""
    voices, seen_silent = np.zeros(result.frames.stop, np.int16), np.zeros(result.frames.stop, bool)
    for person in result.people:
        voices[person.first_frame : person.frames.stop] += person.speaks
        seen_silent[person.first_frame : person.frames.stop] |= person.seen & (not person.talk_time)
    cues = dict.fromkeys(cue for person in result.people for cue in person.evidence)
    return {
        "people": [
            _person(person) | _sides(person, result.source.width) | {"colour": colour(n), "ink": ink(n)}
            for n, person in enumerate(result.people)
        ],
        "overlaps": runs(voices > 1).tolist(),
        "seenSilent": runs(seen_silent).tolist(),
        "cues": [{"key": cue, "needs_face": cue in FACE_CUES, **cue_text(cue)._asdict()} for cue in cues],
    }


@_remembered
def _person(person: Person) -> dict[str, Any]:
    return {
        "id": person.id,
        "name": person.name,
        "first": person.first_frame,
        "stop": person.frames.stop,
        "turns": person.turn_frames.tolist(),
        "confidences": person.confidences,
        "unseenSpeech": (person.first_frame + runs(person.speaks & ~person.seen)).tolist(),
        "seen": (person.first_frame + runs(person.seen)).tolist(),
    }


def _sides(person: Person, width: int) -> dict[str, Any]:
    """The spans in which the person is beyond each edge of the picture."""
    side = side_of(person, width)
    return {name: (person.first_frame + runs(side == sign)).tolist() for name, sign in (("left", -1), ("right", 1))}


def packed_rows(result: Result, frames: range, blocks: Blocks) -> dict[str, Any]:
    """The blocks that hold these frames, by a person's id and the block's number."""
    return {
        f"{person.id} {block}": blocks.made(_packed, person, block)
        for person in result.people
        for block in blocks_of(person.frames)
        if block in blocks_of(frames)
    }


def _packed(rows: Person) -> tuple[int, list[str], str]:
    """The first frame, the cues that say anything here, and columns: x1, y1, x2, y2 as steps, percent, those cues."""
    cues = {cue: odds for cue, odds in rows.evidence.items() if odds.any()}
    corners = np.diff(np.rint(np.nan_to_num(rows.box)).T.ravel(), prepend=0)  # all zero while unseen
    percent = np.floor(rows.speaking * 100)  # down, so that 50 means speaking
    columns = np.concatenate([corners, percent, *map(_steps, cues.values())]).astype("<i2")
    return rows.first_frame, list(cues), base64.b64encode(zlib.compress(columns.tobytes(), 1)).decode()


def _steps(log_odds: Array) -> Array:
    return np.clip(np.rint(np.nan_to_num(log_odds.astype(float)) / _EVIDENCE_STEP), -30_000, 30_000)


@_remembered
def utterances(result: Result) -> list[dict[str, Any]]:
    """Those of the analysed part, since the page seeks nowhere else. `index` is the first word's in the result."""
    ids: dict[str | None, str] = {person.name: person.id for person in result.people}
    found, index, frames = [], 0, result.frames
    for said in attributed(result):
        if said.speaker or (frames_in(said.end) > frames.start + 1 and frames_in(said.start) < frames.stop - 1):
            found.append({"person": ids.get(said.speaker), "index": index, "words": list(map(_word, said.words))})
        index += len(said.words)
    return found


def _word(word: Word) -> tuple[int, int, str, int]:
    return frames_in(word.start), frames_in(word.end), word.text, int(word.attached)


def _addresses(source: Recording, folder: Path) -> list[str]:
    """Where to look for the video: inside the folder and next to it, as in a copied project, and then where it was."""
    nearby = source.path.name, f"../{source.path.name}"
    places = [place for place in nearby if fingerprint(folder / place) in (None, source.fingerprint)]
    ordered = filter(None, [*places, relative_path(source.path, folder), *nearby])
    return [quote(os.fsencode(place)) for place in dict.fromkeys(ordered)]
