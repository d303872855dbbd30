"""Matching a video's own pictures, at whatever rate they come, to the frames of a result."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from talkspot.clock import FRAME_RATE
from talkspot.media.picture import Picture
from talkspot.media.reading import LONGEST_STILL
from talkspot.result import Result

_CUT_REACH = 2  # frames on each side of a result's cut within which the video's own cut lies


class Moment(NamedTuple):
    picture: Picture
    time: float  # seconds
    frame: float  # on the result's grid, and in the picture's own shot


def moments(pictures: Iterable[Picture], result: Result, frames: range) -> Iterator[Moment]:
    """The pictures that show during these frames, each with its own.

    A result knows a cut only to the nearest frame. Were a picture near it given to the wrong shot, a wrong crop would
    flash by, so there the cut is taken to lie between the two pictures that differ most.
    """
    cuts = [shot.start for shot in result.shot_frames if shot.start in frames[1:]]

    def nearby_cut(moment: Moment) -> int | None:
        after = bisect_left(cuts, moment.frame)
        near = min(cuts[max(0, after - 1) : after + 1], key=lambda cut: abs(cut - moment.frame), default=None)
        return near if near is not None and abs(near - moment.frame) <= _CUT_REACH + 1e-6 else None

    for cut, group in groupby(_steady(pictures, frames), nearby_cut):
        yield from _around(cut, group)


def _steady(pictures: Iterable[Picture], frames: range) -> Iterator[Moment]:
    def moment(picture: Picture, time: float) -> Moment:
        return Moment(picture, time, min(max(time * FRAME_RATE, frames.start), frames.stop - 1))

    def repeats(picture: Picture, since: float, until: float) -> Iterator[Moment]:
        if until - since > LONGEST_STILL:  # so that the marks on a still can change
            times = np.linspace(since, until, round((until - since) * FRAME_RATE) + 1)
            yield from (moment(picture, time) for time in times[1:-1].tolist())

    last = None
    for picture in pictures:
        if last:
            yield from repeats(last.picture, last.time, picture.time)
        else:
            yield from repeats(picture, (frames.start - 1) / FRAME_RATE, picture.time)
        yield (last := moment(picture, max(picture.time, frames.start / FRAME_RATE)))
    if last:
        yield from repeats(last.picture, last.time, frames.stop / FRAME_RATE)


def _around(cut: int | None, group: Iterable[Moment]) -> Iterable[Moment]:
    if cut is None:
        return group
    near = list(group)
    thumbnails = [moment.picture.whole_bgr(64) for moment in near]
    changes = [cv2.norm(before, after, cv2.NORM_L1) for before, after in pairwise(thumbnails)]
    if not any(changes):
        return near
    first_new = 1 + int(np.argmax(changes))
    return [
        moment._replace(frame=min(moment.frame, cut - 1) if index < first_new else max(moment.frame, cut))
        for index, moment in enumerate(near)
    ]
