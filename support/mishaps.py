"""Things that go wrong on a real machine, made to happen at a chosen moment."""

import av

from talkspot.demo import VIDEO

_KILLER = """
import os, signal, sys

def kill(event, arguments):
    if event == "open" and {word!r} in str(arguments[0]):
        if {once}:
            try:
                os.mkdir({marker!r})
            except FileExistsError:
                return
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill)
"""


def killer(folder, word, once):
    """A folder for PYTHONPATH. A Python that has it is killed on opening a path with `word` in it."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(_KILLER.format(word=word, once=once, marker=str(folder / "killed")))
    return folder


def excerpt(path, seconds, pictures=lambda time: True):
    """The start of the demo clip, with the picture's packets only at the times for which `pictures` holds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(VIDEO)) as source, av.open(str(path), "w") as target:
        copies = {stream: target.add_stream_from_template(stream) for stream in source.streams}
        for packet in source.demux():
            time = packet.size and packet.dts * packet.time_base
            if packet.size and time < seconds and (packet.stream.type == "audio" or pictures(time)):
                packet.stream = copies[packet.stream]
                target.mux(packet)
    return path
