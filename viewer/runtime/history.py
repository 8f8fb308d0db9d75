"""Checkpoints to rewind to, for every scene in a window, within one budget of memory."""

import bisect
import threading
import weakref
from collections import deque

from viewer.base.memory import free_memory
from viewer.scene.simulation import Checkpoint, Input, Simulation

BUDGET = 256_000_000  # bytes
INPUT_SIZE = 400  # bytes that Python holds for one recorded input, rounded up

_MOST_CHECKPOINTS = 120  # of one scene
_SHORTEST_SPACING = 20  # ticks
_COPY_RATE = 200_000  # bytes a tick: large states are copied less often, to keep frames even


class Archive:
    """The budget that histories share. Each may belong to another thread."""

    def __init__(self, budget: int = BUDGET) -> None:
        self.budget = budget
        self.lock = threading.RLock()  # over every list of checkpoints
        self._histories: weakref.WeakSet[History] = weakref.WeakSet()

    def add(self, history: "History") -> None:
        with self.lock:
            self._histories.add(history)

    @property
    def histories(self) -> list["History"]:
        with self.lock:
            return list(self._histories)

    @property
    def input_bytes(self) -> int:
        return INPUT_SIZE * sum(
            len(each.simulation.log) + len(each.future) for each in self.histories
        )

    @property
    def size(self) -> int:
        """Bytes in use."""
        return self.input_bytes + sum(history.size for history in self.histories)

    def could_hold(self, size: int) -> bool:
        """Whether `size` more bytes would fit once all that can be dropped has been."""
        pinned = sum(history.origin.size for history in self.histories if history.origin)
        return self.input_bytes + pinned + size <= self.budget

    def make_room(self, size: int) -> None:
        """Thin the largest histories until `size` more bytes fit, or nothing is left to drop."""
        with self.lock:
            while self.size + size > self.budget:
                thinnable = [history for history in self.histories if history.checkpoints]
                if not thinnable:
                    return
                max(thinnable, key=lambda history: history.size).thin()


class History:
    """One run's checkpoints: close together near the present, and further apart away from it."""

    def __init__(self, archive: Archive, simulation: Simulation) -> None:
        self.simulation = simulation
        self.future: deque[Input] = deque()  # recorded, and still ahead of the present
        self.origin: Checkpoint | None = None  # where a run begins that `start` cannot make again
        self.checkpoints: list[Checkpoint] = []  # in order of tick
        self.size = 0  # bytes
        self._archive = archive
        self._present = 0
        archive.add(self)

    def pin(self) -> None:
        """Make the present the run's beginning."""
        self.origin = self._copy()
        self.size += self.origin.size if self.origin else 0

    def offer(self) -> None:
        """Keep the present if the checkpoint before it is far enough back."""
        self._present = self.simulation.scene.tick
        previous = self.latest_at(self._present)
        spacing = max(_SHORTEST_SPACING, self.simulation.size // _COPY_RATE)
        if self._present - (previous.tick if previous else 0) < spacing:
            return
        if checkpoint := self._copy():
            with self._archive.lock:
                if len(self.checkpoints) >= _MOST_CHECKPOINTS:
                    self.thin()
                bisect.insort(self.checkpoints, checkpoint, key=lambda each: each.tick)
                self.size += checkpoint.size

    def latest_at(self, tick: int) -> Checkpoint | None:
        with self._archive.lock:
            earlier = (each for each in reversed(self.checkpoints) if each.tick <= tick)
            return next(earlier, self.origin)

    def forget_after(self, tick: int) -> None:
        with self._archive.lock:
            while self.checkpoints and self.checkpoints[-1].tick > tick:
                self.size -= self.checkpoints.pop().size

    def thin(self) -> None:
        """Drop the checkpoint that leaves the least gap for its distance from the present."""
        ticks = [0, *(each.tick for each in self.checkpoints)]
        ticks.append(max(ticks[-1], self._present))

        def loss(index: int) -> float:
            return (ticks[index + 2] - ticks[index]) / (abs(ticks[index + 1] - self._present) + 1)

        self.size -= self.checkpoints.pop(min(range(len(self.checkpoints)), key=loss)).size

    def _copy(self) -> Checkpoint | None:
        size = self.simulation.size
        if not self._archive.could_hold(size):
            return None
        self._archive.make_room(size)
        if size > _COPY_RATE * _SHORTEST_SPACING and 3 * size > free_memory():
            return None  # the running scene comes first, and a rewind needs one more copy
        return self.simulation.checkpoint()
