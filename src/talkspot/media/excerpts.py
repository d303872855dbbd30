"""Excerpts of several sound tracks at once, read by seeking, so that a long file costs no more than a short one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from talkspot.arrays import Array
from talkspot.media.container import kind_of, open_file, origin, sound_form
from talkspot.media.damage import Damage
from talkspot.media.decoders import SoundDecoder
from talkspot.media.samples import SoundTrack
from talkspot.media.tuning import TUNING

RATE = 8000
INTERLEAVING = 10.0  # seconds by which FFmpeg's muxers let one stream run ahead of another

Span = tuple[float, float]  # start and length, in seconds


def spread(duration: float, count: int, seconds: float) -> list[Span]:
    """`count` excerpts at even steps, or one that is the whole of a short file."""
    if duration <= count * seconds:
        return [(0.0, duration)]
    return [(float(start), seconds) for start in np.linspace(0, duration - seconds, count)]


def read_excerpts(path: Path, tracks: Sequence[int], spans: Sequence[Span]) -> Iterator[list[Array]]:
    """For each span, in rising order, the (channels, n) sound of each track at RATE. What cannot be read is silence."""
    with open_file(path) as container:
        streams = [container.streams.audio[track] for track in tracks]
        if kind_of(container) == "mov":  # its streams lie apart, and the others need not be read
            for stream in container.streams:
                stream.discard = Discard.default if stream in streams else Discard.all
        for span in spans:
            yield _excerpt(container, streams, *span)


def _excerpt(container: InputContainer, streams: list[av.AudioStream], start: float, length: float) -> list[Array]:
    zero, damage, first = origin(container), Damage.unreported(), round(start * RATE)
    sounds = {s.index: np.zeros((sound_form(s)[0], round(length * RATE)), np.float32) for s in streams}
    unfinished = {s.index: SoundDecoder(s, zero, SoundTrack(*sound_form(s), RATE, start), damage) for s in streams}
    with suppress(av.FFmpegError, IndexError):  # the second is PyAV's, for a stream that appears midway
        if start:
            _seek(container, streams[0], zero + start - TUNING.decoder_run_up)
        for packet in container.demux(streams):
            index = packet.stream.index
            time = start if packet.pts is None else float(packet.pts * packet.time_base) - zero
            if not unfinished or not start - TUNING.max_seek_error < time < start + length + INTERLEAVING:
                break
            end = time + float((packet.duration or 0) * packet.time_base)
            if index in unfinished and end > start - TUNING.decoder_run_up:
                for block in unfinished[index].feed(packet if packet.size else None):
                    part = sounds[index][:, block.start - first : block.stop - first]
                    part[:] = block.data[:, : part.shape[1]]
                    if block.stop - first >= sounds[index].shape[1]:
                        del unfinished[index]
                        break
    return list(sounds.values())


def _seek(container: InputContainer, stream: av.AudioStream, time: float) -> None:
    """By the picture's index if it has a key frame near enough. Matroska has none for sound, and must build one."""
    container.seek(int(time * av.time_base))
    first = next(container.demux(stream))
    if first.pts is None or abs(first.pts * first.time_base - time) < TUNING.max_seek_error / 2:
        container.seek(int(time * av.time_base))
    else:
        container.seek(int(time / first.time_base), stream=stream)
