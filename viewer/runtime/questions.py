"""Slow work that a step asks for, done beside the window. Answers are JSON, so they replay."""

import threading
from collections.abc import Container
from concurrent.futures import Future

from viewer.base import interrupts
from viewer.scene.controls import Work
from viewer.scene.simulation import PENDING, answer_now


class Workers:
    """A thread for each open question."""

    def __init__(self) -> None:
        self._jobs: dict[str, tuple[Future[str], threading.Event]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._jobs

    def answer(self, name: str, work: Work) -> str:
        """The answer if it is ready. What the work raised is raised here."""
        if name not in self._jobs:
            self._jobs[name] = job = Future[str](), threading.Event()
            # A daemon, so that closing the window never waits for it.
            threading.Thread(target=_work_out, args=(name, work, *job), daemon=True).start()
        return self._jobs.pop(name)[0].result() if self._jobs[name][0].done() else PENDING

    def keep_only(self, names: Container[str]) -> None:
        for name in [name for name in self._jobs if name not in names]:
            self._jobs.pop(name)[1].set()


def _work_out(name: str, work: Work, result: Future[str], abandoned: threading.Event) -> None:
    interrupts.stop_this_thread_on(abandoned)
    try:
        result.set_result(answer_now(name, work))
    except (Exception, KeyboardInterrupt) as error:
        result.set_exception(error)
