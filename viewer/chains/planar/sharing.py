"""Batches of chains, cut into runs for the threads. Each is moved in place, and gets a verdict."""

from collections.abc import Callable

import numpy as np

from viewer.base.arrays import Array
from viewer.base.threads import run_in_parts
from viewer.chains.planar.articulated.problem import Problem
from viewer.chains.planar.batches import follow_chains, solve_chains
from viewer.chains.planar.segments import ACCEPTED, REFUSED
from viewer.chains.planar.solvers.pointing import point_chains

_SOLVE_GRAIN = 1_000  # segments that repay waking a thread
_FOLLOW_GRAIN = 10_000


def point_batch(poses: Array, problem: Problem, reports: Array) -> int:
    """By the short cut for a heading alone, and then by the full solver for what that leaves."""
    count, joints, _ = poses.shape
    limits = problem.limits.reshape(len(problem.limits) // (joints - 1) or 1, -1, 2)
    targets, headings = np.empty((count, 2)), np.empty(count)
    targets[:], headings[:] = problem.targets, problem.headings

    def point_part(rows: slice, own_targets: Array) -> int:
        own = limits[rows] if len(limits) > 1 else limits
        wishes = own_targets, headings[rows], problem.tolerance
        return point_chains(poses[rows], own, *wishes, reports[rows])

    verdict = max([ACCEPTED, *_share_out(point_part, poses, targets, _SOLVE_GRAIN)])
    if len(rows := np.flatnonzero(reports[:, 1] == 0)):
        own = (limits[rows] if len(limits) > 1 else limits).reshape(-1, 2)
        left = problem._replace(targets=targets[rows], headings=headings[rows], limits=own)
        last = left.run(moved := poses[rows], outcomes := reports[rows])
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
