"""Rendering: its CPU time against a plain transcode, and how often the vertical crop holds a true speaker's face.

The crop is planned twice for each scene of the plain family: from talkspot's own analysis, and from the truth.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

import talkspot
from support import suite
from support.builders import from_truth
from support.looping import looped
from support.processes import cpu_seconds
from talkspot.media.decode import pictures
from talkspot.media.encode import BITS_PER_CHANNEL, X264_OPTIONS
from talkspot.media.probe import probe
from talkspot.render import render
from talkspot.render.crop_path import crop_path
from talkspot.render.tiles import Tiles


def transcode(video, output):
    """Decode and encode again with the renderer's settings, and nothing else."""
    with av.open(video) as source, av.open(output, "w", options={"movflags": "+faststart"}) as target:
        pictures, sound = source.streams.video[0].codec_context, source.streams.audio[0].codec_context
        x264 = target.add_stream("libx264", source.streams.video[0].guessed_rate, X264_OPTIONS)
        x264.codec_context.width, x264.codec_context.height = pictures.width, pictures.height
        x264.codec_context.thread_type = "FRAME"
        aac = target.add_stream("aac", 44_100 if sound.rate == 44_100 else 48_000, layout=sound.layout.name)
        aac.codec_context.bit_rate = BITS_PER_CHANNEL * sound.channels
        for frame in source.decode(video=0, audio=0):
            if isinstance(frame, av.VideoFrame):
                frame.pict_type = 0  # the encoder chooses, as it does for the renderer
            target.mux((x264 if isinstance(frame, av.VideoFrame) else aac).encode(frame))
        target.mux([*x264.encode(), *aac.encode()])


def speed(scene, output):
    video = suite.video(scene)
    result = from_truth(suite.SUITE / scene / "truth.csv", probe(video))
    plain = cpu_seconds(transcode, video, output)
    marked, vertical = (cpu_seconds(render, result, output, aspect=aspect, force=True) for aspect in (None, (9, 16)))
    return f"| {scene} | {plain / result.duration:.2f} | {marked / plain:.2f} | {vertical / plain:.2f} |"


def part_of_an_hour(folder):
    """The CPU time of 30 s from the end of an hour, over that of a video of 30 s: marked, and vertical."""
    scene, costs = "plain-panel-1", []
    truth = from_truth(suite.SUITE / scene / "truth.csv")
    period = len(truth.frames)
    for seconds, start in ((30, 0), (3600, 3570 * 25 // period * period / 25)):
        frames, columns = range(25 * seconds), ("box", "mouth", "speaking", "visible", "moving")
        people = tuple(
            replace(person, evidence={}, **{name: getattr(person, name)[np.mod(frames, period)] for name in columns})
            for person in (person.over(truth.frames) for person in truth.people)
        )
        result = replace(truth, source=probe(looped(suite.video(scene), seconds, folder)), frames=frames, people=people)
        part = {"start": start, "end": start + 30, "force": True}
        costs.append(
            [cpu_seconds(render, result, folder / "out.mp4", aspect=shape, **part) for shape in (None, (9, 16))]
        )
    return np.divide(costs[1], costs[0])


def framing(result, truth):
    """Frames whose crop holds a visible true speaker's box, whose tile does too, that have one, that move, and all."""
    picture = [truth.source.width, truth.source.height] * 2
    faces = np.where(truth.speaking[..., None] >= 0.5, truth.boxes.clip(0, picture), np.nan)  # (N, T, 4)
    held = shown = moving = 0
    takes = crop_path(
        result, 9 / 16, tiles_at=lambda frame: Tiles(next(pictures(result.source, start=frame / 25 - 0.02)))
    )
    for frames, _, crops, tiles in takes:
        face = faces[:, frames.start : frames.stop, None]
        crop = crops[: face.shape[1]]  # (T, panes, 4)
        inside = (face[..., :2] >= crop[..., :2]) & (face[..., 2:] <= crop[..., :2] + crop[..., 2:])
        held += inside.all(-1).any((0, 2)).sum()
        shown += (inside & (face[..., :2] >= tiles[:, :2]) & (face[..., 2:] <= tiles[:, 2:])).all(-1).any((0, 2)).sum()
        moving += np.diff(crops, axis=0).any((1, 2)).sum()
    return np.array([held, shown, np.isfinite(faces).any((0, 2)).sum(), moving, len(result.frames)])


def framing_row(name, analysed, perfect):
    shares = *(analysed[:2] / analysed[2]), perfect[0] / perfect[2], analysed[3] / analysed[4]
    return f"| {name} | " + " | ".join(f"{share:.1%}" for share in shares) + " |"


def main():
    print("| scene | plain transcode, CPU s per s | marked / plain | vertical / plain |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("plain-panel-1", "real-drama", "real-twins"):
            print(speed(name, Path(scratch) / "out.mp4"), flush=True)
        print(
            "\n30 s of an hour / a 30 s video: marked {:.2f}, vertical {:.2f}".format(*part_of_an_hour(Path(scratch)))
        )

    print("\n| scene | face in the crop | and in the tile | in the crop, given the truth | crop moves |")
    print("|---|---|---|---|---|")
    counts = []
    for scene in suite.scenes("plain-*"):
        result = talkspot.analyze(suite.video(scene))
        truth = from_truth(suite.SUITE / scene / "truth.csv", result.source, cuts=result.cuts)
        counts.append([framing(result, truth), framing(truth, truth)])
        print(framing_row(scene, *counts[-1]), flush=True)
    print(framing_row("**plain**", *np.sum(counts, 0)))


if __name__ == "__main__":
    main()
