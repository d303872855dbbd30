"""Telling the user which parts of a recording could not be read."""

from collections.abc import Callable
from typing import Self

from talkspot.media.tuning import TUNING

Warn = Callable[[str], None]


class Damage:
    """Gathers the faults that the readers of one file meet from `start` seconds on, and reports each place once."""

    def __init__(self, name: object, warn: Warn, start: float = 0.0) -> None:
        self._name, self._warn, self._start = name, warn, start
        self._places: list[list[float]] = []  # start and stop, in the order met
        self._told = 0
        self._remarks: set[str] = set()
        self._cut: float | None = None

    @classmethod
    def unreported(cls) -> Self:
        """For a quick look at a file. The pass that reads its content reports the damage."""
        return cls("", lambda _: None)

    def note(self, start: float, stop: float) -> None:
        if stop < self._start:
            return
        start = max(start, self._start)
        if any(first <= start and stop <= last for first, last in self._places[-TUNING.max_damage_reports :]):
            return
        latest = self._places[-1] if self._told < len(self._places) else None
        if latest and latest[0] - TUNING.damage_gap <= stop and start <= latest[1] + TUNING.damage_gap:
            latest[:] = min(latest[0], start), max(latest[1], stop)
        else:
            self._places.append([start, stop])

    def cut_short(self, time: float) -> None:
        self._cut = time if self._cut is None else min(self._cut, time)

    def remark(self, time: float, message: str) -> None:
        """Say something about `time` once, though the readers of picture and of sound may both meet it."""
        if time >= self._start and message not in self._remarks and len(self._remarks) < TUNING.max_damage_reports:
            self._remarks.add(message)
            self._say(message)

    def reach(self, time: float) -> None:
        """Reading has come to `time`, so the places well before it are complete."""
        for start, stop in self._places[self._told : TUNING.max_damage_reports]:
            if stop + TUNING.damage_gap >= time:
                break
            where = f"at {start:.1f} s" if stop - start < 0.1 else f"from {start:.1f} to {stop:.1f} s"
            self._say(f"damaged {where}; picture or sound is missing or spoilt there")
            self._told += 1

    def finish(self) -> None:
        if self._cut is not None:  # damage in the last packets is part of the truncation
            self._places[self._told :] = [
                place for place in self._places[self._told :] if place[0] < self._cut - TUNING.torn_end
            ]
        self.reach(float("inf"))
        if rest := self._places[self._told :]:
            self._say(f"damaged in {len(rest)} more places from {rest[0][0]:.1f} to {rest[-1][1]:.1f} s")
        if self._cut is not None:
            self._say(f"cut short or unreadable after {self._cut:.1f} s; only the part before that was read")

    def _say(self, message: str) -> None:
        self._warn(f"{self._name}: {message}")
