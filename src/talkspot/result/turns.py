"""Turns, and how they follow one another. Every output takes these terms from here.

The classes are those of Heldner and Edlund (2010), "Pauses, gaps and overlaps in conversations", under the names that
Levinson and Torreira (2015), "Timing in turn-taking and its implications for processing models of language", give them.
Both study pairs. For more people, the floor is with the turn that ends last of those that have started.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

LONGEST_BACKCHANNEL = 1.0  # seconds

Kind = Literal[
    "first",  # nobody had the floor
    "pause",  # its speaker had the floor, and goes on after a silence
    "gap",  # it takes the floor after a silence
    "between-overlap",  # it takes the floor before the other has ended
    "within-overlap",  # it lies within the turn that has the floor
    "backchannel",  # a within-overlap of at most LONGEST_BACKCHANNEL
]
TRANSFERS = "gap", "between-overlap"  # the kinds in which the floor passes from one person to another


@dataclass(frozen=True, order=True)
class Turn:
    """One person's unbroken speech: the papers' talkspurt, or inter-pausal unit."""

    start: float  # seconds
    end: float
    person: str  # the person's name
    confidence: float = field(default=1.0, compare=False)  # from 0 to 1: twice the mean of `speaking`, less 1

    @property
    def duration(self) -> float:
        return round(self.end - self.start, 6)


@dataclass(frozen=True)
class Interruption:
    """A turn that starts during another person's and outlasts it."""

    turn: Turn
    interrupted: Turn


@dataclass(frozen=True)
class Transition:
    """A turn, and the one that had the floor when it started."""

    turn: Turn
    previous: Turn | None

    @property
    def offset(self) -> float | None:
        """Seconds from the previous turn's end to this one's start. In a transfer, the floor-transfer offset."""
        return round(self.turn.start - self.previous.end, 6) if self.previous else None

    @property
    def kind(self) -> Kind:
        if self.previous is None:
            return "first"
        if self.turn.end <= self.previous.end:
            return "backchannel" if self.turn.duration <= LONGEST_BACKCHANNEL else "within-overlap"
        if self.turn.person == self.previous.person:
            return "pause"
        return "gap" if self.turn.start >= self.previous.end else "between-overlap"


def transitions(turns: Iterable[Turn]) -> list[Transition]:
    """One for each turn, in the turns' own order. Of two that start together, the longer takes the floor."""
    found: list[Transition] = []
    floor: Turn | None = None
    for turn in sorted(turns, key=lambda turn: (turn.start, -turn.end)):
        found.append(Transition(turn, floor))
        if floor is None or turn.end > floor.end:
            floor = turn
    return sorted(found, key=lambda transition: transition.turn)


def interruptions(turns: Iterable[Turn]) -> list[Interruption]:
    """In order of start. A turn that cuts off two people is listed twice."""
    found: list[Interruption] = []
    running: list[Turn] = []
    for turn in sorted(turns):
        running = [other for other in running if other.end > turn.start]
        found += [Interruption(turn, other) for other in running if other.start < turn.start and other.end < turn.end]
        running.append(turn)
    return found
