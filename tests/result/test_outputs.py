"""talkspot replaces only what it wrote itself, for the same recording, and nobody has changed since."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from support.builders import assert_same, conversation, recording
from talkspot import TalkspotError, load, reassign, rename, save
from talkspot.cli import app
from talkspot.export import export
from talkspot.media.probe import fingerprint
from talkspot.result import locate_source

FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (home := tmp_path / "alice").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.chdir(home)
    return home


def talk(path="clients/call.mp4", content="pictures", **more):
    (path := Path(path)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return conversation(source=replace(recording(path), fingerprint=fingerprint(path)), **more)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def kept(folder="out"):
    return sorted(path.name for path in Path(folder).glob("*.talkspot"))


def add_column(path):
    header, *rows = path.read_text().splitlines()
    path.write_text("\n".join([f"{header},mood", *(f"{row},calm" for row in rows)]) + "\n")
    return path.read_bytes()


def test_another_recordings_result_is_refused():
    save(talk("mon/call.mp4", "monday"), "out")
    before = contents("out")
    with pytest.raises(TalkspotError, match=r"another recording.*--force"):
        save(tuesday := talk("tue/call.mp4", "tuesday"), "out")
    assert contents("out") == before
    save(tuesday, "out", force=True)
    assert (load("out").source, kept()) == (tuesday.source, [])


def test_a_new_recording_at_the_same_place_keeps_the_result_of_the_old_one():
    save(monday := talk(content="monday"), "out")
    (warning,) = save(talk(content="tuesday"), "out").warnings
    assert "earlier-1.talkspot" in warning
    assert_same(load("out/earlier-1.talkspot"), monday)


def test_corrections_are_replaced_only_by_what_was_made_from_them():
    save(ada := rename(talk(), {"P1": "Ada"}), "out")
    save(moved := reassign(ada, "P1", "P2", 8, 9), "out")
    save(rename(load("out"), {"P3": "Cy"}), "out")
    assert kept() == []
    save(rename(moved, {"P2": "Bo"}), "out")
    save(fresh := rename(talk(), {"P2": "Di"}), "out", force=True)
    save(fresh, "out")
    names = [[person.name for person in load(f"out/{name}").people] for name in kept()]
    assert names == [["Ada", "P2", "Cy"], ["Ada", "Bo", "P3"]]


@pytest.mark.parametrize("command", [["rename", "P2=Bo"], ["reassign", "--from", "P2", "--to", "P1"]])
@pytest.mark.parametrize("old", [False, True], ids=["new", "0.1.0"])
def test_a_correction_keeps_a_column_that_the_user_added(command, old):
    shutil.copytree(FORMAT_1, "out") if old else save(talk(), "out")
    shutil.copytree("out", "untouched")
    mine = add_column(Path("out/frames.csv"))
    shutil.copytree("out", "forced")
    assert "changes to frames.csv" in run(*command[:1], "out", *command[1:]).stderr
    assert Path("out", *kept(), "frames.csv").read_bytes() == mine
    run(*command[:1], "forced", *command[1:], "--force")
    run(*command[:1], "untouched", *command[1:])
    assert kept("forced") == kept("untouched") == []
    assert load("forced").turns == load("untouched").turns == load("out").turns


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("speakers.rttm", "0.400", "0.961"),
        ("report.html", "<h1>", "<h1>Mine"),
        ("result.json", '"cues"', '"mine": 1,\n "cues"'),
        ("frames.csv", "0.95", "0.961"),
    ],
)
def test_a_fresh_analysis_keeps_any_file_that_was_changed(name, old, new):
    save(talk(), "out")
    text = Path("out", name).read_text()
    Path("out", name).write_text(text.replace(old, new))
    save(talk(), "out")
    assert new in Path("out/earlier-1.talkspot", name).read_text()
    assert new not in Path("out", name).read_text()


def test_renames_at_once_all_count():
    save(talk(), "out")
    command = [sys.executable, "-m", "talkspot", "rename", "out"]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda pair: subprocess.run([*command, pair], check=True), ["P1=Ada", "P2=Bo", "P3=Cy"]))
    assert ([person.name for person in load("out").people], kept()) == (["Ada", "Bo", "Cy"], [])


@pytest.mark.parametrize("to", ["eaf", "textgrid", "vtt", "csv", "ava"])
def test_an_export_replaces_only_itself(to):
    result, output = talk(), Path("exported")
    export(result, output, to=to)
    export(named := rename(result, {"P1": "Ada"}), output, to=to)
    with pytest.raises(TalkspotError, match="--force"):
        export(replace(talk("other.mp4", "other"), people=result.people[:1]), output, to=to)
    output.write_bytes(edited := output.read_bytes() + b"\nmy tier")
    with pytest.raises(TalkspotError, match="--force"):
        export(named, output, to=to)
    assert output.read_bytes() == edited and b"Ada" in edited
    export(named, output, to=to, force=True)
    assert b"my tier" not in output.read_bytes()


def test_without_a_cache_the_same_commands_still_work(monkeypatch, home):
    (home / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "file"))
    for _ in range(2):
        save(talk(), "out")
        export(load("out"), "turns.csv", to="csv")
    assert kept() == [] and locate_source(load("out")).path == home / "clients" / "call.mp4"


@pytest.mark.parametrize("name", ["call.mp4", "renamed"])
def test_not_even_force_replaces_the_video_once_it_has_moved(name):
    save(talk(), "out")
    video = Path("clients/call.mp4").rename(f"out/{name}")
    with pytest.raises(TalkspotError, match="is an input"):
        run("export", "out", "--to", "csv", "-o", video, "--force")
    assert video.read_text() == "pictures"


def test_permissions_and_symbolic_links_stay():
    save(result := talk(), "out")
    export(result, "turns.csv", to="csv")
    paths = [Path("turns.csv"), Path("out/frames.csv"), Path("out/report.html")]
    for path in paths[:2]:
        path.symlink_to(path.rename(f"real-{path.name}").absolute())
    for path in paths:
        path.chmod(0o600)
    save(named := rename(result, {"P1": "Ada"}), "out")
    export(named, "turns.csv", to="csv")
    assert [path.is_symlink() for path in paths] == [True, True, False]
    assert all("Ada" in path.read_text() and path.stat().st_mode & 0o777 == 0o600 for path in paths)
    save(result, "out")
    assert Path("out/corrected-1.talkspot/report.html").stat().st_mode & 0o777 == 0o600

    Path("real-frames.csv").write_text("a thesis")
    with pytest.raises(TalkspotError, match=r"links to a file.*--force"):
        save(result, "out")
    assert Path("real-frames.csv").read_text() == "a thesis"


@pytest.mark.parametrize("place", ["out", "../elsewhere/out"])
def test_no_absolute_path_is_stored_and_a_moved_result_finds_its_video(home, place):
    video, sound = home / "clients" / "call.mp4", home / "my: clients" / "mic.wav"
    warnings = f"{video}: damaged at 1/2 s", f"{sound}: cut short", r"C:\Users\alice\my films\a.mp4: cut short"
    talk(sound)
    result = talk(settings={"faces": str(home / "faces.csv")}, warnings=warnings)
    result = replace(result, source=replace(result.source, audio_files=(sound,)))
    save(rename(result, {"P1": "Ada"}), place)
    save(result, place)
    export(result, f"{place}/call.eaf", to="eaf")
    assert [path for path, content in contents(place).items() if b"alice" in content] == []
    assert load(place).warnings[:3] == ("call.mp4: damaged at 1/2 s", "mic.wav: cut short", "a.mp4: cut short")

    moved = shutil.move(place, home / "archive" / "2020" / "out")
    talk("archive/2020/clients/call.mp4", "another video where the relative path now leads")
    for folder in (moved, moved / "corrected-1.talkspot"):
        assert load(folder).source == result.source


def test_a_folder_of_0_1_0_loses_its_absolute_paths_when_it_is_saved_again(home):
    video = talk().source
    for folder in ("out", "out/corrected-1.talkspot"):
        summary = json.loads((shutil.copytree(FORMAT_1, Path(folder)) / "result.json").read_text())
        summary["source"] |= {"path": str(video.path), "fingerprint": video.fingerprint}
        summary["settings"] = {"calibration": str(home / "rig.npz")}
        summary["warnings"] = [
            f"{home}/old place/call.mp4: cut short",
            f"it is kept in {home}/out/corrected-1.talkspot",
        ]
        Path(folder, "result.json").write_text(json.dumps(summary | {"corrected": True}))
        Path(folder, "report.html").write_text(f"<title>call · talkspot</title>{summary['warnings']}", "utf-8")
        rttm = Path(folder, "speakers.rttm")
        rttm.write_text(rttm.read_text().replace(" talk ", " call "))
    Path("out/.batch.json").write_text(json.dumps({"options": summary["settings"]}))
    shutil.copytree("out", "again")

    run("rename", "out", "P2=Bo")
    save(talk(), "again")
    assert (len(kept("out")), len(kept("again"))) == (1, 2)
    assert [path for path, content in (contents("out") | contents("again")).items() if b"alice" in content] == []
    assert load("out").warnings == ("call.mp4: cut short", "it is kept in corrected-1.talkspot")
    assert locate_source(load("again/corrected-2.talkspot")).path == video.path


def test_a_name_that_the_code_page_lacks_is_printed_as_an_escape():
    save(talk(), "out")
    command = [sys.executable, "-m", "talkspot", "rename", "out", "P1=会议"]
    printed = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert rb"\u4f1a\u8bae" in printed.stdout and load("out").people[0].name == "会议"
