"""Which reader a drawing needs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from viewer.base.errors import InputError
from viewer.base.values import choose
from viewer.vehicles.formats.dxf.drawings import read_dxf
from viewer.vehicles.formats.features import Drawing
from viewer.vehicles.formats.fields import LENGTHS
from viewer.vehicles.formats.geojson_files import read_geojson

SUFFIXES = (".dxf", ".geojson", ".json")
_UNREADABLE = (".dwg", ".dgn", ".shp", ".gpkg", ".kml", ".kmz", ".gpx")


def is_drawing(path: Path) -> bool:
    if path.suffix.lower() in _UNREADABLE:
        raise InputError(f"{path} cannot be read as it is. Export it as DXF or GeoJSON.")
    return path.suffix.lower() in SUFFIXES


def read_drawing(
    path: Path, unit: str | None = None, *, assumed: str | None = None, shown: str | None = None
) -> Drawing:
    """A DXF or GeoJSON file. `unit` overrides a DXF's own, and `assumed` stands in for none.

    The layer `shown` is read even if it is off.
    """
    unit = None if unit is None else choose(unit, LENGTHS, "unit")
    with uncollected():
        if path.suffix.lower() == ".dxf":
            return read_dxf(path, unit, assumed, shown)
        return read_geojson(path, unit or assumed)


@contextmanager
def uncollected() -> Iterator[None]:
    """A large drawing is millions of live objects, which the collector would search many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
