"""What a scene shows in one frame, as plain data that the renderer turns into pixels.

Positions and sizes are in world units, with y up, except widths of lines and sizes of text, which
are in points: pixels of an ordinary screen, whatever the zoom. Arguments broadcast as in NumPy, so
one call draws one shape or a million. Later shapes cover earlier ones, and text covers them all.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.core import palette
from viewer.core.layers import CUT, SHAPE, Align, Gauge, Label, Layer, Plot, Shapes, Triangles
from viewer.core.palette import Colour

Rectangle = tuple[float, float, float, float]  # left, bottom, right, top


class Picture:
    """A colour is "#rrggbb", or red, green, blue and optionally opacity, each from 0 to 1."""

    def __init__(self, visible: Rectangle, point: float) -> None:
        self.visible = visible  # the part of the world that is on screen
        self.point = point  # world units to a point
        self._background = palette.NIGHT
        self._layers: list[Layer] = []
        self._labels: list[Label] = []
        self._notes: list[tuple[str, Colour]] = []
        self._banner: tuple[str, Colour] | None = None
        self._cards: list[Plot | Gauge] = []

    def background(self, colour: ArrayLike) -> None:
        """Fill the frame. On a software renderer this is far cheaper than a shape of that size."""
        self._background = _one_colour(colour)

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
    ) -> None:
        """Rods with round ends.

        `gloss` lights them, from 0 (flat) to 1. `softness` blurs the edge that far to each side,
        for shadows and glows. `outline` draws only a line along the edge, that many points wide.
        """
        self._add_shapes(
            starts,
            ends,
            colour,
            radius=radius,
            end_radius=radius if end_radius is None else end_radius,
            roundness=1.0,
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
        """A line through (n, 2) points, or several through (lines, n, 2)."""
        points = np.asarray(points)
        self.lines(points[..., :-1, :], points[..., 1:, :], colour, width=width)

    def triangles(self, corners: ArrayLike, colour: ArrayLike) -> None:
        """Flat (n, 3, 2) triangles. Their edges are not smoothed: outline them with `path`."""
        flat = np.ascontiguousarray(corners, dtype="f4").reshape(-1, 3, 2).reshape(-1, 2)
        if len(flat):
            self._layers.append(Triangles(flat, _one_colour(colour)))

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
        x, y = np.asarray(position, dtype=float)
        self._labels.append(Label((x, y), str(text), size, _one_colour(colour), align))

    def note(self, text: str, *, colour: ArrayLike = palette.MUTED) -> None:
        """A line of status in the top left corner, under any earlier ones."""
        self._notes.append((str(text), _one_colour(colour)))

    def banner(self, text: str, *, colour: ArrayLike = palette.TEXT) -> None:
        """The one message that must be seen, at the top in the middle."""
        self._banner = (str(text), _one_colour(colour))

    def plot(
        self, title: str, series: Mapping[str, ArrayLike], *, logarithmic: bool = False
    ) -> None:
        """A small graph at the right edge, with a line for each named run of values."""
        runs = {name: np.asarray(values, dtype=float).ravel() for name, values in series.items()}
        self._cards.append(Plot(title, runs, logarithmic))

    def gauge(
        self, title: str, value: float, *, warning: float, limit: float, unit: str = ""
    ) -> None:
        """A needle at the right edge, on a scale of ±`limit` that is red beyond ±`warning`."""
        self._cards.append(Gauge(title, float(value), float(warning), float(limit), unit))

    def _add_layer(self, layer: Layer) -> None:
        """For the layers that only built-in scenes make: Strands and Flakes."""
        self._layers.append(layer)

    def _add_shapes(
        self, starts: ArrayLike, ends: ArrayLike, colour: ArrayLike, **scalars: ArrayLike
    ) -> None:
        vectors = {"start": np.asarray(starts), "end": np.asarray(ends), "colour": _colours(colour)}
        shape = np.broadcast_shapes(
            *(vector.shape[:-1] for vector in vectors.values()), *map(np.shape, scalars.values())
        )
        rows = np.zeros(shape, dtype=SHAPE)
        for name, values in (vectors | scalars).items():
            rows[name] = values
        if not rows.size:
            return
        if not (self._layers and isinstance(shapes := self._layers[-1], Shapes)):
            self._layers.append(shapes := Shapes())
        shapes.batches.append(rows.reshape(-1))


def _colours(colour: ArrayLike) -> Array:
    channels = np.asarray(palette.from_hex(colour) if isinstance(colour, str) else colour, "f4")
    if channels.shape[-1:] == (3,):
        return np.concatenate([channels, np.ones_like(channels[..., :1])], axis=-1)
    if channels.shape[-1:] != (4,):
        raise ValueError('A colour is "#rrggbb", or three or four numbers from 0 to 1.')
    return channels


def _one_colour(colour: ArrayLike) -> Colour:
    red, green, blue, opacity = _colours(colour).tolist()
    return red, green, blue, opacity
