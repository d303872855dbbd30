"""Multi-camera edits and timelines: whether the speaker is shown, how well cameras are brought into step, and whether
a player that is not ours shows the right frames. That part needs `melt`, from Debian's package of the same name.
"""

import shutil
import subprocess
import tempfile
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
from scipy.signal import fftconvolve

import talkspot
from support import suite
from support.builders import from_truth, person, result
from support.filming import babble, film
from support.playback import read_timeline, watch
from support.resaving import RATE, Source, painter, write, write_sound
from support.testcard import number_on
from talkspot.edit.sync import find_delay, onsets
from talkspot.export import export
from talkspot.media.probe import probe

RANDOM = np.random.default_rng(0)
CROP = 256  # pixels each way


def across_the_room(sound, echo=0.5, noise=10):
    """With an echo that dies away in so many seconds, and noise so many dB down."""
    response = RANDOM.normal(size=RATE) * np.exp(-6.9 * np.arange(RATE) / RATE / echo)
    heard = fftconvolve(sound.mean(0), response / np.linalg.norm(response) + 0.5 * np.eye(1, RATE)[0])[: sound.shape[1]]
    heard += RANDOM.normal(0, heard.std() * 10 ** (-noise / 20), len(heard))
    return 0.5 * heard[None] / abs(heard).max()


class Padded(Source):
    """Its first picture also shows at negative times."""

    def frames_at(self, times):
        return super().frames_at(np.maximum(times, 0))


