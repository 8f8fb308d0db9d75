"""Levenberg and Marquardt's descent for a skeleton, by Newton steps that are linear in its bones.

Each residual is a spring. A step is the articulated-body algorithm of robotics, with stiffness in
the place of mass. From the tips inward, each bone hands on what its joint cannot give way to. From
the root outward, each joint then turns as far as the springs beyond it ask. No matrix larger than
2×2 is ever solved.
"""

import math

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.articulated.bones import (
    ROOT_X,
    ROOT_Y,
    Task,
    from_rest,
    is_within,
    joint_count,
    nearest_on,
    place,
)
from viewer.chains.planar.geometry import cross, dot, scaled, unit, wrapped
from viewer.chains.planar.segments import point

ROUGHLY, FULLY = 0.03, 1e-13  # a step that gains a smaller share of the energy is the last

_AIM = 0.1  # of the tolerance, so that a slow target is followed without visible steps
_DAMPING = 0.02  # times the bones and the energy, so it fades as the targets come near
_DESCENT_ITERATIONS = 200  # iterations for one descent
_FIRMING = 40.0  # from one descent to the next
_FIRMEST = 1e10
_GENTLE_STEERING = 0.05  # of the firmness, which makes a heading about as easy as a target
_STEERING = 3000.0  # in the end, so that a target out of reach cannot turn the hand by 0.1°
_RESTED = 1e-5  # of the rest springs' energy. A step that gains less is the last.
_LEAST_EASE = 1e-5

_ROUNDS = 5  # of finding which joints end against a bound, and which bones against an obstacle
_TRAILING_DAMPING = 0.002  # of the damping, for the joints of a skeleton that trails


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
            ease = ease / _FIRMING if ease > _LEAST_EASE * _FIRMING else 0.0
            continue
        is_beaten = energy > task.best_error**2 * 1.001 and task.best_depth == 0
        if flat == ROUGHLY or is_beaten or is_within(task, 1.0) or not task.budget:
            return energy
        stiffest = _STEERING * max(1.0, math.sqrt(task.miss))
        is_steered = not task.has_heading or steering >= stiffest / _FIRMING**0.5
        if is_steered and (task.depth == 0 or firmness > _FIRMEST):
            return energy
        firmness *= _FIRMING
        steering *= 1.0 if is_steered else _FIRMING


@kernel
def _descend(bones: Array, discs: Array, task: Task, flat: float) -> float:
    """Levenberg and Marquardt's method: a step that fails is tried again with more damping."""
    energy, caution = place(bones, discs, task), 1.0
    for _ in range(_DESCENT_ITERATIONS):
        if not task.budget or (is_within(task, _AIM) and not task.ease):
            break
        task.budget -= 1
        need = min(task.miss + task.heading_miss / 20 + task.depth**2, 1.0)
        damping = caution * (_DAMPING * len(bones) * need + 1e-13 * task.firmness + task.ease / 50)
        largest = newton_step(bones, discs, task, damping)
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
            if gain < max(flat * energy, _RESTED * task.ease * task.rest_error) and caution < 2:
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
    square = task.miss + _STEERING * task.heading_miss + task.depth**2
    error = 0.0 if is_within(task, 1.0) else math.sqrt(square)
    margin = min(margin, 1e-3 * error) + task.grain * error
    if abs(task.depth - task.best_depth) > 1e-3 * task.best_depth:
        better = task.depth < task.best_depth
    elif error > task.best_error + margin / 100:
        better = False
    else:
        rested = task.rest_error < 0.9999 * task.best_rest_error - 1e-9
        better = error < task.best_error - margin or (rested and (task.has_rest or task.moved))
    if better:
        task.best_depth, task.best_error, task.best_rest_error = task.depth, error, task.rest_error
        task.moved = True
        for index in range(len(bones)):
            bones[index].best = bones[index].angle
    return better


@kernel
def newton_step(bones: Array, discs: Array, task: Task, damping: float) -> float:
    """Set each record's `step`, within its bounds. Returns the largest."""
    count = joint_count(bones)
    # A free skeleton is damped by its joints' travel, as if it lay on a floor, and so it trails.
    drag = damping / count if task.free_root else 0.0
    friction = damping * _TRAILING_DAMPING if task.free_root else damping
    for index in range(count):
        bone = bones[index]
        bone.spin = bone.step = 0.0
        bone.slide = 0j
        bone.held = bone.held and (bone.angle <= bone.low or bone.angle >= bone.high)
    largest, contacts, settled = 0.0, -1, False
    for _ in range(_ROUNDS):
        before, contacts = contacts, _attach_springs(bones, discs, task, drag)
        if settled and contacts == before:
            break
        _inward_pass(bones, task.ease, friction)
        largest, settled = _outward_pass(bones, task.ease, friction)
        if settled and not len(discs):
            break
    return largest


