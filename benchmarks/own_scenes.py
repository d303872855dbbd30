"""Accuracy on footage that trips other tools, composed from GRID's talkers, a dummy head in a room, and kitchen noise.

Name scenes to run only those. The synchrony network was trained on GRID, which flatters it here. Only the first talker
has sentences enough never to repeat one, which flatters the voice cue.
"""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import soundfile
from scipy.signal import fftconvolve

import talkspot
from support.acting import HOP, Actor, Line, face_in, read_clip
from support.hard_footage import SCENES
from support.suite import DATA

CASTS = [("s1", "s33", "s2"), ("s30", "s34", "s1")]
SECONDS = 20
NOISE = 0.004  # 20 dB under the speech


def talker(folder, sentences):
    """They listen as they wait before or after one of their sentences, whichever wait is longest."""
    lines = []
    for path in sorted(folder.glob("??????.mp4"))[::-1][:sentences]:
        pictures, sound = read_clip(path)
        pictures = list(pictures)[: len(sound) // HOP]
        middle = face_in(pictures[0]).reshape(2, 2).mean(0)  # they sit down anew between sentences
        pictures = [cv2.getRectSubPix(image, (360, 288), middle - (0, 20)) for image in pictures]
        lines.append(Line(pictures, sound[: len(pictures) * HOP]))
    waits = [
        wait
        for line in lines
        for wait in (line.pictures[: max(line.spoken.start - 4, 2)], line.pictures[line.spoken.stop + 4 :])
    ]
    return Actor(lines, max(waits, key=len))


def in_a_room(take):
    """(2, n) from each seat, seen through a lens with a field of 90 degrees. Music comes from behind the middle."""

    def heard(sound, x):
        azimuth = 5 * round(np.degrees(np.arctan(2 * x - 1)) / 5)
        response = soundfile.read(DATA / f"rooms/room_a/az{azimuth:+04}.wav")[0].T
        response = response[:, max(np.abs(response).max(0).argmax() - 16, 0) :] / np.linalg.norm(response) * 2**0.5
        return fftconvolve(sound[None], response, axes=1)[:, : len(sound)]

    voices = [heard(take.voices[seat.actor], seat.x) for seat in take.seats if take.speaking[seat.actor].any()]
    kitchen = soundfile.read(DATA / "noise/doing_the_dishes.flac")[0][: len(take.music)]
    return sum(voices) + heard(take.music, 0.6) + heard(NOISE * kitchen / kitchen.std(), -1)


def measure(take, folder):
    """For mono and for stereo: average precision, DER and the number of people."""
    stereo = in_a_room(take)
    video = take.save(folder / "take.mp4", stereo)
    soundfile.write(folder / "mono.wav", stereo.mean(0), 16_000)
    results = [talkspot.analyze(video, audio=audio, threads=1) for audio in ([folder / "mono.wav"], [])]
    return [(*take.score(result, folder), len(result.people)) for result in results]


def casts():
    talkers = {folder.name: talker(folder, 10) for folder in sorted((DATA / "grid").iterdir())}
    return [[talkers[name] for name in (*cast, *(name for name in talkers if name not in cast))] for cast in CASTS]


def main():
    print("| scene | people | mono ap | DER | found | stereo ap | DER | found |\n|---|---|---|---|---|---|---|---|")
    everyone, rows = casts(), []
    for name in sys.argv[1:] or SCENES:
        takes = [SCENES[name](cast, SECONDS) for cast in everyone]
        with tempfile.TemporaryDirectory() as folder:
            scores = np.array([measure(take, Path(folder)) for take in takes])  # (casts, mono and stereo, 3)
        cells = [
            f"{ap.mean():.3f} | {der.mean():.1%} | {', '.join(f'{count:.0f}' for count in found)}"
            for ap, der, found in scores.transpose(1, 2, 0)
        ]
        print(f"| {name.replace('_', ' ')} | {takes[0].people} | {' | '.join(cells)} |", flush=True)
        scores[..., 2] = scores[..., 2] == takes[0].people
        rows.append(scores.mean(0))
    cells = [f"{ap:.3f} | {der:.1%} | {right:.0%} right" for ap, der, right in np.mean(rows, 0)]
    print(f"| mean | | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
