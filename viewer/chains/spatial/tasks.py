"""What a solve is after: for a link, a point to reach or a full pose.

A task is three rows of the least-squares system for its position, and for a pose three more for its
rotation. Rows have no unit: lengths are shares of the limb's length, so a solve goes the same way
for a finger as for a crane.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inner_inlined
from viewer.chains.spatial.kinematics import Frame, Tree, Vector, composed, cross, dot, mix
from viewer.chains.spatial.limits import VARIABLE

TURN_COST = 0.2  # limb lengths of distance that count as much as a radian of rotation
_RESTARTS = 400  # for each task of a limb

TASK = np.dtype(
    [
        ("node", "i8"),
        ("origin", "f8", 12),  # of the link, on that node
        ("is_pose", "?"),
        ("number", "i8"),  # its place among all of the call's targets
        ("first", "i8"),  # where its target begins, in a row of the call's numbers
        ("length", "f8"),  # of the longest limb that is solved with it, in metres
        ("anchor", "f8", 3),  # the link is never farther than `reach` from here
        ("reach", "f8"),
        ("restarts", "i8"),  # the most that its limb is given
        ("priority", "f8"),  # the caller's weight, as a share of the largest
        ("weight", "f8"),  # the factor on its rows in this descent
        ("goal", "f8", 12),
        # How the present pose stands, in the root's frame.
        ("position", "f8", 3),
        ("miss", "f8", 3),  # metres from the link to its target
        ("twist", "f8", 3),  # the rotation that is left to make: its axis times its angle
        ("distance", "f8"),  # the squares of those two
        ("angle", "f8"),
    ],
    align=True,
)
Task = Any  # one TASK record


class Limb(NamedTuple):
    """Tasks that share joints, with only the nodes and the variables that move them."""

    nodes: Array
    variables: Array
    tasks: Array
    idle: Array  # the joints that move no task at all, which the first limb looks after


def split_into_limbs(
    tree: Tree, limits: Array, links: Sequence[str], are_poses: Sequence[bool]
) -> list[Limb]:
    """Tasks that share no joint are solved apart, so that one's restart undoes no other."""
    groups: list[tuple[set[int], list[int]]] = []
    for number, link in enumerate(links):
        columns, members = tree.variables_of(link), [number]
        for other in [group for group in groups if group[0] & columns]:
            groups.remove(other)
            columns, members = columns | other[0], members + other[1]
        groups.append((columns, sorted(members)))

    firsts = np.cumsum([0, *(16 if is_pose else 3 for is_pose in are_poses)])
    limbs: list[Limb] = []
    unused = sorted(set(range(len(limits))).difference(*(columns for columns, _ in groups)))
    idle = np.column_stack([unused, limits[unused]])
    for columns, members in groups:
        nodes, mounts = tree.pruned([links[number] for number in members])
        tasks = np.zeros(len(members), TASK)
        tasks["node"], tasks["origin"], tasks["priority"] = mounts["node"], mounts["origin"], 1
        tasks["number"], tasks["first"] = members, firsts[members]
        tasks["restarts"] = _RESTARTS * len(members) if columns else 0
        tasks["is_pose"] = np.take(are_poses, members)
        length = tasks["length"] = max(_measure(task, nodes, limits) for task in tasks)
        variables = _variables(tree, limits, sorted(columns), length)
        nodes["variable"] = np.searchsorted(variables["column"], nodes["variable"])
        paths = [tree.variables_of(links[number]) for number in members]
        for each in variables:
            owners = [task for task, path in enumerate(paths) if each["column"] in path]
            each["owner"] = -1 if owners[1:] else owners[0]
        limbs.append(Limb(nodes, variables, tasks, idle[:0] if limbs else idle))
    return limbs


def _measure(task: Task, nodes: Array, limits: Array) -> float:
    """Fill in a task's anchor and reach. Returns a length that is fit to measure errors by."""
    offset, node = task["origin"][9:], nodes[task["node"]]
    index, bones, travel, anchor = task["node"], 0.0, 0.0, offset
    while index:
        bones += np.linalg.norm(offset)
        if node["slides"] and node["multiplier"]:
            travel += np.abs(limits[node["variable"]] * node["multiplier"]).max()
        travel += abs(node["offset"]) if node["slides"] else 0
        anchor = offset = node["origin"][9:]
        index, node = node["parent"], nodes[node["parent"]]
    task["anchor"], task["reach"] = anchor, bones + travel
    return max(bones + min(travel, max(bones, 1)), 0.01)


