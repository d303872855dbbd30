"""Playwright cannot drive Debian's Firefox, so this speaks WebDriver BiDi to it."""

import json
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

from support import words
from talkspot import load, save
from talkspot.media.probe import probe
from talkspot.review import serving

FIREFOX = shutil.which("firefox-esr")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="there is no firefox-esr on PATH")


@pytest.fixture
def firefox(tmp_path):
    """Sends a command and returns its result. With no name lookups, the browser reaches this machine only."""
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None) as socket:

                def send(method, **params):
                    socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                    return json.loads(socket.recv(60))["result"]

                send("session.new", capabilities={})
                yield send
        finally:
            process.terminate()


def test_the_page_plays_and_saves_in_firefox(firefox, video, tmp_path):
    context = firefox("browsingContext.create", type="tab")["context"]

    def wait_for(selector, name, value):
        script = {"expression": f"document.querySelector('{selector}')?.{name}", "awaitPromise": False}
        for _ in range(300):
            if firefox("script.evaluate", target={"context": context}, **script)["result"].get("value") == value:
                return
            time.sleep(0.1)
        pytest.fail(f"the {name} of {selector} never became {value}")

    def press(key):
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        firefox("input.performActions", context=context, actions=[{"type": "key", "id": "keys", "actions": strokes}])

    save(words.conversation(source=probe(video)), folder := tmp_path / "result")
    with serving(folder) as address:
        firefox("browsingContext.navigate", context=context, url=address, wait="complete")
        wait_for("video", "readyState", 4)
        press("n")
        wait_for(".box.speaking", "textContent", "Ann")
        press("3")
        wait_for("#status", "textContent", "Saved")
    assert load(folder).turns[0].person == "Cy"
    firefox("browsingContext.navigate", context=context, url=(folder / "report.html").as_uri(), wait="complete")
    wait_for(".said bdi", "textContent", "Cy")
