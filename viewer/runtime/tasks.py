"""Slow work that a step asks for, done in the background while the scene plays on."""

from collections.abc import Container

from viewer.base import background
from viewer.scene.controls import Work
from viewer.scene.simulation import PENDING, answer_now


class Tasks:
    """A task for each open question, by its name."""

    def __init__(self) -> None:
        self._tasks: dict[str, background.Task[str]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._tasks

    def answer(self, name: str, work: Work) -> str:
        """The answer if it is ready. What the work raised is raised here."""
        if name not in self._tasks:
            self._tasks[name] = background.start(lambda: answer_now(name, work))
        return self._tasks.pop(name).result() if self._tasks[name].done else PENDING

    def keep_only(self, names: Container[str]) -> None:
        for name in [name for name in self._tasks if name not in names]:
            self._tasks.pop(name).cancel()
