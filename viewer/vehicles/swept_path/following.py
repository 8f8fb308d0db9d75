"""Keeping one axle of a rig on a route, in either gear, until the steering or a hitch says no."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.vehicles.control.trajectories import STEER_BLUR
from viewer.vehicles.model.kinematics import EXACT, HEADING, HITCHES, roll
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig, hitch_limits_of, links_of, lock_of, poses_of
from viewer.vehicles.model.verdicts import Doubt
from viewer.vehicles.swept_path.routes import (
    ROUGH_START,
    Route,
    Turn,
    jitter_doubt,
    radius_at_lock,
    tightest_advice,
    turn_route,
    wrapped,
)
from viewer.vehicles.swept_path.sweep import Sweep, blurred
from viewer.vehicles.swept_path.tracking import track

_PATH_ALLOWANCE = math.radians(0.5)  # past the lock, as a path's points are never exact
_TURN_ALLOWANCE = math.radians(0.05)  # a published radius is rounded to the centimetre
_MOST_OVERTURN, _MOST_JITTER = math.radians(2.5), math.radians(3)
_UNMOVED = 0.005  # metres within which two readings of a path put the rig in one place
# Behind a reversing front axle, an error grows by e in every wheelbase. Past this many, the leg is
# worked out from its far end, if that leads back to the rig's heading to within this angle.
_LONGEST_PUSH, _REJOINS = 3, math.radians(2)
_ROUGH_REVERSE = (
    "The path's points are too rough to tell where a trailer goes in reverse. Give more exact "
    "ones, or sweep the plan or the run that they came from."
)


def follow(rig: Rig, route: Route, speed: float = 0.0) -> Sweep:
    """Start `rig` straight, and keep the middle of the route's axle on it.

    Only the last axle's steering is free enough to be suited to a `speed`.
    """
    if route.axle == "last":
        return track(rig, route, speed)
    configurations, steers, failure = _attempt(rig, route)
    count, problem = len(steers), route.flaw
    if failure:
        count, problem = max(failure[0], 1), _describe(rig, route, *failure)
    doubts = () if route.turn else tuple(_doubts(rig, route, configurations[:, HEADING], steers))
    return Sweep(rig, route, poses_of(rig, configurations[:count]), steers[:count], problem, doubts)


def other_readings(sweep: Sweep) -> Iterator[tuple[str, Sweep]]:
    """Where else the rig may have gone, for all that its path tells, each with the reason."""
    rig, route = sweep.rig, sweep.route
    for doubt, other in route.readings:
        if other.axle == "last":
            yield doubt, track(rig, other)
            continue
        configurations, steers, _ = _attempt(rig, other)
        yield doubt, Sweep(rig, other, poses_of(rig, configurations), steers)
    if not route.noise:
        return
    outline = outline_of(rig)
    for share, error in itertools.product((0.5, 1.0), route.start_errors):
        nudge = math.copysign(2 * share * route.noise, error)
        configurations, steers, _ = _attempt(rig, route, share * error, nudge)
        poses = poses_of(rig, configurations)
        apart = np.abs(poses.axles - sweep.poses.axles).max(axis=(1, 2))
        apart += outline.length * np.abs(poses.headings - sweep.poses.headings).max(axis=1)
        if (moved := np.flatnonzero(apart > _UNMOVED)).size:
            count = moved[-1] + 1
            is_pushed = rig.trailers and (route.gears[:count] < 0).any()
            text = _ROUGH_REVERSE if is_pushed else ROUGH_START
            yield text, Sweep(rig, route, poses[:count], steers[:count])


def _doubts(rig: Rig, route: Route, headings: Array, steers: Array) -> Iterator[Doubt]:
    nose, size = rig.wheelbase + rig.front_overhang, 5 * route.noise
    if route.axle == "rear":
        # Jitter hides just where the curvature changes, which turns the rig about its rear axle.
        size += nose * math.sqrt(route.noise * np.ptp(np.tan(steers)) / rig.wheelbase)
        excess = nose * max(_overturns(rig, route, headings).max() - _jitter_of(rig, route), 0.0)
    else:
        sharpest = np.clip(np.abs(steers).max(), rig.max_steer, math.pi / 2)
        excess = 2 * (radius_at_lock(rig) - rig.wheelbase / math.sin(sharpest))
    yield jitter_doubt(size)
    tight = f"The path is a little tighter than the lock, so the rig may run {excess:.2f} m wide."
    yield Doubt(f"{tight} Ease its tightest bend.", float(excess))


def _jitter_of(rig: Rig, route: Route) -> float:
    """Radians by which noise in the path's points may have turned a direction."""
    return min(30 * route.noise / rig.wheelbase, _MOST_JITTER)