def camera(source, path, lead, centre=None):
    """It starts `lead` seconds before the scene, and shows a square about `centre`, or else everything."""
    x, y = np.clip(np.subtract(centre or (0, 0), CROP // 2), 0, (source.width - CROP, source.height - CROP)).astype(int)
    sound = across_the_room(np.pad(source.sound, ((0, 0), (round(lead * RATE), 0))))
    times = np.arange(-round(lead * 25), round(source.seconds * 25)) / 25
    paint = painter(lambda image: image[y : y + CROP, x : x + CROP] if centre else image[::4, ::4])
    size = (CROP, CROP) if centre else (source.width // 4, source.height // 4)
    write(source, path, times=times, size=size, paint=paint, sound=sound, sound_lead=lead, delay=lead)
    return (x, y, x + CROP, y + CROP) if centre else (0, 0, source.width, source.height)


def edit(scene, folder):
    """With and without a wide shot: frames of true speech with that speaker's face shown, and all such frames."""
    analysed, source = talkspot.analyze(suite.video(scene)), Padded(suite.video(scene))
    truth = from_truth(suite.SUITE / scene / "truth.csv").people
    centres = {
        p.name: tuple(np.nanmedian(p.box[:, :2] + p.box[:, 2:], axis=0) / 2) for p in analysed.people if p.seen.any()
    }
    leads = {f"{name}.mp4": RANDOM.integers(5, 100) / 25 for name in (*centres, "wide")}
    views = {file: camera(source, folder / file, lead, centres.get(file[:-4])) for file, lead in leads.items()}
    cameras, rows = {name: folder / f"{name}.mp4" for name in centres}, []
    for wide in (folder / "wide.mp4", None):
        export(analysed, folder / "show.otio", cameras=cameras, wide=wide, force=True)
        shown = spoken = on_wide = worst = 0
        timeline = read_timeline(folder / "show.otio", 25)
        clips = timeline.video_tracks()[0].find_clips()
        for clip in clips:
            file, place = clip.media_reference.name, clip.range_in_parent()
            frames = range(round(place.start_time.value), round(place.end_time_exclusive().value))
            view = views.get(file, views["wide.mp4"])
            worst = max(worst, abs(clip.source_range.start_time.value - frames.start - 25 * leads.get(file, 0)))
            on_wide += len(frames) * (clip.name == "Wide")
            for someone in (someone.over(frames) for someone in truth):
                middle = (someone.box[:, :2] + someone.box[:, 2:]) / 2
                shown += (someone.speaks & ((view[:2] < middle) & (middle < view[2:])).all(1)).sum()
                spoken += someone.speaks.sum()
        shortest = min(clip.duration().to_seconds() for clip in clips)
        rows.append((shown, spoken, on_wide, len(analysed.frames), shortest, worst))
    return np.array(rows)


def edit_row(name, rows):
    """From (scenes, 2, 6) figures."""
    shown, spoken, on_wide, frames = rows[..., :4].sum(0).T
    shares = *(shown / spoken), on_wide[0] / frames[0]
    return [name, *(f"{share:.1%}" for share in shares), f"{rows[..., 4].min():.2f}", f"{rows[..., 5].max():.0f}"]


def matching(folder):
    videos = sorted(suite.BENCH.glob("wild/*/video.*"))
    heard = [onsets(probe(video), print) for video in videos]
    for echo, noise in ((0.5, 10), (0.9, 0)):
        errors = []
        for video, own in zip(videos, heard, strict=True):
            late = across_the_room(Source(video).sound, echo, noise)[:, round(1.234 * RATE) :]
            if delay := find_delay(own, onsets(probe(write_sound(folder / "late.wav", late)), print)):
                errors.append(abs(delay.at(0) - 1.234))
        found = f"{len(errors)} of {len(videos)} matched, within {1000 * max(errors):.0f} ms"
        print(f"Echo of {echo} s, noise {noise} dB down: {found}")
    wrong = [find_delay(*pair) is not None for pair in permutations(heard, 2)]
    print(f"Another video's sound: {sum(wrong)} of {len(wrong)} matched")


def an_hour(path, rate):
    """Numbered pictures for an hour: 1024 of them, whose packets are repeated."""
    once = film(path.with_name("once.mov"), babble(1), fps=rate, timecode="01:00:00:00", end=1024 / rate, count=True)
    with av.open(str(once)) as source, av.open(str(path), "w") as target:
        picture, sound = (
            target.add_stream_from_template(s) for s in (source.streams.video[0], source.streams.audio[0])
        )
        picture.metadata["timecode"] = "01:00:00:00"
        packets = [packet for packet in source.demux(video=0, audio=0) if packet.size]
        pictures = [packet for packet in packets if packet.stream.type == "video"]
        for packet in (packet for packet in packets if packet.stream.type == "audio"):
            packet.stream = sound
            target.mux(packet)
        for index in range(round(3600 * rate)):
            copy, original = av.Packet(bytes(pictures[index % 1024])), pictures[index % 1024]
            copy.pts, copy.dts, copy.duration, copy.time_base = index, index, 1, 1 / rate
            copy.is_keyframe, copy.stream = original.is_keyframe, picture
            target.mux(copy)
    return path


def played(timeline, rate, folder):
    """The numbers on the frames that melt shows. It reads none of these formats, so the clips are handed to it as
    OpenTimelineIO reads them."""
    project = ElementTree.Element("mlt")
    shape = {"width": 160, "height": 96, "frame_rate_num": rate.numerator, "frame_rate_den": rate.denominator}
    shape |= {
        "progressive": 1,
        "sample_aspect_num": 1,
        "sample_aspect_den": 1,
        "display_aspect_num": 5,
        "display_aspect_den": 3,
    }
    ElementTree.SubElement(project, "profile", {key: str(value) for key, value in shape.items()})
    clips, zero = timeline.video_tracks()[0].find_clips(), 3600 * round(rate)  # the file's timecode
    ElementTree.SubElement(project, "producer", id="file", resource=str(folder / clips[0].media_reference.target_url))
    playlist = ElementTree.SubElement(project, "playlist")
    for span in (clip.source_range for clip in clips):
        ends = {"in": span.start_time.value - zero, "out": span.end_time_inclusive().value - zero}
        ElementTree.SubElement(playlist, "entry", {key: f"{end:.0f}" for key, end in ends.items()}, producer="file")
    ElementTree.ElementTree(project).write(folder / "show.mlt")
    consumer = "-consumer", f"avformat:{folder / 'played.mkv'}", "vcodec=ffv1", "an=1"
    subprocess.run(["melt", "-silent", folder / "show.mlt", *consumer], check=True, capture_output=True)
    return [number_on(image.mean(-1)) for image in watch(folder / "played.mkv").values()]


def playback(rate, folder):
    starts = np.arange(10, 90_000, 9997)  # on the result's grid
    speaker = person("P1", [(start / 25, start / 25 + 0.4) for start in starts], present=(0, 3600))
    talk = replace(result(speaker), source=probe(an_hour(folder / "hour.mov", rate)))
    spans = ((round(Fraction(int(start) + frames, 25) * rate) for frames in (-2, 12)) for start in starts)
    expected, cells = [frame % 1024 for span in spans for frame in range(*span)], []
    for suffix in ("otio", "xml", "edl"):
        export(talk, path := folder / f"show.{suffix}", person="P1", force=True)
        numbers = played(read_timeline(path, rate), rate, folder)
        cells.append(f"{sum(map(int.__eq__, numbers, expected))} of {max(len(numbers), len(expected))}")
    return [f"{float(rate):.5g}", *cells]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        scenes = [scene for scene in suite.scenes("plain-*") if "cuts" not in scene]  # whose people keep their places
        edits = np.array([edit(scene, folder) for scene in scenes])
        suite.print_table(
            [
                "scene",
                "speaker shown",
                "with no wide shot",
                "time on the wide",
                "shortest shot, s",
                "frames out of step",
            ],
            [*map(edit_row, scenes, edits[:, None]), edit_row("**all**", edits)],
        )
        print()
        matching(folder)
        print()
        if not shutil.which("melt"):
            return print("melt is not installed, so no timeline was played.")
        rates = Fraction(24_000, 1001), Fraction(25), Fraction(30_000, 1001), Fraction(60_000, 1001)
        return suite.print_table(
            ["fps", "otio: right frames", "xml", "edl"], (playback(rate, folder) for rate in rates)
        )


if __name__ == "__main__":
    main()
