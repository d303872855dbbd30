"""Many videos, in local processes and on a Dask cluster."""

import csv
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from filelock import FileLock
from typer.testing import CliRunner

import talkspot
from support.mishaps import excerpt, killer
from talkspot.cli import app
from talkspot.pipeline.batch.job import Job, run
from talkspot.pipeline.batch.plan import find_videos, result_folders
from talkspot.pipeline.batch.run import batch
from talkspot.pipeline.options import Options

pytestmark = pytest.mark.usefixtures("own_cache")

FILES = {".batch.json", ".saving.lock", ".written", "frames.csv", "report.html", "result.json", "speakers.rttm"}


def summary(root):
    with (root / "summary.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_bad_files_and_dead_workers_are_recorded_and_a_rerun_does_only_what_is_left(tmp_path, monkeypatch):
    videos, root = tmp_path / "videos", tmp_path / "out"
    first, second = excerpt(videos / "a" / "=talk.mp4", 1), excerpt(videos / "b" / "=talk.mp4", 2)
    (bad := videos / "bad.mov").write_text("not a video")
    poison = excerpt(videos / "poison.mp4", 3)
    (videos / "notes.txt").touch()
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(killer(tmp_path / "killer", "poison", once=False)), prepend=os.pathsep)
        ended = CliRunner().invoke(app, ["batch", str(videos), str(first), "-o", str(root), "--threads", "1"])
    assert ended.exit_code == 1
    rows = {os.path.normpath(root / row["video"]): row for row in summary(root)}
    assert {video: row["status"] for video, row in rows.items()} == {
        str(bad): "failed",
        str(poison): "failed",
        str(first): "done",
        str(second): "done",
    }
    assert "died each time" in rows[str(poison)]["error"] and "bad.mov" in rows[str(bad)]["error"]
    assert rows[str(first)]["result"] == "'=talk.talkspot"
    for video in (first, second):
        result, row = talkspot.load(root / rows[str(video)]["result"][1:]), rows[str(video)]
        assert (result.source.path, len(result.people), result.duration) == (video, 3, float(row["duration"]))

    bad.unlink()
    poison.unlink()
    assert str(tmp_path) not in (root / "summary.csv").read_text()
    excerpt(second, 1.5)
    again = talkspot.batch([second, first], root, threads=2)
    assert [(row.status, row.result.name) for row in again] == [
        ("done", rows[str(second)]["result"][1:]),
        ("skipped", "=talk.talkspot"),
    ]
    assert talkspot.load(again[0].result).duration < 1.8


def test_results_follow_their_videos_and_the_summary_keeps_the_users_column(tmp_path):
    videos, root = tmp_path / "videos", tmp_path / "out"
    for day, seconds in {"mon": 0.6, "tue": 0.8}.items():
        excerpt(videos / day / "call.mp4", seconds)
    first = [row.result for row in batch(videos, root, threads=1)]
    talkspot.save(talkspot.rename(talkspot.load(first[1]), {"P1": "Ada"}), first[1])

    videos = videos.rename(tmp_path / "renamed")
    (videos / "mon").rename(videos / "wed")
    again = batch(videos, root, threads=1)
    assert [(row.status, row.result) for row in again] == [("skipped", first[1]), ("skipped", first[0])]
    assert talkspot.load(first[1]).people[0].name == "Ada"
    assert talkspot.load(first[0]).source.path == videos / "wed" / "call.mp4"
    assert "../../renamed/wed/call.mp4" in (first[0] / "report.html").read_text()

    (root / "summary.csv").write_text(mine := (root / "summary.csv").read_text().replace("error", "error,mine"))
    with pytest.raises(talkspot.TalkspotError, match="--force"):
        batch(videos, root)
    assert (root / "summary.csv").read_text() == mine
    assert [row.status for row in batch(videos, root, threads=1, force=True)] == ["skipped"] * 2


