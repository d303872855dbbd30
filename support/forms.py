"""The forms in which people really save a video.

saved = FORMS["sideways"](Source(path, seconds=10), folder)
talkspot.analyze(saved.path, **saved.options)
"""

import struct
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.stream import Disposition

from support.resaving import RATE, Source, add_sound, encode_sound, painter, write, write_sound

__all__ = ["FORMS", "Saved", "Source"]


@dataclass(frozen=True)
class Saved:
    """A file, and how it maps to its source: pixel = scale * source pixel + shift, time = source time + delay."""

    path: Path
    options: dict = field(default_factory=dict)  # audio, audio_track and audio_offset, where it needs them
    scale: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)
    delay: float = 0.0
    silent: tuple = ()  # spans of source time whose sound it lacks
    mix: tuple = ((1, 0), (0, 1))  # each of its channels, as shares of the source's left and right
    like: str = "clean"  # the form that holds the same information


FORMS = {}
DOWNMIX = (0.5, 0.5)


def form(function):
    FORMS[function.__name__] = function
    return function


def family(function, **members):
    FORMS.update({name: partial(function, **settings) for name, settings in members.items()})


def plain(source, folder, name="video.mp4", **settings):
    return Saved(write(source, folder / name, **settings))


family(
    plain,
    clean={},
    fps_15={"fps": 15},
    fps_23_976={"fps": Fraction(24_000, 1001)},
    fps_29_97={"fps": Fraction(30_000, 1001)},
    fps_50={"fps": 50},
    fps_60={"fps": 60},
    mov={"name": "video.mov", "sound_codec": "pcm_s16le"},
    mkv={"name": "video.mkv", "sound_codec": "flac"},
    webm_without_duration={"name": "video.webm", "codec": "libvpx", "sound_codec": "libopus", "options": {"live": "1"}},
    fragmented_mp4={"options": {"movflags": "frag_keyframe+empty_moov+delay_moov"}},
    avi={"name": "video.avi", "codec": "mpeg4", "sound_codec": "pcm_s16le"},
    avi_h264={"name": "video.avi", "sound_codec": "pcm_s16le"},
    motion_jpeg={"name": "video.avi", "codec": "mjpeg", "pix_fmt": "yuvj422p", "sound_codec": "pcm_s16le"},
    screen_rgb={"name": "video.mov", "codec": "qtrle", "pix_fmt": "rgb24"},
    chroma_444={"pix_fmt": "yuv444p"},
    odd_path_quotes={"name": 'Ana\'s "final" cut, take 2.mp4'},
    odd_path_colon={"name": "http:10:30 talk.mp4"},
    odd_path_dash={"name": "-i.mp4"},
    odd_path_percent={"name": "100%d %03d [a]*.mp4"},
    odd_path_scripts={"name": "会議 разговор مقابلة 🎤.mp4"},
)


# Time


@form
def variable_rate(source, folder):
    steps = np.random.default_rng(0).uniform(1 / 60, 1 / 14, round(source.seconds * 60))
    times = np.cumsum(steps) - steps[0]
    return plain(source, folder, times=times[times < source.seconds - 0.02].tolist())


@form
def dropped_frames(source, folder):
    return plain(
        source, folder, times=[time for index, time in enumerate(source.times()) if index % 19 not in (5, 11, 12)]
    )


def starting_late(source, folder, name, at, lead, **settings):
    """The sound encoder's warm-up, `lead` samples, comes before the picture, and these containers cannot hide it."""
    return Saved(write(source, folder / name, delay=at, **settings), delay=lead / RATE)


family(
    starting_late,
    ts_starting_late={"name": "video.ts", "at": 3600, "lead": 1024},
    ts_clock_wraps={"name": "video.ts", "at": 2**33 / 90_000 - 1, "lead": 1024},
    mkv_starting_late={"name": "video.mkv", "at": 100, "lead": 0, "sound_codec": "pcm_s16le"},
)