@kernel
def _attach_springs(bones: Array, discs: Array, task: Task, drag: float) -> int:
    """Give each bone its own springs. Returns a number that changes with the set of contacts.

    An obstacle's spring acts where the step so far would leave the bone pressed into it.
    """
    count, contacts = joint_count(bones), 0
    for index in range(count):
        bone = bones[index]
        stiffness = drag + bone.weight
        pull = scaled(bone.goal - bone.start - bone.span, bone.weight) if bone.aimed else 0j
        bone.twist = stiffness * bone.length**2
        bone.coupling = scaled(complex(-bone.span.imag, bone.span.real), stiffness)
        bone.xx, bone.xy, bone.yy = stiffness, 0.0, stiffness
        bone.torque, bone.force, bone.load = cross(bone.span, pull), pull, pull
        for disc in range(len(discs) if index else 0):
            centre, radius = point(discs, disc), discs[disc, 2] + task.skin
            lever = nearest_on(bones, index, centre)
            away = bone.start + lever - centre
            if not (task.guarded or dot(away, away) < radius * radius):
                continue
            normal = unit(away, unit(bone.span * 1j, 1j))
            gap, arm = dot(away, normal) - radius, cross(lever, normal)
            if gap + dot(normal, bone.slide) + arm * bone.spin < 0:
                firm = task.firmness
                bone.twist += firm * arm * arm
                bone.coupling += scaled(normal, firm * arm)
                bone.xx += firm * normal.real * normal.real
                bone.xy += firm * normal.real * normal.imag
                bone.yy += firm * normal.imag * normal.imag
                bone.torque -= firm * gap * arm
                bone.force -= scaled(normal, firm * gap)
                contacts += (index * len(discs) + disc) ** 2
        if bone.headed:
            bone.twist += task.steering
            bone.torque += task.steering * wrapped(bone.course - bone.heading)
    return contacts


@kernel
def _inward_pass(bones: Array, ease: float, friction: float) -> None:
    """From the tips to the root, add to each bone what it feels through the joints beyond it."""
    for index in range(joint_count(bones) - 1, 0, -1):
        bone = bones[index]
        # A taut bone resists turning, as a guitar string does. With that, targets that are out of
        # reach or in conflict are settled in a few steps, where least squares alone would crawl.
        bone.twist += max(dot(bone.load, bone.span), 0.0)
        bones[bone.parent].load += bone.load

        twist, coupling = bone.twist, bone.coupling
        give = 0.0 if bone.held else 1 / (twist + ease + friction)
        turn = bone.step if bone.held else (bone.torque - ease * from_rest(bones, index)) * give
        torque, force = bone.torque - twist * turn, bone.force - scaled(coupling, turn)
        x, y = coupling.real, coupling.imag
        xx, xy, yy = bone.xx - give * x * x, bone.xy - give * x * y, bone.yy - give * y * y
        twist, coupling = twist * (1 - give * twist), scaled(coupling, 1 - give * twist)

        above = bones[bone.above]
        sweep = complex(above.start.imag - bone.start.imag, bone.start.real - above.start.real)
        resisted = complex(xx * sweep.real + xy * sweep.imag, xy * sweep.real + yy * sweep.imag)
        above.twist += twist + dot(sweep, coupling + coupling + resisted)
        above.coupling += coupling + resisted
        above.xx, above.xy, above.yy = above.xx + xx, above.xy + xy, above.yy + yy
        above.torque += torque + dot(sweep, force)
        above.force += force


@kernel
def _outward_pass(bones: Array, ease: float, friction: float) -> tuple[float, bool]:
    """From the root to the tips, take each step. Returns the largest, and if no hold changed."""
    root, across, up = bones[0], bones[ROOT_X], bones[ROOT_Y]
    if across.low < across.high:
        x = (root.yy * root.force.real - root.xy * root.force.imag) / (
            root.xx * root.yy - root.xy * root.xy
        )
        across.step = min(max(x, across.low - across.angle), across.high - across.angle)
        y = (root.force.imag - root.xy * across.step) / root.yy
        up.step = min(max(y, up.low - up.angle), up.high - up.angle)
    root.slide = complex(across.step, up.step)

    largest, settled = max(abs(across.step), abs(up.step)), True
    for index in range(1, joint_count(bones)):
        bone = bones[index]
        above = bones[bone.above]
        sweep = complex(above.start.imag - bone.start.imag, bone.start.real - above.start.real)
        bone.slide = above.slide + scaled(sweep, above.spin)
        torque = bone.torque - bone.twist * above.spin - dot(bone.coupling, bone.slide)
        wanted = (torque - ease * from_rest(bones, index)) / (max(bone.twist, 0) + ease + friction)
        step = min(max(wanted, bone.low - bone.angle), bone.high - bone.angle)
        settled &= step == bone.step if bone.held else step == wanted
        bone.step, bone.held, bone.spin = step, step != wanted, above.spin + step
        largest = max(largest, abs(step))
    return largest, settled
