"""The distribution of floor-transfer offsets, and who follows whom."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.extras import import_extra
from talkspot.formats.turn_table import TurnRow
from talkspot.render.lettering import Typesetter
from talkspot.result import Result
from talkspot.result.colours import colour
from talkspot.result.turns import TRANSFERS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# By suffix. Without a date, the same results give the same file.
METADATA = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
BIN, REACH = 5, 75  # frames: the width of a bar, and how far the histogram goes each way
PANELS_ACROSS, MOST_PANELS, MOST_PEOPLE = 3, 12, 8
LONGEST_LABEL = 20  # characters


@dataclass(frozen=True)
class Conversation:
    """What the plot needs of one recording."""

    label: str
    group: tuple[str, ...] | None  # its speakers, if the user has named them all; P1 is not the same in two recordings
    offsets: list[float]  # seconds
    follows: Counter[tuple[str, str]]  # floor transfers, from one name to another

    @classmethod
    def of(cls, label: str, result: Result, turns: Sequence[TurnRow]) -> Self:
        speakers = [person for person in result.people if person.talk_time]
        is_named = all(person.name != person.id for person in speakers)
        transfers = [turn for turn in turns if turn.kind in TRANSFERS]
        return cls(
            label,
            tuple(sorted(person.name for person in speakers)) if is_named else None,
            [turn.gap for turn in transfers if turn.gap is not None],
            Counter((turn.previous, turn.person) for turn in transfers if turn.previous),
        )


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in METADATA:
        raise TalkspotError(f"{path}: its suffix names no kind of plot; end the name in {', '.join(METADATA)}")
    import_extra("matplotlib", "notebook")


def write_plot(conversations: Sequence[Conversation], path: Path, warn: Callable[[str], None]) -> None:
    from matplotlib import rc_context

    texts = [text for each in conversations for text in (each.label, *_by_activity(each.follows))]
    # A name may hold dollar signs, and SVG's ids are random unless salted.
    with rc_context({"font.family": _families(texts), "text.parse_math": False, "svg.hashsalt": "talkspot"}):
        draw(conversations, warn).savefig(path, dpi=150, metadata=METADATA[path.suffix.lower()])


def draw(conversations: Sequence[Conversation], warn: Callable[[str], None]) -> "Figure":
    """The offsets of all recordings together, above a matrix for each recording or group of the same named speakers."""
    from matplotlib.figure import Figure

    groups: dict[object, list[Conversation]] = {}
    for each in conversations:
        if each.follows:
            groups.setdefault(each.group or each.label, []).append(each)
    if len(groups) > MOST_PANELS:
        warn(f"the plot shows who follows whom in {MOST_PANELS} of {len(groups)} groups; the table of turns has all")
    shown = sorted(groups.values(), key=len, reverse=True)[:MOST_PANELS]
    rows = math.ceil(len(shown) / PANELS_ACROSS)
    figure = Figure((10, 3.6 + 3.4 * rows), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(3.6, 3.4 * rows + 0.01))
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    _draw_offsets(top.subplots(), np.array([offset for each in conversations for offset in each.offsets]))
    for place, group in enumerate(shown, 1):
        axes = bottom.add_subplot(rows, min(len(shown), PANELS_ACROSS), place)
        title = _shortened(group[0].label) if len(group) == 1 else f"{len(group)} recordings"
        _draw_follows(axes, sum((each.follows for each in group), Counter()), title)
        bottom.suptitle("Who follows whom")
    return figure


def _draw_offsets(axes: "Axes", offsets: Array) -> None:
    """Bars are whole frames wide, so that each holds equally many of the possible offsets."""
    frames, starts = np.rint(offsets * FRAME_RATE), np.arange(-REACH, REACH, BIN)
    counts = np.bincount(((frames.clip(-REACH, REACH - 1) + REACH) // BIN).astype(int), minlength=len(starts))
    for index, (name, side) in enumerate({"gaps": starts >= 0, "between-overlaps": starts < 0}.items()):
        style = {"color": colour(index), "edgecolor": "white", "label": f"{name}: {counts[side].sum()}"}
        axes.bar(starts[side] / FRAME_RATE, counts[side], BIN / FRAME_RATE, align="edge", **style)  # type: ignore[arg-type]
    if len(offsets):
        axes.axvline(
            middle := float(np.median(offsets)), color="black", linestyle="--", label=f"median: {middle:.2f} s"
        )
    beyond = np.sum((frames < -REACH) | (frames >= REACH))
    axes.set_xlabel(
        "seconds from one speaker's end to the next one's start"
        + f" ({beyond} further out are in the outermost bars)" * bool(beyond)
    )
    axes.set(title="Floor-transfer offsets", ylabel="transfers", ylim=(0, 1.25 * max(1, counts.max())))
    axes.locator_params("y", integer=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")


def _draw_follows(axes: "Axes", follows: Counter[tuple[str, str]], title: str) -> None:
    everyone = _by_activity(follows)
    names = sorted(everyone[:MOST_PEOPLE], key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))  # P2, P10
    counts = np.array([[follows[before, after] for after in names] for before in names])
    axes.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        if row != column:
            ink = "white" if count > 0.6 * counts.max() else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=ink, fontsize="small")
    labels = list(map(_shortened, names))
    axes.set_xticks(range(len(names)), labels, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), labels)
    axes.set(xlabel="takes the floor", ylabel="had the floor")
    axes.set_title(title + f" ({len(names)} of {len(everyone)} people)" * (len(names) < len(everyone)), size="medium")


def _by_activity(follows: Counter[tuple[str, str]]) -> list[str]:
    return [name for name, _ in Counter(name for pair in follows.elements() for name in pair).most_common()]


def _shortened(text: str) -> str:
    """Both ends are kept, since names often differ only at one. A folder's name may hold bytes that are not text."""
    text, half = text.encode(errors="replace").decode(), LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def _families(texts: Sequence[str]) -> list[str]:
    """Matplotlib's own font, which has Latin, Greek and Cyrillic, and installed ones for other letters."""
    typesetter = Typesetter("")
    letters = sorted({letter for text in texts for letter in text if letter > "\u052f"})
    fonts = (font for letter in letters for _, font in typesetter.runs(letter) if isinstance(font.path, Path))
    return ["DejaVu Sans", *dict.fromkeys(str(font.getname()[0]) for font in fonts)]
