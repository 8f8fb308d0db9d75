"""How `drive` plays itself: round the eight, then a stop to dig, then a short way back."""

import math

import numpy as np

from viewer.scene.controls import Controls
from viewer.scene.scene import State
from viewer.scenes.vehicles.yard import Yard
from viewer.vehicles.control.driving import Halt
from viewer.vehicles.model.rig import Rig

# Seconds into each round at which it stops, digs, reverses and sets off again.
_STOP, _DIG, _REVERSE, _ROUND = 19.0, 21.0, 22.0, 26.0
_LOOK_AHEAD = 0.5  # loop radii
_BACKING_OFF = 150  # ticks of reversing that free a rig left in too tight a turn


def fresh_autopilot(yard: Yard) -> State:
    nearest = np.hypot(*(yard.route - yard.start).T).argmin()
    return {"waypoint": np.array(nearest), "backing_off": np.array(0)}


def next_controls(
    state: State, rig: Rig, yard: Yard, seconds: float, *, steer_step: float, reverses: bool
) -> Controls:
    """The keys to press now. `steer_step` is how far a key turns the wheel in a tick."""
    if state["halt"] == Halt.TOO_TIGHT and not state["backing_off"]:
        state["backing_off"] = np.array(_BACKING_OFF)
    if state["backing_off"]:
        state["backing_off"] = state["backing_off"] - 1
        return Controls(held={"down"})

    moment = seconds % _ROUND
    if reverses and moment >= _REVERSE:
        return Controls(held={"down"})
    resting = reverses and moment >= _STOP
    held = {"action"} if _DIG <= moment < _DIG + 0.1 else set()
    if not resting and state["speed"] < 1.8 * math.sqrt(yard.radius):
        held.add("up")
    error = _pursue(state, rig, yard) - state["steer"]
    if abs(error) > 0.6 * steer_step and state["speed"] >= 0:
        held.add("left" if error > 0 else "right")
    return Controls(held=held)


def _pursue(state: State, rig: Rig, yard: Yard) -> float:
    """Pure pursuit: the steer whose arc passes through a waypoint that keeps a little ahead."""
    tightest = 1.4 / yard.radius  # the yard is sized for the trailers to follow this
    onward = np.roll(np.arange(len(yard.route)), -state["waypoint"])
    offsets = (
        (yard.route[onward] - state["axles"][0]) @ (1, 1j) * np.exp(-1j * state["headings"][0])
    )
    distances = np.maximum(np.abs(offsets), 1e-9)
    curvatures = 2 * offsets.imag / distances**2
    # Skip those inside the turning circle too, or the rig would circle one of them for ever.
    first = np.argmax((distances > _LOOK_AHEAD * yard.radius) & (np.abs(curvatures) <= tightest))
    state["waypoint"] = onward[first]
    is_ahead = offsets[first].real > 0
    curvature = curvatures[first] if is_ahead else math.copysign(tightest, curvatures[first])
    return math.atan(rig.wheelbase * curvature)
