"""A level that takes its ground from a drawing, made into one that stands alone.

The drawing's obstacles become `shape` tables, and every position is measured again from the start,
in the level's own unit. A saved run then replays wherever the drawing has gone.
"""

import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic
from pydantic import Field

from viewer.base.arrays import Array
from viewer.base.documents import Count, Number, Section, Table, read_table, validate, version_of
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.base.values import choose
from viewer.vehicles.formats.feature_files import is_drawing, read_drawing
from viewer.vehicles.formats.features import Drawing
from viewer.vehicles.formats.fields import FARTHEST, LENGTHS, METRES, FileName, Name, Unit, one_of
from viewer.vehicles.formats.site_files import BOX_LOOKS, POST_LOOKS, SITE_FORMAT, SiteTable
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import Obstacle, Site, Source, mended, one_line, pieces_of
from viewer.vehicles.model.verdicts import Doubt

MOST_SHAPES = 100_000
REACH = 2000  # metres from the start, within which a drawing's obstacles are kept
FINDINGS = ("doubts", "sized_doubts", "ground")  # keys of a `source` that its drawing decides

_MOST_CORNERS = 500_000
_WIDEST = 10_000  # metres; a wider drawing that seems to be in metres is likelier in millimetres
_WKT = re.compile(r"(POINT|LINESTRING|POLYGON) ?\([-+\d.e, ()]*\)")  # which cannot nest
_OLD_SHAPES = Doubt(
    "The level's own shapes are measured from its start, as they were before format 3. Give them "
    "in the drawing's coordinates, with format = 3 and no site.old_shapes."
)
_PLACES = ("position", "centre", "points")

# A position in a drawing's own unit, which may be the millimetre.
_Coordinate = Annotated[Number, Field(ge=-1000 * FARTHEST, le=1000 * FARTHEST)]
_Place = tuple[_Coordinate, _Coordinate]
_POINTS = pydantic.TypeAdapter[_Place | list[_Place]](_Place | list[_Place])


class ShapeTable(Section):
    """An obstacle of any form, as well-known text."""

    name: Name = ""
    wkt: str
    look: Annotated[str, one_of((*BOX_LOOKS, *POST_LOOKS), "look")] = "wall"
    kerb: bool = False

    @pydantic.field_validator("wkt")
    @classmethod
    def _require_shape(cls, text: str) -> str:
        shape = _shape_in(text)
        if shape is None or not (np.abs(shapely.get_coordinates(shape)) <= FARTHEST).all():
            raise InputError("write a shape such as LINESTRING (0 0, 5 0), a POINT or a POLYGON")
        return text

    def obstacle(self, number: int, origin: tuple[float, float], metres: float) -> Obstacle:
        shape = shapely.transform(shapely.from_wkt(self.wkt), lambda each: (each - origin) * metres)
        shape = shape if shape.is_valid else mended(shape)
        return Obstacle(self.name or f"shape {number}", shape, self.look, self.kerb)


class SourceTable(Section):
    file: FileName
    unit: str | None = None
    guess: str | None = None  # a unit that nobody has confirmed
    kerbs: list[str] = Field([])
    ignore: list[str] = Field([])
    area: list[str] = Field([])
    old_shapes: bool = False  # whether the level's own could have been meant in two places

    @pydantic.field_validator("kerbs", "ignore", "area", mode="before")
    @classmethod
    def _take_one(cls, layers: object) -> object:
        return [layers] if isinstance(layers, str) else layers

    def read(self, folder: Path, drawing: Drawing | None = None) -> Site:
        """`drawing` is its file, if that has been read already."""
        site = self._read_file(folder / self.file, drawing)
        return site.with_findings(doubts=[_OLD_SHAPES]) if self.old_shapes else site

    def _read_file(self, path: Path, drawing: Drawing | None) -> Site:
        if is_drawing(path):
            drawing = drawing or read_drawing(path, self.unit or self.guess)
            if self.guess and not self.unit:
                doubt = Doubt(
                    f"The unit of {one_line(path.name)} is only a guess, from its size: "
                    f"{drawing.coordinates.unit_name}. Give the true one with --unit."
                )
                source = replace(drawing.source, doubts=(doubt, *drawing.source.doubts))
                drawing = replace(drawing, source=source)
            return drawing.site(self.kerbs, self.ignore, self.area)
        if self.unit or self.guess or self.kerbs or self.ignore or self.area:
            raise InputError(f"{path} is no drawing. Give its unit and kerbs in the file itself.")
        return validate(SiteTable, read_table(path), str(path), SITE_FORMAT).site()


