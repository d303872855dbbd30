"""Where to point a virtual camera to hold one face. A crop is x, y, width, height in the source's pixels."""

from collections.abc import Sequence

import numpy as np

from talkspot.arrays import Array
from talkspot.render.tuning import TUNING


def whole(picture: Array, aspect: float) -> Array:
    """(4,) the smallest crop of this shape that holds all of a picture of size (2,), which lies in its middle."""
    size = np.array([aspect, 1.0]) * max(picture[0] / aspect, picture[1])
    return np.concatenate([(picture - size) / 2, size])


def follow(boxes: Array, picture: Array, tile: Array, pane: Array, earlier: Sequence[Array]) -> Array:
    """(T, 4) crops of one size that hold the (T, 4) face. They stand still for as long as they can.

    They keep inside `tile` (x1, y1, x2, y2), unless the face is too large for that or the tile too small.
    `pane` is the (2,) size that they will be scaled to, in an output whose short side is the picture's.
    An `earlier` crop is used again if it suits, since returning to a slightly different framing looks like a mistake.
    """
    origin, extent = np.array([*tile[:2], 0, 0]), tile[2:] - tile[:2]
    near, far = (boxes[:, :2] - tile[:2]).clip(0, extent), (boxes[:, 2:] - tile[:2]).clip(0, extent)
    face, centre = far - near, (near + far) / 2
    shape = np.array([pane[0] / pane[1], 1.0])
    for crop in earlier:
        if np.isclose(crop[2] / crop[3], shape[0]) and _suits(crop - origin, near, far, extent):
            return np.tile(crop, (len(boxes), 1))

    covered = (far.max(0) - near.min(0) + 2 * TUNING.margin * face.max(0)) / shape
    zoom = min(TUNING.max_zoom, TUNING.face_height * picture.min() / max(1, np.median(face[:, 1])))
    # In a tight tile, black bars are better than a crop that has to follow every sway.
    roomy = max(pane[1] / TUNING.max_tile_zoom, *np.minimum(covered, extent / shape))
    largest = min(max((extent / shape).min(), roomy), (picture / shape).min())
    height = min(max(pane[1] / zoom, *covered), largest)
    size = shape * max(height, *(np.quantile(face, 0.98, axis=0) / shape))
    return origin + steady(near, far, centre - TUNING.face_place * size, size, extent)


def steady(near: Array, far: Array, ideal: Array, size: Array, extent: Array) -> Array:
    """(T, 4) crops of this size that hold a face with the (T, 2) corners `near` and `far`, and move little.

    Their corner stays near `ideal` (T, 2), and they stay within an area of size `extent` or else about its middle.
    """
    face = far - near
    margin = np.minimum(TUNING.margin * face, (size - face) / 4)
    corner = np.empty(ideal.shape)
    for axis, room in enumerate(extent - size):
        inside = (0, room) if room >= 0 else (room / 2, room / 2)
        first, last, clear = far[:, axis] - size[axis], near[:, axis], margin[:, axis]  # the face is whole between them
        path = _eased(_holds(*(place.clip(*inside) for place in (ideal[:, axis], first + clear, last - clear))))
        corner[:, axis] = path.clip(np.minimum(first, last), np.maximum(first, last)).clip(*inside)
    return np.column_stack([corner, np.tile(size, (len(corner), 1))])


def _suits(crop: Array, near: Array, far: Array, extent: Array) -> bool:
    corner, size, margin = crop[:2], crop[2:], TUNING.margin * (far - near)
    holds = np.all((near - margin).clip(0) >= corner) and np.all((far + margin).clip(0, extent) <= corner + size)
    inside = np.all(corner >= -1e-6) and np.all(corner + size <= extent + 1e-6)
    ideal = (np.median(near + far, axis=0) / 2 - size * TUNING.face_place).clip(0, np.maximum(extent - size, 0))
    return bool(holds and inside and np.all(np.abs(ideal - corner) <= TUNING.reuse_offset * size))


def _holds(ideal: Array, low: Array, high: Array) -> Array:
    """(T,) constant over each longest run in which one place lies between `low` and `high` throughout."""
    starts, floor, ceiling = [0], -np.inf, np.inf
    for t, (at_least, at_most) in enumerate(zip(low.tolist(), high.tolist(), strict=True)):
        floor, ceiling = max(floor, at_least), min(ceiling, at_most)
        if floor > ceiling and t > starts[-1]:
            starts.append(t)
            floor, ceiling = at_least, at_most
    path = ideal.copy()
    for hold in map(slice, starts, [*starts[1:], len(ideal)]):
        if len(starts) == 1 or len(ideal[hold]) >= TUNING.min_hold:
            path[hold] = np.clip(np.median(ideal[hold]), low[hold].max(), high[hold].min())
    return path


def _eased(path: Array) -> Array:
    window = np.hanning(2 * TUNING.ease + 1)
    return np.convolve(np.pad(path, TUNING.ease, "edge"), window / window.sum(), "valid").round(3)
