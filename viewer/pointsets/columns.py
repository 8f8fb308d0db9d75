"""From named columns to a PointSet: which are the axes, which the colours, and what the rest are.

Every format that is a table, in text, in records or in memory, is read through here.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.memory import require_memory
from viewer.base.units import METRES, SYMBOLS
from viewer.base.values import fold
from viewer.pointsets import progress
from viewer.pointsets.pointset import MOST_POINTS, Attributes, PointSet, Rows, Triple, frozen

MOST_COLUMNS = 4096
SAMPLED_POINTS = 200_000

_USUAL_COLUMNS = 16  # that a table of points has at most, if it gives them no names
_FEWEST_STEPS = 10  # that are not even by chance
_WITH_UNIT = re.compile(r"(.+?)[\s_]*(?:[(\[]\s*(.*?)\s*[)\]]|[\s_/](mm|cm|km|m|ft|um|nm|deg))")
_LONGITUDES = ("longitude", "lon", "long", "lng")
_HEIGHTS = ("elevation", "elev", "height", "altitude", "alt")
_AXIS_SPELLINGS = (  # the likeliest first
    ("x", "points:0", "points_0", "easting", "east", *_LONGITUDES),
    ("y", "points:1", "points_1", "northing", "north", "latitude", "lat"),
    ("z", "points:2", "points_2", *_HEIGHTS),
)
_PLACE_WORDS = r"(?:positions?|pos|coordinates?|coords?|points?|location|loc|cartesian|p|r)[ _.:]?"
_PLACES = ("positions", "position", "points", "xyz", "pos", "coordinates", "coords", "vertices")
_CHANNEL_SPELLINGS = (
    ("red", "green", "blue"),
    ("r", "g", "b"),
    ("diffuse_red", "diffuse_green", "diffuse_blue"),
    ("rf", "gf", "bf"),
    ("f_dc_0", "f_dc_1", "f_dc_2"),
)
_COLOUR_NAMES = ("rgb", "rgba", "colours", "colors", "colour", "color")
_FIRST_HARMONIC = 0.5 / math.sqrt(math.pi)  # a Gaussian splat keeps its colour as a multiple of it
_EQUATORIAL_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.006_694_38  # WGS 84, in metres


def split_unit(name: str) -> tuple[str, str]:
    """The folded name and the unit of length in a heading such as "X (m)" or "z_ft"."""
    if not (match := _WITH_UNIT.fullmatch(fold(name))):
        return fold(name), ""
    return match[1], SYMBOLS.get(match[2] or match[3] or "", "")


def axes_among(names: Iterable[str]) -> tuple[str, ...]:
    """The columns for x, y and perhaps z; or one column that holds them all; or none.

    `names` may be a mapping of them to their arrays.
    """
    by_bare = {split_unit(name)[0]: name for name in reversed(list(names))}
    whole = [by_bare[each] for each in _PLACES if each in by_bare]
    if isinstance(names, Mapping) and (rows := [name for name in whole if names[name].ndim > 1]):
        return (rows[0],)
    found = []
    for spellings in _AXIS_SPELLINGS:
        pattern = f"{_PLACE_WORDS}{spellings[0]}|{spellings[0]}[ _.]?{_PLACE_WORDS}"
        matches = [by_bare[each] for each in spellings if each in by_bare]
        matches += [name for bare, name in by_bare.items() if re.fullmatch(pattern, bare)]
        found.append(matches[0] if matches else None)
    if found[0] and found[1]:
        return tuple(filter(None, found))
    if {"e", "n"} <= by_bare.keys() and (height := found[2] or by_bare.get("h")):
        return by_bare["e"], by_bare["n"], height
    return tuple(whole[:1])


def _channels_among(columns: Mapping[str, Array]) -> tuple[str, ...]:
    """Three columns for red, green and blue; or one that holds them all; or none."""
    numeric = {fold(name): name for name, each in columns.items() if each.dtype.kind in "fiu"}
    for spellings in _CHANNEL_SPELLINGS:
        if all(each in numeric and columns[numeric[each]].ndim == 1 for each in spellings):
            return tuple(numeric[each] for each in spellings)
    for name in (numeric[each] for each in _COLOUR_NAMES if each in numeric):
        shape = columns[name].shape[1:]
        if shape in ((3,), (4,)) or (not shape and fold(name) in ("rgb", "rgba")):
            return (name,)
    return ()


def distinct(names: Sequence[str]) -> list[str]:
    """Headings, with a name for each that is blank and a number for each that comes again."""
    if len(names) > MOST_COLUMNS:
        raise InputError(f"It has {len(names):,} columns, and {MOST_COLUMNS:,} is the limit.")
    unique: dict[str, None] = {}
    for number, heading in enumerate(names, start=1):
        name = heading.strip() or f"column{number}"
        while name in unique:
            name = f"{name}_{number}"
        unique[name] = None
    return list(unique)


def name_bare_columns(
    sample: Sequence[Array], *, intensity_first: bool = False
) -> tuple[list[str], tuple[str, ...]]:
    """Names for columns that have none, from what their first rows hold, and any doubt.

    The first three are the axes. Three of unit length are a normal, and three in the range of a
    colour are one. `intensity_first` settles the order of seven, as the PTS format does.
    """
    names = [*"xyz", *(f"column{number + 1}" for number in range(3, len(sample)))][: len(sample)]
    triples = {
        first: np.column_stack(sample[first : first + 3]).astype(float)
        for first in range(3, min(len(sample) - 2, 8))
        if all(each.dtype.kind in "fiu" for each in sample[first : first + 3])
    }
    normal = next((first for first, each in triples.items() if _are_normals(each)), None)
    if normal:
        names[normal : normal + 3] = "nx", "ny", "nz"
    firsts = [
        first
        for first, each in triples.items()
        if (not normal or abs(first - normal) > 2) and _are_colours(each)
    ]
    notes: tuple[str, ...] = ()
    if firsts[:2] == [3, 4]:
        fourth, fifth, sixth, seventh = (each.astype(float) for each in sample[3:7])
        is_opaque = (seventh == seventh[0]).all() and seventh[0] in (1, 255)
        if not (intensity_first or is_opaque):
            # A picture's channels are more like one another than like anything else.
            intensity_first = np.abs(seventh - sixth).mean() < np.abs(fourth - fifth).mean() or (
                np.ptp(seventh) > 0 and np.ptp(fourth) == 0
            )
            taken = "5 to 7" if intensity_first else "4 to 6"
            notes = (f"Columns {taken} were taken as the colour. A line of names would settle it.",)
        firsts = [4 if intensity_first else 3]
    if firsts:
        names[firsts[0] : firsts[0] + 3] = "red", "green", "blue"
    if len(names) > 3 and names[3] == "column4" and (intensity_first or firsts[:1] == [4]):
        names[3] = "intensity"
    return names, notes + _doubts_of_axes(sample, has_spare="column4" in names)


def _doubts_of_axes(sample: Sequence[Array], *, has_spare: bool) -> tuple[str, ...]:
    """Whether the first three columns may not be the axes. A spare fourth could be the last."""
    if has_spare and len(sample) > _USUAL_COLUMNS:
        return (
            f"The first three of its {len(sample):,} columns were taken as x, y and z. "
            "If it is a grid, or has a row for each axis, give each point a row.",
        )
    if has_spare and _is_steady(sample[0]):
        return (
            "Column 1 rises steadily, as a time does, but was taken as x. "
            "Naming the columns would settle it.",
        )
    return ()


def _is_steady(column: Array) -> bool:
    """Sorted positions also rise, but by uneven steps."""
    with np.errstate(all="ignore"):
        steps = np.diff(column.astype(float))
        return bool(len(steps) >= _FEWEST_STEPS and 0 < steps.max() / 3 < steps.min())


def _are_normals(triples: Array) -> bool:
    with np.errstate(over="ignore"):
        is_unit = np.abs(np.linalg.norm(triples, axis=1) - 1) < 0.002
    is_primary = np.isin(triples, (0, 1)).all() and np.ptp(triples, axis=0).any()
    return bool(len(triples) and is_unit.mean() > 0.9 and not is_primary)


def _are_colours(triples: Array) -> bool:
    triples = triples[np.isfinite(triples).all(axis=1)]
    if not len(triples) or triples.min() < 0:
        return False
    greatest = triples.max(axis=0)
    if greatest.max() <= 1:
        return True
    # An intensity beside a return number or a class is whole too, but far larger than they are.
    is_code = (greatest <= 31) & (np.ptp(triples, axis=0) > 0) & (greatest.max() > 8 * greatest)
    is_wide = (greatest > 255).any() and ((greatest > 0) & (greatest <= 255)).any()
    is_whole = (triples == np.rint(triples)).all()
    return bool(is_whole and greatest.max() <= 65535 and not is_wide and is_code.sum() < 2)


def as_colours(channels: Array) -> Array | None:
    """Uint8 (n, 3), from channels that reach 1, 255 or 65535, or are packed in 32 bits.

    All zeros mean that a file has a place for colours, and none in it.
    """
    if channels.ndim == 1:
        if channels.dtype.kind == "f":
            # Some writers print the integer, alpha and all, under a heading that says float.
            is_integer = ((channels >= 0xFF000000) & (channels < 2**32)).all()
            with np.errstate(over="ignore", invalid="ignore"):
                channels = channels.astype("u4") if is_integer else channels.astype("f4").view("u4")
        channels = channels.astype("<u4").view("u1").reshape(-1, 4)[:, 2::-1].copy()
        return frozen(channels) if channels.any() else None
    channels = channels[:, :3]
    if channels.dtype.kind == "f":
        channels = np.nan_to_num(channels, posinf=0, neginf=0)
    if (greatest := channels.max(initial=0)) <= 0:
        return None
    if channels.dtype == np.uint8 and greatest > 1:
        return channels
    if greatest > 255:
        levels = np.clip(channels, 0, None) // 256
    else:
        levels = np.clip(channels, 0, None) * np.float32(255 if greatest < 1.5 else 1) + 0.5
    return frozen(np.minimum(levels, 255).astype("u1"))


def narrowed(column: Array) -> Array:
    """Numbers that were parsed as floats, in the smallest integer type if all are whole."""
    if column.dtype.kind != "f" or not len(column) or not float(column[0]).is_integer():
        return column
    low, high = column.min(), column.max()
    for kind in (np.uint8, np.uint16, np.int32, np.int64):
        if np.iinfo(kind).min <= low and high <= min(np.iinfo(kind).max, 2**53):
            whole = column.astype(kind)
            return whole if (whole == column).all() else column
    return column


def degrees_to_metres(latitude: float) -> tuple[float, float]:
    """The length of a degree of longitude, and of one of latitude."""
    flattening = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    across = math.radians(_EQUATORIAL_RADIUS) / math.sqrt(flattening)
    east = across * max(math.cos(math.radians(latitude)), 1e-6)
    return east, across * (1 - _ECCENTRICITY_SQUARED) / flattening


def check_count(count: int, bytes_each: int) -> None:
    """Refuse a frame that is past the limit, or would not fit in memory."""
    if count > MOST_POINTS:
        raise InputError(f"It has {count:,} points, and {MOST_POINTS:,} is the limit. Split it.")
    require_memory(count * bytes_each, f"{count:,} points")


class GrowingArray:
    """Rows that arrive in blocks. It widens its type and lengthens itself as they need."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._count = capacity, 0
        self._array = np.empty(0)

    def extend(self, *columns: Array) -> None:
        """Add one array's rows, or several columns side by side."""
        kind = np.result_type(*columns).newbyteorder("=")
        stop = self._count + len(columns[0])
        if not self._count:
            row = columns[0].shape[1:] if len(columns) == 1 else (len(columns),)
            self._array = np.empty((max(self._capacity, stop), *row), kind)
        elif not np.can_cast(kind, self._array.dtype) or stop > len(self._array):
            length = len(self._array) if stop <= len(self._array) else stop + stop // 4
            kind = np.result_type(kind, self._array)
            check_count(length, kind.itemsize * math.prod(self._array.shape[1:]))
            old, self._array = self._array, np.empty((length, *self._array.shape[1:]), kind)
            self._array[: self._count] = old[: self._count]
        if len(columns) == 1:
            self._array[self._count : stop] = columns[0]
        elif (joined := _side_by_side(columns, self._array.dtype)) is not None:
            self._array[self._count : stop].view(joined.dtype)[:, 0] = joined
        else:
            for place, column in enumerate(columns):
                self._array[self._count : stop, place] = column
        self._count = stop

    def rows(self, which: Rows) -> Array:
        """Memory past the last row has never been touched, so it costs nothing to keep."""
        return self._array[: self._count][which]


