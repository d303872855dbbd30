"""What a recording is, without its content."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Recording:
    path: Path  # absolute
    width: int  # as displayed: cropped, upright, square pixels. With no picture, it, height and frame_rate are 0
    height: int
    duration: float | None  # seconds, where the container says
    frame_rate: float  # nominal
    sample_rate: int  # of the sound as stored
    channels: int
    fingerprint: str  # changes when the content does
    audio_track: int = 0  # which of the file's sound tracks is read, counting from 0; the first, if several are
    audio_tracks: int = 1
    audio_files: tuple[Path, ...] = ()  # sound recorded apart, read in place of the video's own
    audio_offset: float = 0.0  # the time in the video at which those files start
    joined_tracks: tuple[int, ...] = ()  # where several sound tracks are read side by side, all of them
    doubtful_tracks: tuple[int, ...] = ()  # left out, though they may be microphones

    @property
    def has_picture(self) -> bool:
        return self.width > 0

    @property
    def warnings(self) -> list[str]:
        return [
            f"{self.path.name}: sound track {track} was left out: it has sound of its own, but may be a dub, a "
            f"commentary or music. --audio-track {track} analyses it alone; --audio joins tracks saved as files"
            for track in self.doubtful_tracks
        ]
