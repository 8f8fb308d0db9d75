"""What is in sight. A place is a complex number: x + yj, in world units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.draw.picture import Rectangle

_FULL_SIZE = (1000.0, 640.0)  # points; on a smaller screen the cards shrink


def xy(places: ArrayLike) -> Array:
    """Places as (..., 2) points."""
    return np.stack([np.real(places), np.imag(places)], axis=-1)


@dataclass(frozen=True)
class Screen:
    visible: Rectangle
    point: float  # world units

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
        return min(1, size.real / _FULL_SIZE[0], size.imag / _FULL_SIZE[1])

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
