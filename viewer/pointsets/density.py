"""How crowded each point's neighbourhood is, estimated by counting in nested grids."""

import numpy as np

from viewer.base.arrays import Array
from viewer.pointsets import progress

_ENOUGH = 24  # points in a cell, below which a finer grid would show only noise
_DEEPEST = 16  # halvings of the bounds
_SHIFTS = ((0.0, 0.0, 0.0), (0.37, 0.19, 0.43), (0.13, 0.41, 0.29))  # of the bounds' side


def number_density(positions: Array) -> Array:
    """Points in a unit of volume. The geometric mean over shifted octrees hides their cells."""
    is_finite = np.isfinite(positions).all(axis=1)
    densities = np.full(len(positions), np.nan, "f4")
    places = positions[is_finite].astype(float, copy=False)
    if len(places):
        places -= places.min(axis=0)
        side = float(places.max()) or 1.0
        places /= side
        logarithms = np.zeros(len(places), "f4")
        for done, shift in enumerate(_SHIFTS):
            progress.report(done / len(_SHIFTS))
            logarithms += _octree_logarithms(places, shift) / len(_SHIFTS)
        # A volume in a snapshot's units can be past the range of float32.
        densities = densities.astype(float if abs(np.log10(side)) > 6 else "f4")
        densities[is_finite] = np.exp(logarithms, dtype=float) / side**3
    return densities


def _octree_logarithms(places: Array, shift: tuple[float, ...]) -> Array:
    """The logarithm of the density in each point's leaf, for points in the unit cube."""
    codes = np.zeros(len(places), "i8")  # Morton's: the three axes' bits in turn
    for axis in range(3):
        cells = ((places[:, axis] + shift[axis]) % 1 * 2**_DEEPEST).astype("i8")
        codes |= _spread_bits()[cells] << axis
    codes = codes[order := np.argsort(codes)]
    sorted_result = np.full(len(codes), np.log(len(codes)), "f4")
    active = np.arange(len(codes))
    for depth in range(1, _DEEPEST + 1):
        cells = codes[active] >> 3 * (_DEEPEST - depth)
        counts = np.diff(np.flatnonzero(np.diff(cells, prepend=-1, append=-1)))
        sorted_result[active] = np.repeat(np.log(counts * 8.0**depth, dtype="f4"), counts)
        active = active[np.repeat(counts > 2 * _ENOUGH, counts)]
        if not len(active):
            break
    result = np.empty_like(sorted_result)
    result[order] = sorted_result
    return result


def _spread_bits() -> Array:
    """Each number that a cell may have, with two zeros put after every bit."""
    numbers = np.arange(2**_DEEPEST + 1) % 2**_DEEPEST
    return np.sum([(numbers >> bit & 1) << 3 * bit for bit in range(_DEEPEST)], axis=0)
