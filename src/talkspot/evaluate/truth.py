"""The kind of truth decides the measure."""

import re
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.evaluate.diarization import DiarizationScore, score_diarization
from talkspot.evaluate.localisation import LocalisationScore, score_localisation
from talkspot.evaluate.precision import PrecisionScore, score_precision
from talkspot.result import Result
from talkspot.text_files import read_text

Score = DiarizationScore | PrecisionScore | LocalisationScore


def evaluate(
    result: Result, truth: str | Path, *, collar: float = 0.0, skip_overlap: bool = False, window: float = 0.4
) -> Score:
    """Score `result` against an RTTM file, an AVA CSV, or a CSV of mouth positions.

    For RTTM, `collar` is the seconds left unscored on each side of a true turn's edges, and `skip_overlap` leaves out
    the times when several people truly speak. For mouths, `window` is the seconds over which a speaker is chosen.
    """
    truth = Path(truth)
    top = read_text(truth)[:4000].lower()
    if truth.suffix.lower() == ".rttm" or re.search(r"^(speaker|spkr-info)\s.*<na>", top, re.MULTILINE):
        return score_diarization(result, truth, collar, skip_overlap)
    if collar or skip_overlap:
        raise TalkspotError(f"{truth}: is not RTTM, and a collar or skipping overlap applies to RTTM only")
    if re.search(r"entity.id|not.speaking|speaking.{1,9}audible", top):
        return score_precision(result, truth)
    if re.search(r"\btime\b", top):
        return score_localisation(result, truth, window, by_person=bool(re.search(r"\b(mouth.x|speaking)\b", top)))
    raise TalkspotError(f"{truth}: is not RTTM, an AVA CSV with labels, or a CSV with the columns time, x, y")
