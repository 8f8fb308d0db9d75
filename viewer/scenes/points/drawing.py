"""One frame of points as a picture: the cloud, its box, what was picked, and the legend."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.pointsets.pointset import AXES, PointSet, frozen
from viewer.pointsets.sources import Film
from viewer.scenes.points import colouring, readings
from viewer.scenes.points.colouring import RGB, UNKNOWN, Categories, Scale
from viewer.scenes.points.legend import Legend, figure
from viewer.scenes.points.selection import (
    Cache,
    background_in_use,
    colour_in_use,
    look_in_use,
    plain_colour,
    slab_of,
)
from viewer.scenes.points.settings import PointSettings

_SOFT_SIZES = (2.5, 12.0)  # points across, for a dense cloud and for a sparse one
_SOLID_SIZES = (2.0, 13.0)
_COVERING = 3.0  # spacings across, at which points strewn at random leave no gap
_LARGEST_GRAIN = 5.0  # points across
_SMALLEST_ATOM = 1.5  # points across
_BRIGHT = 2.2  # the optical depth that the densest parts are exposed to
# The corners at the ends of each edge of a box.
_EDGES = np.array([(k, k | 1 << axis) for k in range(8) for axis in range(3) if not k >> axis & 1])


class _Paint(NamedTuple):
    """The colour arguments of `Picture.particles`, and what the legend says of them."""

    colour: Any
    values: Array | None = None
    span: tuple[float, float] = (0.0, 1.0)
    scheme: Scale | Categories | None = None


class Drawing:
    """Made afresh for each picture. All that is slow to work out is in the cache."""

    def __init__(
        self, picture: Picture, film: Film, whole: PointSet, settings: PointSettings, cache: Cache
    ) -> None:
        self.picture, self.film, self.settings, self.cache = picture, film, settings, cache
        self.framing = cache.framing(film, settings)
        self.selection = cache.selection(whole, settings)
        self.slab = slab_of(self.framing, settings)
        self.colour = colour_in_use(film, self.framing, settings)
        self.background = background_in_use(film, self.colour, settings)
        self.legend = Legend(picture, self.background)
        self.problems = [self.selection.problem] if self.selection.problem else []

    def draw(self, picked: list[int]) -> None:
        """`picked` holds rows of the whole frame."""
        self.picture.background(self.background)
        try:
            paint = self._paint()
        except InputError as error:  # this frame lacks what others have
            paint = _Paint(UNKNOWN)
            self.problems.append(str(error))
        self._draw_cloud(paint)
        if self.selection.whole.box:
            corners = self.framing.world.place(self.selection.whole.box.corners)
            corners = corners[:, :2] if self.framing.is_flat else corners
            colour = palette.mix(self.legend.ink, self.background, 0.55)
            self.picture.lines(corners[_EDGES[:, 0]], corners[_EDGES[:, 1]], colour, width=1.1)
        if self.settings.legend and not self.framing.is_empty:
            self._draw_legend(paint)
        if picked:
            self._draw_picked(picked)

    def _paint(self) -> _Paint:
        points, name, framing = self.selection.points, self.colour, self.framing
        if name == RGB and points.colours is not None:
            return _Paint(points.colours)
        scheme = self.cache.scheme(self.film, name, self.settings)
        is_level = name in AXES and not (framing.high > framing.low)[AXES.index(name)]
        if is_level or framing.is_empty or (scheme is None and not len(points)):
            return _Paint(colouring.PLAIN)
        if scheme is None and not points.has(name) and (plain := plain_colour(name)):
            return _Paint(plain)
        if not (len(points) or points.has(name)):  # an empty frame keeps the legend
            points = next((each for each, _ in self.film.samples if each.has(name)), points)
            points = points.part(np.arange(0))
        points.named(name)  # which says what is missing
        if scheme is None:
            raise InputError(f"No frame that was sampled has {name}.")
        if isinstance(scheme, Scale):
            return self._ramp(points, scheme)
        colours_of = partial(scheme.colours_of, points, name)
        return _Paint(self.cache.get("paint", colours_of, points, name, scheme), scheme=scheme)

    def _ramp(self, points: PointSet, usual: Scale) -> _Paint:
        """The values are shares of the usual scale, so other ends change only the span."""
        settings, inputs = self.settings, (points, self.colour, usual)
        shares = self.cache.get("paint", partial(colouring.shares_of, *inputs), *inputs)
        scale = usual.with_ends(settings.low, settings.high)
        low, high = np.clip(usual.share_of([scale.low, scale.high]), -1e30, 1e30).tolist()
        span = low, high if high != low else low + 1e-6 * max(abs(low), 1)
        ramp = settings.ramp or ("ember" if points.kind == "snapshot" else "ocean")
        self.picture.in_use(ramp=ramp, low=scale.low, high=scale.high, log=scale.is_logarithmic)
        return _Paint(colouring.ramp_named(ramp), shares, span, scale)

    def _draw_cloud(self, paint: _Paint) -> None:
        picture, settings, framing = self.picture, self.settings, self.framing
        points, whole = self.selection.points, self.selection.whole
        look = look_in_use(self.film, settings)
        # What `where` hides still counts, so that it changes neither the size nor the exposure.
        count = min(settings.points or len(whole), len(whole))
        share = count / len(whole) if count else 1.0
        size = self._usual_size(look, share)
        cover = share * framing.high_density * math.pi / 8 * (size * picture.point) ** 2
        opacity = 1.0 if look == "solid" else -math.expm1(-settings.exposure * _BRIGHT / cover)
        # Atoms keep their own sizes until they would be too small to see.
        own = None if settings.size else self.cache.diameters(points, framing)
        is_seen = own is not None and (own[:1000] > _SMALLEST_ATOM * picture.point).any()
        sizes = own if own is not None and is_seen else np.array(size * picture.point)
        slab = (np.eye(3)[self.slab.axis], self.slab.low, self.slab.high) if self.slab else None
        draw = partial(picture.particles, opacity=opacity, look=look, draw=settings.draw, slab=slab)

        positions = self.cache.positions(points, framing)
        draw(positions, sizes, paint.colour, paint.values, span=paint.span)
        if paint.values is not None:
            find = partial(_lacking, positions, paint.values)
            rows, lacking = self.cache.get("lacking", find, points, self.colour, framing.world)
            draw(lacking, sizes[rows] if sizes.ndim else sizes, UNKNOWN)
        up = "z" if framing.up == "z" else "y"
        picture.in_use(size=round(size, 1), points=count, look=look, up=up, colour=self.colour)

    def _usual_size(self, look: str, share: float) -> float:
        """In points across."""
        if self.settings.size:
            return self.settings.size
        point = self.picture.point
        if self.film.typical.kind == "atoms":
            return max(_SMALLEST_ATOM, self.framing.atom_size / point)
        spacing = (share * self.framing.usual_density) ** -0.5 / point
        if look != "solid":
            return max(_SOFT_SIZES[0], min(0.7 * spacing, _SOFT_SIZES[1]))
        # Fine points overlap to close a surface. Coarse ones are left apart, to be seen as balls.
        size = max(min(_COVERING * spacing, _LARGEST_GRAIN), 1.4 * spacing)
        left, bottom, right, top = self.picture.visible
        largest = min(_SOLID_SIZES[1], max(min(right - left, top - bottom) / point / 45, 7))
        return max(_SOLID_SIZES[0], min(size, largest))

    def _draw_legend(self, paint: _Paint) -> None:
        legend, framing, whole = self.legend, self.framing, self.selection.whole
        if isinstance(paint.scheme, Categories):
            legend.key(self.colour, paint.scheme)
        elif paint.scheme:
            legend.colour_bar(self._title(), paint.scheme, paint.colour)
        directions = (self.picture.projection.axes * np.sign(framing.world.factors)).T
        legend.axes(directions[:2] if framing.is_flat else directions)
        legend.scale_bar(self.picture.point * framing.world.unit, whole.unit)

    def _title(self) -> str:
        points, name = self.selection.whole, self.colour
        if name in AXES:
            is_in_unit = points.unit and points.stretch[AXES.index(name)] == 1
            return f"{name} ({points.unit})" if is_in_unit else name
        return f"|{name}|" if points.is_vector(name) else name

    def notes(self) -> list[str]:
        """What is not drawn."""
        whole, points, passing = self.selection.whole, self.selection.points, self.selection.passing
        positions, framing, lines = self.cache.positions(points, self.framing), self.framing, []
        if self.settings.where.strip() and not self.selection.problem:
            lines.append(f"{passing:,} of {len(whole):,} where {self.settings.where.strip()}")
        if self.slab:
            low, high = framing.world.values_along(*self.slab)
            step = (high - low) / 20
            lines.append(f"{AXES[self.slab.axis]} from {figure(low, step)} to {figure(high, step)}")
        outside, missing = self.cache.get(
            "outside", lambda: framing.count_outside(positions), points, framing
        )
        if outside:
            lines.append(f"{_points(outside)} outside the view")
        if missing:
            lines.append(f"{_points(missing)} with no position")
        return lines

    def _draw_picked(self, rows: list[int]) -> None:
        whole, world = self.selection.whole, self.framing.world
        table, distance = readings.of_positions(whole, rows, self.framing.radius * world.unit)
        try:
            row = self.cache.get("reading", lambda: whole.attributes.row(rows[-1]), whole, rows[-1])
        except InputError as error:  # its file has gone, or changed
            self.problems.append(str(error))
        else:
            table += readings.of_attributes(whole, row, self.colour)
        places, _ = self.picture.projection.place(world.place(whole.positions_of(np.array(rows))))
        self.legend.marks(places, distance)
        self.legend.reading(table)


def _points(count: int) -> str:
    return "1 point" if count == 1 else f"{count:,} points"


def _lacking(positions: Array, shares: Array) -> tuple[Array, Array]:
    """The points that have no value. The renderer would skip them, so they are drawn apart."""
    rows = np.flatnonzero(np.isnan(shares))
    return rows, frozen(positions[rows])
