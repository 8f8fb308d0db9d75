"""The drawing under a level: how each layer is taken, and what it shows that stops nothing."""

import copy
import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewer.base.documents import Table
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.draw import palette
from viewer.draw.palette import mix
from viewer.draw.picture import Picture
from viewer.scene.controls import Controls
from viewer.scenes.vehicles.backdrops import blank_backdrop, edges_of
from viewer.scenes.vehicles.editor.ground import Ground
from viewer.scenes.vehicles.editor.layout import Layout
from viewer.scenes.vehicles.editor.session import Session
from viewer.vehicles.formats.feature_files import is_drawing, read_drawing
from viewer.vehicles.formats.features import Drawing
from viewer.vehicles.formats.fields import METRES
from viewer.vehicles.formats.level_grounds import LinkTable, refresh_site
from viewer.vehicles.model.sites import Label, pieces_of

ROLES = {"": "wall", "kerbs": "kerb", "ignore": "ignored", "area": "area"}  # by the key of `site`

_UNITS = ("m", "mm", "cm", "ft", "usft", "in", "yd")


class Underlay(NamedTuple):
    layers: tuple[str, ...] = ()
    unit: str = ""  # of a DXF
    picture: Picture | None = None
    labels: tuple[Label, ...] = ()


def underlay_of(layout: Layout) -> Underlay:
    """It is read from the drawing, and is only to look at, so a replay can do without it."""
    link = layout.table.get("source")
    return _underlay(json.dumps(link), METRES[layout.units.unit]) if link else Underlay()


def role_of(layout: Layout, layer: str) -> str:
    link = LinkTable.model_validate(layout.table["source"] | {"ground": []})
    lists = {"area": link.area, "ignore": link.ignore, "kerbs": link.kerbs}
    return next(
        (key for key, names in lists.items() if layer.casefold() in map(str.casefold, names)), ""
    )


def take_next_role(session: Session, layer: str) -> None:
    """A layer that encloses nothing cannot be the area, and so becomes a wall again."""
    link = LinkTable.model_validate(session.layout.table["source"])
    roles = list(ROLES)
    role = roles[(roles.index(role_of(session.layout, layer)) + 1) % len(roles)]
    others = {
        key: [each for each in getattr(link, key) if each.casefold() != layer.casefold()]
        for key in roles[1:]
    }
    wanted = others | ({role: [*others[role], layer]} if role else {})
    session.rereading = json.dumps([wanted, others] if role else [others])


def take_next_unit(session: Session) -> None:
    """The first click confirms a unit that was only guessed."""
    link, unit = session.layout.table["source"], underlay_of(session.layout).unit
    first = _UNITS.index(unit) + ("unit" in link or not link.get("doubts")) if unit in _UNITS else 0
    session.rereading = json.dumps([{"unit": each} for each in _UNITS[first:] + _UNITS[:first]])


def reread(session: Session, controls: Controls) -> None:
    """With the first of some changes that the drawing allows. The result enters the run."""
    if not (changes := session.rereading):
        return
    layout = session.layout
    if answer := controls.ask(f"drawing {changes}", lambda: _reread(layout, json.loads(changes))):
        session.rereading = ""
        if "error" in answer:
            raise InputError(answer["error"])
        ground = Ground.of(answer["shape"])
        session.ground, session.ground_digest = ground.packed, ground.digest
        session.link = json.dumps(answer["source"] | {"file": layout.table["source"]["file"]})


def _reread(layout: Layout, changes: list[Table]) -> Table:
    errors = []
    for change in changes:
        table = copy.deepcopy(layout.whole_table)
        table["source"] = {
            key: each for key, each in (table["source"] | change).items() if each != []
        }
        try:
            refresh_site(table)
        except InputError as error:
            errors.append(str(error))
        else:
            del table["source"]["file"]  # a run holds no whole path
            return {"shape": table["shape"], "source": table["source"]}
    return {"error": errors[0]}


@lru_cache(maxsize=2)
def _underlay(text: str, metres: float) -> Underlay:
    link = LinkTable.model_validate(json.loads(text))
    try:
        if not is_drawing(path := Path(link.file)):
            return Underlay()
        drawing = _drawing(path, link.unit, path.stat().st_mtime_ns)
        site = drawing.site(link.kerbs, link.ignore)
    except (InputError, OSError):
        return Underlay()
    underlay, picture = site.underlay.moved(-site.to_metres(link.zero)), blank_backdrop()
    pieces, _ = pieces_of(np.array(underlay.shapes, dtype=object))
    is_solid = shapely.get_dimensions(pieces) == 2
    lines = np.r_[pieces[~is_solid], shapely.get_rings(pieces[is_solid])]
    points, owners = shapely.get_coordinates(lines, return_index=True)
    joined, paint = owners[:-1] == owners[1:], mix(palette.ASPHALT, palette.ROAD_PAINT, 0.3)
    picture.lines(points[:-1][joined], points[1:][joined], paint, width=1.2)
    if area := link.area_in((0.0, 0.0), metres):
        picture.lines(*edges_of(area), mix(palette.ASPHALT, palette.CHAINS, 0.7), width=1.5)
    unit = drawing.coordinates.unit if path.suffix.lower() == ".dxf" else ""
    return Underlay(tuple(filter(None, drawing.layers)), unit, picture, underlay.labels)


@lru_cache(maxsize=1)
def _drawing(path: Path, unit: str | None, modified: int) -> Drawing:
    return read_drawing(path, unit)
