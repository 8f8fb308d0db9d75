"""A site from a file of any format."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from viewer.base.errors import InputError, quoted
from viewer.vehicles.formats.feature_files import is_drawing, read_drawing
from viewer.vehicles.formats.level_files import read_site
from viewer.vehicles.model.sites import Site, Source


def load_site(
    path: str | os.PathLike[str],
    *,
    unit: str | None = None,
    kerbs: Iterable[str] = (),
    ignore: Iterable[str] = (),
    area: Iterable[str] = (),
) -> Site:
    """The obstacles in a DXF, GeoJSON, site or level file, each with a `name` and a `shape`.

    Shapes are in metres. `unit` overrides a DXF's own. `kerbs` names the layers that stop only
    wheels, `ignore` those that stop nothing, and `area` those that enclose where a rig may be. The
    result's `to_metres` and `from_metres` convert the file's own coordinates.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A site is the name of a file, not {quoted(path)}.")
    file = Path(path)
    layers = [
        [each] if isinstance(each, str) else list(map(str, each)) for each in (kerbs, ignore, area)
    ]
    if is_drawing(file):
        return _separable(read_drawing(file, unit).site(*layers), file)
    if unit or any(layers):
        raise InputError(f"{file} has no layers, and gives its own unit and kerbs. Edit it.")
    return _separable(read_site(file), file)


def _separable(site: Site, file: Path) -> Site:
    """Each obstacle takes the site's doubts and area along into any list that it is put in."""
    projection = site.coordinates.projection
    source = replace(
        site.source or Source(file.name),
        projection=projection.definition if projection else "",
        area=site.area,
    )
    obstacles = tuple(replace(each, source=source) for each in site)
    return replace(site, obstacles=obstacles, source=source)
