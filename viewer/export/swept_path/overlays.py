"""A swept path as DXF or GeoJSON layers, in the coordinates and the unit of its input."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry import mapping

from viewer.base.arrays import Array
from viewer.base.files import replacing, write_text
from viewer.export.swept_path.diagrams import stages_of
from viewer.vehicles.formats.dxf.blocks import APPLICATION
from viewer.vehicles.formats.dxf.documents import UNIT_CODES
from viewer.vehicles.formats.map_projections import LONGITUDE_AND_LATITUDE
from viewer.vehicles.model.coordinates import DEGREES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.swept_path.reports import conflict_figures
from viewer.vehicles.swept_path.studies import Study

_COLOURS = {"envelope": 30, "wheels": 5, "vehicle": 7, "route": 3, "conflicts": 1}  # AutoCAD's
_WAY_OUT, _WAY_OUT_COLOUR = "exit-", 4  # what its layers begin with
_TOLERANCE = 0.0005  # metres by which a line may be simplified
_MARKER = 0.02  # the radius of a conflict's circle, as a share of the rig's length


class _Item(NamedTuple):
    layer: str
    shape: Any  # a shapely geometry
    properties: dict[str, Any]


def write_geojson(path: Path, study: Study) -> None:
    document: dict[str, Any] = {"type": "FeatureCollection"}
    if (system := study.coordinates.system) and system != LONGITUDE_AND_LATITUDE:
        document["crs"] = {"type": "name", "properties": {"name": system}}
    is_global = study.coordinates.unit == DEGREES
    document["features"] = [
        {
            "type": "Feature",
            "properties": {"layer": layer, **properties},
            "geometry": mapping(shapely.orient_polygons(_cut(shape) if is_global else shape)),
        }
        for layer, shape, properties in _placed_items(study)
    ]
    write_text(path, json.dumps(document) + "\n")


def _cut(shape: Any) -> Any:
    """In longitude and latitude, parted at the antimeridian as RFC 7946 asks."""
    west, _, east, _ = shape.bounds
    if east - west < 180:
        return shape
    whole = shapely.transform(shape, lambda points: points + np.outer(points[:, 0] < 0, (360, 0)))
    before = shapely.clip_by_rect(whole, 0, -91, 180, 91)
    after = shapely.transform(
        shapely.clip_by_rect(whole, 180, -91, 360, 91), lambda at: at - (360, 0)
    )
    parts = shapely.get_parts([before, after])
    parts = parts[~shapely.is_empty(parts)]
    if not len(parts):  # a line along the antimeridian itself
        return whole
    return shapely.multipolygons(parts) if shape.area else shapely.multilinestrings(parts)


def write_dxf(path: Path, study: Study) -> None:
    from ezdxf import zoom
    from ezdxf.filemanagement import new

    coordinates = study.coordinates
    codes = {name: code for code, name in UNIT_CODES.items()}
    document = new("R2018", units=codes.get(coordinates.unit, 0))
    start = study.sweep.route.points[0]
    ends = coordinates.from_metres(
        [start, start + np.array([0, outline_of(study.sweep.rig).length])]
    )
    size = _MARKER * float(np.hypot(*(ends[1] - ends[0])))
    document.linetypes.add("REVERSE", [3 * size, 2 * size, -size], description="__ __ __")
    for name, colour in _COLOURS.items():
        document.layers.add(name, color=colour)
    document.appids.add(APPLICATION)
    space, items = document.modelspace(), list(_placed_items(study))
    for name in sorted({each.layer for each in items} - _COLOURS.keys()):
        document.layers.add(name, color=_WAY_OUT_COLOUR)
    for layer, shape, properties in items:
        style = {"layer": layer}
        if properties.get("direction") == "reverse":
            style["linetype"] = "REVERSE"
        if isinstance(shape, shapely.Point):
            space.add_circle((shape.x, shape.y), size, style)
            label = _literal(f"{properties['number']} {properties['obstacle']}")
            text = space.add_text(label, height=size, dxfattribs=style)
            text.set_placement((shape.x + 1.5 * size, shape.y - size / 2))
        elif isinstance(shape, shapely.LineString):
            line = space.add_lwpolyline(shape.coords, "xy", dxfattribs=style)
            if layer.endswith("route"):
                line.set_xdata(APPLICATION, [(1000, properties["axle"])])
        else:
            for ring in shapely.get_rings(shapely.get_parts(shape)):
                space.add_lwpolyline(ring.coords[:-1], "xy", close=True, dxfattribs=style)
    zoom.window(space, *shapely.total_bounds([each.shape for each in items]).reshape(2, 2).tolist())
    with replacing(path) as draft:
        document.saveas(draft)


def _literal(name: str) -> str:
    """CAD takes %%d, %<…>%, ^J and \\U+00B0 in a text for codes."""
    text = re.sub(r"\\(?=[UM]\+)", r"\\U+005C", one_line(name)[:200]).replace("^", "^ ")
    return text.replace("%", "%%%") if re.search("%[%<]", text) else text


def _placed_items(study: Study) -> Iterator[_Item]:
    items = list(_items(study))
    for item in _items(replace(study.way_out, vehicle=study.vehicle)) if study.way_out else ():
        items.append(item._replace(layer=_WAY_OUT + item.layer))
    for item in items:
        shape = item.shape.simplify(_TOLERANCE) if item.layer.endswith("wheels") else item.shape
        if study.coordinates.projection:  # on which a long straight line is not straight
            shape = shape.segmentize(50)
        yield item._replace(shape=shapely.transform(shape, study.coordinates.from_metres))


def _evenly(stations: Array, rig: Rig) -> Array:
    """Samples close enough to be read back as the same path, even by a trailer in reverse."""
    count = min(math.ceil(30 * np.ptp(stations) / rig.wheelbase) + 2, len(stations))
    return np.unique(np.linspace(0, len(stations) - 1, count).round().astype(int))


def _items(study: Study) -> Iterator[_Item]:
    sweep, outline = study.sweep, outline_of(study.sweep.rig)
    yield _Item(
        "envelope",
        study.envelope,
        {"vehicle": study.vehicle, "verdict": study.verdict, "doubts": study.doubts},
    )
    for leg in (each for each in sweep.legs if each.stop - each.start > 1):
        way = {"direction": "forward" if sweep.route.gears[leg.start] > 0 else "reverse"}
        line = shapely.LineString(sweep.route.points[leg][_evenly(sweep.stations[leg], sweep.rig)])
        yield _Item("route", line, way | {"axle": sweep.route.axle})
        tracks = np.moveaxis(sweep.wheel_tracks(np.arange(leg.start, leg.stop)), 0, 2)
        for axle, pair in enumerate(tracks):
            for side, track in zip(("left", "right"), pair, strict=True):
                yield _Item("wheels", shapely.LineString(track), way | {"axle": axle, "side": side})
    for sample in stages_of(study, 1.6 * outline.length):
        along = round(float(sweep.stations[sample]), 4)
        for unit, part in zip(
            outline.units.tolist(), outline.polygons(sweep.poses[sample]), strict=True
        ):
            yield _Item("vehicle", part, {"along_m": along, "unit": unit})
    for number, (conflict, *_) in enumerate(study.encounters, 1):
        figures = {"number": number} | conflict_figures(study, conflict)
        yield _Item("conflicts", shapely.Point(conflict.point), figures)
