"""Waypoints, and the smooth drive through them that takes no notice of obstacles.

Dubins curves from each to the next are a first guess. That is then fitted as a whole, like a
stiff wire under tension, so the wheel turns gradually and a trailer can be backed.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.vehicles.control.least_squares import residuals
from viewer.vehicles.control.reversing import tightest_curvature
from viewer.vehicles.control.slopes import ends_of
from viewer.vehicles.control.trajectories import CURVATURE, DISTANCE, filled_in, fitted
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.kinematics import HEADING, HITCHES, ROUGH, roll
from viewer.vehicles.model.rig import Rig, hitch_limits_of, links_of, lock_of
from viewer.vehicles.planning.reeds_shepp import reeds_shepp
from viewer.vehicles.swept_path.routes import spacing_for
from viewer.vehicles.swept_path.sweep import Sweep, smoothed_steers, sweep_poses

MOST_WAYPOINTS = 200
REACHED, ALIGNED = 0.5, math.radians(2)  # within which the rig has passed a waypoint

_MOST_KNOTS = 5000
_RADII = (0.45, 1.0, 2.0, 4.0, 8.0)  # of the guess, in tightest radii; the widest that fits wins
_FREE_STEPS = 7  # of the fit, before it is damped


class Waypoint(NamedTuple):
    """A place for the middle of the towing unit's rear axle."""

    place: complex
    heading: float | None = None  # that the towing unit must have there
    gear: int = 0  # of the leg that arrives: 1, −1, or 0 for either

    def moved(self, by: complex) -> "Waypoint":
        return self._replace(place=self.place + by)


class Drive(NamedTuple):
    knots: Array  # (n, 5 + trailers): a configuration, and the curvature and distance that leave it
    passes: Array  # the knot at each waypoint that it gets to


def drive_through(
    rig: Rig, start: Array, waypoints: Sequence[Waypoint], speed: float = 0.0
) -> Drive | None:
    """From a configuration, as near to each waypoint as it can. None if no such drive is found."""
    origin, here = complex(*start[:HEADING]), np.r_[0.0, 0.0, start[HEADING:]]
    waypoints = [each.moved(-origin) for each in waypoints]
    guess = _guess(rig, here, waypoints)
    knots = fitted(rig, guess.knots, _Wanted(rig, guess, waypoints), speed, _FREE_STEPS)
    if knots is None:
        return None
    knots[:, :HEADING] += start[:HEADING]
    return Drive(knots, guess.passes)


def sweep_through(
    rig: Rig,
    start: Array,
    waypoints: Sequence[Waypoint],
    coordinates: Coordinates | None = None,
    speed: float = 0.0,
    spacing: float = 0.0,
) -> Sweep:
    """The route as it is drawn. Its problem is the first waypoint that the rig cannot make."""
    count = len(waypoints)
    while count and not (drive := drive_through(rig, start, waypoints[:count], speed)):
        count = count - 1 if count > len(waypoints) - 2 else count // 2
    problem = None
    if count < len(waypoints):
        problem = f"No steering was found to waypoint {count + 1}. Give the rig more room to turn."
    if not count or not drive:
        stuck = sweep_poses(rig, start[np.newaxis], np.zeros(1), "route", coordinates)
        return replace(stuck, problem=problem)
    knots = drive.knots
    spacing = max(spacing, spacing_for(rig, np.abs(knots[:-1, DISTANCE]).sum()))
    configurations, moves = filled_in(rig, knots, spacing)
    steers = np.arctan(rig.wheelbase * knots[np.r_[0, moves], CURVATURE])
    swept = sweep_poses(rig, configurations, steers, "route", coordinates)
    marks = knots[drive.passes, :HEADING]
    problem = _first_miss(knots[drive.passes], waypoints[:count]) or problem
    route = replace(swept.route, waypoints=marks)
    return replace(swept, route=route, steers=smoothed_steers(swept), problem=problem)


