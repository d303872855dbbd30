"""Localisation error and detection rate for speakers' mouths, window by window (the first paper, section 4)."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from talkspot.clock import FRAME_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.formats.rows import own_rows
from talkspot.formats.tables import Row
from talkspot.result import Result
from talkspot.speaking import THRESHOLD

Point = tuple[float, float]


class Case(NamedTuple):
    """One true speaker in one window."""

    frame: int  # the middle of the window
    mouth: Point
    speakers: int  # how many truly speak in that window, which is how many guesses are allowed


@dataclass(frozen=True)
class LocalisationScore:
    within40: float  # share of cases with a speaker placed within 40 pixels
    within80: float
    mean_error: float | None  # pixels, over the cases in which a speaker was placed at all
    median_error: float | None
    cases: int
    cases_without_speaker: int
    cases_not_analysed: int  # outside the part of the video that was analysed; they are not scored
    window: float  # seconds

    def __str__(self) -> str:
        lines = [
            f"{100 * self.within40:.1f} % within 40 px and {100 * self.within80:.1f} % within 80 px "
            f"of {self.cases} true speakers in windows of {self.window:g} s"
        ]
        if self.mean_error is not None:
            lines.append(f"  localisation error: mean {self.mean_error:.1f} px, median {self.median_error:.1f} px")
        if self.cases_without_speaker:
            lines.append(f"  no speaker placed: {self.cases_without_speaker}")
        if self.cases_not_analysed:
            lines.append(f"  not scored: {self.cases_not_analysed} outside the analysed time")
        return "\n".join(lines)


def score_localisation(
    result: Result, truth: Path, window: float, video_id: str | None, *, by_person: bool
) -> LocalisationScore:
    if not 1 / FRAME_RATE <= window < math.inf:
        raise TalkspotError(f"the window is {window:g}; give a number of seconds, {1 / FRAME_RATE} or more")
    length = frames_in(window)
    columns = ("time", "person", "mouth_x", "mouth_y", "speaking") if by_person else ("time", "x", "y")
    rows = own_rows(truth, columns, result.source.path, video_id)
    cases = _cases_by_person(rows, length) if by_person else _cases_by_row(rows)
    errors = np.array([_error(result, case, length) for case in cases if case.frame in result.frames])
    if not len(errors):
        raise TalkspotError(f"{truth}: has no speaker's mouth to score within the analysed time")
    placed = errors[np.isfinite(errors)]
    return LocalisationScore(
        within40=float((errors <= 40).mean()),
        within80=float((errors <= 80).mean()),
        mean_error=float(placed.mean()) if len(placed) else None,
        median_error=float(np.median(placed)) if len(placed) else None,
        cases=len(errors),
        cases_without_speaker=len(errors) - len(placed),
        cases_not_analysed=len(cases) - len(errors),
        window=length / FRAME_RATE,
    )


def _error(result: Result, case: Case, length: int) -> float:
    """Pixels to the nearest of the likeliest speakers; infinite where none is placed."""
    start = case.frame - length // 2
    window = range(max(start, result.frames.start), min(start + length, result.frames.stop))
    guesses = []
    for person in result.people:
        if case.frame in person.frames:
            first = person.first_frame
            belief = person.speaking[max(window.start - first, 0) : window.stop - first].sum() / len(window)
            if belief >= THRESHOLD:
                guesses.append((belief, math.dist(person.mouth[case.frame - first], case.mouth)))
    likeliest = sorted(guesses, key=lambda guess: -guess[0])[: case.speakers]
    return min((distance for _, distance in likeliest if not math.isnan(distance)), default=math.inf)


def _frame(row: Row) -> int:
    return frames_in(min(max(row.number("time"), -1), 1e9))  # either bound is outside any analysis


def _cases_by_row(rows: list[Row]) -> list[Case]:
    """Each row of time, x, y is a speaker's mouth; rows with the same time are people who speak at once."""
    speakers = Counter(row.number("time") for row in rows)
    return [Case(_frame(row), (row.number("x"), row.number("y")), speakers[row.number("time")]) for row in rows]


def _cases_by_person(table: list[Row], length: int) -> list[Case]:
    """Windows laid end to end, each with a case for everyone who speaks throughout and shows a mouth in its middle."""
    windows: dict[int, dict[str, list[tuple[int, bool, Point]]]] = defaultdict(lambda: defaultdict(list))
    for row in table:
        mouth = row.number("mouth_x", empty=math.nan), row.number("mouth_y", empty=math.nan)
        frame, speaks = _frame(row), row.number("speaking", empty=0) >= THRESHOLD
        windows[frame // length][row.name("person")].append((frame, speaks, mouth))
    cases = []
    for index, people in windows.items():
        middle = index * length + length // 2
        speakers = sum(any(speaks for _, speaks, _ in rows) for rows in people.values())
        for rows in people.values():
            frame, _, mouth = min(rows, key=lambda row: abs(row[0] - middle))
            if all(speaks for _, speaks, _ in rows) and not math.isnan(sum(mouth)):
                cases.append(Case(frame, mouth, speakers))
    return cases
