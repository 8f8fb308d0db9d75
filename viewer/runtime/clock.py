"""Turning seconds of real time into whole ticks, evenly spaced among a display's frames."""

import math
from collections import deque

_LONGEST_FRAME = 0.25  # seconds; time lost beyond this is not made up
_AVERAGED = 60  # frames
_JITTER = 0.45  # of a frame; one that is further from the average has missed a refresh
_IN_STEP = 0.02  # how far a display may be from a multiple of the tick rate, as 119.88 Hz is


class Clock:
    """A display shows frames at equal intervals, though the times that we measure jitter.

    So ticks follow the average frame. What that leaves over stays owed, which keeps the speed
    exact in the long run.
    """

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=_AVERAGED)  # seconds
        self._held_back = 0.0  # seconds that have passed, and that the average has yet to count
        self._owed = 0.0  # ticks
        self._waited = 0  # frames since the last tick

    def ticks_due(self, seconds: float, ticks_a_second: float, *, even: bool = True) -> int:
        """How many ticks a frame that lasted `seconds` should run."""
        seconds = min(seconds, _LONGEST_FRAME)
        passed = (self._steadied(seconds) if even else seconds) * ticks_a_second
        self._owed, self._waited = self._owed + passed, self._waited + 1
        due = max(0, math.floor(self._owed + 1e-9))
        if even and passed > 0 and (beat := round(1 / passed)):
            # Where a tick lasts a whole number of frames, count those: no tick is then a near miss.
            is_in_step = abs(beat * passed - 1) < _IN_STEP + _JITTER / max(len(self._recent), 2)
            if is_in_step and abs(self._owed - self._waited / beat) < 0.9:
                due = int(self._waited >= beat)
        self._owed, self._waited = self._owed - due, 0 if due else self._waited
        return due

    def _steadied(self, seconds: float) -> float:
        recent = self._recent
        if recent and abs(seconds * len(recent) - sum(recent)) > _JITTER * sum(recent):
            recent.clear()
        recent.append(seconds)
        steadied = sum(recent) / len(recent) + self._held_back / _AVERAGED
        self._held_back += seconds - steadied
        return steadied
