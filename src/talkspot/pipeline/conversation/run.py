"""From results to the tables and the plot."""

import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from talkspot.errors import TalkspotError
from talkspot.export.formats import writing
from talkspot.formats.tables import write_table
from talkspot.formats.turn_table import TurnRow, turn_rows
from talkspot.pipeline.conversation.people import PersonRow, person_rows
from talkspot.pipeline.conversation.plot import Conversation, check_plot, write_plot
from talkspot.pipeline.corpus import Results, gather
from talkspot.progress import Progress, silent
from talkspot.result import Result, load
from talkspot.result.outputs import Outputs

PEOPLE_COLUMNS = "recording", "source", "analysed", *PersonRow._fields
TURN_COLUMNS = "recording", "source", *TurnRow._fields


@dataclass(frozen=True)
class ConversationStats:
    """The two tables. Each row is a dict by column, as `pandas.DataFrame` takes them."""

    people: list[dict[str, Any]]
    turns: list[dict[str, Any]]


def conversation_stats(
    results: Results,
    output: Path | str | None = None,
    *,
    turns: Path | str | None = None,
    plot: Path | str | None = None,
    force: bool = False,
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
) -> ConversationStats:
    """Count how people took turns: a row for each person in each recording, and a row for each turn.

    Args:
        results: Results, their folders, or folders that hold result folders, such as a batch's root.
        output: A CSV file for the table of people, or "-" for standard output.
        turns: The same for the table of turns.
        plot: A PNG, SVG or PDF file for the floor-transfer offsets and who follows whom. It needs matplotlib.
        force: Replace a file that was changed, or that talkspot did not write for any of these recordings.
        progress: Called with the stage's name, how much of it is done, and its total.
        warn: Called with each warning.
    """
    named = [Path(path) for path in (output, turns, plot) if path is not None]
    if len(set(map(os.path.realpath, named))) < len(named):
        raise TalkspotError("two of the outputs are the same file; give each its own name")
    if plot is not None:
        check_plot(Path(plot))
    found = gather(results, warn)

    stats, conversations, guards = ConversationStats([], []), [], []
    counted: dict[object, str] = {}
    for done, (label, entry) in enumerate(found.items(), 1):
        result = entry if isinstance(entry, Result) else load(entry)  # one at a time: a corpus need not fit in memory
        source, rows = result.source, turn_rows(result)
        if (first := counted.setdefault((source.fingerprint or label, result.frames), label)) != label:
            warn(f"{first} and {label} are results of the same recording, and both are counted")
        if not result.people:
            warn(f"{label}: nobody is seen or heard, so it has no rows")
        key = {"recording": label, "source": source.path.name}
        stats.people.extend(key | {"analysed": result.duration} | row._asdict() for row in person_rows(result, rows))
        stats.turns.extend(key | row._asdict() for row in rows)
        conversations.append(Conversation.of(label, result, rows))
        guards.append(Outputs.of(result, force=force))
        progress("Counting turns", done, len(found))

    outputs = Outputs.joint(guards)
    with ExitStack() as stack:  # if one file is refused, none is replaced
        scratches = {}
        for path, columns, table in ((output, PEOPLE_COLUMNS, stats.people), (turns, TURN_COLUMNS, stats.turns)):
            if path is not None:
                scratches[Path(path)] = scratch = stack.enter_context(writing(Path(path), "csv", outputs))
                write_table(columns, (row.values() for row in table), scratch)
        if plot is not None:
            scratches[Path(plot)] = scratch = stack.enter_context(outputs.writing(Path(plot)))
            write_plot(conversations, scratch, warn)
        for file, scratch in scratches.items():
            outputs.check_change(file, scratch)
    return stats
