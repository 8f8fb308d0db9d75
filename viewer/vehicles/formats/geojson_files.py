"""GeoJSON: features in longitude and latitude, or in the projected system that the file names."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.files import read_text
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.formats.features import Drawing, Feature, tally
from viewer.vehicles.formats.fields import FARTHEST, LENGTHS
from viewer.vehicles.formats.map_projections import LONGITUDE_AND_LATITUDE, coordinates_in
from viewer.vehicles.formats.path_words import gear_of_flag
from viewer.vehicles.model.coordinates import DEGREES, Coordinates
from viewer.vehicles.model.sites import Source, mended, one_line

# OpenStreetMap gives a kerb's height under the same key.
_YES = {"true", "yes", "1", "raised", "regular", "rolled", "lowered", "flush"}


def read_geojson(path: Path, unit: str | None = None) -> Drawing:
    """`unit` is for a file that names no system, and cannot be in longitude and latitude."""
    try:
        document = json.loads(read_text(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. Correct it there.") from None
    try:
        return _drawing(document, path.name, unit)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _drawing(document: Any, name: str, unit: str | None) -> Drawing:
    shapes, properties, kinds, systems = [], [], Counter[str](), set()
    for number, feature in enumerate(_features(document), 1):
        try:
            geometry = feature["geometry"]
            shape = None if geometry is None else _shape(geometry)
            system = _system_in(geometry or {}, feature, document)  # PostGIS gives it in the first
            known = {
                key.casefold(): each for key, each in (feature.get("properties") or {}).items()
            }
        except InputError as error:
            raise InputError(f"feature {number} {error}") from None
        except (AttributeError, LookupError, TypeError, RecursionError):
            raise InputError(f"feature {number} is not valid GeoJSON. Export it again.") from None
        if shape is None or shapely.is_empty(shape):
            kinds[""] += 1
            continue
        kinds[geometry["type"]] += 1
        shapes.append(shape)
        systems.add(system)
        label = known.get("name") or feature.get("id")
        properties.append(known | {"name": f"feature {number}" if label is None else label})
    if not shapes:
        raise InputError("it has no features with a geometry. Add some.")
    if len(systems) > 1:
        raise InputError("its features are in several coordinate systems. Export them in one.")
    coordinates = _coordinates(systems.pop(), shapely.get_coordinates(shapes), unit)
    placed = shapely.transform(shapes, coordinates.to_metres)
    if np.abs(shapely.total_bounds(placed)).max() > FARTHEST:
        raise InputError(f"a point is past the limit of {FARTHEST / 1000:,.0f} km. Remove it.")
    features = list(map(_feature, properties, mended(placed), placed))
    empty = kinds.pop("", 0)
    notes = [f"Read {tally(kinds)} from {one_line(name)}, in {_system_of(coordinates)}."]
    notes += [f"Left out {empty:,} with no geometry."] if empty else []
    return Drawing(features, coordinates, Source(name, tuple(notes)))


def _features(document: Any) -> Iterator[Any]:
    kind = document.get("type") if isinstance(document, dict) else None
    if kind == "FeatureCollection" and isinstance(document.get("features"), list):
        yield from document["features"]
    elif kind == "Feature":
        yield document
    elif kind and ("coordinates" in document or "geometries" in document):
        yield {"geometry": document}
    else:
        raise InputError("it is not GeoJSON. Export it as a FeatureCollection.")


def _shape(geometry: Any) -> "shapely.Geometry":
    kind = geometry["type"]
    if kind == "GeometryCollection":
        return shapely.GeometryCollection([_shape(each) for each in geometry["geometries"]])
    if kind.removeprefix("Multi") not in _PARTS:
        raise InputError(f"has the unknown type {quoted(kind)}. Export it as lines or polygons.")
    part, gather = _PARTS[kind.removeprefix("Multi")]
    if geometry["coordinates"] == []:
        return shapely.GeometryCollection()
    if kind.startswith("Multi"):
        return getattr(shapely, gather)([part(each) for each in geometry["coordinates"]])
    return part(geometry["coordinates"])


def _positions(rows: Any, fewest: int) -> Array:
    """Without their heights."""
    pairs = [(row[0], row[1]) for row in rows]
    if not all(type(each) in (int, float) and abs(each) < 1e12 for pair in pairs for each in pair):
        raise InputError("has a coordinate that is not a number of a usable size. Correct it.")
    if len(pairs) < fewest:
        raise InputError(f"has a part with fewer than {fewest} points. Complete it.")
    return np.array(pairs, dtype=float)


_PARTS: dict[str, tuple[Any, str]] = {
    "Point": (lambda row: shapely.points(_positions([row], 1)[0]), "multipoints"),
    "LineString": (lambda rows: shapely.linestrings(_positions(rows, 2)), "multilinestrings"),
    "Polygon": (
        lambda rings: shapely.Polygon(
            _positions(rings[0], 3), [_positions(each, 3) for each in rings[1:]]
        ),
        "multipolygons",
    ),
}


def _system_in(*owners: Any) -> str | None:
    """The name in the first `crs` that any of them has."""
    member = next((each["crs"] for each in owners if each.get("crs") is not None), None)
    if member is None:
        return None
    try:
        given = member if isinstance(member, str) else member["properties"]
        if not isinstance(given, str):
            given = given["name"] if "name" in given else f"EPSG:{given['code']}"
    except (LookupError, TypeError):
        raise InputError("has a crs that names no system. Give one such as EPSG:25832.") from None
    return str(given)


def _coordinates(system: str | None, points: Array, unit: str | None) -> Coordinates:
    if system is not None:
        return coordinates_in(system, points)
    try:
        return coordinates_in(LONGITUDE_AND_LATITUDE, points)
    except InputError as error:
        if unit:
            return Coordinates(unit, LENGTHS[unit])
        raise InputError(
            f"{error} It has no crs, and so was taken as longitude and latitude. If it is on a "
            "grid, name that in a crs, or give --unit."
        ) from None


def _system_of(coordinates: Coordinates) -> str:
    if coordinates.unit == DEGREES:
        return "longitude and latitude"
    if not coordinates.system:
        return coordinates.unit
    mending = ", corrected to true metres" if coordinates.projection else ""
    return f"{coordinates.unit} of {one_line(coordinates.system)[:40]}{mending}"


def _feature(properties: dict[str, Any], shape: Any, drawn: Any) -> Feature:
    def text(key: str) -> str:
        value = properties.get(key)
        return "" if value is None else str(value)[:200]

    # A bollard that stands on a kerb may be tagged with both.
    barrier, kerb = text("barrier").casefold(), (text("kerb") or text("curb")).casefold()
    is_kerb = barrier in ("kerb", "curb") or (kerb in _YES and barrier in ("", "no"))
    dimensions = shapely.get_dimensions(drawn)
    course = drawn if dimensions < 2 else None
    gear = properties.get("direction", properties.get("gear"))
    if text("reverse"):
        gear = gear_of_flag(text("reverse")) or text("reverse")
    way: dict[str, Any] = {"gear": gear, "axle": text("axle"), "kind": text("type")}
    # Web maps save a circle as a point, and OpenStreetMap a hedge as a line.
    radius = _length_in(text("radius")) if dimensions == 0 else 0
    way["reach"] = max(radius, _length_in(text("width")) / 2 if barrier and dimensions < 2 else 0)
    return Feature(text("name"), text("layer"), shape, course, kerb=is_kerb, **way)


def _length_in(text: str) -> float:
    """The number that it begins with, or 0."""
    number = re.match(r"\d{1,9}(?:[.,]\d+)?", text)
    return float(number[0].replace(",", ".")) if number else 0.0
