"""What pushes the rig aside: a gust, a faint breeze, and the air round a passing lorry.

These are sketches of the right size and shape. The rig feels no other air.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.scene.scene import State
from viewer.scenes.sway.driver import speed_of
from viewer.scenes.sway.motorway import LANE, LORRY_LENGTH
from viewer.vehicles.control.driving import TICK
from viewer.vehicles.dynamics.chassis import Chassis, units_of
from viewer.vehicles.dynamics.sliding import points_of, pose_of
from viewer.vehicles.model.outlines import outline_of

GUST_SECONDS = 1.0

_AIR = 0.6  # kg/m³: half its density, by a side-force coefficient of one
_BREEZE = 0.005  # of a gust's peak, for each wave of the breeze
_BREEZE_RATES = (1.3, 2.9, 4.7)  # radians a second, about those at which trailers sway
_LORRY_PACE = 8.0  # m/s faster than the rig
_LORRY_ROOM = 1.9  # metres that it keeps between its middle and the rig's side
_BOW_WAVE = 0.22  # the sideways wind beside its nose, as a share of its speed
_SUCTION = 0.6  # beside its tail, as a share of the bow wave
_WAVE_LENGTH = 3.0  # metres


def still_air() -> State:
    """The last gust was long ago, in seconds, and the lorry's nose is far ahead, in metres."""
    values = {"gust_age": 1e3, "lorry": 1e6, "lorry_y": LANE, "lorry_side": 1}
    return {name: np.array(value) for name, value in values.items()}


def breeze_at(seconds: float, gust: float) -> float:
    """M/s across the road. In still air an unstable rig would run straight for ever."""
    return _BREEZE * gust * sum(math.sin(rate * seconds) for rate in _BREEZE_RATES)


def move_gust(state: State, *, is_sent: bool) -> None:
    begins = is_sent and state["gust_age"] > 1.5 * GUST_SECONDS
    state["gust_age"] = np.array(0.0 if begins else state["gust_age"] + TICK)


def move_lorry(state: State, chassis: Chassis, view: tuple[float, float], *, is_sent: bool) -> None:
    """It crosses `view` in the next lane, on the left where there is one.

    Nothing collides here, so it gives way: it is quick to dodge, and slow to return.
    """
    left, right = view
    state["lorry"] += _LORRY_PACE * TICK
    if is_sent and state["lorry"] > right + LORRY_LENGTH:
        side = -1 if state["lane"] > 0 else 1
        state.update(lorry=np.array(left - _WAVE_LENGTH), lorry_side=np.array(side))
        state["lorry_y"] = state["lane"] + side * LANE
    side = int(state["lorry_side"])
    corners = outline_of(chassis.rig).bodies(pose_of(chassis, state["motion"]))
    clear = max(side * state["lane"] + LANE, (side * corners[..., 1]).max() + _LORRY_ROOM)
    gap = clear - side * state["lorry_y"]
    state["lorry_y"] += side * gap * (0.15 if gap > 0 else 0.01)


def forces_on(chassis: Chassis, state: State, gust: float, breeze: float = 0.0) -> Array:
    """Newtons on each body, which is taken to be as tall as it is wide, and a car half that."""
    motion, speed = state["motion"], speed_of(state["motion"])
    behind_nose = state["lorry"] + motion[0, 0] - points_of(motion, chassis.body_levers).real
    nose, tail = (np.exp(-(((behind_nose - at) / _WAVE_LENGTH) ** 2)) for at in (0, LORRY_LENGTH))
    crosswind = state["lorry_side"] * _BOW_WAVE * (speed + _LORRY_PACE) * (_SUCTION * tail - nose)
    crosswind += breeze
    if state["gust_age"] < GUST_SECONDS:
        crosswind -= gust * math.sin(math.pi * state["gust_age"] / GUST_SECONDS) ** 2
    heights = [(0.5 if each.look == "car" else 1) * each.width for each in units_of(chassis.rig)]
    areas = np.ptp(chassis.bodies, axis=1) * heights
    return 1j * _AIR * areas * crosswind * np.hypot(crosswind, speed)
