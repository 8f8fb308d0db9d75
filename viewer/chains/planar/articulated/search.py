"""Descent with restarts: from the given pose, and only if that fails, from others.

`solve_skeletons` is the kernel that Python calls. It works in place on one skeleton or many.
"""

import math
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.articulated.bones import (
    BONE,
    ROOT_X,
    ROOT_Y,
    TASK,
    Task,
    is_within,
    joint_count,
    place,
    read_pose,
)
from viewer.chains.planar.articulated.descent import FULLY, ROUGHLY, keep_if_better, settle
from viewer.chains.planar.articulated.obstacles import clear_share, discs_in_reach
from viewer.chains.planar.geometry import chance, dot, norm, scaled, wrapped
from viewer.chains.planar.segments import (
    EPSILON,
    FARTHEST,
    FULL_TURN,
    HEADING_TOLERANCE,
    REFUSED,
    USUAL_TOLERANCE,
    check_limits,
    grain_at,
    localise,
    point,
)

_WORK = 100_000  # restarts times bones, so that a huge problem is given fewer
_DISCS_A_BONE = 20  # that cost as much to check as the bone does to solve
_STARTS_A_RADIAN = 30  # of the largest turn
_STRIDE = 0.15  # radians. Within such turns, restarts serve only to bend a straight limb.
_FAR_SIDE = math.pi - 1e-6  # radians. A free joint that turned more could have gone either way.
_OUT_OF_REACH_STARTS = 32  # when a target is farther than its limb is long
_LEAST_GAIN = 1e-3  # of the error. A stride that gains less has stuck.
_SKIN = 2e-4  # reaches, at most
# A move whose way is blocked is tried again: a share of its turn, with a skin of so many reaches.
# The thick skins leave room for the way to sag, when it slides round an obstacle.
_TRIES = ((1.0, 0.0), (1.0, 0.02), (0.4, 0.0), (0.4, 0.004), (0.1, 0.0), (0.02, 0.0), (0.003, 0.0))

_NEARBY = 4  # restarts that change only part of the pose, before any that forget it
_FINAL_RESTARTS = 12  # restarts round the best pose that must all fail, when no pose reaches
_AT_REST = 1e-11  # reaches. A pose that gains less is handed back untouched.
_RESTART_MARGIN = 1e-6  # reaches by which another start must win
_STRONG_EASE, _WEAK_EASE = 0.03, 0.001
_CENTRING = 12.0  # of the way to the middle of its range that a joint leans, for each reach
_OTHER_RESTS = 4  # restarts that look for a pose nearer to rest, such as with the other elbow
# Restarts are numbered from 0. These come before them, in settling fully and in easing to rest.
_FROM_GIVEN, _FROM_LEAD = -3, -2  # and then from the best
_STRONGLY, _WEAKLY = -2, -1


