"""Telling when a frame needs sixteen bits a channel.

Each blend is rounded. A shape of opacity 0.001 changes an 8-bit pixel by a quarter of a level, so
a thousand of them leave no mark. Sixteen bits triple the cost of drawing on a software renderer,
so a frame gets them only where faint shapes lie deep enough for the rounding to show.
"""

from collections.abc import Sequence

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.camera import Camera
from viewer.draw.layers import Chains, Layer, Mesh, Rods, Shapes, Triangles
from viewer.draw.sampling import sample

_FAINT = 0.05  # opacity; above it, rounding errors die away faster than they add up
_DEEP = 8  # shapes on one pixel, which can be wrong by half a level each
_PROBES, _SAMPLES = 16, 256  # of the faint shapes: where overdraw is measured, and what is counted


def piles_up_faintly(layers: Sequence[Layer], camera: Camera) -> bool:
    others = 0
    for layer in layers:
        if isinstance(layer, Shapes | Rods):
            faint = np.flatnonzero(_is_faint(layer.rows["colour"][:, 3]))
            if len(faint) >= _DEEP and _overdraw(layer, faint, camera) >= _DEEP:
                return True
            others += len(faint) > 0
        elif isinstance(layer, Triangles):
            others += _is_faint(layer.corners[:, 5].max()) * len(layer.corners) // 3
        elif isinstance(layer, Chains):
            others += _is_faint(layer.ramp[:, 3].max()) * layer.values.size
        elif isinstance(layer, Mesh) and not layer.is_opaque:
            layers_deep = layer.face_count if layer.faces is None else 2  # a front and a back
            others += int(_is_faint(layer.instances["colour"][:, 3]).sum()) * layers_deep
            if layer.colours is not None:
                others += _is_faint(layer.colours[:, 3].max()) * layer.face_count
    return others >= _DEEP


def _is_faint(opacity: Array | float) -> Array:
    return np.logical_and(opacity > 0, opacity < _FAINT)


def _overdraw(layer: Shapes | Rods, faint: Array, camera: Camera) -> float:
    """About how many faint shapes lie on the most covered of a few of their centres."""
    rows = layer.rows[faint[sample(len(faint), _SAMPLES)]]
    starts, ends = rows["start"], rows["end"]
    if isinstance(layer, Rods):
        starts, ends = (each @ camera.projection.axes[:2].T for each in (starts, ends))
    starts, ends = starts @ (1, 1j), ends @ (1, 1j)
    probes = ((starts + ends) / 2)[sample(len(rows), _PROBES), np.newaxis]
    spans, offsets = ends - starts, probes - starts
    along = ((offsets * spans.conj()).real / np.maximum(np.abs(spans) ** 2, 1e-30)).clip(0, 1)
    reach = rows["radius"] + rows["swell"] * camera.pixel * camera.scale
    covers = np.abs(offsets - along * spans) <= reach
    return 1 + (covers.sum(axis=1).max() - 1) * len(faint) / len(rows)
