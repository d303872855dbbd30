"""What a whole command costs."""

import subprocess
import sys

TALKSPOT = sys.executable, "-m", "talkspot"

# A child starts with its parent's peak memory, so a small process stands between this one and the command.
_METER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6)
sys.exit(bool(status))
"""


def measure(command, environment=None):
    """CPU seconds, wall seconds and peak megabytes, the command's own workers included."""
    run = subprocess.run([sys.executable, "-c", _METER, *command], env=environment, stdout=subprocess.PIPE, check=True)
    return tuple(map(float, run.stdout.split()))
