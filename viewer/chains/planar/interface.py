"""`forward`, `solve` and `follow`: the functions for chains."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.values import choose
from viewer.chains.planar import checks
from viewer.chains.planar.articulated.lookahead import solve_problem
from viewer.chains.planar.articulated.problem import STARTS, UNTIL_DONE, chain_problem
from viewer.chains.planar.batches import (
    METHODS,
    follow_batch,
    solve_batch,
    solve_chains,
    solve_heading_batch,
)
from viewer.chains.planar.checks import NO_LIMITS, copy_limits, copy_problem, refuse_values
from viewer.chains.planar.poses import angles_of, joints_from, renumbered, tree_joints_from
from viewer.chains.planar.segments import (
    FULL_TURN,
    REFUSED,
    UNUSUAL,
    USUAL_TOLERANCE,
    check_limits,
)
from viewer.chains.planar.solvers.heading import solve_heading
from viewer.chains.planar.winding import is_wide, one_turn_of, wound

_NUMBERS = float, int
_USUAL_ITERATIONS = 100


@dataclass(slots=True, eq=False)
class Solution:
    """What `solve` found. For a batch, all have a leading axis with an entry for each chain."""

    joints: Array
    error: Any  # the distance from the tip to the target
    reached: Any  # whether that is within the tolerance, with any heading met and no obstacle hit
    iterations: Any
    _limits: Array = field(repr=False)  # which say how the angles are numbered

    @property
    def angles(self) -> Array:
        """Each segment's angle against the one before it: within its limits, or else ±π."""
        angles = angles_of(np.asarray(self.joints))
        return renumbered(angles, self._limits) if len(self._limits) else angles


def forward(
    lengths: ArrayLike,
    angles: ArrayLike,
    *,
    base: ArrayLike = (0, 0),
    parents: ArrayLike | None = None,
) -> Array:
    """Forward kinematics: the joints of a chain, base first, from its lengths and angles.

    Args:
        lengths: (n,), or (chains, n).
        angles: (n,) or (chains, n) radians, each segment against the one before it and the first
            against +x. The result is (n + 1, 2) or (chains, n + 1, 2).
        base: (2,), or (chains, 2).
        parents: For a skeleton, as in `solve_tree`. Entry 0 of `lengths` and `angles` is then
            unused, and the result has n joints.

    Raises:
        ValueError: An argument is wrong, and the message says which and how.
    """
    turns = checks.copy_numbers(angles, "angles")
    if turns.ndim not in (1, 2) or not turns.shape[-1]:
        raise InputError(f"angles has shape {turns.shape}. Give the shape (n,) or (chains, n).")
    sizes = checks.copy_shaped(lengths, "lengths", turns.shape[-1:], turns.shape)
    origin = checks.copy_finite(base, "base", (2,), (*turns.shape[:-1], 2))
    if parents is not None:
        sizes[..., 0], turns[..., 0] = 1, 0
    checks.require_finite(turns, "angles")
    checks.require_finite(sizes, "lengths")
    if (sizes <= 0).any():
        raise InputError(f"lengths has {sizes.min():g}. Give each segment a length above 0.")
    checks.warn_of_degrees(turns, "angles")
    if parents is None:
        joints = joints_from(origin, sizes, turns)
    else:
        tree = checks.copy_parents(parents, turns.shape[-1])
        joints = tree_joints_from(origin, tree, sizes, turns)
    return wound(joints, turns) if np.abs(turns).max(initial=0) > math.pi else joints


