"""Pedals and a wheel: the limits that turn a driver's keys into a rig's motion."""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.vehicles.control.assist import assist_for
from viewer.vehicles.model.kinematics import HITCHES, ROUGH, hitch_rates, roll
from viewer.vehicles.model.rig import (
    Pose,
    Rig,
    configuration_of,
    hitch_limits_of,
    links_of,
    poses_of,
)

TICK = 1 / 60  # seconds
REVERSE_SPEED, ASSISTED_SPEED = 2.5, 1.8  # m/s

_ACCELERATION, _BRAKING, _COASTING = 3.5, 8.0, 3.5  # m/s², with nothing in tow
_CUSHION = 2.5  # m/s² with which the rig slows as a hitch nears its limit
_DETENT = math.radians(2)  # a wheel that is let go this near to straight centres itself
_MOST_LAG = math.radians(2)  # the assist stands still while the wheel is this far behind
_AT_LIMIT = 1e-6  # radians


class Halt(IntEnum):
    """Why the rig is not going where the pedal says."""

    NONE = 0
    JACKKNIFE = 1  # a hitch reached its limit in reverse
    TOO_TIGHT = 2  # the same, going forward
    OUT_OF_REACH = 3  # the assist sees no way back that does not fold
    CONTACT = 4


@dataclass(frozen=True, eq=False)
class Motion:
    pose: Pose
    speed: float = 0.0  # m/s of the rear axle, negative in reverse
    steer: float = 0.0
    aim: float = 0.0  # the assist's
    halt: Halt = Halt.NONE


def drive(
    rig: Rig, motion: Motion, pedal: int, wheel: int, *, assist: bool, top_speed: float
) -> Motion:
    """One tick on. `pedal` is 1 for forward, −1 for back; `wheel` is 1 for left, −1 for right."""
    pose, speed = motion.pose, motion.speed
    wanted = top_speed if pedal > 0 else pedal * min(top_speed / 2, REVERSE_SPEED)
    slew = rig.steer_rate * TICK
    halt = Halt.NONE if pedal else motion.halt  # the reason stays up until the next try
    aim = 0.0
    if assist and (speed < 0 or (speed == 0 and pedal < 0)):
        controller = assist_for(rig)
        if plan := controller.plan(pose, motion.aim, wheel):
            steer = _toward(motion.steer, plan.steers[0], slew)
            readiness = max(0.0, 1 - abs(plan.steers[0] - steer) / _MOST_LAG)
            wanted = max(wanted, -readiness * min(controller.pace(plan), ASSISTED_SPEED))
            aim = controller.aim_after(plan, speed * TICK)
        else:
            steer, wanted, halt = motion.steer, max(wanted, 0.0), Halt.OUT_OF_REACH
    elif wheel or abs(motion.steer) < _DETENT:
        steer = _toward(motion.steer, wheel * rig.max_steer, slew)
    else:
        steer = motion.steer
    if assist and not pedal and speed <= 0 and not aim:
        aim = motion.aim  # a pause in a curve does not lose the curve

    speed = _change_speed(speed, wanted, agility_of(rig), coasting=not pedal)
    return _rolled(rig, Motion(pose, speed, steer, aim, halt))


def drive_at(rig: Rig, motion: Motion, steer: float, speed: float) -> Motion:
    """One tick on, as near to a steer and a speed as the wheel and the pedals can come."""
    steer = _toward(motion.steer, steer, rig.steer_rate * TICK)
    speed = _change_speed(motion.speed, speed, agility_of(rig), coasting=False)
    return _rolled(rig, Motion(motion.pose, speed, steer))


def _rolled(rig: Rig, motion: Motion) -> Motion:
    """After a tick at this speed and steer, or as much of it as the hitches allow."""
    pose, speed, steer, halt = motion.pose, motion.speed, motion.steer, motion.halt
    if speed:
        room = _room(rig, pose, steer, math.copysign(1.0, speed))
        # The second bound keeps a tick's work small where hitches amplify each other's swing.
        speed = math.copysign(
            min(abs(speed), math.sqrt(2 * _CUSHION * room), 2 * room / TICK), speed
        )
        pose, share = _advance_within_limits(rig, pose, steer, speed * TICK)
        if share < 1 or not room:
            halt = Halt.JACKKNIFE if math.copysign(1.0, speed) < 0 else Halt.TOO_TIGHT
        speed *= share
    return Motion(pose, speed + 0.0, float(steer), motion.aim, halt)


def forecast(rig: Rig, pose: Pose, steer: float, distance: float, samples: int) -> Pose:
    """Poses along `distance` at a fixed steer, which end early if a hitch reaches its limit."""
    configuration, stride = configuration_of(pose), distance / samples
    turn = stride * math.tan(steer) / rig.wheelbase
    rows = [configuration.copy()]
    while len(rows) <= samples and roll(configuration, stride, turn, links_of(rig), ROUGH):
        if _is_folded(rig, configuration[HITCHES:]):
            break
        rows.append(configuration.copy())
    return poses_of(rig, np.array(rows))


@lru_cache(maxsize=8)
def agility_of(rig: Rig) -> float:
    """The share of its own acceleration and braking that the towing unit keeps under its load.

    A fixed force would give the ratio of the masses, and a hundred trailers would hardly move. Its
    square root keeps the order and leaves them drivable.
    """
    return math.sqrt(rig.mass / (rig.mass + sum(trailer.mass for trailer in rig.trailers)))


def _change_speed(speed: float, wanted: float, agility: float, *, coasting: bool) -> float:
    if speed * (wanted - speed) >= 0:
        return _toward(speed, wanted, _ACCELERATION * agility * TICK)
    slowing = _COASTING if coasting else _BRAKING
    # It comes to rest before it sets off the other way.
    return _toward(speed, wanted if speed * wanted > 0 else 0.0, slowing * agility * TICK)


def _room(rig: Rig, pose: Pose, steer: float, direction: float) -> float:
    """Metres until a hitch reaches its limit, if each goes on folding as fast as it is now."""
    angles, rates = pose.hitch_angles, np.empty(len(rig.trailers))
    hitch_rates(
        angles, direction, direction * math.tan(steer) / rig.wheelbase, links_of(rig), rates
    )
    gaps = hitch_limits_of(rig) - np.sign(rates) * angles
    gaps[gaps < _AT_LIMIT] = 0.0
    return float((gaps / np.maximum(np.abs(rates), 1e-12)).min(initial=math.inf))


def _advance_within_limits(
    rig: Rig, pose: Pose, steer: float, distance: float
) -> tuple[Pose, float]:
    """The pose after as much of `distance` as the hitches allow, and what share of it that is."""
    moved = rig.advance(pose, steer, distance)
    if not _is_folded(rig, moved.hitch_angles):
        return moved, 1.0
    reached, low, high = pose, 0.0, 1.0
    for _ in range(20):
        middle = (low + high) / 2
        moved = rig.advance(pose, steer, middle * distance)
        if _is_folded(rig, moved.hitch_angles):
            high = middle
        else:
            reached, low = moved, middle
    return reached, low


def _is_folded(rig: Rig, hitch_angles: Array) -> bool:
    return bool((np.abs(hitch_angles) > hitch_limits_of(rig)).any())


def _toward(value: float, goal: float, step: float) -> float:
    return goal if abs(goal - value) <= step else value + math.copysign(step, goal - value)
