"""One frame of points as a picture: the cloud, its box, what was picked, and the legend."""

import math
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.pointsets.pointset import AXES, PointSet, frozen
from viewer.pointsets.sources import Film
from viewer.scenes.points import colouring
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
        points, name, settings = self.selection.points, self.colour, self.settings
        if name == RGB and points.colours is not None:
            return _Paint(points.colours)
        scheme = self.cache.scheme(self.film, name, settings)
        is_level = (
            name in AXES
            and not self.framing.high[AXES.index(name)] > self.framing.low[AXES.index(name)]
        )
        if is_level or (scheme is None and not points.has(name)) or self.framing.is_empty:
            plain = colouring.PLAIN if name in AXES or not len(points) else plain_colour(name)
            if plain is not None:
                return _Paint(plain)
        points.values(name, slice(0))  # which says what is missing
        if scheme is None:
            raise InputError(f"No frame that was sampled has {name}.")
        if isinstance(scheme, Categories):
            colours = self.cache.get(
                "paint", lambda: scheme.colours_of(points.values(name)), points, name, scheme
            )
            return _Paint(colours, scheme=scheme)
        shares = self.cache.get(
            "paint", lambda: colouring.shares_of(points, name, scheme), points, name, scheme
        )
        ramp = settings.ramp or ("ember" if points.kind == "snapshot" else "ocean")
        shown = scheme.with_ends(settings.low, settings.high)
        low, high = scheme.share_of([shown.low, shown.high]).tolist()
        self.picture.in_use(ramp=ramp, low=shown.low, high=shown.high, log=shown.is_logarithmic)
        return _Paint(
            colouring.ramp_named(ramp), shares, (low, high if high != low else low + 1e-6), shown
        )

    def _draw_cloud(self, paint: _Paint) -> None:
        picture, settings, framing = self.picture, self.settings, self.framing
        points, whole = self.selection.points, self.selection.whole
        look = look_in_use(self.film, settings)
        # What `where` hides still counts, so that it changes neither the size nor the exposure.
        share = min(1, (settings.points or len(whole) or 1) / (len(whole) or 1))
        size = self._usual_size(look, share)
        cover = share * framing.high_density * math.pi / 8 * (size * picture.point) ** 2
        opacity = 1.0 if look == "solid" else -math.expm1(-settings.exposure * _BRIGHT / cover)
        diameters: Any = None if settings.size else self.cache.diameters(points, framing)
        if diameters is None or self._mean_of(diameters) < _SMALLEST_ATOM * picture.point:
            diameters = size * picture.point
        positions = self.cache.positions(points, framing)
        slab = self.slab and (np.eye(3)[self.slab.axis], self.slab.low, self.slab.high)
        style: dict[str, Any] = {
            "opacity": opacity,
            "look": look,
            "draw": settings.draw,
            "slab": slab,
        }
        picture.particles(
            positions, diameters, paint.colour, paint.values, span=paint.span, **style
        )
        if (values := paint.values) is not None:
            rows, lacking = self.cache.get(
                "lacking",
                lambda: _lacking(positions, values),
                id(values),
                points,
                self.colour,
                framing.world,
            )
            own = diameters[rows] if np.ndim(diameters) else diameters
            picture.particles(lacking, own, UNKNOWN, **style)
        up = "z" if framing.up == "z" else "y"
        count = min(settings.points or len(whole), len(whole))
        picture.in_use(size=round(size, 1), points=count, look=look, up=up, colour=self.colour)

    def _mean_of(self, diameters: Array) -> float:
        return float(np.nan_to_num(diameters[:1000]).mean()) if len(diameters) else 0.0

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
        return max(_SOLID_SIZES[0], min(size, _SOLID_SIZES[1]))

    def _draw_legend(self, paint: _Paint) -> None:
        legend, framing, whole = self.legend, self.framing, self.selection.whole
        if isinstance(paint.scheme, Categories):
            legend.key(self.colour, paint.scheme)
        elif paint.scheme:
            legend.colour_bar(self._title(), paint.scheme, paint.colour)
        legend.axes(
            (self.picture.projection.axes * np.sign(framing.world.factors)).T[
                : 2 if framing.is_flat else 3
            ]
        )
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
        positions = whole.positions_of(np.array(rows))
        step = self.framing.radius * world.unit / 1e4
        steps = whole.grid.step if whole.grid else np.divide(step, whole.stretch).tolist()
        table = [("point", f"{rows[-1]:,}")]
        table += [
            (a, figure(float(x), abs(s)))
            for a, x, s in zip(AXES, positions[-1], steps, strict=True)
        ]
        table = table[:3] if whole.is_flat else table
        distance = ""
        if len(rows) == 2:
            offset = np.subtract(positions[1], positions[0], dtype=float) * whole.stretch
            step = min(np.abs(np.multiply(steps, whole.stretch)).max(), 10 * step)
            distance = f"{figure(math.hypot(*offset), step)} {whole.unit}".strip()
            parts = ",  ".join(figure(each, step) for each in offset[: 2 if whole.is_flat else 3])
            table = [("distance", distance), ("along the axes", parts), *table]
        try:
            row = self.cache.get("reading", lambda: whole.attributes.row(rows[-1]), whole, rows[-1])
        except InputError as error:
            self.problems.append(str(error))
        else:
            table += _readings(whole, row, self.colour)
        self.legend.marks(self.picture.projection.place(world.place(positions))[0], distance)
        self.legend.reading(table)


def _points(count: int) -> str:
    return "1 point" if count == 1 else f"{count:,} points"


def _lacking(positions: Array, shares: Array) -> tuple[Array, Array]:
    """The points that have no value. The renderer would skip them, so they are drawn apart."""
    rows = np.flatnonzero(np.isnan(shares))
    return rows, frozen(positions[rows])


def _readings(points: PointSet, row: dict[str, Any], first: str) -> list[tuple[str, str]]:
    """A point's attributes as text. Those that say least come last, as not all may fit."""

    def text_of(name: str) -> str:
        values = np.atleast_1d(row[name])
        words = [
            f"{each:.{7 if values.itemsize < 8 else 12}g}"
            if isinstance(each, float) and len(values) == 1
            else figure(each)
            if isinstance(each, float)
            else str(each)
            for each in values[:6].tolist()
        ]
        label = points.labels.get(name, {}).get(values[0].item(), "")
        return f"{',  '.join(words)}  {label}".strip()

    def rank(name: str) -> tuple[bool, bool]:
        return name != first, np.asarray(row[name]).dtype.kind in "iu" and not np.any(row[name])

    return [(name, text_of(name)) for name in sorted(row, key=rank)]
