"""Ctrl+C for the command, taken only where it is safe.

Python raises KeyboardInterrupt wherever it happens to be. In a callback of llvmlite or PyAV that is
swallowed, or crashes the process; in `exec`, which builds every dataclass, it spoils the exit
status of `python -m`. So the command ends at once if it has nothing to tidy, and otherwise runs on
to the next `check`. A program that imports this package keeps Python's own handling.
"""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import NoReturn

_DEBOUNCE_SECONDS = 1.0  # seconds within which presses count as one

_depth = 0  # of `deferred` blocks
_asked_at: float | None = None
_raised = False
_this_thread = threading.local()


def take_over(end_at_once: Callable[[], NoReturn]) -> None:
    """Handle Ctrl+C, and a request to terminate, for the rest of this process."""

    def handle(*_: object) -> None:
        global _asked_at
        if _asked_at is not None and time.monotonic() - _asked_at < _DEBOUNCE_SECONDS:
            return
        if not _depth:
            end_at_once()
        if _asked_at is not None:  # the user will not wait for a compile or a slow frame
            raise KeyboardInterrupt
        _asked_at = time.monotonic()

    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # as a shell sets it for a background job
            signal.signal(number, handle)


@contextmanager
def deferred() -> Iterator[None]:
    """A block that has something to tidy or keep. Its loops must call `check`."""
    global _depth
    _depth += 1
    try:
        yield
    finally:
        _depth -= 1
        if not _depth:
            check()


def stop_this_thread_on(signal_to_stop: threading.Event) -> None:
    """Make `check` in this thread answer to an event, and leave Ctrl+C to the main thread."""
    _this_thread.signal_to_stop = signal_to_stop


def check() -> None:
    """Raise CancelledError in a cancelled task, or elsewhere a KeyboardInterrupt that is waiting.

    That is raised once, so tidying can write files.
    """
    global _raised
    if signal_to_stop := getattr(_this_thread, "signal_to_stop", None):
        if signal_to_stop.is_set():
            raise CancelledError
    elif _asked_at is not None and not _raised:
        _raised = True
        raise KeyboardInterrupt
