"""Downhill from a pose to where the springs balance, and the choice between poses."""

import math

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.articulated.bones import Task, is_within, place
from viewer.chains.planar.articulated.springs import plan_step

ROUGHLY, FULLY = 0.03, 1e-13  # a step that gains a smaller share of the energy is the last

_AIM = 0.1  # of the tolerance, so that a slow target is followed without visible steps
_DAMPING = 0.02  # times the bones and the energy, so it fades as the targets come near
_PATIENCE = 200  # iterations for one descent
_FIRMING = 40.0  # from one descent to the next
_FIRMEST = 1e10
_GENTLE_STEERING = 0.05  # of the firmness, which makes a heading about as easy as a target
_STEERING = 3000.0  # in the end, so that a target out of reach cannot turn the hand by 0.1°
_RESTED = 1e-5  # of the rest springs' energy. A step that gains less is the last.
_FAINTEST_EASE = 1e-5


@kernel
def settle(bones: Array, discs: Array, task: Task, ease: float, flat: float) -> float:
    """Descend from the present angles, and return the energy of the last descent.

    Stiff springs make a narrow, curved valley, which Newton's method can only creep along. So the
    skeleton settles on soft ones, and again each time that they stiffen or the pull of `ease`
    toward rest fades. With a `flat` of ROUGHLY it settles on the soft ones alone.
    """
    firmness, steering = 1.0, _GENTLE_STEERING
    for disc in range(len(discs) if task.guarded else 0):  # or a bone would be dragged through it
        firmness = max(firmness, _FIRMING, 10 * math.sqrt(task.miss) / (discs[disc, 2] + task.skin))
    while True:
        task.firmness, task.steering, task.ease = firmness, steering, ease
        energy = _descend(bones, discs, task, flat)
        if ease:
            ease = ease / _FIRMING if ease > _FAINTEST_EASE * _FIRMING else 0.0
            continue
        is_beaten = energy > task.best_error**2 * 1.001 and task.best_depth == 0
        if flat == ROUGHLY or is_beaten or is_within(task, 1.0) or not task.budget:
            return energy
        stiffest = _STEERING * max(1.0, math.sqrt(task.miss))
        is_steered = math.isnan(task.heading) or steering >= stiffest / _FIRMING**0.5
        if is_steered and (task.depth == 0 or firmness > _FIRMEST):
            return energy
        firmness *= _FIRMING
        steering *= 1.0 if is_steered else _FIRMING


@kernel
def _descend(bones: Array, discs: Array, task: Task, flat: float) -> float:
    """Levenberg and Marquardt's method: a step that fails is tried again with more damping."""
    energy, caution = place(bones, discs, task), 1.0
    for _ in range(_PATIENCE):
        if not task.budget or (is_within(task, _AIM) and not task.ease):
            break
        task.budget -= 1
        need = min(task.miss + task.askew**2 / 20 + task.depth**2, 1.0)
        damping = caution * (_DAMPING * len(bones) * need + 1e-13 * task.firmness + task.ease / 50)
        largest = plan_step(bones, discs, task, damping)
        if not 1e-16 < largest < math.inf:
            break
        for index in range(len(bones)):
            bone = bones[index]
            bone.kept = bone.angle
            bone.angle = min(max(bone.angle + bone.step, bone.low), bone.high)
            if bone.held:  # exactly, so that the next step finds it there
                bone.angle = (
                    bone.low if bone.angle - bone.low < bone.high - bone.angle else bone.high
                )
        gain = energy - place(bones, discs, task)
        if gain > 0:
            energy -= gain
            if gain < max(flat * energy, _RESTED * task.ease * task.stray) and caution < 2:
                break
            caution = max(caution / 3, 1e-4)
            continue
        for index in range(len(bones)):
            bones[index].angle = bones[index].kept
        energy = place(bones, discs, task)
        if largest < max(flat, 1e-8):
            break
        caution = max(caution * 8, 0.1)
    return energy


@kernel
def keep_if_better(bones: Array, task: Task, margin: float) -> bool:
    """Make the present pose the best if it is clearer, or else nearer, or else more at rest.

    It must be nearer by `margin`, which is what makes solving again move nothing.
    """
    square = task.miss + _STEERING * task.askew**2 + task.depth**2
    error = 0.0 if is_within(task, 1.0) else math.sqrt(square)
    margin = min(margin, 1e-3 * error) + task.grain * error
    if abs(task.depth - task.best_depth) > 1e-3 * task.best_depth:
        better = task.depth < task.best_depth
    elif error > task.best_error + margin / 100:
        better = False
    else:
        rested = task.stray < 0.9999 * task.best_stray - 1e-9
        better = error < task.best_error - margin or (rested and (task.has_rest or task.moved))
    if better:
        task.best_depth, task.best_error, task.best_stray = task.depth, error, task.stray
        task.moved = True
        for index in range(len(bones)):
            bones[index].best = bones[index].angle
    return better
