"""Point sets from data in memory: arrays, structured arrays, mappings and data frames.

Each frame is copied as it is taken, so that what is on show cannot change under the renderer.
"""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.foreign import is_array, to_numpy
from viewer.pointsets.columns import Collector, axes_among, distinct, name_bare_columns
from viewer.pointsets.pointset import Attributes, PointSet, frozen

_SHAPES = "(n, 2), (n, 3) or (n, more), or one of those after an axis of frames"
_SAMPLED_ROWS = 2000  # that unnamed columns are judged by
_WIDEST = 64  # columns, past which an array that is wider than it is long has been transposed


class LazyFrames(Sequence[PointSet]):
    """Frames that are made each time that they are asked for."""

    def __init__(self, count: int, read: Callable[[int], PointSet]) -> None:
        self._count, self._read = count, read

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> PointSet: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[PointSet]: ...
    def __getitem__(self, index: int | slice) -> PointSet | Sequence[PointSet]:
        if isinstance(index, slice):
            chosen = range(len(self))[index]
            return LazyFrames(len(chosen), lambda place: self[chosen[place]])
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no frame {index}: there are {len(self):,}.")
        return self._read(index % len(self))


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def is_table(data: object) -> bool:
    """Whether it is a mapping of columns, or any library's data frame."""
    return isinstance(data, Mapping) or hasattr(data, "columns")


def as_array(value: object) -> Array:
    """What a masked array hides becomes NaN, and so is skipped."""
    if isinstance(value, np.ma.MaskedArray) and not value.dtype.names and np.ma.is_masked(value):
        return np.where(np.ma.getmaskarray(value), np.nan, value.data)
    if not isinstance(value, list | tuple):
        return np.asarray(to_numpy(value))  # a subclass may carry units, or be always 2D
    try:
        return np.asarray(value)
    except ValueError:
        raise InputError(f"Positions take the shape {_SHAPES}, but these rows differ.") from None


def as_frames(data: Any, attributes: Mapping[str, Any] | None = None) -> Sequence[PointSet]:
    """One frame, or a list or an axis of them. An attribute may have an entry for each frame."""
    if isinstance(data, PointSet):
        return [as_point_set(data, attributes)]
    if is_table(data):
        data = _columns_of_table(data)
        film = next((name for name in axes_among(data)[:1] if data[name].ndim == 3), None)
        if film is None:
            return [as_point_set(data, attributes)]
        data, attributes = data.pop(film), data | dict(attributes or {})
    elif not _is_list_of_frames(data):
        data = as_array(data)
        check_shape(data.shape, data.dtype)
        if not has_frames(data.shape, data.dtype):
            return [as_point_set(data, attributes)]
    if not len(data):
        return [as_point_set([])]
    given = _checked_attributes(attributes)

    def read(index: int) -> PointSet:
        frame = _with_length(data[index])
        count = None if is_table(frame) else len(frame)
        own = {name: _of_frame(each, index, len(data), count) for name, each in given.items()}
        return as_point_set(frame, own)

    return LazyFrames(len(data), read)


def _is_list_of_frames(data: object) -> bool:
    if not (isinstance(data, list | tuple) and data):
        return isinstance(data, LazyFrames)
    first = data[0]
    if is_table(first) or isinstance(first, PointSet):
        return True
    return (array := as_array(first)).ndim + bool(array.dtype.names) > 1


def _with_length(value: Any) -> Any:
    """An array that offers only `__array__` or DLPack has none until it is fetched."""
    has_none = is_array(value) and not (hasattr(value, "__len__") or np.isscalar(value))
    return as_array(value) if has_none else value


def _of_frame(attribute: Any, index: int, frames: int, count: int | None) -> Any:
    """An attribute has either an entry for each frame, or one set of values for them all."""
    attribute = _with_length(attribute)
    if np.isscalar(attribute) or len(attribute) != frames:
        return attribute
    entry = as_array(attribute[index])
    return entry if entry.ndim and count in (None, len(entry)) else attribute


