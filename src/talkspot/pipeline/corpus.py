"""The results that a command is given, each under a label of its own."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.formats.tables import read_rows
from talkspot.pipeline.batch.run import SUMMARY as BATCH_SUMMARY
from talkspot.result import Result
from talkspot.result.storage import SUMMARY, is_result, stored

Results = Result | Path | str | Sequence[Result | Path | str]


def gather(given: Results, warn: Callable[[str], None]) -> dict[str, Result | Path]:
    """Each result or result folder once, by its label. A folder of result folders stands for them all."""
    found: dict[Result | str, Result | Path] = {}
    for entry in [given] if isinstance(given, Result | Path | str) else given:
        if isinstance(entry, Result):
            found[entry] = entry
        else:
            found |= {os.path.realpath(folder): folder for folder in _folders(Path(entry), warn)}
    if not found:
        raise TalkspotError("no result was given")
    return dict(zip(_labels(list(map(_place, found.values()))), found.values(), strict=True))


def _place(entry: Result | Path) -> Path:
    if isinstance(entry, Result):
        return entry.source.path.with_name(entry.source.path.stem)
    return Path(os.path.normpath(entry.absolute()).removesuffix(".talkspot"))


def _folders(top: Path, warn: Callable[[str], None]) -> list[Path]:
    if not top.is_dir() or stored(top, SUMMARY).exists():
        return [top]  # `load` says what is wrong with it
    folders = [path for path in sorted(top.iterdir()) if path.is_dir() and is_result(path)]
    if not folders:
        raise TalkspotError(f"{top}: is not a talkspot result, and holds none")
    for other in sorted(set(top.glob("*.talkspot")) - set(folders)):
        warn(f"{other}: holds no finished result, and is left out")
    with suppress(TalkspotError):  # not every folder of results comes from a batch
        for row in read_rows(top / BATCH_SUMMARY, ("video", "status")):
            if row.text("status") in ("failed", "waiting"):
                warn(f"{top}: the last batch did not finish {row.text('video')}")
    return folders


def _labels(places: list[Path]) -> list[str]:
    """The last part of each path, with as few of its folders as tell it from the others, or else a number."""
    distinct = set(places)
    tails = Counter(place.parts[-depth:] for place in distinct for depth in range(1, len(place.parts) + 1))
    labels, seen = [], Counter[str]()
    for place in places:
        depth = next((n for n in range(1, len(place.parts)) if tails[place.parts[-n:]] == 1), 1)
        seen[label := "/".join(place.parts[-depth:])] += 1
        labels.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return labels
