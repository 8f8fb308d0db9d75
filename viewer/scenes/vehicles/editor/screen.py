"""What is in sight, and the grid that suits it. A place is a complex number: x + yj, in metres."""

import cmath
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.draw.picture import Rectangle

REACH = 8.0  # points within which the pointer has hold of something

_ROOMY = (1000.0, 640.0)  # points; on a smaller screen the cards shrink
_LINE_SPACING, _STEP_SPACING = 14.0, 1.6  # the fewest points between grid lines, and between stops
_PULL = math.radians(3)  # of each eighth of a turn


def xy(places: ArrayLike) -> Array:
    """Places as (..., 2) points."""
    return np.stack([np.real(places), np.imag(places)], axis=-1)


@dataclass(frozen=True)
class Screen:
    visible: Rectangle
    point: float  # metres

    @classmethod
    def showing(cls, view: Rectangle) -> "Screen":
        """A window of the usual size, for when there is none to ask."""
        left, bottom, right, top = view
        point, x, y = max((right - left) / 1280, (top - bottom) / 720), left + right, bottom + top
        across, up = 640 * point, 360 * point
        return cls((x / 2 - across, y / 2 - up, x / 2 + across, y / 2 + up), point)

    @property
    def centre(self) -> complex:
        left, bottom, right, top = self.visible
        return complex(left + right, bottom + top) / 2

    @property
    def span(self) -> complex:
        return complex(*self.visible[2:]) - complex(*self.visible[:2])

    @property
    def shrink(self) -> float:
        """Points to a unit of the cards."""
        size = self.span / self.point
        return min(1, size.real / _ROOMY[0], size.imag / _ROOMY[1])

    @property
    def size(self) -> complex:
        """In units of the cards."""
        return self.to_cards(complex(*self.visible[2:]))

    def to_cards(self, place: complex) -> complex:
        return (place - complex(*self.visible[:2])) / (self.point * self.shrink)

    def from_cards(self, spot: Any) -> Any:
        return complex(*self.visible[:2]) + spot * self.point * self.shrink

    def shows(self, place: complex) -> bool:
        left, bottom, right, top = self.visible
        return left < place.real < right and bottom < place.imag < top

    def middle_of(self, start: complex, end: complex, least: float) -> complex | None:
        """The middle of as much of a line as is in sight, if that is `least` points long."""
        first, last, along = 0.0, 1.0, end - start
        for at, pace, low, high in (
            (start.real, along.real, *self.visible[::2]),
            (start.imag, along.imag, *self.visible[1::2]),
        ):
            enters, leaves = sorted((edge - at) / (pace or 1e-300) for edge in (low, high))
            first, last = max(first, enters), min(last, leaves)
        is_long = (last - first) * abs(along) >= least * self.point
        return start + along * (first + last) / 2 if is_long else None


@dataclass(frozen=True, eq=False)
class Grid:
    """Rounds what the hand does. With a `step` of 0 it leaves everything as it is."""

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
            eighth if abs(radians - eighth) < _PULL else math.radians(round(math.degrees(radians)))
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
    decade = 10.0 ** math.floor(math.log10(least := max(least / unit, 0.01)))
    return unit * decade * next(each for each in (1, 5, 10) if each * decade >= least)
