"""Where flakes come from: a small core, part of it even and part of it in slowly waving jets.

The even part keeps the globe round. The jets draw the streams and sheets.
"""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.snow.blocks import run_on_flakes
from viewer.snow.chance import direction, scramble, share

CORE = 0.11  # globe radii

_GOLDEN = (1 + 5**0.5) / 2
# The corners of an icosahedron: directions chosen at random would flatten the ball on some seeds.
_JETS = np.array(
    [
        np.roll([0, near, far], shift)
        for shift in range(3)
        for near in (-1, 1)
        for far in (-_GOLDEN, _GOLDEN)
    ]
) / np.hypot(1, _GOLDEN)
_JET_SHARE = 0.62  # of all flakes
_WOBBLE = 0.3  # radians
_WAVES = 11.0  # radians that a jet's wobble advances in a flake's lifetime
_FAN = 0.34  # radians to each side: a jet is a slit, so that it sweeps out a sheet


def thickness(count: int) -> float:
    """Radians of scatter about a jet. Few flakes need more, or they clump."""
    return 0.035 + 1.1 * (1 + count / 4000) ** -0.75


@kernel
def aim_jets(age: float) -> Array:
    """Each jet's direction and the half-width of its slit, (12, 6), `age` lifetimes from now."""
    jets = np.empty((len(_JETS), 6))
    for jet in range(len(_JETS)):
        for axis in range(3):
            phase = 2.4 * (3 * jet + axis)  # the golden angle keeps any two out of step
            pace = _WAVES * (0.6 + 0.8 * (0.618 * (3 * jet + axis) % 1))
            jets[jet, axis] = _JETS[jet, axis] + _WOBBLE * np.sin(phase + pace * age)
            jets[jet, 3 + axis] = _FAN * np.cos(1.7 * phase + 0.45 * pace * age)
    return jets


@inlined
def emit(bits: np.uint64, jets: Array, scatter: float) -> tuple[float, float, float]:
    """The direction in which one flake leaves the core."""
    x, y, z = direction(bits)
    more = scramble(bits, 2)
    pick = share(more, 0) / _JET_SHARE
    if pick >= 1:
        return x, y, z
    jet = int(pick * len(jets))
    # Crowding the flakes toward one lip of the slit gives each sheet a bright edge.
    along = 1 - 2 * share(more, 1) ** 2
    scatter *= share(more, 2) + 3 * share(more, 2) ** 6
    x = jets[jet, 0] + along * jets[jet, 3] + scatter * x
    y = jets[jet, 1] + along * jets[jet, 4] + scatter * y
    z = jets[jet, 2] + along * jets[jet, 5] + scatter * z
    scale = 1 / np.sqrt(x * x + y * y + z * z + 1e-12)
    return x * scale, y * scale, z * scale


def fill(positions: Array, first: int, age: float, key: np.uint64) -> None:
    """Place the flakes from `first` on as if the fountain had been running for a lifetime."""
    history = np.stack([aim_jets(age - past) for past in np.linspace(0, 1, 512)])
    run_on_flakes(_fill, positions, first, history, thickness(positions.shape[1]), key)


@inlined
def _turn(first: float, second: float, tangent: float) -> tuple[float, float]:
    """Rotate by twice the angle whose tangent is given, with no trigonometry."""
    scale = 1 / (1 + tangent * tangent)
    sine, cosine = 2 * tangent * scale, 2 * scale - 1
    return first * cosine + second * sine, second * cosine - first * sine


@kernel
def _fill(
    positions: Array,
    first: int,
    stop: int,
    kept: int,
    history: Array,
    scatter: float,
    key: np.uint64,
) -> None:
    for index in range(max(first, kept), stop):
        bits = scramble(key, index)
        past = share(bits, 2)  # lifetimes; the volume inside a flake grows evenly with them
        x, y, z = emit(bits, history[int(past * len(history))], scatter)
        # Twists that stand in for a lifetime of flow: each is stronger near its own axis.
        x, z = _turn(x, z, past * (0.5 + 1.6 * y * y))
        y, z = _turn(y, z, past * (0.2 + 0.9 * x * x))
        x, y = _turn(x, y, past * 0.9 * z * z)
        radius = 0.9999 * np.cbrt(CORE**3 + past * (1 - CORE**3))
        positions[0, index], positions[1, index] = x * radius, y * radius
        positions[2, index] = z * radius
