"""The search's heuristic: how far a disc has to go round the obstacles, by Dijkstra on a grid."""

import math
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.vehicles.planning.heap import ENTRY, pop, push

_CELLS_A_WIDTH = 4.5  # so that a gap as wide as the rig has a cell with no obstacle next to it
_MOST_CELLS = 500_000
# What a metre costs across an obstacle and beside one. They are dear and not barred, because cells
# are too coarse to prove that a gap is too narrow.
_ACROSS, _BESIDE = 300.0, 20.0


class Heuristic(NamedTuple):
    left: float
    bottom: float
    cell: float
    metres: Array  # (2, columns, rows): to the goal, and to the start. Infinite round the rim.


def heuristic_for(edges: Array, region: Array, ends: Array, width: float) -> Heuristic:
    """For a disc of `width` among (n, 2) complex edges, inside the (2, 2) corners of `region`."""
    size = region[1] - region[0]
    cell = max(width / _CELLS_A_WIDTH, math.sqrt(size.prod() / _MOST_CELLS))
    shape = (size // cell).astype(int) + 1
    samples = math.ceil(np.abs(np.diff(edges)).max(initial=0) / cell) + 1
    points = np.linspace(edges[:, 0], edges[:, 1], samples).ravel()
    cells = ((np.stack([points.real, points.imag], axis=1) - region[0]) // cell).astype(int)
    columns, rows = cells.clip(1, shape - 2).T
    homes = ((ends[::-1, :2] - region[0]) // cell).astype(int)

    tolls = np.ones(shape)
    for across, up in np.ndindex(3, 3):
        tolls[columns + across - 1, rows + up - 1] = _BESIDE
    tolls[columns, rows] = _ACROSS
    for column, row in homes:
        tolls[column - 1 : column + 2, row - 1 : row + 2] = 1.0
    tolls[[0, -1]] = tolls[:, [0, -1]] = math.inf

    metres, queue = np.full((2, *shape), math.inf), np.zeros(tolls.size + 1, ENTRY)
    for field, (column, row) in zip(metres, homes, strict=True):
        _flood(cell * tolls.ravel(), shape[1], column * shape[1] + row, queue, field.ravel())
    return Heuristic(float(region[0, 0]), float(region[0, 1]), cell, metres)


def shortest_way(edges: Array, region: Array, ends: Array, width: float) -> Array:
    """The complex points, a cell apart, by which a disc would go from one end to the other."""
    left, bottom, cell, (metres, _) = heuristic_for(edges, region, ends, width)
    cells = [((ends[0] - region[0]) // cell).astype(int)]
    while metres[tuple(cells[-1])]:
        column, row = cells[-1]
        nearest = int(metres[column - 1 : column + 2, row - 1 : row + 2].argmin())
        cells.append(cells[-1] + divmod(nearest, 3) - 1)
    return (np.array(cells) + 0.5) @ (cell, 1j * cell) + complex(left, bottom)


@kernel
def _flood(tolls: Array, rows: int, home: int, queue: Array, metres: Array) -> None:
    """Dijkstra's method, but a cell is queued once: a later, shorter way changes only its value."""
    metres[home] = 0.0
    push(queue, 0.0, home)
    while queue[0]["item"]:
        here = pop(queue)
        for across in range(-1, 2):
            for up in range(-1, 2):
                there = here + across * rows + up
                far = metres[here] + tolls[there] * (math.sqrt(2) if across and up else 1.0)
                if far < metres[there]:
                    if metres[there] == math.inf:
                        push(queue, far, there)
                    metres[there] = far
