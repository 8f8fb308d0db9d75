"""A short cut for a chain that has a target and a heading, and no other option.

The heading fixes the last segment, so the task is to place the wrist and to make the angles add up.
That is damped least squares with three rows. Whatever this does not reach is left untouched, for
the solver in `articulated`, which can also find the nearest miss.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.geometry import chance, cross, dot, norm, rotor, scaled, wrapped
from viewer.chains.planar.segments import (
    FARTHEST,
    HEADING_TOLERANCE,
    LINK,
    REFUSED,
    USUAL_TOLERANCE,
    check_limits,
    grain_at,
    localise,
    measure,
    place,
    point,
    read_angles,
    set_limits,
    store,
)

_STARTS = 12
_AIM = 0.25  # of the tolerances
_STEERING = 0.03  # the weight of a squared radian of heading, against a squared reach
_DAMPING = 0.012  # times the segments and the energy
_SLOW = 0.8  # a step that leaves more of the energy than this is the last
_HOMING = 3.0  # steps that also lead back toward the given pose, after a restart has reached


@kernel
def solve_heading(
    joints: Array, limits: Array, target: complex, heading: float, tolerance: float
) -> tuple[int, float, int]:
    """Move (n + 1, 2) joints. Returns a verdict (REFUSED for a miss), error and iterations."""
    chain, verdict = np.empty(len(joints) - 1, LINK), check_limits(limits)
    reach, base = measure(chain, joints), point(joints, 0)
    if verdict == REFUSED or not (reach and math.isfinite(target.real + target.imag)):
        return REFUSED, 0.0, 0
    set_limits(chain, limits, 0, False)
    allowed = reach / 1000 if tolerance == USUAL_TOLERANCE else tolerance
    grain, goal = grain_at(base, reach), localise(target, base, reach, FARTHEST)
    clamped, hand = read_angles(chain, grain), chain[len(chain) - 1].length
    wrist, near = goal - scaled(rotor(wrapped(heading)), hand), allowed / reach - grain

    iterations = 0
    for start in range(_STARTS if norm(wrist) + hand < 1 + near else 0):
        for index in range(len(chain) if start else 0):
            link, share = chain[index], chance(start, index)
            swing = 2.6 if link.high == math.inf else link.high - link.middle
            link.angle = link.middle + swing * (2 * share - 1)
        reached, steps = _descend(chain, goal, wrist, heading, near, 0.0)
        iterations += steps
        if reached and start:
            for index in range(len(chain)):
                chain[index].best = chain[index].angle
            is_home, steps = _descend(chain, goal, wrist, heading, near, _HOMING)
            iterations += steps
            for index in range(0 if is_home else len(chain)):
                chain[index].angle = chain[index].best
            place(chain, goal)
        if reached:
            if iterations or start or clamped:
                store(chain, joints, reach)
            return verdict, norm(target - point(joints, len(chain))), iterations
    return REFUSED, 0.0, 0


@kernel
def solve_headings(
    poses: Array, limits: Array, targets: Array, headings: Array, tolerance: float, reports: Array
) -> int:
    """The same for a run of chains, each with its own row. Returns the highest verdict."""
    worst = REFUSED
    for row in range(len(poses)):
        own, target = limits[row % len(limits)], point(targets, row)
        verdict, error, iterations = solve_heading(
            poses[row], own, target, headings[row], tolerance
        )
        reports[row, 0], reports[row, 1], reports[row, 2] = error, verdict != REFUSED, iterations
        worst = max(worst, verdict)
    return worst


@kernel
def _descend(
    chain: Array, goal: complex, wrist: complex, heading: float, near: float, homing: float
) -> tuple[bool, int]:
    """Step until it arrives or slows down. Returns whether it has reached, and the steps taken."""
    before, steps = math.inf, 0
    while True:
        error, heading_error = place(chain, goal), heading
        for index in range(len(chain)):
            heading_error -= chain[index].angle
        heading_error, miss = wrapped(heading_error), wrist - chain[len(chain) - 1].start
        energy = dot(miss, miss) + _STEERING * heading_error * heading_error
        share = _AIM if steps else 1.0
        if steps >= homing:
            if error <= share * near and abs(heading_error) <= share * HEADING_TOLERANCE:
                return True, steps
            if not energy < _SLOW * before:
                return error <= near and abs(heading_error) <= HEADING_TOLERANCE, steps
            before = energy
        damping = _DAMPING * len(chain) * energy + 1e-9
        _step(chain, miss, heading_error, damping, 0.4 if steps < homing else 0.0)
        steps += 1


@kernel
def _step(chain: Array, miss: complex, heading_error: float, damping: float, homing: float) -> None:
    """Take the least step that mends both misses, on top of that share of the way home.

    A joint that meets a limit stays there, and the others take on its share.
    """
    wrist = chain[len(chain) - 1].start
    for index in range(len(chain)):
        link = chain[index]
        way = link.given - link.angle
        link.vector, link.held = (wrist - link.start) * 1j, False
        link.step = homing * (wrapped(way) if link.high == math.inf else way)
        miss, heading_error = miss - scaled(link.vector, link.step), heading_error - link.step
        link.angle += link.step
    for _ in range(3):
        # The heading's row is eliminated, which leaves 2×2 about the mean of the free levers.
        xx, xy, yy, total, count = damping, 0.0, damping, 0j, damping / _STEERING
        for index in range(len(chain)):
            if not chain[index].held:
                lever = chain[index].vector
                xx, yy = xx + lever.real * lever.real, yy + lever.imag * lever.imag
                xy, total, count = xy + lever.real * lever.imag, total + lever, count + 1
        mean = scaled(total, 1 / count)
        first = complex(xx, xy) - scaled(mean, total.real)
        second = complex(xy, yy) - scaled(mean, total.imag)
        rest = miss - scaled(mean, heading_error)
        force = scaled(complex(cross(rest, second), cross(first, rest)), 1 / cross(first, second))
        twist, blocked = heading_error / count - dot(mean, force), False
        for index in range(len(chain)):
            link = chain[index]
            if not link.held:
                wanted = dot(link.vector, force) + twist
                link.step = min(max(wanted, link.low - link.angle), link.high - link.angle)
                if link.step != wanted:
                    link.held = blocked = True
                    miss -= scaled(link.vector, link.step)
                    heading_error -= link.step
        if not blocked:
            break
    for index in range(len(chain)):
        link = chain[index]
        link.angle = min(max(link.angle + link.step, link.low), link.high)
