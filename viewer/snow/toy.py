"""Snow in a toy globe, in globe radii and ticks: it sinks, settles, and swirls up when shaken.

What it settles on is a square map of heights over x and z, each from −1 to 1.
"""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.snow.blocks import run_on_flakes
from viewer.snow.chance import direction, scramble, share

GLASS = 0.985  # how far out a flake's centre can go
RESTING = 0.008  # how far above a surface it lies

_SINKING = 0.0012  # a tick, for an average flake
_CURRENT = 0.016  # a tick, up the middle of a globe that has just been shaken
_FLUTTER = 0.0007  # a tick, from side to side
_TOSS = 0.03  # the most that a shake lifts a lying flake in a tick


def fill(positions: Array, first: int, heights: Array, key: np.uint64) -> None:
    """Spread the flakes from `first` on evenly through the water."""
    run_on_flakes(_fill, positions, first, heights, key)


def step(positions: Array, heights: Array, swirl: float, spin: float, tick: int) -> None:
    """`swirl` is 1 just after a shake and 0 in still water. `spin` is radians a tick about y."""
    run_on_flakes(_step, positions, heights, swirl, spin, float(tick))


@inlined
def _height(heights: Array, x: float, z: float) -> float:
    last = len(heights) - 1
    row, column = int((z + 1) * last / 2 + 0.5), int((x + 1) * last / 2 + 0.5)
    return heights[min(max(row, 0), last), min(max(column, 0), last)]


@inlined
def _wave(turns: float) -> float:
    """Close to the sine of that many whole turns, at a fraction of the cost."""
    phase = 2 * (turns - np.floor(turns)) - 1
    return 4 * phase * (abs(phase) - 1)


@kernel
def _fill(
    positions: Array, first: int, stop: int, kept: int, heights: Array, key: np.uint64
) -> None:
    for index in range(max(first, kept), stop):
        bits = scramble(key, index)
        while True:
            x, y, z = direction(bits)
            radius = GLASS * np.cbrt(share(bits, 2))
            if y * radius > _height(heights, x * radius, z * radius):
                break
            bits = scramble(bits, 3)
        positions[0, index], positions[1, index] = x * radius, y * radius
        positions[2, index] = z * radius


@kernel
def _step(
    positions: Array, first: int, stop: int, heights: Array, swirl: float, spin: float, tick: float
) -> None:
    for index in range(first, stop):
        x, y, z = positions[0, index], positions[1, index], positions[2, index]
        traits = scramble(np.uint64(1), index)
        weight, phase, luck = share(traits, 0), share(traits, 1), share(traits, 2)
        if y <= _height(heights, x, z) + 1.01 * RESTING:
            if swirl < 0.25 + 0.6 * luck:  # the lightest are the first to leave the ground
                continue
            y += _TOSS * swirl * (1 - luck)
        # Hill's vortex rises in the middle and sinks by the glass, which it never crosses.
        current, eddies = _CURRENT * swirl, 0.5 * _CURRENT * swirl
        across = current * x * y + eddies * _wave(0.9 * y + 0.004 * tick) + spin * z
        up = current * (1 - 2 * (x * x + z * z) - y * y) + eddies * _wave(0.8 * z - 0.003 * tick)
        along = current * z * y + eddies * _wave(1.1 * x + 0.005 * tick) - spin * x
        flutter, beat = _FLUTTER * (1 + 9 * swirl), phase + tick * (0.003 + 0.004 * luck)
        new_x = x + across + flutter * _wave(beat)
        new_z = z + along + flutter * _wave(beat + weight)
        y += up + 0.6 * current * (1 - weight) - _SINKING * (0.55 + 0.9 * weight)
        inward = min(1.0, GLASS / np.sqrt(new_x * new_x + y * y + new_z * new_z))
        new_x, y, new_z = new_x * inward, y * inward, new_z * inward
        if _height(heights, new_x, new_z) < y + _TOSS:  # or else a wall is in the way
            x, z = new_x, new_z
        y = min(max(y, _height(heights, x, z) + RESTING), np.sqrt(max(1 - x * x - z * z, 0.0)))
        positions[0, index], positions[1, index], positions[2, index] = x, y, z
