"""Checkpoints, from which a killed analysis carries on.

They are pickles, and they hold faces and voices. So they are kept in a cache folder that only the user can read or
write, and never in a result folder, which may be shared or may have come from someone else.
"""

import hashlib
import io
import logging
import os
import pickle
import platform
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import cv2
import numba
import numpy as np
import scipy
from platformdirs import user_cache_path

import talkspot
from talkspot.errors import TalkspotError
from talkspot.files import replacing
from talkspot.media.picture import Picture
from talkspot.media.recording import Recording
from talkspot.media.samples import Samples
from talkspot.pipeline.options import Options

KEPT_DAYS = 7


class Checkpoint:
    """The latest state of one analysis, and an entry for each chunk that led to it.

    `given` are objects that every run of the analysis makes for itself. They are referred to, and not stored.
    """

    def __init__(self, recording: Recording, options: Options, given: Sequence[object]) -> None:
        self._root = user_cache_path("talkspot", appauthor=False) / "checkpoints"
        self._folder = self._root / _key(recording, options)
        self._given = list(given)
        self._entries = 0
        self._writable = True

    def freeze(self, state: object) -> bytes | None:
        """The state as it is now, for `thaw`. None at the rare moments when it holds a picture."""
        pickler = _Pickler(frozen := io.BytesIO(), self._given)
        try:
            pickler.dump(state)
        except _HoldsPicture:
            return None
        return frozen.getvalue()

    def thaw(self, frozen: bytes) -> Any:
        return _Unpickler(io.BytesIO(frozen), self._given).load()

    def save(self, entry: object, state: object | None) -> None:
        """Add an entry, and the state after it if there is one. A full or read-only disk does not stop the analysis."""
        self._entries += 1
        if not self._writable:
            return
        try:
            self._root.mkdir(0o700, parents=True, exist_ok=True)
            self._check_private()
            self._write(f"entry-{self._entries}", entry)
            if state is not None:
                self._write("state", (self._entries, state))
        except (OSError, TalkspotError) as error:
            self._writable = False
            logging.getLogger("talkspot").warning("Warning: this run cannot be resumed if it is stopped: %s", error)

    def load(self) -> tuple[list[Any], Any] | None:
        """The entries and the state, if an earlier run left them whole."""
        try:
            self._check_private()
            count, state = self._read("state")
            entries = [self._read(f"entry-{number + 1}") for number in range(count)]
        except (OSError, TalkspotError):
            return None
        self._entries = count
        return entries, state

    def remove(self) -> None:
        """Also those that other runs left and nobody came back for."""
        shutil.rmtree(self._folder, ignore_errors=True)
        with suppress(OSError):
            for folder in self._root.iterdir():
                if time.time() - folder.stat().st_mtime > KEPT_DAYS * 86_400:
                    shutil.rmtree(folder)

    def _check_private(self) -> None:
        status = self._root.lstat()
        if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
            raise TalkspotError(f"{self._root}: is not a folder that only you can open")

    def _write(self, name: str, content: object) -> None:
        frozen = pickle.dumps(content, pickle.HIGHEST_PROTOCOL)
        with replacing(self._folder / name) as scratch:
            scratch.write_bytes(hashlib.sha256(frozen).digest() + frozen)

    def _read(self, name: str) -> Any:
        with (path := self._folder / name).open("rb") as file:
            digest, frozen = file.read(32), file.read()
        if hashlib.sha256(frozen).digest() != digest:
            raise TalkspotError(f"{path}: is damaged")
        return pickle.loads(frozen)


def with_unbroken_sound(items: Iterator[Picture | Samples], unbroken: Iterator[Samples]) -> Iterator[Picture | Samples]:
    """The items that were read after a seek, with each block of sound preceded by that block as read without one.

    AAC fills some bands with random noise, which a seek changes. The Chunker keeps the first copy of each sample.
    """
    heard = 0
    for item in items:
        while isinstance(item, Samples) and heard < item.stop and (block := next(unbroken, None)):
            heard = block.stop
            yield block
        yield item


def _key(recording: Recording, options: Options) -> str:
    """A name that changes with anything that could change the answer: files, options, code and libraries."""
    files = [os.stat(path) for path in (recording.path, *options.files)]  # noqa: PTH116
    versions = [library.__version__ for library in (av, cv2, numba, np, scipy)]
    stamps = [(file.st_size, file.st_mtime_ns, file.st_ctime_ns) for file in files]
    facts = recording, stamps, options.described(), options.providers, versions, sys.version, platform.machine()
    digest = hashlib.sha256(ascii(facts).encode())
    for source in sorted(Path(talkspot.__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:32]


class _HoldsPicture(Exception):
    pass


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, given: list[object]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._places = {id(item): place for place, item in enumerate(given)}

    def persistent_id(self, item: object) -> int | None:
        if isinstance(item, Picture):
            raise _HoldsPicture
        return self._places.get(id(item))


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, given: list[object]) -> None:
        super().__init__(file)
        self._given = given

    def persistent_load(self, place: int) -> object:
        return self._given[place]
