"""The frog's skeleton, in px and radians. Joint 0 is its pelvis."""

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import forward
from viewer.chains.planar.poses import tree_angles_of, wrap
from viewer.draw.grids import pairs_of

_TRAILING_SHARE = 0.7  # of the turn that a trailer would make

# Each bone: its length, its angle at rest, and its two limits, in degrees. Limbs are the left ones.
_SPINE = [(34, 0, -180, 180), (36, 0, -20, 20), (40, 0, -22, 22)]
_HIND_LEG = [(11, 110, 110, 110), (60, -52, -64, 52), (60, 138, 12, 152), (42, -100, -135, -8)]
_FORELEG = [(19, 100, 100, 100), (30, 0, -52, 50), (31, -78, -98, -8), (10, 14, -15, 45)]

SHOULDERS, SNOUT = 2, 3
# The joints of each limb from the body outward: left hind, right hind, left fore and right fore.
LIMBS = np.arange(4, 20).reshape(4, 4)
SIDES = np.array([1, -1, 1, -1])
FEET = LIMBS[:, -1]

PARENTS = np.arange(-1, 19)
PARENTS[LIMBS[:, 0]] = 0, 0, SHOULDERS, SHOULDERS

_limbs = np.array([_HIND_LEG, _HIND_LEG, _FORELEG, _FORELEG])
_limbs[1::2, :, 1:] *= -1
_bones = np.vstack([(0, 0, 0, 0), _SPINE, *_limbs])
LENGTHS, REST, LIMITS = _bones[:, 0], np.radians(_bones[:, 1]), np.radians(np.sort(_bones[:, 2:]))
LIMITS[1] = -np.inf, np.inf


def sitting(pelvis: tuple[float, float], heading: float) -> Array:
    angles = REST.copy()
    angles[1] = heading
    return forward(LENGTHS, angles, base=pelvis, parents=PARENTS)


def swung_behind(joints: Array, joint: int, move: Array) -> Array:
    """The whole frog turned about a joint, as water turns anything that is towed by it."""
    points = joints @ (1, 1j)
    lever = points[joint] - points.mean()
    turn = _TRAILING_SHARE * (complex(*move) * lever.conjugate()).imag / (abs(lever) ** 2 + 900)
    return pairs_of(points[joint] + (points - points[joint]) * np.exp(1j * turn))


def drawn_in(joints: Array, share: float) -> Array:
    """The pose with its muscles that share of the way to rest, and the least travel in all."""
    angles = tree_angles_of(joints, PARENTS)
    angles[2:] += share * wrap(REST - angles)[2:]
    old, new = joints @ (1, 1j), forward(LENGTHS, angles, parents=PARENTS) @ (1, 1j)
    new -= new.mean()
    return pairs_of(old.mean() + new * np.exp(1j * np.angle(np.vdot(new, old - old.mean()))))
