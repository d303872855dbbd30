"""Correcting who speaks when, and the words. Each function returns a new Result and leaves the old one as it is.

People are picked by id or name, and times are seconds. Someone who was never seen and has nothing left to say is
dropped.
"""

import math
from dataclasses import replace

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.result.corrections import joined_speech, newcomer, replaced
from talkspot.result.model import CORRECTION, Person, Result
from talkspot.result.places import placed_by_sound
from talkspot.result.text import clean_text
from talkspot.result.words import Transcription


def reassign(
    result: Result, source: str, target: str, start: float = 0.0, end: float = math.inf, *, new: bool = False
) -> Result:
    """Move what `source` says between `start` and `end` (seconds) to `target`. Faces stay where they are.

    Where neither is seen, the place that the speech came from moves with it.

    Args:
        result: What to correct; it is left as it is.
        source: The id or name of the person who was wrongly given the speech.
        target: The id or name of the person who really spoke.
        start: Seconds from which speech is moved.
        end: Seconds up to which it is moved.
        new: `target` is the name of someone who is not in the result yet.
    """
    giver, taker = result.person(source), newcomer(result, target) if new else result.person(target)
    if giver is taker:
        raise TalkspotError(f"{source!r} and {target!r} are the same person")
    giver, taker = giver.over(result.frames), taker.over(result.frames)
    moved = _speech_between(result, giver, start, end)
    joined = joined_speech(np.array([taker.speaking, giver.speaking * moved]))
    placed = moved & placed_by_sound(giver.seen, giver.mouth, result.source.height) & ~taker.seen & ~taker.speaks
    taker = replace(taker, mouth=np.where(placed[:, None], giver.mouth, taker.mouth))
    return replaced(result, _with_speaking(giver, giver.speaking * ~moved), _with_speaking(taker, joined))


def add_speech(result: Result, person: str, start: float, end: float, *, new: bool = False) -> Result:
    """Make `person` speak from `start` to `end`. With `new`, that is the name of someone not in the result yet."""
    speaker = (newcomer(result, person) if new else result.person(person)).over(result.frames)
    return replaced(result, with_speech(speaker, speaker.speaks | _between(result, start, end)))


def delete_speech(result: Result, person: str, start: float = 0.0, end: float = math.inf) -> Result:
    """Make `person` silent from `start` to `end`."""
    speaker = result.person(person).over(result.frames)
    return replaced(result, with_speech(speaker, speaker.speaks & ~_speech_between(result, speaker, start, end)))


def move_edge(result: Result, person: str, at: float, start: float | None = None, end: float | None = None) -> Result:
    """Give the turn that `person` has at the time `at` a new `start`, a new `end`, or both."""
    speaker = result.person(person).over(result.frames)
    old_start, old_end = _turn_at(result, speaker, at)
    moved = _between(result, old_start if start is None else start, old_end if end is None else end)
    return replaced(result, with_speech(speaker, speaker.speaks & ~_between(result, old_start, old_end) | moved))


def split_turn(result: Result, person: str, at: float) -> Result:
    """Make a new turn begin at the time `at`. A turn is unbroken speech, so the frame before it falls silent."""
    start, _ = _turn_at(result, result.person(person), at)
    if (frame := frames_in(at)) < frames_in(start) + 2:
        raise TalkspotError(f"{at:g} s is too near the start of the turn to split it")
    return delete_speech(result, person, (frame - 1) / FRAME_RATE, frame / FRAME_RATE)


def fix_word(result: Result, index: int, text: str) -> Result:
    """Replace the text of `result.words[index]`. Several words share its time, and an empty text deletes it."""
    if not 0 <= index < len(result.words):
        raise TalkspotError(f"{result.source.path.name}: has {len(result.words)} words, and none has the index {index}")
    old, later = result.words[index], result.words[index + 1 :]
    texts = clean_text(text, "word").split() if text.strip() else []
    times = np.linspace(old.start, old.end, len(texts) + 1).round(3).tolist()
    words = [replace(old, start=times[n], end=times[n + 1], text=new, probability=None) for n, new in enumerate(texts)]
    words[1:] = [replace(word, first=False, attached=False) for word in words[1:]]
    if later and old.first and not words:
        later = (replace(later[0], first=True), *later[1:])
    transcription = replace(result.transcription or Transcription(), corrected=True)
    return result.corrected_to(
        result.people, words=(*result.words[:index], *words, *later), transcription=transcription
    )


def with_speech(person: Person, speech: Array) -> Person:
    """The person speaking in just these frames: for certain, wherever that is a change."""
    return _with_speaking(person, np.where(speech == person.speaks, person.speaking, speech))


def _with_speaking(person: Person, speaking: Array) -> Person:
    shift = person.evidence.get(CORRECTION, np.zeros(len(speaking), np.float32)).copy()
    changed = speaking != person.speaking
    shift[changed] += _log_odds(speaking[changed]) - _log_odds(person.speaking[changed])
    return replace(person, speaking=speaking, evidence=person.evidence | {CORRECTION: shift})


def _log_odds(probability: Array) -> Array:
    probability = np.clip(probability, 1e-3, 1 - 1e-3)
    return np.log(probability / (1 - probability))


def _between(result: Result, start: float, end: float) -> Array:
    if not start < end:
        raise TalkspotError(f"the start, {start:g} s, must come before the end, {end:g} s")
    if not np.any(inside := (result.times >= start) & (result.times < end)):
        raise TalkspotError(f"{result.source.path.name}: no frame between {start:g} s and {end:g} s was analysed")
    return inside


def _speech_between(result: Result, person: Person, start: float, end: float) -> Array:
    if not np.any(speech := person.speaks & _between(result, start, end)):
        span = f"between {start:g} s and {min(end, result.frames.stop / FRAME_RATE):g} s"
        raise TalkspotError(f"{result.source.path.name}: {person.name} does not speak {span}, so nothing was changed")
    return speech


def _turn_at(result: Result, person: Person, at: float) -> tuple[float, float]:
    for start, end in (person.turn_frames / FRAME_RATE).tolist():
        if start <= at < end:
            return start, end
    raise TalkspotError(f"{result.source.path.name}: {person.name} has no turn at {at:g} s")
