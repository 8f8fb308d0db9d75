"""Signs that a path with no column of gears was driven in reverse.

One that changes gear doubles back, and is refused for that. One that is all in reverse looks like
any other, and would be swept with the rig facing the wrong way.
"""

import math
from collections.abc import Sequence

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import quoted
from viewer.vehicles.formats.path_words import AXES, gear_of, gear_of_flag, words_of
from viewer.vehicles.model.verdicts import Doubt

_HEADINGS = {"yaw", "heading", "hdg", "theta", "psi", "orientation"}
_SPEEDS = {"v", "speed", "vel", "velocity"}
_SELECTORS = {"mode", "state", "status", "shift", "shifter", "selector", "motion"}
_BACKWARD, _FORWARD = {"rev", "back", "backing"}, {"forward", "forwards", "fwd"}
_SIGNS = _HEADINGS | _SPEEDS | _SELECTORS | _BACKWARD | _FORWARD
_OTHER_QUANTITIES = {"z", "rate", "error", "err", "wheel", "steer", "steering", "hitch", "lateral"}
_MOST_ROWS = 500  # that are looked at
_PLAIN = 0.7  # a mean cosine, which allows for a front axle's path at full lock


def may_show_reversing(name: str) -> bool:
    words = set(words_of(name))
    return bool(words & _SIGNS) and words.isdisjoint(_OTHER_QUANTITIES.union(*AXES))


def doubts_of_reversing(name: str, cells: Sequence[str], points: Array) -> tuple[Doubt, ...]:
    """From one column, which has a cell for each of the (n, 2) points."""
    step = len(cells) // _MOST_ROWS + 1
    if not _shows_reversing(set(words_of(name)), cells[::step], points[::step]):
        return ()
    sign = f"The column {quoted(name)} suggests reversing, but the path was driven forward."
    return (Doubt(f"{sign} Add a direction column that says forward or reverse."),)


def _shows_reversing(words: set[str], cells: Sequence[str], points: Array) -> bool:
    numbers = np.array(list(map(_number_in, cells)))
    if words & _HEADINGS:
        return _faces_backward(numbers, points, is_degrees=bool(words & {"deg", "degrees"}))
    if words & _SPEEDS:
        return bool(np.nansum(numbers) < 0)
    if words & _SELECTORS:
        return -1 in map(gear_of, cells)
    # To "is it forward?", the answer no is the one that means reverse.
    return set(map(gear_of_flag, filter(None, cells))) == ({-1} if words & _BACKWARD else {1})


def _faces_backward(angles: Array, points: Array, *, is_degrees: bool) -> bool:
    """Whether headings lie against the travel, taken from +x or from north, whichever fits best."""
    if is_degrees or (np.abs(angles) > 4 * np.pi).any():
        angles = np.radians(angles)
    steps, facings = np.diff(points @ (1, 1j)), np.exp(1j * np.nan_to_num(angles[:-1]))
    steps = steps * np.isfinite(angles[:-1])
    alongs = [(steps * each.conj()).real.sum() for each in (facings, 1j * facings.conj())]
    return bool(-min(alongs) > max(*alongs, _PLAIN * np.abs(steps).sum()))


def _number_in(cell: str) -> float:
    """A spreadsheet may write −1.5 as (1.5), or as 1.5-."""
    cell = cell.strip().replace(",", ".").replace("−", "-")
    digits = cell.strip("()-")
    try:
        number = float(digits) * (1 if digits == cell else -1)
    except ValueError:
        return math.nan
    return number if abs(number) < 1e9 else math.nan