def _attempt(
    rig: Rig, route: Route, skew: float = 0.0, nudge: float = 0.0
) -> tuple[Array, Array, tuple[int, Array] | None]:
    """Configurations, steering, and the first sample that fails with the hitches that fold.

    The rig starts `skew` radians off its path. As it begins to reverse, its first trailer is put
    `nudge` metres to one side.
    """
    facing = route.directions + math.pi * (route.gears < 0)  # the way that the axle's wheels point
    start = facing[0] + skew
    if route.first_direction is not None:
        start += wrapped(route.first_direction - route.directions[0])
    if route.axle == "front":
        headings = _led(rig, route, start)
        steers = wrapped(facing - headings)
    else:
        headings = np.unwrap(facing) + skew * np.exp(-2 * route.stations / rig.wheelbase)
        steers = _steers_for(rig, route, headings)
    past_lock = np.abs(steers) > math.pi / 2
    for leg in route.legs() if not route.turn else ():
        step = np.ptp(route.stations[leg]) / (leg.stop - leg.start - 1)
        steers[leg] = blurred(steers[leg], round(STEER_BLUR * rig.wheelbase / step))
    allowance = _TURN_ALLOWANCE if route.turn else _PATH_ALLOWANCE
    too_tight = np.abs(steers) > rig.max_steer + allowance
    if route.axle == "rear":
        too_tight &= _overturns(rig, route, headings) > _MOST_OVERTURN + _jitter_of(rig, route)
        steers = np.clip(steers, -rig.max_steer, rig.max_steer)
    past_lock |= too_tight

    ahead = rig.wheelbase * (route.axle == "front") * np.exp(1j * headings)
    configurations = np.zeros((len(steers), HITCHES + len(rig.trailers)))
    configurations[:, :HEADING] = route.points - np.column_stack([ahead.real, ahead.imag])
    configurations[:, HEADING] = headings
    if route.axle == "rear":  # the trailers line up with the path, and not with its first wobble
        configurations[0, HITCHES : HITCHES + 1] = headings[0] - start
    for leg in route.legs():
        first = max(leg.start - 1, 0)
        if rig.trailers and route.gears[leg.start] < 0:
            configurations[first, HITCHES] += nudge / rig.trailers[0].length
        _tow(configurations[first : leg.stop], links_of(rig))
    folded = np.abs(configurations[:, HITCHES:]) > hitch_limits_of(rig)
    failed = past_lock | folded.any(axis=1)
    first = int(failed.argmax())
    return configurations, steers, (first, folded[first]) if failed[first] else None


def _led(rig: Rig, route: Route, start: float) -> Array:
    """The towing unit's headings, when its front axle is on the route."""
    headings = np.empty(len(route.points))
    for leg in route.legs():
        points, heading = route.points[leg], headings[leg.start - 1] if leg.start else start
        _trail(points, rig.wheelbase, heading, headings[leg])
        if route.gears[leg.start] > 0:
            continue
        # Reversing is driving forward with time turned round, and that way errors die away.
        back, retraced = points[::-1].copy(), np.empty(len(points))
        leaving = np.unwrap(route.directions[leg])[::-1] + math.pi
        along = route.stations[leg.stop - 1] - route.stations[leg][::-1]
        sine = np.interp(rig.wheelbase, along, leaving) - leaving[0]  # of a steady steer there
        _trail(back, rig.wheelbase, leaving[0] - math.asin(np.clip(sine, -1, 1)), retraced)
        miss = wrapped(heading - retraced[-1])
        if not leg.start or (along[-1] > _LONGEST_PUSH * rig.wheelbase and abs(miss) < _REJOINS):
            headings[leg] = retraced[::-1] + (heading - miss - retraced[-1])
    return headings


