"""Scenery that never moves is described once, and its layers are reused in every frame."""

import math

from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely
from viewer.draw.picture import Picture


def blank_backdrop() -> Picture:
    """A picture from which nothing is left out for being too small or off the screen."""
    return Picture((-math.inf, -math.inf, math.inf, math.inf), 0.0)


def triangles_of(shapes: "shapely.Geometry | list[shapely.Polygon]") -> Array:
    """(n, 3, 2) corners that fill polygons of any form."""
    triangles = shapely.constrained_delaunay_triangles(shapes)
    return shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]


def edges_of(shapes: "shapely.Geometry | list[shapely.Polygon]") -> tuple[Array, Array]:
    """The starts and the ends of every edge of some polygons."""
    rings = shapely.get_rings(shapely.get_parts(shapes))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    joined = ring[:-1] == ring[1:]
    return points[:-1][joined], points[1:][joined]
