"""`solve` and `follow`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.threads import run_in_parts
from viewer.base.values import choose
from viewer.chains.batches import METHODS, USUAL_TOLERANCE, follow_chains, solve_chains
from viewer.chains.checks import (
    NO_LIMITS,
    check_amount,
    check_count,
    copy_limits,
    copy_problem,
    refuse_values,
)

_USUAL_ITERATIONS = 100
_UNTIL_DONE = 2**62  # `auto` ends when it has tried all its starts
_SOLVE_GRAIN = 1_000  # segments that repay waking a thread
_FOLLOW_GRAIN = 10_000


class Solution(NamedTuple):
    """What `solve` found. For a batch, the last three are arrays with an entry for each chain."""

    joints: Array
    error: Any  # the distance from the tip to the target
    reached: Any  # whether that is within the tolerance
    iterations: Any


def solve(
    joints: ArrayLike,
    target: ArrayLike,
    *,
    method: str = "auto",
    limits: ArrayLike | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
) -> Solution:
    """Turn a chain's joints so that its tip reaches `target`. The base stays where it is.

    Args:
        joints: (n + 1, 2) points, base first, or (chains, n + 1, 2). They set the lengths.
        target: (2,), or (chains, 2) for a target each.
        method: "classic", "fabrik", "ccd", "dls", or "auto", which does what it takes to reach
            and gives the nearest pose when nothing does.
        limits: (n, 2) radians, low and high: each segment against the one before it, and the
            first against +x. A pose that starts outside them is clamped.
        tolerance: The distance that counts as reached; by default 0.001 of the chain's length.
        max_iterations: A cap on the work; by default 100, and none for "auto".

    Raises:
        ValueError: An argument is wrong, and the message says which and how.
    """
    poses, targets = copy_problem(joints, target)
    segments = poses.shape[-2] - 1
    ranges = NO_LIMITS if limits is None else copy_limits(limits, segments)
    if not (isinstance(method, str) and method in METHODS):
        method = choose(method, METHODS, "method")
    code = METHODS.index(method)
    allowed = USUAL_TOLERANCE if tolerance is None else check_amount(tolerance, "tolerance")
    if max_iterations is not None:
        budget = check_count(max_iterations, "max_iterations")
    else:
        budget = _UNTIL_DONE if method == "auto" else _USUAL_ITERATIONS

    if poses.ndim == 2:
        reports = np.empty((1, 3))
        if not solve_chains(poses[np.newaxis], targets, ranges, code, allowed, budget, reports):
            refuse_values(poses, targets, ranges)
        error, reached, iterations = reports.tolist()[0]
        return Solution(poses, error, reached > 0, int(iterations))

    reports = np.empty((len(poses), 3))

    def solve_part(rows: slice, own_targets: Array) -> bool:
        return solve_chains(poses[rows], own_targets, ranges, code, allowed, budget, reports[rows])

    if not _share_out(solve_part, poses, targets, _SOLVE_GRAIN):
        refuse_values(np.asarray(joints, dtype=float), targets, ranges)
    return Solution(poses, reports[:, 0].copy(), reports[:, 1] > 0, reports[:, 2].astype(int))


def follow(joints: ArrayLike, target: ArrayLike, *, bend_limit: float | None = None) -> Array:
    """Drag a loose chain by its last joint, and return new joints with that one on `target`.

    Args:
        joints: (n + 1, 2) points, or (chains, n + 1, 2). They set the lengths.
        target: (2,), or (chains, 2) for a target each.
        bend_limit: The most radians that a segment may turn against its neighbour.

    Raises:
        ValueError: An argument is wrong, and the message says which and how.
    """
    poses, targets = copy_problem(joints, target)
    ranges = NO_LIMITS
    if bend_limit is not None:
        bend = check_amount(bend_limit, "bend_limit")
        ranges = np.full((poses.shape[-2] - 1, 2), (-bend, bend))
    batch = poses.reshape(-1, *poses.shape[-2:])

    def follow_part(rows: slice, own_targets: Array) -> bool:
        return follow_chains(batch[rows], own_targets, ranges)

    if not _share_out(follow_part, batch, targets, _FOLLOW_GRAIN):
        refuse_values(np.asarray(joints, dtype=float), targets, ranges)
    return poses


def _share_out(
    work: Callable[[slice, Array], bool], poses: Array, targets: Array, grain: int
) -> bool:
    """Run `work` on each thread's rows and their targets. False if any part refused its input."""
    accepted = []

    def run(part: int, first: int, stop: int) -> None:
        accepted.append(
            work(slice(first, stop), targets[first:stop] if len(targets) > 1 else targets)
        )

    run_in_parts(run, len(poses), grain=max(1, grain // poses.shape[1]))
    return all(accepted)
