"""Rigid transforms as (4, 4) matrices, which act on columns. Leading axes are batches."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array


def rotation_about(axis: ArrayLike, angles: ArrayLike) -> Array:
    """Rodrigues's formula: (..., 3, 3) turns about one axis of unit length."""
    cross = np.cross(np.eye(3), np.asarray(axis, dtype=float))
    turns = np.asarray(angles)[..., np.newaxis, np.newaxis]
    return np.eye(3) + np.sin(turns) * cross + (1 - np.cos(turns)) * (cross @ cross)


def pose_from(position: ArrayLike, rpy: ArrayLike = (0, 0, 0)) -> Array:
    """From a position, and turns about the fixed x, y and z axes in that order."""
    roll, pitch, yaw = map(rotation_about, np.eye(3), np.asarray(rpy))
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = yaw @ pitch @ roll, position
    return pose


def z_along(axis: Array) -> Array:
    """A pure rotation that takes z to `axis`, which is of unit length."""
    across = np.cross(np.eye(3)[np.abs(axis).argmin()], axis)
    across /= np.linalg.norm(across)
    pose = np.eye(4)
    pose[:3, :3] = np.column_stack([across, np.cross(axis, across), axis])
    return pose


def moved(points: Array, pose: Array) -> Array:
    return points @ pose[:3, :3].T + pose[:3, 3]
