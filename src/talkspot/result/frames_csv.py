"""frames.csv: a row per person present per frame. Both directions work in blocks, to bound the memory."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.lens import written_bearing
from talkspot.result.blocks import BLOCK, Blocks, blocks_of
from talkspot.result.model import CUE_PREFIX, Person, Result
from talkspot.result.text import csv_text
from talkspot.speaking import THRESHOLD, speaks
from talkspot.text_files import read_text

COLUMNS = ("time", "person", "x1", "y1", "x2", "y2", "mouth_x", "mouth_y", "speaking", "visible", "moving")
BEARING = "bearing"  # the next column, where the field of view is known. It follows from mouth_x, so it is not read

_NAME = b"\0"  # stands for the name
_FORMAT = b"%.2f," + _NAME + b",%.1f,%.1f,%.1f,%.1f,%.1f,%.1f,%.12g,%.6g,%.6g"
_JUST_SILENT = THRESHOLD - 1e-12  # so that rounding never starts a turn
_AS_WRITTEN = re.compile(rf"{','.join(COLUMNS)}(,{BEARING})?(,{CUE_PREFIX}\w+)*\n(\d+\.\d\d,|$)".encode())
_TITLE_LINES = 20  # how far down the header is looked for
_BLOCK_CHARACTERS = 1 << 21

_Lens = tuple[int, float] | None  # the picture's width and the field of view


def write_frames(result: Result, path: Path, blocks: Blocks) -> None:
    cues = list(dict.fromkeys(cue for person in result.people for cue in person.evidence))
    lens = (result.source.width, result.fov) if result.fov else None
    with path.open("wb") as file:
        file.write(_line([*COLUMNS, *[BEARING] * bool(lens), *(CUE_PREFIX + cue for cue in cues)]) + b"\n")
        for block in blocks_of(result.frames):
            parts = [_part(p, block, lens, cues, blocks) for p in result.people if block in blocks_of(p.frames)]
            file.write(blocks.joined(_interleaved, block, parts))


class _Part(NamedTuple):
    """A person's lines in one block. The name and the end are put in late, since a correction changes them all."""

    first_row: int
    text: bytes
    name: bytes
    end: bytes  # the last cues, where they say nothing


def _interleaved(parts: list[_Part]) -> bytes:
    lines = np.full((BLOCK, len(parts)), b"", object)
    for n, part in enumerate(parts):
        own = part.text.replace(_NAME, part.name).replace(b"\n", part.end).splitlines(keepends=True)
        lines[part.first_row :][: len(own), n] = own
    return b"".join(lines.ravel().tolist())


