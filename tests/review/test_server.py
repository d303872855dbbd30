import io
import json
import os
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile

from support.builders import conversation
from talkspot import TalkspotError, load, save, undo
from talkspot.media.probe import probe
from talkspot.review import serving


def ask(address, path, method="GET", body=None, **headers):
    """`path` is sent as it stands; unless it begins with a slash, after the token."""
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=30)
    headers = {"Content-Type": "application/json"} | headers
    connection.request(method, path if path.startswith("/") else parts.path + path, body and json.dumps(body), headers)
    return connection.getresponse()


def renaming(address, name="Ada"):
    version = json.load(ask(address, "version"))["version"]
    return {"name": "rename", "values": {"names": {"P1": name}}, "version": version, "frame": 0}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    soundfile.write(tmp_path / "talk.wav", np.zeros(80_000), 8000)
    (tmp_path / "secret.txt").write_text("secret")
    save(conversation(source=probe(tmp_path / "talk.wav")), tmp_path / "result")
    return tmp_path / "result"


def test_no_token_a_foreign_host_and_other_paths_are_refused(folder):
    with serving(folder) as address:
        token, edit = urlsplit(address).path, renaming(address)
        assert urlsplit(address).hostname == "127.0.0.1" and len(token) > 30
        for path in ("/", "/video", "/version", f"{token[:-2]}/", f"/x{token}", "/%C3%A9/"):
            assert ask(address, path).status == 403
        assert ask(address, "/edit", "POST", edit).status == 403
        for host in ("example.test", "127.0.0.1.example.test"):
            assert ask(address, "", Host=host).status == ask(address, "edit", "POST", edit, Host=host).status == 400
        for path in ("../secret.txt", "..%2Fsecret.txt", "video/../../secret.txt", "frames.csv", "static/x", "copy"):
            assert ask(address, path).status == 404
        assert ask(address, "edit", "POST", edit, **{"Content-Type": "text/plain"}).status == 415  # as a form posts
        for wrong in ({"name": "load"}, {"values": {"names": 3}}, {"values": {"names": {"P9": "x"}}}):
            assert ask(address, "edit", "POST", edit | wrong).status == 422
        assert not load(folder).corrected
        assert ask(address, "", Host="localhost:1234").status == 200
        with pytest.raises(TalkspotError, match="cannot be used"), serving(folder, port=urlsplit(address).port):
            pass


def test_the_recording_is_served_in_ranges_and_only_if_it_is_the_one_that_was_analysed(folder):
    with serving(folder) as address:
        part = ask(address, "video", Range="bytes=8-11")
        assert (part.status, part.read()) == (206, b"WAVE")
    summary = folder / "result.json"
    summary.write_text(summary.read_text().replace("talk.wav", "secret.txt"))
    with pytest.warns(UserWarning, match="not the video"), serving(folder) as address:
        assert ask(address, "video").status == 404
        assert "not the video" in json.load(ask(address, "copy", "POST"))["error"]


def test_sound_that_browsers_lack_gets_a_copy(folder):
    soundfile.write(path := folder.with_name("talk.wav"), np.full(80_000, 0.25), 8000, "ULAW")
    save(conversation(source=probe(path)), folder)
    with serving(folder) as address:
        assert ask(address, "video").status == 404
        for _ in range(600):
            if json.load(ask(address, "copy", "POST"))["ready"]:
                break
            time.sleep(0.05)
        sound, rate = soundfile.read(io.BytesIO(ask(address, "copy").read()))
    assert (len(sound) / rate, np.median(sound)) == pytest.approx((10, 0.25), abs=0.01)


def test_a_second_tab_cannot_overwrite_and_a_closed_one_loses_nothing(folder):
    with serving(folder) as address:
        first, second = renaming(address), renaming(address, "Bo")
        ask(address, "edit", "POST", first).close()
        assert ask(address, "edit", "POST", second).status == 409
    assert load(folder).people[0].name == "Ada"


def test_the_command_gives_the_browser_a_link_that_works_once_and_ends_on_an_interrupt(folder):
    command = [sys.executable, "-m", "talkspot", "review", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"BROWSER": "echo"}) as run:
        try:
            links = [word for _ in range(3) for word in run.stdout.readline().split() if word.startswith("http")]
            once, address = sorted(links, key=lambda link: link.endswith("/"))
            assert ask(address, urlsplit(once).path).headers["Location"] == urlsplit(address).path
            assert ask(address, urlsplit(once).path).status == 403
            assert ask(address, "edit", "POST", renaming(address)).status == 200
        finally:
            run.send_signal(signal.SIGINT)
    assert run.returncode == 0
    assert load(folder).people[0].name == "Ada" and undo(folder).people[0].name == "P1"
