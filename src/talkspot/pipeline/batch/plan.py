"""Which videos a batch holds, and where the result of each goes."""

import hashlib
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, count
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.media.recording import Recording
from talkspot.pipeline.batch.job import Outcome
from talkspot.result.source import fingerprint
from talkspot.result.storage import BACKGROUND, SUMMARY, VOICES, is_result, read_outline

VIDEO_SUFFIX = re.compile(
    r"\.(3g[2p]|asf|avi|dv|f4v|flv|m2ts?|m4v|mkv|mov|mp4|mpe?g|m?ts|mxf|ogv|qt|vob|webm|wmv)", re.IGNORECASE
)
SOUND_SUFFIX = re.compile(r"\.(aac|aiff?|amr|caf|flac|m4[ab]|mka|mp3|og[ag]|opus|w64|wav|wma)", re.IGNORECASE)
LONGEST_STEM = 200  # bytes


def find_videos(inputs: Sequence[Path]) -> tuple[list[Path], list[Outcome]]:
    """Each video once, and a failure for each folder that cannot be read or holds none. Any named file is tried."""
    videos: dict[str, Path] = {}
    failures: list[Outcome] = []
    for path in inputs:
        found = list(_search(path, failures)) if os.path.isdir(path) else [path]  # noqa: PTH112 (never raises)
        if not found and not any(failure.video == path for failure in failures):
            failures.append(Outcome(path, "failed", error=f"{path}: has no video in it, and no sound file"))
        for video in found:
            videos.setdefault(os.path.realpath(video), video)
    return list(videos.values()), failures


def _search(top: Path, failures: list[Outcome]) -> Iterator[Path]:
    """Hidden files are passed over, and so are result folders, where a video is one of talkspot's own."""

    def unreadable(error: OSError) -> None:
        failures.append(Outcome(Path(error.filename), "failed", error=f"{error.filename}: {error.strerror}"))

    visited = set()
    for folder, folders, files in os.walk(top, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in visited or (folder.endswith(".talkspot") and SUMMARY in files):
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if VIDEO_SUFFIX.fullmatch(path.suffix) or _is_sound(path))


def _is_sound(path: Path) -> bool:
    """Separated voices do not count, whatever their result folder is called."""
    home = path.parent if path.name == BACKGROUND else path.parent.parent if path.parent.name == VOICES else None
    return bool(SOUND_SUFFIX.fullmatch(path.suffix)) and not (home and is_result(home))


def result_folders(videos: Sequence[Path], root: Path) -> list[Path]:
    """The folder that has each video's result, or else NAME.talkspot, or NAME-CODE.talkspot where that is taken."""
    sources: dict[Path, Recording] = {}
    for folder in sorted(root.glob("*.talkspot")):
        with suppress(TalkspotError):  # `save` refuses a folder that is no result, and keeps a damaged one
            sources[folder] = read_outline(folder)[0].source
    folders, taken = _earlier_folders(videos, sources), {_as_disks_compare(folder.name) for folder in sources}
    for video in videos:
        if video not in folders:
            stem, place = _stem(video), os.fsencode(os.path.realpath(video))
            codes = (hashlib.sha256(place + bytes(attempt)).hexdigest()[:10] for attempt in count())
            names = chain([f"{stem}.talkspot"], (f"{stem}-{code}.talkspot" for code in codes))
            folders[video] = root / next(name for name in names if _as_disks_compare(name) not in taken)
            taken.add(_as_disks_compare(folders[video].name))
    return [folders[video] for video in videos]


def _earlier_folders(videos: Sequence[Path], earlier: dict[Path, Recording]) -> dict[Path, Path]:
    """Results of a video with the same name, matched by content and place, then by content, then by place."""
    sources: dict[str, dict[Path, Recording]] = defaultdict(dict)
    for folder, source in earlier.items():
        sources[source.path.name][folder] = source
    namesakes, content = Counter(video.name for video in videos), cache(fingerprint)
    matches = []
    for video in videos:
        for folder, source in sources[video.name].items():
            same_place = os.path.realpath(source.path) == os.path.realpath(video)
            is_only_pair = same_place and namesakes[video.name] == len(sources[video.name]) == 1  # saves reading it
            same_content = is_only_pair or content(video) == source.fingerprint
            if same_content or same_place:
                matches.append((not same_content, not same_place, video, folder))
    folders: dict[Path, Path] = {}
    used = set()
    for *_, video, folder in sorted(matches):
        if video not in folders and folder not in used:
            folders[video] = folder
            used.add(folder)
    return folders


def _stem(video: Path) -> str:
    return os.fsencode(video.stem)[:LONGEST_STEM].decode(errors="ignore")


def _as_disks_compare(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
