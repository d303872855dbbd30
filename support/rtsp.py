"""An RTSP camera on loopback, behind a firewall that lets no UDP through."""

import socket
import struct
import threading
from contextlib import contextmanager, suppress

PAYLOAD = 7 * 188  # bytes of MPEG-TS in an RTP packet
TRANSPORT_STREAM = "m=video 0 RTP/AVP 33\r\n"
PICTURE_AND_SOUND = "m=video 0 RTP/AVP 26\r\nm=audio 0 RTP/AVP 0\r\n"  # JPEG and G.711


@contextmanager
def rtsp_camera(content, media=TRANSPORT_STREAM):
    """The address of a camera that sends `content` to its one client, and then stays connected and silent."""

    def answer(connection, verb, headers):
        reply, body = {"CSeq": headers["cseq"], "Session": "1"}, ""
        if verb == "DESCRIBE":
            body = f"v=0\r\nc=IN IP4 127.0.0.1\r\n{media}"
            reply |= {"Content-Type": "application/sdp", "Content-Length": len(body)}
        if verb == "SETUP":
            reply["Transport"] = headers["transport"]
        lines = "".join(f"{name}: {value}\r\n" for name, value in reply.items())
        connection.sendall(f"RTSP/1.0 200 OK\r\n{lines}\r\n{body}".encode())

    def serve():
        with suppress(OSError), listener.accept()[0] as connection, connection.makefile(encoding="latin-1") as requests:
            over_tcp = False
            for request in requests:
                fields = (line.partition(":") for line in iter(lambda: requests.readline().strip(), ""))
                headers = {name.lower(): value.strip() for name, _, value in fields}
                if "cseq" not in headers:  # a receiver's report
                    continue
                over_tcp |= "TCP" in headers.get("transport", "")
                answer(connection, request.split()[0], headers)
                if request.startswith("PLAY") and over_tcp:
                    for number, at in enumerate(range(0, len(content), PAYLOAD)):
                        packet = struct.pack("!BBHII", 0x80, 33, number, number, 1) + content[at : at + PAYLOAD]
                        connection.sendall(struct.pack("!cBH", b"$", 0, len(packet)) + packet)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"rtsp://127.0.0.1:{listener.getsockname()[1]}"
