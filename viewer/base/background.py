"""The one way to do work in the background, and to cancel it.

`start` gives work a thread of its own, and a `Worker` does its work in order on one thread. Either
way the caller gets a `Task`.
"""

import contextvars
import ctypes
import math
import os
import queue
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from viewer.base import interrupts

ResultT = TypeVar("ResultT")

_running: "set[Task[Any]]" = set()


class Task(Generic[ResultT]):
    """Work that is waiting, running or done."""

    def __init__(self, work: Callable[[], ResultT]) -> None:
        self._work: Callable[[], ResultT] | None = work
        self._outcome: Future[ResultT] = Future()
        self._cancelled = threading.Event()
        self._thread: int | None = None  # while it can be stopped by force
        self._lock = threading.Lock()

    @property
    def done(self) -> bool:
        return self._outcome.done()

    def wait(self, seconds: float = math.inf) -> bool:
        """Whether it is done, after waiting that long at most."""
        return bool(wait([self._outcome], None if seconds == math.inf else max(0, seconds)).done)

    def result(self) -> ResultT:
        """Wait for it. What the work raised is raised here."""
        return self._outcome.result()

    def error(self) -> BaseException | None:
        """Wait for it, and return what the work raised."""
        return self._outcome.exception()

    def cancel(self, *, force: bool = False) -> None:
        """Make the work raise CancelledError, at its start or at its next `interrupts.check()`.

        With `force` it raises at its next line of Python, which is for code that is not ours and
        never checks. Whatever that code was changing must then be thrown away.
        """
        self._cancelled.set()
        with self._lock:
            if force and self._thread is not None:
                _raise_in(self._thread, CancelledError)
                self._thread = None

    def run(self) -> None:
        """Do the work, on the worker's thread."""
        work, self._work = self._work, None  # it may hold a scene's arrays
        assert work
        interrupts.stop_this_thread_on(self._cancelled)
        _running.add(self)
        try:
            try:
                self._thread = threading.get_ident()
                interrupts.check()
                result = work()
            finally:
                with self._lock:
                    was_forced, self._thread = self._thread is None, None
                # A late exception must not hit the next task, and any call lets it in. Withdrawing
                # it would leave Python 3.11 spinning for good under a profiler or a debugger.
                if was_forced:
                    interrupts.check()
        except BaseException as error:  # a scene may even call sys.exit
            _running.discard(self)
            self._outcome.set_exception(error)
        else:
            _running.discard(self)
            self._outcome.set_result(result)


class Worker:
    """Does its work in order, and always on the same thread, which ends when it is dropped."""

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Task[Any] | None] = queue.SimpleQueue()
        # With its maker's context, such as NumPy's way of reporting an overflow. A daemon, so that
        # a program never waits for work that nobody wants.
        serve, arguments = contextvars.copy_context().run, (_serve, self._queue)
        threading.Thread(target=serve, args=arguments, name="kinetoscope", daemon=True).start()
        weakref.finalize(self, self._queue.put, None).atexit = False

    def submit(self, work: Callable[[], ResultT]) -> Task[ResultT]:
        task = Task(work)
        self._queue.put(task)
        return task


def start(work: Callable[[], ResultT]) -> Task[ResultT]:
    return Worker().submit(work)


def _serve(tasks: "queue.SimpleQueue[Task[Any] | None]") -> None:
    while task := tasks.get():
        task.run()
        del task  # and its result, while this thread waits


def _raise_in(thread: int, kind: type[BaseException]) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(kind))


@contextmanager
def short_switch_interval() -> Iterator[None]:
    """A frame gives up the interpreter's lock hundreds of times. Each time, a worker that is busy
    in Python would keep it for 5 ms.
    """
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 10)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def end_process(status: int) -> None:
    """`sys.exit`, which neither waits for a task nor takes the interpreter apart under it."""
    deadline = time.monotonic() + 0.2
    while _running and time.monotonic() < deadline:
        time.sleep(0.01)
    if _running:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)
    sys.exit(status)
