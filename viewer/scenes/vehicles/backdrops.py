"""Scenery that never moves is described once, and its layers are reused in every frame."""

import math
from collections.abc import Sequence

import numpy as np

from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely
from viewer.draw.grids import pairs_of
from viewer.draw.palette import Colour, faded
from viewer.draw.picture import Picture
from viewer.vehicles.model.sites import pieces_of


def blank_backdrop() -> Picture:
    """A picture from which nothing is left out for being too small or off the screen."""
    return Picture((-math.inf, -math.inf, math.inf, math.inf), 0.0)


def triangles_of(shapes: "shapely.Geometry | list[shapely.Polygon]") -> Array:
    """(n, 3, 2) corners that fill polygons of any form."""
    triangles = shapely.constrained_delaunay_triangles(shapes)
    return shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]


def edges_of(
    shapes: "shapely.Geometry | Sequence[shapely.Geometry] | Array",
) -> tuple[Array, Array]:
    """The starts and the ends of every edge of some lines and polygons."""
    pieces, _ = pieces_of(np.array(shapes, dtype=object).ravel())
    is_solid = shapely.get_dimensions(pieces) == 2
    lines = np.concatenate([pieces[~is_solid], shapely.get_rings(pieces[is_solid])])
    points, owners = shapely.get_coordinates(lines, return_index=True)
    joined = owners[:-1] == owners[1:]
    return points[:-1][joined], points[1:][joined]


def draw_grid(
    picture: Picture, spacing: float, colour: Colour, faint: float, strong: float
) -> None:
    """Lines `spacing` metres apart, through the origin. Every fifth has the `strong` opacity."""
    left, bottom, right, top = picture.visible
    for low, high, way, first, last in (
        (left, right, 1, 1j * bottom, 1j * top),
        (bottom, top, 1j, left, right),
    ):
        counts = np.arange(math.ceil(low / spacing), high / spacing)
        places, colours = counts * spacing * way, faded(colour, np.where(counts % 5, faint, strong))
        picture.lines(pairs_of(places + first), pairs_of(places + last), colours, width=1)
