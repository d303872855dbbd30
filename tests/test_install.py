"""The package as users get it. Its dependencies are borrowed from this environment, which saves minutes."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.skipif(not (ROOT / ".git").exists() or not shutil.which("git"), reason="needs a git clone")
def test_a_wheel_built_from_the_git_url_runs_the_demo_from_another_folder(tmp_path):
    pip = sys.executable, "-m", "pip"
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    [wheel] = tmp_path.glob("talkspot-*.whl")
    assert wheel.stat().st_size < 3_000_000
    assert "talkspot/py.typed" in zipfile.ZipFile(wheel).namelist()
    run(*pip, "install", "--no-deps", "--target", tmp_path / "site", wheel)

    # -S leaves out the path file that points at this checkout.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}}
    assert str(tmp_path) in run(sys.executable, "-S", "-c", "import talkspot; print(talkspot.__file__)", **options)
    assert "P3" in run(sys.executable, "-S", tmp_path / "site" / "bin" / "talkspot", "demo", **options)
    assert (tmp_path / "demo.talkspot" / "report.html").stat().st_size > 10_000


def test_kernels_run_where_nothing_can_be_written(tmp_path):
    """Permissions do not bind root, so a file stands where each cache folder would go."""
    (tmp_path / "__pycache__").touch()
    (tmp_path / "toy.py").write_text(
        "from talkspot.stats.jit import kernel, vector_kernel\n"
        "def twice(x): return 2 * x\n"
        "print(kernel(twice)(1), vector_kernel(twice)(2))"
    )
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "__pycache__"))
    assert run(sys.executable, tmp_path / "toy.py", env=os.environ | nowhere).split() == ["2", "4"]
