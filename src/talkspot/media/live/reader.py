"""Pictures and sound as they arrive: from a file, a pipe, a stream's address, or a camera and microphone."""

import math
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from queue import Empty, Full, Queue
from typing import NamedTuple

from av.container import InputContainer
from av.stream import Stream

from talkspot.clock import SAMPLE_RATE
from talkspot.errors import TalkspotError
from talkspot.media.container import frame_rate, kind_of, moving_pictures, sound_form, sound_stream, video_stream
from talkspot.media.damage import Damage, Warn
from talkspot.media.decode import decode
from talkspot.media.decoders import PictureDecoder, SoundDecoder
from talkspot.media.live.sources import LiveSource, live_sources
from talkspot.media.packets import Demuxer, Packet
from talkspot.media.picture import Picture, PictureMaker
from talkspot.media.probe import probe
from talkspot.media.recording import Recording
from talkspot.media.samples import Samples, SoundTrack
from talkspot.media.tuning import TUNING


@dataclass(frozen=True)
class Live:
    """An open source. Iterate over it once."""

    recording: Recording
    is_file: bool  # then it waits for its reader, and nothing need ever be dropped
    items: Iterator[Picture | Samples]

    def __iter__(self) -> Iterator[Picture | Samples]:
        return self.items


@contextmanager
def open_live(
    source: str | Path,
    *,
    microphone: str | None = None,
    audio_track: int | None = None,
    needs_picture: bool = False,
    threads: int = 1,
    timeout: float | None = None,
    warn: Warn = warnings.warn,
) -> Iterator[Live]:
    """Open a file, "-" for standard input, an address such as "rtsp://...", or "camera" or "camera:NAME".

    Pictures and Samples come as from `decode`, in order of arrival. A stream that dies ends them, with a warning.

    Args:
        source: What to open. A Path is always a path.
        microphone: The device that goes with a camera; by default the system's.
        audio_track: The one sound track to read, counting from 0.
        needs_picture: Refuse a source that has only sound.
        threads: How many threads decode the picture.
        timeout: Seconds without data after which a stream or a device counts as dead; 10 by default.
        warn: Called with one line for each part that could not be read.
    """
    sources = live_sources(source, microphone, timeout)
    if not sources:
        recording = probe(source, audio_track=audio_track, needs_picture=needs_picture)
        for warning in recording.warnings:
            warn(warning)
        yield Live(recording, True, decode(recording, threads=threads, warn=warn))
        return
    with closing(_Readers(sources, audio_track, needs_picture, threads, warn)) as readers:
        arrivals = iter(readers)
        early = deque[Picture | Samples]()
        for item in arrivals:
            early.append(item)
            if (
                isinstance(item, Picture)
                or not readers.frame_rate
                or item.stop > TUNING.max_picture_delay * SAMPLE_RATE
            ):
                break
        first = early[-1] if early and isinstance(early[-1], Picture) else None
        if not first and (readers.frame_rate or not early):
            kind = "picture" if readers.frame_rate else "sound"
            raise TalkspotError(f"{sources[0].name}: sent no {kind} that can be decoded")
        sound = readers.sound
        recording = Recording(
            path=Path(sources[0].name),
            width=first.width if first else 0,
            height=first.height if first else 0,
            duration=None,
            frame_rate=readers.frame_rate,
            sample_rate=sound.rate,
            channels=sound.channels,
            fingerprint="",
            audio_track=sound.track,
            audio_tracks=sound.tracks,
        )
        yield Live(recording, False, chain((early.popleft() for _ in range(len(early))), arrivals))


class _Sound(NamedTuple):
    channels: int
    rate: int
    track: int
    tracks: int


