"""The forms that a piece of a level has, and what each does when it is pulled or measured.

Each has `grips`, the named places that can be dragged, and `sizes`, the figures that can be typed.
"""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely
from viewer.scenes.editing.screen import Screen, xy
from viewer.scenes.vehicles.editor.grid import Grid
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Pose, Rig

SMALLEST = 0.02  # metres that a drag leaves of anything

_CORNERS = (1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j)  # of a box, with its length along the real axis
_SIDES = (1, 1j, -1, -1j)
_STALK = 30.0  # points from a shape to the grip that turns it
_THIN = 22.0  # points: a box that is narrower has a grip at each end, and no others

Grips = dict[str, complex]
Side = tuple[complex, complex]  # its ends, with the outside on the right


@dataclass(frozen=True)
class Box:
    centre: complex
    length: float
    width: float
    heading: float = 0.0

    @classmethod
    def between(cls, start: complex, end: complex, width: float) -> "Box":
        length = max(abs(end - start), SMALLEST)
        return cls((start + end) / 2, length, width, cmath.phase(end - start))

    def at(self, share: complex) -> complex:
        """The place that is those shares of the way to its front and to its left."""
        local = complex(share.real * self.length, share.imag * self.width) / 2
        return self.centre + local * cmath.rect(1, self.heading)

    @property
    def corners(self) -> tuple[complex, ...]:
        """Those that other things snap to. A wall's are its two ends."""
        is_wall = self.width < min(0.5, self.length)
        return tuple(map(self.at, (1, -1) if is_wall else _CORNERS))

    @cached_property
    def geometry(self) -> "shapely.Geometry":
        return shapely.Polygon(xy([self.at(corner) for corner in _CORNERS]))

    @property
    def sizes(self) -> dict[str, float]:
        return {"length": self.length, "width": self.width, "heading": self.heading}

    def sides(self, screen: Screen) -> dict[str, Side]:
        sides = {"length": (self.at(-1 - 1j), self.at(1 - 1j))}
        return sides | {"width": (self.at(-1 + 1j), self.at(-1 - 1j))}

    def grips(self, screen: Screen) -> Grips:
        if self.width < min(_THIN * screen.point, self.length):
            aside = cmath.rect(_STALK * screen.point, self.heading + math.pi / 2)
            return {"end 1": self.at(1), "end -1": self.at(-1), "turn": self.at(1j) + aside}
        grips = {f"edge {index}": self.at(share) for index, share in enumerate(_CORNERS + _SIDES)}
        return grips | {"turn": self.at(1) + cmath.rect(_STALK * screen.point, self.heading)}

    def pulled(self, grip: str, place: complex, grid: Grid) -> "Box":
        """Whatever is opposite the grip stays where it is."""
        kind, number = grip.split()
        if kind == "end":
            fixed = self.at(-int(number))
            ends = (fixed, grid.place(place, fixed))[:: int(number)]
            return Box.between(ends[0], ends[1], self.width)
        share = complex((_CORNERS + _SIDES)[int(number)])
        span = (place - self.at(-share)) * cmath.rect(1, -self.heading)
        length, width = (
            max(grid.length(way * reach), SMALLEST) if way else size
            for way, reach, size in zip(xy(share), xy(span), (self.length, self.width), strict=True)
        )
        return replace(self, length=float(length), width=float(width)).pinned_to(self, -share)

    def sized(self, name: str, value: float) -> "Box":
        """A length grows from the end that it was drawn from, and a width to both sides."""
        if name == "length":
            return replace(self, length=value).pinned_to(self, -1)
        return replace(self, width=value) if name == "width" else replace(self, heading=value)

    def scaled(self, factor: float) -> "Box":
        return replace(self, length=factor * self.length, width=factor * self.width)

    def moved(self, by: complex) -> "Box":
        return replace(self, centre=self.centre + by)

    def turned(self, by: float, grid: Grid) -> "Box":
        return replace(self, heading=grid.angle(self.heading + by))

    def pinned_to(self, before: "Box", share: complex) -> "Box":
        """Moved, so that one place on it is where it was before."""
        return self.moved(before.at(share) - self.at(share))


