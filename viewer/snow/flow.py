"""The default motion, in globe radii and ticks.

As under the classic rules, flakes circle two axes and turn faster the nearer they are to each.
Here the circling keeps their radii, and the swelling is a separate drift straight outward, so the
ball stays a ball. A third swirl, about z, is the eddy under the pointer.
"""

import itertools
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel, streaming
from viewer.snow.blocks import BLOCK, run_on_flakes
from viewer.snow.chance import scramble, share
from viewer.snow.fountain import CORE, aim_jets, emit, thickness

EDDY_RADIUS = 0.55
AXIS_GAIN = 2.5  # a flake on an axis turns this much faster again than one at the glass

# A density stays even if r³ grows by `swell` in a tick, so r grows by the share swell ÷ 3r³. To
# need no root, 3r³ is a quadratic in s = 1 − r², which is within 0.12 of it all the way out. At the
# centre, where s is 1, its terms add up to 0.012 and not to 0, which bounds the growth there.
CUBE_FIT = (3.112, -5.2, 2.1)

f4 = np.float32


class Flow(NamedTuple):
    u: float  # radians a tick about y, at the glass
    v: float  # the same about x
    swell: float  # the share of the globe's volume that drifts out in a tick
    eddy_x: float
    eddy_y: float
    eddy_spin: float  # radians a tick at its middle


def step(positions: Array, flow: Flow, age: float, key: np.uint64) -> None:
    """Move every flake one tick. `age` is the sum of the swells so far, which aims the jets."""
    scatter = thickness(positions.shape[1])
    run_on_flakes(_step, positions, np.array(flow, f4), aim_jets(age), scatter, key)


def trace_back(positions: Array, flow: Flow, ticks: float, steps: int) -> Array:
    """Where a few flakes are, and were every so many `ticks` before, as (steps + 1, 3, n)."""
    back = np.multiply(flow, (-ticks, -ticks, -ticks, 1, 1, -ticks)).astype(f4)
    path, jets, key = np.empty((steps + 1, *positions.shape), f4), aim_jets(0.0), np.uint64(0)
    path[0] = positions
    for later, earlier in itertools.pairwise(path):
        earlier[:] = later
        _step(earlier, 0, earlier.shape[1], back, jets, 0.0, key)
    return path


@streaming
def _move(xs: Array, ys: Array, zs: Array, flow: Array, escaped: Array) -> None:
    """No branch and no root, so that the loop vectorises.

    Every angle and the drift come from where the flake was, which keeps the chain of dependent
    operations short enough for the processor to overlap.
    """
    u, v, swell, eddy_x, eddy_y, eddy_spin = flow
    for index in range(len(xs)):
        x, y, z = xs[index], ys[index], zs[index]
        # 1 on the axis of y, or of x, and 0 at the glass's equator.
        near_y, near_x = (f4(1) - z * z) - x * x, (f4(1) - z * z) - y * y
        about_y = u + (f4(AXIS_GAIN) * u) * (near_y * near_y)
        about_x = v + (f4(AXIS_GAIN) * v) * (near_x * near_x)
        room = near_y - y * y  # 1 − r²
        across, up = x - eddy_x, y - eddy_y
        near_eddy = max(f4(EDDY_RADIUS**2) - across * across - up * up, f4(0))
        about_eddy = near_eddy * near_eddy * (room * (eddy_spin * f4(EDDY_RADIUS**-4)))
        cubed = f4(CUBE_FIT[0]) + room * (f4(CUBE_FIT[2]) * room + f4(CUBE_FIT[1]))
        growth = f4(1) + swell / cubed
        escaped[index] = room < swell  # the drift could take it outside

        # Each turn is two shears, the second using the result of the first, which keeps area.
        x += about_y * z
        z -= about_y * x
        y += about_x * z
        xs[index] = (x - about_eddy * up) * growth
        ys[index] = (y + about_eddy * across) * growth
        zs[index] = (z - about_x * y) * growth


@kernel
def _step(
    positions: Array,
    first: int,
    stop: int,
    flow: Array,
    jets: Array,
    scatter: float,
    key: np.uint64,
) -> None:
    escaped = np.zeros(BLOCK, np.uint8)
    words = escaped.view(np.uint64)  # escapes are rare, so look for them eight at a time
    for start in range(first, stop, BLOCK):
        end = min(start + BLOCK, stop)
        xs, ys, zs = positions[0, start:end], positions[1, start:end], positions[2, start:end]
        _move(xs, ys, zs, flow, escaped)
        for word in range(len(words)):
            if words[word]:
                for index in range(8 * word, min(8 * word + 8, end - start)):
                    if escaped[index]:
                        bits = scramble(key, start + index)
                        x, y, z = emit(bits, jets, scatter)
                        # Spread over one tick's drift, or each tick's flakes would form a shell.
                        radius = CORE + share(bits, 2) * flow[2] / (3 * CORE**2)
                        xs[index], ys[index], zs[index] = x * radius, y * radius, z * radius
