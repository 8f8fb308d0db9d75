"""The form in which the solver sees a skeleton: an array of BONE records, and one TASK record.

Record i is the bone that ends at joint i, and record 0 is the root, a bone of no length. Two more
records close the array. Their `angle` is the root's x and y, so that a loop which keeps, bounds or
restores a pose treats a free root like any joint. Lengths are in reaches, from the given root.
"""

import math
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.geometry import angle_between, dot, norm, rotor, scaled, wrapped
from viewer.chains.planar.segments import (
    HEADING_TOLERANCE,
    LARGEST_COORDINATE,
    SHORTEST_SEGMENT,
    point,
)

BONE = np.dtype(
    [
        ("parent", "i8"),  # the joint that it starts at
        ("above", "i8"),  # the bone that it turns with, and is measured against
        ("length", "f8"),
        ("path", "f8"),  # the length of the bones from the root to its end
        ("goal", "c16"),  # for its end
        ("aimed", "?"),  # whether it has a goal
        ("weight", "f8"),  # the stiffness of that goal's spring, at most 1
        ("headed", "?"),  # whether it has a heading to keep
        ("course", "f8"),  # that heading
        ("drives", "?"),  # whether turning it moves a joint or a bone that has either
        ("loose", "?"),  # whether a restart is to turn it
        ("held", "?"),  # whether a step leaves it against a bound
        ("least", "f8"),  # the limits, which are infinite for a joint that turns all the way round
        ("most", "f8"),
        ("turn", "f8"),  # the most that it may move in this call
        ("low", "f8"),  # the bounds that the limits and the turn leave
        ("high", "f8"),
        # The pose.
        ("angle", "f8"),
        ("heading", "f8"),
        ("start", "c16"),
        ("span", "c16"),
        # Angles to come back to.
        ("given", "f8"),  # the caller's
        ("rest", "f8"),
        ("kept", "f8"),  # before the step on trial
        ("lead", "f8"),  # the most promising restart
        ("best", "f8"),
        # The springs on it and on all that it carries, as they are felt at its start.
        ("twist", "f8"),  # stiffness against turning
        ("coupling", "c16"),  # between turning and sliding
        ("xx", "f8"),  # stiffness against sliding
        ("xy", "f8"),
        ("yy", "f8"),
        ("torque", "f8"),
        ("force", "c16"),
        ("load", "c16"),  # the force at its end before any joint gives way
        # The step: of its own joint, and of the bone in the world.
        ("step", "f8"),
        ("spin", "f8"),
        ("slide", "c16"),
        # Bounds on the speed and the acceleration of its points, during a whole move.
        ("speed", "f8"),
        ("swerve", "f8"),
    ],
    align=True,
)
ROOT_X, ROOT_Y = -2, -1

TASK = np.dtype(
    [
        # What is asked.
        ("has_heading", "?"),
        ("tolerance", "f8"),
        ("grain", "f8"),  # the rounding error of a stored position
        ("free_root", "?"),
        ("has_rest", "?"),
        ("guarded", "?"),  # whether the way to the pose must be clear, as well as the pose
        ("is_stride", "?"),  # whether the pose can change only a little
        ("starts", "i8"),
        ("budget", "i8"),  # iterations that are left
        # The springs, against a stiffness of 1 for a target's.
        ("firmness", "f8"),  # of an obstacle
        ("steering", "f8"),  # of a heading
        ("ease", "f8"),  # toward the rest angles
        ("skin", "f8"),  # how far outside an obstacle its spring begins
        # How the present pose stands.
        ("miss", "f8"),  # the weighted sum of the squares of the distances to the targets
        ("worst", "f8"),  # the largest of those squares
        ("heading_error", "f8"),  # radians from its heading, of the bone that is farthest
        ("heading_miss", "f8"),  # the sum of the squares of those angles
        ("depth", "f8"),  # inside obstacles, in all
        ("rest_error", "f8"),  # the sum of the squares of the angles from rest
        # How the best pose does.
        ("best_depth", "f8"),
        ("best_error", "f8"),
        ("best_rest_error", "f8"),
        ("moved", "?"),  # whether it is any other than the given one
    ],
    align=True,
)
Task = Any  # one TASK record


@inlined
def joint_count(bones: Array) -> int:
    return len(bones) - 2


@kernel
def read_pose(bones: Array, joints: Array, parents: Array) -> float:
    """Take lengths and angles from (n, 2) joints. Returns the reach, or 0 if there is no sense."""
    reach = 0.0
    bones[0].span = 1
    for index in range(1, len(joints)):
        bone = bones[index]
        bone.parent = parents[index]
        bone.above = bone.parent if bone.parent or index == 1 else 1
        span = point(joints, index) - point(joints, bone.parent)
        bone.length = norm(span)
        if not SHORTEST_SEGMENT <= bone.length <= LARGEST_COORDINATE:
            return 0.0
        bone.span = scaled(span, 1 / bone.length)
        bone.given = angle_between(bones[bone.above].span, bone.span)
        bone.path = bones[bone.parent].path + bone.length
        reach = max(reach, bone.path)
    bones[0].span = 0
    for index in range(1, len(joints)):
        bones[index].length /= reach
        bones[index].path /= reach
    return reach


@inlined
def nearest_on(bones: Array, index: int, centre: complex) -> complex:
    """The point of a bone that is nearest to `centre`, from the bone's start."""
    bone = bones[index]
    along = dot(centre - bone.start, bone.span) / max(bone.length * bone.length, 1e-300)
    return scaled(bone.span, min(max(along, 0.0), 1.0))


@inlined
def from_rest(bones: Array, index: int) -> float:
    bone = bones[index]
    way = bone.angle - bone.rest
    return way if bone.most < math.inf else wrapped(way)


@kernel
def place(bones: Array, discs: Array, task: Task) -> float:
    """Lay the bones out from their angles, note how the pose stands, and return its energy."""
    miss = worst = depth = pressed = rest_error = heading_error = heading_miss = 0.0
    bones[0].start = complex(bones[ROOT_X].angle, bones[ROOT_Y].angle)
    for index in range(joint_count(bones)):
        bone = bones[index]
        if index:
            bone.heading = bones[bone.above].heading + bone.angle
            bone.start = bones[bone.parent].start + bones[bone.parent].span
            bone.span = scaled(rotor(bone.heading), bone.length)
            rest_error += from_rest(bones, index) ** 2
            for disc in range(len(discs)):
                centre, radius = point(discs, disc), discs[disc, 2]
                away = bone.start + nearest_on(bones, index, centre) - centre
                if dot(away, away) < (radius + task.skin) ** 2:
                    inside = radius - math.sqrt(dot(away, away))
                    pressed += (inside + task.skin) ** 2
                    depth += max(inside - task.grain, 0.0)
        if bone.aimed:
            way = bone.goal - bone.start - bone.span
            miss += bone.weight * dot(way, way)
            worst = max(worst, dot(way, way))
        if bone.headed:
            off_course = wrapped(bone.course - bone.heading)
            heading_miss += off_course**2
            heading_error = max(heading_error, abs(off_course))
    task.miss, task.worst, task.depth, task.rest_error = miss, worst, depth, rest_error
    task.heading_error, task.heading_miss = heading_error, heading_miss
    return miss + task.steering * heading_miss + task.firmness * pressed + task.ease * rest_error


@inlined
def is_within(task: Task, share: float) -> bool:
    """Whether the present pose is clear, and within that share of the tolerances."""
    near = task.worst <= (share * task.tolerance) ** 2
    return near and task.heading_error <= share * HEADING_TOLERANCE and task.depth == 0
