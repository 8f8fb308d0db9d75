"""Between joints and joint angles, in NumPy. Leading axes are batches."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array


def joints_from(base: ArrayLike, lengths: ArrayLike, angles: ArrayLike) -> Array:
    """Forward kinematics: (..., n + 1, 2) joints from (..., n) angles, each against the last."""
    spans = np.multiply(lengths, np.exp(1j * np.cumsum(angles, axis=-1)))
    points = np.zeros((*spans.shape[:-1], spans.shape[-1] + 1, 1), dtype=complex)
    np.cumsum(spans, axis=-1, out=points[..., 1:, 0])
    return points.view(float) + np.asarray(base)[..., np.newaxis, :]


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
