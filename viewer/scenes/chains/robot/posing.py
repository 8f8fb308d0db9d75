"""Posing by hand: the chosen link's target, the gizmo that moves and turns it, and pins.

Targets are (4, 4) poses in the world. One that has not been turned is only a point, and takes its
rotation from its link.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.chains.spatial.transforms import moved, pose_from, rotation_about
from viewer.scene.scene import State
from viewer.scenes.chains.robot.model import Grip, Model, grip_name, gripped

MOST_PINS = 16
RING, ARROW = 0.085, 0.15  # of the robot's size
_GRASP = 0.011  # of the robot's size, from a ring or an arrow, within which it is picked
_TURN = 0.09  # radians a tick
_LEASH = 0.04  # of the robot's size, by which a link is pulled in one tick against pins
_PIN_WEIGHT = 3000.0
_RESTARTS = 30
_EDGE_ON = 0.25  # the cosine under which a ring is turned by its tangent, and not in its plane

_CIRCLE = np.exp(2j * np.pi * np.arange(49) / 48)
RINGS = np.array(
    [
        np.roll(np.column_stack([0 * _CIRCLE.real, _CIRCLE.real, _CIRCLE.imag]), axis, 1)
        for axis in range(3)
    ]
)


class Kind(IntEnum):
    NONE = 0
    LINK = 1
    CENTRE = 2
    ARROW = 3
    RING = 4
    BALL = 5
    SLIDER = 6


class Handles(NamedTuple):
    """Balls that can be picked, all of one kind."""

    kind: Kind
    numbers: Array  # of each one's link, or axis
    centres: Array
    radius: float


def start_posing(model: Model) -> State:
    links = len(model.robot.links)
    return {
        "chosen": np.array(model.hand),
        "grips": np.zeros((links, 3)),  # the point that each link is held by, in its own frame
        "targets": np.tile(np.eye(4), (links, 1, 1)),
        "is_turned": np.zeros(links, bool),
        "pinned": np.zeros(links, bool),
        "is_seeking": np.array(False),  # whether the chosen link is on its way to its target
        "miss": np.zeros(2),  # metres and radians from it, once it can come no nearer
    }


def link_poses(state: State, model: Model) -> Array:
    return state["base"] @ model.robot.forward(state["values"])


def grip_of(state: State, link: int) -> Grip:
    return link, tuple(state["grips"][link].tolist())


def grip_pose(state: State, poses: Array, link: int) -> Array:
    return poses[link] @ pose_from(state["grips"][link])


def gizmo_handles(state: State, model: Model) -> list[Handles]:
    centre, grasp = state["targets"][state["chosen"], :3, 3], _GRASP * model.size
    shafts = np.multiply.outer(np.eye(3), np.linspace(0.3, 1, 12)).swapaxes(1, 2)
    arrows, rings = ARROW * model.size * shafts, RING * model.size * RINGS
    return [
        Handles(Kind.CENTRE, np.zeros(1, int), centre[np.newaxis], 2 * grasp),
        Handles(Kind.ARROW, np.repeat(range(3), 12), centre + arrows.reshape(-1, 3), 1.2 * grasp),
        Handles(Kind.RING, np.repeat(range(3), 49), centre + rings.reshape(-1, 3), grasp),
    ]


def link_handles(model: Model, poses: Array) -> Handles:
    links, centres, radius = model.balls
    placed = np.einsum("nij,nj->ni", poses[links, :3, :3], centres) + poses[links, :3, 3]
    return Handles(Kind.LINK, links, placed, radius)


def pick(every: list[Handles], ray: Array) -> tuple[Kind, int, Array]:
    """The first kind that the ray meets, the number of its nearest, and the ray's point there."""
    for kind, numbers, centres, radius in every:
        depths = (centres - ray[0]) @ ray[1]
        aside = np.linalg.norm(ray[0] + np.outer(depths, ray[1]) - centres, axis=1)
        hits = np.flatnonzero((aside <= radius) & (depths > 0))
        if len(hits):
            best = hits[(depths + 3 * aside if kind == Kind.LINK else aside)[hits].argmin()]
            return kind, int(numbers[best]), ray[0] + depths[best] * ray[1]
    return Kind.NONE, 0, np.zeros(3)


def choose(state: State, poses: Array, link: int, point: Array | None = None) -> None:
    """Put the target on a link, at a point of the world or where it was last held."""
    state.update(chosen=np.array(link), is_seeking=np.array(False), miss=np.zeros(2))
    if not state["pinned"][link]:
        if point is not None:
            state["grips"][link] = moved(point, np.linalg.inv(poses[link]))
        state["targets"][link], state["is_turned"][link] = grip_pose(state, poses, link), False


def toggle_pin(state: State, poses: Array) -> None:
    """A link is pinned where it is, which may be short of its target."""
    link = int(state["chosen"])
    state["pinned"][link] = not state["pinned"][link] and state["pinned"].sum() < MOST_PINS
    state["targets"][link], state["miss"] = grip_pose(state, poses, link), np.zeros(2)


