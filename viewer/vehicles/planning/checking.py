"""The plain check that every plan passes before it is returned.

It rolls each move again from its own pose, and measures with shapely, so a fault in the search or
in its quick test of contact cannot pass. The ground that a part covers in a short stretch lies
within the convex hull of its two ends, but for a slight bulge. A stretch whose hull is too near an
obstacle is halved, until it is shown to be clear or not.
"""

import math
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.control.slopes import ends_of
from viewer.vehicles.model.kinematics import EXACT, HITCHES
from viewer.vehicles.model.rig import Pose, Rig, hitch_limits_of, links_of, lock_of, poses_of
from viewer.vehicles.planning.ground import Ground
from viewer.vehicles.planning.passing import passes_of
from viewer.vehicles.planning.problem import Task
from viewer.vehicles.swept_path.sweep import at_speed, sweep_moves

_JOINT = 5e-4  # metres and radians by which a move may miss the next pose, and a car its goal
_TURN = 0.15  # radians that a unit may turn in a stretch, so that its corners draw plain arcs
_PRECISION = 1e-3  # rig widths to which the least gap is measured
_MOST_HALVINGS = 14


class Checked(NamedTuple):
    fault: str  # empty for a sound plan
    clearance: float = 0.0  # never more than the true least gap


def check(task: Task, moves: Array, poses: list[Pose]) -> Checked:
    """Judge (steer, distance) moves, each made from its own pose."""
    rig = task.rig
    if not (np.abs(moves[:, 0]) <= rig.max_steer).all():
        return Checked("It steers past the lock.")
    if not _is_near(poses[0], poses_of(rig, task.ends[0]), 1e-9, 1e-9):
        return Checked("It does not leave from the start.")
    if not has_arrived(task, poses[-1]):
        return Checked("It misses the goal.")
    longest = _TURN / _fastest_turn(rig)
    rows = []
    for (steer, distance), pose, following in zip(
        moves.tolist(), poses[:-1], poses[1:], strict=True
    ):
        count = max(math.ceil(abs(distance) / longest), 1)
        along = rig.advance(pose, steer, [0.0] + [distance / count] * count)
        if not _is_near(along[-1], following, _JOINT, _JOINT):
            return Checked("A move does not end at the next pose.")
        move = np.tile((math.tan(steer) / rig.wheelbase, distance / count), (count + 1, 1))
        starts = along.axles[:, 0], along.headings[:, 0], along.hitch_angles
        rows.append(np.column_stack([*starts, move])[:-1])
    stretches = np.concatenate(rows)

    start, middle, end = _thirds(rig, stretches)[..., HITCHES:]
    peaks = np.abs([start, end]).max(axis=0)
    bulges = np.abs(middle - (start + end) / 2)
    peaks += 1.5 * bulges * (np.abs(end - start) < 6 * bulges)  # it may turn back on the way
    if (peaks > hitch_limits_of(rig) + 1e-9).any():
        return Checked("It bends a hitch past its limit.")
    if task.via or task.speed:
        swept = at_speed(sweep_moves(rig, poses, moves), task.speed)
        if swept.problem:
            return Checked("It turns the wheel too fast.")
        track = np.column_stack([swept.poses.axles[:, 0], swept.poses.headings[:, 0]])
        if task.via and passes_of(track, task.via)[2] > 0.98:
            return Checked("It misses a waypoint.")
    return _measure(rig, stretches, task.ground, task.clearance)


def has_arrived(task: Task, pose: Pose) -> bool:
    tolerance = task.tolerance if task.rig.trailers else (_JOINT, _JOINT)
    return _is_near(pose, poses_of(task.rig, task.ends[1]), *tolerance)


def _is_near(pose: Pose, other: Pose, metres: float, radians: float) -> bool:
    apart = np.hypot(*(pose.axles - other.axles).T)
    turns = np.angle(np.exp(1j * (pose.headings - other.headings)))
    return bool((apart <= metres).all() and (np.abs(turns) <= radians).all())


def _fastest_turn(rig: Rig) -> float:
    """A bound on the radians that any unit turns while the rear axle rolls a metre."""
    speed, turn = 1.0, lock_of(rig)
    fastest = turn
    for trailer in rig.trailers:
        speed = math.hypot(speed, trailer.hitch * turn)
        turn = speed / trailer.length
        fastest = max(fastest, turn)
    return fastest


def _thirds(rig: Rig, stretches: Array) -> Array:
    """The configurations at the start, middle and end of rows of a configuration and a move."""
    parts = np.array([stretches] * 3)
    parts[..., -1] *= [[0.0], [0.5], [1.0]]
    return ends_of(parts, links_of(rig), EXACT)


def _measure(rig: Rig, stretches: Array, ground: Ground, clearance: float) -> Checked:
    footprint = ground.footprint(rig)
    is_wheels = footprint.is_wheels
    seen = proved = math.inf  # the least gap at any pose, and in the stretches that are settled
    for _ in range(_MOST_HALVINGS):
        configurations = _thirds(rig, stretches)
        start, middle, end = footprint.at(poses_of(rig, configurations))
        bulges = 1.5 * np.linalg.norm(middle - (start + end) / 2, axis=-1).max(axis=-1)
        hulls = shapely.convex_hull(shapely.linestrings(np.concatenate([start, end], axis=2)))
        floors = (ground.gaps(hulls, is_wheels)[0] - bulges).min(axis=1)
        worst = floors.argsort()[:3]
        gaps, nearest = ground.gaps(shapely.polygons([*start[worst], *end[worst]]), is_wheels)
        seen = min(seen, gaps.min())
        if seen <= clearance:
            return Checked(f"It comes too near {ground.site[nearest.flat[gaps.argmin()]].name}.")
        is_open = ~((floors > clearance) & (floors >= seen - _PRECISION * rig.width))
        proved = min(proved, floors[~is_open].min(initial=math.inf))
        if not is_open.any():
            return Checked("", float(proved))
        halves = np.array([stretches[is_open]] * 2)
        halves[..., :-2], halves[..., -1] = configurations[:2, is_open], halves[..., -1] / 2
        stretches = halves.reshape(-1, stretches.shape[1])
    return Checked("It cannot be shown to keep clear.")
