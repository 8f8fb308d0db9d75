"""Finding the points among a file's named arrays, as an .npz or a plain HDF5 file has them."""

import math
import re
from collections.abc import Callable, Mapping
from types import EllipsisType
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.pointsets import arrays
from viewer.pointsets.columns import axes_among
from viewer.pointsets.pointset import PointSet

Shapes = Mapping[str, tuple[tuple[int, ...], np.dtype[Any]]]
Fetch = Callable[[str, int | EllipsisType], Array]  # one frame of an array, or all of it

_OTHER_VECTORS = re.compile(r"(?i)[vfan]|(vel|acc|force|norm|colo|rgb|face|tri)[a-z_]*")


def frames_among(shapes: Shapes, fetch: Fetch) -> tuple[int, Callable[[int], PointSet]]:
    """How many frames there are, and how to read one.

    The positions are the arrays named for them, or else the largest that could hold points. Any
    other array with a row for each point is an attribute.
    """
    axes, notes = axes_in(shapes), tuple[str, ...]()
    if len({shapes[name][0] for name in axes}) > 1 or (len(axes) > 1 and not shapes[axes[0]][0]):
        axes = ()
    if not axes:
        fitting = [name for name, (shape, dtype) in shapes.items() if holds_points(shape, dtype)]
        if not fitting:
            listed = ", ".join(f"{name} {shape}" for name, (shape, _) in list(shapes.items())[:8])
            raise InputError(f"No array in it holds points. Add one of (n, 3) beside [{listed}].")
        axes = (max(fitting, key=lambda name: _likelihood(name, *shapes[name])),)
        if len(fitting) > 1:
            notes = (f"No array is named positions, so {axes[0]} is taken for them.",)
    shape, dtype = shapes[axes[0]]
    if len(axes) == 1:
        arrays.check_shape(shape, dtype)
    is_film = arrays.has_frames(shape, dtype) if len(axes) == 1 else len(shape) == 2
    frames, count = shape[:2] if is_film else (1, shape[0])

    def read(number: int) -> PointSet:
        found = {}
        for name, (own, kind) in shapes.items():
            if name in axes or (kind.kind in "fiubUS" and 0 not in own[1:]):
                if is_film and own[:2] == (frames, count):
                    found[name] = fetch(name, number)
                elif own[:1] == (count,):
                    found[name] = fetch(name, ...)
        if len(axes) > 1:
            return arrays.as_point_set(found)
        return arrays.as_point_set(found.pop(axes[0]), found, notes=notes, up=None)

    return (frames, read) if frames else (1, lambda _: arrays.as_point_set([]))


def _likelihood(name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, ...]:
    """Of holding the positions. A mesh has more faces than vertices, but they are integers."""
    return not _OTHER_VECTORS.fullmatch(name), shape[-1] == 3, dtype.kind == "f", math.prod(shape)


def axes_in(shapes: Shapes) -> tuple[str, ...]:
    return axes_among({name: np.broadcast_to(0, shape) for name, (shape, _) in shapes.items()})


def holds_points(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bool:
    try:
        arrays.check_shape(shape, dtype)
    except InputError:
        return False
    return bool(axes_among(dtype.names)) if dtype.names else len(shape) > 1