class LinkTable(SourceTable):
    """The drawing that a level's first `shapes` came from, and the place on it that is (0, 0)."""

    zero: _Place
    shapes: Annotated[Count, Field(ge=0)]
    doubts: list[str] = Field([])  # of the drawing, when the shapes were taken from it
    sized_doubts: list[tuple[str, Annotated[Number, Field(ge=0)]]] = Field([])  # with their metres
    ground: list[ShapeTable] = Field([])  # the polygons of its `area` layers

    def as_source(self) -> Source:
        sized = (Doubt(text, size, is_of_place=False) for text, size in self.sized_doubts)
        return Source(Path(self.file).name, (), (*map(Doubt, self.doubts), *sized))

    def area_in(self, origin: tuple[float, float], metres: float) -> "shapely.Geometry":
        return shapely.union_all([each.obstacle(0, origin, metres).shape for each in self.ground])


class _StartTable(pydantic.BaseModel):
    position: _Place


class _AnchorTable(pydantic.BaseModel):
    """The keys that place a drawing. The others are checked afterwards."""

    site: SourceTable
    unit: Unit = "m"
    start: _StartTable


def embed_site(
    table: Table, origin: str, folder: Path, newest: int, drawing: Drawing | None = None
) -> Site | None:
    """Replace a level's `site` with its obstacles. Returns that site, measured from the start."""
    if "site" not in table:
        return None
    if isinstance(table["site"], str):
        table["site"] = {"file": table["site"]}
    anchor = validate(_AnchorTable, table, origin, newest)
    try:
        site = _near_start(anchor.site.read(folder, drawing), anchor.start.position)
    except InputError as error:
        raise InputError(f"{origin}, key site: {error}") from None

    metres = METRES[anchor.unit]
    for owner, key in positions_in(table):
        try:
            points = np.reshape(_POINTS.validate_python(owner[key]), np.shape(owner[key]))
        except ValueError:
            continue  # it is named when the whole level is checked
        if points.size:
            owner[key] = (site.to_metres(points) / metres).round(6).tolist()
    drawn = list(_shape_tables(site, metres))
    link = {"file": os.path.realpath(folder / anchor.site.file), "shapes": len(drawn)}
    table["source"] = table["site"] | link | {"zero": list(anchor.start.position)}
    if isinstance(own := table.get("shape", []), list):
        if is_old := version_of(table, origin, newest) < 3:
            site = with_doubt_of_old_shapes(table, own, site)
        table["shape"] = drawn + _from_start(own, site, metres, is_old=is_old)
    _keep_findings(table["source"], site, metres)
    table["format"] = newest
    del table["site"]
    return site


def _from_start(tables: list[Any], site: Site, metres: float, *, is_old: bool) -> list[Any]:
    """A level's own `shape` tables, measured from the start.

    Before format 3 they were read as measured so already, and they stay wherever that put them
    within reach.
    """

    def move(points: Array) -> Array:
        if is_old and _is_within_reach(points * metres):
            return points
        return (site.to_metres(points) / metres).round(6)

    return moved_shapes(tables, move)


