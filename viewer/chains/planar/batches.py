"""The kernels that Python calls. Each works in place on a run of chains, one or many alike."""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.geometry import norm
from viewer.chains.planar.segments import (
    EPSILON,
    FARTHEST,
    LINK,
    REFUSED,
    USUAL_TOLERANCE,
    grain_at,
    leans_clockwise,
    localise,
    measure,
    mirror,
    place,
    point,
    read_angles,
    set_limits,
    span_of,
    store,
    survey_limits,
    tip_of,
)
from viewer.chains.planar.solvers.ccd import ccd_pass
from viewer.chains.planar.solvers.classic import classic_pass, drag
from viewer.chains.planar.solvers.descent import descend
from viewer.chains.planar.solvers.fabrik import fabrik_pass
from viewer.chains.planar.solvers.search import search

METHODS = ("auto", "dls", "classic", "fabrik", "ccd")
_AUTO, _DLS, _CLASSIC, _FABRIK, _CCD = range(len(METHODS))

COARSEST = 1e-4  # of its length, the most that rounding may cost a segment that is dragged away

_AT_REST = 1e-10  # reaches an iteration. A pose that gains less is handed back untouched.


@kernel
def solve_chains(
    poses: Array,
    targets: Array,
    limits: Array,
    method: int,
    tolerance: float,
    budget: int,
    reports: Array,
) -> int:
    """Fill each row of `reports` with error, reached and iterations. Returns a verdict.

    `limits` has a row for each segment of one chain, or of every chain in turn.
    """
    chain = np.empty(poses.shape[1] - 1, LINK)
    verdict = survey_limits(limits)
    for row in range(len(poses) if verdict != REFUSED else 0):
        if row == 0 or len(limits) > len(chain):
            set_limits(chain, limits, row * len(chain), method >= _CLASSIC)
        joints, target = poses[row], point(targets, row if len(targets) > 1 else 0)
        reach = measure(chain, joints)
        if not (reach and math.isfinite(target.real) and math.isfinite(target.imag)):
            return REFUSED
        allowed = reach / 1000 if tolerance == USUAL_TOLERANCE else tolerance
        base = point(joints, 0)
        grain = grain_at(base, reach)
        # Aim inside the tolerance by what storing the pose may round away.
        aim = max(allowed / reach - grain, 2 * EPSILON)
        goal = localise(target, base, reach, FARTHEST)

        mirrored = leans_clockwise(chain, goal)
        if mirrored:
            mirror(chain)
            goal = goal.conjugate()
        clamped = read_angles(chain, grain)
        error = before = place(chain, goal) if clamped else norm(goal - tip_of(chain))
        # A kernel for this choice would be tidier, but each level of calls adds seconds of compile.
        if method == _AUTO:
            error, iterations = search(chain, goal, aim, budget)
        elif method == _DLS:
            error, iterations = descend(chain, goal, aim, budget, False)
        else:
            iterations = 0
            while error > aim and iterations < budget:
                if method == _CLASSIC:
                    classic_pass(chain, goal)
                elif method == _FABRIK:
                    fabrik_pass(chain, goal)
                else:
                    ccd_pass(chain, goal)
                error = norm(goal - tip_of(chain))
                iterations += 1
        if mirrored:
            mirror(chain)

        worthless = before - error < _AT_REST * iterations + 4 * grain
        resting = method <= _DLS and error > aim and worthless
        if clamped or (iterations and not resting):
            store(chain, joints, reach)
        error = norm(target - point(joints, len(chain)))
        reports[row, 0], reports[row, 1], reports[row, 2] = error, error <= allowed, iterations
    return verdict


@kernel
def follow_chains(poses: Array, targets: Array, limits: Array) -> bool:
    """Drag each chain's tip to its target. False on bad input."""
    chain = np.empty(poses.shape[1] - 1, LINK)
    set_limits(chain, limits, 0, len(limits) > 0)
    for row in range(len(poses)):
        joints, target = poses[row], point(targets, row if len(targets) > 1 else 0)
        reach = measure(chain, joints)
        if not (reach and math.isfinite(target.real) and math.isfinite(target.imag)):
            return False
        grain = EPSILON * max(abs(target.real), abs(target.imag))
        for index in range(len(chain)):
            if grain > COARSEST * chain[index].length * reach:
                return False
        drag(chain, localise(target, point(joints, 0), reach, 1e100))
        if target == point(joints, len(chain)) and norm(chain[0].start) < _AT_REST:
            continue  # only rounding would move it
        trail = 0j
        for index in range(len(chain), -1, -1):
            joints[index, 0], joints[index, 1] = target.real - trail.real, target.imag - trail.imag
            if index:
                trail += span_of(chain, index - 1, reach)
    return True
