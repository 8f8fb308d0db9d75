"""The cheapest way between two poses of a car, with no obstacles, in three moves.

As in the paths of Dubins and of Reeds and Shepp, the first and last moves are arcs, and the middle
one is a straight or an arc the other way. Here a change of direction has a price, so each arc may
go either way round its circle, and the cheapest path is often not the shortest.
"""

import math

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.vehicles.model.kinematics import HEADING

_NOTHING = 1e-9  # radii: a move that is shorter than this is left out


@kernel
def reeds_shepp(
    start: Array,
    end: Array,
    curvature: float,
    gears: tuple[float, float],
    prices: tuple[float, float],
    moves: Array,
) -> float:
    """Fill the (3, 2) curvatures and distances of `moves`, and return their cost in metres.

    `gears` are the signs of the moves before and after, or 0. `prices` are those of a change of
    direction and of a metre in reverse.
    """
    reversal, backing = prices[0] * curvature, prices[1]
    east, north = (end[0] - start[0]) * curvature, (end[1] - start[1]) * curvature
    cosine, sine = math.cos(start[HEADING]), math.sin(start[HEADING])
    x, y = east * cosine + north * sine, north * cosine - east * sine
    turn = end[HEADING] - start[HEADING]
    cosine, sine = math.cos(turn), math.sin(turn)
    best = math.inf
    for pair in range(4):
        first, last = 1.0 - 2 * (pair & 1), 1.0 - (pair & 2)  # 1 for a circle to the left
        across, up = x - last * sine, y + last * cosine - first  # from one centre to the other
        apart, bearing = math.sqrt(across * across + up * up), math.atan2(up, across)
        for shape in range(4):
            way = 1.0 - 2 * (shape & 1)
            if shape < 2:  # a tangent, driven forward or back
                offset = first - last
                if apart < abs(offset) - _NOTHING:
                    continue
                bend, middle = 0.0, way * math.sqrt(max(apart * apart - offset * offset, 0.0))
                leaves = joins = bearing + math.atan2(offset, middle)
            elif first == last and apart < 4:  # a third circle, on one side or the other
                spread = way * math.acos(apart / 4)
                leaves = bearing + spread + first * math.pi / 2
                joins = bearing - spread - first * math.pi / 2
                bend, middle = -first, _wrapped(first * (leaves - joins))
            else:
                continue
            lengths = _wrapped(first * leaves), middle, _wrapped(last * (turn - joins))
            if abs(lengths[0]) + abs(middle) + abs(lengths[2]) >= best:
                continue
            for long_way in range(-1, 3):  # which arc, if any, goes round the rest of its circle
                if long_way == 1 and not bend:
                    continue
                cost, gear = 0.0, gears[0]
                for index in range(3):
                    length = _the_long_way(lengths[index]) if index == long_way else lengths[index]
                    if abs(length) > _NOTHING:
                        cost += max(length, -backing * length) + reversal * (length * gear < 0)
                        gear = length
                cost += reversal * (gear * gears[1] < 0)
                if cost < best:
                    best = cost
                    for index, side in enumerate((first, bend, last)):
                        length = lengths[index]
                        length = _the_long_way(length) if index == long_way else length
                        moves[index, 0] = side * curvature
                        moves[index, 1] = length / curvature * (abs(length) > _NOTHING)
    return best / curvature


@kernel
def _wrapped(angle: float) -> float:
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@kernel
def _the_long_way(angle: float) -> float:
    return angle - math.copysign(math.tau, angle)
