"""The line of work that one scene has been given, and what the window does as each part ends."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

from viewer.base.background import Task, Worker
from viewer.base.kernels import is_compiling

STEPPING, DRAWING, SAVING = "Stepping", "Drawing", "Saving"

_STUCK_AFTER_SECONDS = 2.0


def _raise(error: BaseException) -> None:
    raise error


@dataclass
class _Job:
    doing: str
    task: Task[Any]
    then: Callable[[Any], object]
    failed: Callable[[BaseException], object]
    since: float = field(default_factory=time.monotonic)


class JobQueue:
    """A scene's code runs only here, on one thread, so the window never has to wait for it."""

    def __init__(self) -> None:
        self._worker = Worker()
        self._line: deque[_Job] = deque()

    def __bool__(self) -> bool:
        return bool(self._line)

    def __contains__(self, doing: str) -> bool:
        return any(job.doing == doing for job in self._line)

    @property
    def are_running(self) -> bool:
        return bool(self._line) and not self._line[-1].task.done

    @property
    def current(self) -> tuple[str, float]:
        """What is being done, and for how many seconds it has been awaited."""
        line = self._line
        return (line[0].doing, time.monotonic() - line[0].since) if line else ("", 0.0)

    def add(
        self,
        doing: str,
        work: Callable[[], object],
        then: Callable[[Any], object] = lambda result: None,
        failed: Callable[[BaseException], object] = _raise,
    ) -> None:
        """`collect` will call `then` with the result, or `failed` with what was raised."""
        self._line.append(_Job(doing, self._worker.submit(work), then, failed))

    def collect(self, timeout: float = 0.0) -> None:
        """Act on the jobs that have ended, or that end within `timeout` seconds."""
        deadline = time.monotonic() + timeout
        while self._line and self._line[0].task.wait(deadline - time.monotonic()):
            job = self._line.popleft()
            if self._line:
                self._line[0].since = time.monotonic()
            error = job.task.error()
            if error is None:
                job.then(job.task.result())
            elif not isinstance(error, CancelledError):
                job.failed(error)

    def wait(self) -> None:
        """Until no job is running, and without acting on any."""
        if self._line:
            self._line[-1].task.wait()

    def cancel_if_stuck(self) -> None:
        """For a caller that is about to throw away the state that the job is working on."""
        doing, seconds = self.current
        is_stuck = (
            doing in (STEPPING, DRAWING) and seconds > _STUCK_AFTER_SECONDS and not is_compiling()
        )
        if is_stuck:
            self._line[0].task.cancel(force=True)
