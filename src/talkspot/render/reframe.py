"""The reframed video: each frame cut out of the source along the crop path."""

import csv
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.media.encode import Planes
from talkspot.render.crop_path import crop_path
from talkspot.render.drawing import BLACK, SCALES, even, fill
from talkspot.result import Result, csv_text

_MOST_ELONGATED = 3.0


class Reframer:
    def __init__(self, result: Result, aspect: tuple[float, float]) -> None:
        width, height = aspect
        if not (width > 0 and height > 0 and 1 / _MOST_ELONGATED <= width / height <= _MOST_ELONGATED):
            raise TalkspotError(f"the aspect {width:g}:{height:g} is not between 1:3 and 3:1")
        # The short side is the source's, so 1080p gives 1080 x 1920.
        scale = max(4, min(result.source.width, result.source.height)) / min(aspect)
        self.size = even(width * scale), even(height * scale)
        self._side_by_side = self.size[0] > self.size[1]
        self._takes = crop_path(result, self.size[0] / self.size[1])
        self._starts = [take.frames.start for take in self._takes]

    def paint(self, picture: Planes, frame: float, out: Planes) -> None:
        take = self._takes[bisect_right(self._starts, round(frame)) - 1]
        row, between = divmod(max(0.0, frame - take.frames.start), 1)
        before, after = take.crops[int(row)], take.crops[min(int(row) + 1, len(take.crops) - 1)]
        crops = before + between * (after - before)  # so that a move is as smooth as the source's own rate
        width, height = self.size
        if len(crops) == 1:
            panes = [(0, 0, width, height)]
        elif self._side_by_side:
            panes = [(0, 0, even(width / 2), height), (even(width / 2), 0, width, height)]
        else:
            panes = [(0, 0, width, even(height / 2)), (0, even(height / 2), width, height)]
        for crop, (left, top, right, bottom) in zip(crops, panes, strict=True):
            for source, plane, scale, black in zip(picture, out, SCALES, BLACK, strict=True):
                pane = plane[top // scale : bottom // scale, left // scale : right // scale]
                _cut_out(source, crop / scale, pane, black)
        if len(panes) > 1:
            (_, _, right, bottom), (left, top, _, _) = panes
            rule = max(2, even(min(self.size) / 360))
            fill(out, left - rule, top - rule, right + rule, bottom + rule, "black")

    def write_path(self, path: Path) -> None:
        """A row for each pane and each run of frames in which the crop stands still; in a move, that is every frame."""
        two_panes = ("left", "right") if self._side_by_side else ("top", "bottom")
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(("start", "end", "pane", "person", "x1", "y1", "x2", "y2"))
            for frames, names, crops in self._takes:
                corners = np.concatenate([crops[..., :2], crops[..., :2] + crops[..., 2:]], -1).round(1) + 0.0
                changes = 1 + np.flatnonzero(np.diff(corners, axis=0).any((1, 2)))
                panes = two_panes if len(names) > 1 else ("full",)
                for start, stop in pairwise([0, *changes, len(frames)]):
                    times = [f"{(frames.start + row) / FRAME_RATE:.2f}" for row in (start, stop)]
                    for pane, name, box in zip(panes, names, corners[start].tolist(), strict=True):
                        table.writerow((*times, pane, csv_text(name), *box))


def _cut_out(source: Array, crop: Array, pane: Array, black: int) -> None:
    """Scale the crop, which may lie between pixels and reach beyond the source, to fill the pane."""
    x, y, width, height = crop.tolist()
    across, down = width / pane.shape[1], height / pane.shape[0]
    to_source = np.array([[across, 0, x + across / 2 - 0.5], [0, down, y + down / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpAffine(source, to_source, pane.shape[::-1], pane, flags, cv2.BORDER_REPLICATE)
    left, right = (max(0, round((edge - x) / across)) for edge in (0, source.shape[1]))
    top, bottom = (max(0, round((edge - y) / down)) for edge in (0, source.shape[0]))
    pane[:top] = pane[bottom:] = pane[:, :left] = pane[:, right:] = black
