"""A site: the obstacles that a rig must keep clear of."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError, printable, quoted
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.verdicts import Doubt

OPEN_GROUND = 1e9  # metres: the clearance where there are no obstacles, kept finite

_SAMPLED = 32  # one shape in this many is measured first


@dataclass(frozen=True, eq=False)
class Source:
    """The file that a site came from, and what its reader has to say of it."""

    name: str
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    # A drawing's width in metres, if that rests on the unit in its header, which is often wrong.
    declared_span: float | None = None
    projection: str = ""  # of a map, whose metres are measured from its own middle
    area: "shapely.Geometry | None" = None  # of its site, for a list of some of its obstacles


@dataclass(frozen=True, eq=False, slots=True)
class Obstacle:
    name: str
    shape: "shapely.Geometry"  # a polygon is solid, and a line is a wall with no inside
    look: str = "wall"
    kerb: bool = False  # it stops wheels only, and a body may hang over it
    layer: str = ""  # of the drawing that it came from
    kind: str = ""  # the `type` of a GeoJSON feature
    source: Source | None = None  # as `load_site` gives it, so that its doubts go with it


class Label(NamedTuple):
    """A line of a drawing's own text."""

    text: str
    place: complex  # on its baseline
    up: complex  # from there to the top of a capital
    align: str = "left"  # the end of it that is at `place`, or "center"


@dataclass(frozen=True, eq=False)
class Underlay:
    """What a drawing shows that stops nothing: its text, and the layers that are ignored."""

    shapes: tuple["shapely.Geometry", ...] = ()
    labels: tuple[Label, ...] = ()

    def moved(self, by: Array) -> "Underlay":
        shapes = shapely.transform(np.array(self.shapes, dtype=object), lambda points: points + by)
        labels = (each._replace(place=each.place + complex(*by)) for each in self.labels)
        return Underlay(tuple(shapes), tuple(labels))


@dataclass(frozen=True, eq=False)
class Gap:
    """The shortest way from some shapes to an obstacle."""

    width: float
    obstacle: Obstacle | None
    ends: Array  # (2, 2): on the shapes, then on the obstacle


@dataclass(frozen=True, eq=False)
class Site(Sequence[Obstacle]):
    """A sequence of obstacles, in metres."""

    obstacles: tuple[Obstacle, ...]
    lines: tuple[Array, ...] = ()  # painted on the ground, and no obstacle
    coordinates: Coordinates = Coordinates()  # noqa: RUF009 - it is frozen
    source: Source | None = None
    line_names: tuple[str, ...] = ()  # of the first `lines`
    area: "shapely.Geometry | None" = None  # the known ground, where that has bounds
    underlay: Underlay = Underlay()

    def __len__(self) -> int:
        return len(self.obstacles)

    def __getitem__(self, index: Any) -> Any:
        return self.obstacles[index]

    def __iter__(self) -> Iterator[Obstacle]:
        return iter(self.obstacles)

    def __repr__(self) -> str:
        return f"<Site of {len(self):,} obstacles>"

    def to_metres(self, points: ArrayLike) -> Array:
        """Points in the file's own coordinates, such as longitude and latitude, in metres."""
        return self.coordinates.to_metres(points)

    def from_metres(self, points: ArrayLike) -> Array:
        """Points in metres, in the file's own coordinates."""
        return self.coordinates.from_metres(points)

    def measured_from(self, origin: ArrayLike) -> "Site":
        """The same site with `origin`, in metres, as its (0, 0). It still maps onto its file."""
        shift = np.asarray(origin, dtype=float)
        *shapes, area = shapely.transform([*self.shapes, self.area], lambda points: points - shift)
        x, y = shift + self.coordinates.origin
        moved = (replace(each, shape=shape) for each, shape in zip(self, shapes, strict=True))
        return replace(
            self,
            obstacles=tuple(moved),
            lines=tuple(line - shift for line in self.lines),
            coordinates=replace(self.coordinates, origin=(x, y)),
            area=area,
            underlay=self.underlay.moved(-shift),
        )

    def only(self, chosen: Array) -> "Site":
        """The same site with the obstacles that are true in `chosen`."""
        return replace(self, obstacles=tuple(compress(self.obstacles, chosen.tolist())))

    def with_findings(self, notes: Iterable[str] = (), doubts: Iterable[Doubt] = ()) -> "Site":
        """The same site, with more to be said of it."""
        old = self.source or Source("")
        source = replace(old, notes=(*old.notes, *notes), doubts=(*old.doubts, *doubts))
        return replace(self, source=source)

    @cached_property
    def shapes(self) -> Array:
        return np.fromiter((each.shape for each in self.obstacles), object, len(self))

    @cached_property
    def kerbs(self) -> Array:
        """Whether each obstacle is one."""
        return np.fromiter((each.kerb for each in self.obstacles), bool, len(self))

    @cached_property
    def bounds(self) -> Array:
        """The bottom left and the top right of its obstacles."""
        return np.reshape(shapely.total_bounds(self.shapes), (2, 2))

    @cached_property
    def _tree(self) -> "shapely.STRtree":
        return shapely.STRtree(self.shapes)

    def gap(self, shapes: Array) -> Gap:
        """The least clearance of an array of shapely geometries, which is 0 where one touches."""
        if not self.obstacles:
            return Gap(OPEN_GROUND, None, np.zeros((2, 2)))
        # The gap of a few bounds that of all, and the tree then passes over most of them.
        bound = self.gap(shapes[::_SAMPLED]).width + 1e-9 if len(shapes) > 4 * _SAMPLED else None
        pairs, widths = self._tree.query_nearest(
            shapes, bound, return_distance=True, all_matches=False
        )
        shape, index = pairs[:, widths.argmin()]
        obstacle = self.obstacles[index]
        ends = shapely.get_coordinates(shapely.shortest_line(shapes[shape], obstacle.shape))
        return Gap(float(widths.min()), obstacle, ends)

    def touches(self, shapes: Array) -> Array:
        """(2, pairs): the index of a shape, over that of an obstacle that it touches."""
        return self._tree.query(shapes, predicate="intersects")

    def within(self, shapes: Array, distance: float) -> Array:
        """The same for pairs that are no further apart than `distance`."""
        if not distance:
            return self.touches(shapes)
        return self._tree.query(shapes, predicate="dwithin", distance=distance)


