"""Lookahead, for a skeleton that may turn too little in one call to reach its targets.

The stride that comes nearest now can be a bad one. It may bend an elbow away from its rest angle,
and it may lead a limb to wedge itself for good, against its limits or round an obstacle.
"""

from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.chains.planar.articulated.obstacles import find_waypoint
from viewer.chains.planar.articulated.problem import UNTIL_DONE, Problem
from viewer.chains.planar.checks import NO_ANGLES, NO_OBSTACLES
from viewer.chains.planar.poses import (
    middles_of,
    renumbered,
    tree_angles_of,
    tree_joints_from,
    wrap,
)
from viewer.chains.planar.segments import FULL_TURN, REFUSED

_STRIDE = 0.1  # radians. Slower joints are rehearsed at this speed.
_MOST_STRIDES = 80
_CREEP_STRIDES = 20  # a limb that needs more is creeping along its limits, and had better unwind
_WORK = 400_000  # iterations times bones, for one rehearsal
_NEAR_ENOUGH = 0.02  # reaches. A limb that its limits hold nearer than this does not unwind.
_GOALS = 6  # poses that reach, for a way round to end at
_HALVINGS = 6
_NODES = 9000  # poses that a way round is looked for among, times the bones
_FREE = (-np.inf, np.inf)


def solve_problem(poses: Array, problem: Problem, reports: Array) -> int:
    """Move (skeletons, n, 2) `poses` in place and fill `reports`. Returns the kernel's verdict."""
    if not (len(problem.turns) and problem.starts and problem.budget == UNTIL_DONE):
        return problem.run(poses, reports)
    given = poses.copy()
    verdict = problem.run(poses, reports)
    if verdict != REFUSED and 0 in reports[:, 1].tolist():
        _look_ahead(given, problem, poses, reports)
    return verdict


def _look_ahead(given: Array, problem: Problem, poses: Array, reports: Array) -> None:
    """Where it is wise, replace the nearest strides in `poses`, and their `reports`."""
    turns = np.where(problem.turns > 0, np.maximum(problem.turns, _STRIDE), 0)
    budget = _WORK // len(problem.parents)
    rehearsal = problem._replace(turns=turns, rests=NO_ANGLES, budget=budget)
    only_limits = len(problem.limits) and not (len(problem.obstacles) or len(problem.rests))
    ends = poses.copy()
    strides = _CREEP_STRIDES if only_limits else _MOST_STRIDES
    outcomes = rehearsal._replace(strides=strides).solve(ends)
    is_wedged, goals = outcomes[:, 1] == 0, ends.copy()
    if is_wedged.any():  # and yet some pose would reach
        is_wedged &= rehearsal._replace(turns=NO_ANGLES).solve(goals)[:, 1] > 0

    for row in np.flatnonzero(reports[:, 1] == 0 if len(problem.rests) else is_wedged).tolist():
        own, stride = problem.of_row(row)._replace(budget=budget), None
        if is_wedged[row] and not problem.free_root:
            stride = _StridePlanner(given[row], own).detour(ends[row], outcomes[row, 0], goals[row])
        if stride is None and len(problem.rests):
            stride = _StridePlanner(given[row], own).lean_to_rest()
            if stride is not None and outcomes[row, 1] and len(problem.obstacles):
                # Leaning must not lead into a wedge, or the next call would only step back.
                onward = rehearsal.of_row(row)._replace(strides=_MOST_STRIDES)
                stride = stride if onward.solve(stride.copy())[0, 1] else None
        if stride is not None and not np.array_equal(stride, given[row]):
            poses[row], reports[row, :2] = stride, own._replace(budget=0).solve(stride)[0, :2]