class _Readers:
    """A thread for each source, so that the consumer never blocks inside FFmpeg, where Ctrl-C cannot reach it."""

    frame_rate = 0.0  # these two are known once the first item has come; with no picture, the rate stays 0
    sound: _Sound

    def __init__(
        self, sources: list[LiveSource], audio_track: int | None, needs_picture: bool, threads: int, warn: Warn
    ) -> None:
        self._sources, self._audio_track, self._threads, self._warn = sources, audio_track, threads, warn
        self._needs_picture = needs_picture
        self._queue = Queue[Picture | Samples | str | Exception | None](TUNING.queue_length)
        self._closed = threading.Event()
        self._created, self._began = time.monotonic(), 0.0
        self._flowing = False  # whether a packet has come
        self._all_open = threading.Barrier(len(sources), self._begin)
        for source in sources:
            threading.Thread(target=self._run, args=[source], name=source.name, daemon=True).start()

    def __iter__(self) -> Iterator[Picture | Samples]:
        """It ends when any source does: a camera is of no use without its microphone."""
        while not self._closed.is_set():
            try:
                item = self._queue.get(timeout=TUNING.poll_interval)
            except Empty:
                self._check_flowing()
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            if isinstance(item, str):
                self._warn(item)
            else:
                yield item

    def close(self) -> None:
        self._closed.set()
        self._all_open.abort()

    def _check_flowing(self) -> None:
        """A stream that describes itself and sends nothing times out while it opens, and FFmpeg does not say so."""
        source = self._sources[0]
        due = max(self._created + (source.timeout or math.inf), self._began + TUNING.device_settling)
        if self._began and not self._flowing and not source.device and time.monotonic() > due:
            raise source.silent()

    def _begin(self) -> None:
        self._began = time.monotonic()

    def _put(self, item: Picture | Samples | str | Exception | None) -> None:
        while not self._closed.is_set():
            with suppress(Full):
                return self._queue.put(item, timeout=TUNING.poll_interval)
        return None

    def _run(self, source: LiveSource) -> None:
        try:
            with source.open() as container:
                self._read(source, container)
        except Exception as error:  # the consumer raises it
            self._put(error)
        else:
            self._put(None)

    def _read(self, source: LiveSource, container: InputContainer) -> None:
        filmed = "video" in source.kinds and (self._needs_picture or source.device or moving_pictures(container))
        video = video_stream(container, source.name) if filmed else None
        audio = sound_stream(container, source.name, self._audio_track) if "audio" in source.kinds else None
        if video:
            self.frame_rate = frame_rate(video)
        if audio:
            tracks = container.streams.audio
            self.sound = _Sound(*sound_form(audio), tracks.index(audio), len(tracks))
        damage = Damage(source.name, self._put)
        streams: list[Stream] = [stream for stream in (video, audio) if stream]
        demuxer = Demuxer(container, streams, damage, None)
        packets = iter(demuxer)
        self._all_open.wait()
        if source.device:
            demuxer.zero = self._zero_of_device(demuxer, packets)
        track = audio and SoundTrack(*sound_form(audio), SAMPLE_RATE)
        decoders: dict[str, PictureDecoder | SoundDecoder] = {}
        if video:
            decoders["video"] = PictureDecoder(video, demuxer.zero, PictureMaker(source.name), damage, self._threads)
        if audio and track:
            decoders["audio"] = SoundDecoder(audio, demuxer.zero, track, damage)
        # A fragment of MP4 holds all its pictures before any of its sound, so there late sound is not lost sound.
        fills = track if kind_of(container) != "mov" else None
        for packet in packets:
            self._flowing = True
            if not video:  # else the picture's packets do this
                damage.reach(demuxer.reach - demuxer.zero)
            for item in decoders[packet.stream.type].feed(packet):
                if fills and isinstance(item, Picture):
                    for block in fills.fill_until(item.time - TUNING.max_sound_delay):
                        self._put(block)
                self._put(item)
            if self._closed.is_set():
                return
        for decoder in decoders.values():
            for item in decoder.feed(None):
                self._put(item)
        damage.finish()

    def _zero_of_device(self, demuxer: Demuxer, packets: Iterator[Packet]) -> float:
        """Each device stamps by a clock of its own, so tie it to ours by the packet that was quickest to arrive.

        The first packets may have waited in a buffer while the other device opened. They are dropped.
        """
        zero = demuxer.zero - TUNING.device_settling
        for _ in packets:
            elapsed = time.monotonic() - self._began
            zero = max(zero, demuxer.reach - elapsed)
            if elapsed > TUNING.device_settling:
                break
        return zero + TUNING.device_settling
