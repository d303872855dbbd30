"""Packets to timed Pictures and Samples. Files and live sources share these."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

import av

from talkspot.media.container import DECODER_OPTIONS, crop_of, frame_rate, kind_of
from talkspot.media.damage import Damage
from talkspot.media.packets import Packet
from talkspot.media.picture import Picture, PictureMaker
from talkspot.media.samples import Samples, SoundTrack
from talkspot.media.tuning import TUNING


class PictureDecoder:
    """Gives pictures at strictly rising times, from zero on. Feed it None at the end."""

    def __init__(
        self, stream: av.VideoStream, zero: float, maker: PictureMaker, damage: Damage, threads: int = 1
    ) -> None:
        self._codec, self._zero, self._maker, self._damage = stream.codec_context, zero, maker, damage
        self._codec.options = DECODER_OPTIONS | {"threads": str(threads)}
        self._codec.thread_type = "AUTO"
        self._tick, self._period = float(stream.time_base or 0), 1 / frame_rate(stream)
        # A container's pixel aspect overrules the codec's. Otherwise follow the codec, for broadcasts change theirs.
        overrules = stream.sample_aspect_ratio and stream.sample_aspect_ratio != self._codec.sample_aspect_ratio
        self._pixel_aspect = stream.sample_aspect_ratio if overrules else None
        self._crop = crop_of(stream)
        self._by_order = kind_of(stream.container) == "avi"  # it stores no presentation times
        self._stamps: deque[int] = deque(maxlen=64)  # decoding timestamps of the packets not yet shown
        self._reordered = False  # whether the container has stamped packets out of their order
        self._last_packet = self._last_frame = -float("inf")  # their presentation stamps
        self._starts_on_key: bool | None = None
        self._shown: float | None = None  # time of the last picture

    def feed(self, packet: Packet | None) -> Iterator[Picture]:
        time = self._shown or 0.0
        if packet is not None and packet.dts is not None:
            self._stamps.append(packet.dts)
            time = packet.dts * self._tick - self._zero
        if packet is not None and packet.pts is not None:
            self._reordered |= packet.pts < self._last_packet
            self._last_packet = packet.pts
        if packet is not None and self._starts_on_key is None:
            self._starts_on_key = packet.is_keyframe
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            frames = []
            if self._starts_on_key or self._shown is not None:
                self._damage.note(time, time)
        for frame in frames:
            time = self._time_of(frame)
            if self._shown is None and not self._starts_on_key and time > TUNING.late_picture:
                self._damage.remark(time, f"starts between key frames, so there is no picture until {time:.1f} s")
            if frame.is_corrupt:
                self._damage.note(time, time)
            if self._shown is not None and time < self._shown - TUNING.clock_jump_back:
                self._damage.note(self._shown, self._shown)
            if time >= 0 and (self._shown is None or time > self._shown):
                self._shown = time
                aspect = self._pixel_aspect or self._codec.sample_aspect_ratio
                yield self._maker.make(frame, time, float(aspect or 1), self._crop)

    def _time_of(self, frame: av.VideoFrame) -> float:
        stamp = frame.pts
        if stamp is not None:
            # Video copied out of an AVI has its decoding order written as its presentation order.
            self._by_order |= stamp < self._last_frame and not self._reordered
            self._last_frame = stamp
        # frame.dts belongs to the packet that released this frame, which came `reorder_depth` packets after its own.
        depth = self._codec.reorder_depth
        while frame.dts is not None and len(self._stamps) > depth + 1 and self._stamps[depth + 1] <= frame.dts:
            self._stamps.popleft()
        turn = self._stamps.popleft() if self._stamps else None
        if self._by_order:
            stamp = turn
        if stamp is None:
            return 0.0 if self._shown is None else self._shown + self._period
        return round(stamp * self._tick - self._zero, 6) + 0.0  # the start of a container is known to a microsecond


class SoundDecoder:
    """Decodes a stream's sound into a SoundTrack. Feed it None at the end."""

    def __init__(self, stream: av.AudioStream, zero: float, track: SoundTrack, damage: Damage) -> None:
        self._codec, self._zero, self._track, self._damage = stream.codec_context, zero, track, damage
        self._tick = float(stream.time_base or 0)
        self._started = False

    def feed(self, packet: Packet | None) -> Iterator[Samples]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            frames = []
            self._track.resync()
            if self._started:  # a capture may well begin in the middle of a frame
                self._damage.note(self._track.reach, self._track.reach)
        for frame in frames:
            time = None if frame.pts is None else frame.pts * self._tick - self._zero
            reach = self._track.reach
            if self._started and time is not None and time < reach - TUNING.clock_jump_back:
                self._damage.note(reach, reach)
            self._started |= time is None or time >= reach
            yield from self._track.add(frame, time)
        if packet is None:
            yield from self._track.finish()
