"""A result as the objects that analysts work with."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from talkspot.arrays import runs
from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.extras import import_extra
from talkspot.formats.turn_table import TurnRow, turn_rows
from talkspot.result import Result, rttm_text
from talkspot.result.colours import colour
from talkspot.result.frames_csv import BEARING, COLUMNS
from talkspot.result.model import CUE_PREFIX

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame
    from pyannote.core import Annotation


def to_pandas(result: Result, rows: Literal["turns", "frames"] = "turns") -> "DataFrame":
    """`result` as a table. `rows` is "turns" for the csv export's rows, or "frames" for those of frames.csv."""
    pandas = import_extra("pandas", "notebook")
    if rows == "turns":
        return pandas.DataFrame(turn_rows(result), columns=TurnRow._fields).astype({"gap": float})
    if rows != "frames":
        raise TalkspotError(f"rows is {rows!r}; choose 'turns' or 'frames'")
    tables = []
    for n, p in enumerate(result.people):
        values = np.array(p.frames) / FRAME_RATE, p.name, *p.box.T, *p.mouth.T, p.speaking, p.visible, p.moving
        cues = {CUE_PREFIX + cue: evidence for cue, evidence in p.evidence.items()}
        bearing = (
            {BEARING: result.bearing[n, p.first_frame - result.frames.start :][: len(p.frames)]} if result.fov else {}
        )
        tables.append(pandas.DataFrame(dict(zip(COLUMNS, values, strict=True)) | bearing | cues))
    table = pandas.concat(tables) if tables else pandas.DataFrame(columns=[*COLUMNS, *[BEARING] * bool(result.fov)])
    return table.sort_values("time", kind="stable", ignore_index=True)


def to_annotation(result: Result) -> "Annotation":
    """The turns as a pyannote Annotation, labelled with people's names."""
    core = import_extra("pyannote.core", "notebook")
    annotation = core.Annotation(uri=rttm_text(result.source.path.stem))
    for track, turn in enumerate(result.turns):
        annotation[core.Segment(turn.start, turn.end), track] = turn.person
    return annotation


def plot_timeline(result: Result, axes: "Axes | None" = None) -> "Axes":
    """A lane per person: solid where they speak on screen, hatched where unseen, and grey where they only listen.

    Args:
        result: What to draw.
        axes: Where to draw it; by default in a new figure.
    """
    if axes is None:
        size = 10, 1.3 + 0.4 * len(result.people)
        _, axes = import_extra("matplotlib.pyplot", "notebook").subplots(figsize=size, layout="constrained")
    for lane, person in enumerate(result.people):
        for mask, style in (
            (person.seen, {"facecolor": "0.93", "label": "in the picture"}),
            (person.speaks & person.seen, {"facecolor": colour(lane), "label": "speaking"}),
            (
                person.speaks & ~person.seen,
                {"facecolor": "none", "edgecolor": colour(lane), "hatch": "////", "label": "speaking unseen"},
            ),
        ):
            spans = [((person.first_frame + a) / FRAME_RATE, (b - a) / FRAME_RATE) for a, b in runs(mask)]
            axes.broken_barh(spans, (lane - 0.35, 0.7)).update(style)
    names = [person.name for person in result.people]
    axes.set_yticks(range(len(names)), names, parse_math=False)  # a name may hold dollar signs
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.set(xlim=(result.frames.start / FRAME_RATE, result.frames.stop / FRAME_RATE), xlabel="seconds")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    if names:
        key = axes.collections[-3 * len(names) :][:3]
        axes.legend(handles=key, ncols=3, loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderpad=0)
    return axes
