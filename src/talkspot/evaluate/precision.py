"""Average precision against AVA-ActiveSpeaker labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.errors import TalkspotError
from talkspot.formats.ava import POSITIVE, read_ava, speaking_scores
from talkspot.result import Result


@dataclass(frozen=True)
class PrecisionScore:
    average_precision: float
    rows: int
    speaking_rows: int
    rows_without_face: int  # where the result has no face at the true box; they score 0
    rows_not_analysed: int  # outside the part of the video that was analysed; they are not scored

    def __str__(self) -> str:
        lines = [
            f"average precision {100 * self.average_precision:.2f} % over {self.rows} rows, "
            f"{self.speaking_rows} of them {POSITIVE}"
        ]
        if self.rows_without_face:
            lines.append(f"  scored 0: {self.rows_without_face} rows with no face found (see analyze --faces)")
        if self.rows_not_analysed:
            lines.append(f"  not scored: {self.rows_not_analysed} rows outside the analysed time")
        return "\n".join(lines)


def score_precision(result: Result, truth: Path, video_id: str | None) -> PrecisionScore:
    everything = read_ava(truth, result.source.path, video_id, labelled=True)
    faces = everything.within(result.frames)
    speaking = faces.speaking
    if not speaking.any():
        raise TalkspotError(f"{truth}: no row within the analysed time is {POSITIVE}, so there is no average precision")
    scores = speaking_scores(result, faces)
    return PrecisionScore(
        average_precision=average_precision(speaking, np.nan_to_num(scores)),
        rows=len(scores),
        speaking_rows=int(speaking.sum()),
        rows_without_face=int(np.isnan(scores).sum()),
        rows_not_analysed=len(everything.records) - len(scores),
    )


def average_precision(positive: Array, scores: Array) -> float:
    """The mean, over positive rows, of the best precision at that row's recall or beyond.

    The official figure depends on the order in which equal scores come, so this sorts as pandas does for it.
    """
    ranked = positive[::-1][scores[::-1].argsort(kind="quicksort")][::-1]
    precision = ranked.cumsum() / np.arange(1, len(ranked) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1][ranked].mean())
