"""Joints whose range is wider than a full turn, as a robot's base of ±350° is.

Points cannot tell 200° from −160°, so the points of such a chain carry its angles with them. Each
solve is then given the one turn of the range that lies round the present angle, which is all that
the kernels can hold.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.chains.planar.segments import FULL_TURN, OVER_A_TURN

_HALF_WINDOW = FULL_TURN / 2 - 1e-6  # radians; any wider, and a kernel would take it as free


class WoundJoints(np.ndarray[Any, Any]):
    """An array of joints that also knows how far round each has turned."""

    angles: Array | None

    def __array_finalize__(self, source: Any) -> None:
        is_whole = self.shape == np.shape(source)
        self.angles = getattr(source, "angles", None) if is_whole else None

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return result[()] if return_scalar else super().__array_wrap__(result, context, False)


def is_wide(limits: Array) -> Array:
    with np.errstate(invalid="ignore", over="ignore"):
        widths = limits[..., 1] - limits[..., 0]
    return (widths > OVER_A_TURN) & (widths < math.inf)


def wound(joints: Array, angles: Array) -> Array:
    result = joints.view(WoundJoints)
    result.angles = angles
    return result


def one_turn_of(limits: Array, joints: ArrayLike) -> Array:
    """`limits`, with each wide range cut to the turn round its joint's angle.

    Plain points are taken to be in the middle turn, so the true limits hold for them too.
    """
    wide = is_wide(limits)
    low, high = np.moveaxis(np.where(wide[..., np.newaxis], limits, 0), -1, 0)
    known = joints.angles if isinstance(joints, WoundJoints) else None
    angles = (low + high) / 2 if known is None else known
    centres = np.clip(angles, low + _HALF_WINDOW, high - _HALF_WINDOW)
    windows = np.stack([centres - _HALF_WINDOW, centres + _HALF_WINDOW], axis=-1)
    return np.where(wide[..., np.newaxis], windows, limits)
