"""Finding, while the user watches, the largest count at which a scene keeps up with a display."""

import math
from collections.abc import Generator
from statistics import median
from typing import Any

from viewer.base.errors import InputError, KinetoscopeError
from viewer.window.workspace.tile import Tile

RATE = 60  # frames a second
BUDGET = 1 / RATE

# Budgets. The climb goes on past a slow count, as a scene may yet change to a quicker method.
_RISING, _HOPELESS = 2, 6
_RUN_UP = 8  # the climb begins at the present count over this
_PRECISION = 1.06  # the search ends when the counts that hold and fail are this close
_SETTLING = 2  # frames after a change, which size buffers and are not counted
_CLIMBING, _DECIDING = 7, 21  # frames for a count that is far from the budget, and for one near it
_ENOUGH = 1.0  # seconds of frames, after which three will do


def counts_to_try(first: int, lowest: int, highest: int) -> Generator[int, float, None]:
    """Send each count's seconds a frame. They double, then close in on the last that held."""
    seconds: dict[int, float] = {}
    count = first
    while count not in seconds:
        seconds[count] = taken = yield count
        is_rising = taken / 1.5 > seconds.get(count // 2, math.inf) > BUDGET
        if taken < (_RISING if is_rising else _HOPELESS) * BUDGET:
            count = min(2 * count, highest)
    while True:
        held = max((each for each in seconds if seconds[each] <= BUDGET), default=0)
        failed = min((each for each in seconds if each > held), default=held)
        count = (
            round(float(f"{math.sqrt(held * failed):.3g}")) if held else max(failed // 4, lowest)
        )
        if count in seconds or failed <= _PRECISION * held:
            return
        seconds[count] = yield count


class CapacitySearch:
    """Takes the time of each new frame of one tile, and gives the tile its next count."""

    def __init__(self, tile: Tile) -> None:
        if (declared := tile.source.offered_count) is None:
            raise InputError(f"{tile.scene.name} has no count to raise. Press 3 for the snow.")
        self.tile, self._declared = tile, declared
        self.noun = declared.name.replace("_", " ")
        self.seconds: dict[int, float] = {}  # a frame, at each count that has been tried
        self.count = 0  # being tried, or settled on
        self.samples: list[float] = []  # of the count being tried
        self.is_over = False
        self._before = getattr(tile.scene.settings, declared.name)
        self._counts: Generator[int, float, None] | None = None
        self._frames = 0

    @property
    def answer(self) -> int:
        """The most that has held so far, or 0."""
        return max((count for count, each in self.seconds.items() if each <= BUDGET), default=0)

    @property
    def is_at_ceiling(self) -> bool:
        """Whether it is the scene or the memory that allows no more, and not the speed."""
        more = [each for count, each in self.seconds.items() if count > self.answer]
        return all(map(math.isinf, more))

    def add_frame(self, seconds: float) -> None:
        """The time that a new frame of the tile took to step, compose, upload and draw."""
        if self.is_over or self.tile.jobs:
            return
        if self._counts is None:
            declared = self._declared
            lowest, highest = max(1, math.ceil(declared.low or 1)), int(declared.high or 10**9)
            present: Any = self.tile.in_use(declared.name) or 1
            first = max(lowest, int(present) // _RUN_UP)
            self._counts = counts_to_try(first, lowest, highest)
            self._try(next(self._counts))
            return
        self._frames += 1
        if self._frames > _SETTLING:
            self.samples.append(seconds)
            is_near = BUDGET / 1.5 < median(self.samples) < BUDGET * 1.5
            is_long = len(self.samples) >= 3 and sum(self.samples) > _ENOUGH
            if is_long or len(self.samples) >= (_DECIDING if is_near else _CLIMBING):
                self._conclude(median(self.samples))

    def abandon(self) -> None:
        """Put the count back as it was."""
        if not self.is_over:
            self.is_over = True
            self._set(self._before)

    def _conclude(self, seconds: float) -> None:
        assert self._counts
        self.seconds[self.count] = seconds
        try:
            self._try(self._counts.send(seconds))
        except StopIteration:
            self.is_over, self.count = True, self.answer
            self._set(self.answer or self._before)

    def _try(self, count: int) -> None:
        self.count, self.samples, self._frames = count, [], 0
        self._set(count)

    def _set(self, count: object) -> None:
        def refused(error: BaseException) -> None:
            if self.is_over or not isinstance(error, KinetoscopeError | ValueError | MemoryError):
                raise error
            self._conclude(math.inf)

        tile, change = self.tile, {self._declared.name: count}
        tile.jobs.add("Changing the count", lambda: tile.playback.change(change), failed=refused)
