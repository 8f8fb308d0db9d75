"""The tutorial's two motions, in globe radii: the tangent step and the exact turn."""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.snow.blocks import run_on_flakes
from viewer.snow.chance import direction, scramble, share

_GAIN = -0.1  # speed for each unit of the pointer's offset
_EASING = 0.1  # of the way to that speed, each tick
_CORE = 0.05  # flakes restarted at the very centre would all share one path


def eased(spin: complex, pointer: complex) -> complex:
    """The speeds u + iv, a tick nearer to those that the pointer asks for."""
    return spin + _EASING * (_GAIN * pointer - spin)


def fill_ball(positions: Array, first: int, key: np.uint64) -> None:
    """Spread the flakes from `first` on evenly through the globe."""
    run_on_flakes(_fill_ball, positions, first, key)


def step_tangent(positions: Array, spin: complex, key: np.uint64) -> None:
    """Step along the tangents, which overshoots, and restart the flakes that reach the edge."""
    run_on_flakes(_step_tangent, positions, spin.real, spin.imag, key)


def step_rigid(positions: Array, spin: complex) -> None:
    """Turn about y and then about x, keeping every radius."""
    run_on_flakes(_step_rigid, positions, spin.real, spin.imag)


@kernel
def _place_in_ball(positions: Array, index: int, radius: float, key: np.uint64) -> None:
    bits = scramble(key, index)
    x, y, z = direction(bits)
    radius *= share(bits, 2) ** (1 / 3)
    positions[0, index], positions[1, index] = x * radius, y * radius
    positions[2, index] = z * radius


@kernel
def _fill_ball(positions: Array, first: int, stop: int, kept: int, key: np.uint64) -> None:
    for index in range(max(first, kept), stop):
        _place_in_ball(positions, index, 0.9999, key)


@kernel
def _sine_and_cosine(opposite: float, adjacent: float) -> tuple[float, float]:
    """Of atan2(opposite, adjacent), which is zero for a flake on the axis."""
    hypotenuse = np.sqrt(opposite * opposite + adjacent * adjacent)
    return (opposite / hypotenuse, adjacent / hypotenuse) if hypotenuse > 0 else (0.0, 1.0)


@kernel
def _step_tangent(
    positions: Array, first: int, stop: int, u: float, v: float, key: np.uint64
) -> None:
    xs, ys, zs = positions[0], positions[1], positions[2]
    for index in range(first, stop):
        x, y, z = np.float64(xs[index]), np.float64(ys[index]), np.float64(zs[index])
        sine_a, cosine_a = _sine_and_cosine(z, x)
        sine_b, cosine_b = _sine_and_cosine(z, y)
        x, y, z = x + u * sine_a, y + v * sine_b, z - u * cosine_a - v * cosine_b
        xs[index], ys[index], zs[index] = x, y, z
        if x * x + y * y + z * z >= 1:
            _place_in_ball(positions, index, _CORE, key)


@kernel
def _step_rigid(positions: Array, first: int, stop: int, u: float, v: float) -> None:
    """In doubles: a sine and cosine rounded to float32 would scale every radius, every tick."""
    sine_u, cosine_u, sine_v, cosine_v = np.sin(u), np.cos(u), np.sin(v), np.cos(v)
    xs, ys, zs = positions[0, first:stop], positions[1, first:stop], positions[2, first:stop]
    for index in range(stop - first):
        x, y, z = xs[index], ys[index], zs[index]
        turned_z = z * cosine_u - x * sine_u
        xs[index] = x * cosine_u + z * sine_u
        ys[index] = y * cosine_v + turned_z * sine_v
        zs[index] = turned_z * cosine_v - y * sine_v
