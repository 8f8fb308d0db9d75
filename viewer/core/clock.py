"""Turning seconds of real time into whole ticks."""

import math

_LONGEST_FRAME = 0.25  # seconds; time lost beyond this is not made up
_JITTER = 0.2  # of a tick


class Clock:
    def __init__(self) -> None:
        self._owed = 0.0  # ticks

    def ticks_due(self, seconds: float, ticks_a_second: float) -> int:
        """How many ticks a frame that lasted `seconds` should run.

        A frame of about one tick runs exactly one, so that jitter never shows as none and then
        two. The difference stays owed, which keeps the speed exact in the long run.
        """
        passed = min(seconds, _LONGEST_FRAME) * ticks_a_second
        self._owed += passed
        snaps = abs(passed - 1) < _JITTER and abs(self._owed - 1) < 1
        due = 1 if snaps else max(0, math.floor(self._owed + 1e-9))
        self._owed -= due
        return due
