"""From the points that somebody gives to a route: where it changes gear, and what is amiss."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.verdicts import Doubt
from viewer.vehicles.swept_path.curves import CORNER, Curve, curve_through
from viewer.vehicles.swept_path.denoising import (
    Denoised,
    bends_of,
    denoised,
    start_of,
    still_for,
)
from viewer.vehicles.swept_path.routes import (
    Axle,
    Route,
    spacing_for,
    tightest_advice,
    tightest_radius,
    wrapped,
)

DOUBLES_BACK = math.radians(135)
_MOST_PIVOT = math.radians(10)  # between the legs of a rear axle's path, whose ends are estimates
_NOTABLE_BULGE, _NOTABLE_JITTER = 0.1, 0.008  # metres
_MOST_LEGS = 2000
_FAR_APART = (
    "The path's points are far apart. It clears as a curve through them, but not as straight "
    "lines between them. Give more points, or draw its arcs."
)
_EITHER_WAY = (
    "The path is only arcs, which do not say which way they run, and it does not clear the other "
    "way. Begin it with a line, or draw it as a polyline."
)


@dataclass(frozen=True, eq=False)
class GivenPath:
    """Points as a file or a program gives them."""

    points: Array  # (n, 2), in metres
    gears: Array | None = None  # 1, −1, or 0 for whichever is in use
    lines: Array | None = None  # of the CSV file, on which each point stands
    coordinates: Coordinates = field(default_factory=Coordinates)
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    gear_advice: str = "give its gears"  # how to say that it reverses
    is_directed: bool = True  # or else its file cannot say which end it starts at
    axle: Axle | None = None  # whose path its file says that it is

    def name(self, *rows: int) -> str:
        """ "line 7", or "points 3 and 4"."""
        kind, numbers = ("point", np.add(rows, 1))
        if self.lines is not None:
            kind, numbers = "line", self.lines[list(rows)]
        plural = "s" if len(rows) > 1 else ""
        return f"{kind}{plural} {' and '.join(map(str, numbers))}"


@dataclass(frozen=True, eq=False)
class _Leg:
    gear: int
    path: Denoised  # whose rows count from the start of the whole path


def path_route(rig: Rig, given: GivenPath, axle: Axle = "front") -> Route:
    """A smooth route through the points, as far as the first that no steering could reach."""
    points = given.points @ (1, 1j)
    legs = list(_legs(points, given.gears, rig.wheelbase))
    length = sum(np.abs(np.diff(leg.path.points)).sum() for leg in legs)
    if length < rig.wheelbase / 10:
        raise InputError(
            f"The path is only {length or np.abs(points - points[0]).max():.2g} m long, taken in "
            f"{given.coordinates.unit_name}. Check its unit. Longitudes and latitudes need "
            "GeoJSON, or columns that are headed so."
        )
    start = start_of(legs[0].path, outline_of(rig).length, rig.wheelbase)
    legs[0] = replace(legs[0], path=legs[0].path._replace(points=start.points))
    spacing, tightest = spacing_for(rig, length), tightest_radius(rig, axle)
    # A front axle can take a corner that is within the lock, by steering at a standstill.
    # The last axle cuts any corner, as it need only keep near.
    sharpest = {"front": max(CORNER, rig.max_steer), "rear": CORNER, "last": DOUBLES_BACK}[axle]
    curves: list[Curve] = []
    flawed = None
    for leg in legs:
        sharp = np.flatnonzero(np.abs(bends_of(leg.path.points)[0]) > sharpest) + 1
        end = sharp[0] + 1 if sharp.size else None
        curve = curve_through(leg.path.points[:end], rig.wheelbase, tightest)
        curves.append(curve.backing_out_of(curves[-1]) if curves and axle != "front" else curve)
        if sharp.size:
            flawed = leg.path, int(sharp[0])
            break
    route = _sampled(curves, legs, spacing, axle, given)
    if pivot := _first_pivot(route):
        row = legs[np.count_nonzero(np.diff(route.gears[: pivot + 1]))].path.rows[0]
        flaw = _pivot_flaw(route, pivot, given.name(row))
        route = replace(route.part(np.s_[:pivot]), flaw=flaw, beyond=route.points[pivot:])
    elif flawed:
        beyond = given.points[flawed[0].rows[flawed[1]] :]
        route = replace(route, flaw=_sharp_flaw(rig, route, given, *flawed), beyond=beyond)
    elif max(curve.bulge for curve in curves) > _NOTABLE_BULGE:
        lines = [
            curve_through(each.points, rig.wheelbase, tightest, bowed=False) for each in curves
        ]
        route = replace(
            route, readings=((_FAR_APART, _sampled(lines, legs, spacing, axle, given)),)
        )
    if not given.is_directed:
        back = path_route(rig, replace(given, points=given.points[::-1], is_directed=True), axle)
        route = replace(route, readings=(*route.readings, (_EITHER_WAY, back)))
    noise = legs[0].path.noise
    return replace(route, first_direction=start.direction, start_errors=start.errors, noise=noise)


def _legs(points: Array, gears: Array | None, wheelbase: float) -> Iterator[_Leg]:
    """A gear that is engaged only while standing still makes no leg."""
    if gears is None or not gears.any():
        gears = np.ones(len(points))
    engaged = np.flatnonzero(gears)
    changes = engaged[1:][np.diff(gears[engaged]) != 0].tolist()
    if len(changes) >= _MOST_LEGS:
        raise InputError(f"The path changes gear over {_MOST_LEGS:,} times. Sweep it in parts.")
    still, cusps = still_for(wheelbase), [0]
    for row in changes:
        before = engaged[np.searchsorted(engaged, row) - 1]
        cusps.append(_cusp(points, cusps[-1], before, row, still))
    spans = zip(gears[[engaged[0], *changes]], cusps, [*cusps[1:], len(points) - 1], strict=True)
    moving = [
        (gear, first, last)
        for gear, first, last in spans
        if np.abs(points[first : last + 1] - points[first]).max() > 2 * still
    ]
    runs = [list(group) for _, group in itertools.groupby(moving, lambda span: span[0])]
    paths = denoised([points[run[0][1] : run[-1][2] + 1] for run in runs], wheelbase)
    for ((gear, first, _), *_), path in zip(runs, paths, strict=True):
        yield _Leg(int(gear), path._replace(rows=path.rows + first))


def _cusp(points: Array, start: int, before: int, after: int, still: float) -> int:
    """Where the path turns back, between the last row in one gear and the first in the next.

    Some programs give each point the gear that arrives at it, and others the gear that leaves.
    """
    behind = np.flatnonzero(np.abs(points[start:before] - points[before]) > 2 * still)
    if behind.size:
        way = points[before] - points[start + behind[-1]]
    else:  # all of the leg lies between these rows, if anywhere
        way = points[after] - points[min(after + 1, len(points) - 1)]
    return before + int((points[before : after + 1] * way.conjugate()).real.argmax())


def _sampled(
    curves: list[Curve], legs: list[_Leg], spacing: float, axle: Axle, given: GivenPath
) -> Route:
    pieces, travelled = [], 0.0
    for curve, leg in zip(curves, legs, strict=False):
        length = curve.lengths.sum()
        points = curve.at(np.linspace(0, length, max(math.ceil(length / spacing), 2) + 1))
        stations = travelled + np.r_[0.0, np.cumsum(np.abs(np.diff(points)))]
        directions = np.angle(np.gradient(points - points[0], edge_order=2))
        pieces.append((points.real, points.imag, directions, stations, [leg.gear] * len(points)))
        travelled = stations[-1]
    x, y, directions, stations, gears = map(np.concatenate, zip(*pieces, strict=True))
    notes = given.notes
    if (bulge := max(curve.bulge for curve in curves)) > _NOTABLE_BULGE:
        notes += (
            f"The points were taken to sample a curve, which lies up to {bulge:.2f} m from the "
            "straight lines between them. More points would hold it closer.",
        )
    if (noise := legs[0].path.noise) > _NOTABLE_JITTER:
        notes += (f"The points jitter by about {100 * noise:.0f} cm, and were smoothed.",)
    points = np.column_stack([x, y])
    route = Route(points, directions, stations, gears, axle, coordinates=given.coordinates)
    return replace(route, notes=notes, doubts=given.doubts)


def _pivots(route: Route, samples: Array | int) -> Array:
    """By how much the path misses going straight back, at the first samples of legs."""
    return np.abs(wrapped(route.directions[samples] - route.directions[samples - 1] - math.pi))


def _first_pivot(route: Route) -> int | None:
    starts = np.flatnonzero(np.diff(route.gears)) + 1
    too_far = _pivots(route, starts) > (_MOST_PIVOT if route.axle == "rear" else DOUBLES_BACK)
    return int(starts[too_far.argmax()]) if too_far.any() else None


def _pivot_flaw(route: Route, sample: int, row: str) -> str:
    change = f"The gear changes at {row}, {route.describe(sample)}"
    if (pivot := _pivots(route, sample)) > DOUBLES_BACK:
        return f"{change}, but the path goes on the same way. Check the gears."
    return (
        f"{change}, where the rig would have to pivot by {math.degrees(pivot):.0f}°. A rear axle "
        "leaves along the line that it came in on: check that this is no front axle's path."
    )


def _sharp_flaw(rig: Rig, route: Route, given: GivenPath, path: Denoised, at: int) -> str:
    """What is most likely to have put a sharp turn at the point `at`."""
    low = max(at - 3, 0)
    near, here, place = path.points[low : at + 5], at - low, route.describe(-1)
    turn = abs(bends_of(near)[0][here - 1])

    def is_smooth(points: Array) -> bool:
        return len(points) > 3 and bool((np.abs(bends_of(points)[0]) <= CORNER).all())

    if turn > math.pi / 2 and len(near) > here + 2:
        swapped = np.r_[near[:here], near[here + 1], near[here], near[here + 2 :]]
        if is_smooth(swapped):
            rows = given.name(*path.rows[at : at + 2])
            return f"The points seem to be out of order at {rows}, {place}. Swap them."
    for stray in (here, here + 1):
        is_spike = np.abs(bends_of(near[stray - 1 : stray + 3])[0]) > CORNER
        if is_spike.sum() == 2 and is_smooth(np.delete(near, stray)):
            row = given.name(path.rows[low + stray])
            return f"The path strays off its course at {row}, {place}. Move or remove that point."
    row = given.name(path.rows[at])
    if turn > DOUBLES_BACK:
        return (
            f"The path doubles back at {row}, {place}. If that is a reversal, "
            f"{given.gear_advice}; if not, check the order of its points."
        )
    return (
        f"The steering would pass its lock of {math.degrees(rig.max_steer):.3g}°, {place}, where "
        f"{row} is a corner of {math.degrees(turn):.0f}°. Round off the path there: "
        f"{tightest_advice(rig, route.axle)}."
    )