def solve(
    joints: ArrayLike,
    target: ArrayLike,
    *,
    method: str = "auto",
    limits: ArrayLike | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    heading: ArrayLike | None = None,
    rest: ArrayLike | None = None,
    max_turn: ArrayLike | None = None,
    obstacles: ArrayLike | None = None,
) -> Solution:
    """Turn a chain's joints so that its tip reaches `target`. The base stays where it is.

    Args:
        joints: (n + 1, 2) points, base first, or (chains, n + 1, 2). They set the lengths.
        target: (2,), or (chains, 2) for a target each. One chain with many targets is a batch.
        method: "classic", "fabrik", "ccd", "dls", or "auto", which does what it takes to reach
            and gives the nearest pose when nothing does.
        limits: (n, 2) or (chains, n, 2) radians, low and high: each segment against the one
            before it, and the first against +x. A pose that starts outside them is clamped.
        tolerance: The distance that counts as reached; by default 0.001 of the chain's length.
        max_iterations: A cap on the work; by default 100, and none for "auto".
        heading: The last segment's direction against +x, or (chains,) of them.
        rest: (n,) or (chains, n) angles to stay near, among the poses that reach.
        max_turn: The most that a joint may turn in this call: one number, (n,) or (chains, n).
        obstacles: (k, 3): the x, y and radius of discs that no segment may enter.

    Raises:
        ValueError: An argument is wrong, and the message says which and how.
    """
    poses, targets = copy_problem(joints, target)
    ranges = NO_LIMITS if limits is None else copy_limits(limits, poses.shape)
    if not (isinstance(method, str) and method in METHODS):
        method = choose(method, METHODS, "method")
    allowed = USUAL_TOLERANCE if tolerance is None else checks.check_amount(tolerance, "tolerance")
    if max_iterations is not None:
        budget = checks.check_count(max_iterations, "max_iterations")
    else:
        budget = UNTIL_DONE if method == "auto" else _USUAL_ITERATIONS

    is_single = poses.ndim == 2
    others = rest is not None or max_turn is not None or obstacles is not None
    is_heading_only = (
        heading is not None and not others and budget == UNTIL_DONE and method == "auto"
    )
    if is_heading_only and is_single and isinstance(heading, _NUMBERS) and abs(heading) < math.tau:
        goal = complex(*targets.tolist()[0])  # the arrays below would cost more than the solve
        verdict, error, iterations = solve_heading(poses, ranges, goal, float(heading), allowed)
        if verdict != REFUSED:
            if verdict == UNUSUAL:
                checks.warn_of_degrees(ranges, "limits")
            return Solution(poses, error, True, iterations, ranges)

    batch = poses[np.newaxis] if is_single else poses
    reports = np.empty((len(batch), 3))
    if heading is None and not others:
        code = METHODS.index(method)
        if is_single:
            verdict = solve_chains(batch, targets, ranges, code, allowed, budget, reports)
        else:
            verdict = solve_batch(batch, targets, ranges, code, allowed, budget, reports)
    elif method in ("auto", "dls"):
        options = heading, rest, max_turn, obstacles
        effort = allowed, STARTS if method == "auto" else 0, budget
        problem = chain_problem(poses.shape, targets, ranges, *options, *effort)
        run = solve_heading_batch if is_heading_only else solve_problem
        verdict = run(batch, problem, reports)
    elif max_turn is not None and heading is None and rest is None and obstacles is None:
        code, narrow = METHODS.index(method), _within_turn(poses, ranges, max_turn)
        verdict = solve_batch(batch, targets, narrow, code, allowed, budget, reports)
        verdict = verdict if verdict == REFUSED else UNUSUAL  # `ranges` were not checked
    else:
        raise InputError(
            f"method {method!r} cannot take a heading, rest or obstacles. Use 'auto' or 'dls'."
        )

    if verdict == UNUSUAL:
        checks.warn_of_degrees(ranges, "limits")
    elif verdict == REFUSED:
        if not is_wide(ranges).any():
            refuse_values(np.asarray(joints, dtype=float), targets, ranges)
        checks.warn_of_degrees(ranges, "limits")
        found = solve(
            joints,
            target,
            method=method,
            limits=one_turn_of(ranges, joints),
            tolerance=tolerance,
            max_iterations=max_iterations,
            heading=heading,
            rest=rest,
            max_turn=max_turn,
            obstacles=obstacles,
        )
        found.joints = wound(found.joints, found.angles)
        return found
    if is_single:
        error, reached, iterations = reports.tolist()[0]
        return Solution(poses, error, reached > 0, int(iterations), ranges)
    errors, are_reached, counts = reports.T
    return Solution(poses, errors.copy(), are_reached > 0, counts.astype(int), ranges)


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
        bend = checks.check_amount(bend_limit, "bend_limit")
        if bend > math.tau:
            checks.warn_of_degrees(bend, "bend_limit")
        ranges = np.full((poses.shape[-2] - 1, 2), (-bend, bend))
    batch = poses.reshape(-1, *poses.shape[-2:])

    if not follow_batch(batch, targets, ranges):
        refuse_values(np.asarray(joints, dtype=float), targets, ranges)
    return poses


def _within_turn(poses: Array, limits: Array, max_turn: ArrayLike) -> Array:
    """Limits that keep each joint within `max_turn` of where it is, and within its own."""
    angles = angles_of(poses)
    turns = np.minimum(checks.copy_turns(max_turn, angles.shape[-1:], angles.shape), math.tau)
    checks.warn_of_degrees(max_turn, "max_turn", 4)
    ranges = limits if len(limits) else np.array([-np.inf, np.inf])
    if check_limits(ranges.reshape(-1, 2)) == REFUSED:
        return limits  # for the kernel to refuse in its turn
    ranges = np.where(np.diff(ranges) < FULL_TURN, ranges, (-np.inf, np.inf))
    angles = renumbered(angles, ranges)
    narrow = np.stack([angles - turns, angles + turns], -1).clip(ranges[..., :1], ranges[..., 1:])
    return np.where(np.diff(narrow) < FULL_TURN, narrow, (-np.inf, np.inf))
