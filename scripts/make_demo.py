"""Make the clip that `talkspot demo` analyses, and its truth, from drawn faces and synthetic speech.

pip install piper-tts pyroomacoustics
python -m scripts.make_demo
"""

from collections.abc import Iterable

import av
import numpy as np
from scipy.ndimage import gaussian_filter1d

from scripts.demo_picture import CAST, HEIGHT, WIDTH, Pose, draw_person, draw_table, draw_wall
from scripts.demo_sound import RATE, Dialogue, record, speak
from talkspot import demo
from talkspot.arrays import runs

FPS = 25
STEPS_PER_FRAME = 100 // FPS
PLACES = np.array([look.place.real for look in CAST])


def act(dialogue: Dialogue, person: int, rng: np.random.Generator) -> list[Pose]:
    """A pose a frame. People sway, blink, and turn a little towards whoever speaks."""
    speaking = dialogue.speaking[:, ::STEPS_PER_FRAME]
    opening, spread = dialogue.opening[person, ::STEPS_PER_FRAME], dialogue.spread[person, ::STEPS_PER_FRAME]
    frames = np.arange(len(opening))

    def wander(seconds: float) -> np.ndarray:
        path = gaussian_filter1d(rng.standard_normal(len(frames)), seconds * FPS, mode="wrap")
        return path / path.std()

    talking = gaussian_filter1d(speaking[person].astype(float), 6)
    attention = np.roll(gaussian_filter1d(np.sign(PLACES - PLACES[person]) @ speaking, 5), 6)
    blinks = rng.uniform(1.8, 4.2, 20).cumsum() * FPS - FPS
    eyes = np.clip(np.abs(frames - blinks.round()[:, None]).min(axis=0) / 2.5, 0, 1)
    sway = 4 * wander(0.9) + 1j * (1.5 * wander(0.6) + 1.2 * talking * wander(0.15))
    turn = 0.03 * attention + 0.006 * wander(0.6) + 0.007j * wander(0.35)
    brows = talking * np.clip(0.4 + 0.4 * wander(0.25), 0, 1)
    columns = (sway, 0.028 * wander(0.8), turn, eyes, brows, opening, spread + 0.12 * wander(0.8))
    return [Pose(*values) for values in zip(*columns, strict=True)]


def encode(pictures: Iterable[np.ndarray], sound: np.ndarray) -> None:
    with av.open(demo.VIDEO, "w", options={"movflags": "faststart"}) as file:
        video = file.add_stream("libx264", FPS, {"crf": "21", "preset": "slow"}, width=WIDTH, height=HEIGHT)
        codec = video.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = 1  # BT.709
        audio = file.add_stream("aac", RATE, layout="stereo", bit_rate=160_000)
        samples = av.AudioFrame.from_ndarray(np.ascontiguousarray(sound, np.float32), "fltp", "stereo")
        samples.sample_rate, samples.pts = RATE, 0
        file.mux(audio.encode(samples) + audio.encode())
        for picture in pictures:
            frame = av.VideoFrame.from_ndarray(picture.round().astype(np.uint8), "rgb24")
            file.mux(video.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))
        file.mux(video.encode())


def main() -> None:
    rng = np.random.default_rng(0)
    dialogue = speak()
    poses = [act(dialogue, person, rng) for person in range(len(CAST))]
    rows = ["time,person,x1,y1,x2,y2,mouth_x,mouth_y,speaking"]

    def pictures() -> Iterable[np.ndarray]:
        wall = draw_wall()
        for frame in range(len(poses[0])):
            picture = wall.copy()
            for person, look in enumerate(CAST):
                points = draw_person(picture, look, poses[person][frame])
                places = ",".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)
                speaking = int(dialogue.speaking[person, frame * STEPS_PER_FRAME])
                rows.append(f"{frame / FPS:.2f},P{person + 1},{places},{speaking}")
            draw_table(picture)
            yield picture

    azimuths = np.arctan(2 * PLACES / WIDTH - 1)  # a camera with a field of 90 degrees
    encode(pictures(), record(dialogue.dry, azimuths, rng))
    demo.TRUTH_CSV.write_text("\n".join(rows) + "\n")
    turns = sorted((*run, person) for person, heard in enumerate(dialogue.speaking) for run in runs(heard) / 100)
    demo.TRUTH_RTTM.write_text(
        "".join(
            f"SPEAKER demo 1 {start:.2f} {end - start:.2f} <NA> <NA> P{person + 1} <NA> <NA>\n"
            for start, end, person in turns
        )
    )


if __name__ == "__main__":
    main()
