"""An arm on a fixed base, as entries of a scene's state, and the ways that scenes move it.

A solver gives a goal at once, and the goal may be far from the last one. The arm glides there.
"""

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.chains import solve
from viewer.chains.planar.poses import angles_of, joints_from, renumbered, wrap
from viewer.scene.scene import State

TOP_SPEED = 12.0  # px a tick, for any point of a gliding arm
_ACCELERATION = 1.5  # px a tick, each tick
_EASING = 0.4  # the most of the remaining way that one tick covers
_TOLERANCE = 0.01  # px, so that a slow target is followed without visible steps
_RELAX_DISTANCE = 40.0  # px that the target moves while the arm loses most of its kinks
_TICK_WORK_LIMIT = 100_000  # segments times iterations that fit in a tick
_TRAIL = 80  # ticks


def start_arm(base: ArrayLike, lengths: Array, angles: Array) -> State:
    joints = joints_from(base, lengths, angles)
    return {
        "joints": joints,
        "lengths": lengths,
        "angles": angles,
        "goal": angles.copy(),
        "speed": np.array(0.0),
        "target": joints[-1].copy(),
        "trail": np.tile(joints[-1], (_TRAIL, 1)),
    }


def arch(segments: int, chord: float, bend: float) -> Array:
    """The angles of an even curve that turns by `bend` in all, with its tip along `chord`."""
    angles = np.full(segments, bend / segments)
    angles[0] = chord - bend * (segments - 1) / segments / 2
    return angles


def tutorial_bend(segments: int) -> Array:
    """A tenth of a radian a joint, as a straight chain never bends for a target on its line."""
    return np.full(segments, -min(0.1, 1 / segments))


def upright_limits(segments: int, degrees: float) -> Array | None:
    """The same swing each way for every joint, about a base that stands upright."""
    if degrees == 180:
        return None
    limits = np.full((segments, 2), np.radians([-degrees, degrees]))
    limits[0] += np.pi / 2
    return limits


def resample(angles: Array, segments: int) -> Array:
    """The angles that give another number of segments the same shape."""
    old, new = ((np.arange(count) + 0.5) / count for count in (len(angles), segments))
    return np.diff(np.interp(new, old, np.cumsum(angles)), prepend=0.0)


def resize_arm(state: State, lengths: Array) -> None:
    if not np.array_equal(lengths, state["lengths"]):
        angles = resample(state["angles"], len(lengths))
        state.update(start_arm(state["joints"][0], lengths, angles), target=state["target"])


def relaxed(angles: Array, share: float) -> Array:
    """`share` of the way to the even curve with the same total bend."""
    result = angles.copy()
    if len(angles) > 2:
        result[1:] += share * (angles[1:].sum() / (len(angles) - 1) - angles[1:])
    return result


def aim(
    state: State, target: ArrayLike, *, method: str = "auto", limits: Array | None = None
) -> None:
    """Solve for the goal, starting from the last one.

    A solver keeps whatever kinks a pose has gathered. So `auto` is given a smoother pose, by as
    much as the target has moved, which lets the arm come to rest with it.
    """
    goal, lengths = state["goal"], state["lengths"]
    if method == "auto":
        goal = relaxed(goal, min(np.hypot(*(target - state["target"])) / _RELAX_DISTANCE, 0.5))
    start = joints_from(state["joints"][0], lengths, goal)
    solution = solve(
        start,
        target,
        method=method,
        limits=limits,
        tolerance=_TOLERANCE,
        max_iterations=min(_TICK_WORK_LIMIT // len(lengths), 5000 if method == "auto" else 100),
    )
    if not np.array_equal(solution.joints, start):  # so that rest is exact
        goal = angles_of(solution.joints)
    state["goal"] = within(goal, limits)
    state["target"] = np.array(target, dtype=float)


def within(angles: Array, limits: Array | None) -> Array:
    """The nearest angles that lie between `limits`."""
    if limits is None:
        return angles
    return np.clip(renumbered(angles, limits), limits[:, 0], limits[:, 1])


def glide(
    angles: Array, goal: Array, lengths: Array, speed: Array, *, limited: bool
) -> tuple[Array, Array]:
    """One tick's turn toward `goal`: the new angles and speed. Leading axes are batches.

    Free joints take the short way round. Limited ones take the only way.
    """
    way = goal - angles if limited else wrap(goal - angles)
    travel = np.abs(np.cumsum(way, axis=-1)) @ lengths  # no point of the arm goes farther
    speed = np.minimum(np.minimum(speed + _ACCELERATION, TOP_SPEED), _EASING * travel)
    share = np.where(travel > _TOLERANCE, speed / np.maximum(travel, _TOLERANCE), 1.0)
    return goal - way * (1 - share[..., np.newaxis]), speed


def glide_arm(state: State, *, limited: bool) -> None:
    state["angles"], state["speed"] = glide(
        state["angles"], state["goal"], state["lengths"], state["speed"], limited=limited
    )
    state["joints"] = joints_from(state["joints"][0], state["lengths"], state["angles"])
    extend_trail(state["trail"], state["joints"][-1])


def set_pose(state: State, joints: Array) -> None:
    """Put the arm in a pose at once."""
    angles = angles_of(joints)
    state.update(joints=joints, angles=angles, goal=angles.copy())
    extend_trail(state["trail"], joints[-1])


def tutorial_reach(state: State, target: ArrayLike) -> None:
    """The tutorial's frame: one pass, shown as it comes."""
    solution = solve(state["joints"], target, method="classic", tolerance=0.0, max_iterations=1)
    set_pose(state, solution.joints)
    state["target"] = np.array(target, dtype=float)


def extend_trail(trail: Array, places: Array) -> None:
    trail[..., :-1, :] = trail[..., 1:, :]
    trail[..., -1, :] = places
