"""The kernel that Python calls. It works in place on a run of skeletons, one or many alike."""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.articulated.bones import (
    BONE,
    ROOT_X,
    ROOT_Y,
    TASK,
    Task,
    joint_count,
    place,
    read_pose,
)
from viewer.chains.planar.articulated.clearance import clear_share, discs_in_reach
from viewer.chains.planar.articulated.search import search
from viewer.chains.planar.geometry import norm, scaled, wrapped
from viewer.chains.planar.segments import (
    EPSILON,
    FARTHEST,
    FULL_TURN,
    HEADING_TOLERANCE,
    REFUSED,
    USUAL_TOLERANCE,
    grain_at,
    localise,
    point,
    survey_limits,
)

_WORK = 100_000  # restarts times bones, so that a huge problem is given fewer
_DISCS_A_BONE = 20  # that cost as much to check as the bone does to solve
_STARTS_A_RADIAN = 30  # of the largest turn
_STRIDE = 0.15  # radians. Within such turns, restarts serve only to bend a straight limb.
_FAR_SIDE = math.pi - 1e-6  # radians. A free joint that turned more could have gone either way.
_HOPELESS_STARTS = 32  # when a target is farther than its limb is long
_HEADWAY = 1e-3  # of the error. A stride that gains less has stuck.
_SKIN = 2e-4  # reaches, at most
# A move whose way is blocked is tried again: a share of its turn, with a skin of so many reaches.
# The thick skins leave room for the way to sag, when it slides round an obstacle.
_TRIES = ((1.0, 0.0), (1.0, 0.02), (0.4, 0.0), (0.4, 0.004), (0.1, 0.0), (0.02, 0.0), (0.003, 0.0))


@kernel
def solve_skeletons(
    poses: Array,
    parents: Array,
    aimed: Array,
    targets: Array,
    limits: Array,
    headings: Array,
    rests: Array,
    turns: Array,
    obstacles: Array,
    free_root: bool,
    tolerance: float,
    starts: int,
    budget: int,
    strides: int,
    reports: Array,
    first: int,
    stop: int,
) -> int:
    """Fill rows `first` to `stop` of `reports` with the worst error, reached and iterations.

    `targets` has a row for each of the `aimed` joints, and `limits`, `rests` and `turns` one for
    each bone. They and `headings` hold that once for all, once for each skeleton, or not at all.
    `strides` is how many calls to make in one, which end early if a skeleton reaches or sticks.
    Returns what `survey_limits` does, or REFUSED for bad joints or targets.
    """
    count = poses.shape[1]
    bones, tasks = np.zeros(count + 2, BONE), np.zeros(1, TASK)
    verdict = survey_limits(limits)
    for row in range(first, stop if verdict != REFUSED else 0):
        joints, task, last_error = poses[row], tasks[0], math.inf
        task.heading = wrapped(headings[row % len(headings)]) if len(headings) else math.nan
        task.free_root, task.has_rest, task.budget = free_root, len(rests) > 0, budget
        own = row * len(aimed) if len(targets) > len(aimed) else 0
        for _ in range(strides):
            base, reach = point(joints, 0), read_pose(bones, joints, parents)
            if not (reach and _read_targets(bones, aimed, targets[own:], base, reach)):
                return REFUSED
            allowed = reach / 1000 if tolerance == USUAL_TOLERANCE else tolerance
            task.grain = grain_at(base, reach)
            task.tolerance = max(allowed / reach - task.grain, 2 * EPSILON)
            clamped = _read_bounds(bones, task, row * (count - 1), limits, rests, turns)
            discs = discs_in_reach(obstacles, base, reach, free_root)
            task.guarded = len(discs) > 0 and len(turns) > 0
            affordable = 2 + _WORK // (len(bones) * (1 + len(discs) // _DISCS_A_BONE))

            for share, skin in _TRIES:
                _set_bounds(bones, task, share, min(starts, affordable))
                task.skin = max(skin, min(_SKIN, task.tolerance / 2), 1e-7, 8 * task.grain)
                search(bones, discs, task)
                if not task.guarded or not (task.moved or skin):
                    break
                task.moved = task.moved and clear_share(bones, discs, task) == 1
                if task.moved:
                    break
            for index in range(len(bones)):
                bones[index].angle = bones[index].best if task.moved else bones[index].given
            place(bones, discs, task)
            for index in range(0 if free_root else 1, count if task.moved or clamped else 0):
                end = base + scaled(bones[index].start + bones[index].span, reach)
                joints[index, 0], joints[index, 1] = end.real, end.imag

            error = 0.0
            for each in range(len(aimed)):
                error = max(error, norm(point(targets, own + each) - point(joints, aimed[each])))
            reached = error <= allowed and abs(task.askew) <= HEADING_TOLERANCE and task.depth == 0
            reports[row, 0], reports[row, 1] = error, reached
            if reached or not task.moved or task.best_error > (1 - _HEADWAY) * last_error:
                break
            last_error = task.best_error
        reports[row, 2] = budget - tasks[0].budget  # `task` alone would not keep `tasks` alive
    return verdict


