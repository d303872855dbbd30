"""The plan of a reframed video: which part of the source each pane shows in each frame."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from talkspot.arrays import Array, bridged, moving_max
from talkspot.edit import tuning as editing
from talkspot.edit.shot_plan import floors, plan
from talkspot.edit.spans import cut_at_shots
from talkspot.render.camera import follow, whole
from talkspot.render.tiles import Tiles, widened
from talkspot.render.tuning import TUNING
from talkspot.result import Result


class Take(NamedTuple):
    """What lies between two cuts of the reframed video."""

    frames: range
    names: tuple[str, ...]  # whom each pane follows; one empty name where there is no face
    crops: Array  # (T, panes, 4) x, y, width, height in the source's pixels
    tiles: Array  # (panes, 4) x1, y1, x2, y2, outside which each pane shows black


def crop_path(
    result: Result,
    aspect: float,
    spans: Sequence[range] | None = None,
    person: str | None = None,
    tiles_at: Callable[[int], Tiles] | None = None,
) -> list[Take]:
    """Takes that cover the `spans`, or the result, for a picture of this width over height.

    With a `person`, it follows nobody else's speech. `tiles_at` looks at the picture in a frame.
    """
    framer = _Framer(result, aspect, person, tiles_at)
    return [take for piece in cut_at_shots(result, spans or [result.frames]) for take in framer.takes(piece)]


class _Framer:
    def __init__(
        self, result: Result, aspect: float, person: str | None, tiles_at: Callable[[int], Tiles] | None
    ) -> None:
        self._result, self._aspect, self._person, self._tiles_at = result, aspect, person, tiles_at
        self._picture = np.array([result.source.width, result.source.height], float)
        self._no_tile = np.array([0, 0, *self._picture])
        self._orders: dict[frozenset[str], tuple[str, ...]] = {}  # of each pair that has been stacked
        self._places: dict[str, int] = {}  # each person's latest pane

    def takes(self, shot: range) -> Iterator[Take]:
        """Of frames within one shot of the source."""
        people, picture, aspect = self._result.people, self._picture, self._aspect
        boxes = {person.name: person.spread(person.box, shot, np.nan) for person in people}
        boxes = {name: box for name, box in boxes.items() if not np.isnan(box).all()}
        if not boxes:
            yield Take(shot, ("",), np.tile(whole(picture, aspect), (len(shot), 1, 1)), self._no_tile[None])
            return
        floor = dict(zip((person.name for person in people), floors(self._result, shot, self._person), strict=True))
        filled = {name: _filled(box) for name, box in boxes.items()}
        last_crop: dict[tuple[str, int], Array] = {}  # by person and number of panes
        tiles: dict[str, Array] = {}
        on_screen: list[Array] = []
        for frames, names in _subjects(floor, boxes):
            panes = len(names)
            pane = picture.min() * np.array((aspect / panes, 1) if aspect > 1 else (1, 1 / aspect / panes))
            for part in _between_jumps(np.array([filled[name][frames.start : frames.stop] for name in names]), frames):
                faces = {name: filled[name][part.start : part.stop] for name in names}
                middle = part[len(part) // 2]
                in_view = {name: box[middle] for name, box in boxes.items() if not np.isnan(box[middle, 0])}
                lines = cache(partial(self._tiles_at, shot[middle])) if self._tiles_at else None
                order, crops, limits = self._order(faces), [], []
                for name in order:
                    tiles[name] = self._tile(name, faces[name], in_view, tiles.get(name), lines)
                    limits.append(widened(tiles[name], faces[name], picture))
                    earlier = [*on_screen, *([last_crop[name, panes]] if (name, panes) in last_crop else [])]
                    crops.append(follow(faces[name], picture, limits[-1], pane, earlier))
                    last_crop[name, panes] = crops[-1][-1]
                on_screen = [crops[0][-1]] if panes == 1 else []
                yield Take(shot[part.start : part.stop], order, np.stack(crops, 1), np.array(limits))

    def _order(self, faces: dict[str, Array]) -> tuple[str, ...]:
        """Two people keep the panes that they had. At first, whoever is further left or higher up comes first."""
        if len(faces) == 1:
            return tuple(faces)
        names = sorted(faces, key=lambda name: (self._places.get(name, 0.5), np.median(faces[name], axis=0).sum()))
        order = self._orders.setdefault(frozenset(faces), tuple(names))
        self._places.update({name: place for place, name in enumerate(order)})
        return order

    def _tile(
        self, name: str, face: Array, in_view: dict[str, Array], last: Array | None, lines: Callable[[], Tiles] | None
    ) -> Array:
        """The tile of a (T, 4) face: the last one while the face stays inside it."""
        if last is not None and (last != self._no_tile).any() and _stays_inside(face, last):
            return last
        if lines and name in in_view:
            others = np.reshape([box for other, box in in_view.items() if other != name], (-1, 4))
            # A line that the face crosses at any time, such as a curtain's fold, is no side of its tile.
            (x1, y1, x2, y2), (left, _, right, _) = in_view[name], _core(face)
            if _stays_inside(face, tile := lines().around(np.array([min(x1, left), y1, max(x2, right), y2]), others)):
                return tile
        return self._no_tile


def _stays_inside(face: Array, tile: Array) -> bool:
    core = _core(face)
    return bool((core[:2] >= tile[:2]).all() and (core[2:] <= tile[2:]).all())


def _core(face: Array) -> Array:
    """(4,) the area that a (T, 4) face covers, without its rim. A tile's edge often crops the forehead or the chin."""
    rim = (face[:, 2:] - face[:, :2]) / (16, 4)
    return np.concatenate([(face[:, :2] + rim).min(0), (face[:, 2:] - rim).max(0)])


def _subjects(floor: dict[str, Array], boxes: dict[str, Array]) -> list[tuple[range, tuple[str, ...]]]:
    """Whom each take of a shot shows, from (T,) who holds the floor and the (T, 4) boxes of those who are seen."""
    tuning = editing.TUNING
    names = sorted(boxes, key=lambda name: -np.nansum(boxes[name][:, 3] - boxes[name][:, 1]))  # largest for longest
    in_view = {name: bridged(~np.isnan(boxes[name][:, 0]), tuning.min_absence) for name in names}
    talking = {name: floor[name] & in_view[name] for name in names}
    about = {name: moving_max(talking[name], tuning.min_take | 1) for name in names}
    speakers = np.sum(list(talking.values()), axis=0)
    views: list[tuple[str, ...]] = [(name,) for name in names]
    if len(speakers) >= tuning.min_take:
        views += [(a, b) for a, b in combinations(names, 2) if (about[a] & about[b]).any()]
    own = {name: tuning.absent * (~in_view[name] & ~floor[name]) - tuning.missed * talking[name] for name in names}
    costs = [
        tuning.missed * speakers + tuning.stacked * (len(view) - 1) + sum(map(own.__getitem__, view)) for view in views
    ]
    return [(frames, views[view]) for frames, view in plan(np.array(costs))]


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
