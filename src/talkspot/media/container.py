"""Opening a media file safely, and choosing its streams."""

import errno
import re
import threading
import warnings
from pathlib import Path
from typing import Any

import av
from av.container import Container, Flags, InputContainer
from av.stream import Disposition

from talkspot.errors import TalkspotError
from talkspot.media.geometry import NO_CROP, Crop
from talkspot.media.limits import LONGEST_SIDE, check_size, check_sound
from talkspot.media.truncation import riff_is_cut
from talkspot.media.tuning import TUNING

# Playlists and scripts open other files and addresses, and "tty" shows any text file as a video.
REFUSED_FORMATS = {"hls", "dash", "concat", "imf", "sdp", "avisynth", "vapoursynth", "tty"}
SELF_CONTAINED = ",".join(sorted(av.formats_available - REFUSED_FORMATS))
DECODER_OPTIONS = {"max_pixels": str(LONGEST_SIDE**2), "threads": "1"}

_log_level = threading.Lock()  # it is one setting for the whole process


def open_file(path: Path) -> InputContainer:
    """Open a local file, whatever its name looks like. Nothing in it can make FFmpeg open anything else."""
    try:
        if path.is_dir():
            raise TalkspotError(f"{path}: is a folder, not a media file")
        if path.exists() and not path.is_file():
            raise TalkspotError(f"{path}: is a pipe or a device, which only `talkspot live` reads")
        with path.open("rb") as file:
            if not file.read(1):
                raise TalkspotError(f"{path}: is empty")
    except FileNotFoundError as error:
        raise TalkspotError(f"{path}: no such file") from error
    except OSError as error:
        raise TalkspotError(f"{path}: cannot be read: {error.strerror}") from error
    options = {
        "protocol_whitelist": "file",
        "format_whitelist": SELF_CONTAINED,
        "merge_pmt_versions": "1",  # a broadcast that renumbers its streams is still the same programme
    }
    if path.suffix.lower() == ".avi" and not riff_is_cut(path):
        options["fflags"] = "+sortdts"  # read by the index, or everything after a damaged chunk comes early
    try:
        container = open_url(f"file:{path.absolute()}", options)
    except av.FFmpegError as error:
        if error.errno == errno.EINVAL:
            raise TalkspotError(f"{path}: is a playlist or text, not a video or sound file") from error
        raise TalkspotError(f"{path}: is not a video or sound file, or is too damaged or unfinished to open") from error
    if kind_of(container) == "avi":  # its pictures are timed by their order anyway
        # To guess the last one's time, FFmpeg would search all the sound after it, again for each packet.
        container.flags &= ~Flags.gen_pts.value  # type: ignore[operator]
    return container


def open_url(
    url: str, options: dict[str, str], device: str | None = None, timeout: float | None = None
) -> InputContainer:
    # PyAV 18 refuses a file whose title is not UTF-8 unless told otherwise, and 19 has dropped that argument.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
    # Options are given before the format is known, so some go unused.
    warnings.filterwarnings("ignore", "The demuxer did not use", module=__name__)
    return av.open(url, "r", device, DECODER_OPTIONS, options, timeout=timeout, **lenient)


def kind_of(container: Container) -> str:
    """FFmpeg's name for the family of formats: "mov" is also MP4, and "matroska" is also WebM."""
    return container.format.name.partition(",")[0]


def moving_pictures(container: InputContainer) -> list[av.VideoStream]:
    """Its video streams, without cover art and thumbnails."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
    return [stream for stream in container.streams.video if not stream.disposition & stills]


def video_stream(container: InputContainer, name: object) -> av.VideoStream:
    """The picture that a player shows: the default one, and then the largest."""
    streams = moving_pictures(container)
    if kind_of(container) == "image2" or kind_of(container).endswith("_pipe"):
        raise TalkspotError(f"{name}: is a still image, not a video")
    if not streams:
        raise TalkspotError(f"{name}: has no picture")
    streams = [stream for stream in streams if stream.codec_context]
    if not streams:
        raise TalkspotError(f"{name}: the picture is in a format that cannot be decoded")
    programmes = sum(stream.codec_context.width > 0 for stream in streams) if kind_of(container) == "mpegts" else 1
    if programmes > 1:  # PyAV cannot say which sound belongs to which
        raise TalkspotError(f"{name}: holds {programmes} programmes; save the one you want as a file of its own")
    stream = max(
        streams, key=lambda stream: (_is_default(stream), stream.codec_context.width * stream.codec_context.height)
    )
    check_size(name, stream.codec_context.width, stream.codec_context.height)
    return stream


def crop_of(stream: av.VideoStream) -> Crop:
    """The edges that the container hides: a MOV's clean aperture, or Matroska's PixelCrop.

    FFmpeg reads both, but PyAV shows them only in the description that FFmpeg logs.
    """
    if kind_of(stream.container) not in ("mov", "matroska"):
        return NO_CROP
    with _log_level:
        level = av.logging.get_level()
        av.logging.set_level(av.logging.INFO)
        try:
            description = stream.container.dumps_format()  # type: ignore[attr-defined]
        finally:
            av.logging.set_level(level)
    own = re.search(rf"^  Stream #0:{stream.index}\b.*(?:\n    .*)*", description, re.MULTILINE)
    edges = own and re.search(r"^ +Frame cropping: (\d+)/(\d+)/(\d+)/(\d+)$", own[0], re.MULTILINE | re.IGNORECASE)
    return Crop(*map(int, edges.groups())) if edges else NO_CROP


def sound_stream(container: InputContainer, name: object, track: int | None = None) -> av.AudioStream:
    """Sound track number `track`, counting from 0, or by default the one that a player plays."""
    streams = container.streams.audio
    if not streams:
        raise TalkspotError(f"{name}: has no sound")
    if track is None:
        stream = max(streams, key=lambda stream: (is_readable(stream), _is_default(stream)))
    elif 0 <= track < len(streams):
        stream = streams[track]
    else:
        raise TalkspotError(f"{name}: has no sound track {track}; it has {len(streams)}, numbered from 0")
    if not is_readable(stream):
        raise TalkspotError(f"{name}: the sound track is empty, or in a format that cannot be decoded")
    check_sound(name, *sound_form(stream))
    return stream


def sound_form(stream: av.AudioStream) -> tuple[int, int]:
    """Its number of channels and its sample rate."""
    return stream.codec_context.channels, stream.codec_context.sample_rate


def frame_rate(stream: av.stream.Stream) -> float:
    """The nominal rate. A container of variable rate may offer its clock's resolution instead."""
    rates = (stream.guessed_rate, stream.average_rate)
    return next((float(rate) for rate in rates if rate and 0 < float(rate) <= 240), TUNING.usual_frame_rate)


def origin(container: InputContainer) -> float:
    """The timestamp, in seconds, that a player shows as zero."""
    start = (container.start_time or 0) / av.time_base
    return 0.0 if -TUNING.max_priming < start < 0 else start


def _is_default(stream: av.stream.Stream) -> bool:
    return Disposition.default in stream.disposition


def is_readable(stream: av.AudioStream) -> bool:
    return bool(stream.codec_context and all(sound_form(stream)))
