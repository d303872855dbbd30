"""Where the jobs of a batch run: in processes on this machine, or on a Dask cluster."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue

from talkspot.errors import TalkspotError
from talkspot.extras import import_extra
from talkspot.pipeline.batch.job import Job, Outcome, run
from talkspot.pipeline.threads import NO_POOLS

ATTEMPTS = 2  # a process may die by chance, as when memory runs short; the next one resumes its work

# Not multiprocessing, which would run the caller's script again in each worker. Ctrl-C is for the parent to handle.
_WORKER = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from talkspot.pipeline.batch.workers import serve; serve()"
)


def locally(jobs: Sequence[Job], count: int) -> Generator[Outcome, None, None]:
    """The outcomes as they come. Closing this ends the processes."""
    workers, idle = [_Worker() for _ in range(count)], SimpleQueue[_Worker]()
    for worker in workers:
        idle.put(worker)

    def hand_out(job: Job) -> Outcome:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(count) as waiters:
        try:
            for future in as_completed([waiters.submit(hand_out, job) for job in jobs]):
                yield future.result()
        finally:
            waiters.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.dismiss()
            waiters.shutdown()
            for worker in workers:
                worker.bury()


class _Worker:
    """A process that takes one job after another. One that dies takes no other job with it, and is replaced."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False
        self._lock = threading.Lock()

    def run(self, job: Job) -> Outcome:
        status = 0
        for _ in range(ATTEMPTS):
            with self._lock:
                if self._dismissed:
                    break
                process = self._process = self._process or _start()
            assert process.stdin and process.stdout
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                pickle.dump(job, process.stdin)
                process.stdin.flush()
                while (outcome := pickle.load(process.stdout)) is None:
                    pass
                return outcome
            status = self.bury()
        how = f"signal {-status}" if status < 0 else f"status {status}"
        return job.failed(f"its worker died each time, the last with {how}; the file is damaged, or memory ran out")

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            if self._process:
                self._process.kill()

    def bury(self) -> int:
        """The exit status of the process, which has ended."""
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return 0
        with suppress(OSError), process:  # closes its pipes and waits
            pass
        return process.wait()


def _start() -> "subprocess.Popen[bytes]":
    environment = os.environ | NO_POOLS | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-c", _WORKER]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def serve() -> None:
    """A worker's life: jobs come on standard input, and outcomes go to standard output."""
    answers = os.dup(1)
    os.dup2(2, 1)  # what a library prints must not get among them

    with suppress(EOFError, BrokenPipeError), open(answers, "wb") as parent:  # noqa: PTH123

        def tell(outcome: Outcome | None) -> None:
            pickle.dump(outcome, parent)
            parent.flush()

        while True:
            # Telling the parent nothing now and then is how the worker notices that the parent was killed.
            tell(run(pickle.load(sys.stdin.buffer), lambda *_: tell(None)))


def on_cluster(jobs: Sequence[Job], address: str) -> Generator[Outcome, None, None]:
    """The outcomes as they come. The scheduler gives the job of a worker that dies to another."""
    distributed = import_extra("distributed", "cluster")
    try:
        distributed.comm.resolve_address(address)  # a client that fails on this hangs for a minute
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TalkspotError(f"{address}: no Dask scheduler answers there ({error})") from error
    with client:
        futures = {client.submit(run, job, pure=False, priority=-place): job for place, job in enumerate(jobs)}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield futures[future].failed("every worker that took it died; the file is damaged, or memory ran out")
            except Exception as error:
                yield futures[future].failed(f"the cluster could not run it: {type(error).__name__}: {error}")
            future.release()
