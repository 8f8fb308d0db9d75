"""A level file's table, seen as pieces in metres. Only the keys that an edit changes are rewritten.

A piece is called by its table's key and its place in that list, as "box 2", or by the key alone
where there is only one, as "bay".
"""

import json
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
import pydantic

from viewer.base.arrays import Array
from viewer.base.documents import Table, validate
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.base.values import choose, parse_number
from viewer.scenes.editing.screen import xy
from viewer.scenes.editing.session import digest_of
from viewer.scenes.vehicles.editor.ground import Ground
from viewer.scenes.vehicles.editor.shapes import Box, Outline, Post, Shape, Stand, Via
from viewer.vehicles.formats.fields import METRES
from viewer.vehicles.formats.level_writing import built_in_name
from viewer.vehicles.formats.site_files import SITE_FORMAT, BoxTable, SiteTable
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import Site
from viewer.vehicles.planning.waypoints import MOST_WAYPOINTS

LISTS = ("polygon", "box", "post", "line")
MARKS = ("start", "bay", "exit")
SINGLES = (*MARKS, "picture", "area")
MOST_OF_A_KIND = 10_000

_FLAG = pydantic.TypeAdapter(bool)  # which takes "yes" and 1, as a level file does


@dataclass(frozen=True)
class FileUnits:
    """How a file's figures become metres from a place near its start."""

    unit: str
    origin: complex  # in that unit

    def place(self, pair: Any) -> complex:
        return (complex(*map(parse_number, pair)) - self.origin) * METRES[self.unit]

    def pair(self, place: complex) -> list[float]:
        return [_tidy(each) for each in xy(place / METRES[self.unit] + self.origin)]

    def read(self, key: str, item: Table, rig: Rig | None) -> Shape:
        def metres(name: str) -> float:
            return parse_number(item[name]) * METRES[self.unit]

        heading = math.radians(parse_number(item.get("heading", 0)))
        if "points" in item:
            return Outline(tuple(map(self.place, item["points"])), key != "line")
        if key == "via":
            return Via(self.place(item["position"]), heading if "heading" in item else None)
        if "radius" in item:
            return Post(self.place(item["centre"]), metres("radius"))
        if rig and "position" in item:
            return Stand(self.place(item["position"]), heading, rig)
        return Box(self.place(item["centre"]), metres("length"), metres("width"), heading)

    def write(self, shape: Shape) -> Table:
        metres = METRES[self.unit]
        if isinstance(shape, Outline):
            return {"points": [self.pair(corner) for corner in shape.corners]}
        if isinstance(shape, Post):
            return {"centre": self.pair(shape.centre), "radius": _tidy(shape.radius / metres)}
        if isinstance(shape, Via):
            aim = {
                name: _tidy(math.remainder(math.degrees(each), 360))
                for name, each in shape.sizes.items()
            }
            return {"position": self.pair(shape.centre), **aim}
        heading = _tidy(math.remainder(math.degrees(shape.heading), 360))
        if isinstance(shape, Stand):
            return {"position": self.pair(shape.position), "heading": heading}
        sizes = {"length": _tidy(shape.length / metres), "width": _tidy(shape.width / metres)}
        return {"centre": self.pair(shape.centre), **sizes, "heading": heading}


@dataclass(frozen=True, eq=False)
class Piece:
    key: str
    item: Table
    shape: Shape
    site: Site  # what it adds to the yard

    @property
    def look(self) -> str:
        if self.key == "line":
            return "kerb" if self.is_kerb else "paint"
        return self.site[0].look if self.site else self.key

    @property
    def is_kerb(self) -> bool:
        return any(self.site.kerbs)

    @property
    def is_reverse(self) -> bool:
        return _FLAG.validate_python(self.item.get("reverse", False))

    @property
    def title(self) -> str:
        return str(self.item.get("name") or f"the {self.look}")


