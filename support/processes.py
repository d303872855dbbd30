"""What a whole command or a call costs, and the floor that costs are given in."""

import subprocess
import sys
import time

import av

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


def measure_analysis(video, folder):
    return measure([*TALKSPOT, "analyze", video, "-o", folder, "--force"])


def cpu_seconds(job, *arguments, **options):
    """The CPU time of one call in this process."""
    start = time.process_time()
    job(*arguments, **options)
    return time.process_time() - start


def plain_decode(path):
    """Decode every frame to bgr24 on one thread. The CPU time of this is one floor."""
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        reformatter = av.video.reformatter.VideoReformatter()
        for frame in container.decode(video=0):
            # Not kept: holding a picture while the next is made would add page faults, and so raise the floor.
            reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
