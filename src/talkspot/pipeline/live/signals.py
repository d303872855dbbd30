"""Ending a live run on a signal without losing its result, which cannot be made again."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def stop_cleanly() -> None:
    """From now on the first request to end is a KeyboardInterrupt, and any more are ignored."""

    def stop(*_: object) -> None:
        for number in _ENDINGS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in _ENDINGS:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # as `nohup` leaves it
            signal.signal(number, stop)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back requests to end until the block is over."""
    held: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: handler for number in _ENDINGS if is_main and (handler := signal.getsignal(number)) is not None}
    for number in handlers:
        signal.signal(number, lambda number, _: held.append(number))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in held:
            signal.raise_signal(number)
