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
        return np.array([known.get(name, np.zeros(shape)) for known in self.people])


def combined(first: Statistics, second: Statistics) -> Statistics:
    return first | second | {name: first[name] + second[name] for name in first if name in second}