@dataclass(frozen=True)
class Post:
    centre: complex
    radius: float

    @property
    def corners(self) -> tuple[complex, ...]:
        return (self.centre,)

    @cached_property
    def geometry(self) -> "shapely.Geometry":
        return shapely.Point(xy(self.centre)).buffer(self.radius)

    @property
    def sizes(self) -> dict[str, float]:
        return {"width": 2 * self.radius}

    def sides(self, screen: Screen) -> dict[str, Side]:
        foot = self.centre - 1j * self.radius
        return {"width": (foot - self.radius, foot + self.radius)}

    def grips(self, screen: Screen) -> Grips:
        """It stands off the rim, or on a thin post it would leave nothing to move it by."""
        return {"rim": self.centre + self.radius + 14 * screen.point}

    def pulled(self, grip: str, place: complex, grid: Grid) -> "Post":
        return self.sized("width", max(grid.length(2 * abs(place - self.centre)), SMALLEST))

    def sized(self, name: str, value: float) -> "Post":
        return replace(self, radius=value / 2)

    def moved(self, by: complex) -> "Post":
        return replace(self, centre=self.centre + by)

    def turned(self, by: float, grid: Grid) -> "Post":
        return self


@dataclass(frozen=True)
class Outline:
    """A polygon, or if it is not `closed`, a line."""

    corners: tuple[complex, ...]
    closed: bool

    @property
    def centre(self) -> complex:
        return sum(self.corners) / len(self.corners)

    @cached_property
    def geometry(self) -> "shapely.Geometry":
        return (shapely.Polygon if self.closed else shapely.LineString)(xy(self.corners))

    @property
    def sizes(self) -> dict[str, float]:
        return {}

    @cached_property
    def edges(self) -> list[Side]:
        ends = self.corners[1:] + self.corners[: self.closed]
        return list(zip(self.corners, ends, strict=False))

    def sides(self, screen: Screen) -> dict[str, Side]:
        way = -1 if self.closed and not shapely.is_ccw(shapely.boundary(self.geometry)) else 1
        return {
            f"side {index}": (side[::way][0], side[::way][1])
            for index, side in enumerate(self.edges)
            if abs(side[1] - side[0]) > 2 * _THIN * screen.point
        }

    def grips(self, screen: Screen) -> Grips:
        """The grip in the middle of a side makes a new corner."""
        grips = {f"corner {n}": each for n, each in enumerate(self.corners) if screen.shows(each)}
        for name, side in self.sides(screen).items():
            if (middle := screen.middle_of(*side, 2 * _THIN)) is not None:
                grips[name] = middle
        top = max(self.corners, key=lambda corner: (corner.imag, corner.real))
        return grips | {
            "turn": top + cmath.rect(_STALK * screen.point, cmath.phase(top - self.centre))
        }

    def pulled(self, grip: str, place: complex, grid: Grid) -> "Outline":
        kind, number = grip.split()
        before, after = (
            self.corners[: int(number) + (kind == "side")],
            self.corners[int(number) + 1 :],
        )
        ring = after + before
        return replace(self, corners=(*before, grid.place(place, ring[0], ring[-1]), *after))

    def sized(self, name: str, value: float) -> "Outline":
        """The side's far end moves, and takes the next side along if that is square to it."""
        start, end = self.edges[index := int(name.split()[1])]
        shift, corners = (end - start) * (value / abs(end - start) - 1), list(self.corners)
        corners[(index + 1) % len(corners)] += shift
        if self.closed or index + 2 < len(corners):
            onward = self.corners[(index + 2) % len(corners)] - end
            if abs((onward / (end - start)).real) < 1e-3 * abs(onward / (end - start)):
                corners[(index + 2) % len(corners)] += shift
        return replace(self, corners=tuple(corners))

    def without(self, index: int) -> "Outline":
        return replace(self, corners=self.corners[:index] + self.corners[index + 1 :])

    def moved(self, by: complex) -> "Outline":
        return replace(self, corners=tuple(corner + by for corner in self.corners))

    def turned(self, by: float, grid: Grid) -> "Outline":
        centre, turn = self.centre, cmath.rect(1, grid.angle(by))
        return replace(
            self, corners=tuple(centre + (each - centre) * turn for each in self.corners)
        )


