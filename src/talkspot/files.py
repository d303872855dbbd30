"""Writing so that a failure never costs the user what was there before."""

import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from talkspot.errors import TalkspotError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` only if the block succeeds.

    An earlier file's permissions carry over, and a symbolic link stays: its target is replaced.
    """
    with write_errors(path):
        if path.exists() and not path.is_file():
            raise TalkspotError(f"{path}: cannot be written: it is not an ordinary file")
        path.parent.mkdir(parents=True, exist_ok=True)
        target = Path(os.path.realpath(path))
        stem = f".partial-{zlib.crc32(os.fsencode(target.name)):08x}"
        scratch = target.with_name(f"{stem}-{secrets.token_hex(4)}{path.suffix}")
        for abandoned in target.parent.glob(f"{stem}-*"):  # by a run that was killed
            abandoned.unlink(missing_ok=True)
        try:
            if target.exists():
                scratch.touch(0o600)  # a private file's new content is private while it is written too
            yield scratch
            finish(scratch, target)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def finish(new: Path, old: Path) -> None:
    """Flush a file that is about to replace `old`, and give it that one's group and permissions if it exists."""
    with new.open("r+b") as written:
        os.fsync(written.fileno())
    if old.exists():
        with suppress(OSError, AttributeError):  # only a group's members may, and Windows has no groups
            os.chown(new, -1, old.stat().st_gid)
        with suppress(PermissionError):  # FAT and some network shares have no permissions to set
            shutil.copymode(old, new)


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Turn the system's errors into one line that names `path`."""
    try:
        yield
    except OSError as error:
        raise TalkspotError(f"{path}: cannot be written: {error.strerror or error}") from error


def private_cache(name: str) -> Path:
    """A folder in the user's cache that only they can open. It is made if that is possible."""
    folder = user_cache_path("talkspot", appauthor=False) / name
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder
