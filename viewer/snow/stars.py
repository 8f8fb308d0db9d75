"""Two galaxies that collide, as Toomre and Toomre worked it out in 1972.

Each galaxy is one heavy core, and its stars weigh nothing: they feel both cores and not each
other. That is enough to draw out bridges and tails. A disc's radius and a core's GM are 1.
"""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel, streaming
from viewer.snow.blocks import run_on_flakes
from viewer.snow.chance import direction, scramble, share

SOFTENING = 0.3  # a core is a Plummer sphere of this radius, so no pull is ever infinite

_FRICTION = 0.55  # a unit of time: real cores lose speed to the stars that they stir up
_BULGE, _ARMS, _KNOTS = 0.11, 0.5, 0.06  # shares of the stars; the rest make a smooth disc
_WINDING = 3.6  # radians that an arm turns through as its radius grows e times
_KNOT_COUNT = 150  # clusters of young stars, along the arms

f4 = np.float32


def fill(
    positions: Array, velocities: Array, hues: Array, cores: Array, tilts: Array, key: np.uint64
) -> None:
    """Put stars in turn about each of two `cores`, (2, 6): a position and then a velocity.

    `tilts`, (2, 3, 3), has each disc's axes as rows. A hue runs from the young stars of the first
    galaxy at 0, through the old stars of both at 0.5, to the young of the second at 1.
    """
    run_on_flakes(_fill, positions, velocities, hues, cores, tilts, key)


def move_cores(cores: Array, time: float) -> None:
    apart, closing = cores[1, :3] - cores[0, :3], cores[1, 3:] - cores[0, 3:]
    square = apart @ apart + 2 * SOFTENING**2
    pull = apart / square**1.5 + _FRICTION * closing / (1 + square) ** 2
    cores[:, 3:] += time * np.array([pull, -pull])
    cores[:, :3] += time * cores[:, 3:]


def move_stars(positions: Array, velocities: Array, masses: Array, time: float) -> None:
    """One step of the leapfrog method, among three `masses`, (3, 4): a position and then GM."""
    run_on_flakes(_move, positions, velocities, masses.astype(f4), f4(time))


@inlined
def _bell(bits: np.uint64) -> float:
    """Near enough to a normal variate."""
    return 2 * (share(bits, 0) + share(bits, 1) + share(bits, 2)) - 3


@kernel
def _fill(
    positions: Array,
    first: int,
    stop: int,
    velocities: Array,
    hues: Array,
    cores: Array,
    tilts: Array,
    key: np.uint64,
) -> None:
    for index in range(first, stop):
        galaxy, bits = index % 2, scramble(key, index)
        kind, scatter = share(bits, 0), scramble(bits, 1)
        is_knot, in_arm = kind < _KNOTS, kind < _KNOTS + _ARMS
        # The stars of one knot share the chance that places them.
        knot = scramble(key, -1 - galaxy - 2 * int(_KNOT_COUNT * share(bits, 1) ** 2))
        place = scramble(knot if is_knot else bits, 2)
        radius = 0.04 + 0.2 * in_arm - 0.2 * np.log(share(place, 0) * share(place, 1) + 0.012)
        angle = 2 * np.pi * share(place, 2)
        if in_arm:
            stray = _bell(scramble(place, 1))
            arm = np.pi * (angle > np.pi) - _WINDING * np.log(radius)
            angle = arm + 0.2 * stray * (1 + abs(stray))
        spread = 0.012 if is_knot else 0.02
        aside = direction(scatter)
        if kind > 1 - _BULGE:
            radius, spread = 0.01 + 0.2 * share(place, 0) ** 1.5, 0.06
        spread *= _bell(scramble(scatter, 1))
        x = radius * np.cos(angle) + spread * aside[0]
        y = radius * np.sin(angle) + spread * aside[1]
        turning = (x * x + y * y + SOFTENING**2) ** -0.75  # radians a unit of time, on a circle
        for axis in range(3):
            across, along = tilts[galaxy, 0, axis], tilts[galaxy, 1, axis]
            offset = x * across + y * along + spread * aside[2] * tilts[galaxy, 2, axis]
            positions[axis, index] = cores[galaxy, axis] + offset
            velocities[axis, index] = cores[galaxy, 3 + axis] + turning * (x * along - y * across)
        youth = 1.0 if is_knot else min((0.55 + 0.45 * in_arm) * radius, 0.72)
        hues[index] = 0.5 + (galaxy - 0.5) * youth


@inlined
def _pull(x: np.float32, y: np.float32, z: np.float32, mass: np.float32) -> np.float32:
    square = x * x + y * y + z * z + f4(SOFTENING**2)
    return mass / (square * np.sqrt(square))


@streaming
def _move(
    positions: Array, first: int, stop: int, velocities: Array, masses: Array, time: np.float32
) -> None:
    for start in range(first, stop, 1024):  # a stretch stays in the cache through all its loops
        end = min(start + 1024, stop)
        xs, ys, zs = positions[0, start:end], positions[1, start:end], positions[2, start:end]
        us, vs, ws = velocities[0, start:end], velocities[1, start:end], velocities[2, start:end]
        for body in range(len(masses)):
            at_x, at_y, at_z, mass = masses[body]
            for index in range(end - start if mass else 0):
                x, y, z = at_x - xs[index], at_y - ys[index], at_z - zs[index]
                pull = _pull(x, y, z, mass * time)
                us[index] += pull * x
                vs[index] += pull * y
                ws[index] += pull * z
        for axis in range(3):
            places, speeds = positions[axis, start:end], velocities[axis, start:end]
            for index in range(end - start):
                places[index] += time * speeds[index]
