"""Recognising the kind of a label file, and scoring with its measure."""

import re
from collections.abc import Collection
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.evaluate.diarization import DiarizationScore, score_diarization
from talkspot.evaluate.localisation import LocalisationScore, score_localisation
from talkspot.evaluate.precision import PrecisionScore, score_precision
from talkspot.formats.turns import turn_format
from talkspot.result import Result
from talkspot.text_files import read_text

Score = DiarizationScore | PrecisionScore | LocalisationScore


def evaluate(
    result: Result,
    truth: str | Path,
    *,
    collar: float = 0.0,
    skip_overlap: bool = False,
    window: float = 0.4,
    video_id: str | None = None,
    skip: Collection[str] = (),
) -> Score:
    """Score a result against labels.

    Args:
        result: What to score.
        truth: Turns (RTTM, EAF, TextGrid or a table), an AVA CSV, or a CSV of mouth positions. It decides the measure.
        collar: For turns, the seconds left unscored on each side of a true turn's edges.
        skip_overlap: For turns, leave out the times when several people truly speak.
        window: For mouths, the seconds over which a speaker is chosen.
        video_id: What the file calls the video. By default the id given to `analyze`, or the file name.
        skip: For turns, the names of tiers that are not people.
    """
    truth, video_id = Path(truth), video_id or result.settings.get("video_id")
    if turn_format(truth):
        return score_diarization(result, truth, video_id, collar, skip_overlap, skip)
    if collar or skip_overlap or skip:
        raise TalkspotError(f"{truth}: holds no turns, and a collar or skipping applies to turns only")
    result.require_picture("scoring against anything but turns")
    top = read_text(truth)[:4000].lower()
    if re.search(r"entity.id|not.speaking|speaking.{1,9}audible", top):
        return score_precision(result, truth, video_id)
    if re.search(r"\btime\b", top):
        return score_localisation(
            result, truth, window, video_id, by_person=bool(re.search(r"\b(mouth.x|speaking)\b", top))
        )
    raise TalkspotError(
        f"{truth}: is not RTTM, EAF, TextGrid, an AVA CSV with labels, "
        "or a CSV with the columns person, start, end or time, x, y"
    )
