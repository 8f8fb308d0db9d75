"""Poses at which a search can stop on its way through waypoints, before the stages are joined."""

import cmath
import math
from collections.abc import Iterator

import numpy as np

from viewer.base.arrays import Array
from viewer.vehicles.control.reversing import steady_angles
from viewer.vehicles.model.kinematics import HEADING, HITCHES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import poses_of
from viewer.vehicles.planning.heuristic import shortest_way
from viewer.vehicles.planning.problem import BACKING, Problem, Task, problem_of
from viewer.vehicles.planning.reeds_shepp import reeds_shepp
from viewer.vehicles.planning.waypoints import REACHED, Waypoint

_HEADINGS = 36  # that are tried at a waypoint which has none
_BENDS = (0.0, 0.3, -0.3, 0.6, -0.6)  # shares of the tightest circle, for the hitches
_SIDESTEPS = (0.0, 0.6, -0.6)  # shares of the reach of a waypoint
_DISTINCT = math.radians(25)  # between two headings that are both worth a search
_LOOKAHEAD = 2.5  # turning radii


def stops_at(task: Task, here: Array, gear: float, index: int) -> Iterator[Array]:
    """Clear configurations at a waypoint, the best first, for a rig that is `here` in `gear`.

    One is judged by Reeds-Shepp curves from and to the shortest ways round the obstacles.
    """
    waypoint, goal = task.via[index], task.ends[1]
    after = (*task.via, Waypoint(complex(*goal[:HEADING]), goal[HEADING]))[index + 1]
    problem = problem_of(task)[0]
    before = Waypoint(complex(*here[:HEADING]), here[HEADING], waypoint.gear)
    behind = _sighted(task, problem, waypoint.place, before, -1)
    ahead = _sighted(task, problem, waypoint.place, after, 1)
    turns = math.tau * np.arange(_HEADINGS) / _HEADINGS
    headings = behind[HEADING] + turns if waypoint.heading is None else [waypoint.heading]
    stops: Array = np.zeros(
        (len(headings), len(_SIDESTEPS), len(_BENDS) if len(here) > 3 else 1, len(here))
    )
    costs: Array = np.zeros(stops.shape[:-1])
    moves = np.zeros((3, 2))
    prices = (problem.reversal, BACKING)
    for turn, side, bend in np.ndindex(costs.shape):
        stop = stops[turn, side, bend]
        place = waypoint.place + 1j * cmath.rect(_SIDESTEPS[side] * REACHED, headings[turn])
        stop[:HITCHES] = place.real, place.imag, headings[turn]
        steady_angles(_BENDS[bend] * problem.tightest, problem.links, stop[HITCHES:])
        way = float(waypoint.gear or (gear or 1 if waypoint.heading is None else 0))
        cost = reeds_shepp(behind, stop, problem.tightest, (way, way), prices, moves)
        bent = moves[:, 0] @ np.abs(moves[:, 1]) / (np.abs(moves[:, 1]).sum() + 1e-9)
        cost += reeds_shepp(stop, ahead, problem.tightest, (way, 0.0), prices, moves)
        cost += 3 * problem.width * abs(_BENDS[bend] - bent / problem.tightest)
        costs[turn, side, bend] = cost + problem.width * abs(_SIDESTEPS[side])
    stops, costs = stops.reshape(-1, len(here)), costs.ravel()
    gaps = task.ground.gaps_of(task.rig, poses_of(task.rig, stops))[0].min(axis=1) - task.clearance
    costs += 2 * outline_of(task.rig).length * (1 - gaps / (0.35 * problem.width)).clip(min=0) ** 2
    costs[gaps <= 0] = math.inf
    while costs.min() < math.inf:
        yield (best := stops[costs.argmin()])
        is_alike = np.abs(np.angle(np.exp(1j * (stops[:, HEADING] - best[HEADING])))) < _DISTINCT
        if waypoint.heading is not None:
            is_alike = (stops[:, HITCHES:] == best[HITCHES:]).all(axis=1)
        costs[is_alike] = math.inf


def _sighted(task: Task, problem: Problem, place: complex, other: Waypoint, way: int) -> Array:
    """A pose on the way from `place` to a neighbour, which is ahead if `way` is 1."""
    ends = np.array([[each.real, each.imag] for each in (place, other.place)])
    rig, room = task.rig, outline_of(task.rig).length + 2 / problem.tightest
    region = task.ground.region(ends, room)
    edges, _ = task.ground.edges(region, 0.0, 0.75 * problem.width)
    points = shortest_way(edges, region, ends, rig.width + 2 * task.clearance)
    along = np.r_[0.0, np.cumsum(np.abs(np.diff(points)))]
    reach = _LOOKAHEAD / problem.tightest
    if other.heading is not None and along[-1] < 2 * reach:
        return np.array([*ends[1], other.heading, *np.zeros(len(rig.trailers))])
    near, seen, far = np.interp(np.array([0.5, 1, 1.5]) * min(reach, along[-1]), along, points)
    heading = cmath.phase(way * (other.gear or 1) * (far - near))
    return np.array([seen.real, seen.imag, heading, *np.zeros(len(rig.trailers))])
