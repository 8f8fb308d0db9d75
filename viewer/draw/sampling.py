"""Stratified sampling: one item at random from each run of equal length.

Every nth item would fall in step with data that has a period, such as two galaxies whose stars
alternate, or atoms in the order O, H, H.
"""

from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array

_MOST_REMEMBERED = 4096  # indices in a sample that is kept for the next frame


def sample(count: int, most: int) -> Array:
    """The sorted, read-only indices of `most` of `count` items, or of all. They never vary."""
    most = min(count, most)
    return (_remembered if most <= _MOST_REMEMBERED else _stratified)(count, most)


def _stratified(count: int, most: int) -> Array:
    whole, rest = divmod(count, max(most, 1))
    strata = np.arange(most + 1)
    edges = strata * whole + strata * rest // max(most, 1)
    offsets = np.random.default_rng(0).random(most) * np.diff(edges)
    indices = edges[:-1] + offsets.astype(int)
    indices.flags.writeable = False
    return indices


_remembered = lru_cache(maxsize=64)(_stratified)
