"""Whether a file ends early. FFmpeg reports the end of a truncated file like any other, so each format has its test."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import av
from av.container import InputContainer
from av.stream import Stream

from talkspot.media.tuning import TUNING

UNKNOWN_LENGTHS = (0, 2**30, 2**31 - 1, 2**32 - 1)  # what writers that cannot seek back leave in a RIFF header
TS_SYNC, TS_PACKET_SIZES = b"\x47", (188, 204)
SEGMENT, CUES, TAGS = b"\x18\x53\x80\x67", b"\x1c\x53\xbb\x6b", b"\x12\x54\xc3\x67"  # Matroska's elements
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


def is_cut_short(path: Path, container: InputContainer, streams: Sequence[Stream], reach: float, read: int) -> bool:
    """Judge a file whose packets came to an end at timestamp `reach`, in seconds, and at byte `read`."""
    size = path.stat().st_size
    falls_short = reach < (container.duration or 0) / av.time_base - TUNING.duration_slack
    much_unread = size - read > min(size // 5, 2**21)  # more than padding
    match container.format.name.partition(",")[0]:
        case "mov":
            last_samples = [stream.index_entries[-1] for stream in streams if len(stream.index_entries)]
            return any(sample.pos + sample.size > size for sample in last_samples) or _fragments_break(path, size)
        case "matroska":
            return falls_short or _segment_is_cut(path, size, read)
        case "mpegts":
            ends_in_step = any(_bytes_at(path, max(0, size - packet), 1) == TS_SYNC for packet in TS_PACKET_SIZES)
            return much_unread or not ends_in_step
        case "mpeg":
            return much_unread
        case "avi" | "wav":
            counted = [video for video in container.streams.video if video.frames not in UNKNOWN_LENGTHS]
            return riff_is_cut(path) or any(
                reach < video.frames * float(video.time_base or 0) - TUNING.duration_slack for video in counted
            )
        case "asf":
            properties = _bytes_at(path, 0, 65_536).partition(ASF_FILE_PROPERTIES)[2]
            declared = int.from_bytes(properties[24:32], "little")
            return declared > size or (declared == size and falls_short)
        case "flv" | "mxf" | "flac":
            return falls_short
    return False  # the other formats declare no length, and FFmpeg's duration for them is a guess


def riff_is_cut(path: Path) -> bool:
    position = 0
    while _bytes_at(path, position, 4) == b"RIFF":  # a large AVI is a chain of them
        if (length := _number_at(path, position + 4, 4, "little")) in UNKNOWN_LENGTHS:
            break
        position += 8 + length + length % 2
    return position > path.stat().st_size + 8  # some writers count the header in the length


def _fragments_break(path: Path, size: int) -> bool:
    """FFmpeg's index of a fragmented MP4 simply ends where the chain of boxes breaks."""
    position, fragmented = 0, False
    while position < size:
        length, name = _number_at(path, position, 4, "big"), _bytes_at(path, position + 4, 4)
        if length == 1:
            length = _number_at(path, position + 8, 8, "big")
        fragmented |= name == b"moof"
        if length < 8 or not name.isalnum():
            return fragmented and name != b"mdat"  # a length of 0 means "to the end"
        position += length
    return fragmented and position > size


def _segment_is_cut(path: Path, size: int, read: int) -> bool:
    before, _, after = _bytes_at(path, 0, 4096).partition(SEGMENT)
    width = 9 - int.from_bytes(after[:1]).bit_length()  # the leading zeros give the number's own length
    unknown = 2 ** (7 * width) - 1
    if (length := int.from_bytes(after[:width]) & unknown) != unknown:
        return len(before) + len(SEGMENT) + width + length > size
    tail = _bytes_at(path, read, 256)  # it was written as a stream: after the last block comes an index, or nothing
    return len(tail) > 64 and CUES not in tail and TAGS not in tail


def _number_at(path: Path, position: int, count: int, order: Literal["little", "big"]) -> int:
    return int.from_bytes(_bytes_at(path, position, count), order)


def _bytes_at(path: Path, position: int, count: int) -> bytes:
    with path.open("rb") as file:
        file.seek(position)
        return file.read(count)
