"""Where the feet go, and how the body rides on them. Lengths are in px, and times in ticks.

One clock times all the legs. Each is planted for most of a cycle, and in the rest it swings to
where it will be under its hip half way through its next stance.
"""

import numpy as np

from viewer.base.arrays import Array
from viewer.scene.scene import State
from viewer.scenes.chains.walk.build import LIFT, STRIDE, Build
from viewer.scenes.chains.walk.ground import Ground

_SWING = 0.4  # of a cycle
_SETTLED = 5.0  # a foot that is this near to where it would land stays put
_STRETCH = 0.96  # of a leg's length, at most
_FOLDED = 48.0  # from a hip to its foot, at least
_BOB = 0.3  # of the feet's mean lift, by which the body rises


def start_gait(build: Build, ground: Ground, x: float) -> State:
    feet = ground.at(x + build.homes)
    state = {
        "body": np.array([x, ground.height(x) + build.height]),
        "pitch": np.array(0.0),
        "pace": np.array(0.0),  # the speed toward +x, as a share of the top speed
        "cycle": np.array(0.0),
        "feet": feet,
        "lifted_at": feet.copy(),
        "planted": np.ones(len(feet), bool),
    }
    ride(state, build, ground, 0.0, 1.0)
    return state


def step(state: State, build: Build, ground: Ground, goal: float, top_speed: float) -> None:
    """Move the body toward the x of `goal`, and the feet that are in the air."""
    stance = STRIDE / top_speed
    wanted = np.clip((goal - state["body"][0]) / (1.3 * STRIDE), -1, 1)
    state["pace"] = state["pace"] + np.clip(wanted - state["pace"], -0.9 / stance, 0.9 / stance)
    state["body"][0] += state["pace"] * top_speed

    before = _swing_shares(state, build)
    state["cycle"] = (state["cycle"] + (1 - _SWING) / stance) % 1
    shares, feet, planted = _swing_shares(state, build), state["feet"], state["planted"]
    to_go = np.maximum(1 - shares, 0) * _SWING / (1 - _SWING) + 0.5  # strides, to mid-stance
    homes = build.homes * np.cos(state["pitch"])
    landings = ground.at(state["body"][0] + homes + state["pace"] * STRIDE * to_go)

    lifting = (shares < before) & (np.hypot(*(landings - feet).T) > _SETTLED)
    state["lifted_at"][lifting] = feet[lifting]
    moving, shares = ~planted | lifting, np.minimum(shares, 1)
    ways = landings - state["lifted_at"]
    xs = state["lifted_at"][:, 0] + ways[:, 0] * (1 - np.cos(np.pi * shares)) / 2
    lifts = LIFT * np.minimum(0.25 + np.abs(ways[:, 0]) / (2 * STRIDE), 1) * np.sin(np.pi * shares)
    feet[moving] = (ground.at(xs) + np.outer(lifts, (0, 1)))[moving]
    state["planted"] = ~moving | (shares == 1)


def ride(state: State, build: Build, ground: Ground, rise: float, spring: float) -> None:
    """Carry the body at its height above the feet, and tilted as they are, give or take `rise`.

    It goes the share `spring` of the way there.
    """
    feet, body = state["feet"], state["body"]
    levels = feet[:, 1] - (1 - _BOB) * (feet[:, 1] - ground.height(feet[:, 0]))
    slope = build.hips @ (levels - levels.mean()) / max(build.hips @ build.homes, 1)
    lean = -0.12 * state["pace"] if len(feet) == 2 else 0.9 * np.arctan(slope)
    state["pitch"] = state["pitch"] + spring * (lean - state["pitch"])
    body[1] += spring * (levels.mean() + build.height + rise - body[1])

    # A leg that is folded up pushes the body higher, and one that is stretched pulls it down.
    across, up = (hips_of(state, build) - feet).T
    tallest = np.sqrt(np.maximum((_STRETCH * build.lengths.sum(axis=1)) ** 2 - across**2, 0))
    lowest = np.sqrt(np.maximum(_FOLDED**2 - across**2, 0))
    body[1] += min(max((lowest - up).max(), 0), (tallest - up).min())


def hips_of(state: State, build: Build) -> Array:
    return state["body"] + np.outer(build.hips, (np.cos(state["pitch"]), np.sin(state["pitch"])))


def keyed_angles(state: State, build: Build) -> Array:
    """The same walk by forward kinematics: waves on the joints, blind to the ground."""
    shares = _swing_shares(state, build)
    turns = np.interp(shares, (0, 1, 1 / _SWING), (0, np.pi, 2 * np.pi))
    reaches = -state["pace"] * np.cos(turns)
    lifts = abs(state["pace"]) * np.sin(np.minimum(turns, np.pi))
    angles = build.stand + reaches[:, np.newaxis] * build.reach + lifts[:, np.newaxis] * build.lift
    angles[:, 0] += state["pitch"]
    return angles.clip(build.limits[..., 0], build.limits[..., 1])


def _swing_shares(state: State, build: Build) -> Array:
    """How far each leg is through its swing. Past 1, it is in its stance."""
    return (state["cycle"] + build.beats) % 1 / _SWING
