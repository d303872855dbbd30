"""Where the jobs of a batch run: in processes on this machine, or on a Dask cluster."""

import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, Future, as_completed
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait

from joblib.externals.loky import ProcessPoolExecutor

from talkspot.errors import TalkspotError
from talkspot.extras import import_extra
from talkspot.pipeline.batch.job import Job, Outcome, is_done, lacks_words, run
from talkspot.pipeline.threads import NO_POOLS

ATTEMPTS = 2  # a process may die by chance, as when memory runs short; the next one resumes its work


def locally(jobs: Sequence[Job], count: int) -> Generator[Outcome, None, None]:
    """The outcomes as they come. Closing this ends the processes.

    loky, unlike multiprocessing, does not run the caller's script again in each worker. A worker's death fails all the
    jobs of its pool, so each worker has a pool of its own.
    """
    waiting, idle = list[tuple[Job, int]](), list[ProcessPoolExecutor]()
    for job in reversed(jobs):
        if is_done(job, reread=False) and not lacks_words(job):
            yield run(job)  # not worth starting a worker for
        else:
            waiting.append((job, 1))
    running: dict[Future[Outcome], tuple[ProcessPoolExecutor, Job, int]] = {}
    watched, held = Pipe(duplex=False)
    try:
        while waiting or running:
            while waiting and len(running) < count:
                pool = (
                    idle.pop()
                    if idle
                    else ProcessPoolExecutor(1, initializer=_start, initargs=(watched,), env=NO_POOLS)
                )
                with suppress(BrokenExecutor):  # its worker died while it had no job
                    running[pool.submit(run, waiting[-1][0])] = pool, *waiting[-1]
                    waiting.pop()
            pool, job, attempt = running.pop(done := next(as_completed(running)))
            if not isinstance(done.exception(), BrokenExecutor):
                idle.append(pool)
                yield done.result()
            elif attempt < ATTEMPTS:
                waiting.append((job, attempt + 1))
            else:
                yield job.failed("its worker died each time; the file is damaged, or memory ran out")
    finally:
        held.close()
        for pool in (*idle, *(pool for pool, _, _ in running.values())):
            pool.shutdown()


def _start(watched: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when the parent closes the pipe or is killed."""

    def end_with_parent() -> None:
        wait([watched])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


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
