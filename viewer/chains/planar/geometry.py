"""Geometry for kernels. A point is a complex number, so a product turns and a conjugate mirrors."""

import math

import numpy as np

from viewer.base.kernels import inlined

# Rotors evenly round the circle, each the exact mirror image of its opposite number.
_NOTCHES = 256
_NOTCH = math.tau / _NOTCHES
_UPPER_HALF = np.exp(1j * _NOTCH * np.arange(_NOTCHES // 2))
_ROTORS = np.concatenate([_UPPER_HALF, [-1], _UPPER_HALF[:0:-1].conjugate()])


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
    """cos + i sin: the nearest notch, turned the rest of the way by a short series.

    Placing segments is much of a solve, and this takes under half of the C library's time.
    """
    notch = np.rint(angle * (1 / _NOTCH))
    rest = angle - notch * _NOTCH
    square = rest * rest
    cosine = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720)))
    sine = rest * (1 - square * (1 / 6 - square * (1 / 120)))
    return _ROTORS[int(notch) & (_NOTCHES - 1)] * complex(cosine, sine)


@inlined
def angle_between(first: complex, second: complex) -> float:
    return math.atan2(cross(first, second), dot(first, second))


@inlined
def wrapped(angle: float) -> float:
    """The same angle within half a turn of zero."""
    return angle - math.tau * np.rint(angle * (1 / math.tau))


@inlined
def chance(number: int, index: int) -> float:
    """A fixed number from 0 to 1 for each pair, as if drawn at random."""
    mixed = (number * 40503 + index * 9973 + 7_654_321) * 2654435761 & 0x7FFFFFFF
    mixed = (mixed ^ mixed >> 15) * 2246822519 & 0x7FFFFFFF
    return ((mixed ^ mixed >> 13) * 3266489917 & 0x7FFFFFFF) / 0x80000000
