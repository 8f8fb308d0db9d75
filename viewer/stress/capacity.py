"""The search for the largest count whose frames fit a budget: a climb, and then bisection.

`stress` and the window's F5 share it, and each times the frames in its own way.
"""

import math

from viewer.scene.settings import Declaration

_GROWTH = 4  # from one try to the next, on the climb
_PRECISION = 1.06  # the search ends when the counts that hold and fail are this close
_SLOWEST_PASSED = 6  # budgets, for a count that the climb goes on from
_RISING = 1.5  # from one slow count to the next, which shows that no quicker method is coming


class CapacitySearch:
    """Time `count`, give that to `record`, and go on until it `is_over`.

    With `may_recover`, the climb goes on past a slow count, as a scene that chooses its own method
    of drawing may change to a quicker one.
    """

    def __init__(
        self, setting: Declaration, first: int, budget: float, *, may_recover: bool = False
    ) -> None:
        self.lowest = max(1, math.ceil(setting.low or 1))
        self.highest = int(setting.high or 10**9)
        self.budget = budget
        self.times: dict[int, float] = {}  # of a frame, in the budget's unit, by count
        self.count = max(self.lowest, min(first, self.highest))
        self.is_over = False
        self._may_recover, self._is_climbing = may_recover, True

    @property
    def capacity(self) -> int:
        """The most that has held so far, or 0."""
        return max((count for count, time in self.times.items() if time <= self.budget), default=0)

    @property
    def first_failure(self) -> int | None:
        """The next count above the capacity that has been tried."""
        capacity = self.capacity
        return min((count for count in self.times if count > capacity), default=None)

    def record(self, time: float) -> None:
        """A count that the scene or the memory refuses takes an infinite time."""
        previous = next(reversed(self.times.values()), 0.0)
        self.times[self.count] = time
        if time > self.budget:
            is_rising = time / _RISING > previous > self.budget
            may_pass = self._may_recover and time < _SLOWEST_PASSED * self.budget
            self._is_climbing &= may_pass and not is_rising
        self._is_climbing &= self.count < self.highest

        held, failed = self.capacity, self.first_failure
        if self._is_climbing:
            self.count = min(self.count * _GROWTH, self.highest)
        elif failed and not held:
            self.count = max(failed // _GROWTH**2, self.lowest)
        elif failed and failed > _PRECISION * held:
            self.count = int(float(f"{math.sqrt(held * failed):.3g}"))
        self.is_over = self.count in self.times
