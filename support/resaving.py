"""Writing a video again with other settings. It uses PyAV alone, so that it shares no mistake with the product."""

from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
from av.stream import Disposition

RATE = 48_000
TICK = Fraction(1, 90_000)
QUICK = {
    "libx264": {"preset": "ultrafast", "crf": "18", "g": "25", "bf": "2"},
    "libx265": {"preset": "ultrafast", "crf": "18", "x265-params": "log-level=none:pools=none:frame-threads=1"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "crf": "6", "b": "8M", "g": "25"},
    "mpeg4": {"qmin": "2", "qmax": "3", "bf": "2", "g": "25"},
    "mpeg2video": {"qmin": "2", "qmax": "3", "bf": "2"},
}
LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1"}


class Source:
    """The first `seconds` of an upright video with square pixels and a constant frame rate."""

    def __init__(self, path, seconds=None):
        self.path = path
        with av.open(str(path)) as container:
            video = container.streams.video[0]
            self.width, self.height, self.fps = (
                video.codec_context.width,
                video.codec_context.height,
                Fraction(str(video.average_rate)),
            )
            self.seconds = min(seconds or np.inf, float(video.duration * video.time_base))
        self.sound = self.sound_at(RATE)

    def sound_at(self, rate):
        """(2, n) float32; a mono source is doubled."""
        with av.open(str(self.path)) as container:
            resampler = av.AudioResampler("fltp", rate=rate)
            parts = [part for frame in (*container.decode(audio=0), None) for part in resampler.resample(frame)]
        return np.hstack([part.to_ndarray() for part in parts if part])[[0, -1], : round(self.seconds * rate)]

    def times(self, fps=None):
        fps = Fraction(fps or self.fps)
        return [float(index / fps) for index in range(round(self.seconds * fps))]

    def frames_at(self, times):
        """The nearest frame to each time."""
        with av.open(str(self.path)) as container:
            frames, index = container.decode(video=0), -1
            frame = None
            for time in times:
                while index < round(min(time, self.seconds) * self.fps):
                    frame, index = next(frames, frame), index + 1
                yield frame


def write(
    source,
    path,
    *,
    fps=None,
    times=None,
    size=None,
    paint=None,
    codec="libx264",
    pix_fmt="yuv420p",
    sound=None,
    rate=RATE,
    sound_codec="aac",
    spans=None,
    sound_lead=0.0,
    delay=0.0,
    extras=None,
    options=None,
):
    """Save the source's frames at `times`, each changed by `paint`, with the `spans` of `sound`.

    Every timestamp is the source's plus `delay`, and the sound starts `sound_lead` early.
    `extras(container, video)` may adjust the video stream and add
    others, and returns packets to write first.
    """
    times = source.times(fps) if times is None else times
    with av.open(f"file:{path}", "w", options=options or {}) as container:
        video = container.add_stream(codec, Fraction(fps or source.fps), QUICK.get(codec, {}))
        video.codec_context.width, video.codec_context.height = size or (source.width, source.height)
        video.codec_context.pix_fmt = pix_fmt
        video.codec_context.thread_count = 1
        by_count = path.suffix in (".avi", ".mpg")
        tick = video.codec_context.time_base = 1 / Fraction(fps or source.fps) if by_count else TICK
        packets = list(extras(container, video) or []) if extras else []
        sound = source.sound if sound is None else sound
        audio = add_sound(container, sound, rate, sound_codec) if len(sound) else None
        waiting = list(encode_sound(audio, sound, delay - sound_lead, spans)) if audio else []
        container.mux(packets)
        for time, frame in zip(times, source.frames_at(times), strict=True):
            frame = paint(frame) if paint else frame
            frame.pts, frame.time_base, frame.pict_type = round((time + delay) / tick), tick, 0
            frame.duration = round(1 / Fraction(fps or source.fps) / tick)
            container.mux(video.encode(frame))
            while waiting and waiting[0].pts * waiting[0].time_base <= time + delay:
                container.mux(waiting.pop(0))
        container.mux(video.encode(None) + waiting)
    return path


def write_tracks(source, path, sounds, rate=RATE, codec="aac", disposition=None, **tags):
    """The source's picture with these sound tracks. The first is the default; the tags are those of the second."""
    sounds = [np.atleast_2d(sound) for sound in sounds]

    def extras(container, _):
        streams = [add_sound(container, sound, rate, codec) for sound in sounds]
        streams[0].disposition, streams[0].metadata["language"] = Disposition.default, "eng"
        streams[1].disposition = disposition or Disposition(0)
        streams[1].metadata.update(tags)
        packets = [packet for track in zip(streams, sounds, strict=True) for packet in encode_sound(*track)]
        return sorted(packets, key=lambda packet: packet.pts)

    return write(source, path, sound=[], extras=extras)


def write_sound(path, sound, rate=RATE, codec="pcm_s16le"):
    with av.open(f"file:{path}", "w") as container:
        container.mux(list(encode_sound(add_sound(container, sound, rate, codec), sound)))
    return path


def add_sound(container, sound, rate=RATE, codec="aac"):
    stream = container.add_stream(codec, rate, layout=LAYOUTS.get(len(sound), f"{len(sound)} channels"))
    if codec == "aac":  # noise substitution is random, and these tools blur the difference between channels
        stream.codec_context.options = {"aac_coder": "fast", "aac_pns": "0", "aac_is": "0"}
    stream.codec_context.bit_rate = min(96_000, 4 * rate) * min(len(sound), 4)
    return stream


def encode_sound(stream, sound, delay=0.0, spans=None):
    """The packets that start within `spans`, in seconds of `sound`; by default all."""
    rate = stream.codec_context.sample_rate
    packets = []
    for start, stop in pairwise([*range(0, sound.shape[1], 1024), sound.shape[1]]):
        frame = av.AudioFrame.from_ndarray(
            np.ascontiguousarray(sound[:, start:stop].T, np.float32).reshape(1, -1),
            "flt",
            stream.codec_context.layout.name,
        )
        frame.sample_rate, frame.pts, frame.time_base = rate, start + round(delay * rate), Fraction(1, rate)
        packets += stream.encode(frame)
    for packet in packets + stream.encode(None):
        if not spans or any(start <= packet.pts * packet.time_base - delay < stop for start, stop in spans):
            yield packet


def painter(change):
    """A `paint` that applies `change` to the frame as an (h, w, 3) BGR array."""
    return lambda frame: av.VideoFrame.from_ndarray(
        np.ascontiguousarray(change(frame.to_ndarray(format="bgr24"))), "bgr24"
    )