@form
def edit_list(source, folder):
    """Trimmed without encoding again: the first 0.6 s are still in the file, and hidden."""
    return Saved(write(source, folder / "video.mp4", delay=-0.6), delay=-0.6)


@form
def sound_before_picture(source, folder):
    sound = np.pad(source.sound, [(0, 0), (round(0.6 * RATE), 0)])
    return Saved(write(source, folder / "video.mp4", delay=0.6, sound=sound, sound_lead=0.6), delay=0.6)


@form
def sound_after_picture(source, folder):
    return Saved(write(source, folder / "video.mp4", spans=[(0.3, np.inf)]), silent=((0, 0.3),))


@form
def sound_with_gaps(source, folder):
    first, second = source.seconds * 0.3, source.seconds * 0.7
    spans = [(-1, first), (first + 0.1, second), (second + 0.2, np.inf)]
    path = write(source, folder / "video.mkv", spans=spans, sound_codec="pcm_s16le")
    return Saved(path, silent=((first, first + 0.1), (second, second + 0.2)))


def joined(source, folder, restart, shrink=1, mix=None, rate=RATE):
    """Two captures end to end. The second has its own clock, and may have another size and sound layout."""
    times = source.times()
    middle = times[len(times) // 2]
    first = write(source, folder / "1.ts", times=times[: len(times) // 2], spans=[(-1, middle)], delay=50)
    second = write(
        source,
        folder / "2.ts",
        times=times[len(times) // 2 :],
        spans=[(middle, np.inf)],
        delay=restart,
        size=(source.width // shrink // 2 * 2, source.height // shrink // 2 * 2),
        sound=np.array(mix or np.eye(2)) @ source.sound_at(rate),
        rate=rate,
    )
    (folder / "video.ts").write_bytes(first.read_bytes() + second.read_bytes())
    return Saved(folder / "video.ts", delay=1024 / RATE, silent=((middle, middle + 0.03),))


SURROUND = ((1, 0), (0, 1), (0, 0), (0, 0), (0, 0), (0, 0))
family(
    joined,
    ts_clock_restarts={"restart": 10},
    size_changes={"restart": 50, "shrink": 2},
    layout_changes={"restart": 50, "mix": SURROUND},
)


# Picture


def turned(source, folder, turns, mirrored=False):
    """Stored so that a player must turn it `turns` times counter-clockwise, and then perhaps mirror it."""
    return plain(
        source,
        folder,
        "video.mov",
        size=(source.height, source.width) if turns % 2 else None,
        paint=painter(lambda image: np.rot90(image[:, ::-1] if mirrored else image, -turns)),
        extras=lambda _, video: video.set_display_rotation(90 * turns, hflip=mirrored),
    )


family(
    turned,
    sideways={"turns": 3},
    sideways_other_way={"turns": 1},
    upside_down={"turns": 2},
    mirrored={"turns": 0, "mirrored": True},
    mirrored_sideways={"turns": 1, "mirrored": True},
)


def cropped(source, folder, name="video.mov", turns=0):
    """Stored with uneven white margins, which the container's clean aperture hides."""
    width, height = (source.height, source.width) if turns % 2 else (source.width, source.height)
    (top, bottom), (left, right) = margins = (8, 24), (48, 16)
    padded = write(
        source,
        folder / "padded.mov",
        size=(width + left + right, height + top + bottom),
        paint=painter(lambda image: np.pad(np.rot90(image, -turns), [*margins, (0, 0)], constant_values=255)),
        extras=lambda _, video: video.set_display_rotation(90 * turns),
    )
    # PyAV cannot set an aperture, so its box goes in by hand, and each box around it grows.
    box = struct.pack("!I4s8i", 40, b"clap", width, 1, height, 1, left - right, 2, top - bottom, 2)
    content = bytearray(padded.read_bytes())
    at = content.rindex(b"moov")
    for parent in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1":
        at = content.index(parent, at)
        size = int.from_bytes(content[at - 4 : at])
        content[at - 4 : at] = (size + len(box)).to_bytes(4)
    at = content.index(b"avcC", at) - 4
    padded.write_bytes(content[:at] + box + content[at:])
    if name.endswith(".mov"):
        return Saved(padded.rename(folder / name))
    with av.open(str(padded)) as old, av.open(str(folder / name), "w") as new:  # FFmpeg turns it into PixelCrop
        video, sound = new.add_stream_from_template(old.streams.video[0]), add_sound(new, source.sound, codec="flac")
        new.mux(list(encode_sound(sound, source.sound)))
        for packet in old.demux(video=0):
            if packet.size:
                packet.stream = video
                new.mux(packet)
    return Saved(folder / name)


family(cropped, clean_aperture={}, clean_aperture_sideways={"turns": 3}, pixel_crop={"name": "video.mkv"})


def tagged(**tags):
    def extras(_, video):
        for name, value in tags.items():
            setattr(video.codec_context, name, value)

    return extras


@form
def anamorphic(source, folder):
    width = source.width * 3 // 8 * 2
    extras = tagged(sample_aspect_ratio=Fraction(source.width, width))
    return plain(source, folder, size=(width, source.height), extras=extras)


@form
def interlaced(source, folder):
    previous = []

    def weave(image):
        woven = image.copy()
        if previous:  # the lower field is half a frame older
            woven[1::2] = image[1::2] // 2 + previous.pop()[1::2] // 2
        previous.append(image)
        return woven

    def extras(_, video):
        video.codec_context.options = video.codec_context.options | {"x264-params": "bff=1"}

    return plain(source, folder, paint=painter(weave), extras=extras)


@form
def full_range_709(source, folder):
    def paint(frame):
        return frame.reformat(format="bgr24").reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range=2)

    return plain(source, folder, paint=paint, extras=tagged(colorspace=1, color_range=2))


def hdr(source, folder, transfer):
    """The picture's white is put at 203 nits, in BT.2020 colours, by the formulas of ITU-R BT.2100 and BT.2087."""
    to_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]], np.float32)
    linear = (203 * (np.arange(256) / 255) ** 2.4).astype(np.float32)

    def paint(frame):
        nits = linear[frame.to_ndarray(format="rgb24")] @ to_2020.T
        if transfer == 16:
            power = (nits / 10_000) ** (2610 / 16384)
            signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
        else:
            luminance = nits @ np.float32([0.2627, 0.6780, 0.0593]) / 1000 + 1e-9
            scene = nits / 1000 * luminance[..., None] ** (-1 / 6)
            logarithmic = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
            signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), logarithmic)
        deep = av.VideoFrame.from_ndarray((signal * 65_535).astype(np.uint16), "rgb48le")
        return deep.reformat(format="yuv420p10le", dst_colorspace="BT2020", dst_color_range=1)

    tags = tagged(colorspace=9, color_primaries=9, color_trc=transfer, color_range=1)
    return plain(source, folder, "video.mov", codec="libx265", pix_fmt="yuv420p10le", paint=paint, extras=tags)


