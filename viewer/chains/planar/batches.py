"""The kernels that Python calls for chains, and the sharing of a batch among the threads.

Each works in place on a run of chains, one or many alike, and returns a verdict on its input.
"""

import math
from collections.abc import Callable

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.base.threads import run_in_parts
from viewer.chains.planar.articulated.problem import Problem
from viewer.chains.planar.geometry import norm
from viewer.chains.planar.segments import (
    ACCEPTED,
    EPSILON,
    FARTHEST,
    LINK,
    REFUSED,
    USUAL_TOLERANCE,
    check_limits,
    grain_at,
    leans_clockwise,
    localise,
    measure,
    mirror,
    place,
    point,
    read_angles,
    set_limits,
    span_of,
    store,
    tip_of,
)
from viewer.chains.planar.solvers.dls import descend
from viewer.chains.planar.solvers.heading import solve_headings
from viewer.chains.planar.solvers.passes import ccd_pass, classic_pass, drag, fabrik_pass
from viewer.chains.planar.solvers.restarts import search

METHODS = ("auto", "dls", "classic", "fabrik", "ccd")
_AUTO, _DLS, _CLASSIC, _FABRIK, _CCD = range(len(METHODS))

COARSEST = 1e-4  # of its length, the most that rounding may cost a segment that is dragged away

_AT_REST = 1e-10  # reaches an iteration. A pose that gains less is handed back untouched.

_SOLVE_GRAIN = 1_000  # segments that repay waking a thread
_FOLLOW_GRAIN = 10_000


@kernel
def solve_chains(
    poses: Array,
    targets: Array,
    limits: Array,
    method: int,
    tolerance: float,
    budget: int,
    reports: Array,
) -> int:
    """Fill each row of `reports` with error, reached and iterations. Returns a verdict.

    `limits` has a row for each segment of one chain, or of every chain in turn.
    """
    chain = np.empty(poses.shape[1] - 1, LINK)
    verdict = check_limits(limits)
    for row in range(len(poses) if verdict != REFUSED else 0):
        if row == 0 or len(limits) > len(chain):
            set_limits(chain, limits, row * len(chain), method >= _CLASSIC)
        joints, target = poses[row], point(targets, row if len(targets) > 1 else 0)
        reach = measure(chain, joints)
        if not (reach and math.isfinite(target.real) and math.isfinite(target.imag)):
            return REFUSED
        allowed = reach / 1000 if tolerance == USUAL_TOLERANCE else tolerance
        base = point(joints, 0)
        grain = grain_at(base, reach)
        # Aim inside the tolerance by what storing the pose may round away.
        aim = max(allowed / reach - grain, 2 * EPSILON)
        goal = localise(target, base, reach, FARTHEST)

        mirrored = leans_clockwise(chain, goal)
        if mirrored:
            mirror(chain)
            goal = goal.conjugate()
        clamped = read_angles(chain, grain)
        before = place(chain, goal) if clamped else norm(goal - tip_of(chain))
        error, iterations = _iterate(chain, goal, method, before, aim, budget)
        if mirrored:
            mirror(chain)

        worthless = before - error < _AT_REST * iterations + 4 * grain
        resting = method <= _DLS and error > aim and worthless
        if clamped or (iterations and not resting):
            store(chain, joints, reach)
        error = norm(target - point(joints, len(chain)))
        reports[row, 0], reports[row, 1], reports[row, 2] = error, error <= allowed, iterations
    return verdict


@kernel
def _iterate(
    chain: Array, goal: complex, method: int, error: float, aim: float, budget: int
) -> tuple[float, int]:
    """Lower the `error` toward `aim` by one of the methods. Returns it, and the iterations."""
    if method == _AUTO:
        return search(chain, goal, aim, budget)
    if method == _DLS:
        return descend(chain, goal, aim, budget, False)
    iterations = 0
    while error > aim and iterations < budget:
        if method == _CLASSIC:
            classic_pass(chain, goal)
        elif method == _FABRIK:
            fabrik_pass(chain, goal)
        else:
            ccd_pass(chain, goal)
        error = norm(goal - tip_of(chain))
        iterations += 1
    return error, iterations