def _variables(tree: Tree, limits: Array, columns: list[int], length: float) -> Array:
    variables, moving = np.zeros(len(columns), VARIABLE), tree.nodes[1:]
    variables["column"] = columns
    variables["least"], variables["most"] = limits[columns].T
    for each in variables:
        driven = moving[moving["variable"] == each["column"]]
        each["unit"] = length if driven["slides"].all() else 1
        each["is_periodic"] = not (driven["slides"] | (driven["multiplier"] % 1 != 0)).any()
    return variables


@inner_inlined
def _axes_of(goal: Frame) -> tuple[Vector, Vector, Vector]:
    return (goal[0], goal[1], goal[2]), (goal[3], goal[4], goal[5]), (goal[6], goal[7], goal[8])


@inner_inlined
def read_target(task: Task, numbers: Array) -> bool:
    """Take a goal from a row of the call's numbers. False unless it is finite, and rigid."""
    goal, first = task.goal, task.first
    for down in range(3):
        goal[9 + down] = numbers[first + (4 * down + 3 if task.is_pose else down)]
        for across in range(3 if task.is_pose else 0):
            goal[3 * across + down] = numbers[first + 4 * down + across]
    flaw = 0.0
    if task.is_pose:
        x, y, z = _axes_of(goal)
        skew = mix(1.0, cross(x, y), -1.0, z)
        flaw = dot(skew, skew) + (dot(x, x) - 1) ** 2 + (dot(y, y) - 1) ** 2 + dot(x, y) ** 2
        for across in range(4):
            flaw += (numbers[first + 12 + across] - (across == 3)) ** 2
    return flaw < 1e-5 and abs(goal[9]) + abs(goal[10]) + abs(goal[11]) < 1e9


@inner_inlined
def measure_error(task: Task, nodes: Array) -> float:
    """Note how a task stands, on nodes that have been placed. Returns its rows' sum of squares."""
    x, y, z, position = composed(nodes[task.node].frame, task.origin)
    goal, twist = task.goal, (0.0, 0.0, 0.0)
    miss = goal[9] - position[0], goal[10] - position[1], goal[11] - position[2]
    if task.is_pose:
        u, v, w = _axes_of(goal)
        sine = mix(0.5, mix(1.0, cross(x, u), 1.0, cross(y, v)), 0.5, cross(z, w))
        twist = _logarithm(sine, (dot(x, u) + dot(y, v) + dot(z, w) - 1) / 2, x, u, y, v)
    task.position[0], task.position[1], task.position[2] = position
    task.miss[0], task.miss[1], task.miss[2] = miss
    task.twist[0], task.twist[1], task.twist[2] = twist
    task.distance, task.angle = dot(miss, miss), dot(twist, twist)
    return task.weight**2 * (task.distance / task.length**2 + TURN_COST**2 * task.angle)


@inner_inlined
def _logarithm(sine: Vector, cosine: float, x: Vector, u: Vector, y: Vector, v: Vector) -> Vector:
    """The axis times the angle of the rotation that takes the axes x and y to u and v."""
    size = math.sqrt(dot(sine, sine))
    if size < 1e-7 and cosine < 0:
        # A half turn has no sine. Its axis lies between any direction and where that goes.
        axis = mix(1.0, x, 1.0, u)
        if dot(axis, axis) < 0.5:
            axis = mix(1.0, y, 1.0, v)
        if dot(axis, axis) < 0.5:
            axis = mix(1.0, cross(x, y), 1.0, cross(u, v))
        return mix(math.pi / math.sqrt(dot(axis, axis)), axis, 0.0, axis)
    return mix(math.atan2(size, cosine) / size if size > 1e-7 else 1.0, sine, 0.0, sine)


@inner_inlined
def write_rows(
    tasks: Array, nodes: Array, variables: Array, jacobian: Array, residual: Array
) -> None:
    """Fill in the residual, and the Jacobian as (variables, rows), for tasks that are measured."""
    for index in range(len(jacobian)):
        for row in range(len(residual)):
            jacobian[index, row] = 0
    first = 0
    for number in range(len(tasks)):
        task = tasks[number]
        linear, angular = task.weight / task.length, task.weight * TURN_COST
        own, is_pose = residual[first:], task.is_pose
        for row in range(3):
            own[row] = linear * task.miss[row]
            if is_pose:
                own[3 + row] = angular * task.twist[row]
        index, tip = task.node, task.position
        while index:
            node = nodes[index]
            frame, index, slides = node.frame, node.parent, node.slides
            own = jacobian[node.variable, first:]
            rate = node.multiplier * variables[node.variable].unit
            axis = rate * frame[6], rate * frame[7], rate * frame[8]
            lever = tip[0] - frame[9], tip[1] - frame[10], tip[2] - frame[11]
            velocity = axis if slides else cross(axis, lever)
            for row in range(3):
                own[row] += linear * velocity[row]
                if is_pose and not slides:
                    own[3 + row] += angular * axis[row]
        first += 6 if is_pose else 3