def _first_miss(knots: Array, waypoints: Sequence[Waypoint]) -> str | None:
    for number, (knot, waypoint) in enumerate(zip(knots, waypoints, strict=True), 1):
        if (miss := abs(complex(*knot[:HEADING]) - waypoint.place)) > REACHED:
            return f"It cannot turn tightly enough for waypoint {number}, and is {miss:.1f} m off."
        if waypoint.heading is not None:
            skew = abs(math.remainder(knot[HEADING] - waypoint.heading, math.tau))
            if skew > ALIGNED:
                return (
                    f"It cannot line up at waypoint {number}: it is {math.degrees(skew):.0f}° off."
                )
    return None


def headings_at(start: Array, waypoints: Sequence[Waypoint]) -> list[float]:
    """Each one's own, or else about the way that the rig would face there."""
    place, heading, found = complex(*start[:HEADING]), float(start[HEADING]), []
    for waypoint, after in zip_longest(waypoints, waypoints[1:]):
        gear = waypoint.gear or 1
        before = gear * (waypoint.place - place) or cmath.rect(1e-9, heading)
        facing = _mirrored(heading, before)
        if waypoint.heading is not None:
            facing = waypoint.heading
        elif after and (onward := (after.gear or 1) * (after.place - waypoint.place)):
            if (after.gear or 1) == gear:  # the tangent of a circle through the three, nearly
                share = abs(before) / (abs(before) + abs(onward))
                facing = cmath.phase(before) + share * cmath.phase(onward / before)
            else:
                known = after.heading
                leaving = cmath.phase(onward) if known is None else _mirrored(known, onward)
                facing += math.remainder(leaving - facing, math.tau) / 2
        place, heading = waypoint.place, facing
        found.append(facing)
    return found


def _mirrored(heading: float, chord: complex) -> float:
    """The heading at the other end of a chord's arc, which is kept to a half circle."""
    bow = math.remainder(cmath.phase(chord) - heading, math.tau)
    return cmath.phase(chord) + math.copysign(min(abs(bow), math.pi - abs(bow)), bow)


def _guess(rig: Rig, start: Array, waypoints: Sequence[Waypoint]) -> Drive:
    links, tightest = links_of(rig), tightest_curvature(rig, 0.9)
    stride = min(0.3 / lock_of(rig), 0.6 * links[:, 1].min(initial=math.inf), 0.8 * rig.width)
    here = start[:HITCHES].copy()
    legs: list[Array] = []
    for waypoint, heading in zip(waypoints, headings_at(start, waypoints), strict=True):
        there = np.array([waypoint.place.real, waypoint.place.imag, heading])
        moves = _dubins(here, there, tightest, waypoint.gear or 1)
        ends = np.r_[0.0, np.cumsum(np.abs(moves[:, 1]))]
        count = max(math.ceil(ends[-1] / stride), 3)
        if count + sum(map(len, legs)) > _MOST_KNOTS:
            raise InputError(
                f"A route for this rig may be up to {stride * _MOST_KNOTS / 1000:.1f} km long. "
                "Draw it in parts, and check the drawing's unit."
            )
        along = np.linspace(0, ends[-1], count + 1)
        starts = [here.copy()]
        for curvature, distance in moves:
            roll(here, distance, distance * curvature, links[:0], ROUGH)
            starts.append(here.copy())
        move = (ends.searchsorted(along, "right") - 1).clip(max=len(moves) - 1)
        gone = (waypoint.gear or 1) * (along - ends[move])
        poses = ends_of(
            np.column_stack([np.array(starts)[move], moves[move, 0], gone]), links[:0], 1.0
        )
        leg = np.zeros((count, len(start) + 2))
        leg[:, :HITCHES] = poses[:-1]
        leg[:, DISTANCE] = (waypoint.gear or 1) * max(ends[-1] / count, rig.width / 50)
        leg[:, CURVATURE] = np.diff(poses[:, HEADING]) / leg[:, DISTANCE]
        legs.append(leg)
    knots = np.concatenate([*legs, np.r_[here, np.zeros(len(links) + 2)][np.newaxis]])
    knots[0, :CURVATURE] = start
    if len(links):
        _tow(rig, knots)
    return Drive(knots, np.cumsum([len(leg) for leg in legs]))


