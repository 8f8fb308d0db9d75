"""True metres for a file that says where on the Earth it lies, by way of pyproj."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.vehicles.formats.fields import LENGTHS
from viewer.vehicles.model.coordinates import DEGREES, Coordinates
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.model.verdicts import Doubt

if TYPE_CHECKING:
    import pyproj

LONGITUDE_AND_LATITUDE = "OGC:CRS84"

_WIDEST = 200_000  # metres from the middle of a map, where its projection is 0.05% too large
# A national grid is true to a tenth of a percent or so, and engineers measure on it as it is.
# Web Mercator is 0.7% out at best, and twice too large in Oslo.
_MOST_STRETCH = 0.005


def coordinates_in(system: str, points: Array) -> Coordinates:
    """For (n, 2) points in a named reference system, east first."""
    import pyproj

    try:
        reference = pyproj.CRS(system)
        metres = reference.axis_info[0].unit_conversion_factor
        unit = next(
            (name for name, size in LENGTHS.items() if math.isclose(size, metres, rel_tol=1e-8)),
            reference.axis_info[0].unit_name,
        )
        if reference.is_engineering:
            return Coordinates(unit, metres)
        if not (reference.is_geographic or reference.is_projected):
            raise InputError(f"{quoted(system)} is no map. Export it in a projected system.")
        to_globe = _transformer(system, LONGITUDE_AND_LATITUDE)
    except (pyproj.exceptions.ProjError, IndexError, UnicodeError):
        raise InputError(
            f"the coordinate system {quoted(system)} is not known. Name one such as EPSG:25832."
        ) from None
    if reference.is_geographic:
        _check_degrees(points)
        unit = DEGREES
        # So that a site on the date line has its middle there.
        points = points - np.outer(np.round((points[:, 0] - points[0, 0]) / 360), (360, 0))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    longitude, latitude = to_globe.transform(*middle)
    if not math.isfinite(longitude + latitude):
        raise InputError(f"its points lie outside {quoted(system)}. Name the system they are in.")
    local = f"+proj=tmerc +lat_0={latitude:.9f} +lon_0={longitude:.9f} +datum=WGS84"
    projected = Coordinates(unit, metres, system, _transformer(system, local))
    if not reference.is_geographic:
        # An equal-area map may be true along both of its axes, and out along their diagonals.
        steps = projected.to_metres(middle + 100 * np.eye(2)) - projected.to_metres(middle)
        if (np.abs(np.linalg.svdvals(steps / (100 * metres)) - 1) < _MOST_STRETCH).all():
            return Coordinates(unit, metres, system)
    if not (np.abs(projected.to_metres(points)) <= _WIDEST).all():
        raise InputError(f"it is over the limit of {2 * _WIDEST // 1000} km across. Cut it down.")
    return projected


def moved_between(points: Array, source: str, target: str) -> tuple[Array, tuple[Doubt, ...]]:
    """(n, 2) points of one reference system in another, with any doubt of the shift."""
    import pyproj

    transformer = _transformer(source, target)
    moved = Coordinates(projection=transformer).to_metres(points)
    accuracy = transformer.accuracy
    if accuracy < 0:  # PROJ chooses among several ways for each point, or it knows none
        with suppress(pyproj.exceptions.ProjError):
            accuracy = transformer.get_last_used_operation().accuracy
    if not accuracy:
        return moved, ()
    first, second = (one_line(pyproj.CRS(each).name)[:60] for each in (source, target))
    how = f"good only to {accuracy:g} m" if accuracy > 0 else "of unknown accuracy"
    text = (
        f"The route is in {first} and the site in {second}, and the shift between them is {how}. "
        "Give both in one coordinate system."
    )
    return moved, (Doubt(text, accuracy if accuracy > 0 else math.inf),)


def _transformer(source: str, target: str) -> "pyproj.Transformer":
    import pyproj

    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def _check_degrees(points: Array) -> None:
    east, north = np.abs(points).max(axis=0)
    if east <= 90 < north <= 180:
        raise InputError("its latitudes pass 90°. Put each longitude before its latitude.")
    if east > 360 or north > 90:
        raise InputError("its coordinates are too large for longitudes and latitudes.")
