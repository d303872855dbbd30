"""A multi-camera edit: on the speaker, and on the wide shot for overlaps and quick exchanges."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.edit.shot_plan import NEVER, floors, plan
from talkspot.edit.sync import Delay, find_delay, onsets
from talkspot.edit.tuning import TUNING
from talkspot.errors import TalkspotError
from talkspot.media.probe import probe
from talkspot.media.recording import Recording
from talkspot.result import Result

CameraFiles = Mapping[str, Path | str]
"""Each person's camera, by their id or name. Several may share a file."""

WIDE = "Wide"


@dataclass(frozen=True)
class Camera:
    recording: Recording
    delay: Delay
    people: tuple[str, ...] = ()  # whose close-up it is, by name; nobody's if it is wide

    @property
    def name(self) -> str:
        return " and ".join(self.people) or WIDE

    def rolling(self, frames: range) -> Array:
        """(T,) whether it has a picture."""
        times = np.array(frames) / FRAME_RATE
        own = times - self.delay.at_zero - self.delay.drift * times
        slack = 0.5 / FRAME_RATE
        return (own >= -slack) & (own + 1 / FRAME_RATE <= (self.recording.duration or np.inf) + slack)


class Shot(NamedTuple):
    frames: range
    camera: Camera

    @property
    def delay(self) -> float:
        return self.camera.delay.at((self.frames.start + self.frames.stop) / 2 / FRAME_RATE)


def files_of(cameras: CameraFiles | None, wide: Path | str | None) -> list[Path]:
    return [Path(file) for file in (*(cameras or {}).values(), *([wide] if wide else []))]


def in_step(
    result: Result, source: Recording, cameras: CameraFiles, wide: Path | str | None, warn: Callable[[str], None]
) -> list[Camera]:
    """The close-ups and then the wide shot, each with its delay. `source` is the analysed recording."""
    if not source.has_picture:
        raise TalkspotError(f"{source.path.name}: has no picture; for a multi-camera edit, analyse one of the cameras")
    if not cameras:
        raise TalkspotError(f"{wide}: a wide shot needs close-ups to cut to; add --camera NAME=FILE for each person")
    people: dict[Path, list[str]] = {}
    for key, file in cameras.items():
        name = result.person(key).name
        if any(name in names for names in people.values()):
            raise TalkspotError(f"{file}: {name} has a camera already; give each person one")
        people.setdefault(Path(file), []).append(name)
    views = [*people.items(), *([(Path(wide), [])] if wide else [])]
    recordings = [probe(file, needs_picture=True) for file, _ in views]  # before the slow part
    analysed = cache(lambda: onsets(source, warn))

    found = []
    for (file, names), recording in zip(views, recordings, strict=True):
        same = recording.fingerprint == source.fingerprint
        if (delay := Delay() if same else find_delay(analysed(), onsets(recording, warn))) is None:
            whose = f"the camera of {' and '.join(names)}" if names else "the wide shot"
            raise TalkspotError(f"{file}: its sound does not match that of {source.path.name}, so it cannot be {whose}")
        found.append(Camera(recording, delay, tuple(names)))
    filmed = {name for names in people.values() for name in names}
    if missing := [person.name for person in result.people if person.talk_time and person.name not in filmed]:
        warn(f"no camera was given for {', '.join(missing)}; {Path(wide or source.path).name} stands in")
    return found


def switch(
    result: Result, source: Recording, cameras: Sequence[Camera], spans: Sequence[range], person: str | None = None
) -> list[Shot]:
    """Shots that cover the spans. The analysed video stands in wherever no camera shows the speaker."""
    views, shots = [*cameras, Camera(source, Delay())], []
    cut = TUNING.cut if any(not camera.people for camera in cameras) else TUNING.close_cut
    for span in spans:
        floor = floors(result, span, person)
        unfilmed, costs = floor.copy(), []
        for camera in cameras:
            rolling = camera.rolling(span)
            shows = np.array([not camera.people or p.name in camera.people for p in result.people], bool)[:, None]
            unfilmed &= ~(shows & rolling)
            own = TUNING.missed * (floor & ~shows).sum(0) + (0 if camera.people else TUNING.wide)
            costs.append(np.where(rolling, own, NEVER))
        seen = np.reshape([p.spread(p.seen, span, 0) > 0 for p in result.people], floor.shape).astype(bool)
        costs.append(TUNING.missed * (floor & ~(unfilmed & seen)).sum(0) + TUNING.wide + 1)
        shots += [Shot(span[take.start : take.stop], views[view]) for take, view in plan(np.array(costs), cut)]
    return shots
