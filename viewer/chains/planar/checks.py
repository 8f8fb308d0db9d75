"""The solvers' arguments become fresh arrays of one type here, or are refused by name."""

import numbers
import warnings
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.memory import require_memory
from viewer.chains.planar.segments import LARGEST_ANGLE, LARGEST_COORDINATE, SHORTEST_SEGMENT

MOST_SEGMENTS = 10_000
MOST_OBSTACLES = 10_000
NO_LIMITS, NO_OBSTACLES, NO_ANGLES = np.empty((0, 2)), np.empty((0, 3)), np.empty(0)

_FLOAT = np.dtype(float)


def copy_problem(joints: ArrayLike, target: ArrayLike) -> tuple[Array, Array]:
    """Copies of the joints, in their own shape, and of the targets, as rows."""
    poses, targets = copy_numbers(joints, "joints"), copy_numbers(target, "target")
    shape = poses.shape
    if len(shape) not in (2, 3) or shape[-1] != 2 or shape[-2] < 2:
        raise InputError(
            f"joints has shape {shape}. Give two or more x, y points, base first, "
            "in the shape (n + 1, 2) or (chains, n + 1, 2)."
        )
    if shape[-2] - 1 > MOST_SEGMENTS:
        raise InputError(
            f"joints makes {shape[-2] - 1:,} segments, and a chain has at most {MOST_SEGMENTS:,}."
        )
    if targets.shape == (2,) or targets.shape == (*shape[:-2], 2):
        return poses, targets.reshape(-1, 2)
    if len(shape) == 3 or targets.shape[1:] != (2,):
        many = f"one for each chain in the shape ({shape[0]}, 2)" if len(shape) == 3 else "(m, 2)"
        raise InputError(
            f"target has shape {targets.shape}. Give one x, y point in the shape (2,), or {many}."
        )
    return copy_numbers(np.broadcast_to(poses, (len(targets), *shape)), "joints"), targets


def copy_limits(limits: ArrayLike, shape: tuple[int, ...]) -> Array:
    """For joints of that shape. Their values are for a kernel to check."""
    ranges, segments = copy_numbers(limits, "limits"), shape[-2] - 1
    if ranges.shape != (segments, 2) and ranges.shape != (*shape[:-2], segments, 2):
        each = f" or ({shape[0]}, {segments}, 2)" if len(shape) == 3 else ""
        raise InputError(
            f"limits has shape {ranges.shape}. Give a low and a high angle for each segment, "
            f"in the shape ({segments}, 2){each}."
        )
    return ranges


def copy_finite(value: ArrayLike, name: str, *shapes: tuple[int, ...]) -> Array:
    """Finite numbers in one of `shapes`."""
    array = copy_shaped(value, name, *shapes)
    require_finite(array, name)
    return array


def copy_shaped(value: ArrayLike, name: str, *shapes: tuple[int, ...]) -> Array:
    array = copy_numbers(value, name)
    if array.shape not in shapes:
        forms = (f"the shape {shape}" if shape else "one number" for shape in dict.fromkeys(shapes))
        raise InputError(f"{name} has shape {array.shape}. Give {' or '.join(forms)}.")
    return array


def require_finite(array: Array, name: str) -> None:
    if not (finite := np.isfinite(array)).all():
        place = _first(~finite)
        name += str(list(place)) if place else ""
        raise InputError(f"{name} is {array[place]}. Give a finite number.")


def copy_turns(max_turn: ArrayLike, *shapes: tuple[int, ...]) -> Array:
    """One number for every joint, or an array in one of `shapes`."""
    turns = copy_shaped(max_turn, "max_turn", (), *shapes)
    if not (turns >= 0).all():
        raise InputError(f"max_turn cannot be {turns.min():g}. Give radians, 0 or more.")
    return turns


def copy_obstacles(obstacles: ArrayLike | None) -> Array:
    if obstacles is None:
        return NO_OBSTACLES
    discs = copy_numbers(obstacles, "obstacles")
    if discs.shape[1:] != (3,) and discs.shape != (0,):
        raise InputError(
            f"obstacles has shape {discs.shape}. Give the x, y and radius of each disc, "
            "in the shape (k, 3)."
        )
    if len(discs) > MOST_OBSTACLES:
        raise InputError(f"obstacles has {len(discs):,} discs, and the most is {MOST_OBSTACLES:,}.")
    discs = discs.reshape(-1, 3)
    require_finite(discs, "obstacles")
    if len(discs) and discs[:, 2].min() < 0:
        row = discs[:, 2].argmin()
        raise InputError(f"obstacles[{row}] has the radius {discs[row, 2]:g}. Give 0 or more.")
    return discs


