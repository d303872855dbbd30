"""The reframed video: each frame cut out of the source along the crop path."""

import csv
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.media.encode import Planes
from talkspot.media.picture import Size
from talkspot.render.crop_path import Take
from talkspot.render.drawing import Pane, cut_out, even, fill, to_pane
from talkspot.result import Result, csv_text


class Reframer:
    def __init__(self, result: Result, takes: Sequence[Take], size: Size) -> None:
        self._result, self._takes, self._size = result, takes, size
        self._side_by_side = size[0] > size[1]
        self._starts = [take.frames.start for take in takes]

    @property
    def enlargement(self) -> float:
        """Output pixels to a source pixel, in the typical frame."""
        areas = np.concatenate([take.crops[..., 2:].prod(-1).sum(-1) for take in self._takes])
        return float(np.sqrt(np.prod(self._size) / np.median(areas)))

    def _layout(self, frame: float) -> list[tuple[Array, Array, Pane]]:
        """Each pane's crop, tile and place."""
        take = self._takes[bisect_right(self._starts, round(frame)) - 1]
        row, between = divmod(max(0.0, frame - take.frames.start), 1)
        before, after = take.crops[int(row)], take.crops[min(int(row) + 1, len(take.crops) - 1)]
        crops = before + between * (after - before)  # so that a move is as smooth as the source's own rate
        width, height = self._size
        if len(crops) == 1:
            panes = [(0, 0, width, height)]
        elif self._side_by_side:
            panes = [(0, 0, even(width / 2), height), (even(width / 2), 0, width, height)]
        else:
            panes = [(0, 0, width, even(height / 2)), (0, even(height / 2), width, height)]
        return list(zip(crops, take.tiles, panes, strict=True))

    def paint(self, picture: Planes, frame: float, out: Planes) -> None:
        layout = self._layout(frame)
        for crop, tile, pane in layout:
            cut_out(picture, crop, out, pane, tile)
        if len(layout) > 1:
            (_, _, right, bottom), (left, top, _, _) = (pane for _, _, pane in layout)
            rule = max(2, even(min(self._size) / 360))
            fill(out, left - rule, top - rule, right + rule, bottom + rule, "black")

    def faces(self, frame: int) -> Array:
        boxes = self._result.boxes[:, frame - self._result.frames.start]
        return np.concatenate([to_pane(boxes, crop, pane) for crop, _, pane in self._layout(frame)])

    def write_path(self, path: Path) -> None:
        """A row for each pane and each run of frames in which the crop stands still; in a move, that is every frame."""
        two_panes = ("left", "right") if self._side_by_side else ("top", "bottom")
        picture = 0, 0, self._result.source.width, self._result.source.height
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(("start", "end", "pane", "person", "x1", "y1", "x2", "y2"))
            for frames, names, crops, tiles in self._takes:
                limits = np.where((tiles == picture).all(1, keepdims=True), np.inf * np.array([-1, -1, 1, 1]), tiles)
                near, far = (
                    np.maximum(crops[..., :2], limits[:, :2]),
                    np.minimum(crops[..., :2] + crops[..., 2:], limits[:, 2:]),
                )
                corners = np.concatenate([near, far], -1).round(1) + 0.0
                changes = 1 + np.flatnonzero(np.diff(corners, axis=0).any((1, 2)))
                panes = two_panes if len(names) > 1 else ("full",)
                for start, stop in pairwise([0, *changes, len(frames)]):
                    times = [f"{(frames.start + row) / FRAME_RATE:.2f}" for row in (start, stop)]
                    for pane, name, box in zip(panes, names, corners[start].tolist(), strict=True):
                        table.writerow((*times, pane, csv_text(name), *box))