@dataclass(frozen=True)
class Stand:
    """A straight rig, placed by the rear axle of the unit that tows."""

    position: complex
    heading: float
    rig: Rig

    @classmethod
    def about(cls, centre: complex, heading: float, rig: Rig) -> "Stand":
        return cls(centre - cls(0j, heading, rig).centre, heading, rig)

    @property
    def pose(self) -> Pose:
        return self.rig.start(position=xy(self.position), heading=self.heading)

    @cached_property
    def box(self) -> Box:
        """The least that holds it."""
        outline, nose = outline_of(self.rig), self.rig.wheelbase + self.rig.front_overhang
        centre = self.position + cmath.rect(nose - outline.length / 2, self.heading)
        return Box(centre, outline.length, float(outline.widths.max()), self.heading)

    @property
    def centre(self) -> complex:
        return self.box.centre

    @property
    def corners(self) -> tuple[complex, ...]:
        return ()

    @cached_property
    def geometry(self) -> "shapely.Geometry":
        return shapely.union_all(outline_of(self.rig).polygons(self.pose))

    @property
    def sizes(self) -> dict[str, float]:
        return {"heading": self.heading}

    def sides(self, screen: Screen) -> dict[str, Side]:
        return {}

    def grips(self, screen: Screen) -> Grips:
        return {"turn": self.box.at(1) + cmath.rect(_STALK * screen.point, self.heading)}

    def pulled(self, grip: str, place: complex, grid: Grid) -> "Stand":
        return self

    def sized(self, name: str, value: float) -> "Stand":
        return Stand.about(self.centre, value, self.rig)

    def moved(self, by: complex) -> "Stand":
        return replace(self, position=self.position + by)

    def turned(self, by: float, grid: Grid) -> "Stand":
        return self.sized("heading", grid.angle(self.heading + by))


@dataclass(frozen=True)
class Via:
    """A waypoint. With no heading, the rig passes it whichever way suits the route."""

    centre: complex
    heading: float | None = None

    @property
    def corners(self) -> tuple[complex, ...]:
        return ()

    @cached_property
    def geometry(self) -> "shapely.Geometry":
        return shapely.Point(xy(self.centre)).buffer(SMALLEST, quad_segs=2)

    @property
    def sizes(self) -> dict[str, float]:
        return {} if self.heading is None else {"heading": self.heading}

    def sides(self, screen: Screen) -> dict[str, Side]:
        return {}

    def grips(self, screen: Screen) -> Grips:
        return {"turn": self.centre + cmath.rect(1.4 * _STALK * screen.point, self._bearing)}

    def pulled(self, grip: str, place: complex, grid: Grid) -> "Via":
        return self

    def sized(self, name: str, value: float) -> "Via":
        return replace(self, heading=value)

    def moved(self, by: complex) -> "Via":
        return replace(self, centre=self.centre + by)

    def turned(self, by: float, grid: Grid) -> "Via":
        return replace(self, heading=grid.angle(self._bearing + by))

    @property
    def _bearing(self) -> float:
        return math.pi / 4 if self.heading is None else self.heading


Shape = Box | Post | Outline | Stand | Via


def places_of(geometry: "shapely.Geometry | Array | list[shapely.Geometry]") -> Array:
    return shapely.get_coordinates(geometry) @ np.array([1, 1j])
