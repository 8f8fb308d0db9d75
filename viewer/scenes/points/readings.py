"""What is said of the points that were picked: their coordinates, attributes and distance."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.pointsets.pointset import AXES, PointSet
from viewer.scenes.points.legend import figure

Table = list[tuple[str, str]]

_RESOLUTION = 1e-4  # of the cloud's radius, that coordinates are given to
_MOST_COMPONENTS = 6


def of_positions(points: PointSet, rows: list[int], radius: float) -> tuple[Table, str]:
    """The last point's coordinates, and with two points their distance, which also comes alone."""
    positions, axes = points.positions_of(np.array(rows)), AXES[: 2 if points.is_flat else 3]
    finest = radius * _RESOLUTION
    steps = np.abs(points.grid.step if points.grid else np.divide(finest, points.stretch))
    coordinates = map(figure, positions[-1].tolist(), steps.tolist())
    table = [("point", f"{rows[-1]:,}"), *zip(axes, coordinates, strict=False)]
    if len(rows) < 2:
        return table, ""
    offset = np.subtract(positions[1], positions[0], dtype=float) * points.stretch
    step = min((steps * points.stretch).max(), 10 * finest)
    distance, level = (
        f"{figure(math.hypot(*each), step)} {points.unit}".strip() for each in (offset, offset[:2])
    )
    lengths = [("distance", distance)]
    if points.up == "z" and points.kind in ("scan", "points") and not points.is_flat:
        lengths.append(("horizontal", level))
    parts = ",  ".join(figure(each, step) for each in offset[: len(axes)])
    return [*lengths, ("along the axes", parts), *table], distance


def of_attributes(points: PointSet, row: Mapping[str, Any], first: str) -> Table:
    """Flags that are not set come last, as not all may fit."""

    def rank(name: str) -> tuple[bool, bool]:
        return name != first, np.asarray(row[name]).dtype.kind in "iu" and not np.any(row[name])

    return [
        (name, _as_text(np.atleast_1d(row[name]), points.labels.get(name, {})))
        for name in sorted(row, key=rank)
    ]


def _as_text(values: Array, labels: Mapping[int, str]) -> str:
    if len(values) > 1:
        show = figure if values.dtype.kind == "f" else str
        return ",  ".join(map(show, values[:_MOST_COMPONENTS].tolist()))
    value = values.item()
    digits = 12 if values.itemsize == 8 else 7
    text = f"{value:.{digits}g}" if isinstance(value, float) else str(value)
    return f"{text}  {labels.get(value, '')}".strip()