def _line(cells: Sequence[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().removesuffix("\r\n").encode()


def _part(person: Person, block: int, lens: _Lens, cues: list[str], blocks: Blocks) -> _Part:
    rows = slice(max(0, block * BLOCK - person.first_frame), (block + 1) * BLOCK - person.first_frame)
    own, end = [cue if cue in person.evidence else None for cue in cues], b"\n"
    while own and (own[-1] is None or not person.evidence[own[-1]][rows].any()):
        end = (b"," if own.pop() is None else b",0.00") + end
    text = blocks.made(_numbers, person, block, lens, *own)
    return _Part(max(0, person.first_frame - block * BLOCK), text, _line([csv_text(person.name)]), end)


def _numbers(rows: Person, lens: _Lens, *cues: str | None) -> bytes:
    speaking = rows.speaking.astype(float)
    values = np.column_stack(
        [
            np.arange(rows.frames.start, rows.frames.stop) / FRAME_RATE,
            rows.box,
            rows.mouth,
            np.where(speaks(speaking), speaking, np.minimum(speaking, _JUST_SILENT)),
            rows.visible,
            rows.moving,
            *([written_bearing(rows.mouth[:, 0], *lens)] if lens else []),
            *(np.full(len(speaking), np.nan) if cue is None else rows.evidence[cue] for cue in cues),
        ]
    )
    text = (
        (_FORMAT + b",%.1f" * bool(lens) + b",%.2f" * len(cues) + b"\n") * len(values) % tuple(values.ravel().tolist())
    )
    return text.replace(b"nan", b"")


def is_as_written(path: Path) -> bool:
    """Whether the file begins as talkspot writes it, with no column of someone else's."""
    with path.open("rb") as file:
        return bool(_AS_WRITTEN.match(file.read(4096)))


def _as_written(path: Path) -> TextIO:
    """The table in talkspot's own layout, also if a spreadsheet saved it with other separators or more columns."""
    if is_as_written(path):
        return path.open(encoding="utf-8")
    text, table = read_text(path), io.StringIO()
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        headers = ([cell.strip().lower() for cell in row] for row in islice(rows, _TITLE_LINES))
        if header := next((cells for cells in headers if set(COLUMNS) <= set(cells)), None):
            break
    else:
        raise ValueError(f"it needs the columns {', '.join(COLUMNS)}")
    names = [*COLUMNS, *(name for name in header if name.startswith(CUE_PREFIX))]
    pick, writer = itemgetter(*map(header.index, names)), csv.writer(table, lineterminator="\n")
    writer.writerow(names)
    for row in rows:
        if any(cell.strip() for cell in row[len(header) :]):
            raise ValueError(f"line {rows.line_num} has more values than there are columns")
        time, name, *numbers = (cell.strip() for cell in pick(row + [""] * (len(header) - len(row))))
        writer.writerow([time.replace(",", "."), name, *(number.replace(",", ".") for number in numbers)])
    table.seek(0)
    return table


def read_frames(path: Path, people: Sequence[Person], lengths: Sequence[int]) -> tuple[Person, ...]:
    """Fill in the arrays of `people`, who have `lengths` rows each. Raises ValueError for a damaged file."""
    if sum(lengths) * len(COLUMNS) > path.stat().st_size:
        raise ValueError("rows are missing")
    index = {_with_nan(csv_text(person.name)): n for n, person in enumerate(people)}
    with _as_written(path) as file:
        header = next(csv.reader([file.readline()]))
        used = [column for column, name in enumerate(header) if name != BEARING]
        cues = [header[column].removeprefix(CUE_PREFIX) for column in used[len(COLUMNS) :]]
        tables = [np.full((length, len(used)), np.nan, np.float32) for length in lengths]
        speaking = [np.full(length, np.nan) for length in lengths]  # in float32, frames near 1 could not be ranked
        count = 0
        while lines := file.readlines(_BLOCK_CHARACTERS):
            block = _parse(lines, used, index)
            count += len(block)
            for n in np.unique(block[:, 1]).astype(int):
                mine = block[block[:, 1] == n]
                rows = np.rint(mine[:, 0] * FRAME_RATE) - people[n].first_frame
                if not np.all((rows >= 0) & (rows < lengths[n])):
                    raise ValueError(f"{people[n].name} has rows at other times than result.json says")
                tables[n][rows.astype(int)], speaking[n][rows.astype(int)] = mine, mine[:, 8]
    if count != sum(lengths):
        raise ValueError(f"it has {count} rows, where result.json says {sum(lengths)}")
    return tuple(_filled(*parts, cues) for parts in zip(people, tables, speaking, strict=True))


def _with_nan(text: str) -> str:
    """Spell out the empty cells, which numpy's fast parser refuses."""
    return text.replace(",,", ",nan,").replace(",,", ",nan,").replace(",\n", ",nan\n")


def _parse(lines: list[str], used: list[int], index: dict[str, int]) -> Array:
    """(rows, used) numbers, with each name turned into its index."""
    text = "".join(line for line in lines if line.strip(", \n"))
    if not text:
        return np.empty((0, len(used)))
    rows = _with_nan(text + "\n").split("\n")
    try:
        return np.loadtxt(
            rows, delimiter=",", quotechar='"', comments=None, usecols=used, converters={1: index.__getitem__}, ndmin=2
        )
    except ValueError as error:
        if isinstance(unknown := error.__cause__, KeyError):
            raise ValueError(f"result.json has no person {unknown}; `talkspot rename` changes names") from error
        # numpy counts rows from the start of the block, so its row number is left out.
        raise ValueError(re.sub(r" (to float64 )?at row \d+", "", str(error))) from error


def _filled(person: Person, table: Array, speaking: Array, cues: list[str]) -> Person:
    if not np.all((table[:, 8:11] >= 0) & (table[:, 8:11] <= 1)):
        raise ValueError(f"{person.name} has rows whose probabilities are missing or not between 0 and 1")
    if np.isinf(table[:, 2:8]).any() or np.any(np.isnan(table[:, 2:6]) != np.isnan(table[:, 2:3])):
        raise ValueError(f"{person.name} has rows with a broken box")
    evidence = {cue: column for cue, column in zip(cues, table[:, 11:].T, strict=True) if not np.isnan(column).all()}
    return replace(
        person,
        box=table[:, 2:6],
        mouth=table[:, 6:8],
        speaking=speaking,
        visible=table[:, 9],
        moving=table[:, 10],
        evidence=evidence,
    )
