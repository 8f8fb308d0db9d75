"""How near a moving rig comes to the obstacles: the planner's quick test.

Points are complex numbers. The obstacles' outlines are cut into short edges, which are the leaves
of a binary tree of bounding circles. Between two poses, the least gap of a part and an outline is
either that of an edge at one of the poses, or that of a corner of the outline as it passes the
part. Seen from the part, that corner draws one more edge, so a single test covers the whole
movement, and a thin post cannot slip between two poses.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.vehicles.model.kinematics import HEADING, HITCHES

WALL, KERB = 1, 2  # bits: what an edge is, and what a part must avoid
SECTORS = 8  # of a part, each with its nearest contact: at every corner, the side and the end

# Circle 1 holds all the edges, and circle i holds circles 2i and 2i + 1. A leaf has one edge.
CIRCLE = np.dtype([("centre", "c16"), ("radius", "f8"), ("kinds", "i8"), ("half_edge", "c16")])
PART = np.dtype(
    [("unit", "i8"), ("avoids", "i8"), ("corners", "c16", 5), ("normals", "c16", 4)]
)  # in its unit's frame, with the first corner repeated
CONTACT = np.dtype(
    [("gap", "f8"), ("moment", "f8"), ("point", "c16"), ("normal", "c16")]
)  # the share of the movement made, the place on the obstacle, and the way out in the part's frame


def circles_round(edges: Array, kinds: Array) -> Array:
    """The tree over (n, 2) edges. Each level halves its groups across their longer side."""
    count = 1 << max(len(edges) - 1, 0).bit_length()
    circles = np.zeros(2 * count, CIRCLE)
    if not len(edges):
        return circles
    order: Array = np.arange(count) * len(edges) // count  # some twice, to fill the last level
    middles, groups = edges.mean(axis=1), 1
    while groups <= count:
        order = order.reshape(groups, -1)
        ends = edges[order].reshape(groups, -1)
        low, high = (pick(ends.real, 1) + 1j * pick(ends.imag, 1) for pick in (np.min, np.max))
        level = circles[groups : 2 * groups]
        level["centre"] = (low + high) / 2
        level["radius"] = np.abs(ends - level["centre"][:, np.newaxis]).max(axis=1)
        level["kinds"] = np.bitwise_or.reduce(kinds[order], axis=1)
        is_wide = ((high - low).real > (high - low).imag)[:, np.newaxis]
        places = np.where(is_wide, middles[order].real, middles[order].imag)
        order = np.take_along_axis(order, places.argsort(axis=1, kind="stable"), axis=1)
        groups *= 2
    leaves, order = circles[count:], order.ravel()
    leaves["half_edge"] = edges[order, 1] - leaves["centre"]
    leaves["kinds"][1:][order[1:] == order[:-1]] = 0
    return circles


def parts_from(units: Array, corners: Array, avoids: Array) -> Array:
    """PART records, for (parts, 4, 2) corners in the order that an Outline has them."""
    parts = np.zeros(len(units), PART)
    parts["unit"], parts["avoids"] = units, avoids
    parts["corners"] = (corners @ (1, 1j))[:, [0, 1, 2, 3, 0]]
    left = np.exp(1j * np.angle(parts["corners"][:, 0] - parts["corners"][:, 1])) * 1j
    parts["normals"] = np.stack(np.broadcast_arrays(left, -1, left.conj(), 1), axis=1)
    return parts


@kernel
def find_contacts(
    circles: Array,
    parts: Array,
    links: Array,
    before: Array,
    after: Array,
    reach: float,
    too_near: float,
    contacts: Array,
) -> float:
    """The least gap in a short movement between two configurations, or `reach` if that is less.

    An overlap is a negative gap. The parts are in the order of their units. With a finite
    `too_near`, it stops at the first gap under that, and `contacts` is only room to work in.
    Otherwise it fills those (parts, SECTORS).
    """
    axle, last_axle = complex(after[0], after[1]), complex(before[0], before[1])
    heading, last_heading = after[HEADING], before[HEADING]
    facing = complex(math.cos(heading), math.sin(heading))
    last_facing = complex(math.cos(last_heading), math.sin(last_heading))
    unit, least = 0, reach
    for index in range(len(parts)):
        part = parts[index]
        if part["unit"] > unit:
            axle -= links[unit, 0] * facing
            last_axle -= links[unit, 0] * last_facing
            heading -= after[HITCHES + unit]
            last_heading -= before[HITCHES + unit]
            facing = complex(math.cos(heading), math.sin(heading))
            last_facing = complex(math.cos(last_heading), math.sin(last_heading))
            axle -= links[unit, 1] * facing
            last_axle -= links[unit, 1] * last_facing
            unit += 1
        into, last_into = facing.conjugate(), last_facing.conjugate()

        # A box round the part at both poses, and how far its corners' arcs bulge past their chords.
        rear, right, front, left, travel = math.inf, math.inf, -math.inf, -math.inf, 0.0
        for sector in range(SECTORS):
            contacts[index, sector]["gap"] = reach
        for quarter in range(4):
            now = part["corners"][quarter]
            then = (last_axle - axle + now * last_facing) * into
            rear, front = min(rear, now.real, then.real), max(front, now.real, then.real)
            right, left = min(right, now.imag, then.imag), max(left, now.imag, then.imag)
            travel = max(travel, _dot(now - then, now - then))
        bulge = math.sqrt(travel) * abs(heading - last_heading) / 8
        middle = (part["corners"][0].real + part["corners"][1].real) / 2

        node = 1
        while node:
            circle = circles[node]
            centre = (circle["centre"] - axle) * into
            ahead = max(rear - centre.real, centre.real - front, 0.0)
            aside = max(right - centre.imag, centre.imag - left, 0.0)
            span = circle["radius"] + reach + bulge
            if circle["kinds"] & part["avoids"] and ahead * ahead + aside * aside < span * span:
                if 2 * node < len(circles):
                    node *= 2
                    continue
                corner, half = circle["centre"] - circle["half_edge"], circle["half_edge"] * into
                for passing in range(2):
                    start = centre - half
                    end = (corner - last_axle) * last_into if passing else centre + half
                    gap, share, normal = _separation(part, start, end, reach + bulge)
                    at = start + share * (end - start)
                    quarter = 2 * (at.real < middle) + (at.imag < 0)
                    contact = contacts[index, 2 * quarter + (abs(normal.real) > abs(normal.imag))]
                    if gap - bulge < contact["gap"]:
                        contact["gap"], contact["normal"] = gap - bulge, normal
                        contact["moment"] = 1 - share * passing
                        contact["point"] = corner if passing else axle + at * facing
                        least = min(least, gap - bulge)
                if least < too_near:
                    return least
                if too_near > -math.inf:
                    reach = least
            while node & 1:
                node >>= 1
            node += node > 0
    return least


@kernel
def _separation(
    part: Array, start: complex, end: complex, reach: float
) -> tuple[float, float, complex]:
    """The gap of a part and an edge, the share of the edge at which it lies, and the way out.

    The widest separating axis gives the depth of an overlap, and rules out most edges that are
    beyond `reach`. The gap of the rest is from a corner of one to a side of the other.
    """
    corners, along = part["corners"], end - start
    squared = _dot(along, along) + 1e-30
    gap, share, normal = -math.inf, 0.0, 0j
    for side in range(4):
        out = part["normals"][side]
        first, second = _dot(out, start - corners[side]), _dot(out, end - corners[side])
        if min(first, second) > gap:
            gap, share, normal = min(first, second), 1.0 * (second < first), -out
    if gap >= reach:
        return gap, share, normal
    across = complex(-along.imag, along.real) * (1 / math.sqrt(squared))
    if _dot(across, corners[0] + corners[2] - 2 * start) < 0:
        across = -across
    nearest = corners[0]
    for side in range(1, 4):
        if _dot(across, corners[side] - nearest) < 0:
            nearest = corners[side]
    if squared > 1e-18 and _dot(across, nearest - start) > gap:
        gap, normal = _dot(across, nearest - start), across
        share = _share(nearest - start, along)
    if gap <= 0 or gap >= reach:
        return gap, share, normal
    share = _share(nearest - start, along)
    normal = nearest - start - share * along
    least = _dot(normal, normal)
    for tip in range(2):
        for side in range(4):
            offset = (end if tip else start) - corners[side]
            edge = corners[side + 1] - corners[side]
            if _dot(offset, part["normals"][side]) > 0:
                offset = _share(offset, edge) * edge - offset
                if _dot(offset, offset) < least:
                    least, share, normal = _dot(offset, offset), tip, offset
    gap = math.sqrt(least)
    return gap, share, normal * (1 / (gap + 1e-30))


@kernel
def _share(point: complex, edge: complex) -> float:
    """How far along an edge from the origin its nearest place to `point` is."""
    return max(0.0, min(_dot(point, edge) / (_dot(edge, edge) + 1e-30), 1.0))


@kernel
def _dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag
