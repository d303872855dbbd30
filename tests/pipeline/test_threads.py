"""The stages of threads, and the limits on the libraries' own."""

import threading

import cv2
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from talkspot.pipeline.threads import StageThreads, single_threaded_libraries


def test_the_caller_makes_its_own_items_while_the_only_helper_is_busy():
    free = threading.Event()
    with StageThreads(2) as stages:
        stages.behind(free.wait)
        assert list(stages.ahead(iter(range(100)))) == list(range(100))
        free.set()


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_an_error_in_any_stage_reaches_the_caller(threads):
    with StageThreads(threads) as stages:
        with pytest.raises(ZeroDivisionError):
            list(stages.ahead(1 / n for n in range(-50, 1)))
        with pytest.raises(ZeroDivisionError):
            stages.behind(lambda: 1 / 0)
            stages.catch_up()


def test_libraries_stay_limited_until_the_last_of_two_analyses_ends():
    def counts():
        return cv2.getNumThreads(), {pool["num_threads"] for pool in threadpool_info()}

    first, second = single_threaded_libraries(), single_threaded_libraries()
    with single_threaded_libraries():
        pass  # loads them all
    with threadpool_limits(2):
        before = counts()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert counts() == (1, {1})
        assert counts() == before
