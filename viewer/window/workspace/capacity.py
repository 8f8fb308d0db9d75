"""F5: the search for capacity, timed by the frames that the user is watching."""

import math
from statistics import median
from typing import Any

from viewer.base.errors import InputError, KinetoscopeError
from viewer.stress.capacity import CapacitySearch
from viewer.stress.machine import Load
from viewer.window.workspace.tile import Tile

RATE = 60  # frames a second
BUDGET = 1 / RATE

_FIRST_SHARE = 1 / 16  # of the present count, where the climb begins
_WARM_UP_FRAMES = 2  # after a change, which size buffers and are not counted
_FAR_FRAMES, _NEAR_FRAMES = 7, 21  # timed for a count that is far from the budget, and for one near
_LONGEST_TRY = 1.0  # seconds of frames, after which three will do


class LiveSearch:
    """Takes the time of each new frame of one tile, and gives the tile its next count."""

    def __init__(self, tile: Tile) -> None:
        if (declared := tile.source.offered_count) is None:
            raise InputError(f"{tile.scene.name} has no count to raise. Press 3 for the snow.")
        self.tile, self._name, self.noun = tile, declared.name, declared.name.replace("_", " ")
        present: Any = tile.in_use(declared.name) or 1
        first = int(present * _FIRST_SHARE)
        self.counts = CapacitySearch(declared, first, BUDGET, may_recover=True)
        self.samples: list[float] = []  # of the count being tried
        self.methods: dict[int, str] = {}  # by which each count was drawn
        self.is_over = False
        self.warnings: list[str] = []  # of what may have lowered the answer
        self._before = getattr(tile.scene.settings, declared.name)
        self._load = Load()
        self._try()

    @property
    def count(self) -> int:
        """That being tried, or settled on."""
        return self.counts.capacity if self.is_over else self.counts.count

    @property
    def is_at_ceiling(self) -> bool:
        """Whether it is the scene or the memory that allows no more, and not the speed."""
        failed = self.counts.first_failure
        return failed is None or math.isinf(self.counts.times[failed])

    def add_frame(self, seconds: float) -> None:
        """The time that a new frame of the tile took to step, compose, upload and draw."""
        if self.is_over or self.tile.jobs:
            return
        self._frames += 1
        if self._frames > _WARM_UP_FRAMES:
            self.samples.append(seconds)
            is_near = BUDGET / 1.5 < median(self.samples) < BUDGET * 1.5
            is_long = len(self.samples) >= 3 and sum(self.samples) > _LONGEST_TRY
            if is_long or len(self.samples) >= (_NEAR_FRAMES if is_near else _FAR_FRAMES):
                self._record(median(self.samples))

    def abandon(self) -> None:
        """Put the count back as it was."""
        if not self.is_over:
            self.is_over = True
            self._set(self._before)

    def _record(self, seconds: float) -> None:
        self.methods[self.count] = self.tile.method
        self.counts.record(seconds)
        if self.counts.is_over:
            self.is_over, self.warnings = True, self._load.warnings()
            self._set(self.counts.capacity or self._before)
        else:
            self._try()

    def _try(self) -> None:
        self.samples, self._frames = [], 0
        self._set(self.counts.count)

    def _set(self, count: object) -> None:
        def refused(error: BaseException) -> None:
            if self.is_over or not isinstance(error, KinetoscopeError | ValueError | MemoryError):
                raise error
            self._record(math.inf)

        tile, change = self.tile, {self._name: count}
        tile.jobs.add("Changing the count", lambda: tile.playback.change(change), failed=refused)