def with_doubt_of_old_shapes(table: Table, own: list[Any], site: Site) -> Site:
    """An old level's own shape that is within reach either way may have been meant either way.

    That is noted in its `source`, so that the doubt goes with it into runs and newer files.
    """
    link, metres = table["source"], metres_in(table)

    def is_ambiguous(shape: object) -> bool:
        points = shapely.get_coordinates(_shape_of(shape))
        readings = points * metres, site.to_metres(points)
        return all(map(_is_within_reach, readings)) and not np.allclose(*readings, atol=1e-3)

    if link.get("old_shapes") or not any(map(is_ambiguous, own)):
        return site
    link["old_shapes"] = True
    return site.with_findings(doubts=[_OLD_SHAPES])


def _is_within_reach(metres: Array) -> bool:
    return bool((np.abs(metres) < REACH).all())


def refresh_site(table: Table, drawing: Drawing | None = None) -> Site:
    """Replace a level's copy of its drawing with the drawing as it is now, and return that."""
    link = LinkTable.model_validate(table["source"])
    site = _near_start(link.read(Path(), drawing), link.zero)
    metres = metres_in(table)
    drawn, shapes = list(_shape_tables(site, metres)), table.get("shape", [])
    table["shape"], table["source"]["shapes"] = [*drawn, *shapes[link.shapes :]], len(drawn)
    _keep_findings(table["source"], site, metres)
    if [each["wkt"] for each in drawn] == [each["wkt"] for each in shapes[: link.shapes]]:
        return site
    name = Path(link.file).name
    note = f"{one_line(name)} has changed since this was saved, and is taken as it is now."
    return replace(site, source=site.source or Source(name)).with_findings([note])


def _keep_findings(link: Table, site: Site, metres: float) -> None:
    for key in FINDINGS:
        link.pop(key, None)
    if site.area is not None:
        near = shapely.intersection(site.area, shapely.Point(0, 0).buffer(REACH))
        link["ground"] = list(_shape_tables(Site((Obstacle("area", near),)), metres))
    for doubt in site.source.doubts if site.source else ():
        if doubt.size == math.inf:
            link.setdefault("doubts", []).append(doubt.text)
        else:
            link.setdefault("sized_doubts", []).append([doubt.text, doubt.size])


def keys_for_drawing(path: Path, rig: Rig) -> tuple[Table, Drawing]:
    """The `site` and the `start` of a new level on a drawing, whose own unit may well be wrong."""
    try:
        drawing = read_drawing(path)
        guess = _likelier_unit(drawing, rig) if path.suffix.lower() == ".dxf" else None
        drawing = read_drawing(path, guess) if guess else drawing
    except InputError as error:
        try:  # a survey grid in millimetres, taken for metres, is past the limits
            drawing, guess = read_drawing(path, "mm"), "mm"
        except InputError:
            raise error from None
    site = {"file": str(path.absolute())} | ({"guess": guess} if guess else {})
    start = {"position": _clear_start(drawing.site(), rig), "heading": 0}
    return {"site": site, "start": start}, drawing


def _likelier_unit(drawing: Drawing, rig: Rig) -> str | None:
    """None if its own gives it a site's size. A title block far from the rest does not count."""
    bounds = shapely.bounds(drawing.site().shapes)
    bulk = np.ptp(np.percentile(bounds.reshape(-1, 2), (10, 90), axis=0, method="nearest"), axis=0)
    span, least = np.max([bulk, *(bounds[:, 2:] - bounds[:, :2])]), outline_of(rig).length
    if span >= least and not (span > _WIDEST and drawing.coordinates.unit == "m"):
        return None
    sizes = {unit: span / drawing.coordinates.metres * LENGTHS[unit] for unit in ("m", "mm")}
    return next((unit for unit, size in sizes.items() if least <= size <= _WIDEST), None)


