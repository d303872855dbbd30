"""The one rule by which rows become one person's, whether they come from chunks or from people who were merged."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from talkspot.result.model import Person


def merged(parts: Sequence[Person]) -> Person:
    """One person with the rows of all the `parts`, and the id, name and portrait of the first.

    Where parts share a frame, the place comes from one with a face, else one with a mouth, and the evidence from the
    likeliest speaker.
    """
    frames = range(min(part.frames.start for part in parts), max(part.frames.stop for part in parts))
    # Zeros that are never written take no memory, which matters for the many who come and go over hours.
    box, mouth = (np.full((len(frames), width), np.nan, np.float32) for width in (4, 2))
    speaking, rank = np.zeros((2, len(frames)))
    visible, moving = np.zeros((2, len(frames)), np.float32)
    evidence = {cue: np.zeros(len(frames), np.float32) for cue in dict.fromkeys(c for p in parts for c in p.evidence)}
    for part in parts:
        rows = slice(part.frames.start - frames.start, part.frames.stop - frames.start)
        own_rank = 4 * part.seen + 2 * ~np.isnan(part.mouth[:, 0]) + part.speaking
        placed, louder = own_rank >= rank[rows], part.speaking >= speaking[rows]
        for whole, values in ((box, part.box), (mouth, part.mouth), (moving, part.moving), (rank, own_rank)):
            np.copyto(whole[rows].T, values.T, where=placed)
        for cue, odds in part.evidence.items():
            np.copyto(evidence[cue][rows], odds, where=louder)
        np.copyto(speaking[rows], part.speaking, where=louder)
        visible[rows] = np.maximum(visible[rows], part.visible)
    rows_of = {"box": box, "mouth": mouth, "speaking": speaking, "visible": visible, "moving": moving}
    return replace(parts[0], first_frame=frames.start, evidence=evidence, **rows_of)  # type: ignore[arg-type]


def trimmed(person: Person) -> Person | None:
    """The person from when they are first seen or heard until they last are; None if they never are."""
    present = np.flatnonzero(person.seen | person.speaks)
    return person.over(person.frames[present[0] : present[-1] + 1]) if len(present) else None
