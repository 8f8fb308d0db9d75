"""What bounds a solve: each joint's own limits, and how far it may move in one call.

A *variable* is the value of a joint that moves by itself. Every limit narrows its `low` and `high`,
and those are all that a descent looks at.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inner_inlined
from viewer.chains.spatial.urdf import Description

VARIABLE = np.dtype(
    [
        ("column", "i8"),  # its place among all of the robot's values
        ("least", "f8"),  # its own limits
        ("most", "f8"),
        ("unit", "f8"),  # what counts as much as a radian: 1, or a length for one that slides
        ("is_periodic", "?"),  # whether a full turn of it changes nothing
        ("owner", "i8"),  # the one task that it moves, or -1 if it moves several
        # What this call asks.
        ("start", "f8"),
        ("rest", "f8"),
        ("turn", "f8"),
        # The descent.
        ("low", "f8"),
        ("high", "f8"),
        ("value", "f8"),
        ("step", "f8"),  # before a descent, a move to make as far as the tasks allow
        # Values to come back to.
        ("before", "f8"),  # the step on trial
        ("kept", "f8"),  # before a move toward rest
        ("lead", "f8"),  # the most promising restart
        ("best", "f8"),
    ],
    align=True,
)


def joint_limits(description: Description, joints: tuple[str, ...]) -> Array:
    """(n, 2) for `joints`. A mimic's limits narrow its leader's, unless that would lock it."""
    limits = {joint.name: (joint.low, joint.high) for joint in description.joints}
    for joint in description.joints:
        if joint.leader != joint.name and joint.multiplier:
            ends = [(end - joint.offset) / joint.multiplier for end in (joint.low, joint.high)]
            low, high = limits[joint.leader]
            narrowed = max(low, min(ends)), min(high, max(ends))
            if narrowed[1] - narrowed[0] > 1e-6:
                limits[joint.leader] = narrowed
    return np.array([limits[name] for name in joints]).reshape(-1, 2)


@inner_inlined
def place_idle(idle: Array, values: Array, rests: Array, turns: Array) -> None:
    """Joints that move no target keep to their limits, and go toward rest if there is one.

    `idle` has rows of a joint's number and its two limits. NaN is no rest, or no turn limit.
    """
    for row in range(len(idle)):
        column = int(idle[row, 0])
        way = 0.0 if math.isnan(rests[column]) else rests[column] - values[column]
        if abs(way) > turns[column]:
            way = math.copysign(turns[column], way)
        values[column] = min(max(values[column] + way, idle[row, 1]), idle[row, 2])


@inner_inlined
def within_limits(variables: Array) -> None:
    """Anywhere that a joint could get to in time. One that may not turn at all is locked."""
    for index in range(len(variables)):
        each = variables[index]
        each.low, each.high = (each.least, each.most) if each.turn else (each.start, each.start)


@inner_inlined
def within_turn(variables: Array) -> None:
    for index in range(len(variables)):
        each = variables[index]
        each.low = max(each.least, each.start - each.turn)
        each.high = min(each.most, each.start + each.turn)


@inner_inlined
def free_full_turns(variables: Array) -> None:
    """Lift the limits of joints that have every angle within them. `unwind` must follow."""
    for index in range(len(variables)):
        each = variables[index]
        if each.is_periodic and each.turn > 0 and each.most - each.least >= math.tau:
            each.low, each.high = -math.inf, math.inf


@inner_inlined
def unwind(variables: Array) -> None:
    """Add full turns, to bring each joint within its limits, and nearest its rest or its start."""
    for index in range(len(variables)):
        each = variables[index]
        if each.is_periodic and each.most - each.least >= math.tau:
            has_rest = not math.isnan(each.rest) and each.most - each.least < math.inf
            near = min(max(each.rest, each.least), each.most) if has_rest else each.start
            value = each.value - math.tau * np.rint((each.value - near) / math.tau)
            value += math.tau * ((value < each.least) - (value > each.most))
            each.value = min(max(value, each.least), each.most)
