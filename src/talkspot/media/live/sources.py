"""What a live source's name means: a pipe, an address, or a camera and microphone, and how FFmpeg opens each."""

import os
import re
import ssl
import sys
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from talkspot.errors import TalkspotError
from talkspot.media.container import SELF_CONTAINED, open_url

STANDARD_INPUT = "-"
CAMERA = "camera"
ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
NETWORK = "http,https,httpproxy,tcp,tls,udp,rtp,srtp,rtmp,rtmps,srt,crypto"  # no "file": a playlist stays remote
DEAD_AFTER = 10.0  # seconds without a packet
QUICK_START = {"analyzeduration": "2000000", "fpsprobesize": "0"}  # look no further than the streams' formats


class Device(NamedTuple):
    format: str
    pattern: str  # FFmpeg's name for it, around the user's
    default: str | None
    options: dict[str, str] | None = None


DEVICES = {  # camera, microphone
    "linux": (Device("v4l2", "{}", "/dev/video0"), Device("alsa", "{}", "default")),
    "darwin": (  # its default rate of 29.97 is one that most cameras refuse
        Device("avfoundation", "{}:none", "default", {"framerate": "30"}),
        Device("avfoundation", "none:{}", "default"),
    ),
    "win32": (Device("dshow", "video={}", None), Device("dshow", "audio={}", None, {"audio_buffer_size": "50"})),
}


class LiveSource(NamedTuple):
    name: str  # for messages and results, so without an address's password or key
    url: str
    options: dict[str, str]
    kinds: tuple[str, ...] = ("video", "audio")
    device: str | None = None  # FFmpeg's format
    timeout: float | None = None  # None for a pipe, which is alive until it is closed

    def open(self) -> InputContainer:
        if self.device == "alsa":
            _find_alsa()
        began = time.monotonic()
        try:
            return open_url(self.url, QUICK_START | self.options, self.device, self.timeout)
        except av.ProtocolNotFoundError:
            relay = "ffmpeg -i ADDRESS -c copy -f mpegts - | talkspot live -"
            raise TalkspotError(f"{self.name}: this build of PyAV lacks that protocol; relay it: {relay}") from None
        except av.FFmpegError as error:
            if self.timeout and time.monotonic() - began >= self.timeout:  # each protocol has its own error for it
                raise self.silent() from None
            raise TalkspotError(f"{self.name}: cannot be opened: {error.strerror}") from None
        except ValueError:  # PyAV's word for a format that it lacks
            raise TalkspotError(f"{self.name}: this build of PyAV cannot read {self.device} devices") from None

    def silent(self) -> TalkspotError:
        return TalkspotError(f"{self.name}: sent nothing for {self.timeout:g} s")


def live_sources(source: str | Path, microphone: str | None = None, timeout: float | None = None) -> list[LiveSource]:
    """Empty for an ordinary file. Only a string can name an address or a device; a Path is always a path."""
    timeout = timeout or DEAD_AFTER
    if isinstance(source, str) and source.partition(":")[0] == CAMERA and not Path(source).exists():
        if sys.platform not in DEVICES:
            raise TalkspotError(f"{source}: cameras are not supported on {sys.platform}")
        camera, sound = DEVICES[sys.platform]
        return [
            _device(camera, "video", CAMERA, source.partition(":")[2], timeout),
            _device(sound, "audio", "microphone", microphone, timeout),
        ]
    if microphone is not None:
        raise TalkspotError(f"{microphone}: a microphone can be used only with a camera")
    if isinstance(source, str) and ADDRESS.match(source):
        address = urlsplit(source)
        name = f"{address.scheme}://{address.netloc.rpartition('@')[2]}"
        options = {"protocol_whitelist": NETWORK, "tls_verify": "1", "rtsp_flags": "prefer_tcp"}  # firewalls drop UDP
        if authorities := ssl.get_default_verify_paths().cafile:  # PyAV's wheel was built on another system
            options["ca_file"] = authorities
        return [LiveSource(name, source, options, timeout=timeout)]
    if source == STANDARD_INPUT:
        return [
            LiveSource("standard input", "pipe:0", {"protocol_whitelist": "pipe", "format_whitelist": SELF_CONTAINED})
        ]
    if Path(source).is_fifo():
        url = f"file:{Path(source).absolute()}"
        return [LiveSource(str(source), url, {"protocol_whitelist": "file", "format_whitelist": SELF_CONTAINED})]
    return []


def _find_alsa() -> None:
    """The ALSA in PyAV's wheel looks for its files in the folder where it was built. Point it to the system's."""
    libraries = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}", "/usr/lib64", "/usr/lib"
    places = {"ALSA_CONFIG_DIR": ["/usr/share/alsa"], "ALSA_PLUGIN_DIR": [f"{lib}/alsa-lib" for lib in libraries]}
    for variable, folders in places.items():
        if found := [folder for folder in folders if Path(folder).is_dir()]:
            os.environ.setdefault(variable, found[0])


def _device(device: Device, kind: str, role: str, name: str | None, timeout: float) -> LiveSource:
    name = name or device.default
    if name is None:
        raise TalkspotError(f"{role}: this system has no default one, so give its name")
    return LiveSource(
        f"{role} {name}", device.pattern.format(name), device.options or {}, (kind,), device.format, timeout
    )
