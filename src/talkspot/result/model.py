"""A result and its parts: people and cues."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.lens import written_bearing
from talkspot.media.recording import Recording
from talkspot.result.turns import Interruption, Turn, interruptions
from talkspot.result.words import Transcription, Word
from talkspot.speaking import speaks

PAUSE = 7  # frames: a shorter silence does not end a turn
CUE_PREFIX = "cue_"
CORRECTION = "correction"  # the cue under which the user's changes to speech show
FACE_CUES = ("lips", "synchrony", "prominence")  # those that are measured on a face


@dataclass(frozen=True, eq=False)
class Person:
    """One person, with a row per frame from when they are first seen or heard until they last are."""

    id: str  # P1, P2, ... in order of first appearance
    name: str  # the id, until the user renames them
    first_frame: int
    box: Array  # (T_n, 4) x1, y1, x2, y2; NaN while the face is unseen
    mouth: Array  # (T_n, 2) NaN where there is no estimate; it may lie beyond the picture
    speaking: Array  # (T_n,) probabilities
    visible: Array  # (T_n,)
    moving: Array  # (T_n,)
    evidence: dict[str, Array] = field(default_factory=dict)  # cue -> (T_n,) log odds that it adds for speaking
    portrait: bytes | None = None  # JPEG; None for someone never seen

    @classmethod
    def absent(cls, id: str, name: str, first_frame: int = 0, portrait: bytes | None = None) -> "Person":
        """Someone with no rows yet."""
        box, mouth, none = (np.empty(shape, np.float32) for shape in ((0, 4), (0, 2), 0))
        return cls(id, name, first_frame, box, mouth, np.empty(0), none, none, portrait=portrait)

    @property
    def columns(self) -> dict[str, Array]:
        """Every array that has a row per frame, by name."""
        own = {name: getattr(self, name) for name in ("box", "mouth", "speaking", "visible", "moving")}
        return own | {CUE_PREFIX + cue: values for cue, values in self.evidence.items()}

    @property
    def frames(self) -> range:
        """The frames in which this person is present."""
        return range(self.first_frame, self.first_frame + len(self.speaking))

    @property
    def seen(self) -> Array:
        """(T_n,) whether the face has a box."""
        return ~np.isnan(self.box[:, 0])

    @property
    def speaks(self) -> Array:
        """(T_n,) whether the frame is part of a turn."""
        return speaks(self.speaking)

    @property
    def turn_frames(self) -> Array:
        """(R, 2) first frame of each turn, and the frame after its last."""
        return self.first_frame + runs(self.speaks)

    @cached_property
    def confidences(self) -> list[float]:
        """That of each turn."""
        return [_confidence(self.speaking[start:stop]) for start, stop in runs(self.speaks).tolist()]

    @property
    def talk_time(self) -> float:
        """Seconds spent speaking."""
        return int(np.count_nonzero(self.speaks)) / FRAME_RATE

    def confidence(self, turn: range) -> float:
        """How far `speaking` is above the threshold in these frames, from 0 to 1."""
        return _confidence(self.spread(self.speaking, turn, 0.0))

    def over(self, frames: range) -> "Person":
        """The same person with a row for each of these frames: unseen and silent where they were absent."""
        return replace(
            self,
            first_frame=frames.start,
            box=self.spread(self.box, frames, np.nan),
            mouth=self.spread(self.mouth, frames, np.nan),
            speaking=self.spread(self.speaking, frames, 0.0),
            visible=self.spread(self.visible, frames, 0.0),
            moving=self.spread(self.moving, frames, 0.0),
            evidence={cue: self.spread(values, frames, 0.0) for cue, values in self.evidence.items()},
        )

    def spread(self, rows: Array, frames: range, absent: float) -> Array:
        """`rows`, one for each of this person's frames, as one for each of `frames`."""
        spread = np.full((len(frames), *rows.shape[1:]), absent, np.result_type(rows, np.float32))
        shared = rows[max(0, frames.start - self.first_frame) : max(0, frames.stop - self.first_frame)]
        spread[max(0, self.first_frame - frames.start) :][: len(shared)] = shared
        return spread


def _confidence(speaking: Array) -> float:
    return round(2 * float(speaking.sum()) / len(speaking) - 1, 3)


@dataclass(frozen=True)
class CueUse:
    used: bool
    note: str = ""  # why not, or what was found


