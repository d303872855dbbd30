"""The cost of reading video, in floors: the CPU time to decode the same file and convert every frame to bgr24."""

from collections import deque

import cv2

from support import suite
from support.processes import cpu_seconds, plain_decode
from talkspot.media.decode import decode, pictures, sound
from talkspot.media.picture import Window
from talkspot.media.probe import probe

SCENES = ("spatial-scene2-1", "real-panel")
MOUTHS = [Window(200.3 + 250 * face, 400.6, 64, 48, 0.1) for face in range(4)]
FACE = Window(400.3, 300.6, 200, 200, 0.1)
VIEWS = {
    "a grey thumbnail 160 px wide": lambda picture: picture.whole_gray(160),
    "four 32x24 grey patches": lambda picture: [picture.gray(mouth, (32, 24)) for mouth in MOUTHS],
    "a 192x192 BGR patch": lambda picture: picture.bgr(FACE, (192, 192)),
    "the picture in BGR, 640 px wide": lambda picture: picture.whole_bgr(640),
    "the picture in BGR, full size": lambda picture: picture.whole_bgr(),
}


def costs(path):
    recording = probe(path)
    seconds = {
        "`decode`: all pictures and sound": cpu_seconds(deque, decode(recording), maxlen=0),
        "`sound` alone": cpu_seconds(deque, sound(recording), maxlen=0),
    }
    for name, view in VIEWS.items():
        seconds[f"plus, on every frame, {name}"] = sum(cpu_seconds(view, picture) for picture in pictures(recording))
    floor = cpu_seconds(plain_decode, path)
    return {name: cost / floor for name, cost in seconds.items()}


if __name__ == "__main__":
    cv2.setNumThreads(1)
    columns = [costs(suite.video(scene)) for scene in SCENES]
    rows = [[name, *(f"{column[name]:.2f}" for column in columns)] for name in columns[0]]
    suite.print_table(["floors", *SCENES], rows)
