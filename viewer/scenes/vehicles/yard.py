"""The practice yard: a field of asphalt whose edges wrap, with a figure of eight painted on it."""

import math
from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import pairs_of, points_of
from viewer.draw.palette import faded
from viewer.draw.picture import Picture, Rectangle
from viewer.vehicles.control.reversing import tightest_curvature
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig

_ASPECT = 16 / 9
_LOOP = 0.165  # the radius of each loop of the eight, as a share of the field's width
_GAP = 1.5  # from the crossing to a loop's centre, in radii
_ROUTE_POINTS = 240


class Yard:
    """A field of `size` metres about the origin, marked out for vehicles `gauge` metres wide."""

    def __init__(self, size: tuple[float, float], gauge: float) -> None:
        self.size = np.array(size)
        self.radius = _LOOP * size[0]
        self.route = _figure_of_eight(self.radius)  # evenly spaced, starting at the crossing
        self.start = (_GAP * self.radius, -self.radius)  # where the route heads along +x
        self.loop_centres = np.outer((1, -1), (_GAP * self.radius, 0))
        self.lane = 2.3 * gauge * (self.radius / (4 * gauge)) ** 0.6

    @property
    def rectangle(self) -> Rectangle:
        right, top = self.size / 2
        return -right, -top, right, top

    def jump(self, point: Array) -> Array:
        """The shift that brings `point` back into the field."""
        return -self.size * np.round(point / self.size)

    def shifts(self, points: Array, margin: float) -> Array:
        """Every shift that brings some of `points` to within `margin` of the field."""
        corners = margin * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1), (0, 0)])
        return pairs_of(np.unique(points_of(self.jump(points[:, np.newaxis] + corners))))

    def draw_ground(self, picture: Picture) -> None:
        picture.background(palette.ASPHALT)
        stroke = max(0.028 * self.lane / picture.point, 1.0)
        self._draw_bays(picture, stroke)
        along = np.roll(self.route, -1, axis=0) - np.roll(self.route, 1, axis=0)
        across = along[:, ::-1] * (-1, 1) / np.hypot(*along.T)[:, np.newaxis]
        sides = np.multiply.outer((0.5, -0.5), across)
        # The edge lines go down first, just outside the road, which covers them where it crosses.
        edges = self.route + sides * (self.lane + (stroke + 1) * picture.point)
        picture.lines(
            edges, np.roll(edges, -1, axis=1), faded(palette.ROAD_PAINT, 0.3), width=stroke
        )
        left, right = self.route + sides * self.lane
        next_left, next_right = np.roll([left, right], -1, axis=1)
        strip = [left, right, next_left, next_left, right, next_right]
        picture.triangles(np.stack(strip, axis=1), palette.ROAD)
        dashes = self.route.reshape(-1, 5, 2)[:, 1:4]
        dashes = dashes[np.hypot(*dashes[:, 1].T) > 0.6 * self.lane]
        picture.path(dashes, faded(palette.VEHICLES, 0.4), width=stroke)
        self._draw_islands(picture, stroke)

    def draw_surround(self, picture: Picture) -> None:
        """Cover whatever has crossed the field's edge, in a window of another shape."""
        left, bottom, right, top = self.rectangle
        far_left, far_bottom, far_right, far_top = picture.visible
        for low, high in (
            ((far_left, far_bottom), (left, far_top)),
            ((right, far_bottom), (far_right, far_top)),
            ((left, far_bottom), (right, bottom)),
            ((left, top), (right, far_top)),
        ):
            size = np.subtract(high, low)
            if size.min() > picture.point / 2:
                picture.boxes(low + size / 2, size + picture.point, palette.NIGHT)

    def _draw_bays(self, picture: Picture, stroke: float) -> None:
        """A row of parking bays, back to back across the top and bottom edges."""
        top = self.size[1] / 2
        places = np.arange(-3, 4) * 0.6 * self.lane
        for side in (1, -1):
            starts = np.stack([places, np.full(len(places), side * top)], axis=1)
            ends = starts - (0, side * 0.55 * self.lane)
            picture.lines(starts, ends, faded(palette.ROAD_PAINT, 0.16), width=stroke)

    def _draw_islands(self, picture: Picture, stroke: float) -> None:
        """A ring of ticks inside each loop, like a skid pad's."""
        inner = self.radius - 0.5 * self.lane
        spokes = (
            np.exp(1j * np.linspace(0, math.tau, 36, endpoint=False)).view(float).reshape(-1, 2)
        )
        reach = np.where(np.arange(36) % 9, 0.74, 0.6)[:, np.newaxis]
        centres = self.loop_centres[:, np.newaxis]
        paint = faded(palette.ROAD_PAINT, 0.13)
        outer_ends = centres + 0.84 * inner * spokes
        picture.lines(centres + inner * reach * spokes, outer_ends, paint, width=stroke)
        picture.discs(centres, 0.07 * inner, paint, outline=stroke)


@lru_cache(maxsize=8)
def yard_for(rig: Rig) -> Yard:
    """A yard in which the whole rig is in view, and can take the eight with room to spare."""
    radius = 1.45 / tightest_curvature(rig, 0.8)
    width = max(radius / _LOOP, 1.36 * outline_of(rig).length, 24 * rig.width)
    return Yard((width, width / _ASPECT), rig.width)


def _figure_of_eight(radius: float) -> Array:
    """Two loops and the straights that join them, leaving the crossing toward the lower right."""
    slant = math.asin(1 / _GAP)
    arc = np.linspace(-math.pi / 2 - slant, math.pi / 2 + slant, 200)
    loop = radius * (_GAP + np.exp(1j * arc))
    corners = np.concatenate([[0], loop, -loop.conj(), [0]])
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(corners)))])
    points = np.interp(np.linspace(0, along[-1], _ROUTE_POINTS, endpoint=False), along, corners)
    return np.stack([points.real, points.imag], axis=1)
