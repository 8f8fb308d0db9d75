"""Grids of triangles, whose colours blend. Software fills them much faster than it does shapes."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.draw.picture import Picture


def points_of(pairs: ArrayLike) -> Array:
    """(x, y) as complex numbers."""
    return np.asarray(pairs) @ np.array([1, 1j])


def pairs_of(points: ArrayLike) -> Array:
    return np.array(points, complex)[..., np.newaxis].view(float)


def draw_mesh(picture: Picture, places: Array, colours: Array) -> None:
    """Fill grids of (..., rows, columns, 2) places, blending between their colours."""
    corners = _corners(*places.shape[:-1])
    picture.triangles(
        places.reshape(-1, 2).take(corners, axis=0), colours.reshape(-1, 4).take(corners, axis=0)
    )


@lru_cache(maxsize=64)
def _corners(*shape: int) -> Array:
    """Of two triangles for each cell of some grids, as (triangles, 3) places in their order."""
    grid = np.arange(math.prod(shape)).reshape(shape)
    a, b, c, d = grid[..., :-1, :-1], grid[..., 1:, :-1], grid[..., 1:, 1:], grid[..., :-1, 1:]
    return np.stack([a, b, c, c, d, a], axis=-1).reshape(-1, 3)
