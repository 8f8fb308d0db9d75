"""Checks of a running scene's state. Each tick looks at one stretch of every array, in turn."""

import zlib
from array import array

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import KinetoscopeError
from viewer.scene.simulation import State

_STRETCH = 16_384  # numbers


class FiniteCheck:
    """Stops a scene that has blown up. An array that begins with NaNs uses them as gaps."""

    def __init__(self, state: State) -> None:
        self._has_gaps: dict[str, bool] = {}
        self.note_gaps(state)

    def note_gaps(self, state: State) -> None:
        """For a state that `start` or `adapt` has just made."""
        for name, values in state.items():
            if values.dtype.kind in "fc" and values.size and not self._has_gaps.get(name):
                # Its extremes tell, and need no copy of a large array.
                self._has_gaps[name] = not np.isfinite([values.min(), values.max()]).all()

    def check(self, state: State, tick: int) -> None:
        for name, values in state.items():
            if values.dtype.kind not in "fc":
                continue
            if name not in self._has_gaps:
                self.note_gaps({name: values})
            elif not (self._has_gaps[name] or np.isfinite(_stretch(values.ravel("K"), tick)).all()):
                raise KinetoscopeError(f"{name!r} is no longer finite.")


class ReplayCheck:
    """Notices a scene that does not repeat itself, by a checksum of its state at each tick."""

    def __init__(self, start: int) -> None:
        self._first = start + 1  # the tick of the first checksum
        self._checksums = array("L")

    def agrees(self, state: State, tick: int) -> bool:
        """Whether this is the state that the tick had before. A new tick's is noted."""
        checksum, index = 0, tick - self._first
        for values in state.values():
            in_order = values.reshape(-1) if values.flags.c_contiguous else values.flat
            checksum = zlib.crc32(_stretch(in_order, tick).tobytes(), checksum)
        if index == len(self._checksums):
            self._checksums.append(checksum)
        return not 0 <= index < len(self._checksums) or self._checksums[index] == checksum

    def forget_after(self, tick: int) -> None:
        del self._checksums[max(0, tick + 1 - self._first) :]


def _stretch(values: "Array | np.flatiter[Array]", tick: int) -> Array:
    first = tick % (len(values) // _STRETCH + 1) * _STRETCH
    return values[first : first + _STRETCH]
