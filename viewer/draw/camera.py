"""The mapping between a scene's world and a rectangle of pixels.

Flat shapes lie on the *plane*, which passes through the middle of the view and faces the eye.
While the camera is not turned, its coordinates are the world's x and y.
"""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.orbit import Orbit, distance_of
from viewer.draw.picture import Picture, Rectangle, contents_of
from viewer.draw.projection import NEAREST, Projection
from viewer.draw.viewpoint import ZOOM_RANGE, Viewpoint

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)  # from pyrr's docstrings, on Python 3.12 and up
    from pyrr import matrix44

Viewport = tuple[int, int, int, int]  # left, bottom, width and height, in pixels
Pair = tuple[float, float]
Ray = tuple[tuple[float, ...], tuple[float, ...]]  # an origin, and a direction of length 1

_FAR = 1000.0  # radii to the eye of a view that has no perspective, for what needs a place for it
_DEEPEST = 500.0  # radii to each side of the plane that depths are told apart in, before any zoom
_ORIGIN_STEP = 32  # widths of the view; float32 offsets of that length are good to 0.005 pixels
_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T


@dataclass(frozen=True)
class Camera:
    """Fits `view` inside `viewport` without stretching it, then moves as `viewpoint` says."""

    view: Rectangle | Orbit
    viewport: Viewport
    scale: float = 1.0  # pixels to a point
    viewpoint: Viewpoint = field(default_factory=Viewpoint)

    @classmethod
    def on_screen(cls, viewport: Viewport, scale: float) -> "Camera":
        """A camera whose world is the viewport itself, in points from the bottom left."""
        return cls((0.0, 0.0, viewport[2] / scale, viewport[3] / scale), viewport, scale)

    @property
    def orbit(self) -> Orbit | None:
        return self.view if isinstance(self.view, Orbit) else None

    @property
    def turns(self) -> bool:
        return self.orbit is not None and self.orbit.turns

    @cached_property
    def pixel(self) -> float:
        """World units to a pixel, on the plane."""
        view, (_, _, width, height) = self.view, self.viewport
        if isinstance(view, Orbit):
            across = 2 * view.radius * (1 + view.margin) / math.cos(view.field_of_view / 2)
            # Something low and wide grows taller as it is looked down on.
            steeper = max(0, abs(math.sin(self.angles[1])) - abs(math.sin(view.pitch)))
            fitted = max(across / width, across * min(view.height + steeper, 1) / height)
        else:
            left, bottom, right, top = view
            fitted = max((right - left) / width, (top - bottom) / height)
        if not 0 < fitted < np.inf:
            raise ValueError(f"A view is left, bottom, right and top, in that order: {self.view}")
        return float(fitted / self.viewpoint.zoom)

    @cached_property
    def centre(self) -> tuple[float, float, float]:
        if isinstance(self.view, Orbit):
            x, y, z = np.asarray(self.view.centre).tolist()
        else:
            left, bottom, right, top = map(float, self.view)
            x, y, z = (left + right) / 2, (bottom + top) / 2, 0.0
        return x + self.viewpoint.x, y + self.viewpoint.y, z + self.viewpoint.z

    @cached_property
    def visible(self) -> Rectangle:
        (x, y, _), (across, up) = self.centre, (self.pixel * side / 2 for side in self.viewport[2:])
        return x - across, y - up, x + across, y + up

    @cached_property
    def angles(self) -> Pair:
        """Yaw and pitch, in radians."""
        if not self.orbit:
            return 0.0, 0.0
        chosen = self.viewpoint if self.turns else Viewpoint()
        yaw = self.orbit.yaw if chosen.yaw is None else math.radians(chosen.yaw)
        return yaw, self.orbit.pitch if chosen.pitch is None else math.radians(chosen.pitch)

    @cached_property
    def projection(self) -> Projection:
        if not self.orbit:
            return Projection(np.array(self.centre), np.eye(3), math.inf)
        distance = distance_of(self.orbit) / self.viewpoint.zoom  # zooming flies in
        return Projection(np.array(self.centre), _axes(*self.angles, self.orbit.up), distance)

    @property
    def radius(self) -> float:
        """Of the ball that is kept in view, or of one that would fit a flat view."""
        home_pixel = self.pixel * self.viewpoint.zoom
        return self.orbit.radius if self.orbit else home_pixel * min(self.viewport[2:]) / 2

    def matrix(self, origin: Pair) -> Array:
        """From offsets about `origin` on the plane to clip space, for row vectors."""
        x, y = self.centre[0] - origin[0], self.centre[1] - origin[1]
        across, up = (self.pixel * side / 2 for side in self.viewport[2:])
        return _orthographic(x - across, x + across, y - up, y + up)

    def view_matrix(self, origin: tuple[float, float, float]) -> Array:
        """From offsets about `origin` in the world to *view space*, for row vectors.

        That has x right, y up and z toward the eye, in pixels of the plane, about its middle.
        """
        matrix = np.eye(4)
        matrix[:3, :3] = self.projection.axes.T / self.pixel
        matrix[3, :3] = np.subtract(origin, self.centre) @ matrix[:3, :3]
        return matrix

    @cached_property
    def depth_line(self) -> Pair:
        """The depth buffer's value at the plane, and its change for each world unit of *parallax*.

        A point's parallax is how far it lies in front of the plane, times its magnification. That
        is linear on the screen, as the driver needs. The buffer runs from 0 at the near clipping
        plane to 1, which in perspective is the horizon.
        """
        distance = self.projection.distance
        deepest = self.radius * max(4.0, _DEEPEST / self.viewpoint.zoom)
        near, far = min(distance * (1 / NEAREST - 1), deepest), min(distance * 1.001, deepest)
        return near / (near + far), -1 / (near + far)

    def covered_by(self, box: Array, margin: float) -> Viewport | None:
        """The pixels within `margin` of a box in the world, given as its low and high corners."""
        width, height = self.viewport[2:]
        with np.errstate(all="ignore"):
            places = self.projection.place(box[_CORNERS, (0, 1, 2)])[0]
            pixels = (places - self.visible[:2]) / self.pixel
        if not np.isfinite(pixels).all():  # it reaches behind the eye, or has no end
            return 0, 0, width, height
        left, bottom = np.floor(pixels.min(axis=0) - margin).clip(0, (width, height))
        right, top = np.ceil(pixels.max(axis=0) + margin).clip(0, (width, height))
        region = int(left), int(bottom), int(right - left), int(top - bottom)
        return region if left < right and bottom < top else None

    def to_world(self, pixel: Pair) -> Pair:
        """The place on the plane under a pixel, counted from the bottom left of the surface."""
        across, up = (pixel[axis] - self.viewport[axis] for axis in range(2))
        return self.visible[0] + across * self.pixel, self.visible[1] + up * self.pixel

    def on_plane(self, position: tuple[float, ...]) -> Pair:
        """Where a point of the world appears, or NaN behind the eye. A flat point stays put."""
        x, y = self.projection.place(np.array(position))[0] if len(position) == 3 else position
        return x, y

    def to_viewport(self, place: Pair) -> Pair:
        """Pixels from the bottom left of the viewport to a place on the plane."""
        return (place[0] - self.visible[0]) / self.pixel, (place[1] - self.visible[1]) / self.pixel

    def to_clip(self, left: float, bottom: float, width: float, height: float) -> Rectangle:
        """The bounds in clip space of a rectangle of the viewport's pixels."""
        across, up = 2 / self.viewport[2], 2 / self.viewport[3]
        return (
            left * across - 1,
            bottom * up - 1,
            (left + width) * across - 1,
            (bottom + height) * up - 1,
        )

    def ray_through(self, place: Pair) -> Ray:
        """From the eye, or without perspective from in front of the ball, through a place."""
        centre, axes, distance = self.projection
        aside = np.subtract(place, centre[:2]) @ axes[:2]
        if math.isinf(distance):
            origin, direction = centre + aside + 2 * self.radius * axes[2], -axes[2]
        else:
            origin, direction = centre + distance * axes[2], aside - distance * axes[2]
        return tuple(origin.tolist()), tuple((direction / np.linalg.norm(direction)).tolist())

    def blank_picture(self) -> Picture:
        picture = Picture(self.visible, self.pixel * self.scale)
        # The origin moves in long steps, so that panning seldom changes the shapes' numbers.
        step = 2.0 ** math.ceil(math.log2(_ORIGIN_STEP * self.pixel * max(self.viewport[2:])))
        x, y, z = (round(each / step, 0) * step + 0.0 for each in self.centre)
        contents_of(picture).origin, contents_of(picture).is_flat = (x, y, z), not self.orbit
        picture.projection = self.projection
        if self.orbit:
            centre, axes, distance = self.projection
            picture.axes, picture.eye = axes, centre + min(distance, _FAR * self.radius) * axes[2]
        return picture

    # Each of these returns the viewpoint after a move of the mouse.

    def panned(self, across: float, up: float) -> Viewpoint:
        """The world is dragged by some pixels."""
        x, y, z = (self.pixel * np.array([across, up]) @ self.projection.axes[:2]).tolist()
        old = self.viewpoint
        return replace(old, x=old.x - x, y=old.y - y, z=old.z - z)

    def zoomed(self, pixel: Pair, factor: float) -> Viewpoint:
        """Whatever is on the plane under `pixel` keeps still."""
        zoom = max(ZOOM_RANGE[0], min(self.viewpoint.zoom * factor, ZOOM_RANGE[1]))
        left, bottom, width, height = self.viewport
        share = self.viewpoint.zoom / zoom - 1
        across, up = pixel[0] - left - width / 2, pixel[1] - bottom - height / 2
        return replace(self.panned(share * across, share * up), zoom=zoom)

    def turned(self, across: float, up: float) -> Viewpoint:
        """The near side follows the hand. A drag over the shorter side is half a turn."""
        yaw, pitch = map(math.degrees, self.angles)
        pace = 180 / min(self.viewport[2:])
        yaw, pitch = (yaw - pace * across + 180) % 360 - 180, max(-90, min(pitch - pace * up, 90))
        return replace(self.viewpoint, yaw=round(yaw, 3), pitch=round(pitch, 3))