def _dubins(start: Array, end: Array, tightest: float, gear: int) -> Array:
    """Three curvatures and distances in one gear. They pass the lock sooner than loop."""
    options = []
    for radius in _RADII:
        moves = np.zeros((3, 2))
        reeds_shepp(start, end, tightest / radius, (float(gear), float(gear)), (1e6, 1.0), moves)
        is_wrong = (gear * moves[:, 1] < 0) & (moves[:, 0] != 0)
        moves[:, 1] += is_wrong * gear * math.tau * radius / tightest
        options.append(moves)
    lengths = np.abs(np.array(options)[..., 1]).sum(axis=1)
    # A way that the lock allows is worth a little more length.
    is_short = lengths <= lengths.min() * np.where(np.array(_RADII) == 1, 1.5, 1.05)
    return options[np.flatnonzero(is_short)[-1]]


def _tow(rig: Rig, knots: Array) -> None:
    """Fill in the hitch angles. Reversing is worked back from its end, so that it is stable."""
    links, limits = links_of(rig), 0.9 * hitch_limits_of(rig)
    backs = knots[:-1, DISTANCE] < 0
    for index in np.flatnonzero(backs)[::-1].tolist():
        if index:
            rolled, distance = knots[index + 1, :CURVATURE].copy(), -knots[index, DISTANCE]
            roll(rolled, distance, distance * knots[index, CURVATURE], links, ROUGH)
            knots[index, HITCHES:CURVATURE] = np.minimum(
                np.maximum(rolled[HITCHES:], -limits), limits
            )
    for index in np.flatnonzero(~backs).tolist():
        rolled, distance = knots[index, :CURVATURE].copy(), knots[index, DISTANCE]
        roll(rolled, distance, distance * knots[index, CURVATURE], links, ROUGH)
        knots[index + 1, HITCHES:CURVATURE] = np.minimum(
            np.maximum(rolled[HITCHES:], -limits), limits
        )


class _Wanted:
    """To pass the waypoints, by a short way, with a wheel that is turned little and slowly."""

    def __init__(self, rig: Rig, guess: Drive, waypoints: Sequence[Waypoint]) -> None:
        knots, passes = guess
        size, width = knots.shape[1], rig.width
        self._rig, self._first = rig, size * np.arange(len(knots) - 1)
        self._gears, pick = np.sign(knots[:-1, DISTANCE]), np.eye(2 * size)
        first, places = size * (passes - 1), np.array([each.place for each in waypoints])
        is_aimed = np.array([each.heading is not None for each in waypoints])
        headings = knots[passes, HEADING]
        # A trailer that is backed up to a stop is wanted in line, as at a dock.
        stops = np.diff(self._gears, append=1)[passes - 1] > 0
        is_even = np.ones(len(knots) - 2, bool)
        is_even[passes[:-1] - 1] = False
        stretching = pick[DISTANCE] - pick[size + DISTANCE]
        self._steady = [
            residuals(first, pick[size], places.real, places.real, 2e3 / width, width / 50),
            residuals(first, pick[size + 1], places.imag, places.imag, 2e3 / width, width / 50),
            residuals(
                first, pick[size + HEADING], headings, headings, 2e4 * width * is_aimed, 0.01
            ),
            residuals(self._first[:-1][is_even], stretching, 0, 0, 1e3 / width),
            *(
                residuals(
                    first, pick[size + hitch], 0, 0, stops * (10 + 3e3 * is_aimed) * width, 0.02
                )
                for hitch in range(HITCHES, size - 2)
            ),
        ]

    def __call__(self, knots: Array) -> list[Array]:
        rig, first, size = self._rig, self._first, knots.shape[1]
        pick, spans = np.eye(2 * size), np.abs(knots[:-1, DISTANCE]).clip(min=rig.width / 20)
        curvature = pick[size + CURVATURE] / lock_of(rig)
        turning = pick[CURVATURE] / lock_of(rig) - curvature
        goes_on = self._gears[1:] == self._gears[:-1]  # at a stop the wheel turns for nothing
        bends = [pick[size + HITCHES + n] / limit for n, limit in enumerate(hitch_limits_of(rig))]
        return [
            *self._steady,
            residuals(first, pick[size + DISTANCE], 0, 0, 1 / spans),
            residuals(first, curvature, 0, 0, 2 * spans),
            residuals(first[:-1], turning, 0, 0, goes_on * rig.wheelbase**2 / spans[1:]),
            *(residuals(first, bend, -0.6, 0.6, 30 * spans) for bend in bends),
        ]
