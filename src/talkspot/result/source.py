"""Storing a result's recording, and finding its files again."""

import os
from dataclasses import asdict, is_dataclass, replace
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from talkspot.errors import TalkspotError
from talkspot.media.recording import Recording
from talkspot.result.model import Result
from talkspot.result.paths import names_only, relative_path, remember_place, remembered_places

_hints = cache(get_type_hints)


def fingerprint(path: Path) -> str | None:
    """None for a file that cannot be read."""
    from talkspot.media import probe  # loads FFmpeg, which reading a result seldom needs

    try:
        return probe.fingerprint(path) if path.is_file() else None
    except OSError:
        return None


def source_to_json(result: Result, folder: Path) -> dict[str, Any]:
    """Every field of the Recording, with files by their names and their ways from `folder`."""
    source = result.source
    return asdict(source) | {
        "path": source.path.name,
        "relative_path": relative_path(source.path, folder),
        "audio_files": [path.name for path in source.audio_files],
        "audio_relative_paths": [relative_path(path, folder) for path in source.audio_files],
        "audio_fingerprints": result.audio_fingerprints,
    }


def source_from_json(data: dict[str, Any], folder: Path) -> Recording:
    """A field that the JSON lacks takes its default, so Recording can gain fields."""
    source: Recording = typed(data, Recording)
    if min(source.width, source.height) < 1 and (source.width, source.height, source.frame_rate) != (0, 0, 0):
        raise ValueError("the picture has no size")
    video = _find(source.path, data["relative_path"], source.fingerprint, folder, source.fingerprint)
    unknown = [None] * len(source.audio_files)
    ways, prints = (data.get(key) or unknown for key in ("audio_relative_paths", "audio_fingerprints"))
    sounds = zip(source.audio_files, ways, prints, strict=True)
    audio_files = tuple(_find(path, way, own, folder, source.fingerprint) for path, way, own in sounds)
    return replace(source, path=video, audio_files=audio_files)


def typed(value: Any, kind: Any) -> Any:
    """JSON data as the annotated type: a dataclass, an optional value, a tuple of any length, or a scalar."""
    if isinstance(kind, UnionType):
        return None if value is None else typed(value, get_args(kind)[0])
    if get_origin(kind) is tuple:
        return tuple(typed(item, get_args(kind)[0]) for item in value)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: typed(value[name], hint) for name, hint in _hints(kind).items() if name in value})
    return kind(value)


def _find(stored: Path, way: str | None, own: str | None, folder: Path, recording: str) -> Path:
    """Where a stored file is now, or else where it was. `own` is its fingerprint, and `recording` the video's."""
    name, folder = Path(names_only(stored)).name, Path(os.path.realpath(folder))
    places = [stored] if stored.is_absolute() else []  # as 0.1.0 stored it
    places += [Path(os.path.normpath(folder / way))] if way else []
    places += remembered_places(name, recording)
    found = [path for path in dict.fromkeys(places) if os.path.isfile(path)]  # noqa: PTH113 (never raises)
    if len(found) == 1:
        return found[0]
    nearby = (path for path in (*found, folder.parent / name, folder / name) if own and fingerprint(path) == own)
    return next(nearby, [*found, *places, Path(name)][0])


def remember_source(source: Recording) -> None:
    for path in (source.path, *source.audio_files):
        remember_place(path, source.fingerprint)


def locate_source(result: Result, video: Path | None = None) -> Recording:
    """The recording that was analysed, with its video and sound files checked to be unchanged.

    `video` is its new place, if it has moved. Sound files that have moved are looked for beside it.
    """
    path = (video or result.source.path).absolute()
    if (found := fingerprint(path)) is None:
        advice = "" if video else "; if the analysed video has moved, give its new place with --video"
        raise TalkspotError(f"{video or result.source.path}: is missing or cannot be read{advice}")
    if found != result.source.fingerprint:
        raise TalkspotError(f"{path}: is not the video that was analysed, or has changed since; analyse it again")
    files = result.source.audio_files
    sounds = zip(files, result.audio_fingerprints or [None] * len(files), strict=True)
    source = replace(result.source, path=path, audio_files=tuple(_sound_file(*sound, path) for sound in sounds))
    if files and not result.audio_fingerprints:
        _check_sound_format(source)
    remember_source(source)
    return source


def _sound_file(path: Path, expected: str | None, video: Path) -> Path:
    found = {place: own for place in (path, video.with_name(path.name)) if (own := fingerprint(place))}
    if not found:
        raise TalkspotError(f"{path}: is missing or cannot be read; if it has moved, put it beside the video")
    for place, own in found.items():
        if expected in (None, own):
            return place
    raise TalkspotError(f"{next(iter(found))}: is not the sound that was analysed, or has changed since; analyse again")


def _check_sound_format(source: Recording) -> None:
    """Results of 0.1.0 have no fingerprints of their sound files, so only this much can be checked."""
    from talkspot.media.probe import probe

    now = probe(source.path, audio=source.audio_files, audio_offset=source.audio_offset)
    if (now.channels, now.sample_rate) != (source.channels, source.sample_rate):
        raise TalkspotError(f"{source.audio_files[0]}: the sound has changed since it was analysed; analyse again")
