"""Which videos a batch holds, and where the result of each goes."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.pipeline.batch.job import Outcome
from talkspot.result.source import relative_path
from talkspot.result.storage import SUMMARY, read_outline

VIDEO_SUFFIX = re.compile(
    r"\.(3g[2p]|asf|avi|dv|f4v|flv|m2ts?|m4v|mkv|mov|mp4|mpe?g|m?ts|mxf|ogv|qt|vob|webm|wmv)", re.IGNORECASE
)
LONGEST_STEM = 200  # bytes


def find_videos(inputs: Sequence[Path]) -> tuple[list[Path], list[Outcome]]:
    """Each video once, and a failure for each folder that cannot be read or holds none. Any named file is tried."""
    videos: dict[str, Path] = {}
    failures: list[Outcome] = []
    for path in inputs:
        found = list(_search(path, failures)) if os.path.isdir(path) else [path]  # noqa: PTH112 (never raises)
        if not found and not any(failure.video == path for failure in failures):
            failures.append(Outcome(path, "failed", error=f"{path}: has no video in it"))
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
        yield from (path for path in paths if VIDEO_SUFFIX.fullmatch(path.suffix))


def result_folders(videos: Sequence[Path], root: Path) -> list[Path]:
    """NAME.talkspot, or NAME-CODE.talkspot where that is another video's, in this batch or an earlier one."""
    folders, taken = [], set()
    for video in videos:
        stem = os.fsencode(video.stem)[:LONGEST_STEM].decode(errors="ignore")
        place = relative_path(Path(os.path.realpath(video)), root) or video
        plain = root / f"{stem}.talkspot"
        coded = root / f"{stem}-{hashlib.sha256(os.fsencode(place)).hexdigest()[:10]}.talkspot"
        key = unicodedata.normalize("NFC", stem).casefold()  # as some disks compare names
        if coded.exists() or key in taken or _is_anothers(plain, video):
            folders.append(coded)
        else:
            folders.append(plain)
            taken.add(key)
    return folders


def _is_anothers(folder: Path, video: Path) -> bool:
    try:
        return os.path.realpath(read_outline(folder)[0].source.path) != os.path.realpath(video)
    except TalkspotError:
        return False  # no result is there, and `save` refuses a folder that holds anything else
