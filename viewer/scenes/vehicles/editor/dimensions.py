"""The figures around a piece: its own sides, and the gaps to its neighbours."""

import cmath
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from viewer.base.lazy_shapely import shapely
from viewer.scenes.editing.screen import Screen, xy
from viewer.scenes.vehicles.editor.layout import Layout
from viewer.scenes.vehicles.editor.shapes import Shape, Side, places_of

TAG = 58 + 20j  # points: the size of a figure's label

_OFFSET = 16.0  # points from a side to its dimension line
_MOST_SIDES, _MOST_GAPS = 24, 3
_NEIGHBOURS = 12  # the nearest, among which gaps are looked for
_WIDEST_GAP = 8.0  # metres
_TOUCHING = 0.005


@dataclass(frozen=True)
class Dimension:
    name: str  # one of a shape's sides, or "gap" and a number
    start: complex
    end: complex
    tag: complex  # the middle of its label

    @property
    def metres(self) -> float:
        return abs(self.end - self.start)

    def is_under(self, place: complex, point: float, margin: float = 0.5) -> bool:
        apart = (place - self.tag) / point
        return abs(apart.real) < margin * TAG.real and abs(apart.imag) < margin * TAG.imag


@lru_cache(maxsize=4)
def dimensions_of(layout: Layout, name: str, shape: Shape, screen: Screen) -> list[Dimension]:
    """Those that are in sight, where `shape` stands in place of the piece called `name`."""
    found: list[Dimension] = []
    grips = [*shape.grips(screen).values(), shape.centre]

    def add(label: str, start: complex, end: complex, *tags: complex) -> None:
        """With its label at the first of some places that is clear of the rest."""
        for dimension in (Dimension(label, start, end, tag) for tag in tags):
            hides = any(dimension.is_under(grip, screen.point, 0.6) for grip in grips)
            if not (hides or any(each.is_under(dimension.tag, screen.point, 1) for each in found)):
                found.append(dimension)
                return

    def clear(way: complex) -> complex:
        """The step that takes a label off a line, that way."""
        way /= abs(way)
        return way * screen.point * (abs(way.real) * TAG.real + abs(way.imag) * TAG.imag + 8) / 2

    for label, (start, end) in shape.sides(screen).items():
        middle = screen.middle_of(start, end, 0)
        if middle is not None and start != end and len(found) < _MOST_SIDES:
            aside = -1j * (end - start) / abs(end - start) * _OFFSET * screen.point
            add(label, start + aside, end + aside, middle + aside + clear(aside))
    for number, (start, end) in enumerate(gaps_around(layout, name, shape)):
        middle, along, across = (start + end) / 2, clear(end - start), clear(1j * (end - start))
        inside = [middle] if abs(end - start) > 2.6 * abs(along) else []
        add(f"gap {number}", start, end, *inside, end + along, middle + across, middle - across)
    return found


@lru_cache(maxsize=4)
def gaps_around(layout: Layout, name: str, shape: Shape) -> list[Side]:
    """The shortest lines from a shape to what is near, on different sides and in the open."""
    if name in ("picture", "area") or name in layout.waypoints:
        return []
    own = shape.geometry
    around = np.array([shapely.envelope(own).buffer(_WIDEST_GAP)])
    sites = (layout.site(without=name), layout.ground_site)
    others = np.concatenate([site.shapes[np.sort(site.touches(around)[1])] for site in sites])
    others = others[~shapely.contains_xy(others, *xy(shape.centre))]  # such as the lawn under it
    widths = shapely.distance(own, others)
    nearest = np.argsort(widths, kind="stable")[:_NEIGHBOURS]
    gaps: list[Side] = []
    for rank, index in enumerate(nearest):
        if widths[index] > _TOUCHING and len(gaps) < _MOST_GAPS:
            start, end = _gap(own, others[index])
            turns = (abs(cmath.phase((end - start) / (far - near))) for near, far in gaps)
            line = shapely.LineString(xy([start + (end - start) / 100, end]))
            is_open = not shapely.intersects(line, others[nearest[:rank]]).any()
            if is_open and min(turns, default=math.pi) > math.pi / 4:
                gaps.append((start, end))
    return gaps


def _gap(own: "shapely.Geometry", other: "shapely.Geometry") -> Side:
    """Between sides that run together, it is kept off the corner, where a grip would hide it."""
    start, end = map(complex, places_of(shapely.shortest_line(own, other)))
    shift = (start - end) * (1 + 1e-4 / abs(end - start))
    facing = shapely.intersection(own, shapely.transform(other, lambda points: points + xy(shift)))
    for middle in places_of(shapely.centroid(facing)):
        near = shapely.Point(xy((start + middle) / 2))
        if abs(shapely.distance(near, other) - abs(end - start)) < 1e-3:
            slide = ((middle - start) / (end - start)).imag * 0.5j * (end - start)
            return start + complex(slide), end + complex(slide)
    return start, end
