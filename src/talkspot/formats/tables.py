"""Tables, read as Windows and spreadsheets save them, and written so that a spreadsheet opens them."""

import csv
import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.result import csv_text
from talkspot.text_files import read_text

SEPARATORS = ",;\t"
TITLE_LINES = 20  # how far down a header is looked for


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]  # by column name, in lower case and with _ for a space
    marks: set[str]  # the decimal marks met so far, shared by the rows of one file

    def error(self, cause: str) -> TalkspotError:
        return TalkspotError(f"{self.path}, line {self.line}: {cause}")

    def text(self, column: str) -> str:
        if not self.cells.get(column):
            raise self.error(f"{column} is empty")
        return self.cells[column]

    def name(self, column: str) -> str:
        """Text to group rows by: an accent has two encodings, and macOS favours the other one."""
        return unicodedata.normalize("NFC", self.text(column))

    def number(self, column: str, *, empty: float | None = None) -> float:
        """A finite number, or `empty` for a cell without one, where that is allowed."""
        if empty is not None and self.cells.get(column, "").lower() in ("", "na", "nan", "n/a"):
            return empty
        text = self.text(column)
        self.marks.update(mark for mark in ".," if mark in text)
        if len(self.marks) > 1:  # so one of them parts thousands, and 1,234 has two readings
            raise self.error(f"{column} is {text!r}, and numbers here use both '.' and ','; write them like 1234.5")
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is {text!r}, which is not a number")
        return value


def write_table(columns: Iterable[str], rows: Iterable[Iterable[object]], path: Path) -> None:
    """With a byte-order mark, without which Excel garbles names."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        table = csv.writer(file)
        table.writerow(columns)
        table.writerows([csv_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def read_rows(path: Path, columns: Sequence[str], *, headerless: bool = False) -> Iterator[Row]:
    """The rows, at least one, of a CSV file whose header names `columns` among any others, in any order.

    With `headerless`, a file without such a header is taken to begin each row with those columns.
    """
    lines = read_text(path).split("\n")
    marks: set[str] = set()
    found = False
    try:
        skipped, separator, names = _layout(path, lines, columns, headerless)
        reader = csv.reader((line + "\n" for line in lines[skipped:]), delimiter=separator, skipinitialspace=True)
        for record in reader:
            cells = [cell.strip() for cell in record]
            row = Row(path, skipped + reader.line_num, dict(zip(names, cells, strict=False)), marks)
            if any(cells[len(names) :]):
                raise row.error(f"{len(cells)} values for {len(names)} columns; is there a {separator!r} in a value?")
            if any(cells):
                found = True
                yield row
    except csv.Error as error:
        raise TalkspotError(f"{path}: is not a CSV table: {error}") from error
    if not found:
        raise TalkspotError(f"{path}: has no rows")


def _layout(path: Path, lines: list[str], columns: Sequence[str], headerless: bool) -> tuple[int, str, list[str]]:
    """How many lines come before the rows, the separator, and the name of each column."""
    top = islice(((number, line) for number, line in enumerate(lines) if line.strip()), TITLE_LINES)
    readings = [
        (number, separator, ["_".join(cell.lower().split()) for cell in cells])
        for (number, line), separator in product(top, reversed(SEPARATORS))  # a comma may be a decimal mark
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
    ]
    number, separator, names = max(readings, key=lambda reading: len(set(columns) & set(reading[2])))
    missing = [column for column in columns if column not in names]
    if not missing:
        if twice := [column for column in columns if names.count(column) > 1]:
            raise TalkspotError(f"{path}, line {number + 1}: two columns are called {twice[0]}")
        return number + 1, separator, names
    if headerless and len(missing) == len(columns):
        for _, separator, cells in readings:
            if len(cells) >= len(columns):  # a title above it is not skipped: it may be a damaged row
                return 0, separator, [*columns, *[""] * (len(cells) - len(columns))]
    raise TalkspotError(f"{path}: has no column {missing[0]}; it needs the columns {', '.join(columns)}")
