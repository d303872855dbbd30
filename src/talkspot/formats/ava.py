"""AVA-ActiveSpeaker CSV: the user's face tracks in, and a speaking score for each of their rows out."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.formats.rows import rows_about
from talkspot.formats.tables import Row, read_rows
from talkspot.media.recording import Recording
from talkspot.result import Result, csv_text
from talkspot.text_files import read_text

CORNERS = ("entity_box_x1", "entity_box_y1", "entity_box_x2", "entity_box_y2")
COLUMNS = ("video_id", "frame_timestamp", *CORNERS, "label", "entity_id")
POSITIVE = "SPEAKING_AUDIBLE"
LATE = 0.5  # seconds by which a row may lie past the last frame: tools differ on where a video ends
SAME_FACE = 0.3  # least intersection over union; AVA's boxes take in more of the head than ours


@dataclass(frozen=True)
class AvaFaces:
    """One video's rows. They stay text, because the official script joins on them and compares them."""

    records: list[list[str]]  # (K, COLUMNS)
    header: bool  # TalkNet's copy of the script needs one, and the original takes none

    @cached_property
    def time(self) -> Array:
        return np.array([float(record[1]) for record in self.records])

    @cached_property
    def entity(self) -> Array:
        """(K,) tracks, numbered in order of first mention."""
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(record[7], len(numbers)) for record in self.records])

    @property
    def speaking(self) -> Array:
        """(K,) whether the label is the one that counts as speech."""
        return np.array([record[6] == POSITIVE for record in self.records], bool)

    def boxes(self, source: Recording) -> Array:
        """(K, 4) in pixels, at least one wide and high."""
        boxes = np.array([record[2:6] for record in self.records], float) * ([source.width, source.height] * 2)
        boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2] + 1)
        return boxes

    def within(self, frames: range) -> Self:
        """The rows less than a frame away from that stretch."""
        inside = (self.time * FRAME_RATE > frames.start - 1) & (self.time * FRAME_RATE < frames.stop + 1)
        return type(self)([self.records[index] for index in np.flatnonzero(inside)], self.header)

    def to_text(self) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([COLUMNS, *self.records] if self.header else self.records)
        return text.getvalue()

    @classmethod
    def from_text(cls, text: str) -> Self:
        records = list(csv.reader(io.StringIO(text)))
        header = records[0] == list(COLUMNS)
        return cls(records[header:], header)


def read_ava(path: Path, video: Path, video_id: str | None = None, *, labelled: bool = False) -> AvaFaces:
    """The rows about `video`, with or without a header. Unless `labelled`, the labels are left unread."""
    records, seen, rows = [], set(), read_rows(path, COLUMNS, headerless=True)
    first = next(rows)
    own = rows_about(chain([first], rows), "video_id", video, video_id)
    for row in own:
        time, x1, y1, x2, y2 = (row.number(column) for column in COLUMNS[1:6])
        numbers = [row.text(column).replace(",", ".") for column in COLUMNS[1:6]]
        if time < 0:
            raise row.error(f"frame_timestamp is {numbers[0]}, before the video starts")
        if not (-1 < x1 <= x2 < 2 and -1 < y1 <= y2 < 2):
            raise row.error(
                f"the box {', '.join(numbers[1:])} is not left, top, right, bottom as fractions from 0 to 1"
            )
        entity = _identifier(row, "entity_id")
        if (time, entity) in seen:
            raise row.error(f"{entity!r} has a second row at {numbers[0]} s")
        seen.add((time, entity))
        records.append([_identifier(row, "video_id"), *numbers, _label(row) if labelled else "", entity])
    # In a file about several videos the header goes with the first, so that their joined exports have it once.
    return AvaFaces(records, own[0] is first and bool(re.search("frame.timestamp", read_text(path), re.IGNORECASE)))


def _identifier(row: Row, column: str) -> str:
    """Ids are echoed, so they cannot be defused as names are. AVA's own are YouTube's, which may begin with '-'."""
    text = row.text(column)
    if csv_text(text) != text and not re.fullmatch(r"-[\w.:-]*", text):
        raise row.error(f"{column} is {text!r}, which a spreadsheet would run as a formula; rename it")
    return text


def _label(row: Row) -> str:
    label = "_".join(word for word in re.split(r"[\s_-]+", row.text("label").upper()) if word not in ("AND", "BUT"))
    if label not in (POSITIVE, "SPEAKING_NOT_AUDIBLE", "NOT_SPEAKING"):
        raise row.error(f"label is {row.text('label')!r}, not {POSITIVE}, SPEAKING_NOT_AUDIBLE or NOT_SPEAKING")
    return label


def speaking_scores(result: Result, faces: AvaFaces) -> Array:
    """(K,) how likely the person at each row's box is to be speaking at its time; NaN where nobody is there."""
    position = np.clip(faces.time * FRAME_RATE, result.frames.start, result.frames.stop - 1).round(6)
    frames = np.stack([np.floor(position), np.ceil(position)]).astype(int)  # (2, K) the frames on either side
    boxes = faces.boxes(result.source)
    fit, speaking = np.full(frames.shape, SAME_FACE), np.full(frames.shape, np.nan)
    for person in result.people:
        own = frames - person.first_frame
        side, row = np.nonzero((own >= 0) & (own < len(person.frames)))
        overlap = _intersection_over_union(boxes[row], person.box[own[side, row]])
        better = overlap > fit[side, row]
        best = side[better], row[better]
        fit[best], speaking[best] = overlap[better], person.speaking[own[best]]
    before, after = np.where(np.isnan(speaking), speaking[::-1], speaking)  # a track may end between two frames
    is_analysed = np.abs(position / FRAME_RATE - faces.time) <= LATE + 1 / FRAME_RATE
    return np.where(is_analysed, before + (position - frames[0]) * (after - before), np.nan)


def _intersection_over_union(a: Array, b: Array) -> Array:
    common = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(1)
    return common / ((a[:, 2:] - a[:, :2]).prod(1) + (b[:, 2:] - b[:, :2]).prod(1) - common)


def write_ava(results: Sequence[Result], path: Path) -> int:
    """Predictions for the user's own rows if an analysis was given any, else for the faces that it found.

    Returns how many of the user's rows have nobody at their box, and so score 0.
    """
    unscored = 0
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        if any(result.given_faces.startswith(",".join(COLUMNS)) for result in results):
            table.writerow([*COLUMNS, "score"])
        for result in results:
            result.require_picture("the ava format")
            if not result.given_faces:
                table.writerows(_found_rows(result))
                continue
            faces = AvaFaces.from_text(result.given_faces)
            scores = speaking_scores(result, faces)
            for record, score in zip(faces.records, np.nan_to_num(scores).tolist(), strict=True):
                table.writerow([*record[:6], POSITIVE, record[7], score])
            unscored += int(np.isnan(scores).sum())
    return unscored


def _found_rows(result: Result) -> Iterator[Sequence[object]]:
    video = result.source.path.stem
    for person in result.people:
        keys = csv_text(video), csv_text(f"{video}:{person.name}")
        corners = (person.box / ([result.source.width, result.source.height] * 2)).clip(0, 1)
        for index in np.flatnonzero(person.seen):
            time, box = (person.first_frame + index) / FRAME_RATE, (f"{corner:.5f}" for corner in corners[index])
            yield [keys[0], f"{time:.2f}", *box, POSITIVE, keys[1], float(person.speaking[index])]