@kernel
def solve_skeletons(
    poses: Array,
    parents: Array,
    aimed: Array,
    weights: Array,
    headed: Array,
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

    `weights` and `targets` have a row for each of the `aimed` joints, `headings` one for each of
    the `headed` bones, and `limits`, `rests` and `turns` one for each bone. All but `weights` hold
    that once for all, once for each skeleton, or not at all.
    `strides` is how many calls to make in one, which end early if a skeleton reaches or sticks.
    Returns what `check_limits` does, or REFUSED for bad joints or targets.
    """
    count = poses.shape[1]
    bones, tasks = np.zeros(count + 2, BONE), np.zeros(1, TASK)
    verdict = check_limits(limits)
    for each in range(len(aimed)):
        bones[aimed[each]].weight = weights[each]
    for row in range(first, stop if verdict != REFUSED else 0):
        joints, task, last_error = poses[row], tasks[0], math.inf
        task.has_heading = len(headings) > 0
        for each in range(len(headed) if task.has_heading else 0):
            bone = bones[headed[each]]
            bone.course = wrapped(headings[(row * len(headed) + each) % len(headings)])
            bone.headed = bone.drives = True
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
            _move(bones, discs, task, starts)
            for index in range(0 if free_root else 1, count if task.moved or clamped else 0):
                end = base + scaled(bones[index].start + bones[index].span, reach)
                joints[index, 0], joints[index, 1] = end.real, end.imag

            error = 0.0
            for each in range(len(aimed)):
                error = max(error, norm(point(targets, own + each) - point(joints, aimed[each])))
            reached = (
                error <= allowed and task.heading_error <= HEADING_TOLERANCE and task.depth == 0
            )
            reports[row, 0], reports[row, 1] = error, reached
            if reached or not task.moved or task.best_error > (1 - _LEAST_GAIN) * last_error:
                break
            last_error = task.best_error
        reports[row, 2] = budget - tasks[0].budget  # `task` alone would not keep `tasks` alive
    return verdict


@kernel
def _move(bones: Array, discs: Array, task: Task, starts: int) -> None:
    """Place the bones in the best pose that they can get to, trying shorter moves if need be."""
    affordable = 2 + _WORK // (len(bones) * (1 + len(discs) // _DISCS_A_BONE))
    for share, skin in _TRIES:
        _set_bounds(bones, task, share, min(starts, affordable))
        task.skin = max(skin, min(_SKIN, task.tolerance / 2), 1e-7, 8 * task.grain)
        _search(bones, discs, task)
        if not task.guarded or not (task.moved or skin):
            break
        task.moved = task.moved and clear_share(bones, discs, task) == 1
        if task.moved:
            break
    for index in range(len(bones)):
        bones[index].angle = bones[index].best if task.moved else bones[index].given
    place(bones, discs, task)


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
            starts = min(starts, _OUT_OF_REACH_STARTS)
    task.starts = min(starts, 2 + int(_STARTS_A_RADIAN * widest))
    task.is_stride = task.guarded or widest <= _STRIDE
    if task.is_stride:
        task.starts = min(starts, 2)


@kernel
def _search(bones: Array, discs: Array, task: Task) -> None:
    """Leave in `best` a pose within the bounds that reaches, or else the nearest that is found."""
    _recall_best(bones)
    place(bones, discs, task)
    task.best_depth, task.best_error = task.depth, math.inf
    keep_if_better(bones, task, 0.0)
    task.moved = False
    jumped = _find_any(bones, discs, task) if task.best_error else False
    while True:
        jumped |= _find_nearest(bones, discs, task)
        nearest = task.best_error
        if task.has_rest or jumped:
            _ease_to_rest(bones, discs, task)
        if task.best_error >= nearest - _RESTART_MARGIN or task.is_stride:
            break


@kernel
def _find_any(bones: Array, discs: Array, task: Task) -> bool:
    """Look for a pose that reaches, on soft springs alone, which is quick. True if a restart did.

    Restarts after the first few owe nothing to the given pose, so a second call finds no more.
    """
    leading = math.inf
    for number in range(-1, 0 if task.is_stride else task.starts):
        if number >= 0:
            _recall_lead(bones)
            place(bones, discs, task)
            _randomise(bones, number, number >= _NEARBY and number % 2 == 0)
        ease = _STRONG_EASE if number < 0 and (task.has_rest or _centre_rest(bones, task)) else 0.0
        energy = settle(bones, discs, task, ease, ROUGHLY)
        if is_within(task, 1.0):
            keep_if_better(bones, task, 0.0)
            return number >= 0
        if number < 0 or (number >= _NEARBY and energy < 0.999 * leading):
            leading = energy if number >= 0 else math.inf
            for index in range(len(bones)):
                bones[index].lead = bones[index].angle
        if not task.budget:  # so that the work done so far is not lost
            _recall_lead(bones)
            place(bones, discs, task)
            keep_if_better(bones, task, _RESTART_MARGIN)
            break
    return False


@kernel
def _find_nearest(bones: Array, discs: Array, task: Task) -> bool:
    """If none reaches, settle fully: from the given pose, from the lead, and round the best.

    True if a start other than the given pose has won.
    """
    number: Any = np.int64(_FROM_GIVEN)  # a literal would compile each callee again
    jumped = False
    while task.best_error and task.budget and number < min(task.starts, _FINAL_RESTARTS):
        if number == _FROM_LEAD:
            _recall_lead(bones)
        else:
            _recall_best(bones)
        if number >= 0:
            place(bones, discs, task)
            _randomise(bones, number, number < 0)
        settle(bones, discs, task, 0.0, FULLY)
        is_smooth = number == _FROM_GIVEN and task.firmness == 1
        margin = _AT_REST if is_smooth else _RESTART_MARGIN
        if keep_if_better(bones, task, margin) and number > _FROM_GIVEN:
            jumped, number = True, np.int64(_FROM_LEAD)
        if task.is_stride and task.moved:
            break
        number += 1
    return jumped


@kernel
def _ease_to_rest(bones: Array, discs: Array, task: Task) -> None:
    """Toward the rest angles, which if there are none are those of the given pose."""
    others = min(task.starts // 16, _OTHER_RESTS) if task.has_rest and not task.best_error else 0
    number: Any = np.int64(_STRONGLY)
    while number < others and task.budget:
        _recall_best(bones)
        if number >= 0:
            _randomise(bones, number, number >= 0)
        settle(bones, discs, task, _WEAK_EASE if number == _WEAKLY else _STRONG_EASE, FULLY)
        if not keep_if_better(bones, task, _RESTART_MARGIN):
            number += 1
        elif task.has_rest and not task.is_stride:
            number = np.int64(_STRONGLY)
        else:
            break


@kernel
def _centre_rest(bones: Array, task: Task) -> bool:
    """Give a stride rest angles away from its limits, by more the farther it has to go.

    A limb that follows a moving target drifts, and would sooner or later wedge itself on them.
    False if there is no need.
    """
    share, leans = min(_CENTRING * math.sqrt(task.worst), 1.0), False
    for index in range(1, joint_count(bones) if task.is_stride and not task.free_root else 0):
        bone = bones[index]
        if bone.drives and bone.least < bone.most < math.inf:
            middle = (bone.least + bone.most) / 2
            bone.rest, leans = bone.given + share * (middle - bone.given), True
    return leans


@inlined
def _recall_best(bones: Array) -> None:
    for index in range(len(bones)):
        bones[index].angle = bones[index].best


@inlined
def _recall_lead(bones: Array) -> None:
    for index in range(len(bones)):
        bones[index].angle = bones[index].lead


@kernel
def _randomise(bones: Array, number: int, wholly: bool) -> None:
    """Give new angles to all the joints that matter, or to those behind the worst placed target.

    Some restarts bend all their joints one way, as the edge of a limited limb's range does.
    """
    count, worst, farthest = joint_count(bones), 0, -1.0
    for index in range(count):
        bone = bones[index]
        bone.loose = wholly and bone.drives
        way = bone.goal - bone.start - bone.span
        distance = dot(way, way) * chance(number, -index) ** 2
        if bone.aimed and distance > farthest:
            worst, farthest = index, distance
    while worst:
        bones[worst].loose = True
        worst = bones[worst].above

    shared = (2 * chance(number, count) - 1) * (number % 3 == 0)
    for index in range(1, count):
        bone = bones[index]
        if bone.loose:
            share = min(max(shared + 1.2 * (2 * chance(number, index) - 1), -1.0), 1.0)
            if bone.high == math.inf:
                bone.angle = share * (2.6 if index == 1 else min(2.6, 8 / math.sqrt(count)))
            else:
                bone.angle = bone.low + (bone.high - bone.low) * (share + 1) / 2
