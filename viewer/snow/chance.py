"""Random numbers hashed from a key and a flake's index, so that threads share no generator."""

import numpy as np

from viewer.base.kernels import inlined

u8 = np.uint64


@inlined
def scramble(key: np.uint64, index: int) -> np.uint64:
    """Sixty-four well-mixed bits: the SplitMix64 generator, read at any place in its sequence."""
    bits = key + u8(index) * u8(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u8(30))) * u8(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u8(27))) * u8(0x94D049BB133111EB)
    return bits ^ (bits >> u8(31))


@inlined
def share(bits: np.uint64, part: int) -> float:
    """One of the three numbers between 0 and 1 that `bits` holds."""
    return (np.int64((bits >> u8(21 * part)) & u8(2**21 - 1)) + 0.5) / 2**21


@inlined
def direction(bits: np.uint64) -> tuple[float, float, float]:
    """A point spread evenly over the unit sphere, by Marsaglia's method: no trigonometry."""
    while True:
        first, second = 2 * share(bits, 0) - 1, 2 * share(bits, 1) - 1
        square = first * first + second * second
        if square < 1:
            stretch = 2 * np.sqrt(1 - square)
            return first * stretch, second * stretch, 1 - 2 * square
        bits = scramble(bits, 1)
