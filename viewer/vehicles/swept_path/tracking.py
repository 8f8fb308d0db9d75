"""Keeping the last axle on a line, in either gear, as nearly as the lock and the hitches allow.

The wheel must turn well before a trailer reaches a bend, and often the wrong way first. So the
whole drive is fitted to the whole line at once.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.control.least_squares import residuals
from viewer.vehicles.control.reversing import steady_angles, tightest_curvature
from viewer.vehicles.control.trajectories import (
    CURVATURE,
    DISTANCE,
    filled_in,
    fitted,
    frames_of,
    jacobians_of,
)
from viewer.vehicles.model.kinematics import HEADING, HITCHES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig, links_of, lock_of
from viewer.vehicles.swept_path.routes import ROUGH_START, Route, jitter_doubt, spacing_for
from viewer.vehicles.swept_path.sweep import Sweep, blurred, smoothed_steers, sweep_poses

MOST_TRAILERS = 3
ON_THE_LINE = 0.1  # metres

_MOST_KNOTS = 20_000
_FREE_STEPS = 22  # of the fit, before it is damped
_NOTABLE_SWING = 0.02  # metres


def track(rig: Rig, line: Route, speed: float = 0.0) -> Sweep:
    """Start `rig` straight with its last axle on the line, and keep that axle there.

    At a `speed` it turns the wheel more gently, unless it would then stray 0.1 m further.
    """
    if len(rig.trailers) > MOST_TRAILERS:
        raise InputError(
            f"The last axle can follow a line with up to {MOST_TRAILERS} trailers, and a dolly "
            f"counts as one. This rig has {len(rig.trailers)}: follow its front or rear axle."
        )
    free = _tracked(rig, line, 0.0)
    if not speed or free.stray is None:
        return free
    gentle = _tracked(rig, line, speed)
    is_near = gentle.stray is not None and gentle.stray <= free.stray + ON_THE_LINE
    return gentle if is_near else free


def _tracked(rig: Rig, line: Route, speed: float) -> Sweep:
    samples = _stations(rig, line)
    points, gears = line.points[samples] @ (1, 1j), line.gears[samples[1:]]
    origin, points = points[0], points - points[0]
    facing = np.unwrap(line.directions + math.pi * (line.gears < 0))[samples]
    if line.first_direction is not None:
        facing[0] += math.remainder(line.first_direction - line.directions[0], math.tau)
    guess = _guess(rig, points, facing, gears)
    knots = fitted(rig, guess, _Wanted(rig, points, facing, guess), speed, _FREE_STEPS)
    if knots is None:
        start = guess[:1, :CURVATURE].copy()
        start[0, :HEADING] += origin.real, origin.imag
        problem = "No steering was found that keeps the last axle near the path. Ease its bends."
        stuck = sweep_poses(rig, start, np.zeros(1), "path", line.coordinates, line.notes)
        route = replace(stuck.route, points=line.points[:1], axle="last", beyond=line.points)
        return replace(stuck, route=route, problem=problem)
    knots[:, :HEADING] += origin.real, origin.imag
    configurations, moves = filled_in(rig, knots, spacing_for(rig, line.stations[-1]))
    steers = np.arctan(rig.wheelbase * knots[np.r_[0, moves], CURVATURE])
    return _along(line, sweep_poses(rig, configurations, steers, "path"))


def _stations(rig: Rig, line: Route) -> Array:
    """The points of the line that have a knot, with each change of gear once."""
    stride = links_of(rig)[:, 1].min(initial=rig.wheelbase) / 6
    if line.stations[-1] > stride * _MOST_KNOTS:
        raise InputError(
            f"The last axle of this rig can follow up to {stride * _MOST_KNOTS / 1000:.1f} km. "
            "Sweep the path in parts."
        )
    chosen = [np.zeros(1)]
    for leg in line.legs():
        count = min(math.ceil(np.ptp(line.stations[leg]) / stride) + 1, leg.stop - leg.start - 1)
        chosen.append(np.linspace(leg.start, leg.stop - 1, count + 1)[1:].round())
    return np.concatenate(chosen).astype(int)


def _guess(rig: Rig, points: Array, facing: Array, gears: Array) -> Array:
    """On the line, with the hitches as they would be on a circle of its smoothed curvature."""
    links, strides = links_of(rig), gears * np.abs(np.diff(points))
    reach = round((rig.wheelbase + np.abs(links).sum()) / np.abs(strides).mean() / 2)
    headings = facing[0] + np.r_[0.0, np.cumsum(blurred(np.diff(facing), reach))]
    bends = np.r_[0.0, np.diff(headings) / strides]
    # On a circle, the first axle's radius squared is this much more than the last's.
    spread = np.sum(links[:, 1] ** 2 - links[:, 0] ** 2)
    tightest = tightest_curvature(rig, 0.8)
    knots = np.zeros((len(points), HITCHES + len(links) + 2))
    curvatures = bends / np.sqrt(np.maximum(1 + spread * bends**2, 0.1))
    knots[:, CURVATURE] = curvatures.clip(-tightest, tightest)
    for knot in knots:
        steady_angles(knot[CURVATURE], links, knot[HITCHES:CURVATURE])
    knots[:, HEADING] = headings + knots[:, HITCHES:CURVATURE].sum(axis=1)
    places = points - frames_of(links, knots)[2][:, -1]
    knots[:, 0], knots[:, 1], knots[:-1, DISTANCE] = places.real, places.imag, strides
    return knots


class _Wanted:
    """To be on the line, abreast of each knot's point, with a calm wheel and calm hitches."""

    def __init__(self, rig: Rig, points: Array, facing: Array, guess: Array) -> None:
        self._steady = guess[1:, HITCHES:CURVATURE]
        self._rig, self._points, self._ahead = rig, points[1:], np.exp(1j * facing[1:])
        self._spans = np.abs(np.diff(points)).clip(min=rig.width / 50)

    def __call__(self, knots: Array) -> list[Array]:
        rig, spans, size = self._rig, self._spans, knots.shape[1]
        _, pivots, axles = frames_of(links_of(rig), knots[1:])
        first, pick = size * np.arange(len(spans)), np.eye(2 * size)
        last, table = np.array(len(rig.trailers)), []
        scale, near = spans / rig.width**2, min(ON_THE_LINE, rig.width / 20)
        along = np.where(first == first[-1], 300, 1.0) * scale  # it must get to the end
        for way, slack, weights, knee in (
            (1j, 0.0, 1000 * scale, near),
            (1j, 0.6 * near, 20_000 * scale, near),
            (1, 0.0, along, math.inf),
        ):
            ways, slopes = way * self._ahead, np.zeros((len(spans), 2 * size))
            slopes[:, size:] = jacobians_of(axles[:, -1], ways, last, pivots)
            aims = np.einsum("ki,ki->k", slopes[:, size:], knots[1:])
            aims -= ((axles[:, -1] - self._points) * ways.conj()).real
            table.append(residuals(first, slopes, aims - slack, aims + slack, weights, knee))
        curvature = pick[size + CURVATURE] / lock_of(rig)
        turning = pick[CURVATURE] / lock_of(rig) - curvature
        stretching = pick[DISTANCE] - pick[size + DISTANCE]
        goes_on = knots[:-2, DISTANCE] * knots[1:-1, DISTANCE] > 0
        work = (0.02 + goes_on) * 0.1 * rig.wheelbase**2 / spans[1:]
        # Near the end a hitch could fold at no cost, which would leave the rig unable to go on.
        calm = 3 * spans + 100 * rig.width * (first == first[-1])
        return [
            *table,
            residuals(first[:-1], turning, 0, 0, work),
            residuals(first[:-1], stretching, 0, 0, 30 * goes_on / spans[1:]),
            *(
                residuals(first, pick[size + HITCHES + hitch], angles, angles, calm)
                for hitch, angles in enumerate(self._steady.T)
            ),
        ]


