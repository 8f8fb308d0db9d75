"""The `auto` method: descend from the given pose, and only if that fails, from others."""

import math

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.geometry import angle_between, dot, norm, wrapped
from viewer.chains.planar.segments import place, tip_of
from viewer.chains.planar.solvers.dls import descend

_NUDGES = 6  # starts near the best pose so far, which leave a straight or folded chain's saddle
_SHAPES = 64  # starts from anywhere, which find the other ways round a limit
_DESCENT_ITERATIONS = 100  # iterations for one start
_LEAD_ITERATIONS = 500  # iterations for the start that leads, which must come to rest
_RESTART_MARGIN = 1e-6  # reaches by which another start must win
_RETREATS = 10  # tries at bringing a pose from another start back toward the given one


@kernel
def search(chain: Array, target: complex, tolerance: float, budget: int) -> tuple[float, int]:
    """Reach the target, or come as near as the chain can. Returns the error and the iterations."""
    best, iterations = descend(chain, target, tolerance, min(budget, _LEAD_ITERATIONS), True)
    if best <= tolerance:
        return best, iterations
    _keep_as_best(chain)
    floor = _least_error(chain, target)
    # The starts are nudges, then shapes, then nudges again if a shape has given a better pose.
    attempt, attempts = 0, _NUDGES + _SHAPES
    while attempt < attempts and iterations < budget:
        if tolerance < floor and best <= floor + _RESTART_MARGIN:
            break
        number = attempt % (_NUDGES + _SHAPES)
        attempt += 1
        if number < _NUDGES:
            _nudge(chain, best, number)
        else:
            _shape(chain, target, number - _NUDGES)
        place(chain, target)
        error, used = descend(
            chain, target, tolerance, min(budget - iterations, _DESCENT_ITERATIONS), True
        )
        iterations += used
        if error <= tolerance:
            _keep_as_best(chain)
            iterations += _retreat(chain, target, tolerance, budget - iterations)
            break
        if error < best - _RESTART_MARGIN:
            best, used = descend(
                chain, target, tolerance, min(budget - iterations, _LEAD_ITERATIONS), True
            )
            iterations += used
            _keep_as_best(chain)
            if best <= tolerance:
                break
            floor = max(floor, _least_error(chain, target))
            attempts = 2 * _NUDGES + _SHAPES
    for index in range(len(chain)):
        chain[index].angle = chain[index].best
    return place(chain, target), iterations


@inlined
def _keep_as_best(chain: Array) -> None:
    for index in range(len(chain)):
        chain[index].best = chain[index].angle


@kernel
def _least_error(chain: Array, target: complex) -> float:
    """A distance that no pose can beat. When the present one matches it, the search is over.

    It is the larger of two bounds: the ring that the tip could reach without limits, and how far
    the tip could get along its present line to the target if each segment took its best heading.
    """
    miss = target - tip_of(chain)
    bearing = angle_between(1 + 0j, miss)
    longest = advance = middle = spread = 0.0
    for index in range(len(chain)):
        link = chain[index]
        longest = max(longest, link.length)
        middle += link.middle
        spread += link.high - link.middle
        advance += link.length * math.cos(max(abs(wrapped(bearing - middle)) - spread, 0.0))
    distance = norm(target)
    return max(
        max(distance - 1, 2 * longest - 1 - distance), dot(miss, target) / norm(miss) - advance
    )


@kernel
def _nudge(chain: Array, error: float, number: int) -> None:
    """Bow the best pose to one side or the other, more for a later `number`.

    A bow of b radians shortens a straight chain by about b² ÷ 24, which sizes the first.
    """
    bow = math.sqrt(min(error, 1.0)) * (2.0, 5.0, 12.0)[number // 2] * (1 - 2 * (number % 2))
    bend = bow / len(chain)
    for index in range(len(chain)):
        link = chain[index]
        turn = bend if index else (bend - bow) / 2
        link.angle = min(max(link.best + turn, link.low), link.high)


@kernel
def _shape(chain: Array, target: complex, number: int) -> None:
    """Take one of a fixed list of poses, each followed by its mirror image.

    The edge of a limited chain's range is made of runs of joints at one limit or the other. So the
    list starts with C and S curves, and goes on to ever shorter runs.
    """
    count, pattern = len(chain), number // 2
    side = 1.0 - 2 * (number % 2)
    depth = (0.5, 1.0, 1.0, 0.8)[pattern % 4]
    switch = (pattern * 0.618034) % 1 * count if pattern > 1 else count
    for index in range(count):
        link = chain[index]
        if pattern < 12:
            share = depth if index + 0.5 < switch else -depth
        else:
            run = index * min(count, pattern // 2) // count
            share = min(max(2 * math.sin(float((run + 1) * (run + pattern) * pattern)), -1.0), 1.0)
        swing = link.high - link.middle
        if swing == math.inf or pattern % 4 == 0:  # a long chain at its limits is a tight coil
            swing = min(swing, 2.5, 8 / count)
        link.angle = min(max(link.middle + side * share * swing, link.low), link.high)
    if chain[0].high == math.inf:
        place(chain, target)
        chain[0].angle += angle_between(tip_of(chain), target)


@kernel
def _retreat(chain: Array, target: complex, tolerance: float, budget: int) -> int:
    """Slide the best pose toward the given one, with the tip on the target. Returns iterations."""
    share, iterations = 0.5, 0
    distance = _distance_from_given(chain)
    for _ in range(_RETREATS):
        for index in range(len(chain)):
            link = chain[index]
            way = link.given - link.best
            link.angle = link.best + share * (way if link.high < math.inf else wrapped(way))
        place(chain, target)
        error, used = descend(chain, target, tolerance, min(budget - iterations, 12), False)
        iterations += used
        nearer = _distance_from_given(chain)
        if error <= tolerance and nearer < distance:
            _keep_as_best(chain)
            if nearer > 0.98 * distance:
                break
            distance = nearer
        else:
            share /= 2
    return iterations


@inlined
def _distance_from_given(chain: Array) -> float:
    total = 0.0
    for index in range(len(chain)):
        total += wrapped(chain[index].angle - chain[index].given) ** 2
    return total
