"""Results and exports are sent to other people, so they hold no absolute path. The user's own cache does."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from talkspot.files import private_cache
from talkspot.result.model import Result

_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:)?[\\/](?!\s)(?:(?:(?!: )[^\\/])*[\\/])*""")


def relative_path(path: Path, folder: Path) -> str | None:
    """`path` as seen from `folder`, with forward slashes.

    None where the way would give away the absolute path: through the root, to another drive, or into the user's home.
    """
    if not path.is_absolute():  # the name of a stream
        return None
    path, folder = Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(folder))
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (never raises)
    shared = next((parent for parent in path.parents if folder.is_relative_to(parent)), None)
    if shared is None or shared == shared.parent or (path.is_relative_to(home) and not shared.is_relative_to(home)):
        return None
    return Path(os.path.relpath(path, folder)).as_posix()


def without_folders(message: str, known: Iterable[Path] = ()) -> str:
    """The message with each absolute path cut down to its file name. `known` paths may hold any character."""
    for path in known:
        message = message.replace(str(path), path.name) if path.is_absolute() else message
    return _FOLDERS.sub("", message)


def without_paths(result: Result) -> Result:
    """The result with no absolute path in its settings or warnings."""
    files = result.source.path, *result.source.audio_files
    warnings = tuple(without_folders(warning, files) for warning in result.warnings)
    return replace(result, settings=names_only(result.settings), warnings=warnings)


def names_only(value: Any) -> Any:
    """JSON data in which each value that is an absolute path, of any system, is cut down to its file name."""
    if isinstance(value, dict):
        return {key: names_only(item) for key, item in value.items()}
    if isinstance(value, list):
        return [names_only(item) for item in value]
    return path.name if isinstance(value, str | Path) and (path := PureWindowsPath(value)).root else value


def remember_place(path: Path, fingerprint: str) -> None:
    """Note where a file of the recording with this fingerprint lies. Without a cache it is not remembered."""
    if path.is_absolute() and path not in remembered_places(path.name, fingerprint):
        with suppress(OSError), _places_file(path.name, fingerprint).open("a") as file:
            file.write(json.dumps(str(path)) + "\n")


def remembered_places(name: str, fingerprint: str) -> list[Path]:
    """The latest first."""
    try:
        return [Path(json.loads(line)) for line in reversed(_places_file(name, fingerprint).read_text().splitlines())]
    except (OSError, ValueError):
        return []


def _places_file(name: str, fingerprint: str) -> Path:
    return private_cache("places") / hashlib.sha256(ascii((name, fingerprint)).encode()).hexdigest()[:32]
