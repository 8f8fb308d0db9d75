"""The grid that the pointer snaps to. A place is a complex number: x + yj, in metres."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from viewer.scenes.editing.screen import Screen

REACH = 8.0  # points within which the pointer has hold of something

_LINE_SPACING, _STEP_SPACING = 14.0, 1.6  # the fewest points between grid lines, and between stops
_SNAP_ANGLE = math.radians(3)  # of each eighth of a turn


@dataclass(frozen=True, eq=False)
class Grid:
    """Rounds what the pointer does. With a `step` of 0 it leaves everything as it is."""

    step: float = 0.0
    reach: float = 0.0
    corners: ArrayLike = ()  # places that draw the pointer to them

    @classmethod
    def on(cls, screen: Screen, unit: float, corners: ArrayLike) -> "Grid":
        return cls(_spacing(_STEP_SPACING * screen.point, unit), REACH * screen.point, corners)

    def length(self, metres: float) -> float:
        return self.step * round(metres / self.step) if self.step else metres

    def shift(self, by: complex) -> complex:
        return complex(self.length(by.real), self.length(by.imag))

    def angle(self, radians: float) -> float:
        if not self.step:
            return radians
        eighth = math.pi / 4 * round(radians / (math.pi / 4))
        return (
            eighth
            if abs(radians - eighth) < _SNAP_ANGLE
            else math.radians(round(math.degrees(radians)))
        )

    def corner_near(self, place: complex) -> complex | None:
        corners = np.asarray(self.corners, complex)
        distances = np.abs(corners - place)
        is_near = distances.min(initial=math.inf) < self.reach
        return complex(corners[distances.argmin()]) if is_near else None

    def place(self, place: complex, *anchors: complex) -> complex:
        """A corner nearby, or else a stop of the grid, kept level or upright with an anchor."""
        if (corner := self.corner_near(place)) is not None:
            return corner
        stop = self.shift(place)
        xs = (each.real for each in anchors if abs(each.real - place.real) < self.reach)
        ys = (each.imag for each in anchors if abs(each.imag - place.imag) < self.reach)
        return complex(next(xs, stop.real), next(ys, stop.imag))

    def bearing(self, start: complex, end: complex) -> float:
        return self.angle(cmath.phase(end - start))


def line_spacing(screen: Screen, unit: float) -> float:
    """Metres between the lines that are drawn, where `unit` metres are the user's unit."""
    return _spacing(_LINE_SPACING * screen.point, unit)


def _spacing(least: float, unit: float) -> float:
    """The next of ..., 0.1, 0.5, 1, 5, 10, ... units."""
    least = max(least / unit, 0.01)
    decade = 10.0 ** math.floor(math.log10(least))
    return unit * decade * next(each for each in (1, 5, 10) if each * decade >= least)