family(hdr, hdr_hlg={"transfer": 18}, hdr_pq={"transfer": 16})


def scaled(source, folder, height):
    size = round(source.width * height / source.height / 2) * 2, height
    return Saved(write(source, folder / "video.mp4", size=size), scale=height / source.height)


family(scaled, size_360p={"height": 360}, size_4k={"height": 2160})


@form
def portrait(source, folder):
    """The scene in the middle of a 9:16 picture."""
    bar = (source.width * 16 // 9 - source.height) // 4 * 2
    paint = painter(lambda image: np.pad(image, [(bar, bar), (0, 0), (0, 0)], constant_values=40))
    path = write(source, folder / "video.mp4", size=(source.width, source.height + 2 * bar), paint=paint)
    return Saved(path, shift=(0, bar))


# Sound


def resampled(source, folder, rate):
    return plain(source, folder, sound=source.sound_at(rate), rate=rate)


family(
    resampled, rate_8k={"rate": 8000}, rate_22k={"rate": 22_050}, rate_44k={"rate": 44_100}, rate_96k={"rate": 96_000}
)


def mixed(source, folder, mix, like="clean"):
    return Saved(write(source, folder / "video.mp4", sound=np.array(mix) @ source.sound), mix=mix, like=like)


family(
    mixed,
    mono={"mix": (DOWNMIX,), "like": "mono"},
    dead_channel={"mix": ((0, 0), DOWNMIX), "like": "mono"},
    flipped_polarity={"mix": ((1, 0), (0, -1))},
    surround={"mix": (*SURROUND[:2], (0.35, 0.35), *SURROUND[3:])},
    surround_centre_only={"mix": ((0, 0), (0, 0), DOWNMIX, *SURROUND[3:]), "like": "mono"},
    very_quiet={"mix": ((0.005, 0), (0, 0.005))},
)


@form
def clipped(source, folder):
    gain = 4 / np.abs(source.sound).max()
    path = write(source, folder / "video.mp4", sound=np.clip(gain * source.sound, -1, 1))
    return Saved(path, mix=((gain, 0), (0, gain)))


def two_tracks(source, folder, chosen):
    """The first track is in another language. The scene is the second: the default one, or else chosen by number."""

    def extras(container, _):
        decoy = add_sound(container, source.sound)
        decoy.disposition = Disposition.default if chosen else Disposition(0)
        scene = add_sound(container, source.sound)
        scene.disposition = Disposition(0) if chosen else Disposition.default
        decoy.metadata["language"], scene.metadata["language"] = "spa", "eng"
        return [*encode_sound(decoy, source.sound[::-1, ::-1]), *encode_sound(scene, source.sound)]

    path = write(source, folder / "video.mp4", sound=[], extras=extras)
    return Saved(path, {"audio_track": 1} if chosen else {})


family(two_tracks, default_track_second={"chosen": False}, chosen_track={"chosen": True})


@form
def recorder_started_first(source, folder):
    """The camera's own sound is of no use, and the recorder ran for longer at both ends."""
    sound = write_sound(folder / "recorder.wav", np.pad(source.sound, [(0, 0), (round(2.5 * RATE), RATE)]))
    path = write(source, folder / "video.mp4", sound=source.sound[:, ::-1])
    return Saved(path, {"audio": [sound], "audio_offset": -2.5})


@form
def file_per_microphone(source, folder):
    """They start after the picture, differ in rate and length, and the video has no sound."""
    left = write_sound(folder / "left.wav", source.sound[:1, RATE // 5 :])
    right = np.pad(source.sound_at(44_100)[1:, 44_100 // 5 :], [(0, 0), (0, 30_000)])
    right = write_sound(folder / "right.flac", right, 44_100, "flac")
    path = write(source, folder / "video.mp4", sound=[])
    return Saved(path, {"audio": [left, right], "audio_offset": 0.2}, silent=((0, 0.2),))


# Other streams


@form
def cover_art(source, folder):
    def extras(container, _):
        cover = container.add_stream("png", width=2 * source.width, height=2 * source.width, pix_fmt="rgb24")
        cover.disposition = Disposition.attached_pic
        image = np.zeros((cover.codec_context.height, cover.codec_context.width, 3), np.uint8)
        return cover.encode(av.VideoFrame.from_ndarray(image, "rgb24")) + cover.encode(None)

    return plain(source, folder, extras=extras)


@form
def timecode_track(source, folder):
    return plain(source, folder, "video.mov", extras=lambda _, video: video.metadata.update(timecode="01:00:00:00"))


@form
def subtitles(source, folder):
    """The last subtitle outlasts the picture."""
    text = folder / "video.srt"
    text.write_text(f"1\n00:00:00,500 --> 00:{int(source.seconds) // 60 + 1:02}:00,000\nHello\n\n")

    def extras(container, _):
        with av.open(str(text)) as cues:
            stream = container.add_stream_from_template(cues.streams[0])
            packets = [packet for packet in cues.demux() if packet.size]
            for packet in packets:
                packet.stream = stream
        return packets

    return plain(source, folder, "video.mkv", sound_codec="flac", extras=extras)
