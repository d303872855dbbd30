"""The folder of converted networks."""

import os
import shutil
import zlib
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from talkspot.errors import TalkspotError
from talkspot.files import replacing
from talkspot.models.catalogue import Entry
from talkspot.models.sources import DownloadError
from talkspot.progress import Progress

SCRATCH_PREFIX = ".talkspot-download-"
CHECKSUM_BYTES = 10


def default_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("TALKSPOT_MODELS") or user_cache_path("talkspot", appauthor=False) / "models")


def read(entry: Entry, folder: Path) -> bytes | None:
    """The cached ONNX model, or None where it is missing or damaged."""
    path = folder / entry.filename
    try:
        model = path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise TalkspotError(f"{path}: cannot be read: {error.strerror}") from error
    return model if model[-CHECKSUM_BYTES:] == _checksum(model[:-CHECKSUM_BYTES]) else None


def obtain(entry: Entry, folder: Path, progress: Progress) -> bytes:
    """The ONNX model, fetched first if need be. Reading takes no lock, so a full folder may be read-only."""
    if model := read(entry, folder):
        return model

    from filelock import FileLock

    path = folder / entry.filename
    try:
        folder.mkdir(parents=True, exist_ok=True)
        progress("Waiting for the networks", 0, None)
        with FileLock(folder / ".talkspot.lock"):
            return read(entry, folder) or _fetch(entry, folder, progress)  # the lock's last holder may have fetched it
    except OSError as error:
        fault = "is damaged" if os.path.lexists(path) else "is missing"
        raise TalkspotError(f"{path}: {fault} and cannot be written: {error.strerror or error}") from error
    except DownloadError as error:
        raise TalkspotError(
            f"{path}: cannot download {entry.source}: {str(error).rstrip('.')}. "
            "To work offline, copy a folder filled by `talkspot models --fetch` and name it with --models."
        ) from error


def _fetch(entry: Entry, folder: Path, progress: Progress) -> bytes:
    remove_leftovers(folder)
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder) as scratch:
        model = entry.source.download(Path(scratch), progress)
    if entry.converter:
        progress(f"Converting {entry.title}", 0, None)
        model = import_module(f"talkspot.models.convert.{entry.converter}").convert(model)
    model += _checksum(model)
    with replacing(folder / entry.filename) as partial:
        partial.write_bytes(model)
    return model


def remove_leftovers(folder: Path) -> None:
    """Remove what a killed process left. Only the lock's holder writes here, so none of it is in use."""
    for scratch in folder.glob(f"{SCRATCH_PREFIX}*"):
        shutil.rmtree(scratch, ignore_errors=True)
    for partial in folder.glob(".partial-*.onnx"):
        partial.unlink()


def _checksum(model: bytes) -> bytes:
    """A checksum, encoded as the protobuf field `doc_string`: with it appended, the file is still plain ONNX."""
    return b"\x32\x08%08x" % zlib.crc32(model)
