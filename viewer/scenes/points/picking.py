"""The point under the pointer, found on the processor so that a saved run picks the same one."""

from collections.abc import Callable

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.camera import Ray
from viewer.pointsets.pointset import PointSet

_IDENTIFIERS = ("id", "ParticleIDs")
_BLOCK = 2**16  # rows
_DOT_ANGLES = (0.0012, 0.0045)  # radians: the radii of the smallest and largest dots on the screen
_REACH = 0.009  # radians, about a dozen pixels, within which the closest point is taken


def pick(
    positions: Array,
    ray: Ray,
    *,
    radii: Array | float = 0.0,
    spacing: float = 0.0,
    has_perspective: bool = True,
    is_shown: Callable[[Array], Array] | None = None,
    flat_reach: float = 0.0,
) -> int | None:
    """The row of the nearest point that the ray touches, or else of the one that it passes closest.

    Points are balls of `radii`, or dots whose size follows their `spacing`. `is_shown` says which
    of some positions are drawn. A flat view has no depth, and takes the closest in `flat_reach`.
    """
    origin, direction = (np.array(each, float) for each in ray)
    direction /= np.linalg.norm(direction)
    # With no perspective, depth says nothing of the zoom, so a dot may be as small as any.
    dot_angles = _DOT_ANGLES if has_perspective else (0, _DOT_ANGLES[1])
    every_radius = np.broadcast_to(radii, len(positions))
    found = []  # for each block: whether it is missed; by how much, or else its depth; its row
    for first in range(0, len(positions), _BLOCK):
        block, own = positions[first : first + _BLOCK], every_radius[first : first + _BLOCK]
        with np.errstate(over="ignore", invalid="ignore"):
            offsets = np.subtract(block.T, origin[:, np.newaxis], dtype=float, order="C")
            depths = direction @ offsets
            offsets -= direction[:, np.newaxis] * depths
            misses = np.sqrt(np.einsum("ij,ij->j", offsets, offsets))
            is_near = (misses <= np.maximum(flat_reach or _REACH * depths, own)) & (depths > 0)
        near = np.flatnonzero(is_near)
        near = near[is_shown(block[near])] if is_shown else near
        if len(near):
            depths, misses, own = depths[near], misses[near], own[near]
            dots = np.clip(spacing * 0.75, *np.outer(dot_angles, depths))
            is_missed = (misses > np.maximum(own, dots)) | bool(flat_reach)
            surfaces = depths - np.sqrt(np.maximum(own**2 - misses**2, 0))
            scores = np.where(is_missed, misses / depths, surfaces)
            best = np.lexsort((scores, is_missed))[0]
            found.append((bool(is_missed[best]), float(scores[best]), first + int(near[best])))
    return min(found)[2] if found else None


def identifier_of(points: PointSet, row: int) -> int:
    """What names this point in other frames: its id if it has one, and otherwise its row."""
    ids = _identifiers(points)
    return row if ids is None else int(ids[row])


def row_of(points: PointSet, identifier: int, row: int) -> int | None:
    """Where a point that was picked at `row` is in this frame, if it is in it."""
    if (ids := _identifiers(points)) is None:
        return row if row < len(points) else None
    if row < len(ids) and ids[row] == identifier:
        return row
    return next(iter(np.flatnonzero(ids == identifier).tolist()), None)


def _identifiers(points: PointSet) -> Array | None:
    columns = (points.attributes[name] for name in _IDENTIFIERS if name in points.attributes)
    ids = next((each for each in columns if each.dtype.kind in "iu" and each.ndim == 1), None)
    return ids.view("i8") if ids is not None and ids.dtype == np.uint64 else ids