@dataclass(frozen=True, eq=False)
class Result:
    """Who speaks, where and when. In the arrays, N counts `people` and T counts `times`."""

    source: Recording
    frames: range  # the part of the frame grid that was analysed
    people: tuple[Person, ...]
    cuts: tuple[int, ...] = ()  # the first frame of each new shot
    settings: dict[str, Any] = field(default_factory=dict)
    cues: dict[str, CueUse] = field(default_factory=dict)
    sound_offset: float | None = None  # seconds by which the sound lags the picture, where it could be measured
    warnings: tuple[str, ...] = ()  # such as where a damaged file stopped
    given_faces: str = ""  # the AVA rows that `analyze --faces` was given, as CSV
    corrected: bool = False  # it holds work that analysing again would not bring back
    audio_fingerprints: tuple[str, ...] = ()  # of `source.audio_files`, when they were analysed
    words: tuple[Word, ...] = ()  # in order; `talkspot.transcript.attributed` says whose they are
    transcription: Transcription | None = None  # None until it has been transcribed
    history: tuple[str, ...] = ()  # the revisions that it was loaded or corrected from; not stored

    @cached_property
    def revision(self) -> str:
        """A digest of the recording, the names, the turns, the faces and fixed words: every correction changes it."""
        people = [(person.id, person.name, person.turn_frames.tolist()) for person in self.people]
        words = [word.text for word in self.words] if self.has_fixed_words else []
        digest = hashlib.sha256(ascii((self.source.fingerprint, self.frames, people, words)).encode())
        for person in self.people:
            left = np.rint(10 * person.box[person.seen, 0].astype(float)).astype("<i4")  # as frames.csv rounds it
            digest.update(ascii((person.first_frame + runs(person.seen)).tolist()).encode() + left.tobytes())
        return digest.hexdigest()

    @property
    def has_fixed_words(self) -> bool:
        return self.transcription is not None and self.transcription.corrected

    def corrected_to(self, people: Iterable[Person], **more: Any) -> "Result":
        """The result with other people, as the user's correction of this one. `save` lets it replace this one."""
        return replace(self, people=tuple(people), corrected=True, history=(*self.history, self.revision), **more)

    @cached_property
    def turns(self) -> list[Turn]:
        """Runs of `speaking` at 0.5 or more, in order of start."""
        return sorted(
            Turn(start / FRAME_RATE, stop / FRAME_RATE, person.name, confidence)
            for person in self.people
            for (start, stop), confidence in zip(person.turn_frames.tolist(), person.confidences, strict=True)
        )

    @cached_property
    def interruptions(self) -> list[Interruption]:
        """In order of start. A turn that cuts off two people is listed twice."""
        return interruptions(self.turns)

    @property
    def interruption_counts(self) -> tuple[Counter[str], Counter[str]]:
        """By name, how many of a person's turns interrupt someone, and how many are interrupted."""
        made = {each.turn for each in self.interruptions}
        suffered = {each.interrupted for each in self.interruptions}
        return Counter(turn.person for turn in made), Counter(turn.person for turn in suffered)

    @property
    def talk_time(self) -> dict[str, float]:
        """Seconds of speech by name."""
        return {person.name: person.talk_time for person in self.people}

    @property
    def duration(self) -> float:
        """Seconds that were analysed."""
        return len(self.frames) / FRAME_RATE

    @property
    def shot_frames(self) -> list[range]:
        """The frames of each shot."""
        inside = (cut for cut in self.cuts if cut in self.frames)
        return [range(*ends) for ends in pairwise(sorted({self.frames.start, *inside, self.frames.stop}))]

    @property
    def shots(self) -> list[tuple[float, float]]:
        """Start and end of each shot, in seconds."""
        return [(shot.start / FRAME_RATE, shot.stop / FRAME_RATE) for shot in self.shot_frames]

    def person(self, id_or_name: str) -> Person:
        for person in self.people:
            if id_or_name in (person.id, person.name):
                return person
        known = ", ".join(p.id if p.id == p.name else f"{p.id} ({p.name})" for p in self.people) or "nobody"
        raise TalkspotError(f"{self.source.path.name}: no person is called {id_or_name!r}; the result has {known}")

    def require_picture(self, purpose: str) -> None:
        if not self.source.has_picture:
            raise TalkspotError(f"{self.source.path.name}: has no picture, which {purpose} needs")

    @cached_property
    def times(self) -> Array:
        """(T,) seconds."""
        return np.arange(self.frames.start, self.frames.stop) / FRAME_RATE

    @cached_property
    def speaking(self) -> Array:
        """(N, T) probabilities; 0 while a person is absent."""
        return self._dense("speaking", 0.0)

    @cached_property
    def visible(self) -> Array:
        """(N, T) probabilities; 0 while a person is absent."""
        return self._dense("visible", 0.0)

    @cached_property
    def moving(self) -> Array:
        """(N, T) probabilities; 0 while a person is absent."""
        return self._dense("moving", 0.0)

    @cached_property
    def boxes(self) -> Array:
        """(N, T, 4) x1, y1, x2, y2; NaN while a face is unseen."""
        return self._dense("box", np.nan, 4)

    @cached_property
    def mouths(self) -> Array:
        """(N, T, 2) x, y; NaN where there is no estimate."""
        return self._dense("mouth", np.nan, 2)

    @property
    def fov(self) -> float | None:
        """The camera's horizontal field of view in degrees, if it was given."""
        return self.settings.get("fov")

    @cached_property
    def bearing(self) -> Array:
        """(N, T) degrees right of the camera's axis; NaN where nothing is known, and throughout without `fov`."""
        x = self.mouths[..., 0]
        return written_bearing(x, self.source.width, self.fov) if self.fov else np.full(x.shape, np.nan)

    def _dense(self, column: str, absent: float, *width: int) -> Array:
        rows = [person.spread(getattr(person, column), self.frames, absent) for person in self.people]
        return np.reshape(rows, (len(rows), len(self.frames), *width))

    def __repr__(self) -> str:
        talk = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in self.talk_time.items()) or "nobody"
        return f"<Result of {self.source.path.name}, {self.duration:.1f} s, {len(self.turns)} turns: {talk}>"
