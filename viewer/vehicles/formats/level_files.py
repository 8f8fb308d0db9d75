"""Level files: a site with a vehicle, a start, a bay, and perhaps a run that wins it."""

import cmath
import copy
import hashlib
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic
from pydantic import Field

from viewer.base.arrays import Array
from viewer.base.documents import (
    Count,
    Document,
    Number,
    Section,
    Shelf,
    Table,
    locate,
    read_table,
    validate,
    version_of,
)
from viewer.base.errors import InputError
from viewer.base.files import note_input
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.formats.feature_files import is_drawing
from viewer.vehicles.formats.features import Drawing
from viewer.vehicles.formats.fields import METRES, Degrees, FileName, Name, Point, one_of
from viewer.vehicles.formats.level_grounds import (
    MOST_SHAPES,
    REACH,
    LinkTable,
    ShapeTable,
    embed_site,
    keys_for_drawing,
    refresh_site,
    require_room,
    with_doubt_of_old_shapes,
)
from viewer.vehicles.formats.site_files import SITE_FORMAT, BoxTable, Corners, SiteTable
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import Site, Source, one_line
from viewer.vehicles.model.verdicts import Doubt
from viewer.vehicles.parking.levels import Bay, Level, Mark, Run
from viewer.vehicles.planning.waypoints import MOST_WAYPOINTS, Waypoint, headings_at

LEVEL_FORMAT = 3

_DRIVING_KEYS = ("up", "down", "left", "right")
# Keys outside a fingerprint.
_COSMETIC = {"name", "hint", "line", "view", "run", "vehicle", "exit", "picture", "source"}
_COSMETIC |= {"area", "via"}
# A key that gives away another kind of file, and what to do with one.
_OTHER_FILES = {
    "scene": "It is a saved run, which `kinetoscope FILE` plays.",
    "wheelbase": "It is a vehicle file, so give it as a level's vehicle.",
}
_USUAL_VEHICLE = "refuse-lorry"  # on a drawing that is opened as it is
_TILE = 10_000  # a level on a survey grid moves by whole tiles, to where a float32 can draw it


class _StartTable(Section):
    position: Point
    heading: Degrees = 0

    def mark(self, origin: Point, metres: float) -> Mark:
        return Mark(np.subtract(self.position, origin) * metres, math.radians(self.heading))


class _ViaTable(Section):
    position: Point
    heading: Degrees | None = None
    reverse: bool = False

    def waypoint(self, origin: Point, metres: float) -> Waypoint:
        heading = None if self.heading is None else math.radians(self.heading)
        place = (complex(*self.position) - complex(*origin)) * metres
        return Waypoint(place, heading, -1 if self.reverse else 0)


class _BayTable(BoxTable):
    tolerance: Annotated[Number, Field(ge=0.1, le=20)] = 5
    holds: Annotated[Literal["last", "all"], one_of(("last", "all"), "value")] = "last"


class _PictureTable(BoxTable):
    """What the editor shows under the yard."""

    file: FileName


class _MoveTable(Section):
    held: list[Annotated[str, one_of(_DRIVING_KEYS, "input")]] = Field([])
    ticks: Annotated[Count, Field(ge=1, le=1_000_000)]


class _RunTable(Section):
    assist: bool = False
    moves: Annotated[list[_MoveTable], Field(min_length=1, max_length=100_000)]

    def build(self) -> Run:
        held = tuple(frozenset(move.held) for move in self.moves)
        return Run(self.assist, held, np.cumsum([move.ticks for move in self.moves]))


