"""The ways that a window's process is ended from outside, with time to finish a film first."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

_SIGNALS = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]


@contextmanager
def signals_held() -> Iterator[list[int]]:
    """A signal that would end the process goes on the list, and takes effect after the block."""
    caught: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [each for each in _SIGNALS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda number, _: caught.append(number))
    try:
        yield caught
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def before_losing_the_display(tidy: Callable[[], object]) -> Iterator[None]:
    """Xlib ends the process when its server goes, from C, where no `finally` can run."""

    def on_io_error(display: int) -> int:
        with suppress(Exception):
            tidy()
            print("Error: The connection to the display was lost.", file=sys.stderr, flush=True)
        os._exit(1)

    with ExitStack() as undo:
        with suppress(OSError):  # there is no X on this system
            install = ctypes.CDLL("libX11.so.6").XSetIOErrorHandler
            install.argtypes, install.restype = [ctypes.c_void_p], ctypes.c_void_p
            handler = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(on_io_error)
            undo.callback(install, install(handler))
        yield
