"""Swinging each flake about an axis of its own: a shake, and the quick way to make more flakes."""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import streaming
from viewer.snow.blocks import run_on_flakes
from viewer.snow.chance import scramble, share

_APART = 0.02  # radians between a flake and its copy: about the spacing of a million flakes

f4 = np.float32


def shake(positions: Array, strength: float, key: np.uint64) -> None:
    """Swing every flake by about `strength` radians, keeping its radius. `key` picks the axes."""
    run_on_flakes(_swing, positions, 0, f4(strength), key)


def multiply(positions: Array, count: int, key: np.uint64) -> Array:
    """`count` flakes: the first of these, and then copies of them, each a little aside."""
    kept = positions.shape[1]
    result = np.empty((3, count), f4)
    for start in range(0, count, kept):
        result[:, start : start + kept] = positions[:, : count - start]
    run_on_flakes(_swing, result, kept, f4(_APART), key)
    return result


@streaming
def _swing(
    positions: Array, first: int, stop: int, kept: int, strength: np.float32, key: np.uint64
) -> None:
    first = max(first, kept)
    xs, ys, zs = positions[0, first:stop], positions[1, first:stop], positions[2, first:stop]
    for index in range(stop - first):
        bits = scramble(key, first + index)
        about_x = strength * f4(2 * share(bits, 0) - 1)
        about_y = strength * f4(2 * share(bits, 1) - 1)
        about_z = strength * f4(2 * share(bits, 2) - 1)
        x, y, z = xs[index], ys[index], zs[index]
        step_x = about_y * z - about_z * y
        step_y = about_z * x - about_x * z
        step_z = about_x * y - about_y * x
        # The step is along a tangent, so Pythagoras gives the way back to the sphere.
        square = x * x + y * y + z * z + f4(1e-30)
        scale = np.sqrt(square / (square + step_x * step_x + step_y * step_y + step_z * step_z))
        xs[index] = (x + step_x) * scale
        ys[index] = (y + step_y) * scale
        zs[index] = (z + step_z) * scale
