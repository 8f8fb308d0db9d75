"""One step of Newton's method for a whole skeleton, at a cost that is linear in its bones.

This is the articulated-body algorithm of robotics, with stiffness in the place of mass. From the
tips inward, each bone hands on what its joint cannot give way to. From the root outward, each joint
then turns as far as the springs beyond it ask. No matrix larger than 2×2 is ever solved.
"""

import math

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.articulated.bones import (
    ROOT_X,
    ROOT_Y,
    Task,
    from_rest,
    joint_count,
    nearest_on,
)
from viewer.chains.planar.geometry import cross, dot, scaled, unit
from viewer.chains.planar.segments import point

_ROUNDS = 5  # of finding which joints end against a bound, and which bones against an obstacle
_SLIPPERY = 0.002  # of the damping, for the joints of a skeleton that trails


@kernel
def plan_step(bones: Array, discs: Array, task: Task, damping: float) -> float:
    """Set each record's `step`, within its bounds. Returns the largest."""
    count = joint_count(bones)
    # A free skeleton is damped by its joints' travel, as if it lay on a floor, and so it trails.
    drag = damping / count if task.free_root else 0.0
    friction = damping * _SLIPPERY if task.free_root else damping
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
        _hand_inward(bones, task.ease, friction)
        largest, settled = _give_way(bones, task.ease, friction)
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
        stiffness = drag + bone.aimed
        pull = bone.goal - bone.start - bone.span if bone.aimed else 0j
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
    if not math.isnan(task.heading):
        bones[count - 1].twist += task.steering
        bones[count - 1].torque += task.steering * task.askew
    return contacts


@kernel
def _hand_inward(bones: Array, ease: float, friction: float) -> None:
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
def _give_way(bones: Array, ease: float, friction: float) -> tuple[float, bool]:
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