def _along(line: Route, swept: Sweep) -> Sweep:
    """The same sweep, measured along its last axle's track, with how far that is from the line."""
    track, stray, worst = swept.poses.axles[:, -1], 0.0, 0
    for own, drawn in zip(swept.legs, line.legs(), strict=True):
        ends = line.points[drawn]
        pieces = shapely.linestrings(np.stack([ends[:-1], ends[1:]], axis=1))
        edges = shapely.STRtree(np.asarray(pieces))
        places = shapely.points(track[own])
        gaps = edges.query_nearest(places, return_distance=True, all_matches=False)[1]
        if gaps.max() > stray:
            stray, worst = float(gaps.max()), own.start + int(gaps.argmax())
    gears = swept.route.gears
    route = replace(
        line,
        points=track,
        directions=swept.poses.headings[:, -1] + math.pi * (gears < 0),
        stations=np.r_[0.0, np.cumsum(np.hypot(*np.diff(track, axis=0).T))],
        gears=gears,
        noise=0.0,
        drawn=line.points,
        readings=(*line.readings, *_other_starts(swept.rig, line)),
    )
    if stray > ON_THE_LINE:
        note = f"The last axle cannot keep to the path, and strays {stray:.2f} m from it"
        route = replace(route, notes=(*route.notes, f"{note}, {route.describe(worst)}."))
    doubts = (jitter_doubt(5 * line.noise),)
    return Sweep(swept.rig, route, swept.poses, smoothed_steers(swept), line.flaw, doubts, stray)


def _other_starts(rig: Rig, line: Route) -> Iterator[tuple[str, Route]]:
    """The line with its first direction at each end of the likely range, which swings the nose."""
    first = line.directions[0] if line.first_direction is None else line.first_direction
    for error in line.start_errors:
        if abs(error) * outline_of(rig).length > _NOTABLE_SWING:
            yield ROUGH_START, replace(line, first_direction=first + error, start_errors=(0.0, 0.0))
