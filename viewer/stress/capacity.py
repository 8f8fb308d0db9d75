"""Finding the largest count whose frames are short enough."""

import math
import time
from collections.abc import Callable

_GROWTH = 4  # from one try to the next, until a count fails
_PRECISION = 1.06  # the search ends when the counts that hold and fail are this close


def find_capacity(
    holds: Callable[[int], bool], *, first: int, lowest: int, highest: int, seconds: float
) -> int:
    """The largest count tried for which `holds` is true, or 0. No try starts after `seconds`."""
    deadline = time.perf_counter() + seconds
    held, failed = 0, None
    count = max(lowest, min(first, highest))
    while time.perf_counter() < deadline:
        if holds(count):
            held = count
        else:
            failed = count
        if failed is None:
            count = min(max(count * _GROWTH, 1), highest)
        elif not held:
            count = max(count // _GROWTH**2, lowest)
        elif failed > _PRECISION * held:
            count = int(float(f"{math.sqrt(held * failed):.3g}"))
        if count in (held, failed):
            break
    return held
