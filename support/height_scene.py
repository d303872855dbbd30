"""A scene that exercises x and y: four GRID talkers heard through the KU100, two on each side, one above the other.

Every face mouths its sentence in every round, whether it is heard or not.
"""

import av
import cv2
import numpy as np

import talkspot
from support.heads import HEIGHT, WIDTH, calibrated, heard, ku100, pixel, with_noise
from support.suite import DATA
from talkspot.clock import FRAME_RATE, SAMPLE_RATE, SAMPLES_PER_FRAME
from talkspot.localisation.calibration_file import save_calibration
from talkspot.media.decode import sound
from talkspot.media.probe import probe

TALKERS = {
    "s1/bbaf2n": (-25, 14),
    "s2/swwp2s": (-25, -14),
    "unk_lbbc2a/lbbc2a": (25, 14),
    "unk_lrwp9a/lrwp9a": (25, -14),
}
TURNS = [[0], [3], [1], [2], [0, 3], [1], [3], [1, 2], [0], [2]]  # who is heard in each round of the clips
FRAMES, SCALE = 70, 0.6  # of each clip


def clip(name):
    """Its pictures and sound; its mouth as talkspot finds it in the clean clip; the frames that its sentence spans."""
    path = DATA / "grid" / f"{name}.mp4"
    with av.open(str(path)) as container:
        pictures = [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
    scale = SCALE * 288 / len(pictures[0])
    voice = np.hstack([block.data[0] for block in sound(probe(path))])[: FRAMES * SAMPLES_PER_FRAME]
    loudness = voice.reshape(FRAMES, -1).std(1)
    loud = np.flatnonzero(loudness > 0.15 * loudness.max())
    speaks = np.isin(range(FRAMES), range(loud[0], loud[-1] + 1))
    result = talkspot.analyze(path, people=1)
    pictures = [cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for picture in pictures]
    return pictures, 0.05 * voice / voice.std(), scale * result.mouths[0, :FRAMES], speaks


def write(folder):
    """The paths of the video and of a calibration on other directions; and the true mouths and speaking."""
    random = np.random.default_rng(0)
    directions, responses = ku100()
    save_calibration(calibrated(directions[::2], responses[::2], random), folder / "ku100.npz")

    pictures = np.full((FRAMES, HEIGHT, WIDTH, 3), 90, np.uint8)
    pair, mouths, speaking = 0, [], []
    for person, (name, wanted) in enumerate(TALKERS.items()):
        seat = 1 + 2 * np.linalg.norm(directions[1::2] - wanted, axis=1).argmin()
        tiles, voice, mouth, speaks = clip(name)
        left, top = np.rint(pixel(*directions[seat]) - np.nanmedian(mouth, axis=0)).astype(int)
        for picture, tile in zip(pictures, tiles, strict=False):
            picture[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
        audible = np.array([person in turn for turn in TURNS])
        pair = pair + heard(np.outer(audible, voice).ravel(), responses[seat])
        mouths.append(np.tile(np.add(mouth, (left, top)), (len(TURNS), 1)))
        speaking.append(np.outer(audible, speaks).ravel())

    pair = with_noise(pair, random)
    with av.open(str(folder / "height.mkv"), "w") as container:
        video = container.add_stream("libx264", FRAME_RATE, {"preset": "ultrafast"}, width=WIDTH, height=HEIGHT)
        audio = container.add_stream("flac", SAMPLE_RATE, layout="stereo")
        samples = av.AudioFrame.from_ndarray(
            np.ascontiguousarray(0.5 * pair / np.abs(pair).max(), "f4"), "fltp", "stereo"
        )
        samples.sample_rate, samples.pts = SAMPLE_RATE, 0
        container.mux(audio.encode(samples) + audio.encode(None))
        for index in range(FRAMES * len(TURNS)):
            container.mux(video.encode(av.VideoFrame.from_ndarray(pictures[index % FRAMES], "bgr24")))
        container.mux(video.encode(None))
    return folder / "height.mkv", folder / "ku100.npz", np.array(mouths), np.array(speaking)
