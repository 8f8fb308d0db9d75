"""The ground that a rig covers: its bodies, drawbars and tow bars, and its wheels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.rig import Pose, Rig, front_of, links_of

BAR_WIDTH = 0.06  # of a tow bar and of a drawbar's eye, as a share of the unit's width
DRAWBAR_SPREAD = 0.5  # the same, where a drawbar meets its body
_BARE_AXLE = 0.001  # metres: the length of a trailer that has no body, whose wheels a wall stops
_TYRE_PATCH = 0.1  # the length of ground that a tyre stands on, as a share of its unit's width


@dataclass(frozen=True, eq=False)
class Outline:
    """Convex quadrilaterals, each fixed to a unit. The first ones are the bodies, in order.

    A unit's own frame has its axle at the origin, x ahead and y to the left. Corners run front
    left, rear left, rear right, front right.
    """

    units: Array  # (parts,)
    corners: Array  # (parts, 4, 2)
    widths: Array  # (units,)
    length: float  # of the straight rig

    def at(self, pose: Pose) -> Array:
        """(parts, 4, 2) corners in the world, after any leading axes of `pose`."""
        axles, headings = pose.axles[..., self.units, :], pose.headings[..., self.units]
        return to_world(self.corners, axles[..., np.newaxis, :], headings[..., np.newaxis])

    def polygons(self, pose: Pose) -> Array:
        """The same, as shapely's polygons."""
        return np.asarray(shapely.polygons(self.at(pose)))

    def bodies(self, pose: Pose) -> Array:
        return self.at(pose)[..., : len(self.widths), :, :]


@dataclass(frozen=True, eq=False)
class Footprint(Outline):
    """An outline that may also have a part for the wheels of each axle.

    That part is all that a kerb stops. It spans the axle, so a kerb cannot be straddled.
    """

    is_wheels: Array  # (parts,)


@lru_cache(maxsize=16)
def outline_of(rig: Rig) -> Outline:
    fronts = [rig.wheelbase + rig.front_overhang]
    fronts += [max(front_of(each), _BARE_AXLE - each.rear_overhang) for each in rig.trailers]
    rears = [rig.rear_overhang, *(each.rear_overhang for each in rig.trailers)]
    widths = [rig.width, *(each.width for each in rig.trailers)]
    parts = [
        (unit, quadrilateral(front, -rear, width, width))
        for unit, (front, rear, width) in enumerate(zip(fronts, rears, widths, strict=True))
    ]
    for ahead, trailer in enumerate(rig.trailers):
        bar, spread = BAR_WIDTH * trailer.width, DRAWBAR_SPREAD * trailer.width
        if trailer.hitch > rears[ahead]:
            parts.append((ahead, quadrilateral(-rears[ahead], -trailer.hitch, bar, bar)))
        if trailer.length > front_of(trailer):
            parts.append((ahead + 1, quadrilateral(trailer.length, front_of(trailer), bar, spread)))
    units, corners = (np.array(column) for column in zip(*parts, strict=True))
    axles = -np.cumsum([0.0, *links_of(rig).sum(axis=1)])
    along = corners[..., 0] + axles[units, np.newaxis]
    return Outline(units, corners, np.array(widths), float(np.ptp(along)))


@lru_cache(maxsize=16)
def footprint_of(rig: Rig, *, with_wheels: bool) -> Footprint:
    outline = outline_of(rig)
    axles = [(0, rig.wheelbase), *((unit, 0.0) for unit in range(len(outline.widths)))]
    units, corners = list(outline.units), list(outline.corners)
    for unit, ahead in axles if with_wheels else ():
        width = outline.widths[unit]
        reach = _TYRE_PATCH * width / 2
        units.append(unit)
        corners.append(quadrilateral(ahead + reach, ahead - reach, width, width))
    is_wheels = np.arange(len(units)) >= len(outline.units)
    return Footprint(np.array(units), np.array(corners), outline.widths, outline.length, is_wheels)


def quadrilateral(front: float, rear: float, front_width: float, rear_width: float) -> Array:
    """Corners that are symmetric about the x axis."""
    left = [(front, front_width / 2), (rear, rear_width / 2)]
    return np.array(left + [(x, -y) for x, y in reversed(left)])


def axle_ends(axles: Array, headings: Array, widths: ArrayLike) -> Array:
    """The left and right end of each axle, on a new axis before the last."""
    ends = np.multiply.outer(widths, [(0.0, 0.5), (0.0, -0.5)])
    return to_world(ends, axles[..., np.newaxis, :], headings[..., np.newaxis])


def to_world(points: ArrayLike, origins: ArrayLike, headings: ArrayLike) -> Array:
    """`points` turned by `headings` and then moved to `origins`, all broadcast together."""
    points = np.asarray(points)
    turned = (points[..., 0] + 1j * points[..., 1]) * np.exp(1j * np.asarray(headings))
    return np.stack([turned.real, turned.imag], axis=-1) + origins
