"""The plan of a reframed video: which part of the source each pane shows in each frame."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array
from talkspot.render.camera import follow, widest
from talkspot.render.shot_plan import holds_floor, subjects
from talkspot.render.tuning import TUNING
from talkspot.result import Result


class Take(NamedTuple):
    """What lies between two cuts of the reframed video."""

    frames: range
    names: tuple[str, ...]  # whom each pane follows; one empty name where there is no face
    crops: Array  # (T, panes, 4) x, y, width, height in the source's pixels


def crop_path(result: Result, aspect: float) -> list[Take]:
    """Takes that cover the result, for a picture of this width over height."""
    picture = np.array([result.source.width, result.source.height], float)
    floors = [holds_floor(person) for person in result.people]
    takes: list[Take] = []
    for shot in result.shot_frames:
        boxes = [person.spread(person.box, shot, np.nan) for person in result.people]
        if visible := [n for n, box in enumerate(boxes) if not np.isnan(box).all()]:
            floor = np.array([result.people[n].spread(floors[n], shot, 0) > 0 for n in visible])
            names = [result.people[n].name for n in visible]
            takes += _takes(shot, names, floor, np.array([boxes[n] for n in visible]), picture, aspect)
        else:
            takes.append(Take(shot, ("",), np.tile(widest(picture, aspect), (len(shot), 1, 1))))
    return takes


def _takes(shot: range, names: list[str], floor: Array, boxes: Array, picture: Array, aspect: float) -> Iterator[Take]:
    """The takes of one shot, from (N, T) who holds the floor and their (N, T, 4) boxes."""
    heights = np.where(np.isnan(boxes[..., 0]), 0, np.maximum(boxes[..., 3] - boxes[..., 1], 1))
    boxes = np.array([_filled(box) for box in boxes])
    last_crop: dict[tuple[int, int], Array] = {}  # by person and number of panes
    on_screen: list[Array] = []
    for frames, people in subjects(floor, heights):
        panes = len(people)
        pane = picture.min() * np.array((aspect / panes, 1) if aspect > 1 else (1, 1 / aspect / panes))
        for part in _between_jumps(boxes[list(people), frames.start : frames.stop], frames):
            order = sorted(people, key=lambda n: boxes[n, part.start, ::2].sum())  # left in the source comes first
            crops = []
            for n in order:
                earlier = [*on_screen, *([last_crop[n, panes]] if (n, panes) in last_crop else [])]
                crops.append(follow(boxes[n, part.start : part.stop], picture, pane, earlier))
                last_crop[n, panes] = crops[-1][-1]
            on_screen = [crops[0][-1]] if panes == 1 else []
            yield Take(shot[part.start : part.stop], tuple(names[n] for n in order), np.stack(crops, 1))


def _filled(box: Array) -> Array:
    """(T, 4) with each gap filled by the last box before it, or at the start by the first."""
    seen = ~np.isnan(box[:, 0])
    return box[np.maximum.accumulate(np.where(seen, np.arange(len(box)), seen.argmax()))].astype(float)


def _between_jumps(boxes: Array, frames: range) -> list[range]:
    """`frames`, split wherever one of the (panes, T, 4) faces leaps, as at a missed cut. That gets a cut, not a pan."""
    size = (boxes[..., 2:] - boxes[..., :2]).max(-1)
    leaps = np.abs(np.diff(boxes, axis=1)).max(-1) > TUNING.jump * np.minimum(size[:, 1:], size[:, :-1]).clip(8)
    edges = (1 + np.flatnonzero(leaps.any(0))).tolist()
    return [frames[start:stop] for start, stop in zip([0, *edges], [*edges, len(frames)], strict=True)]