def _steers_for(rig: Rig, route: Route, headings: Array) -> Array:
    """The steering that keeps the rear axle on the route."""
    curvatures = np.empty(len(headings))
    for leg in route.legs():
        curvatures[leg] = np.gradient(headings[leg], route.stations[leg])
    return np.arctan(rig.wheelbase * curvatures * route.gears)


def _overturns(rig: Rig, route: Route, headings: Array) -> Array:
    """The radians by which the heading has turned further than full lock could have turned it.

    Planners drive at full lock, so the least error in their points would be past it for a moment.
    """
    overturns = np.zeros(len(headings))
    for leg, side in itertools.product(route.legs(), (1, -1)):
        gained = side * headings[leg] - lock_of(rig) * route.stations[leg]
        overturns[leg] = np.maximum(overturns[leg], gained - np.minimum.accumulate(gained))
    return overturns


def _describe(rig: Rig, route: Route, sample: int, folded: Array) -> str:
    place, is_reversing = route.describe(sample), route.gears[sample] < 0
    cure = "Use a larger radius" if route.turn else "Round off the path there"
    cure += f": {tightest_advice(rig, route.axle)}"
    if route.turn and route.turn.outer_radius:
        cure += ", measured at the middle of the front axle"
    if route.turn and "hitch" in cure:
        at_lock = Turn(route.turn.angle, radius_at_lock(rig))
        if not _attempt(rig, turn_route(rig, at_lock))[2]:
            cure += f". A turn as short as this one can be made at {at_lock.radius:.2f} m"
    if folded.any():
        hitch = int(folded.argmax())
        limit = math.degrees(hitch_limits_of(rig)[hitch])
        if is_reversing:
            cure = (
                "In reverse a trailer strays unless the path steers it: put the last axle on the "
                "path (--follow last), or sweep a plan or a run"
            )
        return f"Hitch {hitch + 1} would fold past its limit of {limit:.3g}°, {place}. {cure}."
    if route.axle == "front" and (route.gears[: sample + 1] < 0).any():
        cure += ". If this is the rear axle's path, follow that axle (--follow rear)"
    return (
        f"The steering would pass its lock of {math.degrees(rig.max_steer):.3g}°, {place}. {cure}."
    )


@kernel
def _trail(points: Array, wheelbase: float, heading: float, headings: Array) -> None:
    """Along each straight piece the rear axle draws a tractrix, which has a closed form."""
    headings[0] = heading
    for row in range(1, len(points)):
        x, y = points[row, 0] - points[row - 1, 0], points[row, 1] - points[row - 1, 1]
        before = math.tan((math.atan2(y, x) - heading) / 2)  # of half the steer
        after = before * math.exp(-math.hypot(x, y) / wheelbase)
        heading += 2 * (math.atan(before) - math.atan(after))
        headings[row] = heading


@kernel
def _tow(configurations: Array, links: Array) -> None:
    """Fill in the hitch angles after the first row's, given where the towing unit goes."""
    rolled = configurations[0].copy()
    for row in range(1, len(configurations)):
        now, before = configurations[row], configurations[row - 1]
        turn = now[HEADING] - before[HEADING]
        middle = before[HEADING] + turn / 2
        chord = (now[0] - before[0]) * math.cos(middle) + (now[1] - before[1]) * math.sin(middle)
        roll(rolled, chord * (1 + turn * turn / 24), turn, links, EXACT)
        for index in range(HITCHES, len(rolled)):
            now[index] = rolled[index]
