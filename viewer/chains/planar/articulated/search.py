"""Settle from the given pose, and only if that fails, from others."""

import math
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.articulated.bones import Task, is_within, joint_count, place
from viewer.chains.planar.articulated.settling import FULLY, ROUGHLY, keep_if_better, settle
from viewer.chains.planar.geometry import chance, dot

_NEARBY = 4  # restarts that change only part of the pose, before any that forget it
_LAST_LOOKS = 12  # restarts round the best pose that must all fail, when no pose reaches
_AT_REST = 1e-11  # reaches. A pose that gains less is handed back untouched.
_WORTH_A_JUMP = 1e-6  # reaches by which another start must win
_STRONG_EASE, _WEAK_EASE = 0.03, 0.001
_SHUNNING = 12.0  # of the way to the middle of its range that a joint leans, for each reach
_OTHER_RESTS = 4  # restarts that look for a pose nearer to rest, such as with the other elbow


@kernel
def search(bones: Array, discs: Array, task: Task) -> None:
    """Leave in `best` a pose within the bounds that reaches, or else the nearest that is found.

    The stages share one kernel, since each level of calls adds seconds of compile.
    """
    _recall_best(bones)
    place(bones, discs, task)
    task.best_depth, task.best_error = task.depth, math.inf
    keep_if_better(bones, task, 0.0)
    task.moved = jumped = False

    # Look for any pose that reaches, on soft springs alone, which is quick. Restarts after the
    # first few owe nothing to the given pose, so a second call finds no more than this one did.
    leading = math.inf
    number: Any  # made with np.int64 below, as a literal would compile each callee again
    for number in range(-1, -1 if not task.best_error else 0 if task.is_stride else task.starts):
        if number >= 0:
            _recall_lead(bones)
            place(bones, discs, task)
            _scatter(bones, number, number >= _NEARBY and number % 2 == 0)
        ease = _STRONG_EASE if number < 0 and (task.has_rest or _shun_limits(bones, task)) else 0.0
        energy = settle(bones, discs, task, ease, ROUGHLY)
        if is_within(task, 1.0):
            keep_if_better(bones, task, 0.0)
            jumped = number >= 0
            break
        if number < 0 or (number >= _NEARBY and energy < 0.999 * leading):
            leading = energy if number >= 0 else math.inf
            for index in range(len(bones)):
                bones[index].lead = bones[index].angle
        if not task.budget:  # so that the work done so far is not lost
            _recall_lead(bones)
            place(bones, discs, task)
            keep_if_better(bones, task, _WORTH_A_JUMP)
            break

    while True:
        # If none reaches, settle fully: from the given pose, from the lead, and round the best.
        number = np.int64(-3)
        while task.best_error and task.budget and number < min(task.starts, _LAST_LOOKS):
            if number == -2:
                _recall_lead(bones)
            else:
                _recall_best(bones)
            if number >= 0:
                place(bones, discs, task)
                _scatter(bones, number, number < 0)
            settle(bones, discs, task, 0.0, FULLY)
            is_smooth = number == -3 and task.firmness == 1
            if (
                keep_if_better(bones, task, _AT_REST if is_smooth else _WORTH_A_JUMP)
                and number > -3
            ):
                jumped, number = True, np.int64(-2)
            if task.is_stride and task.moved:
                break
            number += 1
        nearest = task.best_error

        # Ease toward the rest angles, which if there are none are those of the given pose.
        others = (
            min(task.starts // 16, _OTHER_RESTS) if task.has_rest and not task.best_error else 0
        )
        number = np.int64(-2)
        while number < (others if task.has_rest or jumped else -2) and task.budget:
            _recall_best(bones)
            if number >= 0:
                _scatter(bones, number, number >= 0)
            settle(bones, discs, task, _WEAK_EASE if number == -1 else _STRONG_EASE, FULLY)
            if not keep_if_better(bones, task, _WORTH_A_JUMP):
                number += 1
            elif task.has_rest and not task.is_stride:
                number = np.int64(-2)
            else:
                break
        if task.best_error >= nearest - _WORTH_A_JUMP or task.is_stride:
            break


@kernel
def _shun_limits(bones: Array, task: Task) -> bool:
    """Give a stride rest angles away from its limits, by more the farther it has to go.

    A limb that follows a moving target drifts, and would sooner or later wedge itself on them.
    False if there is no need.
    """
    share, leans = min(_SHUNNING * math.sqrt(task.worst), 1.0), False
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
def _scatter(bones: Array, number: int, wholly: bool) -> None:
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