def _side_by_side(columns: Sequence[Array], dtype: np.dtype[Any]) -> Array | None:
    """Neighbouring fields of a record as one, which is copied in one pass and not in several."""
    first = columns[0]
    start, size = first.ctypes.data, first.itemsize
    for place, column in enumerate(columns):
        is_alike = (column.dtype, column.strides) == (dtype, first.strides)
        if not (is_alike and column.ctypes.data == start + place * size):
            return None
    rows = np.lib.stride_tricks.as_strided(
        first, (len(first), len(columns)), (*first.strides, size)
    )
    return rows.view(f"V{size * len(columns)}")[:, 0]


def sampled_rows(count: int, most: int = SAMPLED_POINTS) -> Array:
    """One row at random from each of `most` equal runs, so no order of the data biases it."""
    if count <= most:
        return np.arange(count)
    edges = np.arange(most + 1) * count // most
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


class _Layout(NamedTuple):
    axes: tuple[str, ...]
    channels: tuple[str, ...]
    others: tuple[str, ...]
    is_flat: bool


class Collector:
    """Gathers blocks of named columns into a PointSet, holding each number once."""

    def __init__(self, expected: int, **facts: Any) -> None:
        """`expected` is the count of rows, or a guess at it. `facts` go to the PointSet."""
        self.count, self.facts = 0, facts
        self._expected = expected
        self._layout: _Layout | None = None
        self._arrays: dict[tuple[str, ...], GrowingArray] = {}

    def add(self, columns: Mapping[str, Array], share: float | None = None) -> None:
        """Copy in some rows. `share` is how much of the file has now been read."""
        if self._layout is None:
            self._layout = layout = _layout_of(columns)
            row_size = sum(each.itemsize * math.prod(each.shape[1:]) for each in columns.values())
            check_count(self._expected, row_size)
            groups = (layout.axes, layout.channels, *((name,) for name in layout.others))
            self._arrays = {group: GrowingArray(self._expected) for group in groups if group}
        for group, array in self._arrays.items():
            parts = [columns[name] for name in group]
            array.extend(*(_as_coordinates(parts) if group is self._layout.axes else parts))
        self.count += len(columns[self._layout.axes[0]])
        if share is not None:
            progress.report(share, lambda: self._point_set(sampled_rows(self.count)))

    def finish(self) -> PointSet:
        if self._layout is None:
            return PointSet(frozen(np.empty((0, 3))), **self.facts)
        return self._point_set(slice(None))

    def _point_set(self, rows: Rows) -> PointSet:
        assert self._layout
        axes, channels, others, is_flat = self._layout
        arrays = {group: frozen(array.rows(rows)) for group, array in self._arrays.items()}
        attributes = {name: arrays[name,] for name in others}
        colours = None
        if len(channels) == 3:
            attributes |= dict(zip(channels, arrays[channels].T, strict=True))
        if channels and fold(channels[0]) == "f_dc_0":
            colours = as_colours(np.clip(0.5 + _FIRST_HARMONIC * arrays[channels], 0, 1))
        elif channels:
            colours = as_colours(arrays[channels])
        facts = self.facts | _units_of(axes, arrays[axes])
        return PointSet(arrays[axes], Attributes(attributes), colours, is_flat=is_flat, **facts)


