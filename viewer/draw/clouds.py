"""The particles of one call, checked, and still in the caller's own arrays."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.draw.buffers import Snapshot, derive, version_of
from viewer.draw.colours import as_colours, as_ramp, check_scale, span_of

Look = Literal["soft", "glow", "solid", "flake"]
Method = Literal["auto", "sprites", "compute", "haze", "each"]
LOOKS, METHODS = get_args(Look), get_args(Method)

MOST_FOR_EACH = 50_000  # particles that may have a draw call each
MOST_PARTICLES = 2**31 - 1

_SPANS = (1e-30, 1e30)  # widths; the values in a narrower or a wider one do not fit float32


class Slab(NamedTuple):
    """The points for which low ≤ normal · point ≤ high."""

    normal: tuple[float, float, float]
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Cloud:
    """Each of `size`, `opacity` and `colour` has one value, or a first axis of particles."""

    positions: Array  # (n, 2) or (n, 3)
    size: Array
    opacity: Array
    colour: Array  # three or four channels, perhaps uint8; with `values`, the stops of a ramp
    values: Array | None
    span: tuple[float, float]  # the values at the ends of the ramp
    blur: float
    slab: Slab | None = None
    numbers: Array | None = None  # of a part of a cloud: each particle's place in the whole
    weight: float = 1.0  # of a sample of a cloud: how many particles each stands for
    narrowest: float = 0.0  # square pixels of variance; any up to this are drawn by other means

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def has_one_colour(self) -> bool:
        return self.colour.ndim == 1

    @property
    def is_skipped(self) -> bool:
        """Whether it has no particles, or a number that they all share is not finite."""
        numbers = [float(each) for each in (self.size, self.opacity) if not each.ndim]
        numbers += self.colour.tolist() if self.has_one_colour else []
        return not (len(self) and math.isfinite(sum(numbers)))

    @property
    def columns(self) -> dict[str, Array]:
        """The arrays that have a row for each particle, by the names of their fields."""
        columns = {"positions": self.positions, "values": self.values, "numbers": self.numbers}
        columns |= {"size": self.size, "opacity": self.opacity}
        if self.values is None and not self.has_one_colour:
            columns["colour"] = self.colour
        return {name: each for name, each in columns.items() if each is not None and each.ndim}

    def part(self, indices: Array, weight: float = 1.0) -> "Cloud":
        """A copy of some of its particles."""
        taken: dict[str, Any] = {name: each[indices] for name, each in self.columns.items()}
        # Numbers only tell crystals apart, so it does no harm that float32 has them repeat.
        taken.setdefault("numbers", (indices % 2**24).astype("f4"))
        return replace(self, weight=self.weight * weight, **taken)

    def version(self, snapshot: Snapshot) -> Hashable | None:
        """Of all its columns together, or None if any of them may have changed."""
        versions = tuple((name, version_of(each, snapshot)) for name, each in self.columns.items())
        return versions if all(version for _, version in versions) else None

    @property
    def style(self) -> Hashable:
        """All that its particles share."""
        own = self.columns
        shared = [getattr(self, name) for name in ("size", "opacity", "colour") if name not in own]
        return *(each.tobytes() for each in shared), self.span, self.blur, self.slab, self.weight


def as_positions(positions: Any, *, film: bool = False) -> Array:
    """An array of points, in whatever type of number it has. A `film` may have frames of them."""
    shapes = "(n, 2) or (n, 3)" + (", or either after an axis of frames" if film else "")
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
    positions: Any,
    size: Any,
    colour: Any,
    values: Any,
    opacity: Any,
    span: Any,
    blur: float,
    slab: Any,
) -> Cloud:
    """From the arguments of `Picture.particles`. It seldom walks an array of floats."""
    points = _readable(as_positions(positions))
    count = len(points)
    if values is None:
        colours = _colours(colour, count)
    else:
        colours, values = as_ramp(colour), np.broadcast_to(_column("values", values, count), count)
    if span is None:
        span = (0, 1) if values is None else span_of(values)
    low, high = map(float, span)
    if not (low != high and np.isfinite([low, high]).all() and 0 <= blur < np.inf):
        raise InputError("span takes two different numbers, and blur one that is 0 or more.")
    if values is not None and not _SPANS[0] < abs(high - low) < _SPANS[1]:
        values, low, high = (values.astype(float) - low) / (high - low), 0.0, 1.0
    sizes, opacities = _column("size", size, count), _column("opacity", opacity, count)
    kept = None if slab is None else _slab(slab)
    return Cloud(points, sizes, opacities, colours, values, (low, high), float(blur), kept)


def _colours(colour: Any, count: int) -> Array:
    if isinstance(colour, np.ndarray) and colour.ndim == 2 and colour.shape[1] in (3, 4):
        is_scaled = np.ma.is_masked(colour) and colour.dtype == np.uint8  # to make room for NaN
        colours = _unmasked(colour / 255 if is_scaled else colour)
        if colours.dtype != np.uint8:
            check_scale(colours)
            colours = _readable(colours)
    else:
        colours = as_colours(colour) if np.size(colour) else np.empty((0, 4))
    if colours.ndim > 2 or (colours.ndim == 2 and len(colours) not in (1, count)):
        raise InputError(
            f"colour takes one colour or {count:,}, not {len(colours):,}. "
            "For a ramp, give values too."
        )
    return as_colours(colours[0]) if colours.shape[:-1] == (1,) else colours


def _column(name: str, given: Any, count: int) -> Array:
    array = _unmasked(given)
    is_column = array.shape in ((count,), (count, 1))
    if array.dtype.kind not in "fiub" or not (array.size == 1 or is_column):
        raise InputError(
            f"{name} takes one number or {count:,}, not {array.dtype} of shape {array.shape}."
        )
    return array.reshape(()).astype(float) if array.size == 1 else _readable(array.reshape(count))


def _slab(given: Any) -> Slab:
    try:
        normal, low, high = given
        x, y, z = np.append(np.asarray(normal, float), [0] * (3 - len(normal))).tolist()
        slab = Slab((x, y, z), float(low), float(high))
        if np.isfinite(slab.normal).all() and not np.isnan(slab[1:]).any():
            return slab
    except (TypeError, ValueError):
        pass
    raise InputError("slab takes a normal and two numbers, such as ((0, 0, 1), 10, 20).")


def _unmasked(given: Any) -> Array:
    """What a masked array hides becomes NaN, and so is skipped."""
    return np.where(given.mask, np.nan, given) if np.ma.is_masked(given) else np.asarray(given)


def _readable(array: Array) -> Array:
    """The array itself if it is float32 or float64, with any strides. Others are converted."""
    if array.dtype in (np.float32, np.float64) and array.flags.aligned:
        return array
    return derive(array, _as_floats)


def _as_floats(array: Array) -> Array:
    return array.astype(np.result_type(array.dtype, "f4") if array.itemsize < 8 else "f8")
