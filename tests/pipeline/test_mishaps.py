"""Each command is killed at random moments and runs out of disk. What was there stays whole, and the next run works."""

import random
import re
import shutil
import signal
import subprocess
import sys

import pytest

import talkspot
from support.mishaps import excerpt
from talkspot.render import render
from talkspot.result.storage import OWN_FILES, stored

resource = pytest.importorskip("resource")

COMMANDS = {
    "analyze": ["analyze", "../talk.mp4", "-o", "out", "--end", "2.4", "--threads", "1"],
    "rename": ["rename", "out", "P3=Ada"],
    "reassign": ["reassign", "out", "--from", "P1", "--to", "P2", "--end", "2"],
    "separate": ["separate", "out"],
    "render": ["render", "out", "-o", "marked.mp4"],
    "models": ["models", "--fetch", "--models", "networks"],
}
STAND_IN = """
from talkspot.models.catalogue import CATALOGUE, Entry

class Source:
    def download(self, scratch, progress):
        (scratch / "toy.whl").write_bytes(model := bytes(15_000))
        return 2 * model

CATALOGUE.clear()
CATALOGUE["toy"] = Entry("toy", "Toy", "MIT", Source(), None)
"""
# Counts the changes that a command makes in its own folder, and kills it before the one that it is told.
WATCHED = """
import atexit, os, signal, sys
from talkspot.cli import main

fatal, changes = int(sys.argv.pop(1)), 0

def watch(event, arguments):
    global changes
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
        changes += os.path.abspath(str(arguments[0])).startswith(os.getcwd())
        if changes == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(watch)
atexit.register(lambda: print(changes))
main()
"""


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """A folder with a result, its voices and a rendered video. The recording is in the folder above."""
    home = tmp_path_factory.mktemp("mishaps") / "earlier"
    talkspot.analyze(excerpt(home.with_name("talk.mp4"), 4.6), home / "out", threads=1)
    talkspot.separate(home / "out", rank_one=True)
    render(talkspot.load(home / "out"), home / "marked.mp4", aspect=(1, 1))
    return home


def run(name, home, fatal=-1, **options):
    command = [sys.executable, "-c", STAND_IN * (name == "models") + WATCHED, str(fatal), *COMMANDS[name]]
    return subprocess.run(command, cwd=home, capture_output=True, text=True, **options)


def files(home):
    """Without the time of writing, which WAV's PEAK chunk holds."""
    paths = (path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(home): re.sub(rb"(?s)PEAK.{12}", b"", path.read_bytes(), count=1) for path in paths}


def result_in(home):
    return [path.exists() and path.read_bytes() for path in (stored(home / "out", name) for name in OWN_FILES)]


def shown(contents):
    return {path: content for path, content in contents.items() if not any(p.startswith(".") for p in path.parts)}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_kill_or_a_full_disk_leaves_every_file_whole(name, earlier):
    def fresh():
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(earlier, home)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    home, before = earlier.with_name("home"), files(earlier)
    fresh()
    changes = int(run(name, home, check=True).stdout.split()[-1])
    after, results = files(home), [result_in(earlier), result_in(home)]
    assert after != before

    fresh()
    full = run(name, home, preexec_fn=small_disk)
    assert (full.returncode, full.stderr.count("\n")) == (1, 1), full.stderr
    assert "cannot be written" in full.stderr
    assert files(home) == before

    for fatal in random.Random(name).sample(range(2, changes + 1), 2):
        fresh()
        assert run(name, home, fatal).returncode == -signal.SIGKILL
        assert result_in(home) in results
        assert all(content in (before.get(path), after.get(path)) for path, content in shown(files(home)).items())
        if name == "reassign" and result_in(home) == results[1]:  # nothing is left to move
            talkspot.save(talkspot.load(home / "out"), home / "out")
        else:
            run(name, home, check=True)
        assert files(home).keys() == after.keys()
        assert result_in(home)[:3] == results[1][:3]  # a page made from a loaded result rounds its bars twice
