"""Geometry for kernels. A point is a complex number, so a product turns and a conjugate mirrors."""

import math

import numpy as np

from viewer.base.kernels import inlined

# Highest power first. Within an eighth of a turn, the next terms are below a float's last bit.
_COSINE_SERIES = tuple((-1) ** term / math.factorial(2 * term) for term in range(8, -1, -1))
_SINE_SERIES = tuple((-1) ** term / math.factorial(2 * term + 1) for term in range(8, -1, -1))


@inlined
def dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


@inlined
def cross(first: complex, second: complex) -> float:
    """Positive when `second` points anticlockwise of `first`."""
    return first.real * second.imag - first.imag * second.real


@inlined
def scaled(vector: complex, factor: float) -> complex:
    """Two multiplications, where `vector * factor` would make the factor complex and take four."""
    return complex(vector.real * factor, vector.imag * factor)


@inlined
def norm(vector: complex) -> float:
    """The length. The slower `hypot` is kept for lengths whose square a float cannot hold."""
    square = dot(vector, vector)
    return math.sqrt(square) if 1e-280 < square < 1e280 else math.hypot(vector.real, vector.imag)


@inlined
def unit(vector: complex, fallback: complex) -> complex:
    """The direction of `vector`, or `fallback` if it is too short to have one."""
    square = dot(vector, vector)
    return scaled(vector, 1 / math.sqrt(square)) if square > 1e-28 else fallback


@inlined
def rotor(angle: float) -> complex:
    """cos + i sin, from the series for a quarter of the angle, squared twice.

    Placing segments is most of a solve, and this takes a third of the C library's time.
    """
    quarter = wrapped(angle) / 4
    square = quarter * quarter
    cosine = sine = 0.0
    for term in range(len(_COSINE_SERIES)):
        cosine = cosine * square + _COSINE_SERIES[term]
        sine = sine * square + _SINE_SERIES[term]
    turn = complex(cosine, sine * quarter)
    turn *= turn
    return turn * turn


@inlined
def angle_between(first: complex, second: complex) -> float:
    return math.atan2(cross(first, second), dot(first, second))


@inlined
def wrapped(angle: float) -> float:
    """The same angle within half a turn of zero."""
    return angle - math.tau * np.rint(angle * (1 / math.tau))
