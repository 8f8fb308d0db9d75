"""What a scene shows in one frame, as plain data that the renderer turns into pixels.

Positions and sizes are in world units, with y up, except widths of lines and sizes of text, which
are in points: pixels of an ordinary screen, whatever the zoom. Arguments broadcast as in NumPy, so
one call draws one shape or a million. Later shapes cover earlier ones, and text covers them all.

In an Orbit view, a point of two numbers lies on the plane that faces the eye, and a point of three
is in the world. All that is in the world shares one depth, so the nearer hides the farther.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast, get_args

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.values import choose
from viewer.draw import palette
from viewer.draw.clouds import LOOKS, METHODS, MOST_FOR_EACH, Look, Method, make_cloud
from viewer.draw.colours import along_ramp, as_colours, as_ramp, one_colour, span_of
from viewer.draw.layers import (
    CUT,
    ROD,
    SHAPE,
    Align,
    Chains,
    Gauge,
    Label,
    Layer,
    Mesh,
    Particles,
    Photo,
    Plot,
    Position,
    Rods,
    Shapes,
    Triangles,
)
from viewer.draw.meshes import by_opacity, make_boxes, make_mesh
from viewer.draw.palette import Colour
from viewer.draw.projection import FLAT

__all__ = ["Align", "Contents", "Picture", "Rectangle", "contents_of"]

Rectangle = tuple[float, float, float, float]  # left, bottom, right, top

_ALIGNS = get_args(Align)
_USUAL_GLOSS = 0.8  # of a ball or a rod in the world, which would not look round without it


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
    handles: list[tuple[Array, Array]] = field(default_factory=list)  # centres, and radii
    contest: str | None = None
    origin: Position | None = None  # that the positions of shapes are kept as offsets from
    is_flat: bool = False  # whether it is known to be for a flat view, where z means nothing


class Picture:
    """A colour is a name or "#rrggbb", or red, green, blue and perhaps opacity, from 0 to 1."""

    def __init__(self, visible: Rectangle, point: float) -> None:
        self.visible = visible  # the part of the world that is on screen
        self.point = point  # world units to a point
        self.eye: Array | None = None  # where it is seen from, in an Orbit view
        self.axes: Array | None = None  # and its right, up and toward the eye, as rows
        self.projection = FLAT  # which puts a point of the world on the plane that faces the eye
        self._contents = Contents()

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
        gloss: ArrayLike | None = None,
        softness: ArrayLike = 0.0,
        outline: ArrayLike = 0.0,
        roundness: ArrayLike = 1.0,
    ) -> None:
        """Rods with round ends.

        `gloss` lights them, from 0 (flat) to 1; by default only rods in 3D are lit. `softness`
        blurs the edge that far to each side, for shadows and glows. `outline` draws only a line
        along the edge, that many points wide. A `roundness` under 1 squares off the ends, and
        shortens them to that share of the radius.
        """
        starts = np.asarray(starts)
        if gloss is None:
            is_solid = self._is_in_world(starts) and not (np.any(softness) or np.any(outline))
            gloss = _USUAL_GLOSS if is_solid else 0.0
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
        gloss: ArrayLike | None = None,
        softness: ArrayLike = 0.0,
        outline: ArrayLike = 0.0,
    ) -> None:
        """Circles, or balls in 3D, styled as `segments` are."""
        self.segments(
            centres, centres, radius, colour, gloss=gloss, softness=softness, outline=outline
        )

    def boxes(
        self,
        centres: ArrayLike,
        sizes: ArrayLike,
        colour: ArrayLike,
        rotation: ArrayLike | None = None,
        *,
        angle: ArrayLike = 0.0,
        corner: ArrayLike = 0.0,
        gloss: ArrayLike = 0.0,
        softness: ArrayLike = 0.0,
        outline: ArrayLike = 0.0,
    ) -> None:
        """Rectangles of (length, width), the length along `angle` radians, with rounded corners.

        With centres and sizes of three numbers they are lit boxes, turned by `rotation` matrices.
        """
        centres = np.asarray(centres)
        if not centres.size:
            return
        if centres.shape[-1:] == (3,):
            styles = {"angle": angle, "corner": corner, "softness": softness, "outline": outline}
            if flat := [name for name, value in styles.items() if np.any(value)]:
                raise InputError(f"{flat[0]} is for flat boxes, and these centres are in 3D.")
            self._add_mesh(make_boxes(centres, sizes, colour, rotation, self._contents.origin))
            return
        sizes = np.asarray(sizes, float) if np.ndim(sizes) else np.full(2, sizes, float)
        if rotation is not None or sizes.shape[-1] != 2:
            raise InputError("With centres of two numbers, sizes takes two, and rotation is angle.")
        half = np.maximum(sizes / 2, 1e-9 * self.point)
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
        points = np.atleast_2d(points)
        self.lines(points[..., :-1, :], points[..., 1:, :], colour, width=width)

    def triangles(self, corners: ArrayLike, colour: ArrayLike) -> None:
        """(n, 3, 2) or (n, 3, 3) triangles, in one colour, n, or (n, 3) that blend between corners.

        They are not lit. The edges of flat ones are not smoothed: outline them with `path`.
        """
        corners = np.asarray(corners)
        if not corners.size:
            return
        axes, colours = 3 if corners.shape[-1:] == (3,) else 2, as_colours(colour)
        if corners.size % (3 * axes):
            raise InputError(f"corners takes (n, 3, 2) or (n, 3, 3) numbers, not {corners.shape}.")
        corners = corners.reshape(-1, 3, axes)
        colours = colours[:, np.newaxis] if colours.ndim == 2 and len(corners) > 1 else colours
        if not _broadcasts_to(colours.shape, (len(corners), 3, 4)):
            raise InputError("colour takes one colour, or one for each triangle or each corner.")
        if self._is_in_world(corners):
            each = np.broadcast_to(colours, (len(corners), 3, 4))
            vertices, each = corners.reshape(-1, 3), each.reshape(-1, 4)
            is_opaque = (each[:, 3] >= 1).reshape(-1, 3).all(axis=1).repeat(3)
            for kept in (is_opaque, ~is_opaque):
                part = make_mesh(vertices[kept], None, each[kept], None, None, is_lit=False)
                self._add_mesh(part)
            return
        rows, origin = np.empty((len(corners), 3, 6), "f4"), self._origin_near(corners)[:2]
        rows[..., :2], rows[..., 2:] = corners[..., :2] - origin, colours
        if not (finite := np.isfinite(rows)).all():
            rows = rows[finite.all(axis=(1, 2))]
        if len(rows):
            self._contents.layers.append(Triangles(origin, rows.reshape(-1, 6)))

    def mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        colour: ArrayLike,
        normals: ArrayLike | None = None,
        poses: ArrayLike | None = None,
        *,
        lit: bool = True,
    ) -> None:
        """Triangles in 3D, as (n, 3) vertices and (faces, 3) numbers of vertices.

        `normals` make it smooth. `poses` is a (4, 4) matrix that places it, or (n, 4, 4) for n
        copies. `colour` is one colour, or one for each pose, each vertex or each face.
        """
        near = self._contents.origin
        self._add_mesh(make_mesh(vertices, faces, colour, normals, poses, is_lit=lit, near=near))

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
        span: tuple[float, float] | None = None,
        blur: float = 1,
        slab: tuple[ArrayLike, float, float] | None = None,
    ) -> None:
        """Up to millions of points, at (n, 2) or (n, 3) positions, `size` world units across.

        `size`, `colour` and `opacity` are one value or n. With `values`, `colour` is a ramp: a
        list of colours or a colour map's name, spread over the values in `span`. `blur` multiplies
        the view's. `slab` is (normal, low, high), and keeps low ≤ normal · position ≤ high.
        """
        cloud = make_cloud(positions, size, colour, values, opacity, span, blur, slab)
        look = look if look in LOOKS else cast(Look, choose(look, LOOKS, "look"))
        draw = draw if draw in METHODS else cast(Method, choose(draw, METHODS, "draw"))
        if draw == "each" and len(cloud) > MOST_FOR_EACH:
            raise InputError(f"draw=each takes {MOST_FOR_EACH:,} particles at most. Use sprites.")
        if not cloud.is_skipped:
            has_depth = self._is_in_world(cloud.positions)
            self._contents.layers.append(Particles((cloud,), look, draw, has_depth))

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
        from 0 to 1 for each joint, `colour` is a ramp: a list of colours to pick from. With joints
        of three numbers they are lit rods.
        """
        joints = np.asarray(joints)
        if not joints.size:
            return
        if joints.ndim not in (2, 3) or joints.shape[-1] not in (2, 3):
            raise InputError(
                f"joints takes (chains, n + 1, 2 or 3) or (n + 1, 2 or 3), not {joints.shape}."
            )
        if joints.shape[-2] < 2:
            return
        joints = joints.reshape(-1, *joints.shape[-2:])
        radii = float(radius), float(radius if end_radius is None else end_radius)
        places = np.asarray(0 if values is None else values)
        if values is not None and (span := span_of(places)) != (0, 1):
            places = (places - span[0]) / (span[1] - span[0])
        places = np.broadcast_to(places.astype("f4"), joints.shape[:2])
        colours = as_colours(colour) if values is None else as_ramp(colour)
        if joints.shape[-1] == 3 or (values is None and colours.ndim > 1):
            if values is None:
                each = colours[..., np.newaxis, :]  # one for all, or one for each chain
            else:
                each = along_ramp(colours, places[:, :-1])
            taper = np.linspace(*radii, joints.shape[1])
            self.segments(joints[:, :-1], joints[:, 1:], taper[:-1], each, end_radius=taper[1:])
            return
        if not math.isfinite(sum(radii) + colours.sum()):
            return
        # As complex numbers, since NumPy is slow to broadcast along an axis of two.
        origin = self._origin_near(joints)[:2]
        points = np.ascontiguousarray(joints, float).view("c16")
        offsets = np.subtract(points, complex(*origin), out=np.empty(points.shape, "c8")).view("f4")
        self._contents.layers.append(Chains(origin, offsets, places, radii, as_ramp(colours)))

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
        x, y = _one_point("centre", centre, (2,))
        width, height = _one_point("size", size, (2,))
        if pixels.size and math.isfinite(x + y + width + height + angle + opacity):
            opacity = min(opacity, 1.0)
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
        place = _one_point("position", position, (2, 3))[: 2 if self._contents.is_flat else 3]
        align = align if align in _ALIGNS else cast(Align, choose(align, _ALIGNS, "align"))
        ink = one_colour(colour)
        if size > 0 and math.isfinite(size + sum(ink)):
            self._contents.labels.append(Label(place, str(text), size, ink, align))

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

    def handles(self, centres: ArrayLike, radius: ArrayLike) -> None:
        """Unseen discs, or balls in 3D. A drag that starts on one is the scene's, and no orbit."""
        centres = np.array(centres, float, ndmin=2)
        if not centres.size:
            return
        if centres.shape[1:] not in ((2,), (3,)):
            raise InputError(f"centres takes (n, 2) or (n, 3) points, not {centres.shape}.")
        self._contents.handles.append((centres, np.broadcast_to(radius, len(centres)).copy()))

    def in_use(self, **values: object) -> None:
        """Tell the HUD and the panel what the scene has chosen for settings that are on auto."""
        self._contents.in_use |= values

    def contest(self, name: str) -> None:
        """Show the best score of this contest in the HUD."""
        self._contents.contest = str(name)

    def _is_in_world(self, points: Array) -> bool:
        return points.shape[-1:] == (3,) and not self._contents.is_flat

    def _origin_near(self, points: Array) -> Position:
        """The camera's choice, or for a picture that has none, the first thing drawn."""
        if self._contents.origin is None:
            first = np.nan_to_num(points.reshape(-1, points.shape[-1])[0], posinf=0, neginf=0)
            x, y, z = (*map(float, first), 0.0)[:3]
            self._contents.origin = x, y, z
        return self._contents.origin

    def _add_mesh(self, mesh: Mesh | None) -> None:
        if mesh:
            self._contents.layers += by_opacity(mesh)

    def _add_shapes(
        self, starts: ArrayLike, ends: ArrayLike, colour: ArrayLike, **scalars: ArrayLike
    ) -> None:
        starts, ends = np.asarray(starts), np.asarray(ends)
        if not (starts.size and ends.size):
            return
        colours = as_colours(colour)
        if starts.shape[-1:] != ends.shape[-1:] or starts.shape[-1:] not in ((2,), (3,)):
            raise InputError(
                "starts, ends and centres take points that all have two numbers or all have "
                f"three, not the shapes {starts.shape} and {ends.shape}."
            )
        counts = [each.shape[:-1] for each in (starts, ends, colours)]
        counts += map(np.shape, scalars.values())
        try:
            shape = np.broadcast_shapes(*counts)
        except ValueError:
            names = ["width" if name == "swell" else name for name in scalars]
            named = zip(("points", "points", "colour", *names), counts, strict=True)
            listed = ", ".join(dict.fromkeys(f"{name} {each}" for name, each in named if each))
            raise InputError(f"These differ in how many shapes they are for: {listed}.") from None
        axes = 3 if self._is_in_world(starts) else 2
        rows: Array = np.zeros(shape, ROD if axes == 3 else SHAPE)
        origin = self._origin_near(starts)
        rows["start"], rows["colour"] = starts[..., :axes] - origin[:axes], colours
        rows["end"] = ends[..., :axes] - origin[:axes]
        for name, values in scalars.items():
            rows[name] = values
        rows = rows.reshape(-1)
        if axes == 2 and len(rows):
            self._contents.layers.append(Shapes(origin[:2], rows))
        elif axes == 3:
            is_opaque = (rows["colour"][:, 3] >= 1) & (rows["softness"] <= 0)
            for kind in np.unique(is_opaque)[::-1].tolist():
                self._contents.layers.append(Rods(origin, rows[is_opaque == kind], kind))


def _broadcasts_to(shape: tuple[int, ...], whole: tuple[int, ...]) -> bool:
    sides = zip(shape[::-1], whole[::-1], strict=False)
    return all(own in (1, wanted) for own, wanted in sides) and math.prod(shape[: -len(whole)]) == 1


def _one_point(name: str, given: ArrayLike, lengths: tuple[int, ...]) -> Any:
    numbers = np.asarray(given, float)
    if numbers.size not in lengths or numbers.shape[-1] != numbers.size:
        counts = " or ".join(map(str, lengths))
        raise InputError(f"{name} takes {counts} numbers, not the shape {numbers.shape}.")
    return tuple(numbers.ravel().tolist())


def contents_of(picture: Picture) -> Contents:
    """For the engine: it is not a method, so that it stays out of the public interface."""
    return picture._contents  # noqa: SLF001
