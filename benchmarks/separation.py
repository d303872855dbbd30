"""Separation: its gain on the suite and on mixtures of other voices and rooms, and its speed against FastMNMF2.

Needs `pip install pyroomacoustics`. An argument names a folder of suite results to use in place of fresh ones.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyroomacoustics as pra
import soundfile
from scipy.signal import fftconvolve, resample_poly
from threadpoolctl import threadpool_limits

import talkspot
from support.builders import from_truth
from support.processes import cpu_seconds
from support.rooms import tracks
from support.suite import DATA, SUITE, score_voices
from talkspot.clock import FRAME_RATE, SAMPLE_RATE, SAMPLES_PER_FRAME
from talkspot.media.probe import probe
from talkspot.pipeline.separate import separate
from talkspot.separation.guide import Talker

SCENES = sorted({path.parent for path in SUITE.glob("*/voice-*.flac")})
READERS = sorted((DATA / "speech").iterdir())
FRAMES = 30 * FRAME_RATE


def talkers_of(result):
    return [Talker.of(row) for row in result.speaking if row.max() >= 0.5]


def one_at_a_time(result):
    """The result as a diarizer that knows no overlap would give it: whoever is speaking keeps the floor."""
    speaking, floor = result.speaking >= 0.5, 0
    for now in speaking.T:
        if now.any():
            floor = floor if now[floor] else now.argmax()
            now[:] = np.arange(len(now)) == floor
    people = zip(result.people, speaking, strict=True)
    return replace(result, people=tuple(replace(p.over(result.frames), speaking=row * 1.0) for p, row in people))


def suite_gains(scene, result, *, mono=False, rank_one=False, change=None):
    result = change(result) if change else result
    with tempfile.TemporaryDirectory() as folder:
        if not mono:
            return score_voices.gains(scene, list(separate(result, folder, rank_one=rank_one).values()))
        left = score_voices.soundtrack(scene / "video.mp4")[:1]
        for n, voice in enumerate(tracks(left, talkers_of(result))[:-1]):
            soundfile.write(f"{folder}/{n}.wav", voice.T, SAMPLE_RATE, "FLOAT")
        return score_voices.gains(scene, sorted(Path(folder).iterdir()))


def on_the_suite(true, own):
    print("| suite | talkspot's turns | true turns |\n|---|---|---|")
    for name, options in {
        "two channels": {},
        "`--rank-one`": {"rank_one": True},
        "left only": {"mono": True},
        "two channels, every overlap left out of the turns": {"change": one_at_a_time},
    }.items():
        means = (
            np.mean([gain for both in zip(SCENES, results, strict=True) for gain in suite_gains(*both, **options)])
            for results in (own, true)
        )
        print(f"| {name} |", " | ".join(f"{mean:.1f} dB" for mean in means), "|")


def reading(reader):
    speech = np.concatenate([soundfile.read(path)[0][7000:-5000] for path in sorted(READERS[reader].iterdir())])
    return np.resize(0.03 * speech / speech.std(), FRAMES * SAMPLES_PER_FRAME)


def through_head(speech, room, azimuths):
    """(2, n) speech from `azimuths` (T,), blended between the two nearest measured directions."""
    sound = 0
    for measured in range(-90, 91, 5):
        weight = (1 - np.abs(azimuths - measured) / 5).clip(0)
        if weight.any():
            response = soundfile.read(DATA / f"rooms/{room}/az{measured:+04d}.wav")[0].T
            sound += fftconvolve((speech * weight.repeat(SAMPLES_PER_FRAME))[None], response, axes=1)[:, : len(speech)]
    return sound


def conversation(room, paths, first_reader, *, channels=2, refit=True):
    """The gains where readers take turns of 3 s that overlap by 0.8 s, each moving evenly along a path of azimuths."""
    frames, speaking = np.arange(FRAMES), np.zeros((len(paths), FRAMES), bool)
    for turn, start in enumerate(range(10, FRAMES - 75, 55)):
        speaking[turn % len(paths), start : start + 75] = True
    on, true, talkers = speaking.repeat(SAMPLES_PER_FRAME, axis=1), [], []
    for n, path in enumerate(paths):
        azimuths = np.interp(frames, np.linspace(0, FRAMES, len(path)), path)
        true.append(through_head(reading(first_reader + n) * on[n], room, azimuths)[:channels])
        mouth = np.outer(np.tan(np.radians(azimuths)) / 2, (1, 0))
        talkers.append(Talker.of(speaking[n], mouth * refit, np.zeros(FRAMES, bool)))
    mixture = sum(true)
    found = tracks(mixture, talkers)
    return [
        score_voices.si_sdr(true[n][0, overlap], found[n, 0, overlap])
        - score_voices.si_sdr(true[n][0, overlap], mixture[0, overlap])
        for n, overlap in enumerate(on & (on.sum(0) > 1))
    ]


def on_other_mixtures():
    seated, pacing = ([-30], [0], [25]), ([-50, -10, -50], [10, 50, 10])
    crossing = [-40, -40, 30, 30], [35, 35, 35, -25, -25]
    print("\n| read speech, true turns | room A | room C |\n|---|---|---|")
    for name, paths, options in (
        ("three seated", seated, {}),
        ("three seated, left only", seated, {"channels": 1}),
        ("two pacing", pacing, {}),
        ("two pacing, not refitted", pacing, {"refit": False}),
        ("two crossing", crossing, {}),
        ("two crossing, not refitted", crossing, {"refit": False}),
    ):
        means = (
            np.mean([conversation(room, paths, reader, **options) for reader in (0, 3, 6)])
            for room in ("room_a", "room_c")
        )
        print(f"| {name} |", " | ".join(f"{mean:.1f} dB" for mean in means), "|")


def fastmnmf2(sound, sources):
    window = pra.hann(2048)
    spectra = pra.transform.stft.analysis(sound.T, 2048, 512, window)
    separated = pra.bss.fastmnmf2(spectra, n_src=sources, n_iter=50)
    pra.transform.stft.synthesis(separated, 2048, 512, pra.transform.stft.compute_synthesis_window(window, 512))


def speed(result):
    sound, talkers = score_voices.soundtrack(result.source.path), talkers_of(result)
    fast = resample_poly(sound, 3, 1, axis=1)
    six = np.concatenate([np.roll(fast, delay, axis=1) for delay in (0, 30, 70)])
    print("\n| system | CPU s per second | against FastMNMF2 |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        costs = []
        for name, job in {
            "FastMNMF2, 50 iterations, 16 kHz": lambda: fastmnmf2(sound, len(talkers)),
            "talkspot, 16 kHz": lambda: tracks(sound, talkers),
            "talkspot, 48 kHz": lambda: tracks(fast, talkers, 48_000),
            "talkspot, 48 kHz, from the video to the files": lambda: separate(result, folder),
            "talkspot, 48 kHz, one channel": lambda: tracks(fast[:1], talkers, 48_000),
            "talkspot, 48 kHz, six channels": lambda: tracks(six, talkers, 48_000),
        }.items():
            costs.append(cpu_seconds(job) * SAMPLE_RATE / sound.shape[1])
            print(f"| {name} | {costs[-1]:.3f} | {costs[-1] / costs[0]:.3f} |")


def main():
    true = [from_truth(scene / "truth.csv", probe(scene / "video.mp4")) for scene in SCENES]
    own = [
        talkspot.load(Path(sys.argv[1], scene.name)) if sys.argv[1:] else talkspot.analyze(scene / "video.mp4")
        for scene in SCENES
    ]
    with threadpool_limits(1):
        on_the_suite(true, own)
        on_other_mixtures()
        speed(true[-1])


if __name__ == "__main__":
    main()
