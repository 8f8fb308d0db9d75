"""Between joints and joint angles, in NumPy. Leading axes are batches."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.chains.planar.segments import FULL_TURN


def joints_from(base: ArrayLike, lengths: ArrayLike, angles: ArrayLike) -> Array:
    """Forward kinematics: (..., n + 1, 2) joints from (..., n) angles, each against the last."""
    spans = np.multiply(lengths, np.exp(1j * np.cumsum(angles, axis=-1)))
    points = np.zeros((*spans.shape[:-1], spans.shape[-1] + 1, 1), dtype=complex)
    np.cumsum(spans, axis=-1, out=points[..., 1:, 0])
    return points.view(float) + np.asarray(base)[..., np.newaxis, :]


def tree_joints_from(root: ArrayLike, parents: Array, lengths: Array, angles: Array) -> Array:
    """Forward kinematics of a skeleton: (..., n, 2) joints from (..., n) angles."""
    headings, points = np.zeros(angles.shape), np.zeros(angles.shape, dtype=complex)
    for bone, above in enumerate(bones_above(parents).tolist()[1:], 1):
        headings[..., bone] = headings[..., above] + angles[..., bone]
    spans = lengths * np.exp(1j * headings)
    for bone, parent in enumerate(parents.tolist()[1:], 1):
        points[..., bone] = points[..., parent] + spans[..., bone]
    return points[..., np.newaxis].view(float) + np.asarray(root)[..., np.newaxis, :]


def bones_above(parents: Array) -> Array:
    """The bone that each is measured against, and turns with. The first has 0, which is +x."""
    above = np.maximum(parents, 1)
    above[:2] = 0
    return above


def tree_headings_of(joints: Array, parents: Array) -> Array:
    spans = joints - joints[parents]
    headings = np.arctan2(spans[:, 1], spans[:, 0])
    headings[0] = 0
    return headings


def tree_angles_of(joints: Array, parents: Array) -> Array:
    headings = tree_headings_of(joints, parents)
    return wrap(headings - headings[bones_above(parents)])


def middles_of(limits: Array) -> Array:
    """The middle of each range, which for a free joint is 0."""
    low, high = limits[..., 0], limits[..., 1]
    return np.add(low, high, out=np.zeros(low.shape), where=high - low < FULL_TURN) / 2


def renumbered(angles: Array, limits: Array) -> Array:
    """The same pose, with each angle within half a turn of the middle of its range."""
    return angles - 2 * np.pi * np.rint((angles - middles_of(limits)) / (2 * np.pi))


def headings_of(joints: Array) -> Array:
    spans = joints[..., 1:, :] - joints[..., :-1, :]
    return np.arctan2(spans[..., 1], spans[..., 0])


def angles_of(joints: Array) -> Array:
    """Each segment's angle against the one before it, and the first's against +x, within ±π."""
    angles = headings_of(joints)
    angles[..., 1:] -= angles[..., :-1].copy()
    return wrap(angles)


def wrap(angles: ArrayLike) -> Array:
    return np.subtract(angles, 2 * np.pi * np.rint(np.divide(angles, 2 * np.pi)))
