"""A result's rows are written in blocks, so that after a correction only the changed blocks need be made again."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from talkspot.result.model import Person

BLOCK = 2000  # frames

Made = TypeVar("Made")


def blocks_of(frames: range) -> range:
    """The numbers of the blocks that hold these frames."""
    return range(frames.start // BLOCK, -(-frames.stop // BLOCK))


def rows_in(person: Person, block: int) -> Person:
    return person.over(range(max(person.first_frame, block * BLOCK), min(person.frames.stop, (block + 1) * BLOCK)))


class Blocks:
    """Turns a person's rows in one block into text."""

    def made(self, make: Callable[..., Made], person: Person, block: int, *more: Hashable) -> Made:
        """`make(rows, *more)`, which may depend on nothing but the rows' frames and values, and on `more`."""
        return make(rows_in(person, block), *more)

    def joined(self, join: Callable[[Any], bytes], block: int, parts: object) -> bytes:
        """`join(parts)`, for everyone's text in one block."""
        return join(parts)


class CachedBlocks(Blocks):
    """Remembers all that it has made, for a program that saves one result many times."""

    def __init__(self) -> None:
        self._digests = WeakKeyDictionary[Person, dict[int, Hashable]]()
        self._made: dict[Hashable, Any] = {}
        self._joined: dict[int, tuple[object, bytes]] = {}  # only the latest of each block

    def made(self, make: Callable[..., Made], person: Person, block: int, *more: Hashable) -> Made:
        digests = self._digests.setdefault(person, {})
        if block not in digests:
            rows, digest = rows_in(person, block), hashlib.sha256()
            for name, column in rows.columns.items():
                if np.any(column):  # so that gaining a cue that is 0 here changes nothing
                    digest.update(name.encode() + column.tobytes())
            digests[block] = rows.frames, digest.digest()
        if (key := (make, digests[block], *more)) not in self._made:
            self._made[key] = super().made(make, person, block, *more)
        return self._made[key]

    def joined(self, join: Callable[[Any], bytes], block: int, parts: object) -> bytes:
        if block not in self._joined or self._joined[block][0] != parts:
            self._joined[block] = parts, join(parts)
        return self._joined[block][1]