def _clear_start(site: Site, rig: Rig) -> list[float]:
    """A place in a drawing's own coordinates, near its middle, where a rig can stand."""
    corners = shapely.get_coordinates(site.shapes)
    middle = corners[np.abs(corners - np.median(corners, axis=0)).sum(axis=1).argmin()]
    outline = outline_of(rig)
    steps = (np.indices((21, 21)).reshape(2, -1).T - 10) * (outline.length / 2, rig.width)
    places = middle + steps[np.abs(steps).sum(axis=1).argsort(kind="stable")]
    parts = outline.at(rig.start()).reshape(-1, 2) + places[:, np.newaxis]
    is_blocked = np.zeros(len(places), bool)
    is_blocked[site.within(shapely.envelope(shapely.multipoints(parts)), rig.width / 4)[0]] = True
    return site.from_metres(places[is_blocked.argmin()].round()).round(8).tolist()


def require_room(drawing: Site, length: float, origin: str) -> None:
    """Refuse a drawing that is smaller than a rig of `length`, as its header's unit is wrong."""
    if drawing.source and (span := drawing.source.declared_span or length) < length:
        raise InputError(
            f"{origin}, key site: by its own unit, {drawing.source.name} is {span:.2f} m across, "
            "which is smaller than the rig. Give the true one, with site.unit or --unit."
        )


def _near_start(site: Site, start: tuple[float, float]) -> Site:
    origin = site.to_metres(start)
    if not np.isfinite(origin).all():
        raise InputError(f"The start at {quoted(start)} is not on its map. Give longitude first.")
    site = site.measured_from(origin)
    is_near = shapely.dwithin(site.shapes, shapely.Point(0, 0), REACH)
    cure = f"Give positions in the site's own coordinates, which are in {site.coordinates.unit}."
    if site.area is None and not is_near.any():
        raise InputError(f"No obstacle is within {REACH:,} m of the start. {cure}")
    if site.area is not None and not shapely.dwithin(site.area, shapely.Point(0, 0), REACH / 2):
        raise InputError(f"The area is over {REACH // 2:,} m from the start. {cure}")
    if shapely.get_num_coordinates(site.shapes[is_near]).sum() > _MOST_CORNERS:
        raise InputError(f"It has over {_MOST_CORNERS:,} corners. Cut it down to the yard.")
    return site.only(is_near)


def metres_in(table: Table) -> float:
    """The length of a level's unit."""
    return METRES[choose(table.get("unit", "m"), METRES, "unit")]


def positions_in(table: Table) -> Iterator[tuple[Table, str]]:
    yield from ((table, key) for key in ("view", "area") if key in table)
    for kind in ("start", "via", "bay", "exit", "picture", "polygon", "box", "post", "line"):
        items: Any = table.get(kind)
        for item in items if isinstance(items, list) else [items]:
            yield from ((item, key) for key in _PLACES if isinstance(item, dict) and key in item)


def moved_shapes(tables: list[Any], move: Callable[[Array], Array]) -> list[Any]:
    """A level's own `shape` tables. One that is wrong is left, to be named when it is checked."""

    def moved(table: Any) -> Any:
        if (shape := _shape_of(table)) is None:
            return table
        return table | {"wkt": shapely.to_wkt(shapely.transform(shape, move), -1)}

    return list(map(moved, tables))


def _shape_of(table: object) -> "shapely.Geometry | None":
    return _shape_in(table.get("wkt")) if isinstance(table, dict) else None


def _shape_in(text: object) -> "shapely.Geometry | None":
    if not (isinstance(text, str) and _WKT.fullmatch(text)):
        return None
    with np.errstate(all="ignore"):
        return shapely.from_wkt(text, on_invalid="ignore")


def _shape_tables(site: Site, metres: float) -> Iterator[Table]:
    pieces, owners = pieces_of(site.shapes)
    scaled: Array = shapely.transform(shapely.force_2d(pieces), lambda points: points / metres)
    for text, owner in zip(shapely.to_wkt(scaled, rounding_precision=6), owners, strict=True):
        obstacle = site[owner]
        shape = {"name": obstacle.name[:200], "wkt": text.replace("LINEARRING", "LINESTRING")}
        shape |= {"look": obstacle.look} if obstacle.look != "wall" else {}
        yield shape | ({"kerb": True} if obstacle.kerb else {})
