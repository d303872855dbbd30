"""A long video made from a short one by repeating its packets, so that it costs the same to decode."""

import itertools
import statistics
from pathlib import Path

import av


def looped(video: Path, seconds: float, folder: Path) -> Path:
    """An MP4 in `folder` that repeats `video` for so long. The sound stays within half a packet of the picture."""
    path = folder / f"{video.parent.name}-{video.stem}-{seconds:g}s.mp4"
    with av.open(video) as source, av.open(path, "w") as target:
        picture, sound = source.streams.video[0], source.streams.audio[0]
        copies = {stream: target.add_stream_from_template(stream) for stream in (picture, sound)}
        packets = [packet for packet in source.demux(picture, sound) if packet.size]
        pictures, sounds = ([packet for packet in packets if packet.stream is stream] for stream in copies)
        period = max(packet.pts + packet.duration for packet in pictures) - min(packet.pts for packet in pictures)

        def write(packet: av.Packet, shift: int, duration: int) -> None:
            copy = av.Packet(bytes(packet))
            copy.pts, copy.dts, copy.duration = packet.pts + shift, packet.dts + shift, duration
            copy.time_base, copy.is_keyframe, copy.stream = packet.time_base, packet.is_keyframe, copies[packet.stream]
            target.mux(copy)

        # Sound packets follow each other without a gap, so each round starts on the nearest one.
        step = statistics.mode(packet.duration for packet in sounds)
        sounds_in_period = float(period * picture.time_base / sound.time_base) / step
        for turn in itertools.takewhile(lambda turn: turn * period * picture.time_base < seconds, itertools.count()):
            for packet in pictures:
                if (packet.dts - pictures[0].dts + turn * period) * picture.time_base < seconds:
                    write(packet, turn * period, packet.duration)
            for index, place in enumerate(range(round(turn * sounds_in_period), round((turn + 1) * sounds_in_period))):
                packet, stamp = sounds[min(index, len(sounds) - 1)], sounds[0].pts + place * step
                if stamp * sound.time_base < seconds:
                    write(packet, stamp - packet.pts, step)
    return path
