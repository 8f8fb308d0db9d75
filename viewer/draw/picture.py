"""What a scene shows in one frame, as plain data that the renderer turns into pixels.

Positions and sizes are in world units, with y up, except widths of lines and sizes of text, which
are in points: pixels of an ordinary screen, whatever the zoom. Arguments broadcast as in NumPy, so
one call draws one shape or a million. Later shapes cover earlier ones, and text covers them all.

In an Orbit view, a point of two numbers lies on the plane that faces the eye, and a point of three
is in the world.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.values import choose
from viewer.draw import palette
from viewer.draw.clouds import LOOKS, METHODS, MOST_FOR_EACH, Look, Method, make_cloud
from viewer.draw.colours import as_colours, as_ramp, one_colour
from viewer.draw.layers import (
    CUT,
    SHAPE,
    Align,
    Chains,
    Gauge,
    Label,
    Layer,
    Particles,
    Photo,
    Plot,
    Point,
    Shapes,
    Triangles,
)
from viewer.draw.palette import Colour
from viewer.draw.projection import FLAT, Projection

__all__ = ["Align", "Contents", "Picture", "Rectangle", "contents_of"]

Rectangle = tuple[float, float, float, float]  # left, bottom, right, top


@dataclass
class Contents:
    """All that has been put in a picture."""

    background: Colour = palette.NIGHT
    layers: list[Layer] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    notes: list[tuple[str, Colour]] = field(default_factory=list)
    banner: tuple[str, Colour] | None = None
    cards: list[Plot | Gauge] = field(default_factory=list)
    in_use: dict[str, Any] = field(default_factory=dict)
    contest: str | None = None
    projection: Projection = FLAT


class Picture:
    """A colour is "#rrggbb", or red, green, blue and optionally opacity, each from 0 to 1."""

    def __init__(self, visible: Rectangle, point: float) -> None:
        self.visible = visible  # the part of the world that is on screen
        self.point = point  # world units to a point
        self.eye: Array | None = None  # where it is seen from, in an Orbit view
        self._contents = Contents()
        self._origin: Point | None = None

    def background(self, colour: ArrayLike) -> None:
        """Fill the frame. On a software renderer this is far cheaper than a shape of that size."""
        self._contents.background = one_colour(colour)

    def segments(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        radius: ArrayLike,
        colour: ArrayLike,
        *,
        end_radius: ArrayLike | None = None,
        gloss: ArrayLike = 0.0,
        softness: ArrayLike = 0.0,
        outline: ArrayLike = 0.0,
        roundness: ArrayLike = 1.0,
    ) -> None:
        """Rods with round ends.

        `gloss` lights them, from 0 (flat) to 1. `softness` blurs the edge that far to each side,
        for shadows and glows. `outline` draws only a line along the edge, that many points wide.
        A `roundness` under 1 squares off the ends, and shortens them to that share of the radius.
        """
        self._add_shapes(
            starts,
            ends,
            colour,
            radius=radius,
            end_radius=radius if end_radius is None else end_radius,
            roundness=roundness,
            gloss=gloss,
            softness=softness,
            outline=outline,
        )

    def discs(
        self,
        centres: ArrayLike,
        radius: ArrayLike,
        colour: ArrayLike,
        *,
        gloss: ArrayLike = 0.0,
        softness: ArrayLike = 0.0,
        outline: ArrayLike = 0.0,
    ) -> None:
        """Circles, styled as `segments` are."""
        self.segments(
            centres, centres, radius, colour, gloss=gloss, softness=softness, outline=outline
        )

    def boxes(
        self,
        centres: ArrayLike,
        sizes: ArrayLike,
        colour: ArrayLike,
        *,
        angle: ArrayLike = 0.0,
        corner: ArrayLike = 0.0,
        gloss: ArrayLike = 0.0,
        softness: ArrayLike = 0.0,
        outline: ArrayLike = 0.0,
    ) -> None:
        """Rectangles of (length, width), the length along `angle` radians, with rounded corners."""
        half = np.maximum(np.asarray(sizes, dtype=float) / 2, 1e-9)
        half_length, half_width = half[..., 0], half[..., 1]
        # The ends must stay apart, because the line between them carries the angle.
        rounding = np.minimum(corner, np.minimum(0.95 * half_length, half_width))
        reach = half_length - rounding
        along = np.stack([reach * np.cos(angle), reach * np.sin(angle)], axis=-1)
        self._add_shapes(
            np.subtract(centres, along),
            np.add(centres, along),
            colour,
            radius=half_width,
            end_radius=half_width,
            roundness=rounding / half_width,
            gloss=gloss,
            softness=softness,
            outline=outline,
        )

    def lines(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        colour: ArrayLike,
        *,
        width: ArrayLike = 1.5,
        softness: ArrayLike = 0.0,
    ) -> None:
        """Separate straight lines with square ends, `width` points wide."""
        swell = np.divide(width, 2)
        self._add_shapes(starts, ends, colour, roundness=CUT, swell=swell, softness=softness)

    def path(self, points: ArrayLike, colour: ArrayLike, *, width: ArrayLike = 1.5) -> None:
        """A line through (n, 2) points, or several through (lines, n, 2). NaN leaves a gap."""
        points = np.asarray(points)
        self.lines(points[..., :-1, :], points[..., 1:, :], colour, width=width)

    def triangles(self, corners: ArrayLike, colour: ArrayLike) -> None:
        """(n, 3, 2) triangles, of one colour, or of (n, 3) colours that blend between corners.

        Their edges are not smoothed: outline them with `path`.
        """
        corners, colours = np.asarray(corners), as_colours(colour)
        if corners.ndim > 2 and corners.shape[-2:] == (3, 3):
            corners = self._contents.projection.place(corners)[0]
        corners = corners.reshape(-1, 3, 2)
        if not len(corners):
            return
        rows, origin = np.empty((len(corners), 3, 6), "f4"), self._origin_near(corners)
        rows[..., :2] = corners - origin
        rows[..., 2:] = colours[:, np.newaxis] if colours.ndim == 2 else colours
        if len(rows := rows[np.isfinite(rows).all(axis=(1, 2))]):
            self._contents.layers.append(Triangles(origin, rows.reshape(-1, 6)))

    def particles(
        self,
        positions: ArrayLike,
        size: ArrayLike,
        colour: Any,
        values: ArrayLike | None = None,
        opacity: ArrayLike = 1,
        look: Look = "soft",
        draw: Method = "auto",
        *,
        span: tuple[float, float] = (0, 1),
        blur: float = 1,
    ) -> None:
        """Up to millions of points, at (n, 2) or (n, 3) positions, `size` world units across.

        `size`, `colour` and `opacity` are one value or n. With `values`, `colour` is a ramp: a
        list of colours, spread over the values in `span`. `blur` multiplies the view's.
        """
        cloud = make_cloud(positions, size, colour, values, span, opacity, blur)
        look = look if look in LOOKS else cast(Look, choose(look, LOOKS, "look"))
        draw = draw if draw in METHODS else cast(Method, choose(draw, METHODS, "draw"))
        if draw == "each" and len(cloud) > MOST_FOR_EACH:
            raise InputError(f"draw=each takes {MOST_FOR_EACH:,} particles at most. Use sprites.")
        if len(cloud):
            self._contents.layers.append(Particles((cloud,), look, draw))

    def chains(
        self,
        joints: ArrayLike,
        radius: float,
        colour: Any,
        *,
        end_radius: float | None = None,
        values: ArrayLike | None = None,
    ) -> None:
        """Many chains of (chains, n + 1, 2) joints, several times as fast as their `segments`.

        Each tapers from `radius` at its base to `end_radius` at its tip. With `values`, a number
        from 0 to 1 for each joint, `colour` is a ramp: a list of colours to pick from.
        """
        joints = np.asarray(joints)
        if joints.ndim not in (2, 3) or joints.shape[-1] != 2:
            raise ValueError(f"joints takes (chains, n + 1, 2) or (n + 1, 2), not {joints.shape}")
        if joints.shape[-2] < 2 or not joints.size:
            return
        joints = joints.reshape(-1, *joints.shape[-2:])
        radii = float(radius), float(radius if end_radius is None else end_radius)
        if values is None and (colours := as_colours(colour)).ndim > 1:  # one for each chain
            taper = np.linspace(*radii, joints.shape[1])
            starts, ends, each = joints[:, :-1], joints[:, 1:], colours[:, np.newaxis]
            self.segments(starts, ends, taper[:-1], each, end_radius=taper[1:])
            return
        # As complex numbers, since NumPy is slow to broadcast along an axis of two.
        origin, points = self._origin_near(joints), np.ascontiguousarray(joints, float).view("c16")
        offsets = np.subtract(points, complex(*origin), out=np.empty(points.shape, "c8")).view("f4")
        places = np.broadcast_to(
            np.asarray(0 if values is None else values, "f4"), joints.shape[:2]
        )
        self._contents.layers.append(Chains(origin, offsets, places, radii, as_ramp(colour)))

    def image(
        self,
        pixels: ArrayLike,
        centre: ArrayLike,
        size: ArrayLike,
        *,
        angle: float = 0.0,
        opacity: float = 1.0,
    ) -> None:
        """Uint8 (height, width, 3 or 4) pixels, top row first, stretched to (width, height).

        An array that cannot be written to is sent to the driver once, and not in every frame.
        """
        pixels = np.asarray(pixels)
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)):
            raise ValueError(
                f"pixels takes uint8 (height, width, 3 or 4), not {pixels.dtype} {pixels.shape}"
            )
        (x, y), (width, height) = np.asarray(centre, float), np.asarray(size, float)
        if pixels.size:
            self._contents.layers.append(Photo((x, y), pixels, (width, height), angle, opacity))

    def include(self, other: "Picture") -> None:
        """The shapes and text of another picture, such as scenery that was described once."""
        self._contents.layers += contents_of(other).layers
        self._contents.labels += contents_of(other).labels

    def text(
        self,
        position: ArrayLike,
        text: str,
        *,
        colour: ArrayLike = palette.TEXT,
        size: float = 14.0,
        align: Align = "centre",
    ) -> None:
        """One line of text at a place in the world."""
        place = np.asarray(position, dtype=float)
        x, y = self._contents.projection.place(place)[0] if place.shape == (3,) else place
        self._contents.labels.append(Label((x, y), str(text), size, one_colour(colour), align))

    def note(self, text: str, *, colour: ArrayLike = palette.MUTED) -> None:
        """A line of status in the top left corner, under any earlier ones."""
        self._contents.notes.append((str(text), one_colour(colour)))

    def banner(self, text: str, *, colour: ArrayLike = palette.TEXT) -> None:
        """The one message that must be seen, at the top in the middle."""
        self._contents.banner = (str(text), one_colour(colour))

    def plot(
        self,
        title: str,
        series: Mapping[str, ArrayLike],
        *,
        logarithmic: bool = False,
        x: ArrayLike | None = None,
        mark: float | None = None,
    ) -> None:
        """A small graph at the right edge, with a line for each named run of values.

        `x` places the values along a scale, and `mark` rules one place on it. NaN leaves a gap.
        """
        runs = {str(name): np.array(values, float).ravel() for name, values in series.items()}
        places = None if x is None else np.array(x, float).ravel()
        if places is not None and any(len(run) != len(places) for run in runs.values()):
            raise ValueError(f"x has {len(places)} values, so each series must have as many")
        self._contents.cards.append(Plot(str(title), runs, logarithmic, places, mark))

    def gauge(
        self, title: str, value: float, *, warning: float, limit: float, unit: str = ""
    ) -> None:
        """A needle at the right edge, on a scale of ±`limit` that is red beyond ±`warning`."""
        self._contents.cards.append(Gauge(title, float(value), float(warning), float(limit), unit))

    def in_use(self, **values: object) -> None:
        """Tell the HUD and the panel what the scene has chosen for settings that are on auto."""
        self._contents.in_use |= values

    def contest(self, name: str) -> None:
        """Show the best score of this contest in the HUD."""
        self._contents.contest = str(name)

    def _origin_near(self, points: Array) -> Point:
        """The middle of the view, or for a picture that has no edges, the first thing drawn."""
        if self._origin is None:
            left, bottom, right, top = map(float, self.visible)
            x, y = (left + right) / 2, (bottom + top) / 2
            if not math.isfinite(x + y):
                x, y = np.nan_to_num(points.reshape(-1, 2)[0], posinf=0, neginf=0).tolist()
            self._origin = float(x), float(y)
        return self._origin

    def _add_shapes(
        self, starts: ArrayLike, ends: ArrayLike, colour: ArrayLike, **scalars: ArrayLike
    ) -> None:
        starts, ends, colours = np.asarray(starts), np.asarray(ends), as_colours(colour)
        if starts.shape[-1:] == ends.shape[-1:] == (3,):
            projection = self._contents.projection
            (starts, near), (ends, far) = map(projection.place, projection.clip(starts, ends))
            for name, magnified in (("radius", near), ("end_radius", far), ("softness", near)):
                scalars[name] = np.multiply(scalars.get(name, 0), magnified)
        shape = np.broadcast_shapes(
            *(each.shape[:-1] for each in (starts, ends, colours)), *map(np.shape, scalars.values())
        )
        rows = np.zeros(shape, dtype=SHAPE)
        if not rows.size:
            return
        origin = self._origin_near(starts)
        vectors = {"start": starts - origin, "end": ends - origin, "colour": colours}
        for name, values in (vectors | scalars).items():
            rows[name] = values
        self._contents.layers.append(Shapes(origin, rows.reshape(-1)))


def contents_of(picture: Picture) -> Contents:
    """For the engine: it is not a method, so that it stays out of the public interface."""
    return picture._contents  # noqa: SLF001
