"""The particles of one call, checked, and still in the caller's own arrays."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.draw.colours import as_colours, as_ramp

Look = Literal["soft", "glow", "solid", "flake"]
Method = Literal["auto", "sprites", "haze", "each"]
LOOKS, METHODS = get_args(Look), get_args(Method)

MOST_FOR_EACH = 50_000  # particles that may have a draw call each
MOST_PARTICLES = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Cloud:
    """Each of `size`, `opacity` and `colour` has one value, or a first axis of particles."""

    positions: Array  # (n, 2) or (n, 3)
    size: Array
    opacity: Array
    colour: Array  # three or four channels; with `values`, the stops of a ramp
    values: Array | None
    span: tuple[float, float]  # the values at the ends of the ramp
    blur: float
    numbers: Array | None = None  # of a part of a cloud: each particle's place in the whole

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def has_one_colour(self) -> bool:
        return self.colour.ndim == 1

    def part(self, which: Array | slice) -> "Cloud":
        """Some of its particles. A slice copies nothing."""
        is_ramp = self.values is not None
        numbers = self.numbers[which] if self.numbers is not None else which
        return replace(
            self,
            positions=self.positions[which],
            size=self.size[which] if self.size.ndim else self.size,
            opacity=self.opacity[which] if self.opacity.ndim else self.opacity,
            colour=self.colour if is_ramp or self.has_one_colour else self.colour[which],
            values=None if self.values is None else self.values[which],
            numbers=None if isinstance(numbers, slice) else numbers,
        )


def as_positions(positions: Any, *, film: bool = False) -> Array:
    """An array of points, in whatever type of number it has. A `film` may have frames of them."""
    shapes = "(n, 2) or (n, 3)" + ", or either after an axis of frames" * film
    try:
        array = _unmasked(positions)
    except ValueError:
        raise InputError(f"Positions take the shape {shapes}, but these rows differ.") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"Positions take real numbers of shape {shapes}, not {array.dtype}.")
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.ndim not in (2, 2 + film) or array.shape[-1] not in (2, 3):
        hint = ""
        if array.ndim == 2 and len(array) in (2, 3):
            hint = " Transpose them with .T"
        elif film and array.ndim == 3 and array.shape[1] in (2, 3):
            hint = " Transpose each frame with .mT"
        raise InputError(f"Positions take the shape {shapes}, not {array.shape}.{hint}")
    if array.shape[-2] > MOST_PARTICLES:
        raise InputError(f"A cloud takes {MOST_PARTICLES:,} particles at most. Split it.")
    return array


def make_cloud(
    positions: Any, size: Any, colour: Any, values: Any, span: Any, opacity: Any, blur: float
) -> Cloud:
    points = _readable(as_positions(positions))
    count = len(points)
    if values is not None:
        colours, values = as_ramp(colour), np.broadcast_to(_column("values", values, count), count)
    elif isinstance(colour, np.ndarray) and colour.ndim == 2 and colour.shape[1] in (3, 4):
        if colour.dtype.kind in "iu" and colour.dtype != np.uint8 and colour.max(initial=0) > 1:
            raise InputError("colour takes numbers from 0 to 1, or uint8. Divide by their range.")
        colours = colour / np.float32(255) if colour.dtype == np.uint8 else _readable(colour)
    else:
        colours = as_colours(colour) if np.size(colour) else np.empty((0, 4))
    if values is None and colours.ndim > 1:
        if colours.ndim > 2 or len(colours) not in (1, count):
            raise InputError(
                f"colour takes one colour or {count:,}, not {len(colours):,}. "
                "For a ramp, give values too."
            )
        colours = as_colours(colours[0]) if len(colours) == 1 else colours
    low, high = map(float, span)
    if not (low != high and np.isfinite([low, high]).all() and 0 <= blur < np.inf):
        raise InputError("span takes two different numbers, and blur one that is 0 or more.")
    sizes, opacities = _column("size", size, count), _column("opacity", opacity, count)
    return Cloud(points, sizes, opacities, colours, values, (low, high), float(blur))


def _column(name: str, given: Any, count: int) -> Array:
    array = _unmasked(given)
    if array.dtype.kind not in "fiub" or (array.size != 1 and array.shape not in _columns(count)):
        raise InputError(
            f"{name} takes one number or {count:,}, not {array.dtype} of shape {array.shape}."
        )
    return array.reshape(()).astype(float) if array.size == 1 else _readable(array.reshape(count))


def _unmasked(given: Any) -> Array:
    """What a masked array hides becomes NaN, and so is skipped."""
    return np.where(given.mask, np.nan, given) if np.ma.is_masked(given) else np.asarray(given)


def _columns(count: int) -> tuple[tuple[int, ...], ...]:
    return (count,), (count, 1)


def _readable(array: Array) -> Array:
    """The array itself if it is float32 or float64, with any strides. Others are converted."""
    if array.dtype in (np.float32, np.float64) and array.flags.aligned:
        return array
    return array.astype(np.result_type(array.dtype, "f4") if array.itemsize < 8 else "f8")
