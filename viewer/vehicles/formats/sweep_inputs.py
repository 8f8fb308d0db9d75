"""A path and a site, from files of any format, in one set of coordinates."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.base.values import choose
from viewer.vehicles.formats.feature_files import is_drawing, read_drawing
from viewer.vehicles.formats.features import Drawing, Feature
from viewer.vehicles.formats.fields import LENGTHS
from viewer.vehicles.formats.map_projections import moved_between
from viewer.vehicles.formats.path_features import drawn_path, path_features
from viewer.vehicles.formats.path_files import read_path
from viewer.vehicles.formats.site_loading import load_site
from viewer.vehicles.model.areas import enclosed_by, with_layers_as_area
from viewer.vehicles.model.coordinates import DEGREES, Coordinates
from viewer.vehicles.model.kinematics import HEADING
from viewer.vehicles.model.sites import Site, Source, one_line
from viewer.vehicles.model.verdicts import Doubt
from viewer.vehicles.swept_path.paths import GivenPath

_ON_THE_MAP = 5000  # metres from a site, within which bare numbers are in its coordinates
_SAME_LINE = 0.1  # metres
_SHORT_PATH, _LONG_PATH = 10, 1000  # metres across, between which most paths lie


def read_inputs(
    path: Path | None,
    site: Path | None,
    layer: str | None,
    kerbs: Sequence[str],
    ignore: Sequence[str],
    unit: str | None,
) -> tuple[GivenPath | None, Site | None]:
    """The path, in the coordinates in which results are to be written, and the site."""
    unit = None if unit is None else choose(unit, LENGTHS, "unit")
    is_drawn, is_on_a_drawing = (bool(file and is_drawing(file)) for file in (path, site))
    if layer is not None and not (is_drawn or is_on_a_drawing):
        raise InputError(
            "--layer names a layer of a DXF or GeoJSON file. Give one, or leave it out."
        )
    if (kerbs or ignore) and not is_on_a_drawing:
        flag = "--kerbs" if kerbs else "--ignore"
        raise InputError(f"{flag} names a layer of a DXF or GeoJSON site. Give one as --site.")
    if unit and not (is_on_a_drawing or path):
        raise InputError("--unit is for a DXF or a path. A site file gives its own unit.")

    ground = read_drawing(site, unit, shown=layer) if site and is_on_a_drawing else None
    obstacles = load_site(site) if site and not ground else None
    theirs = ground.coordinates if ground else None if obstacles is None else obstacles.coordinates
    assumed = theirs.unit if theirs and theirs.unit in LENGTHS else None
    given = None
    if ground and path and site and os.path.realpath(path) == os.path.realpath(site):
        if layer is None and all(each.course for each in ground.features):
            raise InputError(
                "The path and the site are one file. Name the path's layer with --layer."
            )
        features = path_features(ground, layer)
        marks = [] if layer is None else _lines_on(ground, layer)
        return drawn_path(ground, features), _without(ground, features + marks).site(kerbs, ignore)
    if path and is_drawn:
        drawn = read_drawing(path, unit, assumed=assumed, shown=layer)
        given = drawn_path(drawn, path_features(drawn, layer))
        if theirs and drawn.source.declared_span:
            given = replace(given, doubts=given.doubts + _doubts_of_unit(given, theirs, path))
    elif path:
        given = read_path(path, unit or assumed, on_a_map=bool(theirs and theirs.system))
    if ground:
        obstacles = ground.site(kerbs, ignore)
    if given and obstacles is not None:
        given = _on_site(given, obstacles, is_drawn=is_drawn, is_on_a_drawing=is_on_a_drawing)
    if ground and layer is not None:
        if not is_drawn:
            ground.layer(layer)  # which refuses a name that it lacks
        obstacles = _without_path(ground, layer, given).site(kerbs, ignore)
    return given, obstacles


def with_areas(
    site: Site, names: Sequence[str], unit: str | None, file: Path | None = None
) -> Site:
    """Each name is a layer of the site, which came from `file`, or a drawing that is all area."""
    if not (other := area_file(names)):
        return with_layers_as_area(site, names)
    if len(names) > 1:
        raise InputError("--area takes one file, or else layers. Join the polygons in one file.")
    if file and os.path.realpath(file) == os.path.realpath(other):
        return replace(site, obstacles=(), area=enclosed_by(site.shapes, file.name))
    drawn = read_drawing(other, unit).site()
    own, theirs = drawn.coordinates, site.coordinates
    area = enclosed_by(drawn.shapes, other.name)
    doubts = moved(shapely.get_coordinates(area), own, theirs)[1]
    area = shapely.transform(area, lambda points: moved(points, own, theirs)[0])
    site = replace(site, area=area, source=site.source or Source(other.name))
    return site.with_findings(doubts=doubts + (drawn.source.doubts if drawn.source else ()))


def area_file(names: Sequence[str]) -> Path | None:
    return next((Path(name) for name in names if is_drawing(Path(name))), None)


def _doubts_of_unit(given: GivenPath, site: Coordinates, file: Path) -> tuple[Doubt, ...]:
    """A new drawing declares inches or millimetres, whatever is then drawn in it."""
    own, span = given.coordinates, np.ptp(given.points, axis=0).max()
    if not span < _SHORT_PATH < span * site.metres / own.metres < _LONG_PATH:
        return ()
    size = f"In the {own.unit_name} that {one_line(file.name)} declares, the path is {span:.2f} m"
    return (Doubt(f"{size} across. Give the unit that it was drawn in with --unit."),)


def _lines_on(drawing: Drawing, layer: str) -> list[Feature]:
    """Those that could be a path or mark one out."""
    own = (each for each in drawing.features if each.layer.casefold() == layer.casefold())
    return [each for each in own if each.course is not None and not each.kerb]


def _without(drawing: Drawing, features: list[Feature]) -> Drawing:
    taken = set(map(id, features))
    return replace(drawing, features=[each for each in drawing.features if id(each) not in taken])


def _without_path(site: Drawing, layer: str, given: GivenPath | None) -> Drawing:
    """A site without its copy of a path from another file.

    A layer such as 0 may hold the path in one file and the walls in the other, so only lines that
    lie along the path are taken for it. With no drawn path, the layer is taken at its word.
    """
    lines = _lines_on(site, layer)
    if given and given.lines is None:
        corridor = shapely.buffer(shapely.LineString(given.points), _SAME_LINE)
        lines = [each for each in lines if corridor.covers(each.course)]
    if not lines:
        return site
    note = f"Left out the path on layer {one_line(lines[0].layer)}."
    source = replace(site.source, notes=(*site.source.notes, note))
    return replace(_without(site, lines), source=source)


def moved_rig(
    configurations: Array, source: Coordinates, target: Coordinates
) -> tuple[Array, tuple[Doubt, ...]]:
    """Rows of configurations in the metres of one file, in those of another."""
    placed = configurations.copy()
    placed[:, :HEADING], doubts = moved(configurations[:, :HEADING], source, target)
    east = moved(configurations[:1, :HEADING] + (1, 0), source, target)[0] - placed[0, :HEADING]
    placed[:, HEADING] += math.atan2(east[0, 1], east[0, 0])  # two maps' norths differ
    return placed, doubts


def moved(
    points: Array, source: Coordinates, target: Coordinates
) -> tuple[Array, tuple[Doubt, ...]]:
    """Points in the metres of one file, in those of another."""
    if source.system and target.system:
        shifted, doubts = moved_between(source.from_metres(points), source.system, target.system)
        return target.to_metres(shifted), doubts
    if source.projection:
        raise InputError(
            "The route is placed on the Earth, but the site does not say where it lies. Give both "
            "as GeoJSON, or both on the same grid."
        )
    return points + source.origin - target.origin, ()


def _on_site(given: GivenPath, site: Site, *, is_drawn: bool, is_on_a_drawing: bool) -> GivenPath:
    own, theirs = given.coordinates, site.coordinates
    points, doubts = moved(given.points, own, theirs)
    if theirs.projection and not own.system:
        mapped = theirs.to_metres(given.points / (1 if theirs.unit == DEGREES else theirs.metres))
        low, high = shapely.total_bounds([*site.shapes, site.area]).reshape(2, 2)
        if (np.abs(mapped - mapped.clip(low, high)) < _ON_THE_MAP).all():
            points = mapped
        else:
            guess = "The path names no place on the Earth, so its (0, 0) was put mid-site."
            doubts += (Doubt(f"{guess} Give it in the site's own coordinates."),)
    # Results land on the site, unless the path's file says more of where they belong.
    if own.system:
        keeps_own = not (is_on_a_drawing and own.unit != theirs.unit)
    else:
        keeps_own = not is_on_a_drawing and (is_drawn or theirs.unit == "m")
    keeps_own &= not (theirs.system or any(theirs.origin))
    coordinates = own if keeps_own else theirs
    return replace(given, points=points, coordinates=coordinates, doubts=given.doubts + doubts)