@kernel
def _read_targets(bones: Array, aimed: Array, targets: Array, base: complex, reach: float) -> bool:
    """False if one is not finite."""
    for each in range(len(aimed)):
        target, bone = point(targets, each), bones[aimed[each]]
        if not (math.isfinite(target.real) and math.isfinite(target.imag)):
            return False
        bone.goal, bone.aimed, bone.drives = localise(target, base, reach, FARTHEST), True, True
    return True


@kernel
def _read_bounds(
    bones: Array, task: Task, first: int, limits: Array, rests: Array, turns: Array
) -> bool:
    """Copy in what is asked of each joint. True if any lies outside its limits."""
    outside = False
    for index in range(joint_count(bones) - 1, 0, -1):
        bone, entry = bones[index], first + index - 1
        bones[bone.above].drives |= bone.drives
        bone.least, bone.most, middle = -math.inf, math.inf, 0.0
        if len(limits):
            low, high = limits[entry % len(limits), 0], limits[entry % len(limits), 1]
            if high - low < FULL_TURN:
                bone.least, bone.most, middle = low, high, (low + high) / 2
        angle = middle + wrapped(bone.given - middle)
        bone.given = min(max(angle, bone.least), bone.most)
        blur = min(task.grain / min(bone.length, bones[bone.above].length or 1.0), 1e-6)
        outside |= abs(angle - bone.given) > blur
        bone.turn, bone.rest = math.inf, bone.given
        if len(turns):  # less what it takes to come within the limits
            turn = min(turns[entry % len(turns)], _FAR_SIDE if bone.most == math.inf else math.tau)
            bone.turn = max(turn - abs(angle - bone.given), 0.0)
        if len(rests):
            bone.rest = middle + wrapped(rests[entry % len(rests)] - middle)
    for index in (ROOT_X, ROOT_Y):
        bones[index].most = bones[index].turn = math.inf if task.free_root else 0.0
        bones[index].least = -bones[index].most
    return outside


@kernel
def _set_bounds(bones: Array, task: Task, share: float, starts: int) -> None:
    """Allow each joint that share of its turn, and choose how many restarts that room deserves."""
    widest = 0.0
    for index in range(len(bones)):
        bone = bones[index]
        turn = bone.turn if share == 1 else share * min(bone.turn, 0.5)
        bone.low = max(bone.given - turn, bone.least)
        bone.high = min(bone.given + turn, bone.most)
        bone.best, bone.held = bone.given, False
        widest = max(widest, min(turn, 100.0) if index < joint_count(bones) else 0.0)
        if bone.aimed and norm(bone.goal) > bone.path + task.tolerance and not task.free_root:
            starts = min(starts, _HOPELESS_STARTS)
    task.starts = min(starts, 2 + int(_STARTS_A_RADIAN * widest))
    task.is_stride = task.guarded or widest <= _STRIDE
    if task.is_stride:
        task.starts = min(starts, 2)