def union(regions: Iterable[Viewport | None]) -> Viewport | None:
    """The smallest region that holds them all."""
    if not (corners := [(x, y, x + w, y + h) for x, y, w, h in filter(None, regions)]):
        return None
    lefts, bottoms, rights, tops = zip(*corners, strict=True)
    return min(lefts), min(bottoms), max(rights) - min(lefts), max(tops) - min(bottoms)


@lru_cache(maxsize=32)  # most layers share an origin
def _orthographic(left: float, right: float, bottom: float, top: float) -> Array:
    return matrix44.create_orthogonal_projection(left, right, bottom, top, -1, 1, dtype="f8")


@lru_cache(maxsize=8)  # pyrr takes a fifth of a millisecond, and most cameras stand still
def _axes(yaw: float, pitch: float, up: str) -> Array:
    """Right, up and toward the eye, as rows."""

    def direction(rise: float) -> Array:
        level = math.cos(rise)
        across, height, nearness = level * math.sin(yaw), math.sin(rise), level * math.cos(yaw)
        return np.array((across, height, nearness) if up == "y" else (across, -nearness, height))

    # The up vector turns with the eye, so looking straight down is no special case.
    view = matrix44.create_look_at(direction(pitch), np.zeros(3), direction(pitch + math.pi / 2))
    return view[:3, :3].T
