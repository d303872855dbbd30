"""Diarization error rate against an RTTM file, in continuous time."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.formats.turns import read_turns
from talkspot.result import Result


@dataclass(frozen=True)
class DiarizationScore:
    der: float  # (missed + false_alarm + confusion) / speech
    missed: float  # seconds, counted once for each speaker
    false_alarm: float
    confusion: float
    speech: float  # true speech that was scored
    collar: float  # seconds left unscored on each side of a true turn's edges
    overlap_scored: bool
    pairing: dict[str, str]  # our name -> true name
    speech_not_analysed: float  # true speech outside the part of the video that was analysed, which is not scored

    def __str__(self) -> str:
        overlap = "scored" if self.overlap_scored else "not scored"
        parts = {"missed": self.missed, "false alarm": self.false_alarm, "confusion": self.confusion}
        lines = [
            f"DER {100 * self.der:.2f} % of {self.speech:.2f} s of speech "
            f"(collar {self.collar:g} s on each side, overlap {overlap})",
            *(f"  {name:12}{100 * seconds / self.speech:6.2f} %" for name, seconds in parts.items()),
            "  pairing     " + (", ".join(f"{ours} = {true}" for ours, true in self.pairing.items()) or "none"),
        ]
        if self.speech_not_analysed:
            lines.append(f"  not scored: {self.speech_not_analysed:.2f} s of speech outside the analysed time")
        return "\n".join(lines)


def score_diarization(
    result: Result, truth: Path, video_id: str | None, collar: float, skip_overlap: bool, skip: Collection[str]
) -> DiarizationScore:
    from scipy.optimize import linear_sum_assignment

    if not 0 <= collar < np.inf:
        raise TalkspotError(f"the collar is {collar:g}; give a number of seconds, 0 or more")
    true = {name: spans for name, spans in read_turns(truth, result.source, video_id, skip).items() if len(spans)}
    if not true:
        raise TalkspotError(f"{truth}: has no turn with any speech")
    said = {person.name: person.turn_frames / FRAME_RATE for person in result.people}
    analysed = np.array([[result.frames.start, result.frames.stop]]) / FRAME_RATE
    collars = np.concatenate(list(true.values())).reshape(-1, 1) + np.array([-collar, collar])

    # Between two neighbouring edges nothing changes, so each such piece is scored at its middle.
    edges = np.unique(np.concatenate([analysed, collars, *true.values(), *said.values()]).round(9))
    middles, lengths = (edges[:-1] + edges[1:]) / 2, np.diff(edges)  # (I,)
    is_true, is_said = _covers(true.values(), middles), _covers(said.values(), middles)  # (J, I), (N, I)
    is_analysed, in_collar = _covers([analysed, collars], middles)
    n_true, n_said = is_true.sum(0), is_said.sum(0)
    seconds = lengths * (is_analysed & ~in_collar & ~(skip_overlap & (n_true > 1)))
    speech = float(seconds @ n_true)
    if not speech:
        raise TalkspotError(f"{truth}: none of its speech is left to score within the analysed time, less the collar")

    shared = (is_said * seconds) @ is_true.T  # (N, J)
    ours, theirs = linear_sum_assignment(shared, maximize=True)
    missed, false_alarm = seconds @ np.maximum(n_true - n_said, 0), seconds @ np.maximum(n_said - n_true, 0)
    confusion = seconds @ (np.minimum(n_true, n_said) - (is_said[ours] & is_true[theirs]).sum(0))
    our_names, true_names = list(said), list(true)
    return DiarizationScore(
        der=float(missed + false_alarm + confusion) / speech,
        missed=round(float(missed), 6),
        false_alarm=round(float(false_alarm), 6),
        confusion=round(float(confusion), 6),
        speech=round(speech, 6),
        collar=collar,
        overlap_scored=not skip_overlap,
        pairing={our_names[n]: true_names[j] for n, j in zip(ours, theirs, strict=True) if shared[n, j]},
        speech_not_analysed=round(float((lengths * ~is_analysed) @ n_true), 6),
    )


def _covers(groups: Iterable[Array], times: Array) -> Array:
    """(groups, times) whether any of a group's spans, which may overlap, holds each time."""
    rows = [np.sort(spans[:, 0]).searchsorted(times) > np.sort(spans[:, 1]).searchsorted(times) for spans in groups]
    return np.array(rows, bool).reshape(-1, len(times))
