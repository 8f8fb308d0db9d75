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
    is_within = (shapely.area(site.shapes) > 0) & shapely.covers(
        shapely.buffer(ground, _SEAM), site.shapes
    )
    # Solids that fill all of it are the road itself, as a map's polygons are.
    if shapely.union_all(site.shapes[is_within]).area > 0.99 * shapely.area(ground):
        site = replace(site.only(~is_within), source=site.source or next(iter(site.sources), None))
    return replace(site, area=ground)


def with_layers_as_area(site: Site, layers: Iterable[str]) -> Site:
    """A reference's layer goes by either of its names, and a GeoJSON feature by its `type` too."""
    is_chosen = np.zeros(len(site), bool)
    labels = [f"|{each.layer}|{each.kind}|".casefold() for each in site]
    for layer in (layers := list(layers)):
        is_named = np.array([bool(layer) and f"|{layer.casefold()}|" in each for each in labels])
        if not is_named.any():
            known = sorted({name for each in site for name in (each.layer, each.kind) if name})
            cure = f"It has {listed(known, 12)}." if known else "Give a polygon instead."
            raise InputError(f"The site has no layer {quoted(layer)} to take as the area. {cure}")
        is_chosen |= is_named
    if not layers:
        return site
    ground = enclosed_by(site.shapes[is_chosen], f"Layer {listed(layers)}")
    source = site.source or next(iter(site.sources), None)
    if source:
        note = f"The rig must keep to the area of layer {listed(layers)}."
        source = replace(source, notes=(*source.notes, note))
    return replace(site.only(~is_chosen), area=ground, source=source)


def enclosed_by(shapes: Array, name: str) -> "shapely.Geometry":
    """Solids, and the insides of outlines. An outline inside another is an island."""
    pieces, _ = pieces_of(shapes)
    dimensions = shapely.get_dimensions(pieces)
    lines = pieces[dimensions == 1]
    is_ring = shapely.is_closed(lines) & (shapely.get_num_coordinates(lines) > 3)
    loose = shapely.get_parts(shapely.union_all(lines[~is_ring], grid_size=1e-3))
    faces = shapely.get_parts(shapely.polygonize(loose))
    rings = [*lines[is_ring], *shapely.get_exterior_ring(faces)]
    insides = mended(np.array([shapely.Polygon(shapely.get_coordinates(each)) for each in rings]))
    ground: shapely.Geometry = shapely.Polygon()
    if rings:
        _, inner = shapely.STRtree(insides).query(insides, "contains_properly")
        depths = np.bincount(inner, minlength=len(insides))
        for depth in np.unique(depths):
            join = shapely.difference if depth % 2 else shapely.union
            ground = join(ground, shapely.union_all(insides[depths == depth]))
    ground = shapely.union_all([ground, *pieces[dimensions == 2]])
    if not shapely.area(ground):
        raise InputError(f"{one_line(name)} encloses nothing. Close its outline, or hatch it.")
    return _seamless(ground)


def _seamless(ground: "shapely.Geometry") -> "shapely.Geometry":
    if isinstance(ground, shapely.Polygon) and not ground.interiors:
        return ground
    swollen = shapely.buffer(ground, _SEAM, join_style="mitre")
    return shapely.buffer(swollen, -_SEAM, join_style="mitre")
