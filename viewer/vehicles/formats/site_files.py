"""Site files: the obstacles that a rig must keep clear of, as TOML."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
import pydantic
from numpy.typing import ArrayLike
from pydantic import Field

from viewer.base.arrays import Array
from viewer.base.documents import Number, Section
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.formats.fields import METRES, Degrees, Length, Name, Point, Unit, one_of
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.outlines import quadrilateral, to_world
from viewer.vehicles.model.sites import Obstacle, Site, mended

SITE_FORMAT = 2  # which added kerbs
AREA_LOOKS = ("wall", "building", "grass", "water")
BOX_LOOKS = (*AREA_LOOKS, "car", "truck")
POST_LOOKS = ("post", "cone", "tree")

_MOST_ITEMS = 10_000  # of each kind, and points in each
_POST_SIDES = 64, 512  # the fewest are within 0.12% of its radius of the circle
_ROUNDNESS = 0.001  # metres by which a post's sides may fall short of its circle


def _require_simple(points: list[Point]) -> list[Point]:
    # Corners a hair apart would be one corner once the file's unit had been applied.
    polygon = shapely.Polygon(np.round(points, 6))
    if not polygon.is_valid or polygon.area < 1e-8:
        raise InputError(
            "the outline crosses itself or encloses nothing; list its corners in order"
        )
    return points


Corners = Annotated[
    list[Point],
    Field(min_length=3, max_length=_MOST_ITEMS),
    pydantic.AfterValidator(_require_simple),
]


class _PolygonTable(Section):
    name: Name = ""
    points: Corners
    look: Annotated[str, one_of(AREA_LOOKS, "look")] = "wall"
    kerb: bool = False

    def corners(self) -> Array:
        return np.round(self.points, 6)


class BoxTable(Section):
    """A rectangle whose length lies along its heading."""

    centre: Point
    length: Length
    width: Length
    heading: Degrees = 0

    def corners(self) -> Array:
        local = quadrilateral(self.length / 2, -self.length / 2, self.width, self.width)
        return to_world(local, self.centre, math.radians(self.heading))


class _BoxTable(BoxTable):
    name: Name = ""
    look: Annotated[str, one_of(BOX_LOOKS, "look")] = "wall"
    kerb: bool = False


class _PostTable(Section):
    name: Name = ""
    centre: Point
    radius: Annotated[Number, Field(ge=0.001, le=10_000)]
    look: Annotated[str, one_of(POST_LOOKS, "look")] = "post"
    kerb: bool = False

    def corners(self, tolerance: float) -> Array:
        quarter = math.ceil(math.pi / 4 * math.sqrt(self.radius / 2 / tolerance))
        sides = np.clip(4 * quarter, *_POST_SIDES)
        angles = np.linspace(0, math.tau, sides, endpoint=False)
        return to_world((self.radius, 0.0), self.centre, angles)


class _LineTable(Section):
    """Paint, unless it is a kerb."""

    name: Name = ""
    points: Annotated[list[Point], Field(min_length=2, max_length=_MOST_ITEMS)]
    kerb: bool = False


class SiteTable(Section):
    name: Name = ""
    unit: Unit = "m"
    polygon: list[_PolygonTable] = Field([], max_length=_MOST_ITEMS)
    box: list[_BoxTable] = Field([], max_length=_MOST_ITEMS)
    post: list[_PostTable] = Field([], max_length=_MOST_ITEMS)
    line: list[_LineTable] = Field([], max_length=_MOST_ITEMS)

    def site(self, origin: tuple[float, float] = (0.0, 0.0), roundness: float = _ROUNDNESS) -> Site:
        """In metres from `origin`, which is in the file's unit."""
        metres = METRES[self.unit]

        def placed(points: ArrayLike) -> Array:
            return np.subtract(points, origin) * metres

        def solid(item: Any) -> "shapely.Geometry":
            is_round = isinstance(item, _PostTable)
            corners = item.corners(roundness / metres) if is_round else item.corners()
            return shapely.Polygon(placed(corners))

        obstacles = [
            Obstacle(name, solid(item), item.look, item.kerb)
            for kind in ("polygon", "box", "post")
            for name, item in self._named(kind)
        ]
        obstacles += [
            Obstacle(name, mended(shapely.LineString(placed(line.points))), kerb=True)
            for name, line in self._named("line")
            if line.kerb
        ]
        paint = tuple(placed(line.points) for line in self.line if not line.kerb)
        shift = (origin[0] * metres, origin[1] * metres)
        names = tuple(name for name, line in self._named("line") if not line.kerb)
        coordinates = Coordinates(self.unit, metres, origin=shift)
        return Site(tuple(obstacles), paint, coordinates, line_names=names)

    def _named(self, kind: str) -> Iterator[tuple[str, Any]]:
        for number, item in enumerate(getattr(self, kind), 1):
            yield item.name or f"{kind} {number}", item