@dataclass(frozen=True, eq=False)
class Layout:
    text: str  # the table as JSON, but for its ground
    origin: complex
    ground: Ground

    @cached_property
    def table(self) -> Table:
        link = {"source": json.loads(self.ground.link)} if self.ground.link else {}
        return json.loads(self.text) | link

    @cached_property
    def digest(self) -> str:
        return digest_of(self.text + self.ground.link)

    @cached_property
    def units(self) -> FileUnits:
        return FileUnits(choose(self.table.get("unit", "m"), METRES, "unit"), self.origin)

    @cached_property
    def rig(self) -> Rig:
        return _rig_of(json.dumps(self.table["vehicle"]))

    @cached_property
    def vehicle_name(self) -> str:
        vehicle = self.table["vehicle"]
        return built_in_name(vehicle) or str(vehicle.get("name", "your vehicle"))

    @cached_property
    def pieces(self) -> dict[str, Piece]:
        listed = {
            f"{key} {index}": self.piece_from(key, item)
            for key in (*LISTS, "via")
            for index, item in enumerate(self.table.get(key, ()))
        }
        singles = {key: self.table[key] for key in SINGLES if key in self.table}
        singles |= {"area": {"points": singles["area"]}} if "area" in singles else {}
        return listed | {key: self.piece_from(key, item) for key, item in singles.items()}

    @property
    def waypoints(self) -> list[str]:
        return [f"via {index}" for index in range(len(self.table.get("via", ())))]

    @property
    def whole_table(self) -> Table:
        return self.table | self.ground.table

    @property
    def ground_site(self) -> Site:
        return self.ground.site(METRES[self.units.unit], self.origin)

    @cached_property
    def is_blank(self) -> bool:
        return self.pieces.keys() <= {"start", "bay"} and not self.ground.digest

    def box(self, name: str) -> Box:
        """The shape of the bay or of the picture."""
        return cast(Box, self.pieces[name].shape)

    def piece_from(self, key: str, item: Table) -> Piece:
        """An item that no level could hold is refused."""
        return _piece(key, json.dumps(item), self.units, self.rig if key in SINGLES else None)

    def reshaped(self, name: str, shape: Shape) -> Piece:
        piece = self.pieces[name]
        before, after = self.units.write(piece.shape), self.units.write(shape)
        changed = {key: value for key, value in after.items() if value != before.get(key)}
        return self.piece_from(piece.key, piece.item | changed)

    def site(self, without: str = "") -> Site:
        return _site(self, without if without in self.pieces and without not in SINGLES else "")

    def corners(self, without: str = "") -> Array:
        return _corners(self, without)

    def piece_at(self, place: complex, reach: float) -> str:
        """The smallest there, so that a post on a lawn can be picked. Never the picture."""
        names, tree = self._tree
        gaps = {name: abs(self.pieces[name].shape.centre - place) for name in self.waypoints}
        if gaps and min(gaps.values()) < 3 * reach:
            return min(gaps, key=gaps.__getitem__)
        found = sorted(tree.query(shapely.Point(xy(place)), "dwithin", reach))
        return names[found[shapely.area(tree.geometries[found]).argmin()]] if found else ""

    def pieces_touching(self, geometry: "shapely.Geometry") -> list[str]:
        names, tree = self._tree
        return [names[index] for index in sorted(tree.query(geometry, "intersects"))]

    @cached_property
    def _tree(self) -> tuple[list[str], "shapely.STRtree"]:
        names = [name for name in self.pieces if name != "picture"]
        shapes = {name: self.pieces[name].shape.geometry for name in names}
        shapes |= {"area": shapely.boundary(shapes["area"])} if "area" in shapes else {}
        return names, shapely.STRtree([*shapes.values()])

    # Each of these returns a new layout.

    def with_keys(self, **values: object) -> "Layout":
        """A value of None removes its key."""
        return layout_of(json.loads(self.text) | values, self.origin, self.ground)

    def with_item(self, name: str, item: Table | None) -> "Layout":
        """None removes the piece."""
        key, _, number = name.partition(" ")
        if key in SINGLES:
            return self.with_keys(**{key: item["points"] if item and key == "area" else item})
        items = list(self.table.get(key, ()))
        items[int(number) : int(number) + 1] = [] if item is None else [item]
        if key == "via":
            return self.with_route(items)
        if len(items) > MOST_OF_A_KIND:
            raise InputError(f"A level holds {MOST_OF_A_KIND:,} of each kind. Delete one first.")
        return self.with_keys(**{key: items or None})

    def with_route(self, waypoints: list[Table]) -> "Layout":
        """A level with no bay keeps its route, even an empty one."""
        if len(waypoints) > MOST_WAYPOINTS:
            raise InputError(f"A route has up to {MOST_WAYPOINTS} waypoints. Delete one first.")
        return self.with_keys(via=waypoints if waypoints or "bay" not in self.table else None)

    def name_for(self, key: str) -> str:
        """What a new piece would be called."""
        return key if key in SINGLES else f"{key} {len(self.table.get(key, ()))}"


def layout_of(table: Table, origin: complex, ground: Ground) -> Layout:
    kept = {key: table[key] for key in sorted(table) if table[key] is not None}
    return layout_in(json.dumps(kept), origin, ground)


layout_in = lru_cache(maxsize=8)(Layout)


@lru_cache(maxsize=8)
def _rig_of(text: str) -> Rig:
    return VEHICLES.open(json.loads(text)).value


@lru_cache(maxsize=4 * MOST_OF_A_KIND + 1000)
def _piece(key: str, text: str, units: FileUnits, rig: Rig | None) -> Piece:
    item, site = json.loads(text), Site(())
    shape = units.read(key, item, rig)
    try:
        if key in LISTS:
            table = validate(SiteTable, {"unit": units.unit, key: [item]}, key, SITE_FORMAT)
            site = table.site((units.origin.real, units.origin.imag))
        elif key == "area":
            validate(SiteTable, {"polygon": [item]}, key, SITE_FORMAT)
        elif isinstance(shape, Box):
            validate(BoxTable, units.write(shape), key, SITE_FORMAT)
    except InputError as error:
        raise InputError(f"That cannot be, as {str(error).partition(': ')[2]}") from None
    return Piece(key, item, shape, site)


@lru_cache(maxsize=4)
def _site(layout: Layout, without: str) -> Site:
    sites = [piece.site for name, piece in layout.pieces.items() if name != without]
    obstacles = tuple(each for site in sites for each in site)
    return Site(obstacles, tuple(line for site in sites for line in site.lines))


@lru_cache(maxsize=4)
def _corners(layout: Layout, without: str) -> Array:
    pieces = (piece for name, piece in layout.pieces.items() if name != without and piece.site)
    return np.array([corner for piece in pieces for corner in piece.shape.corners], complex)


def _tidy(number: float) -> float:
    """To four places, and a whole number without its point."""
    rounded = round(float(number), 4)
    return int(rounded) if rounded.is_integer() else rounded
