"""Where a rig may be: a polygon, or the ground that a layer of a drawing encloses."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.sites import Site, listed, mended, obstacle_of, one_line, pieces_of

_SEAM = 0.02  # metres: a gap between two parts of an area that is no gap
_DEEPEST = 20  # outlines, each inside the last


def with_area(site: Site, area: Any) -> Site:
    """`area` is None, corners, a geometry or the name of a layer. It is then no obstacle."""
    if area is None:
        return site
    if isinstance(area, str):
        return with_layers_as_area(site, [area])
    ground = obstacle_of(area, "area").shape
    if not shapely.area(ground):
        raise InputError("area encloses nothing. Give a polygon, or three or more corners.")
    ground = _seamless(ground)
    site = replace(site, area=ground)
    if not (is_road := _is_road(site.shapes, ground)).any():
        return site
    names = listed(each.name for each in site.only(is_road))
    return site.only(~is_road).with_findings([f"Taken as the area, and as no obstacle: {names}."])


def _is_road(shapes: Array, ground: "shapely.Geometry") -> Array:
    """Which solids make up an area that they fill, as a map's polygons do.

    One that stands on larger ones, such as a parked car, is an obstacle still.
    """
    sizes = shapely.area(shapes)
    is_road = (sizes > 0) & shapely.covers(shapely.buffer(ground, _SEAM), shapes)
    solids, sizes = shapes[is_road], sizes[is_road]
    if shapely.union_all(solids).area <= 0.99 * shapely.area(ground):
        return np.zeros(len(shapes), bool)
    tree = shapely.STRtree(solids)
    for index, solid, size in zip(np.flatnonzero(is_road), solids, sizes, strict=True):
        near = tree.query(solid, "dwithin", _SEAM)
        under = shapely.union_all(solids[near[sizes[near] > 1.01 * size]])
        is_road[index] = not shapely.covers(shapely.buffer(under, _SEAM), solid)
    return is_road


def with_layers_as_area(site: Site, layers: Iterable[str]) -> Site:
    """A reference's layer goes by either of its names, and a GeoJSON feature by its `type` too."""
    if not (layers := list(layers)):
        return site
    is_chosen = np.zeros(len(site), bool)
    labels = [f"|{each.layer}|{each.kind}|".casefold() for each in site]
    for layer in layers:
        is_named = np.array([bool(layer) and f"|{layer.casefold()}|" in each for each in labels])
        if not is_named.any():
            known = sorted({name for each in site for name in (each.layer, each.kind) if name})
            cure = f"It has {listed(known, 12)}." if known else "Give a polygon instead."
            raise InputError(f"The site has no layer {quoted(layer)} to take as the area. {cure}")
        is_chosen |= is_named
    ground = enclosed_by(site.shapes[is_chosen], f"Layer {listed(layers)}")
    note = f"The rig must keep to the area of layer {listed(layers)}."
    return replace(site.only(~is_chosen), area=ground).with_findings([note])


def enclosed_by(shapes: Array, name: str) -> "shapely.Geometry":
    """Solids, and the insides of outlines. An outline inside another is an island."""
    pieces, _ = pieces_of(shapes)
    dimensions = shapely.get_dimensions(pieces)
    lines = pieces[dimensions == 1]
    is_ring = shapely.is_closed(lines) & (shapely.get_num_coordinates(lines) > 3)
    loose = shapely.get_parts(shapely.union_all(lines[~is_ring], grid_size=1e-3))
    faces = shapely.get_parts(shapely.polygonize(loose))
    insides = _insides([*lines[is_ring], *shapely.get_exterior_ring(faces)])
    solids = pieces[dimensions == 2]
    ground = shapely.union_all(solids)
    depths = _depths(insides, _insides(shapely.get_exterior_ring(solids)))
    if depths.max(initial=0) >= _DEEPEST:
        raise InputError(
            f"{one_line(name)} has outlines nested over {_DEEPEST} deep, as contours are. Give the "
            "area a layer of its own."
        )
    for depth in np.unique(depths):
        join = shapely.difference if depth % 2 else shapely.union
        ground = join(ground, shapely.union_all(insides[depths == depth]))
    if not shapely.area(ground):
        raise InputError(f"{one_line(name)} encloses nothing. Close its outline, or hatch it.")
    return _seamless(ground)


def _insides(rings: Any) -> Array:
    polygons = [shapely.Polygon(shapely.get_coordinates(each)) for each in rings]
    return np.asarray(mended(np.array(polygons, dtype=object)))


def _depths(insides: Array, solids: Array) -> Array:
    """The longest chain of outlines round each, so one that was drawn twice counts once.

    A solid counts as an outermost outline.
    """
    shapes = np.concatenate([insides, solids])
    swollen, sizes = shapely.buffer(shapes, _SEAM), shapely.area(shapes)
    outer, inner = shapely.STRtree(insides).query(swollen, "covers")
    is_nested = sizes[outer] > shapely.area(swollen)[inner]
    outer, inner, depths = outer[is_nested], inner[is_nested], np.zeros(len(shapes), int)
    for pair in np.argsort(-sizes[outer]):
        depths[inner[pair]] = max(depths[inner[pair]], depths[outer[pair]] + 1)
    return depths[: len(insides)]


def _seamless(ground: "shapely.Geometry") -> "shapely.Geometry":
    if isinstance(ground, shapely.Polygon) and not ground.interiors:
        return ground
    swollen = shapely.buffer(ground, _SEAM, join_style="mitre")
    return shapely.buffer(swollen, -_SEAM, join_style="mitre")
