"""The options of an analysis, and which command takes which. Editors complete them, and the command line lists them.

`talkspot.pipeline.options.Options` holds their defaults.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TypedDict


class TrackOptions(TypedDict, total=False):
    audio_track: int | None
    """Which sound track to read, counting from 0."""
    channels: tuple[int, int]
    """The left and right of the pair of channels that gives direction."""


class NetworkOptions(TypedDict, total=False):
    models: Path | str | None
    """The networks' folder."""
    providers: Sequence[str]
    """ONNX Runtime's execution providers to try before the CPU."""


class FeedOptions(NetworkOptions, total=False):
    people: int | None
    """How many there are, silent and unseen ones included."""
    fov: float | None
    """The camera's horizontal field of view in degrees. With it, everyone gets a bearing."""
    calibration: Path | str | None
    """A rig's map from sound to picture, made by `calibrate`."""
    without: Collection[str]
    """Cues to leave out."""
    also: Collection[str]
    """Cues to use that are off by default."""


class LiveOptions(FeedOptions, TrackOptions):
    """Those of `stream`."""


class FileOptions(TrackOptions, NetworkOptions, total=False):
    threads: int | None
    """The most threads to use; by default one for each core."""


class CalibrateOptions(FileOptions, total=False):
    audio: Sequence[Path | str]
    """Sound in files of its own, one for each microphone."""
    audio_offset: float
    """The time in the video at which those files start."""


class BatchOptions(LiveOptions, FileOptions, total=False):
    start: float
    """Where the part to analyse begins, in seconds."""
    end: float | None
    """Where it ends."""
    faces: Path | str | None
    """An AVA CSV of face tracks, scored in place of the detected ones."""
    method: str
    """temporal, windows or windows-paper."""
    window: float
    """Seconds, for the two window methods."""
    transcribe: bool
    """Also recognise the words."""
    model: Path | str | None
    """For that: a size of Whisper, a name on the Hugging Face hub, or a folder. The default is "small"."""
    language: str | None
    """A code such as "en". By default it is detected."""


class AnalyzeOptions(BatchOptions, CalibrateOptions, total=False):
    video_id: str | None
    """What the `faces` file calls the video, if not its file name."""
