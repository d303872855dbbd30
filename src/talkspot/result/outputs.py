"""talkspot replaces a file only if it wrote that file itself, for the same recording, and nobody has changed it since.

It knows its files by a Record of their digests, so they may be renamed, moved or copied. A result folder holds the
record of its own files. For other outputs, each recording has a record in the user's cache.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from talkspot.errors import TalkspotError
from talkspot.files import private_cache, replacing, write_errors
from talkspot.result.model import Result
from talkspot.result.source import fingerprint
from talkspot.result.storage import OWN_FILES, is_result

RECORD = ".written"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Record:
    """A text file of the digests of what talkspot wrote. The `assumed` files count as listed."""

    def __init__(self, file: Path, assumed: Iterable[Path] = ()) -> None:
        self._file, self._listed = file, set[str]()
        with suppress(OSError):
            self._listed = set(file.read_text(errors="replace").split())
        self.digests = self._listed | set(map(digest, assumed))

    @classmethod
    def in_cache(cls, recording: str) -> Self:
        """The record for the recording with this fingerprint."""
        return cls(private_cache("written") / hashlib.sha256(recording.encode()).hexdigest()[:32])

    def may_replace(self, path: Path) -> bool:
        """Whether nothing would be lost: there is no file, it is empty, or it is as talkspot wrote it."""
        return not os.path.isfile(path) or not path.stat().st_size or digest(path) in self.digests  # noqa: PTH113

    def add(self, digests: Iterable[str]) -> None:
        """Where the record cannot be written, talkspot is only more careful with those files later."""
        self.digests.update(digests)
        with suppress(OSError), self._file.open("a") as file:
            file.writelines(f"{line}\n" for line in sorted(self.digests - self._listed))
            self._listed = set(self.digests)


class JointRecord(Record):
    """For a file about several recordings. It is in the record of each, so more may be added to it or some dropped."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._records = list(records)
        self.digests = set[str]().union(*(record.digests for record in self._records))

    def add(self, digests: Iterable[str]) -> None:
        self.digests.update(new := list(digests))
        for record in self._records:
            record.add(new)


@dataclass(frozen=True)
class Outputs:
    """The files that one command writes. `force` lets it replace any file but its inputs."""

    record: Record
    force: bool = False
    inputs: tuple[Path, ...] = ()
    fingerprints: tuple[str, ...] = ()  # of the inputs, which may have moved

    @classmethod
    def of(cls, result: Result, *inputs: Path, force: bool, record: Record | None = None) -> Self:
        """Those that are made from a result and any further `inputs`."""
        source = result.source
        record = record or Record.in_cache(source.fingerprint or result.revision)
        prints = source.fingerprint, *result.audio_fingerprints
        return cls(record, force, (source.path, *source.audio_files, *inputs), prints)

    @classmethod
    def joint(cls, each: Sequence[Self], *inputs: Path) -> Self:
        """Those that are made from several results, and any further `inputs`."""
        sources = (path for outputs in each for path in outputs.inputs)
        prints = tuple(own for outputs in each for own in outputs.fingerprints)
        return cls(JointRecord(outputs.record for outputs in each), each[0].force, (*sources, *inputs), prints)

    def check(self, path: Path) -> None:
        """Raise if `path` may not be written."""
        self.check_name(path)
        with write_errors(path):
            if not self.force and not self.record.may_replace(path):
                raise TalkspotError(
                    f"{path}: was changed, or not written by talkspot for this recording, and would be lost; "
                    "choose another name, or replace it with --force"
                )

    def check_name(self, path: Path) -> None:
        """Raise if not even `force` would let `path` be written."""
        check_named(path)
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            raise TalkspotError(f"{path}: is a folder; name a file")
        homes = {path.parent, Path(os.path.realpath(path)).parent} if os.path.isfile(path) else set()  # noqa: PTH113
        check_not_input(path, [*self.inputs, *(home / name for home in filter(is_result, homes) for name in OWN_FILES)])
        if homes and fingerprint(path) in self.fingerprints:
            check_not_input(path, [path])

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Yield a scratch path, whose file replaces `path` if that is allowed or changes nothing."""
        self.check_name(path)
        with replacing(path) as scratch:
            yield scratch
            self.record.add([self.check_change(path, scratch)])

    def check_change(self, path: Path, scratch: Path) -> str:
        """Raise if `scratch` may not replace `path`, and else return its digest."""
        new = digest(scratch)
        if path.exists() and digest(path) != new:
            self.check(path)
        return new


def check_named(output: Path) -> None:
    if str(output) == "-":
        raise TalkspotError("-: this cannot be written to standard output; give it a name")


def check_not_input(output: Path, inputs: Iterable[Path]) -> None:
    if os.path.exists(output) and any(os.path.exists(path) and output.samefile(path) for path in inputs):  # noqa: PTH110
        raise TalkspotError(f"{output}: is an input and would be lost, which not even --force allows; write elsewhere")
