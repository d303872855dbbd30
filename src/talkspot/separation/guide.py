"""What the separation is told of each person: when they speak, and when they have moved."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from talkspot.arrays import Array, runs
from talkspot.clock import FRAME_RATE
from talkspot.separation.tuning import TUNING
from talkspot.speaking import speaks


@dataclass(frozen=True)
class Talker:
    turns: Array  # (K, 2) start and end in seconds, in order; K > 0
    moves: Array  # (M,) the seconds at which they are in a new place

    @classmethod
    def of(cls, speaking: Array, mouth: Array | None = None, cuts: Array | None = None, first_frame: int = 0) -> Self:
        """From P(speaking) (T,), the mouth's position (T, 2) in picture widths, and (T,) whether a shot begins."""
        moves = [] if mouth is None or cuts is None else _moves(mouth, cuts)
        return cls((first_frame + runs(speaks(speaking))) / FRAME_RATE, (first_frame + np.array(moves)) / FRAME_RATE)

    def distance(self, times: Array) -> Array:
        """Seconds from each of `times` to the nearest turn; 0 inside one."""
        following = np.searchsorted(self.turns[:, 1], times)
        starts, ends = np.append(self.turns[:, 0], np.inf), np.append(-np.inf, self.turns[:, 1])
        return np.minimum(starts[following] - times, times - ends[following]).clip(0)

    def place(self, times: Array) -> Array:
        return np.searchsorted(self.moves, times)


def _moves(mouth: Array, cuts: Array) -> list[int]:
    """The frames at which the mouth is far enough from its last place to be in a new one. Cuts do not count."""
    steps = np.nan_to_num(np.diff(mouth, axis=0, prepend=mouth[:1])) * ~cuts[:, None]
    path = np.cumsum(steps, axis=0) @ (1, 1j)
    moves, settled = [], 0
    for frame in range(TUNING.min_stay, len(path), TUNING.min_stay):
        if abs(path[frame] - path[settled]) > TUNING.move_distance:
            moves.append(frame - TUNING.min_stay // 2)
            settled = frame
    return moves
