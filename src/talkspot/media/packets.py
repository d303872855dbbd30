"""A container's packets on one unbroken timeline, with a note of what is lost among them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Discard, Stream

from talkspot.media.container import frame_rate, kind_of, open_file, origin
from talkspot.media.damage import Damage
from talkspot.media.truncation import is_cut_short
from talkspot.media.tuning import TUNING

Packet: TypeAlias = "av.Packet[Any]"

GAPLESS = ("mpegts", "mpeg", "asf")  # formats in which a gap in both picture and sound is a loss
SOUGHT_BY_TRIAL = ("mpegts", "mpeg", "avi", "matroska")


class Demuxer:
    """Yields the packets of `streams`. Subtracting `zero` from their timestamps gives the player's time.

    Broadcast captures and joined files restart their clocks. Such jumps are closed as the ffmpeg program closes
    them, by one shift for all streams, so that sound and picture stay together even when two Demuxers read them apart.
    """

    def __init__(
        self,
        container: InputContainer,
        streams: Sequence[Stream],
        damage: Damage,
        path: Path | None,
        delay: float = 0.0,
    ) -> None:
        """`path` is None for a source that is no file. `delay` is the player's time at which the source starts."""
        self._container, self._streams, self._damage, self._path = container, streams, damage, path
        self._kind = kind_of(container)
        self._may_jump = path is None or Flags.ts_discont in Flags(container.format.flags)
        self._declared_end = origin(container) + (container.duration or float("inf")) / av.time_base
        self.zero = origin(container) - delay
        self.reach = origin(container)  # the latest timestamp at which a packet ends
        self._expected: dict[int, float] = {}  # by stream, the decoding timestamp that should come next
        self._gaps: dict[str, tuple[float, float]] = {}  # the latest in the picture and in the sound
        self._shifts: dict[int, float] = {}
        self._latest_shift = 0.0
        self._others_end = 0.0  # of subtitles and data, which count towards the declared duration
        self._read = 0  # the byte after the furthest packet
        self._incomplete = False  # whether the last packet lacked its end
        self._loss_until = -float("inf")  # a gap before this timestamp is put down to lost data
        if self._kind in ("mov", "hls"):  # their streams lie apart, and the others need not even be read
            for stream in container.streams:
                stream.discard = Discard.default if stream in streams else Discard.all

    def seek(self, time: float, duration: float | None = None) -> None:
        """Skip to a key frame some way before `time`, where the format has an index that can be trusted.

        Other formats are sought too, given the `duration` that reading the whole file showed, if their timestamps span
        just that: then the clock never jumps. Their sound may lie as far off as its timestamps are.
        """
        stream, target = self._streams[0], time + self.zero - TUNING.seek_margin
        if target <= self.reach or not stream.time_base:
            return
        # Matroska rounds its timestamps to milliseconds, too coarse to find a sample by.
        indexed = ("mov", "matroska") if stream.type == "video" else ("mov", "wav", "w64", "aiff", "flac")
        declared = self._declared_end - origin(self._container)
        with suppress(av.FFmpegError):  # then reading goes on from the start
            if self._kind in indexed:
                self._container.seek(int(target / stream.time_base), stream=stream)
                self.reach = target
            elif self._kind in SOUGHT_BY_TRIAL and duration and abs(declared - duration) < TUNING.clock_jump_back:
                self._seek_by_trial(target)

    def _seek_by_trial(self, target: float) -> None:
        """Such a seek may land after the key frame that is needed, so each is first tried on a handle of its own."""
        assert self._path
        lead = TUNING.seek_lead
        with open_file(self._path) as trial:
            stream = trial.streams[self._streams[0].index]
            while (place := target - lead) > self.reach:
                trial.seek(int(place * av.time_base))
                keys = (packet.dts for packet in trial.demux(stream) if packet.is_keyframe)
                first = next((dts * float(stream.time_base or 0) for dts in keys if dts is not None), float("inf"))
                if place - TUNING.max_seek_error < first <= target:
                    self._container.seek(int(place * av.time_base))
                    self.reach = place
                    return
                lead *= 4

    def __iter__(self) -> Iterator[Packet]:
        wanted = {stream.index for stream in self._streams}
        ticks = [float(stream.time_base or 0) for stream in self._container.streams]
        try:
            for packet in _arriving(self._container):
                if not packet.size and packet.pts is None and packet.pos is None:
                    break  # PyAV's flush packets, which fail if a stream has appeared since the start
                if packet.size and self._place(packet, ticks[packet.stream.index]) and packet.stream.index in wanted:
                    yield packet
        except (av.FFmpegError, TimeoutError):
            broken = True
        else:
            reach = max(self.reach, self._others_end)
            broken = bool(self._path and is_cut_short(self._path, self._container, self._streams, reach, self._read))
        if broken or self._incomplete:
            self._damage.cut_short(self.reach - self.zero)

    def _place(self, packet: Packet, tick: float) -> bool:
        """Put the packet on the timeline. False if its timestamp is nonsense."""
        stream, position = packet.stream, packet.pos or 0
        skipped = self._kind in ("matroska", "flv") and self._read and position - self._read > TUNING.max_framing_bytes
        if skipped or packet.is_corrupt:
            self._loss_until = float("inf")  # _note_gap bounds it at the next timestamp
        self._read = max(self._read, position + packet.size)
        self._incomplete = packet.is_corrupt and self._kind != "wav"  # a whole WAV's last block is flagged too
        stamp = packet.pts if packet.dts is None else packet.dts
        if stamp is None:
            return True
        time, length = stamp * tick, (packet.duration or 0) * tick
        if stream.type not in ("video", "audio"):
            self._others_end = max(self._others_end, time + length)
            return True
        if self._may_jump:
            time += self._close_jump(packet, time, tick)
        elif time > max(self._declared_end, self.reach) + TUNING.clock_jump_ahead:
            self._damage.note(self.reach - self.zero, self.reach - self.zero)
            return False
        if length < TUNING.min_picture_duration and stream.type == "video":
            length = 1 / frame_rate(stream)
        self._note_gap(stream, time, length)
        if self._streams[0].type == "video":  # only the picture's reader reports progress: the sound's may be ahead
            self._damage.reach(time - self.zero)
        self.reach = max(self.reach, (time if packet.pts is None else packet.pts * tick) + length)
        return True

    def _close_jump(self, packet: Packet, time: float, tick: float) -> float:
        index = packet.stream.index
        expected = self._expected.get(index, self.reach)
        own = self._shifts.get(index, self._latest_shift)
        shift = min(own, self._latest_shift, key=lambda shift: abs(time + shift - expected))
        continues = expected - TUNING.clock_jump_back < time + shift < self.reach + TUNING.clock_jump_ahead
        if index in self._expected and not continues:
            shift = self._latest_shift = expected - time  # this stream is the first to jump
            self._loss_until = -float("inf")
            if shift < own:
                self._damage.remark(
                    expected - self.zero,
                    f"the timestamps leap {own - shift:.0f} s ahead at {expected - self.zero:.1f} s; "
                    "the times given run on without a gap",
                )
        self._shifts[index] = shift
        if ticks := round(shift / tick):
            packet.pts = None if packet.pts is None else packet.pts + ticks
            packet.dts = None if packet.dts is None else packet.dts + ticks
        return shift

    def _note_gap(self, stream: Stream, time: float, length: float) -> None:
        """Report a gap as damage only with a corrupt packet or skipped bytes before it, or a gap in both streams.

        A gap alone may come from a variable frame rate, and a corrupt flag alone from two files joined.
        """
        expected = self._expected.get(stream.index, time)
        self._expected[stream.index] = time + length
        self._loss_until = min(self._loss_until, max(time, self.reach) + TUNING.loss_window)
        if time - expected > max(length / 2, TUNING.min_gap):
            self._gaps[stream.type] = expected, time
            starts, stops = zip(*self._gaps.values(), strict=True)
            in_both = len(starts) > 1 and max(starts) < min(stops) + TUNING.loss_window and self._kind in GAPLESS
            if expected < self._loss_until or in_both:
                self._damage.note(expected - self.zero, time - self.zero)


def _arriving(container: InputContainer) -> Iterator[Packet]:
    """The container's packets, until one takes longer than its timeout."""
    timeout, asked = float(container.read_timeout or "inf"), monotonic()
    while monotonic() - asked < timeout:
        try:
            for packet in container.demux():
                # After a timeout FFmpeg hands over what its parsers held, and would then wait all over again.
                if monotonic() - asked >= timeout:
                    raise TimeoutError
                yield packet
                asked = monotonic()
            return
        except BlockingIOError:  # EAGAIN, with which a camera on macOS answers between frames
            sleep(TUNING.device_retry)
    raise TimeoutError
