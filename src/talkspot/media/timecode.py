"""What a video editor needs to know of a file: where its timecode starts, and its sound tracks."""

import re
from dataclasses import dataclass
from pathlib import Path

import av

from talkspot.media.container import is_readable, open_file, sound_form


@dataclass(frozen=True)
class Reel:
    timecode: str | None  # of its first picture, with a semicolon before the frames if it is drop-frame
    sound_start: float  # seconds since midnight, in a Broadcast WAV; else 0
    duration: float | None
    channels: tuple[int, ...]  # in each sound track; 0 in one that cannot be read
    sample_rate: int


def read_reel(path: Path) -> Reel:
    with open_file(path) as container:
        tags = (part.metadata for part in (*container.streams, container))
        stamps = (value for tag in tags for key, value in tag.items() if key.lower() == "timecode")
        timecode = next((stamp for stamp in stamps if re.fullmatch(r"\d\d:\d\d:\d\d[:;]\d\d", stamp)), None)
        forms = [sound_form(stream) if is_readable(stream) else (0, 0) for stream in container.streams.audio]
        rate, reference = max(rate for _, rate in forms), container.metadata.get("time_reference", "")
        duration = container.duration / av.time_base if container.duration else None
    start = int(reference) / rate if reference.isdecimal() else 0.0
    return Reel(timecode, start, duration, tuple(channels for channels, _ in forms), rate)