def site_of(obstacles: Any) -> Site:
    """What a caller gives as obstacles: a site, or its obstacles, geometries or (k, 2) corners."""
    if isinstance(obstacles, Site):
        return obstacles
    if isinstance(obstacles, shapely.Geometry):
        obstacles = [obstacles]
    if isinstance(obstacles, str) or not np.iterable(obstacles):
        raise InputError(
            f"obstacles must be a list of shapes, or what load_site gives, not {quoted(obstacles)}."
        )
    found = (obstacle_of(each, f"obstacle {number}") for number, each in enumerate(obstacles, 1))
    site = Site(tuple(each for each in found if not shapely.is_empty(each.shape)))
    sources = list(dict.fromkeys(each.source for each in site if each.source))
    return _from_files(site, sources) if sources else site


def _from_files(site: Site, sources: list[Source]) -> Site:
    """Obstacles that were taken out of their sites, with those sites' doubts and areas."""
    smallest = min(sources, key=lambda each: each.declared_span or math.inf)
    doubts = [doubt for each in sources for doubt in each.doubts]
    if len({each.projection for each in sources}) > 1:
        names = listed(each.name for each in sources)
        apart = f"{names} do not line up, as a map is measured from its own middle."
        doubts.append(Doubt(f"{apart} Join them in one file."))
    notes = tuple(note for each in sources for note in each.notes)
    areas = [each.area for each in sources if each.area is not None]
    area = shapely.union_all(areas) if areas else None
    return replace(site, source=replace(smallest, notes=notes, doubts=(*doubts,)), area=area)


def obstacle_of(given: Any, name: str) -> Obstacle:
    if isinstance(given, Obstacle):
        return given
    is_shape = isinstance(given, shapely.Geometry)
    try:
        points = shapely.get_coordinates(given) if is_shape else np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.shape[1:] != (2,) or not np.isfinite(points).all():
        raise InputError(f"{name} must be a shapely geometry or (k, 2) corners, all finite.")
    if not is_shape:
        is_solid = len(points) > 2
        given = shapely.Polygon(points) if is_solid else shapely.MultiPoint(points).convex_hull
    return Obstacle(name, mended(given))


def mended(shapes: Any) -> Any:
    """Shapes whose outlines may cross themselves or enclose nothing, made fit to measure."""
    solid = np.array(shapely.make_valid(shapes, method="structure"))
    # That drops a wall traced out and back, which has no inside. The other method keeps it.
    is_broken = ~shapely.is_valid(shapes) & (shapely.get_dimensions(solid) == 2)
    whole = shapely.make_valid(np.asarray(shapes)[is_broken])
    solid[is_broken] = shapely.union_all([solid[is_broken], whole], axis=0)
    return solid[()]


def pieces_of(shapes: Array) -> tuple[Array, Array]:
    """The points, lines and polygons that some geometries are made of, and the owner of each."""
    owners = np.arange(len(shapes))
    while (shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes, index = shapely.get_parts(shapes, return_index=True)
        owners = owners[index]
    is_there = ~shapely.is_empty(shapes)
    return shapes[is_there], owners[is_there]


def one_line(name: str) -> str:
    """A name from a file, as text that no terminal acts on and that cannot start a new line."""
    return printable(name).replace("\n", " ")


def listed(names: Iterable[str], most: int = 4) -> str:
    """Such as "the gate, the wall and the bin"."""
    shown = list(dict.fromkeys(map(one_line, names)))
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
