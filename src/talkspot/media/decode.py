"""Reading a recording's pictures and sound on the player's clock.

Picture and sound are each read through a handle of their own, so that neither waits in memory for the other, however
the file is laid out. Every packet is still decoded once.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from talkspot.clock import SAMPLE_RATE
from talkspot.media.container import open_file, sound_form, sound_stream, video_stream
from talkspot.media.damage import Damage, Warn
from talkspot.media.decoders import PictureDecoder, SoundDecoder
from talkspot.media.packets import Demuxer, Packet
from talkspot.media.picture import Picture, PictureMaker, Size
from talkspot.media.recording import Recording
from talkspot.media.samples import Samples, SoundTrack, side_by_side, silence
from talkspot.media.tuning import TUNING


def decode(
    recording: Recording, *, start: float = 0.0, end: float | None = None, threads: int = 1, warn: Warn = warnings.warn
) -> Iterator[Picture | Samples]:
    """Every picture with start <= time < end, each preceded by the sound up to its time.

    The sound is at 16 kHz and has no gaps: silence stands in wherever there is a picture and no sound.

    Args:
        recording: From `probe`.
        start: Seconds on the player's clock.
        end: Likewise; by default the end of the file.
        threads: How many threads decode the picture.
        warn: Called with one line for each part of the file that could not be read.
    """
    with _reporting(recording, warn, start) as damage:
        blocks = _sound(recording, SAMPLE_RATE, start, end, damage)
        heard = round(start * SAMPLE_RATE)
        for picture in _pictures(recording, start, end, threads, damage):
            shown_until = round(
                min(picture.time + 1 / recording.frame_rate, np.inf if end is None else end) * SAMPLE_RATE
            )
            while heard < shown_until:
                block = next(blocks, None) or silence(recording.channels, heard, shown_until)
                heard = block.stop
                yield block
            yield picture
        yield from blocks


def pictures(
    recording: Recording, *, start: float = 0.0, end: float | None = None, threads: int = 1, warn: Warn = warnings.warn
) -> Iterator[Picture]:
    """Every picture with start <= time < end. The arguments are those of `decode`."""
    with _reporting(recording, warn, start) as damage:
        yield from _pictures(recording, start, end, threads, damage)


def sound(
    recording: Recording,
    *,
    rate: int = SAMPLE_RATE,
    start: float = 0.0,
    end: float | None = None,
    exact: bool = True,
    warn: Warn = warnings.warn,
) -> Iterator[Samples]:
    """Contiguous blocks from sample round(start * rate) until `end` or the end of the sound.

    `rate` is the sample rate to give. Unless `exact`, a late `start` is found by the timestamps, in formats where
    finding the very sample takes decoding all before it. The other arguments are those of `decode`.
    """
    with _reporting(recording, warn, start) as damage:
        yield from _sound(recording, rate, start, end, damage, exact)


def read_pictures(
    path: Path,
    size: Size | None,
    start: float,
    end: float | None,
    threads: int,
    damage: Damage,
    duration: float | None = None,
) -> Iterator[Picture]:
    with open_file(path) as container:
        stream = video_stream(container, path)
        demuxer = Demuxer(container, [stream], damage, path)
        decoder = PictureDecoder(stream, demuxer.zero, PictureMaker(path, size), damage, threads)
        demuxer.seek(start, duration)
        for packet in chain(_from_key_frame(demuxer, start), [None]):
            for picture in decoder.feed(packet):
                if end is not None and picture.time >= end:
                    return
                if picture.time >= start:
                    yield picture


@contextmanager
def _reporting(recording: Recording, warn: Warn, start: float) -> Iterator[dict[Path, Damage]]:
    damage = {path: Damage(path, warn, start) for path in (recording.path, *recording.audio_files)}
    yield damage
    for file in damage.values():
        file.finish()


def _from_key_frame(demuxer: Demuxer, start: float) -> Iterable[Packet]:
    """The packets from the last key frame before `start` on. Skimming them is far cheaper than decoding them."""
    packets, needed = iter(demuxer), list[Packet]()
    for packet in packets:
        early = demuxer.reach - demuxer.zero < start - TUNING.seek_margin
        if early and packet.is_keyframe:
            needed.clear()
        needed.append(packet)
        if not early or len(needed) > TUNING.max_held_packets:
            break
    return chain(needed, packets)


def _pictures(
    recording: Recording, start: float, end: float | None, threads: int, damage: dict[Path, Damage]
) -> Iterator[Picture]:
    if recording.has_picture:
        size = recording.width, recording.height
        yield from read_pictures(recording.path, size, start, end, threads, damage[recording.path], recording.duration)


def _sound(
    recording: Recording, rate: int, start: float, end: float | None, damage: dict[Path, Damage], exact: bool = True
) -> Iterator[Samples]:
    if recording.audio_files:
        blocks = side_by_side(
            [
                _read_sound(path, None, recording.audio_offset, rate, start, damage[path])
                for path in recording.audio_files
            ]
        )
        end = min((time for time in (end, recording.duration) if time is not None), default=None)
    else:
        path, tracks = recording.path, recording.joined_tracks or [recording.audio_track]
        duration = None if exact else recording.duration
        sources = [_read_sound(path, track, 0.0, rate, start, damage[path], duration) for track in tracks]
        blocks = side_by_side(sources) if recording.joined_tracks else sources[0]
    stop = np.inf if end is None else round(end * rate)
    for block in blocks:
        if (last := min(block.stop, stop)) > block.start:
            yield Samples(block.start, block.data[:, : int(last) - block.start])
        if block.stop >= stop:
            return


def _read_sound(
    path: Path, track: int | None, delay: float, rate: int, start: float, damage: Damage, duration: float | None = None
) -> Iterator[Samples]:
    """The first block is empty, so that even a file that ends before `start` shows how many channels it has."""
    with open_file(path) as container:
        stream = sound_stream(container, path, track)
        demuxer = Demuxer(container, [stream], damage, path, delay)
        channels, stored_rate = sound_form(stream)
        timeline = SoundTrack(channels, stored_rate, rate, start)
        decoder = SoundDecoder(stream, demuxer.zero, timeline, damage)
        demuxer.seek(timeline.reach, duration)
        yield silence(channels, round(start * rate), round(start * rate))
        for packet in chain(demuxer, [None]):
            yield from decoder.feed(packet)
