"""Banded least squares, whose work is linear in the unknowns.

A residual is how far a weighted sum of a few neighbouring unknowns lies outside the range from
`low` to `high`. It costs half its `weight` times its square until it passes its `knee`, and from
there grows only in proportion.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.kernels import kernel

FIXED = 1e30  # the damping of an unknown that may not move

_FIRST, _LOW, _HIGH, _WEIGHT, _KNEE, _SLOPES = range(6)  # the columns of a table of residuals
_PASSES = 12  # of Newton's method, as residuals come into play and drop out


def residuals(
    first: Array,
    slopes: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    weight: ArrayLike,
    knee: ArrayLike = math.inf,
) -> Array:
    """A table with a row for each of `first`, the unknown that the first of its `slopes` is for."""
    table = np.empty((*first.shape, _SLOPES + np.shape(slopes)[-1]))
    for column, values in enumerate((first, low, high, weight, knee)):
        table[..., column] = values
    table[..., _SLOPES:] = slopes
    return table.reshape(-1, table.shape[-1])


def solve(table: Array, unknowns: Array, damping: Array) -> Array:
    """The unknowns that cost least. `damping` is the weight of moving each from where it is."""
    best, least = unknowns, cost_of(table, unknowns)
    trial, band = unknowns, np.empty((len(unknowns), table.shape[1] - _SLOPES))
    cost = least
    for _ in range(_PASSES):
        band[:, 0], band[:, 1:] = damping, 0.0
        step = damping * (unknowns - trial)
        _newton_step(table, trial, band, step)
        trial, before = trial + step, cost
        cost = cost_of(table, trial) + damping @ (trial - unknowns) ** 2 / 2
        if cost < least:
            best, least = trial, cost
        if abs(cost - before) < 3e-4 * least:
            break
    return best


@kernel
def cost_of(table: Array, unknowns: Array) -> float:
    total = 0.0
    for row in range(len(table)):
        miss = _miss(table, row, unknowns)
        if miss:
            bend = math.sqrt(1 + (miss / table[row, _KNEE]) ** 2)
            total += table[row, _WEIGHT] * miss * miss / (1 + bend)
    return total


@kernel
def _miss(table: Array, row: int, unknowns: Array) -> float:
    first, total = int(table[row, _FIRST]), 0.0
    for place in range(table.shape[1] - _SLOPES):
        total += table[row, _SLOPES + place] * unknowns[first + place]
    return total - max(table[row, _LOW], min(total, table[row, _HIGH]))


@kernel
def _newton_step(table: Array, unknowns: Array, band: Array, step: Array) -> None:
    """Add the residuals to the normal equations in `band` and `step`, and solve those into `step`.

    Row i of `band` is row i of the symmetric matrix, from its diagonal on.
    """
    count, width = band.shape
    for row in range(len(table)):
        miss, first = _miss(table, row, unknowns), int(table[row, _FIRST])
        if miss or table[row, _LOW] == table[row, _HIGH]:
            weight = table[row, _WEIGHT] / math.sqrt(1 + (miss / table[row, _KNEE]) ** 2)
            for place in range(width):
                pull = weight * table[row, _SLOPES + place]
                if pull:
                    step[first + place] -= pull * miss
                    for other in range(place, width):
                        band[first + place, other - place] += pull * table[row, _SLOPES + other]
    for row in range(count):  # Gaussian elimination, which needs no pivoting here
        for below in range(1, min(width, count - row)):
            factor = band[row, below] / band[row, 0]
            if factor:
                step[row + below] -= factor * step[row]
                for other in range(below, width):
                    band[row + below, other - below] -= factor * band[row, other]
    for row in range(count - 1, -1, -1):
        for below in range(1, min(width, count - row)):
            step[row] -= band[row, below] * step[row + below]
        step[row] /= band[row, 0]