def test_face_tracks_are_applied_only_to_the_video_that_they_name(tmp_path):
    videos = [excerpt(tmp_path / name, 0.6) for name in ("a.mp4", "b.mp4", "more/a.mp4")]
    (faces := tmp_path / "faces.csv").write_text("a,0.2,0.14,0.19,0.30,0.53,,a:1\n")
    with pytest.raises(talkspot.TalkspotError, match="which of the videos called 'a'"):
        batch(videos, tmp_path / "out", faces=faces)
    own, other = batch(videos[:2], tmp_path / "out", faces=faces, threads=1)
    assert own.status == "done" and "is about 'a', not 'b'" in other.error
    files = filter(os.path.isfile, (tmp_path / "out").rglob("*"))
    assert [path for path in files if str(tmp_path) in path.read_text()] == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_workers_of_a_script_without_a_main_guard_end_with_it(tmp_path, ending):
    """A worker holds the script's standard output, so that closes only when all of them are gone."""
    (script := tmp_path / "script.py").write_text(
        "import signal, sys, talkspot\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "talkspot.batch(sys.argv[1], sys.argv[2], threads=2, progress=lambda _, done, __: done and print(flush=True))"
    )
    for name in "abcd":
        excerpt(tmp_path / "videos" / f"{name}.mp4", 19 if name == "a" else 0.4)
    with subprocess.Popen(
        [sys.executable, script, "videos", "out"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as process:
        assert process.stdout.readline()
        process.send_signal(ending)
        process.communicate(timeout=120)
    assert not (tmp_path / "out" / "a.talkspot").exists()


def test_a_job_is_redone_only_for_new_content_new_options_or_a_broken_result(tmp_path):
    video, folder = excerpt(tmp_path / "talk.mp4", 0.6), tmp_path / "talk.talkspot"

    def status(**options):
        return run(Job(video, folder, Options(**options))).status

    assert status() == "done"
    talkspot.save(talkspot.rename(talkspot.load(folder), {"P1": "Ada"}), folder)
    os.utime(video, (0, 0))
    assert status(threads=1) == "skipped"
    assert talkspot.load(folder).people[0].name == "Ada"
    (folder / "frames.csv").unlink()
    assert status() == "done"
    talkspot.analyze(video, folder, end=0.3)
    assert status() == "done"
    assert status(without="voice") == "done"
    assert result_folders([tmp_path / "other" / "talk.mp4"], tmp_path) != [folder]
    (folder / "result.json").write_text((folder / "result.json").read_text()[:200])
    assert [(row.status, row.result) for row in batch(video, tmp_path, threads=1)] == [("done", folder)]


def test_folders_are_searched_once_for_recordings_alone(tmp_path):
    for name in ("a.MP4", "deep/er/b.mts", "._a.mp4", ".trash/c.mp4", "d.txt", "x.talkspot/marked.mp4", "none/e.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "x.talkspot" / "result.json").touch()
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    videos, failures = find_videos([tmp_path, tmp_path / "d.txt", tmp_path / "none", tmp_path / "deep/../a.MP4"])
    assert videos == [tmp_path / "a.MP4", tmp_path / "deep/er/b.mts", tmp_path / "d.txt"]
    assert [failure.video for failure in failures] == [tmp_path / "none"]


def test_names_that_a_disk_could_confuse_get_folders_of_their_own(tmp_path):
    names = ["a/talk.mp4", "a/talk.mov", "b/Talk.mp4", "é.mp4", "e\u0301.mp4", "x" * 250 + "1.ts", "x" * 250 + "2.ts"]
    folders = result_folders([tmp_path / name for name in names], tmp_path)
    assert [folder.stem for folder in folders[:4:3]] == ["talk", "é"]
    assert all("-" in folders[index].stem for index in (1, 2, 4, 6))
    assert len(set(folders)) == len(names) and all(len(os.fsencode(folder.name)) < 256 for folder in folders)


def test_a_root_that_is_busy_or_holds_another_summary_is_refused(tmp_path):
    with FileLock(tmp_path / ".batch.lock"), pytest.raises(talkspot.TalkspotError, match="another batch"):
        batch("talk.mp4", tmp_path)
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(talkspot.TalkspotError, match="--force"):
        batch("talk.mp4", tmp_path)
    assert (tmp_path / "summary.csv").read_text() == "mine"


def test_a_cluster_loses_nothing_when_a_worker_is_killed_while_it_writes(tmp_path):
    distributed = pytest.importorskip("distributed")
    videos, root = [excerpt(tmp_path / "videos" / f"{n}.mp4", n / 2) for n in (1, 2, 3)], tmp_path / "out"
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(killer(tmp_path / "killer", "speakers.rttm", once=True)), *sys.path])
    }
    card = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", card]

    with ExitStack() as running:

        def start(*command):
            process = subprocess.Popen([sys.executable, "-m", "dask", *command, *common], env=environment, cwd=tmp_path)
            running.enter_context(process)
            running.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path) for _ in range(2)]
        with distributed.Client(scheduler_file=card, timeout=200) as client:
            client.wait_for_workers(2, timeout=200)
            address = client.scheduler.address
        ended = CliRunner().invoke(app, ["batch", str(tmp_path / "videos"), "-o", str(root), "--scheduler", address])
        assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}

    assert ended.exit_code == 0, ended.output
    assert [row["status"] for row in summary(root)] == ["done"] * 3
    for video in videos:
        folder = root / f"{video.stem}.talkspot"
        assert {path.name for path in folder.iterdir()} == FILES
        assert talkspot.load(folder).talk_time == talkspot.analyze(video).talk_time
