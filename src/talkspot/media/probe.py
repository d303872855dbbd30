"""Describing a recording without decoding it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import av
from av.container import InputContainer

from talkspot.errors import TalkspotError
from talkspot.media.container import (
    frame_rate,
    kind_of,
    moving_pictures,
    open_file,
    origin,
    sound_form,
    sound_stream,
    video_stream,
)
from talkspot.media.damage import Damage
from talkspot.media.decode import read_pictures
from talkspot.media.limits import LONGEST_SIDE, check_duration, check_sound
from talkspot.media.packets import Demuxer
from talkspot.media.recording import Recording
from talkspot.media.tracks import Choice, choose_tracks

FINGERPRINT_PIECES, PIECE_BYTES = 256, 65_536


def probe(
    path: str | Path,
    *,
    audio: Sequence[str | Path] = (),
    audio_track: int | None = None,
    audio_offset: float = 0.0,
    needs_picture: bool = False,
) -> Recording:
    """Describe a video or sound file, or raise a TalkspotError that says why it cannot be used.

    Args:
        path: The file.
        audio: Sound files to read in place of its own sound, their channels in the order given.
        audio_track: The one sound track to read, counting from 0. By default, those that are microphones of the scene.
        audio_offset: The time in the video at which the sound files start: negative if the recorder was started first.
        needs_picture: Refuse a file that has only sound.
    """
    path, audio_files = Path(path), [Path(file) for file in audio]
    if audio_files and audio_track is not None:
        raise TalkspotError(f"{path}: choose one of its sound tracks or give sound files, not both")
    if audio_offset and not audio_files:
        raise TalkspotError(f"{path}: a sound offset needs a sound file to apply to")
    with open_file(path) as container:
        rate = frame_rate(video_stream(container, path)) if needs_picture or moving_pictures(container) else 0.0
        tracks = container.streams.audio
        choice = Choice([0 if audio_files else tracks.index(sound_stream(container, path, audio_track))], [])
        duration = _duration(container, path)
        check_duration(path, duration)
        if audio_files:
            channels, sample_rate = _probe_sound_files(audio_files, audio_offset, duration)
        else:
            if audio_track is None:
                choice = choose_tracks(path, tracks, choice.used[0], duration)
            counts, rates = zip(*(sound_form(tracks[track]) for track in choice.used), strict=True)
            channels, sample_rate = sum(counts), max(rates)
    width, height = _displayed_size(path) if rate else (0, 0)
    return Recording(
        path=path.absolute(),
        width=width,
        height=height,
        duration=duration,
        frame_rate=rate,
        sample_rate=sample_rate,
        channels=channels,
        fingerprint=fingerprint(path),
        audio_track=choice.used[0],
        audio_tracks=len(tracks),
        audio_files=tuple(file.absolute() for file in audio_files),
        audio_offset=audio_offset,
        joined_tracks=tuple(choice.used) if len(choice.used) > 1 else (),
        doubtful_tracks=tuple(choice.doubtful),
    )


def fingerprint(path: Path) -> str:
    """A hash of the file's size and content: all of it up to 16 MB, and beyond that evenly spread pieces."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    pieces = min(FINGERPRINT_PIECES, size // PIECE_BYTES + 1)
    with path.open("rb") as file:
        for piece in range(pieces):
            file.seek(piece * max(0, size - PIECE_BYTES) // max(1, pieces - 1))
            digest.update(file.read(PIECE_BYTES))
    return digest.hexdigest()[:32]


def _displayed_size(path: Path) -> tuple[int, int]:
    for first in read_pictures(path, None, 0.0, None, 1, Damage.unreported()):
        return first.width, first.height
    cause = f"it is damaged, or over {LONGEST_SIDE} pixels a side"
    raise TalkspotError(f"{path}: has no picture that can be decoded: {cause}")


def _duration(container: InputContainer, path: Path) -> float:
    """The header's figure where it can be trusted. Captures and unfinished files are skimmed to their end instead."""
    kind = kind_of(container)
    if container.duration and (kind in ("wav", "flac") or (kind in ("mov", "matroska") and origin(container) < 0.1)):
        return container.duration / av.time_base
    demuxer = Demuxer(container, [*container.streams.video, *container.streams.audio], Damage.unreported(), path)
    for _ in demuxer:
        pass
    return round(demuxer.reach - demuxer.zero, 6)


def _probe_sound_files(paths: Sequence[Path], offset: float, video_duration: float) -> tuple[int, int]:
    """Their number of channels together, and their highest sample rate."""
    channels = sample_rate = 0
    for path in paths:
        with open_file(path) as container:
            more, rate = sound_form(sound_stream(container, path))
            channels, sample_rate = channels + more, max(sample_rate, rate)
            check_sound(path, channels, sample_rate)
            if not -_duration(container, path) < offset < video_duration:
                raise TalkspotError(f"{path}: with an offset of {offset:g} s, none of it falls within the video")
    return channels, sample_rate
