"""Stages that run side by side, and libraries that keep to one thread each."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Self, TypeVar

Item = TypeVar("Item")

# BLAS starts a pool as it loads, and the pool spins. A process of our own sets these first, so that none is started.
NO_POOLS = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
STAGES = 3  # decoding, the eye, and sound with inference
BATCH = 8  # items made ahead at a time; a 4K picture takes 12 MB

_limits, _limits_lock, _limited = ExitStack(), threading.Lock(), 0


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """The arrays here are small: a library's own pool would spend more time waiting than working.

    The limits hold for the whole process, so they are lifted when the last of the blocks that overlap ends.
    """
    import cv2
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own, which must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    global _limited
    with _limits_lock:
        if not _limited:
            _limits.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
            _limits.enter_context(threadpool_limits(1))
        _limited += 1
    try:
        yield
    finally:
        with _limits_lock:
            _limited -= 1
            if not _limited:
                _limits.close()


class StageThreads:
    """The calling thread and its helpers, `threads` in all. Each stage runs in order, whichever thread runs it."""

    def __init__(self, threads: int) -> None:
        self._helpers = ThreadPoolExecutor(min(threads, STAGES) - 1, "talkspot") if threads > 1 else None
        self._behind: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._helpers:
            self._helpers.shutdown(wait=False, cancel_futures=True)  # so that Ctrl-C does not wait for inference

    def ahead(self, items: Iterator[Item]) -> Iterator[Item]:
        """The same items, made a batch before they are wanted whenever a helper is free."""
        if not self._helpers:
            yield from items
            return

        def make() -> list[Item]:
            return list(islice(items, BATCH))

        batch = make()
        while batch:
            coming = self._helpers.submit(make)
            try:
                yield from batch
            except GeneratorExit:
                if not coming.cancel():
                    wait([coming])  # `items` cannot be closed while it runs
                raise
            batch = make() if coming.cancel() else coming.result()

    def behind(self, work: Callable[[], None]) -> None:
        """Hand work to a helper, once the work handed over before it is done."""
        self.catch_up()
        if self._helpers:
            self._behind = self._helpers.submit(work)
        else:
            work()

    def catch_up(self) -> None:
        if self._behind:
            self._behind.result()