class _StridePlanner:
    """One skeleton, as angles."""

    def __init__(self, given: Array, problem: Problem) -> None:
        self._given, self._problem = given, problem
        limits = problem.limits if len(problem.limits) else np.full((len(given) - 1, 2), _FREE)
        self._is_free = limits[:, 1] - limits[:, 0] >= FULL_TURN
        self._limits = np.where(self._is_free[:, np.newaxis], _FREE, limits)
        self._lengths = np.hypot(*(given - given[problem.parents]).T)
        self._angles = self._angles_of(given)

    def lean_to_rest(self) -> Array | None:
        """A stride in which each joint turns only toward where it would end with no turn limit."""
        problem, goal, stride = self._problem, self._given.copy(), self._given.copy()
        if not problem._replace(turns=NO_ANGLES, starts=0).solve(goal)[0, 1]:
            return None
        between = np.column_stack(
            [self._angles, self._angles + self._way_to(self._angles_of(goal))]
        )
        problem._replace(limits=np.sort(between)).solve(stride)
        return stride

    def detour(self, end: Array, error: float, reaching: Array) -> Array | None:
        """A stride that keeps out of a wedged `end`, whose error is given. `reaching` is a goal."""
        problem, parents = self._problem._replace(rests=NO_ANGLES), self._problem.parents
        if error < _NEAR_ENOUGH * self._reach():
            unhindered = problem._replace(obstacles=NO_OBSTACLES).solve(end.copy())[0, 0]
            if unhindered > 0.99 * error:
                return None
        if not len(problem.obstacles):
            return self._stride_along(self._quickest_way(problem, reaching))
        swings = np.minimum(np.diff(self._limits)[:, 0] / 2, np.pi)
        samples = (middles_of(self._limits) + swings * _shares(len(swings))).clip(*self._limits.T)
        poses = self._joints_at(samples[:_GOALS])
        reached = problem._replace(turns=NO_ANGLES).solve(poses)[:, 1] > 0
        goals = [self._angles_of(pose) for pose in poses[reached]]
        if not goals:
            return None
        nodes = np.concatenate([goals, samples])
        scene = self._given, parents, self._angles, self._is_free, problem.obstacles
        found = find_waypoint(*scene, nodes, len(goals))
        return None if found < 0 else self._stride_along(self._way_to(nodes[found]))

    def _quickest_way(self, problem: Problem, reaching: Array) -> Array:
        """To the pose that reaches with the least turn of any one joint, found by halving."""
        way, too_little = self._way_to(self._angles_of(reaching)), 0.0
        for _ in range(_HALVINGS):
            turn, pose = (too_little + np.abs(way).max()) / 2, self._given.copy()
            if problem._replace(turns=np.array([turn])).solve(pose)[0, 1]:
                way = self._way_to(self._angles_of(pose))
            else:
                too_little = turn
        return way

    def _stride_along(self, way: Array) -> Array:
        shares = np.divide(self._problem.turns, np.abs(way), out=np.ones(len(way)), where=way != 0)
        return self._joints_at(self._angles + way * min(shares.min(), 1))

    def _reach(self) -> float:
        straight = self._joints_at(np.zeros(len(self._angles)))
        return float(np.ptp(straight[:, 0]))

    def _angles_of(self, pose: Array) -> Array:
        angles = tree_angles_of(pose, self._problem.parents)[1:]
        return renumbered(angles, self._limits).clip(*self._limits.T)

    def _joints_at(self, angles: Array) -> Array:
        rooted = np.insert(angles, 0, 0, axis=-1)
        return tree_joints_from(self._given[0], self._problem.parents, self._lengths, rooted)

    def _way_to(self, angles: Array) -> Array:
        """Free joints take the short way round. Limited ones take the only way."""
        return np.where(self._is_free, wrap(angles - self._angles), angles - self._angles)


@lru_cache(maxsize=8)
def _shares(bones: int) -> Array:
    """A fixed list of poses, as shares of each joint's range.

    Most shares are past the limits, since it is a limb bent all it can that fits through a gap.
    """
    count, random = max(_GOALS, min(_NODES // bones, 1500)), np.random.default_rng(0)
    return random.uniform(-3, 3, (count, bones))