@kernel
def follow_chains(poses: Array, targets: Array, limits: Array) -> bool:
    """Drag each chain's tip to its target. False on bad input."""
    chain = np.empty(poses.shape[1] - 1, LINK)
    set_limits(chain, limits, 0, len(limits) > 0)
    for row in range(len(poses)):
        joints, target = poses[row], point(targets, row if len(targets) > 1 else 0)
        reach = measure(chain, joints)
        if not (reach and math.isfinite(target.real) and math.isfinite(target.imag)):
            return False
        grain = EPSILON * max(abs(target.real), abs(target.imag))
        for index in range(len(chain)):
            if grain > COARSEST * chain[index].length * reach:
                return False
        drag(chain, localise(target, point(joints, 0), reach, 1e100))
        if target == point(joints, len(chain)) and norm(chain[0].start) < _AT_REST:
            continue  # only rounding would move it
        trail = 0j
        for index in range(len(chain), -1, -1):
            joints[index, 0], joints[index, 1] = target.real - trail.real, target.imag - trail.imag
            if index:
                trail += span_of(chain, index - 1, reach)
    return True


def solve_heading_batch(poses: Array, problem: Problem, reports: Array) -> int:
    """By the short cut for a heading alone, and then by the full solver for what that leaves."""
    count, joints, _ = poses.shape
    limits = problem.limits.reshape(len(problem.limits) // (joints - 1) or 1, -1, 2)
    targets, headings = np.empty((count, 2)), np.empty(count)
    targets[:], headings[:] = problem.targets, problem.headings

    def point_part(rows: slice, own_targets: Array) -> int:
        own = limits[rows] if len(limits) > 1 else limits
        options = own_targets, headings[rows], problem.tolerance
        return solve_headings(poses[rows], own, *options, reports[rows])

    verdict = max([ACCEPTED, *_share_out(point_part, poses, targets, _SOLVE_GRAIN)])
    rows = np.flatnonzero(reports[:, 1] == 0)
    if len(rows):
        own = (limits[rows] if len(limits) > 1 else limits).reshape(-1, 2)
        left = problem._replace(targets=targets[rows], headings=headings[rows], limits=own)
        moved, outcomes = poses[rows], reports[rows]
        last = left.run(moved, outcomes)
        poses[rows], reports[rows] = moved, outcomes
        verdict = REFUSED if last == REFUSED else max(verdict, last)
    return verdict


def solve_batch(
    poses: Array,
    targets: Array,
    limits: Array,
    method: int,
    tolerance: float,
    budget: int,
    reports: Array,
) -> int:
    def solve_part(rows: slice, own_targets: Array) -> int:
        own = limits[rows].reshape(-1, 2) if limits.ndim == 3 else limits
        return solve_chains(poses[rows], own_targets, own, method, tolerance, budget, reports[rows])

    verdicts = _share_out(solve_part, poses, targets, _SOLVE_GRAIN)
    return REFUSED if REFUSED in verdicts else max(verdicts)


def follow_batch(poses: Array, targets: Array, limits: Array) -> bool:
    def follow_part(rows: slice, own_targets: Array) -> bool:
        return follow_chains(poses[rows], own_targets, limits)

    return all(_share_out(follow_part, poses, targets, _FOLLOW_GRAIN))


def _share_out(
    work: Callable[[slice, Array], int], poses: Array, targets: Array, grain: int
) -> list[int]:
    """Run `work` on each thread's rows and their targets, and gather what it returns."""
    results = []

    def run(part: int, first: int, stop: int) -> None:
        results.append(
            work(slice(first, stop), targets[first:stop] if len(targets) > 1 else targets)
        )

    run_in_parts(run, len(poses), grain=max(1, grain // poses.shape[1]))
    return results
