"""One tick for a field of tentacles: each sways in a current, then leans toward a lure."""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.geometry import norm, rotor, scaled, unit
from viewer.chains.planar.segments import LINK, join, measure, point, set_limits, store, tip_of
from viewer.chains.planar.solvers.passes import fabrik_pass

_STIFFNESS = 0.16  # of the way to its resting curve that a segment turns each tick
_CURL = 2.6  # radians along a whole tentacle, at the crest of its wave
_WAVES = 5.0  # radians of that wave's phase, from base to tip
_PULL = 0.5  # of the way to the lure that an eager tip is drawn each tick
_STRETCH = 0.97  # of its length, at most, so that a reaching tentacle keeps some curve
_WAKING = 0.12  # of the way that eagerness goes each tick, to what the lure's distance calls for


@kernel
def stir_tentacles(
    poses: Array, eagerness: Array, lure: complex, notice: float, shy: bool, seconds: float
) -> None:
    """Move (chains, n + 1, 2) `poses` in place, by one pass of FABRIK each.

    A tentacle's `eagerness`, from 0 to 1, grows while the lure is within about `notice` of its
    base. An eager one reaches for the lure, or away from it if they are `shy`.
    """
    chain = np.empty(poses.shape[1] - 1, LINK)
    set_limits(chain, poses[0, :0], 0, False)
    for row in range(len(poses)):
        joints = poses[row]
        base, reach = point(joints, 0), measure(chain, joints)
        offset = lure - base
        distance = norm(offset)
        eagerness[row] += _WAKING * (1 / (1 + (distance / notice) ** 2) - eagerness[row])
        eager, toward = eagerness[row], unit(-offset if shy else offset, 1j)

        # The current runs upward, in slow waves that cross the field.
        swell = math.sin(0.011 * base.real + 0.007 * base.imag - 0.6 * seconds)
        current = rotor(math.pi / 2 + 0.9 * swell)
        lean = unit(scaled(current, 0.3 * (1 - eager)) + scaled(toward, 0.2 + eager), toward)
        # Ripples run outward from the lure, with a little of each tentacle's own timing.
        _sway(chain, lean, 0.035 * distance - 3.2 * seconds + 0.7 * math.sin(97 * base.real))

        goal = scaled(toward, _STRETCH if shy else min(distance / reach, _STRETCH))
        tip = tip_of(chain)
        fabrik_pass(chain, tip + scaled(goal - tip, _PULL * eager**4))
        store(chain, joints, reach)


@inlined
def _sway(chain: Array, parent: complex, phase: float) -> None:
    """Ease each segment toward a wave that starts along `parent` and travels to the tip."""
    wave, advance = rotor(phase), rotor(_WAVES / len(chain))
    for index in range(len(chain)):
        link = chain[index]
        parent *= complex(1.0, _CURL / len(chain) * wave.imag)
        parent = unit(parent, 1j)
        link.direction = unit(link.direction + scaled(parent - link.direction, _STIFFNESS), parent)
        wave *= advance
    join(chain)
