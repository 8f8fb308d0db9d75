"""Fitting a rig's drive to what is wanted of it, by multiple shooting and Gauss-Newton steps.

A drive is a row of knots, each a configuration and the curvature and distance of the short move
that leaves it. That a move ends at the next knot is a residual like any other, so no error grows
along the drive as it would in reverse. Costs are in metres of driving.
"""

import math
from collections.abc import Callable

import numpy as np

from viewer.base import interrupts
from viewer.base.arrays import Array
from viewer.vehicles.control.least_squares import FIXED, residuals, solve
from viewer.vehicles.control.slopes import ends_of, slopes_of
from viewer.vehicles.model.kinematics import EXACT, HEADING, HITCHES, ROUGH
from viewer.vehicles.model.rig import Rig, hitch_limits_of, links_of, lock_of

CURVATURE, DISTANCE = -2, -1  # places in a knot
# The share of the wheelbase over which the wheel's angle is averaged, as no path is exact.
STEER_BLUR = 0.25

_SLACKEST, _STIFFEST = 1e3, 1e9  # the weight of a move's missing the next knot
_LONGEST_TURN = 0.5  # radians that an angle may change in one step, for its slopes to hold
_JOINED = 2e-4  # rig widths by which a move of the result may miss the next knot
_SETTLED = 0.004  # rig widths: a step that moves no knot further than this is the last
_MOST_STEPS = 60


def fitted(
    rig: Rig, knots: Array, wanted: Callable[[Array], list[Array]], speed: float, free_steps: int
) -> Array | None:
    """The drive near `knots` that costs least, or None if the rig can roll none near them.

    `wanted` gives the residuals at some knots. The first knot stays, and each move keeps its gear.
    After `free_steps` the damping rises, which leaves only the joining up to be done.
    """
    gears, width = np.sign(knots[:-1, DISTANCE]), rig.width
    inertia = np.empty(knots.shape)
    for step in range(_MOST_STEPS):
        interrupts.check()
        stiffness = min(_SLACKEST * 8.0**step, _STIFFEST)
        spans = np.abs(knots[:, DISTANCE]).clip(min=width / 20)
        # A cost on length is a tension, whose stiffness against turning Gauss-Newton leaves out.
        inertia[:, :HEADING] = (1e-4 * spans / width**2)[:, np.newaxis]
        inertia[:, HEADING:CURVATURE] = spans[:, np.newaxis]
        inertia[:, CURVATURE], inertia[:, DISTANCE] = 0.02 * spans / lock_of(rig) ** 2, 1 / spans
        inertia *= 2.0 ** max(step - free_steps, 0)
        inertia[0, :CURVATURE] = FIXED
        table = [_rolling(rig, knots, stiffness), *_limits(rig, knots, gears, stiffness, speed)]
        trial = solve(np.concatenate([*table, *wanted(knots)]), knots.ravel(), inertia.ravel())
        change = trial.reshape(knots.shape) - knots
        turn = np.abs(change[:, HEADING:CURVATURE]).max()
        knots = knots + change * min(1.0, _LONGEST_TURN / (turn + 1e-12))
        is_last = step > free_steps or np.abs(change[:, :HEADING]).max() < _SETTLED * width
        if is_last and _can_roll(rig, knots, gears):
            return knots
    return None


def slew_of(rig: Rig, spans: Array, speed: float) -> Array:
    """The most that the curvature may change between moves of these lengths, at `speed` m/s."""
    metres = np.minimum(spans, STEER_BLUR * rig.wheelbase)
    return 0.9 * rig.steer_rate * metres / (speed * rig.wheelbase)


def filled_in(rig: Rig, knots: Array, spacing: float) -> tuple[Array, Array]:
    """Configurations about `spacing` apart, and the move that leads to each but the first."""
    counts = np.ceil(np.abs(knots[:-1, DISTANCE]) / spacing).astype(int).clip(min=1)
    move = np.repeat(np.arange(len(counts)), counts)
    parts = knots[move]
    parts[:, DISTANCE] *= 1 - (counts.cumsum()[move] - 1 - np.arange(len(move))) / counts[move]
    return np.concatenate([knots[:1, :CURVATURE], ends_of(parts, links_of(rig), EXACT)]), move


