"""The ground that a sweep covers.

Each piece of the outline leaves a chain of convex hulls, from one pose to a later one, so nothing
can lie between two samples unseen.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.outlines import footprint_of, outline_of, quadrilateral, to_world
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.swept_path.sweep import Sweep

PRECISION = 0.001  # metres by which a hull may cut the corner of a curve


@dataclass(frozen=True, eq=False)
class Chain:
    """The hulls that one convex piece of one unit leaves."""

    sweep: Sweep
    unit: int
    corners: Array  # in the unit's own frame
    samples: Array  # between each and the next lies a hull
    precision: float = PRECISION

    @cached_property
    def hulls(self) -> Array:
        return self.between(self.samples[:-1], self.samples[1:])

    def along(self, other: Sweep) -> "Chain":
        return _chain(other, self.unit, self.corners, PRECISION)

    def near(self, shape: "shapely.Geometry", reach: float, start: int, end: int) -> "Chain | None":
        """The part of it between two samples that comes within `reach` of a shape."""
        first, last = self.samples[:-1].searchsorted([start, end])
        near = first + np.flatnonzero(shapely.dwithin(self.hulls[first:last], shape, reach))
        return replace(self, samples=self.samples[near[0] : near[-1] + 2]) if near.size else None

    def between(self, starts: Array, ends: Array) -> Array:
        pairs, poses = np.stack([starts, ends], axis=1)[..., np.newaxis], self.sweep.poses
        axles, headings = poses.axles[pairs, self.unit], poses.headings[pairs, self.unit]
        points = to_world(self.corners, axles, headings).reshape(-1, 8, 2)
        return np.asarray(shapely.convex_hull(shapely.linestrings(points)))


def body_chains(sweep: Sweep, precision: float = PRECISION) -> list[Chain]:
    """Of all that a wall stops."""
    return [_chain(sweep, *piece, precision) for piece in _pieces(sweep.rig, wheels=False)]


def wheel_chains(sweep: Sweep, precision: float = PRECISION) -> list[Chain]:
    """Of all that a kerb stops."""
    return [_chain(sweep, *piece, precision) for piece in _pieces(sweep.rig, wheels=True)]


def ground_of(chains: Iterable[Chain], precision: float = PRECISION) -> "shapely.Geometry":
    """All that they cover."""
    ribbons = [shapely.union_all(chain.hulls) for chain in chains]
    return shapely.simplify(_without_pinholes(shapely.union_all(ribbons), precision), precision / 2)


def envelope(sweep: Sweep, *, precision: float = PRECISION) -> "shapely.Geometry":
    """All the ground that the rig passes over, to within about `precision` metres."""
    return ground_of(body_chains(sweep, precision), precision)


def _without_pinholes(ground: "shapely.Geometry", precision: float) -> "shapely.Geometry":
    """Hulls that should abut leave slivers between them, no wider than their own error."""
    parts = []
    for part in shapely.get_parts(ground):
        holes = [
            each for each in part.interiors if shapely.Polygon(each).area > precision * each.length
        ]
        parts.append(shapely.Polygon(part.exterior, holes))
    return shapely.union_all(parts)


def _pieces(rig: Rig, *, wheels: bool) -> Iterator[tuple[int, Array]]:
    """The wheels or the rest, with each part that lies across its unit's axle cut in two there.

    A unit pivots about its axle, so the hull of two poses of the whole part would bulge on the
    inside of a curve, just where the clearance matters most.
    """
    footprint = footprint_of(rig, with_wheels=wheels)
    chosen = footprint.is_wheels == wheels
    for unit, corners in zip(footprint.units[chosen], footprint.corners[chosen], strict=True):
        ends, width = corners[:2, 0], footprint.widths[unit]
        if ends.prod() < 0:
            yield from ((int(unit), quadrilateral(end, 0.0, width, width)) for end in ends)
        else:
            yield int(unit), corners


def _chain(sweep: Sweep, unit: int, corners: Array, precision: float) -> Chain:
    """With the few samples that trace the piece to within `precision`."""
    turns = np.diff(sweep.poses.headings[:, unit])
    strides = np.hypot(*np.diff(sweep.poses.axles[:, unit], axis=0).T)
    swings = turns * np.hypot(*corners.T).max()
    # A corner's path bends as its unit turns, and again as it starts or stops swinging out.
    turns = np.abs(turns) + np.abs(np.diff(np.arctan2(swings, strides), prepend=0.0))
    distances, turns = (np.r_[0.0, np.cumsum(each)] for each in (strides + np.abs(swings), turns))
    samples = np.unique([0, *(leg.stop - 1 for leg in sweep.legs)])
    while True:
        # A chord misses a curve by at most a quarter of its length times its turn.
        loose = np.diff(distances[samples]) * np.diff(turns[samples]) > 4 * precision
        loose &= np.diff(samples) > 1
        if not loose.any():
            samples = samples if len(samples) > 1 else samples.repeat(2)
            return Chain(sweep, unit, corners, samples, precision)
        samples = np.union1d(samples, (samples[:-1] + samples[1:])[loose] // 2)


def swept_width(sweep: Sweep) -> float:
    """The most that the bodies cover, square to the route at any one place on any leg."""
    outline, route, poses = outline_of(sweep.rig), sweep.route, sweep.poses
    corners = outline.corners[: len(outline.widths)]
    probes = np.concatenate([corners, corners[:, 1:3] * (0, 1)], axis=1)  # and the axle's ends
    widest = outline.widths.max()
    for leg in sweep.legs:
        # Marks are wide enough apart for every probe to pass each of them.
        spacing = 4 * np.diff(route.stations[leg]).max(initial=1e-9)
        marks = leg.start + np.unique(route.stations[leg] // spacing, return_index=True)[1]
        marked = np.column_stack([route.points[marks], route.directions[marks]])
        reaches = np.zeros((len(marked), 2))
        _reach_aside(poses.axles[leg], poses.headings[leg], probes, marked, reaches)
        # What is beyond either end is abreast of no part of the leg.
        widest = reaches[1:-1].sum(axis=1).max(initial=widest)
    return float(widest)


@kernel
def _reach_aside(
    axles: Array, headings: Array, probes: Array, marks: Array, reaches: Array
) -> None:
    """Note how far left and right of each (x, y, direction) mark a probe gets while abreast of it.

    Each probe walks the marks in order, so a route that crosses itself is not mistaken for wide.
    """
    for unit in range(probes.shape[0]):
        for probe in range(probes.shape[1]):
            ahead, aside = probes[unit, probe, 0], probes[unit, probe, 1]
            mark = 0
            for sample in range(len(axles)):
                sine, cosine = math.sin(headings[sample, unit]), math.cos(headings[sample, unit])
                x = axles[sample, unit, 0] + ahead * cosine - aside * sine
                y = axles[sample, unit, 1] + ahead * sine + aside * cosine
                while mark + 1 < len(marks) and math.hypot(
                    x - marks[mark + 1, 0], y - marks[mark + 1, 1]
                ) <= math.hypot(x - marks[mark, 0], y - marks[mark, 1]):
                    mark += 1
                x, y = x - marks[mark, 0], y - marks[mark, 1]
                left = y * math.cos(marks[mark, 2]) - x * math.sin(marks[mark, 2])
                reaches[mark, 0] = max(reaches[mark, 0], left)
                reaches[mark, 1] = max(reaches[mark, 1], -left)