def _layout_of(columns: Mapping[str, Array]) -> _Layout:
    axes = axes_among(columns)
    shapes = {columns[name].shape[1:] for name in axes}
    if not (shapes == {()} if len(axes) > 1 else shapes in ({(2,)}, {(3,)})):
        listed = ", ".join(list(columns)[:12]) or "none"
        raise InputError(f"No columns hold x, y and z. Give three those names. It has: {listed}.")
    for name in axes:
        if columns[name].dtype.kind not in "fiub":
            raise InputError(f"Positions take real numbers, but {name} is {columns[name].dtype}.")
    channels = _channels_among(columns)
    others = tuple(name for name in columns if name not in axes + channels)
    return _Layout(axes, channels, others, is_flat=len(axes) == 2 or shapes == {(2,)})


def _as_coordinates(parts: list[Array]) -> list[Array]:
    """Floats for all three axes. Points of two numbers lie at z = 0."""
    parts = [each.astype(np.result_type(each, "f4"), copy=False) for each in parts]
    parts = [each.astype(float) if each.itemsize > 8 else each for each in parts]
    if len(parts) == 1 and parts[0].shape[1] == 2:
        parts = list(parts[0].T)
    return [*parts, np.zeros_like(parts[0])] if len(parts) == 2 else parts


def _units_of(axes: tuple[str, ...], positions: Array) -> dict[str, Any]:
    """What the axes' headings say of their units."""
    names, units = zip(*map(split_unit, axes), strict=True)
    facts: dict[str, Any] = {"up": "z"} if names[-1] in _HEIGHTS else {}
    heights = METRES.get(units[-1], 1.0) if len(axes) == 3 else 1.0
    first = positions[:1000][np.isfinite(positions[:1000]).all(axis=1)]
    if names[0] in _LONGITUDES and len(first) and (np.abs(first[:, :2]) <= (360, 90)).all():
        stretch: Triple = (*degrees_to_metres(round(float(np.median(first[:, 1])), 1)), heights)
        return facts | {"stretch": stretch, "unit": "m", "up": "z"}
    if units[0]:
        x, y, z = (METRES[each or units[0]] / METRES[units[0]] for each in (*units, "", "")[:3])
        return facts | {"stretch": (x, y, z), "unit": units[0]}
    return facts
