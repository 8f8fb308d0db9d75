"""`solve_tree`: the function for skeletons that branch."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.kernels import kernel
from viewer.chains.planar import checks
from viewer.chains.planar.articulated.lookahead import solve_problem
from viewer.chains.planar.articulated.problem import STARTS, UNTIL_DONE, Problem
from viewer.chains.planar.checks import MOST_SEGMENTS, NO_ANGLES, NO_LIMITS
from viewer.chains.planar.geometry import angle_between, norm, scaled
from viewer.chains.planar.poses import renumbered
from viewer.chains.planar.segments import REFUSED, UNUSUAL, USUAL_TOLERANCE, point
from viewer.chains.planar.winding import is_wide, one_turn_of, wound

_NO_BONES = np.empty(0, dtype=np.int64)


class TreeSolution(NamedTuple):
    """What `solve_tree` found."""

    joints: Array
    errors: Array  # from each target to its joint, in the order of the targets
    reached: bool  # whether all are within the tolerance, with headings met and no obstacle hit
    angles: Array  # of the bone that ends at each joint; the root's is 0


def solve_tree(
    joints: ArrayLike,
    parents: ArrayLike,
    targets: Mapping[int, ArrayLike],
    *,
    weights: Mapping[int, float] | None = None,
    headings: Mapping[int, float] | None = None,
    limits: ArrayLike | None = None,
    rest: ArrayLike | None = None,
    max_turn: ArrayLike | None = None,
    obstacles: ArrayLike | None = None,
    free_root: bool = False,
    tolerance: float | None = None,
    max_iterations: int | None = None,
) -> TreeSolution:
    """Turn a skeleton's bones so that some of its joints reach their targets.

    Where they cannot all be reached, the weighted sum of the squares of the errors is made least.

    Args:
        joints: (n, 2) points, with the root first. They set the lengths.
        parents: For each joint, the earlier one that its bone starts at, and -1 for the root.
        targets: The index of a joint, and the point that it should reach, for any of the joints.
        weights: For any of those joints, how much its target counts against the usual 1.
        headings: The index of a joint, and the direction against +x of the bone that ends there.
        limits: (n, 2) radians, low and high. Row i is for the bone that ends at joint i, against
            its parent's bone, and row 0 is unused. The root's first bone is measured against +x,
            and its other bones against that first one.
        rest: (n,) angles to stay near, among the poses that reach.
        max_turn: The most that a joint may turn in this call: one number, or (n,).
        obstacles: (k, 3): the x, y and radius of discs that no bone may enter.
        free_root: Whether the root may move too.
        tolerance: The distance that counts as reached; by default 0.001 of the longest path from
            the root.
        max_iterations: A cap on the work; by default none.

    Raises:
        ValueError: An argument is wrong, and the message says which and how.
    """
    pose = checks.copy_numbers(joints, "joints")
    if pose.shape[1:] != (2,) or not 2 <= len(pose) <= MOST_SEGMENTS + 1:
        raise InputError(
            f"joints has shape {pose.shape}. Give 2 to {MOST_SEGMENTS + 1:,} x, y points, "
            "root first, in the shape (n, 2)."
        )
    count = len(pose)
    tree = checks.copy_parents(parents, count)
    aimed, points = _copy_targets(targets, count)
    stiffness = np.ones(len(aimed))
    if weights is not None:
        stiffness = checks.copy_weights(weights, list(targets), "joint")
    headed, courses = _NO_BONES, NO_ANGLES
    if headings is not None:
        headed, courses = _copy_headings(headings, count)
    ranges, rests, turns = NO_LIMITS, NO_ANGLES, NO_ANGLES
    if limits is not None:
        ranges = checks.copy_shaped(limits, "limits", (count, 2))
        ranges[0] = 0
    if rest is not None:
        rests = checks.copy_shaped(rest, "rest", (count,))
        rests[0] = 0
        checks.require_finite(rests, "rest")
        checks.warn_of_degrees(rests, "rest")
    if max_turn is not None:
        turns = checks.copy_shaped(max_turn, "max_turn", (), (count,)).ravel()[1 - count :]
        turns = checks.copy_turns(turns, turns.shape)
        checks.warn_of_degrees(turns, "max_turn")
    if not isinstance(free_root, bool | np.bool_):
        raise InputError(f"free_root cannot be {quoted(free_root)}. Give True or False.")
    allowed = USUAL_TOLERANCE if tolerance is None else checks.check_amount(tolerance, "tolerance")
    budget = checks.check_count(
        UNTIL_DONE if max_iterations is None else max_iterations, "max_iterations"
    )
    aims = tree, aimed, stiffness, headed, points
    options = ranges[1:], courses, rests[1:], turns, checks.copy_obstacles(obstacles)
    problem = Problem(*aims, *options, bool(free_root), allowed, STARTS, budget)

    poses, report = pose[np.newaxis], np.empty((1, 3))
    verdict, window = solve_problem(poses, problem, report), ranges
    if verdict == REFUSED and is_wide(ranges).any():
        window = one_turn_of(ranges, joints)
        verdict = solve_problem(poses, problem._replace(limits=window[1:]), report)
    if verdict == REFUSED:
        checks.refuse_values(pose, points, ranges, tree)
    angles, errors = np.zeros(count), np.empty(len(aimed))
    _measure(pose, tree, aimed, points, angles, errors)
    if verdict == UNUSUAL or window is not ranges:
        checks.warn_of_degrees(ranges, "limits")
        angles = renumbered(angles, window)
    if window is not ranges:
        pose = wound(pose, angles.copy())
    return TreeSolution(pose, errors, bool(report[0, 1]), angles)


@kernel
def _measure(
    pose: Array, parents: Array, aimed: Array, points: Array, angles: Array, errors: Array
) -> None:
    """Fill in the last two. In NumPy this would take as long as the solve."""
    for bone in range(1, len(pose)):
        span, above = point(pose, bone) - point(pose, parents[bone]), max(parents[bone], 1)
        zero = point(pose, above) - point(pose, parents[above]) if bone > 1 else 1 + 0j
        angles[bone] = angle_between(scaled(zero, 1 / norm(zero)), span)
    for each in range(len(aimed)):
        errors[each] = norm(point(points, each) - point(pose, aimed[each]))


def _copy_targets(targets: Mapping[int, ArrayLike], count: int) -> tuple[Array, Array]:
    """The joints that have targets, and those targets as rows."""
    if not isinstance(targets, Mapping):
        raise InputError(
            f"targets cannot be {quoted(targets)}. Map joints to points, as in {{2: (0.5, 1)}}."
        )
    points = np.empty((len(targets), 2))
    for row, (joint, target) in enumerate(targets.items()):
        _check_joint(joint, "targets", 0, count)
        points[row] = checks.copy_shaped(target, f"targets[{joint}]", (2,))
    if not math.isfinite(sum(points.ravel().tolist())):
        for joint, target in zip(targets, points, strict=True):
            checks.require_finite(target, f"targets[{joint}]")
    return np.array(list(targets), dtype=np.int64), points


def _copy_headings(headings: Mapping[int, float], count: int) -> tuple[Array, Array]:
    """The bones that have headings, and those headings."""
    if not isinstance(headings, Mapping):
        raise InputError(
            f"headings cannot be {quoted(headings)}. Map joints to radians, as in {{2: 1.57}}."
        )
    courses = np.empty(len(headings))
    for row, (joint, heading) in enumerate(headings.items()):
        _check_joint(joint, "headings", 1, count)
        courses[row] = checks.copy_finite(heading, f"headings[{joint}]", ())
    checks.warn_of_degrees(courses, "headings", 4)
    return np.array(list(headings), dtype=np.int64), courses


def _check_joint(joint: object, name: str, first: int, count: int) -> None:
    is_index = isinstance(joint, int | np.integer) and first <= joint < count
    if isinstance(joint, bool) or not is_index:
        raise InputError(
            f"{name} names the joint {quoted(joint)}. Give an index from {first} to {count - 1}."
        )
