"""The way round obstacles: a tree of poses that grows from the goals until the skeleton sees one.

It is a rapidly exploring random tree, whose every branch is a clear move back toward a goal. It
owes nothing to the present pose. So the next call, from farther along the way, grows the same tree
and heads for the same node or an earlier one, and no memory is needed to see a detour through.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.articulated.bones import BONE, TASK, read_pose
from viewer.chains.planar.articulated.clearance import clear_share, discs_in_reach
from viewer.chains.planar.geometry import wrapped
from viewer.chains.planar.segments import grain_at, point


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
