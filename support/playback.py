"""Reading back what talkspot writes: videos through PyAV, and timelines through OpenTimelineIO's own adapters."""

import av
import numpy as np


def watch(path):
    with av.open(str(path)) as container:
        return {round(frame.time, 3): frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)}


def listen(path):
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    assert frames[0].time == 0
    return np.hstack([frame.to_ndarray() for frame in frames])


def near(pixel, colour, tolerance=14):
    return np.abs(pixel.astype(int) - colour).max() <= tolerance


def read_timeline(path, rate):
    import opentimelineio as otio

    return otio.adapters.read_from_file(str(path), **({"rate": float(rate)} if path.suffix == ".edl" else {}))


def events(track):
    """Each clip's name, file, first frame by the file's timecode, and length."""
    return [
        (clip.name, clip.media_reference.target_url, round(span.start_time.value), round(span.duration.value))
        for clip in track.find_clips()
        for span in [clip.source_range]
    ]
