"""The changes that can be made to a skeleton, as entries of the scene's state in the stage's px.

Row i of each of BONE_ENTRIES is the bone that ends at joint i, as in `solve_tree`.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.chains import forward, solve_tree
from viewer.chains.planar.poses import (
    bones_above,
    renumbered,
    tree_angles_of,
    tree_headings_of,
    wrap,
)
from viewer.chains.planar.segments import FULL_TURN
from viewer.chains.planar.skeleton_files import MOST_BONES, MOST_DISCS, Skeleton
from viewer.chains.planar.winding import is_wide, one_turn_of, wound
from viewer.scene.scene import State
from viewer.scenes.chains import pulling

BONE_ENTRIES = ("parents", "lengths", "angles", "limits", "numbers", "pinned")
USUAL_RADIUS = 28.0
LENGTHS = (8.0, 600.0)

_RADII = (10.0, 300.0)
_USUAL_SWING = np.radians(90)  # each way, for a new bone
_MOST_FOR_LOOKAHEAD = 150  # bones times obstacles, for which looking ahead fits in a tick
_TURN = 0.07  # radians a tick, for any joint of a skeleton that is pulled
_SWEEP = 0.02  # radians between the looks for an obstacle, as one bone is turned


def lay_out(state: State, base: ArrayLike | None = None) -> None:
    base = state["joints"][0] if base is None else base
    state["joints"] = forward(
        state["lengths"], state["angles"], base=base, parents=state["parents"]
    )


def zero_of(state: State, bone: int) -> float:
    """The heading that a bone's angle is measured from."""
    above = bones_above(state["parents"])[bone]
    return float(tree_headings_of(state["joints"], state["parents"])[above])


def subtree(parents: Array, bone: int) -> Array:
    """Whether each bone is this one, or hangs from it."""
    members = np.arange(len(parents)) == bone
    for each in range(bone + 1, len(parents)):
        members[each] = members[parents[each]]
    return members


def tips_of(parents: Array) -> Array:
    return np.setdiff1d(np.arange(len(parents)), parents)


def distances(joints: Array, parents: Array, places: Array) -> Array:
    """From each bone to each of some complex places. Leading axes of `joints` are batches."""
    points = (joints @ (1, 1j))[..., np.newaxis]
    starts, ends = points[..., parents[1:], :], points[..., 1:, :]
    along = (places - starts) / (ends - starts)
    return np.abs((along - along.real.clip(0, 1)) * (ends - starts))


def depths(joints: Array, parents: Array, discs: Array) -> Array:
    """How far a skeleton is inside each disc, or 0."""
    return (discs[:, 2] - distances(joints, parents, discs[:, :2] @ (1, 1j)).min(axis=-2)).clip(0)


# Posing.


def pull(state: State, joint: int, pointer: Array) -> None:
    """Inverse kinematics. With no pins, the solver looks ahead for a way round obstacles."""
    joints, parents = state["joints"], state["parents"]
    pins = _pins_other_than(state, joint)
    options: dict[str, Any] = {name: state[name] for name in ("limits", "obstacles")}
    options["max_turn"] = _TURN
    if pins or len(parents) * (1 + len(state["obstacles"])) > _MOST_FOR_LOOKAHEAD:
        moved = pulling.pull(joints, parents, joint, pointer, pins, **options)
    else:  # near to the pose in which the drag began, so that dragging back undoes it
        rest = tree_angles_of(state["pins"], parents)
        moved = solve_tree(joints, parents, {joint: pointer}, rest=rest, **options).joints
    _take_pose(state, moved)


def _pins_other_than(state: State, joint: int) -> dict[int, Array]:
    pinned = np.flatnonzero(state["pinned"]).tolist()
    return {pin: state["pins"][pin] for pin in pinned if pin != joint}


def is_part_of_root(state: State, joint: int) -> bool:
    """Whether no bone between it and the root can turn."""
    while joint and not np.ptp(state["limits"][joint]):
        joint = state["parents"][joint]
    return not joint


def pull_root(state: State, joint: int, pointer: Array) -> None:
    """Move the root by a joint that is part of it. The limbs bend so that the pins stay."""
    pins = _pins_other_than(state, joint)
    options: dict[str, Any] = {name: state[name] for name in ("limits", "obstacles")}
    options |= {"max_turn": _TURN, "free_root": True}
    _take_pose(
        state, pulling.pull(state["joints"], state["parents"], joint, pointer, pins, **options)
    )


def set_angle(state: State, bone: int, angle: float) -> None:
    angles = state["angles"].copy()
    angles[bone] = angle
    angle, (low, high) = renumbered(angles, state["limits"])[bone], state["limits"][bone]
    if not low - 1e-9 <= angle <= high + 1e-9:
        raise InputError("That angle is outside the bone's limits. Change one of them first.")
    state["angles"][bone] = np.clip(angle, low, high)
    lay_out(state)


def turn(state: State, bone: int, heading: float) -> None:
    """Forward kinematics: turn one bone toward a heading, as far as limits and obstacles allow."""
    angle = state["angles"][bone]
    goal = np.clip(angle + wrap(heading - zero_of(state, bone) - angle), *state["limits"][bone])
    trials = np.tile(state["angles"], (2 + int(abs(goal - angle) / _SWEEP), 1))
    trials[:, bone] = np.linspace(angle, goal, len(trials))
    poses = forward(state["lengths"], trials, base=state["joints"][0], parents=state["parents"])
    inside = depths(poses, state["parents"], state["obstacles"]).sum(axis=1)
    allowed = np.logical_and.accumulate(inside <= inside[0]).sum() - 1
    state["angles"][bone] = renumbered(trials[allowed], state["limits"])[bone]
    lay_out(state)


