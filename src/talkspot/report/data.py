"""What the page's scripts are told. Per-frame values travel as compressed integers, so that the page stays small."""

import base64
import os
import zlib
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.result import Person, Result, Word
from talkspot.result.colours import colour, ink
from talkspot.result.paths import relative_path
from talkspot.transcript import attributed

_EVIDENCE_STEP = 0.02  # log odds

# Any other cue is shown under its own key.
_CUE_LABELS = {
    "faces": "Faces",
    "appearance": "Appearance",
    "motion": "Head movement",
    "count": "Voices heard",
    "prominence": "Size in the picture",
    "segments": "Whole segment",
    "lips": "Lip movement",
    "synchrony": "Lips match sound",
    "voice": "Whose voice",
    "mfcc": "Timbre",
    "signature": "Microphone pattern",
    "binaural": "Sound direction",
    "spectrogram": "Spectrum",
    "correction": "Your correction",
}


def cue_label(cue: str) -> str:
    return _CUE_LABELS.get(cue, cue.replace("_", " ").capitalize())


def overlaps(result: Result) -> Array:
    """(R, 2) start and stop frames of the stretches in which two or more speak."""
    count = np.zeros(result.frames.stop, np.int16)
    for person in result.people:
        count[person.first_frame : person.frames.stop] += person.speaks
    return runs(count > 1)


def page_data(result: Result, folder: Path) -> dict[str, Any]:
    source = result.source
    return {
        "rate": FRAME_RATE,
        "start": result.frames.start,
        "stop": result.frames.stop,
        "width": source.width,
        "height": source.height,
        "duration": source.duration,
        "addresses": _addresses(source.path, folder),
        "cuts": [shot.start for shot in result.shot_frames[1:]],
        "overlaps": overlaps(result).tolist(),
        "evidenceStep": _EVIDENCE_STEP,
        "people": [_person(person, index) for index, person in enumerate(result.people)],
        "seenSilent": _seen_silent(result).tolist(),
        "utterances": _utterances(result),
    }


def _seen_silent(result: Result) -> Array:
    """(R, 2) start and stop frames of the stretches that show anyone who never speaks."""
    seen = np.zeros(result.frames.stop, bool)
    for person in result.people:
        seen[person.first_frame : person.frames.stop] |= person.seen & (not person.talk_time)
    return runs(seen)


def _utterances(result: Result) -> list[dict[str, Any]]:
    """Those of the analysed part, since the page seeks nowhere else."""
    numbers: dict[str | None, int] = {person.name: index for index, person in enumerate(result.people)}
    return [
        {"person": numbers.get(utterance.speaker), "words": [_word(word) for word in utterance.words]}
        for utterance in attributed(result)
        if utterance.speaker
        or (frames_in(utterance.end) > result.frames.start + 1 and frames_in(utterance.start) < result.frames.stop - 1)
    ]


def _word(word: Word) -> tuple[int, int, str, int]:
    return frames_in(word.start), frames_in(word.end), word.text, int(word.attached)


def _addresses(video: Path, folder: Path) -> list[str]:
    """Where to look for the video: where it was, then next to the folder, then inside it."""
    places = filter(None, [relative_path(video, folder), f"../{video.name}", video.name])
    return [quote(os.fsencode(place)) for place in dict.fromkeys(places)]


def _person(person: Person, index: int) -> dict[str, Any]:
    corners = np.rint(np.nan_to_num(person.box)).astype("<i2").T  # (4, T_n), all zero while unseen
    return {
        "name": person.name,
        "colour": colour(index),
        "ink": ink(index),
        "first": person.first_frame,
        "turns": person.turn_frames.tolist(),
        "confidences": [person.confidence(range(*turn)) for turn in person.turn_frames.tolist()],
        "unseenSpeech": (person.first_frame + runs(person.speaks & ~person.seen)).tolist(),
        "seen": (person.first_frame + runs(person.seen)).tolist(),
        "boxSteps": _packed(np.diff(corners.ravel(), prepend=0).astype("<i2")),
        "percent": _packed(np.floor(person.speaking * 100).astype(np.uint8)),  # down, so that 50 means speaking
        "cues": [
            {"label": cue_label(cue), "values": _packed(_steps(values))} for cue, values in person.evidence.items()
        ],
    }


def _steps(log_odds: Array) -> Array:
    return np.clip(np.rint(np.nan_to_num(log_odds.astype(float)) / _EVIDENCE_STEP), -30_000, 30_000).astype("<i2")


def _packed(values: Array) -> str:
    return base64.b64encode(zlib.compress(values.tobytes(), 3)).decode()