class _LevelTable(SiteTable):
    hint: Name = ""
    vehicle: Any
    start: _StartTable
    via: list[_ViaTable] | None = Field(None, max_length=MOST_WAYPOINTS)
    bay: _BayTable | None = None
    exit: _StartTable | None = None
    shape: list[ShapeTable] = Field([], max_length=MOST_SHAPES)
    picture: _PictureTable | None = None
    source: LinkTable | None = None
    view: tuple[Point, Point] | None = None
    area: Corners | None = None
    run: _RunTable | None = None

    @pydantic.field_validator("view")
    @classmethod
    def _require_area(cls, view: tuple[Point, Point] | None) -> tuple[Point, Point] | None:
        if view and np.ptp(view, axis=0).min() < 0.01:
            raise InputError("give two opposite corners of the rectangle to show")
        return view

    @pydantic.model_validator(mode="after")
    def _require_goal(self) -> Self:
        if self.bay is None and self.via is None:
            raise InputError("give a bay to park in, or a route as [[via]] tables")
        return self

    def site(self, origin: tuple[float, float] = (0.0, 0.0), roundness: float = math.inf) -> Site:
        """Its posts keep the fewest sides, as saved runs bump into those."""
        site, numbered = super().site(origin, roundness), enumerate(self.shape, 1)
        shapes = (each.obstacle(number, origin, METRES[self.unit]) for number, each in numbered)
        area: shapely.Geometry | None = None
        source, metres = None, METRES[self.unit]
        if self.area:
            area = shapely.Polygon(np.subtract(np.round(self.area, 6), origin) * metres)
        if self.source:  # of which only what is near was kept
            kept: shapely.Geometry = shapely.Point(np.negative(origin) * metres).buffer(REACH)
            kept = self.source.area_in(origin, metres) or kept
            area = kept if area is None else shapely.intersection(area, kept)
            if not shapely.area(area):
                raise InputError("The level's area lies off its drawing's. Move it, or remove it.")
            source = self.source.as_source()
        # A level's unnamed paint marks out its bays and lanes, and is there to be crossed.
        names = tuple(line.name for line in self.line if not line.kerb)
        obstacles = (*site.obstacles, *shapes)
        return replace(site, obstacles=obstacles, source=source, line_names=names, area=area)

    def build(self, vehicle: Document[Rig]) -> Level:
        metres = METRES[self.unit]
        x, y = origin_for(self.start.position)
        site = self.site((x, y))
        position = np.subtract(self.start.position, (x, y)) * metres
        via = tuple(each.waypoint((x, y), metres) for each in self.via or ())
        heading, run = math.radians(self.start.heading), self.run.build() if self.run else None
        bay = self._bay((x, y)) or _bay_at_end(vehicle.value, np.r_[position, heading], via)
        places = [position, *((each.place.real, each.place.imag) for each in via)]
        way_out = self.exit.mark((x, y), metres) if self.exit else None
        if self.view:
            view = np.sort(np.subtract(self.view, (x, y)), axis=0) * metres
        elif self.shape:  # a drawing may go on for miles
            points = np.array([*places, bay.centre, way_out.position if way_out else position])
            margin = outline_of(vehicle.value).length + vehicle.value.wheelbase
            view = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
        else:
            shapes = shapely.get_coordinates([each.shape for each in site.obstacles])
            points = np.concatenate([shapes, bay.corners, places])
            margin = 0.08 * np.ptp(points, axis=0).max()
            view = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])
        rules = self.model_dump_json(exclude=_COSMETIC, exclude_defaults=True)
        rules += "".join(line.model_dump_json() for line in self.line if line.kerb)
        fingerprint = hashlib.sha256(rules.encode()).hexdigest()
        level = Level(
            self.name, fingerprint, self.hint, site, vehicle, position, heading, bay, view, run
        )
        has_area = bool(self.area or (self.source and self.source.ground))
        level = replace(level, exit=way_out, has_view=bool(self.view), has_area=has_area)
        return replace(level, via=via, has_bay=bool(self.bay))

    def _bay(self, origin: Point) -> Bay | None:
        if not (bay := self.bay):
            return None
        metres = METRES[self.unit]
        angles = math.radians(bay.heading), math.radians(bay.tolerance)
        size = bay.length * metres, bay.width * metres
        return Bay(np.subtract(bay.centre, origin) * metres, size, *angles, bay.holds == "all")


def _bay_at_end(rig: Rig, start: Array, via: Sequence[Waypoint]) -> Bay:
    """Round the straight rig at the end of a route, so that the route can be played as a level."""
    place, heading = complex(*start[:2]), float(start[2])
    if via:
        place, heading = via[-1].place, headings_at(start, via)[-1]
    outline = outline_of(rig)
    place += cmath.rect(rig.wheelbase + rig.front_overhang - outline.length / 2, heading)
    size = outline.length + 0.6 * rig.width, float(outline.widths.max()) + 0.6 * rig.width
    return Bay(np.array([place.real, place.imag]), size, heading, math.radians(5), True)


def origin_for(start: Iterable[float]) -> list[int]:
    """The place in a level's file that becomes (0, 0)."""
    return [_TILE * round(each / _TILE) for each in start]


def _build(table: Table, origin: str, folder: Path, read: Drawing | None = None) -> Level:
    """`read` is its drawing, if that has been read already."""
    for key, mistake in _OTHER_FILES.items():
        if key in table and "bay" not in table:
            raise InputError(f"{origin} is not a level, which has a start and a bay. {mistake}")
    drawing = embed_site(table, origin, folder, LEVEL_FORMAT, read)
    level = validate(_LevelTable, table, origin, LEVEL_FORMAT)
    try:
        vehicle = VEHICLES.open(level.vehicle, folder)
    except InputError as error:
        raise InputError(f"{origin}, key vehicle: {error}") from None
    table["vehicle"] = vehicle.table  # so that a scene file that embeds the level stands alone
    for key, link in (("picture", level.picture), ("source", level.source)):
        if link:
            table[key]["file"] = os.path.realpath(note_input(folder / link.file))
    built = level.build(vehicle)
    if drawing is None:
        return built
    require_room(drawing, outline_of(vehicle.value).length, origin)
    return replace(built, site=_mapped(built.site, drawing))


