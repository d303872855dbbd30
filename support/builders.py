"""Small Results for tests and benchmarks."""

import csv
import hashlib
import os
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from talkspot.clock import frames_in
from talkspot.media.recording import Recording
from talkspot.result import CueUse, Person, Result

SPEAKS, SILENT = 0.95, 0.02


def recording(path="/videos/talk.mp4", *, width=640, height=360, duration=10.0):
    """A description of a video that need not exist."""
    fingerprint = hashlib.sha256(os.fsencode(path)).hexdigest()[:32]
    return Recording(Path(path).absolute(), width, height, duration, 25.0, 48_000, 2, fingerprint)


def _within(spans, frames):
    mask = np.zeros(frames.stop, bool)
    for start, end in spans:
        mask[frames_in(start) : frames_in(end)] = True
    return mask[frames.start :]


def _person(id, name, first_frame, box, mouth, speaks, portrait=None):
    seen = ~np.isnan(box[:, 0])
    evidence = {"speech": np.where(speaks, 2.0, -2.0)}
    if seen.any():
        evidence["lips"] = np.where(speaks, 1.25, -0.5) * seen
    speaking, visible = np.where(speaks, SPEAKS, SILENT), np.where(seen, 0.99, 0.01)
    return Person(id, name or id, first_frame, box, mouth, speaking, visible, speaking * seen, evidence, portrait)


def person(id, turns=(), *, name=None, present=(0, 10), box=(100, 80, 180, 180), seen=None, portrait=None):
    """Someone who speaks in `turns` and has a still `box` in the spans `seen` (by default always; `box=None`: never).

    All spans are (start, end) in seconds.
    """
    frames = range(frames_in(present[0]), frames_in(present[1]))
    boxes = np.full((len(frames), 4), np.nan)
    if box is not None:
        boxes[_within([present] if seen is None else seen, frames)] = box
    mouth = boxes[:, :2] + (boxes[:, 2:] - boxes[:, :2]) * (0.5, 0.75)
    return _person(id, name, frames.start, boxes, mouth, _within(turns, frames), portrait)


def beside(someone, x, height=360):
    """The person placed at this x by their sound, wherever they speak unseen."""
    return replace(someone, mouth=np.where((someone.speaks & ~someone.seen)[:, None], (x, height / 2), someone.mouth))


def result(*people, source=None, seconds=None, **more):
    """A Result of these people, as long as the last of them stays. `more` sets other fields, such as `cuts`."""
    stop = frames_in(seconds) if seconds else max((someone.frames.stop for someone in people), default=250)
    more.setdefault("cues", {"speech": CueUse(True), "lips": CueUse(True), "direction": CueUse(False, "mono sound")})
    return Result(source or recording(duration=stop / 25), range(stop), people, **more)


def conversation(names=("P1", "P2", "P3"), **more):
    """Ten seconds: two faces side by side, of whom the second interrupts the first, and a voice that is never seen."""
    return result(
        person("P1", [(0.4, 3.0), (8.0, 9.6)], name=names[0]),
        person("P2", [(2.6, 5.0)], name=names[1], box=(440, 90, 520, 190)),
        person("P3", [(5.6, 7.2)], name=names[2], box=None, present=(5.6, 7.2)),
        **more,
    )


def from_truth(truth_csv, source=None, **more):
    """The Result that a perfect analysis would give, from a truth.csv. An unlabelled frame counts as silent."""
    columns = ("time", "x1", "y1", "x2", "y2", "mouth_x", "mouth_y", "speaking")
    rows = {}
    with Path(truth_csv).open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            rows.setdefault(row["person"], []).append([float(row.get(column) or "nan") for column in columns])
    tables = []
    for table in map(np.array, rows.values()):
        table = table[~np.isnan(table[:, 1]) | (table[:, 7] > 0.5)]
        if len(table):
            frames = np.rint(table[:, 0] * 25).astype(int)
            dense = np.full((np.ptp(frames) + 1, len(columns)), np.nan)
            dense[frames - frames.min()] = table
            tables.append((int(frames.min()), dense))
    tables.sort(key=lambda entry: entry[0])
    people = [
        _person(f"P{n}", None, first, table[:, 1:5], table[:, 5:7], table[:, 7] > 0.5)
        for n, (first, table) in enumerate(tables, 1)
    ]
    seconds = max(row[0] for table in rows.values() for row in table) + 0.04
    source = source or recording(width=1280, height=720, duration=seconds)
    return result(*people, source=source, seconds=seconds, **more)


def assert_same(a, b):
    """Two Results agree to the precision that their files keep."""
    for field in fields(Result):
        if field.name not in ("people", "history"):
            assert getattr(a, field.name) == getattr(b, field.name), field.name
    assert a.turns == b.turns
    for p, q in zip(a.people, b.people, strict=True):
        assert (p.id, p.name, p.frames, p.portrait) == (q.id, q.name, q.frames, q.portrait)
        assert p.evidence.keys() == q.evidence.keys()
        for name, precision in {"box": 0.06, "mouth": 0.06, "speaking": 1e-11, "visible": 1e-6, "moving": 1e-6}.items():
            np.testing.assert_allclose(getattr(p, name), getattr(q, name), rtol=0, atol=precision)
        for cue in p.evidence:
            np.testing.assert_allclose(p.evidence[cue], q.evidence[cue], atol=0.006)
