"""A video served on loopback at the speed at which it plays, as a camera's encoder would send it."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

import av


class Paced:
    """`sent` holds, for each picture, its time in the video and the monotonic clock when it had been sent."""

    def __init__(self, video, seconds, speed, hang_up):
        self.sent, self.url = [], ""
        self._video, self._seconds, self._speed, self._hang_up = video, seconds, speed, hang_up
        self.over = threading.Event()

    def serve(self, listener):
        with suppress(OSError, av.FFmpegError), listener.accept()[0] as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with connection.makefile("wb", buffering=0) as pipe:
                self._send(pipe)
            if not self._hang_up:
                self.over.wait()

    def _send(self, pipe):
        """As FLV, which is what RTMP carries."""
        with av.open(self._video) as source, av.open(pipe, "w", "flv", {"flush_packets": "1"}) as target:
            streams = {stream: target.add_stream_from_template(stream) for stream in source.streams}
            packets = [packet for packet in source.demux() if packet.dts is not None]
            start = time.monotonic()
            for packet in sorted(packets, key=lambda packet: packet.dts * packet.time_base):
                due, shown = (float(stamp * packet.time_base) for stamp in (packet.dts, packet.pts))
                if due > self._seconds or self.over.wait(start + due / self._speed - time.monotonic()):
                    return
                is_picture, packet.stream = packet.stream.type == "video", streams[packet.stream]
                target.mux(packet)
                if is_picture:  # by the schedule, so that a reader who blocks the socket is not excused
                    self.sent.append((shown, start + due / self._speed))


@contextmanager
def paced(video, seconds=float("inf"), speed=1.0, hang_up=True):
    """Serve so many seconds of a video to one client. Then hang up, or stay connected and silent."""
    stream = Paced(video, seconds, speed, hang_up)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        stream.url = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=stream.serve, args=[listener], daemon=True).start()
        try:
            yield stream
        finally:
            stream.over.set()