def on_plane(ray: Array, point: Array, normal: Array) -> Array:
    """Where a ray meets a plane. One that runs along it is taken to meet it far away."""
    facing = float(ray[1] @ normal)
    facing = np.copysign(max(abs(facing), 1e-3), facing)
    return ray[0] + ray[1] * ((point - ray[0]) @ normal) / facing


def dragged(kind: Kind, axis: int, before: Array, grasp: Array, first: Array, ray: Array) -> Array:
    """A target that was `before`, when it was taken at the point `grasp` by the ray `first`."""
    target, unit = before.copy(), np.eye(3)[axis if kind != Kind.LINK else 0]
    shift = on_plane(ray, grasp, first[1]) - grasp
    if kind == Kind.ARROW:  # in the plane through its axis that best faces the eye
        normal = first[1] - unit * (first[1] @ unit) + 1e-9 * np.roll(unit, 1)
        shift = on_plane(ray, grasp, normal / np.linalg.norm(normal)) - grasp
        target[:3, 3] += unit * (shift @ unit)
    elif kind == Kind.RING:
        centre = before[:3, 3]
        if abs(first[1] @ unit) < _EDGE_ON:
            along = np.cross(first[1], unit)
            angle = shift @ along / (np.linalg.norm(along) * np.linalg.norm(grasp - centre))
        else:
            start, end = (on_plane(each, centre, unit) - centre for each in (first, ray))
            angle = np.arctan2(np.cross(start, end) @ unit, start @ end)
        target[:3, :3] = rotation_about(unit, angle) @ before[:3, :3]
    else:
        target[:3, 3] += shift
    return target


def seek(state: State, model: Model) -> None:
    """Move for one tick toward the chosen link's target. Pins hardly give."""
    link, before = int(state["chosen"]), (state["values"], state["base"])
    target, pins = state["targets"][link], _pins(state, link)
    aim, is_free = target, not model.nodes[link]
    if pins or is_free:
        now = grip_pose(state, link_poses(state, model), link)
        aim = _leashed(now, target, _LEASH * model.size)
    _solve(state, model, {**pins, link: aim}, model.turns(_TURN), link, is_free=is_free)

    now = grip_pose(state, link_poses(state, model), link)
    if not state["is_turned"][link]:
        target[:3, :3] = now[:3, :3]
    cosine = (np.trace(now[:3, :3].T @ target[:3, :3]) - 1) / 2
    miss = np.array([np.linalg.norm(now[:3, 3] - target[:3, 3]), np.arccos(cosine.clip(-1, 1))])
    turned = np.abs(state["values"] - before[0]) / model.turns(_TURN)
    shifted = np.abs(state["base"] - before[1]).max() / (_LEASH * model.size)
    pace = turned.max(initial=shifted)
    is_met = bool((miss < (0.002 * model.size, 0.005)).all())
    # On its way at full speed it may yet arrive, so it keeps the look that it had.
    if is_met or pace < 0.9 or state["miss"].any():
        state["miss"] = miss * (not is_met)
    state["is_seeking"] = np.array(pace > 1e-3)


def set_joint(state: State, model: Model, joint: int, value: float) -> None:
    """Forward kinematics. The other joints keep the pins in place as well as they can."""
    state["values"][joint] = value
    if pins := _pins(state, -1):
        turns = model.turns(np.pi)
        turns[joint] = 0
        _solve(state, model, pins, turns, -1, is_free=False)
    choose(state, link_poses(state, model), int(state["chosen"]))


def _pins(state: State, other_than: int) -> dict[int, Array]:
    links = np.flatnonzero(state["pinned"]).tolist()
    return {link: state["targets"][link] for link in links if link != other_than}


def _leashed(now: Array, target: Array, leash: float) -> Array:
    aim, way = target.copy(), target[:3, 3] - now[:3, 3]
    aim[:3, 3] = now[:3, 3] + way * leash / max(float(np.linalg.norm(way)), leash)
    return aim


def _solve(
    state: State, model: Model, aims: dict[int, Array], turns: Array, pulled: int, *, is_free: bool
) -> None:
    """A free robot's base moves too, and keeps its rotation unless its target was turned."""
    grips = {link: grip_of(state, link) for link in aims}
    robot = gripped(model, tuple(grips.values()), is_free=is_free)
    inverse, targets, weights = np.linalg.inv(state["base"]), {}, {}
    for link, aim in aims.items():
        name = grip_name(grips[link])
        targets[name] = inverse @ aim if state["is_turned"][link] else moved(aim[:3, 3], inverse)
        weights[name] = 1.0 if link == pulled else _PIN_WEIGHT
    count, start = len(state["values"]), state["values"]
    if is_free:
        tilt = np.inf if state["is_turned"][pulled] else 0
        start, turns = np.append(start, np.zeros(6)), np.append(turns, [np.inf] * 3 + [tilt] * 3)
    found = robot.solve(
        targets,
        start=start,
        max_turn=turns,
        weights=weights,
        tolerance=min(2e-4 * model.size, 1e-3),
        restarts=0 if len(aims) > 1 or pulled < 0 else _RESTARTS,  # a way round would drop the pins
    )
    state["values"] = found.values[:count]
    if is_free:
        state["base"] = state["base"] @ robot.forward(found.values, model.robot.root)
