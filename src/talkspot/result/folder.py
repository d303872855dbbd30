"""Saving a result folder, all or nothing.

The new files are written to a scratch folder inside it. One rename makes that folder `.incoming`, and from then on the
new result counts: its files are moved over the old ones, and if that is cut off, `load` reads them where they are and
the next save finishes the move. Nothing else in the folder is touched.
"""

import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from talkspot.errors import TalkspotError
from talkspot.files import finish, replacing, write_errors
from talkspot.media.recording import Recording
from talkspot.result.blocks import Blocks
from talkspot.result.earlier import Earlier, Views, remove_old_paths, write_views
from talkspot.result.history import Direction, remove_spent_steps, write_history
from talkspot.result.model import Result
from talkspot.result.outputs import RECORD, Record, check_named, check_not_input, digest
from talkspot.result.paths import without_paths
from talkspot.result.source import remember_source
from talkspot.result.storage import BACKGROUND, FRAMES, INCOMING, OWN_FILES, VOICES, is_result, write_data

_SCRATCH, _LOCK = ".saving-", ".saving.lock"
_VOICE_PLAN = "voices.json"  # in the incoming folder: old file name -> new one, or null to delete
_CLUTTER = {_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini"}  # a folder that holds only these looks empty


def check_destination(folder: Path, source: Recording, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Raise now if a result of `source` could not be saved here, or would replace an input. Writes nothing."""
    _check_writable(folder, force)
    _check_replaceable(Earlier(folder), source, inputs, force)


def _check_replaceable(earlier: Earlier, source: Recording, inputs: Iterable[Path], force: bool) -> None:
    if not force:
        earlier.check_source(source)
    for path in (*(earlier.folder / name for name in OWN_FILES), *earlier.separated):
        check_not_input(path, [source.path, *source.audio_files, *inputs])


def _check_writable(folder: Path, force: bool) -> None:
    check_named(folder)
    with write_errors(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise TalkspotError(f"{folder}: cannot be written: {'it' if nearest == folder else nearest} is no folder")
        if nearest == folder and not (force or is_result(folder) or _is_empty(folder)):
            raise TalkspotError(
                f"{folder}: is not empty and not a talkspot result; choose another folder, or write there with --force"
            )
        tempfile.TemporaryFile(dir=nearest, prefix=_SCRATCH).close()


def _is_empty(folder: Path) -> bool:
    return all(path.name in _CLUTTER or path.name.startswith(_SCRATCH) for path in folder.iterdir())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until nobody else is changing the result here, and keep them waiting. One thread may nest it."""
    lock = FileLock(Path(os.path.realpath(folder), _LOCK), is_singleton=True)
    with write_errors(folder):
        lock.acquire()
    try:
        with write_errors(folder):
            _move_in(folder)
        yield
    finally:
        lock.release()


def relink(folder: Path, video: Path, views: Views) -> None:
    """Make a result lead to its video at a new place. Only its paths change."""
    with locked(folder), write_errors(folder):
        earlier = Earlier(folder)
        earlier.rewrite_paths(folder, folder, earlier.record(views), views, video)
        remove_old_paths(folder, views)


def store(
    result: Result,
    folder: Path,
    views: Views,
    force: bool,
    blocks: Blocks,
    loaded: Result | None = None,
    direction: Direction | None = None,
) -> Result:
    """Write the result in place of any earlier one, and return it as saved.

    A caller who holds the lock may pass the earlier one as `loaded`. `direction` marks the result of an undo or redo.
    """
    # A stream cannot be analysed again, so once it has run it is saved whatever has come into the folder meanwhile.
    is_stream = result.source.duration is None
    _check_writable(folder, force)
    with write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with locked(folder), write_errors(folder):
        earlier = Earlier(folder, loaded)
        if not is_stream:
            _check_replaceable(earlier, result.source, (), force)
        for abandoned in folder.glob(f"{_SCRATCH}*/"):
            shutil.rmtree(abandoned)
        scratch = folder / f"{_SCRATCH}{secrets.token_hex(4)}"
        scratch.mkdir()
        try:
            result = _write(without_paths(result), earlier, scratch, views, force, blocks, direction)
            scratch.rename(folder / INCOMING)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        remember_source(result.source)
        _move_in(folder)
        remove_spent_steps(folder)
        remove_old_paths(folder, views)
    return result


def _write(
    result: Result,
    earlier: Earlier,
    scratch: Path,
    views: Views,
    force: bool,
    blocks: Blocks,
    direction: Direction | None,
) -> Result:
    """Fill the scratch folder with all that is to be moved in."""
    result = earlier.with_words(result)
    folder, record, plan = earlier.folder, earlier.record(views), earlier.voice_plan(result)
    if reason := earlier.reason_to_keep(result, record, plan, force, direction is not None):
        name = earlier.copy_into(scratch, record, views)
        result = replace(result, warnings=(*result.warnings, f"{reason}; it is kept in the result folder as {name}"))
    write_data(result, scratch, folder, blocks)
    data = list(filter(Path.is_file, scratch.iterdir()))
    with ThreadPoolExecutor(1) as pool:  # the large files are hashed and flushed while the views are made
        digests, flushed = pool.map(digest, data), pool.submit(finish, scratch / FRAMES, folder / FRAMES)
        write_views(texts := views(result, folder), scratch)
        Record(scratch / RECORD).add([*record.digests, *digests, *(digest(scratch / name) for name in texts)])
        flushed.result()
    write_history(folder, scratch, earlier.result if earlier.led_to(result) else None, result, direction)
    (scratch / _VOICE_PLAN).write_text(json.dumps(plan))
    for path in filter(Path.is_file, scratch.iterdir()):
        finish(path, folder / path.name)
    (scratch / VOICES).mkdir()
    return result


def _move_in(folder: Path) -> None:
    """Move an incoming result into place. It may be cut off at any step and run again."""
    incoming = folder / INCOMING
    if not incoming.exists():
        return
    if (plan := incoming / _VOICE_PLAN).exists():
        # Renamed voices make a stop in the incoming folder, since two people may swap names.
        for old, new in json.loads(plan.read_text()).items():
            if not new:
                (folder / BACKGROUND).unlink(missing_ok=True)  # it is what those voices left of the sound
            voice = folder / VOICES / Path(old).name
            if new and voice.exists():
                shutil.move(voice, incoming / VOICES / Path(new).name)  # `voices` may be a link to another disk
            voice.unlink(missing_ok=True)
        plan.unlink()
    for path in list(incoming.glob(f"{VOICES}/*")):
        shutil.move(path, folder / VOICES / path.name)
    for path in list(incoming.glob("*.*")):
        if path.name in OWN_FILES and (folder / path.name).is_symlink():
            with replacing(folder / path.name) as scratch:
                shutil.copyfile(path, scratch)
            path.unlink()
        else:
            path.replace(folder / path.name)
    shutil.rmtree(incoming)
    with suppress(OSError):  # it stays if anything is left in it
        (folder / VOICES).rmdir()
