"""What earlier chunks taught about each person, as sums that add when two people turn out to be one."""

from dataclasses import dataclass

import numpy as np

from talkspot.arrays import Array

Statistics = dict[str, Array]  # sufficient statistics, by what they describe


@dataclass(frozen=True)
class PriorStatistics:
    people: list[Statistics]  # one for each of the model's N people

    def recall(self, name: str, shape: tuple[int, ...]) -> Array:
        """(N, *shape), with zeros for those of whom this is not known."""
        return np.reshape([known.get(name, np.zeros(shape)) for known in self.people], (len(self.people), *shape))


def combined(*parts: Statistics) -> Statistics:
    sums: Statistics = {}
    for part in parts:
        sums |= {name: sums.get(name, 0) + values for name, values in part.items()}
    return sums
