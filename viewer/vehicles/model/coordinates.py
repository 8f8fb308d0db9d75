"""A file's own coordinates, and the metres on flat ground that they stand for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.units import UNITS

if TYPE_CHECKING:
    import pyproj

DEGREES = "degrees"


@dataclass(frozen=True, eq=False)
class Coordinates:
    """A grid that is only scaled, or a map that has to be projected to give true metres."""

    unit: str = "m"
    metres: float = 1.0  # in that unit, on a grid
    system: str | None = None  # the coordinate reference system, where the file lies on the Earth
    projection: "pyproj.Transformer | None" = None  # from that system, for a map
    origin: tuple[float, float] = (0.0, 0.0)  # in metres, and taken off last

    def to_metres(self, points: ArrayLike) -> Array:
        return self._convert(_pairs(points), "FORWARD", self.metres) - self.origin

    def from_metres(self, points: ArrayLike) -> Array:
        return self._convert(_pairs(points) + self.origin, "INVERSE", 1 / self.metres)

    @property
    def unit_name(self) -> str:
        return UNITS[self.unit].plural if self.unit in UNITS else self.unit

    def describe(self, point: ArrayLike) -> str:
        """A point in metres, as the file would give it."""
        x, y = self.from_metres(point)
        if self.unit == DEGREES:
            return f"({x:z.7f}°, {y:z.7f}°)"
        digits = 0 if self.metres < 0.02 else 2
        own = f"({x:z.{digits}f}, {y:z.{digits}f})"
        if self.unit == "ft":  # as a site file may be, whose reports give metres first
            return f"({x * self.metres:z.2f}, {y * self.metres:z.2f}) m or {own} ft"
        return own if self.unit == "m" else f"{own} {self.unit}"

    def _convert(self, points: Array, direction: str, scale: float) -> Array:
        if not self.projection:
            return points * scale
        x, y = points.reshape(-1, 2).T
        if len(x) == 1:  # pyproj takes an array of one for a number
            x, y = x[0], y[0]
        moved = self.projection.transform(x, y, direction=direction)
        return np.stack(moved, axis=-1).reshape(points.shape)


def _pairs(points: ArrayLike) -> Array:
    try:
        if (array := np.asarray(points, dtype=float)).shape[-1:] == (2,):
            return array
    except (TypeError, ValueError):
        pass
    raise InputError(f"points must be an x and a y, or rows of them, not {quoted(points)}.")