def copy_weights(weights: Mapping[Any, float], aimed: list[Any], kind: str) -> Array:
    """A weight for each joint or link that has a target, as a share of the largest."""
    if not isinstance(weights, Mapping):
        raise InputError(f"weights cannot be {quoted(weights)}. Map {kind}s to numbers in a dict.")
    for key, weight in weights.items():
        if key not in aimed:
            raise InputError(f"weights names the {kind} {quoted(key)}, which has no target.")
        if not 1e-6 <= check_amount(weight, f"weights[{quoted(key)}]") <= 1e6:
            raise InputError(f"weights[{quoted(key)}] cannot be {weight:g}. Give from 1e-6 to 1e6.")
    shares = np.array([weights.get(key, 1) for key in aimed], dtype=float)
    return shares / shares.max(initial=1e-6)


def copy_parents(parents: ArrayLike, count: int) -> Array:
    """The parent of each of a skeleton's `count` joints."""
    given = copy_shaped(parents, "parents", (count,))
    if given[0] != -1:
        raise InputError(f"parents[0] is {given[0]:g}. Joint 0 is the root, so give it -1.")
    for index, parent in enumerate(given.tolist()[1:], 1):
        if not (0 <= parent < index and parent.is_integer()):
            raise InputError(
                f"parents[{index}] is {parent:g}. A joint's parent comes before it, "
                f"so give a whole number from 0 to {index - 1}."
            )
    return given.astype(np.int64)


def warn_of_degrees(angles: ArrayLike, name: str, stacklevel: int = 3) -> None:
    """Radians past a full turn are allowed, but round numbers of them are more likely degrees."""
    sizes = np.abs(angles)
    beyond = sizes[(sizes > 7) & (sizes <= 360)]
    if beyond.size and (beyond == beyond.round(4) if name == "limits" else beyond % 0.5 == 0).all():
        warnings.warn(
            f"{name} has {beyond.max():g}, which looks like degrees. "
            "Give radians, as np.radians makes them.",
            stacklevel=stacklevel,
        )


def check_amount(value: object, name: str) -> float:
    """A finite number, zero or more."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    is_number = isinstance(value, float | numbers.Real) and not isinstance(value, bool)
    if not (is_number and 0 <= value <= LARGEST_COORDINATE):  # type: ignore[operator]
        raise InputError(f"{name} cannot be {quoted(value)}. Give a finite number, 0 or more.")
    return float(value)  # type: ignore[arg-type]


def check_count(value: object, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 0:
        raise InputError(f"{name} cannot be {quoted(value)}. Give a whole number, 0 or more.")
    return min(int(value), 2**62)


def refuse_values(
    poses: Array, targets: Array, limits: Array, parents: Array | None = None
) -> NoReturn:
    """Name the value that a kernel turned down. Kernels check as they go, which costs nothing."""
    with np.errstate(all="ignore"):
        low, high = limits[..., 0], limits[..., 1]
        sound = (low <= high) & ((np.abs(low + high) / 2 <= LARGEST_ANGLE) | (-low == high))
        starts = poses[..., :-1, :] if parents is None else poses[parents[1:]]
        lengths = np.hypot(*np.moveaxis(poses[..., 1:, :] - starts, -1, 0))
    if not sound.all():
        place = _first(~sound)
        raise InputError(
            f"limits{list(place)} is {low[place]:g} to {high[place]:g}. Give radians, low then "
            "high and within ±1e6, or -inf and inf for a free joint. "
            "A range across 180° is written as 2 to 4."
        )
    if not np.isfinite(targets).all():
        row = _first(~np.isfinite(targets))[0]
        name = f"target[{row}]" if len(targets) > 1 else "target"
        raise InputError(f"{name} is {tuple(targets[row].tolist())}. It must have no NaN or inf.")
    if not np.isfinite(poses).all():
        place = _first(~np.isfinite(poses))[:-1]
        raise InputError(
            f"joints{list(place)} is {tuple(poses[place].tolist())}. It must have no NaN or inf."
        )
    if (faults := (lengths < SHORTEST_SEGMENT) | (lengths > LARGEST_COORDINATE)).any():
        place = _first(faults)
        fault = "zero length. Move its ends apart" if lengths[place] < 1 else "a length over 1e300"
        if parents is None:
            raise InputError(f"The segment that starts at joints{list(place)} has {fault}.")
        raise InputError(f"The bone that ends at joints[{place[0] + 1}] has {fault}.")
    raise InputError(
        f"target is {np.abs(targets).max():g} from the origin, where rounding would spoil the "
        "lengths of the segments. Keep it within 1e11 times the shortest of them."
    )


def _first(faults: Array) -> tuple[int, ...]:
    return tuple(int(index) for index in np.unravel_index(faults.argmax(), faults.shape))


def copy_numbers(value: ArrayLike, name: str) -> Array:
    """A copy also spares a compile for each layout, and for arrays that are read-only."""
    if type(value) is np.ndarray and value.dtype is _FLOAT and value.ndim < 3:
        return value.copy()  # the usual case; the checks below would add a tenth to a solve
    try:
        array = np.asarray(value)
        if array.dtype.kind in "fiuO":  # objects are fractions, or very large integers
            if array.ndim == 3:
                require_memory(8 * array.size + 64 * len(array), f"{len(array):,} chains")
            return array.astype(_FLOAT, "C")
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be real numbers in a regular shape, not {quoted(value)}.")
