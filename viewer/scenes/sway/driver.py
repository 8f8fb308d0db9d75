"""The driver: keeping a lane and a speed, gently enough to leave the sway alone."""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.units import KM_H
from viewer.scene.scene import State
from viewer.scenes.sway.motorway import LANE
from viewer.vehicles.control.driving import TICK
from viewer.vehicles.dynamics.chassis import GRAVITY, Chassis
from viewer.vehicles.dynamics.sliding import HEADINGS
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import lock_of

TOP_SPEED = 180  # km/h

_FOOT_BRAKE, _TRAILER_BRAKE = 0.55, 0.6  # as shares of an axle's load
_LEAD = 0.7  # m/s by which a pedal keeps the set speed beyond the present one
_WHEEL_RESPONSE, _LAMP_RESPONSE = 0.2, 0.25  # shares of the way there in a tick
_SWERVE = 1.5  # m/s² to the side while a key is held
_LOOK_AHEAD = 4.0  # seconds. Several swings, so that the driver neither feeds nor damps them.
_ENGINE = 2.5  # m/s² at most
_TRACTION = 0.8  # the most of the driven axle's grip that the engine takes
_CRUISE_RESPONSE = 2.0  # a second


def speed_of(motion: Array) -> float:
    return math.hypot(motion[1, 0], motion[1, 1])


def fresh_driver() -> State:
    """`braking` is how brightly the brake lamps glow, and the trailers' wheels."""
    return {"steer": np.array(0.0), "lane": np.array(0.0), "braking": np.zeros(2)}


def turn_wheel(state: State, chassis: Chassis, wheel: int, *, assist: bool) -> None:
    """`wheel` is 1 for left. The lane to keep is the one that the rig is heading into."""
    motion = state["motion"]
    curvature = wheel * _SWERVE / max(speed_of(motion) ** 2, 1e-6)
    if wheel:
        state["lane"] = LANE * np.clip(np.round(motion[:, 1].sum() / LANE), -1, 1)
    elif assist:
        curvature = _toward_lane(chassis, motion, float(state["lane"]))
    turn = _WHEEL_RESPONSE * (_steer_for(chassis, motion, curvature) - float(state["steer"]))
    state["steer"] += _within(turn, chassis.rig.steer_rate * TICK)


def work_pedals(
    state: State, chassis: Chassis, pedal: int, grip: float, brakes_trailers: bool
) -> tuple[float, Array]:
    """The engine's force and each axle's braking. The speed at which a pedal is let go is held."""
    if pedal:
        state["cruise"] = np.clip(speed_of(state["motion"]) + _LEAD * pedal, 0, TOP_SPEED / KM_H)
    if pedal < 0:
        return stop(state, chassis)
    brakes = np.where(chassis.axle_units > 0, _TRAILER_BRAKE * brakes_trailers, 0.0)
    state["braking"] += _LAMP_RESPONSE * ((0, brakes.any()) - state["braking"])
    return 0.0 if brakes.any() else _throttle(chassis, state, grip), brakes


def stop(state: State, chassis: Chassis) -> tuple[float, Array]:
    """The same, with the foot on the brake."""
    state["braking"] += _LAMP_RESPONSE * ((1, 0) - state["braking"])
    return 0.0, np.full(len(chassis.axle_loads), _FOOT_BRAKE)


def _toward_lane(chassis: Chassis, motion: Array, lane: float) -> float:
    """The curvature of the arc that meets the middle of the lane some way ahead."""
    (_, y), (along, across) = motion[:, :HEADINGS]
    ahead = max(_LOOK_AHEAD * speed_of(motion), 2 * outline_of(chassis.rig).length)
    miss = y + ahead * across / max(along, 1.0) - lane
    return -2 * miss / ahead**2


def _throttle(chassis: Chassis, state: State, grip: float) -> float:
    """Newtons that bring the rig to the speed that is set, or hold it back."""
    (*_, heading), (along, across, _) = state["motion"][:, : HEADINGS + 1]
    forward = along * math.cos(heading) + across * math.sin(heading)
    mass = chassis.masses.sum()
    most = min(_ENGINE * mass, _TRACTION * grip * chassis.axle_loads[1])
    return float(np.clip(_CRUISE_RESPONSE * mass * (state["cruise"] - forward), -most / 2, most))


def _steer_for(chassis: Chassis, motion: Array, curvature: float) -> float:
    """At speed, front tyres that slip more than the rear ones need more steering for a bend."""
    rig, (front, rear) = chassis.rig, (chassis.axle_loads / chassis.stiffnesses)[:2]
    lock = min(lock_of(rig), 1 / outline_of(rig).length)  # any tighter would fold the rig
    span = rig.wheelbase + max(front - rear, 0.0) / GRAVITY * speed_of(motion) ** 2
    return _within(math.atan(span * _within(curvature, lock)), rig.max_steer)


def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
