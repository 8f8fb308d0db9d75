"""Where a link can go, by Monte Carlo sampling, with Yoshikawa's manipulability at each sample.

That is √det(JJᵀ) for the link's position: the volume of the velocities that unit joint speeds give.
For a limb that can only sweep a surface or a curve, it is the area or the length of them.
"""

import math

import numpy as np

from viewer.base import interrupts
from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.base.threads import run_in_parts
from viewer.chains.spatial.kinematics import cross, dot, mix, place_node
from viewer.chains.spatial.tasks import Limb, measure_error, write_rows

_BLOCK = 20_000  # samples with one seed, so that the threads do not change them
_FARTHEST = 30.0  # limb lengths of travel, for a slide with no end
_FLAT = 1e-6  # a measure that never passes this is rounding


def sample_workspace(limb: Limb, count: int) -> tuple[Array, Array]:
    """(count, 3) points and (count,) manipulabilities, which count in limb lengths."""
    variables, tasks = limb.variables, limb.tasks.copy()
    tasks["weight"] = 1
    home = np.clip(0, variables["least"], variables["most"])
    swing = np.where(variables["is_periodic"], math.tau, _FARTHEST * variables["unit"])
    low = np.maximum(variables["least"], home - swing)
    spans = np.minimum(variables["most"], home + swing) - low
    spans = np.where(variables["is_periodic"], np.minimum(spans, math.tau), spans)
    points, measures = np.empty((count, 3), np.float32), np.empty((count, 3), np.float32)

    def sample_blocks(part: int, first: int, stop: int) -> None:
        for block in range(first, stop):
            interrupts.check()
            rows = slice(block * _BLOCK, (block + 1) * _BLOCK)
            shares = np.random.default_rng(block).random((len(points[rows]), len(variables)))
            tables = limb.nodes.copy(), variables, tasks.copy()
            scratch = np.empty((len(variables), 3)), np.empty(3)
            _measure(*tables, low + spans * shares, *scratch, points[rows], measures[rows])

    run_in_parts(sample_blocks, -(-count // _BLOCK), grain=1)
    rank = max(int((measures[:_BLOCK].max(axis=0, initial=0) > _FLAT).sum()), 1)
    return points, measures[:, rank - 1].copy()


@kernel
def _measure(
    nodes: Array,
    variables: Array,
    tasks: Array,
    values: Array,
    jacobian: Array,
    residual: Array,
    points: Array,
    measures: Array,
) -> None:
    """Fill in each sample's point, and the roots of the three invariants of its JJᵀ."""
    for row in range(len(values)):
        for index in range(1, len(nodes)):
            place_node(nodes, index, values[row, nodes[index].variable])
        measure_error(tasks[0], nodes)
        write_rows(tasks, nodes, variables, jacobian, residual)
        x = y = z = 0.0, 0.0, 0.0
        for index in range(len(jacobian)):
            v = jacobian[index, 0], jacobian[index, 1], jacobian[index, 2]
            x, y, z = mix(1.0, x, v[0], v), mix(1.0, y, v[1], v), mix(1.0, z, v[2], v)
        minors = cross(y, z)[0] + cross(z, x)[1] + cross(x, y)[2]
        invariants = x[0] + y[1] + z[2], minors, dot(x, cross(y, z))
        for axis in range(3):
            points[row, axis] = tasks[0].position[axis]
            measures[row, axis] = math.sqrt(max(invariants[axis], 0.0))
