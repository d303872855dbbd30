"""Which view to show when. A view is a camera, a crop of one face, or two crops stacked.

The plan is the cheapest sequence of takes, none shorter than two seconds. It pays for each frame in which a speaker
is out of the picture, for each cut, and for views that show more than they need to. N people, K views, T frames.
"""

import numpy as np

from talkspot.arrays import Array, bridged, runs
from talkspot.edit.tuning import TUNING
from talkspot.result import Person, Result

NEVER = 1000 * TUNING.missed  # the cost of a frame in which a view has no picture


def floors(result: Result, frames: range, person: str | None = None) -> Array:
    """(N, T) who should be in the picture. With a `person`, nobody else."""
    wanted = result.people if person is None else [result.person(person)]
    rows = [_holds_floor(someone, frames) & (someone in wanted) for someone in result.people]
    return np.array(rows, bool).reshape(-1, len(frames))


def _holds_floor(person: Person, frames: range) -> Array:
    """(T,) speech with short pauses filled in, and each turn begun a little early."""
    floor = bridged(person.spread(person.speaks, frames, 0) > 0, TUNING.min_pause)
    for start, _ in runs(floor):
        floor[max(0, start - TUNING.cut_lead) : start] = True
    return floor


def plan(costs: Array, cut: int = TUNING.cut) -> list[tuple[range, int]]:
    """Takes that cover the frames, each with its view, from the (K, T) whole-number cost of each view in each frame.

    With S_k(t) the cost of view k before frame t, and L the shortest take, the cheapest plan that ends at t costs

        best(t) = min over k and s ≤ t − L of best(s) + cut + S_k(t) − S_k(s).

    Among equal plans, the earlier view and the later cut win.
    """
    views, length = costs.shape
    shortest = min(TUNING.min_take, length)
    sums = np.pad(costs.cumsum(1, dtype=float), ((0, 0), (1, 0)))
    best, last_view = np.full(length + 1, np.inf), np.zeros(length + 1, int)
    best[0], lowest = 0, np.full((views, 1), np.inf)
    for first in range(shortest, length + 1, shortest):  # L ends at a time depend only on earlier ones
        ends = np.arange(first, min(first + shortest, length + 1))
        starts = ends - shortest
        lowest = np.minimum(lowest[:, -1:], np.minimum.accumulate(best[starts] - sums[:, starts], axis=1))
        totals = lowest + sums[:, ends] + cut
        best[ends], last_view[ends] = totals.min(0), totals.argmin(0)

    takes, stop = [], length
    while stop:
        view, latest = int(last_view[stop]), stop - shortest
        start = latest - int((best[latest::-1] - sums[view, latest::-1]).argmin())
        takes.append((range(start, stop), view))
        stop = start
    return takes[::-1]