def frames_of(links: Array, knots: Array) -> tuple[Array, Array, Array]:
    """Each unit's heading, the point that it turns about, and its axle, as complex numbers."""
    headings = np.subtract.accumulate(knots[:, HEADING:CURVATURE], axis=1)
    facings, pivots = np.exp(1j * headings), np.empty(headings.shape, complex)
    axles = pivots.copy()
    axles[:, 0] = pivots[:, 0] = knots[:, 0] + 1j * knots[:, 1]
    for ahead, (hitch, length) in enumerate(links):
        pivots[:, ahead + 1] = axles[:, ahead] - hitch * facings[:, ahead]
        axles[:, ahead + 1] = pivots[:, ahead + 1] - length * facings[:, ahead + 1]
    return headings, pivots, axles


def jacobians_of(points: Array, directions: Array, units: Array, pivots: Array) -> Array:
    """How far points of some units move in some directions, for a change in each place of a knot.

    The heading turns the whole rig, and a hitch angle turns all behind that hitch the other way.
    """
    joints, directions = np.arange(pivots.shape[-1]), directions[..., np.newaxis]
    torques = ((points[..., np.newaxis] - pivots).conj() * directions).imag
    slopes = np.zeros((*torques.shape[:-1], len(joints) + 4))
    slopes[..., :1], slopes[..., 1:HEADING] = directions.real, directions.imag
    slopes[..., HEADING:CURVATURE] = (
        torques * np.where(joints, -1, 1) * (joints <= units[..., np.newaxis])
    )
    return slopes


def _rolling(rig: Rig, knots: Array, stiffness: float) -> Array:
    moves, size, links = knots[:-1], knots.shape[1], links_of(rig)
    slopes = np.zeros((len(moves), size - 2, 2 * size))
    slopes[..., :size] = slopes_of(moves, links)
    slopes[..., size:] = -np.eye(size - 2, size)
    ends = ends_of(moves, links, EXACT if stiffness == _STIFFEST else ROUGH)
    aims = np.einsum("kij,kj->ki", slopes[..., :size], moves) - ends
    levers = np.where(np.arange(size - 2) < HEADING, 1, 2 * rig.width)
    first = np.repeat(size * np.arange(len(moves)), size - 2).reshape(aims.shape)
    return residuals(first, slopes, aims, aims, stiffness * levers**2 / rig.width)


def _limits(rig: Rig, knots: Array, gears: Array, stiffness: float, speed: float) -> list[Array]:
    size, lock, width = knots.shape[1], lock_of(rig), rig.width
    first, pick = size * np.arange(len(gears)), np.eye(2 * size)
    firm = min(stiffness / 30, 1e6) * width
    onward = np.outer(gears, pick[size + DISTANCE]) / width
    table = [
        residuals(first, pick[size + CURVATURE] / lock, -0.995, 0.995, firm),
        residuals(first, onward, 0.01, math.inf, firm),
    ]
    for hitch, limit in enumerate(0.98 * hitch_limits_of(rig)):
        table.append(residuals(first, pick[size + HITCHES + hitch], -limit, limit, firm))
    if speed:
        goes_on = np.flatnonzero(gears[1:] == gears[:-1])
        most = slew_of(rig, np.abs(knots[goes_on, DISTANCE]), speed) / lock
        turning = (pick[CURVATURE] - pick[size + CURVATURE]) / lock
        table.append(residuals(first[goes_on], turning, -most, most, firm))
    return table


def _can_roll(rig: Rig, knots: Array, gears: Array) -> bool:
    misses = ends_of(knots[:-1], links_of(rig), EXACT) - knots[1:, :CURVATURE]
    misses[:, :HEADING] /= rig.width
    misses[:, HEADING:] *= 4
    return bool(
        np.abs(misses).max() < _JOINED
        and np.abs(knots[:-1, CURVATURE]).max() <= lock_of(rig)
        and (np.abs(knots[:, HITCHES:CURVATURE]) <= hitch_limits_of(rig)).all()
        and (gears * knots[:-1, DISTANCE] > 0).all()
    )