def _mapped(site: Site, drawing: Site) -> Site:
    """A level's site, with the way back to the coordinates of the drawing that it was made from."""
    return replace(
        site,
        lines=site.lines + drawing.lines,
        line_names=site.line_names + drawing.line_names,
        coordinates=drawing.coordinates,
        source=drawing.source,
        underlay=drawing.underlay,
    )


def up_to_date(level: Document[Level]) -> Document[Level]:
    """A level that holds a copy of a drawing, on the drawing as it is now. A replay needs the copy.

    If the drawing cannot be read, the copy stays, and is in doubt.
    """
    if "source" not in level.table:
        return level
    try:
        return _refreshed(level)
    except InputError:
        name = Path(level.table["source"]["file"]).name
        note = f"{one_line(name)} cannot be read, so places are measured from the start."
        doubt = Doubt(
            f"{one_line(name)} cannot be read, so it may have changed since its obstacles were "
            "copied. Put it back, or give it with --site."
        )
        doubts = (*map(Doubt, level.table["source"].get("doubts", ())), doubt)
        site = replace(level.value.site, source=Source(name, (note,), doubts))
        return replace(level, value=replace(level.value, site=site))


def _refreshed(level: Document[Level]) -> Document[Level]:
    table = copy.deepcopy(level.table)
    drawing = refresh_site(table)
    if version_of(table, level.name, LEVEL_FORMAT) < 3:
        own = table["shape"][table["source"]["shapes"] :]
        drawing = with_doubt_of_old_shapes(table, own, drawing)
    built = _build(table, level.name, Path())
    return Document(level.name, table, replace(built, site=_mapped(built.site, drawing)))


class _Levels(Shelf[Level]):
    def open(self, source: object, folder: Path = Path()) -> Document[Level]:
        """A drawing too, as a level with a start somewhere clear and a route yet to be drawn."""
        if not (isinstance(source, str | os.PathLike) and is_drawing(Path(source))):
            return super().open(source, folder)
        path, vehicle = folder / Path(source).expanduser(), VEHICLES.open(_USUAL_VEHICLE)
        keys, drawing = keys_for_drawing(path, vehicle.value)
        table = {"name": path.stem[:200], "vehicle": _USUAL_VEHICLE, "via": [], **keys}
        return Document(path.stem, table, _build(table, str(path), folder, drawing))

    @property
    def names(self) -> tuple[str, ...]:
        """In the order that they teach."""
        cars = ("first-bay", "back-in", "kerbside")
        return (*cars, "straight-back", "slipway", "driveway", "dock", "double")


LEVELS = _Levels("level", Path(__file__).parent / "levels", _build)


def open_level(
    source: str, *, site: str | None = None, **reading: str | Sequence[str] | None
) -> Document[Level]:
    """A built-in level or a level file, with the keys of its `site` overridden by any given."""
    found = locate(source, LEVELS.names, LEVELS.kind)
    path = LEVELS.folder / f"{found}.toml" if isinstance(found, str) else found
    if is_drawing(path):
        raise InputError(
            f"{path} is a site, with no start or bay. Write those in a level file, "
            "and give this file as its site."
        )
    table = read_table(path)
    given = {key: value for key, value in reading.items() if value}
    file = {} if site is None else {"file": str(Path(site).absolute())}
    if "site" not in table and isinstance(table.get("source"), dict):
        table["source"] |= file | given  # its positions are measured from the start already
        level = Document(path.stem, table, _build(table, str(path), path.parent))
        return _refreshed(level) if file or given else up_to_date(level)
    if file or given:
        own = file or table.get("site")
        if not isinstance(own, str | dict):
            raise InputError(f"--{min(given)} is for a drawing. Give one with --site.")
        table["site"] = ({"file": own} if isinstance(own, str) else own) | given
    return Document(path.stem, table, _build(table, str(path), path.parent))


def read_site(path: Path) -> Site:
    """The obstacles in a site file, or in a level file."""
    table = read_table(path)
    is_level = "bay" in table or "via" in table
    shape, newest = (_LevelTable, LEVEL_FORMAT) if is_level else (SiteTable, SITE_FORMAT)
    drawing = embed_site(table, str(path), path.parent, newest) if is_level else None
    site = validate(shape, table, str(path), newest).site()
    for link in (table[key] for key in ("picture", "source") if key in table):
        note_input(path.parent / link["file"])
    if isinstance(table.get("vehicle"), str):
        note_input(path.parent / table["vehicle"])
    if drawing is not None:
        site = _mapped(site, drawing)
    elif "source" in table:
        site = open_level(str(path)).value.site
    if any(site.coordinates.origin):
        site = site.measured_from(np.negative(site.coordinates.origin))
    if not site.obstacles and site.area is None:  # or an empty file would say that anything fits
        raise InputError(f"{path} has no obstacles. Add a polygon, a box or a post.")
    return site
