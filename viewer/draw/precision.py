"""Telling when a frame needs sixteen bits a channel.

Each blend is rounded. A shape of opacity 0.001 changes an 8-bit pixel by a quarter of a level, so
a thousand of them leave no mark. Sixteen bits triple the cost of drawing on a software renderer,
so a frame gets them only where faint shapes lie deep enough for the rounding to show.
"""

from collections.abc import Sequence

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.layers import Chains, Layer, Shapes, Triangles

_FAINT = 0.05  # opacity; above it, rounding errors die away faster than they add up
_DEEP = 8  # shapes on one pixel, which can be wrong by half a level each
_PROBES, _SAMPLES = 16, 256  # of the faint shapes: where depth is measured, and what is counted


def piles_up_faintly(layers: Sequence[Layer], point: float) -> bool:
    """`point` is the size of a point in world units."""
    others = 0
    for layer in layers:
        if isinstance(layer, Shapes):
            faint = np.flatnonzero(_is_faint(layer.rows["colour"][:, 3]))
            if len(faint) >= _DEEP and _depth(layer.rows, faint, point) >= _DEEP:
                return True
            others += len(faint) > 0
        elif isinstance(layer, Triangles):
            others += _is_faint(layer.corners[:, 5].max()) * len(layer.corners) // 3
        elif isinstance(layer, Chains):
            others += _is_faint(layer.ramp[:, 3].max()) * layer.values.size
    return others >= _DEEP


def _is_faint(opacity: Array | float) -> Array:
    return np.logical_and(opacity > 0, opacity < _FAINT)


def _depth(rows: Array, faint: Array, point: float) -> float:
    """About how many faint shapes lie on the most covered of a few of their centres."""
    sample = rows[faint[:: -(-len(faint) // _SAMPLES)]]
    starts, ends = sample["start"] @ (1, 1j), sample["end"] @ (1, 1j)
    probes = ((starts + ends) / 2)[:: -(-len(sample) // _PROBES), np.newaxis]
    spans, offsets = ends - starts, probes - starts
    along = ((offsets * spans.conj()).real / np.maximum(np.abs(spans) ** 2, 1e-30)).clip(0, 1)
    covers = np.abs(offsets - along * spans) <= sample["radius"] + sample["swell"] * point
    return 1 + (covers.sum(axis=1).max() - 1) * len(faint) / len(sample)
