"""Conservative advancement, which proves a move clear of the discs, and an RRT to go round them.

The rapidly exploring random tree grows from the goals, and its every branch is a clear move back
toward one. It owes nothing to the present pose. So the next call, from farther along the way, grows
the same tree and heads for the same node or an earlier one, and a detour needs no memory.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.articulated.bones import (
    BONE,
    ROOT_X,
    ROOT_Y,
    TASK,
    Task,
    joint_count,
    nearest_on,
    place,
    read_pose,
)
from viewer.chains.planar.geometry import dot, norm, scaled, wrapped
from viewer.chains.planar.segments import grain_at, point

_MOST_CHECKS = 3000  # along one move. One that needs more counts as blocked.
_SHORT_OF_IT = 0.8  # of a blocked move, which stops with room to spare
_GRAZE = 1e-4  # radii that a point may always go between looks, and so dip in by 1e-8 of one


@kernel
def discs_in_reach(obstacles: Array, base: complex, reach: float, free_root: bool) -> Array:
    """Rows of x, y and radius in the solver's units, with a spare column for `clear_share`."""
    discs, count = np.empty((len(obstacles), 4)), 0
    for index in range(len(obstacles)):
        centre = scaled(point(obstacles, index) - base, 1 / reach)
        radius = obstacles[index, 2] / reach
        if radius > 0 and (free_root or norm(centre) - radius < 1.1):
            discs[count, 0], discs[count, 1], discs[count, 2] = centre.real, centre.imag, radius
            count += 1
    return discs[:count]


@kernel
def clear_share(bones: Array, discs: Array, task: Task) -> float:
    """How much is clear of the move from the `given` angles to the `best`, all turning evenly.

    A point must travel the length of its tangent to a disc before it can graze the disc. So each
    look at the pose proves the way clear for a while, and no disc is too small to be noticed.
    Column 3 of `discs` is for the radius that counts: less, if the move begins inside the disc.
    """
    across, up = bones[ROOT_X], bones[ROOT_Y]
    bones[0].speed = norm(complex(across.best - across.given, up.best - up.given))
    bones[0].swerve = 0
    for index in range(1, joint_count(bones)):
        bone = bones[index]
        bone.spin = bones[bone.above].spin + bone.best - bone.given
        bone.speed = bones[bone.parent].speed + bone.length * abs(bone.spin)
        bone.swerve = bones[bone.parent].swerve + bone.length * bone.spin**2

    share = 0.0
    for look in range(_MOST_CHECKS):
        for index in range(len(bones)):
            bone = bones[index]
            bone.angle = bone.given + share * (bone.best - bone.given)
        place(bones, discs[:0], task)
        safe = 1.0  # squared, of the move
        for disc in range(len(discs)):
            centre = point(discs, disc)
            radius = discs[disc, 3] if look else discs[disc, 2]
            for index in range(1, joint_count(bones)):
                bone = bones[index]
                away = bone.start + nearest_on(bones, index, centre) - centre
                if dot(away, away) < (radius - task.grain) ** 2:
                    if look:
                        return share * _SHORT_OF_IT
                    radius = math.sqrt(dot(away, away))
                if radius <= _GRAZE * discs[disc, 2]:  # a bone on the centre may leave either way
                    continue
                tangent = max(dot(away, away) - radius**2, (_GRAZE * min(radius, 1.0)) ** 2)
                haste = bone.speed**2 + (radius + bone.speed) * bone.swerve
                if tangent < safe * haste:
                    safe = tangent / haste
            discs[disc, 3] = radius
        share += math.sqrt(safe)
        if share >= 1:
            return 1.0
    return share * _SHORT_OF_IT


@kernel
def find_waypoint(
    joints: Array,
    parents: Array,
    angles: Array,
    is_free: Array,
    obstacles: Array,
    nodes: Array,
    goals: int,
) -> int:
    """The first of `nodes` that the pose `joints`, or `angles`, can turn straight to, or else -1.

    The first `goals` rows reach the targets. Each later one is a sample, which is replaced by the
    pose that its nearest earlier node can get to on the way to it.
    """
    bones, tasks = np.zeros(len(joints) + 2, BONE), np.zeros(1, TASK)
    base, reach = point(joints, 0), read_pose(bones, joints, parents)
    discs = discs_in_reach(obstacles, base, reach, tasks[0].free_root)
    tasks[0].grain = grain_at(base, reach)
    levers = np.zeros(len(joints))  # the length of all that each bone carries, with its own
    for index in range(len(joints) - 1, 0, -1):
        levers[index] += bones[index].length
        levers[bones[index].above] += levers[index]
    for node in range(len(nodes)):
        task = tasks[0]  # inside the loop, since a record does not keep its array alive
        if node >= goals:
            _aim(bones, nodes[_nearest(nodes, node, is_free, levers)], nodes[node], is_free)
            share = clear_share(bones, discs, task)
            for index in range(len(angles)):
                bone = bones[index + 1]
                nodes[node, index] = bone.given + share * (bone.best - bone.given)
        _aim(bones, angles, nodes[node], is_free)
        if clear_share(bones, discs, task) == 1:
            return node
    return -1


@inlined
def _aim(bones: Array, start: Array, end: Array, is_free: Array) -> None:
    for index in range(len(start)):
        way = end[index] - start[index]
        bones[index + 1].given = start[index]
        bones[index + 1].best = start[index] + (wrapped(way) if is_free[index] else way)


@kernel
def _nearest(nodes: Array, sample: int, is_free: Array, levers: Array) -> int:
    nearest, least = 0, math.inf
    for node in range(sample):
        distance = 0.0
        for index in range(nodes.shape[1]):
            way = nodes[sample, index] - nodes[node, index]
            distance += ((wrapped(way) if is_free[index] else way) * levers[index + 1]) ** 2
            if distance >= least:
                break
        if distance < least:
            nearest, least = node, distance
    return nearest