def keep_clear(state: State) -> None:
    """Let the obstacles push the skeleton out of them. Pins give way only if they must."""
    joints, parents, discs = state["joints"], state["parents"], state["obstacles"]
    if depths(joints, parents, discs).sum() <= 1e-6:
        return
    options: dict[str, Any] = {"limits": state["limits"], "obstacles": discs, "max_iterations": 200}
    pins = {pin: joints[pin] for pin in np.flatnonzero(state["pinned"]).tolist()}
    moved = solve_tree(
        joints, parents, pins, tolerance=pulling.PIN_TOLERANCE if pins else None, **options
    )
    if pins and not moved.reached:
        moved = solve_tree(joints, parents, {}, **options)
    _take_pose(state, moved.joints)


def _take_pose(state: State, joints: Array) -> None:
    if not np.array_equal(joints, state["joints"]):
        angles = renumbered(tree_angles_of(joints, state["parents"]), state["limits"])
        state.update(joints=joints, angles=angles.clip(*state["limits"].T))


# Building.


def stretch(state: State, bone: int, length: float) -> None:
    state["lengths"][bone] = np.clip(length, *LENGTHS)
    lay_out(state)


def move_limit(state: State, bone: int, end: int, heading: float) -> None:
    """Bring the low (0) or the high (1) end to a heading, in whole degrees. It pushes the bone."""
    limits = state["limits"][bone]
    angle = limits[end] + wrap(heading - zero_of(state, bone) - limits[end])
    angle = np.radians(np.rint(np.degrees(angle)))
    limits[end] = np.clip(angle, *limits[1 - end] + np.array([(-2, 0), (0, 2)])[end] * np.pi)
    state["angles"][bone] = np.clip(state["angles"][bone], *limits)
    turns = 2 * np.pi * np.rint(limits.mean() / (2 * np.pi))  # so that the numbers stay small
    limits -= turns
    state["angles"][bone] -= turns
    lay_out(state)


def within_one_turn(skeleton: Skeleton) -> Skeleton:
    """With each range that is over a turn set free. It has every direction, and an arc has one."""
    wide = is_wide(skeleton.limits)
    limits = np.where(wide[:, np.newaxis], (-np.inf, np.inf), skeleton.limits)
    angles = np.where(wide, renumbered(skeleton.angles, limits), skeleton.angles)
    return replace(skeleton, angles=angles, limits=limits)


def with_wide_ranges(state: State, original: Skeleton) -> tuple[Array, Array]:
    """The angles and the limits, with those ranges put back that have not been edited since."""
    angles, limits = state["angles"].copy(), state["limits"].copy()
    for bone, number in enumerate(state["numbers"].tolist()):
        is_free = np.ptp(limits[bone]) >= FULL_TURN
        if is_free and number < len(original.limits) and is_wide(original.limits[number]):
            limits[bone], was = original.limits[number], original.angles[number]
            window = one_turn_of(limits[bone], wound(np.zeros(2), was))
            angles[bone] = renumbered(angles[bone], window)
    return angles, limits


def centre_free_ranges(state: State) -> None:
    """A full turn is written as −180° to 180°, so that its ends can be dragged."""
    state["limits"][np.diff(state["limits"])[:, 0] >= FULL_TURN] = -np.pi, np.pi
    state["angles"] = renumbered(state["angles"], state["limits"])


def add_bone(state: State, parent: int, end: Array) -> None:
    if len(state["parents"]) > MOST_BONES:
        raise InputError(f"A skeleton has at most {MOST_BONES} bones.")
    row = parent, 1.0, 0.0, (0.0, 0.0), state["numbers"].max() + 1, False
    for name, value in zip(BONE_ENTRIES, row, strict=True):
        state[name] = np.concatenate([state[name], [value]])
    lay_out(state)
    place_end(state, len(state["parents"]) - 1, end)


def place_end(state: State, bone: int, end: Array) -> None:
    """Aim a new bone. Its range lies evenly about its direction."""
    across, up = end - state["joints"][state["parents"][bone]]
    angle = np.radians(np.rint(np.degrees(wrap(np.arctan2(up, across) - zero_of(state, bone)))))
    state["angles"][bone] = angle
    state["limits"][bone] = angle - _USUAL_SWING, angle + _USUAL_SWING
    stretch(state, bone, np.hypot(across, up))


def remove_bone(state: State, bone: int) -> None:
    """With all that hangs from it."""
    kept = ~subtree(state["parents"], bone)
    if kept.sum() < 2:
        raise InputError("A skeleton needs one bone. Add another to the base first.")
    state.update({name: state[name][kept] for name in (*BONE_ENTRIES, "joints")})
    state["parents"][1:] = (np.cumsum(kept) - 1)[state["parents"][1:]]
    # The root's bones are measured against its first, which may now be another.
    shift = wrap(tree_angles_of(state["joints"], state["parents"]) - state["angles"]).round(12)
    state["angles"] += shift
    state["limits"] += shift[:, np.newaxis]


def add_obstacle(state: State, centre: Array) -> None:
    if len(state["obstacles"]) >= MOST_DISCS:
        raise InputError(f"There can be at most {MOST_DISCS} obstacles.")
    state["obstacles"] = np.vstack([state["obstacles"], (*centre, USUAL_RADIUS)])


def resize_obstacle(state: State, disc: int, radius: float) -> None:
    state["obstacles"][disc, 2] = np.clip(radius, *_RADII)


def remove_obstacle(state: State, disc: int) -> None:
    state["obstacles"] = np.delete(state["obstacles"], disc, axis=0)
