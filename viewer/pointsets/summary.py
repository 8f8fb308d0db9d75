"""What a file holds, in figures: its counts, its bounds and the range of each attribute."""

from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.pointsets.pointset import AXES, PointSet

_MOST_NAMES = 24  # distinct values that are listed


def summarise(points: PointSet) -> dict[str, Any]:
    """Plain data, for JSON. The count and the bounds are of the points whose position is finite."""
    count, low, high = 0, np.full(3, np.inf), np.full(3, -np.inf)
    for rows in points.blocks():
        axes = np.stack([points.values(axis, rows) for axis in AXES])
        axes = axes[:, np.isfinite(axes).all(axis=0)]
        count += axes.shape[1]
        low = np.minimum(low, axes.min(axis=1, initial=np.inf))
        high = np.maximum(high, axes.max(axis=1, initial=-np.inf))
    kind = points.positions_of(slice(0)).dtype
    return {
        "count": count,
        "rows": len(points),
        "low": [_plain(each) for each in low.astype(kind)] if count else None,
        "high": [_plain(each) for each in high.astype(kind)] if count else None,
        "unit": points.unit,
        "has_colours": points.colours is not None,
        "attributes": {name: _attribute(points, name) for name in points.attributes},
    }


def _plain(number: Any) -> float:
    """With no digits that are only the noise of its binary form."""
    if number.dtype.kind != "f":
        return number.item()
    return float(f"{float(str(number)):.14g}")


def distinct_values(values: Array) -> tuple[Array, Array]:
    """In order, with how often each comes. Bytes are counted, which is far quicker than sorting."""
    if values.dtype != np.uint8:
        return np.unique(values, return_counts=True)
    counts = np.zeros(256, int)
    for first in range(0, len(values), 2**16):
        counts += np.bincount(values[first : first + 2**16], minlength=256)
    return np.flatnonzero(counts), counts[counts > 0]


def _attribute(points: PointSet, name: str) -> dict[str, Any]:
    column, values = points.attributes[name], points.values(name)
    about: dict[str, Any] = {"type": "text" if column.dtype.kind == "U" else column.dtype.name}
    if column.ndim > 1:
        about["width"] = column.shape[1]  # and the range is of its length
    if values.dtype.kind in "Ub" or name in points.labels:
        found, counts = (each.tolist() for each in distinct_values(values))
        labels = points.labels.get(name, {})
        names = [f"{each} {labels.get(each, '')}".strip() for each in found[:_MOST_NAMES]]
        return about | {"distinct": len(found), "counts": dict(zip(names, counts, strict=False))}
    values = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    low, high = (_plain(values.min()), _plain(values.max())) if len(values) else (None, None)
    return about | {"low": low, "high": high}