def has_frames(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bool:
    return len(shape) == (2 if dtype.names else 3)


def check_shape(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    """Refuse an array that holds neither points nor frames of them."""
    if dtype.names and len(shape) in (1, 2):
        return
    if dtype.kind not in "fiub":
        raise InputError(f"Positions take real numbers of shape {_SHAPES}, not {dtype}.")
    if shape == (0,):
        return
    hint = ""
    if len(shape) in (2, 3) and shape[-1] > 1:
        rows, columns = shape[-2:]
        if columns <= (7 if rows in (2, 3) else max(rows, _WIDEST)):
            return
        hint = " Transpose them with .T" if len(shape) == 2 else " Transpose each frame with .mT"
    raise InputError(f"Positions take the shape {_SHAPES}, not {shape}.{hint}")


def as_point_set(data: Any, attributes: Mapping[str, Any] | None = None, **facts: Any) -> PointSet:
    """A read-only copy of one frame. `facts` go to the PointSet."""
    if isinstance(data, PointSet):
        return _with_attributes(data, _checked_attributes(attributes))
    columns, guessed = as_columns(data, attributes)
    return collected(columns, guessed | facts)


def collected(columns: Mapping[str, Array], facts: Mapping[str, Any]) -> PointSet:
    """A read-only copy of what `as_columns` gave."""
    axes = axes_among(columns)
    collector = Collector(len(columns[axes[0]]) if axes else 0, **facts)
    collector.add(dict(columns))
    return collector.finish()


def as_columns(
    data: Any, attributes: Mapping[str, Any] | None
) -> tuple[dict[str, Array], dict[str, Any]]:
    """One frame's columns, checked but not copied, and what they tell of the PointSet."""
    facts: dict[str, Any] = {}
    if is_table(data):
        columns = _columns_of_table(data)
    else:
        array = as_array(data)
        check_shape(array.shape, array.dtype)
        if has_frames(array.shape, array.dtype):
            raise InputError(f"One frame takes the shape (n, 2) or (n, 3), not {array.shape}.")
        columns, facts = columns_of_array(array)
    axes = axes_among(columns)
    count = len(np.atleast_1d(columns[axes[0]])) if axes else 0
    for name, value in _checked_attributes(attributes).items():
        columns[str(name)] = as_array(value)
        if str(name) in axes or axes_among(columns) != axes:
            raise InputError(f"An attribute cannot be called {quoted(name)}, which names an axis.")
    if axes:  # without them, the collector says what is missing
        columns = {name: as_column(name, each, count) for name, each in columns.items()}
    return columns, facts


def _with_attributes(points: PointSet, given: Mapping[str, Any]) -> PointSet:
    added = {
        str(name): frozen(as_column(name, as_array(each), len(points)).copy())
        for name, each in given.items()
    }
    return (
        replace(points, attributes=Attributes({**points.attributes, **added})) if added else points
    )


def columns_of_array(array: Array) -> tuple[dict[str, Array], dict[str, Any]]:
    """An array's columns by name, and what that tells of the PointSet."""
    if array.dtype.names:
        return {name: array[name] for name in array.dtype.names}, {}
    if array.ndim == 1 or array.shape[1] <= 3:
        return {"positions": array if array.ndim == 2 else array.reshape(0, 3)}, {"up": "y"}
    names, notes = name_bare_columns(list(array[:_SAMPLED_ROWS].T))
    return dict(zip(distinct(names), array.T, strict=True)), {"notes": notes}


def as_column(name: str, array: Array, count: int) -> Array:
    """An attribute as n numbers, truth values or names, or as n rows of them."""
    if not array.ndim:
        array = np.broadcast_to(array, count)
    if len(array) != count:
        raise InputError(
            f"{quoted(name)} has {len(array):,} values for {count:,} points. Give one for each."
        )
    if array.dtype.kind == "O":
        try:
            array = array.astype(float)
        except (TypeError, ValueError):
            array = np.array([str(each) for each in array], str)
    elif array.dtype.kind == "S":
        array = np.strings.decode(array, errors="replace")
    elif array.dtype.kind == "T":
        array = np.array(array.tolist(), str)
    elif array.dtype.kind in "Mm":
        since = array - np.datetime64(0, "s") if array.dtype.kind == "M" else array
        array = since / np.timedelta64(1, "s")
    elif array.dtype.kind not in "fiubU":
        raise InputError(f"{quoted(name)} holds {array.dtype}. Give real numbers or names.")
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        array = array.astype("f4" if array.itemsize < 4 else "f8")
    if not (width := math.prod(array.shape[1:])):
        raise InputError(f"{quoted(name)} has rows with nothing in them. Leave it out.")
    return array.reshape(count) if width == 1 else array.reshape(count, width)


def _columns_of_table(table: Any) -> dict[str, Array]:
    keys = list(getattr(table, "column_names", None) or getattr(table, "columns", table))
    columns = [as_array(table[key]) for key in keys]
    # A data frame that was given no names, or that has only enough columns for the axes.
    is_narrow = len(keys) <= 3 and not (isinstance(table, Mapping) or axes_among(map(str, keys)))
    if len(keys) > 1 and (is_narrow or keys == list(range(len(keys)))):
        names, _ = name_bare_columns([each[:_SAMPLED_ROWS] for each in columns])
        return dict(zip(names, columns, strict=True))
    return dict(zip(distinct([str(key) for key in keys]), columns, strict=True))


def _checked_attributes(attributes: object) -> Mapping[str, Any]:
    if attributes is None or isinstance(attributes, Mapping):
        return attributes or {}
    if is_table(attributes):
        return _columns_of_table(attributes)
    raise InputError('attributes takes names with their arrays, such as {"speed": speeds}.')
