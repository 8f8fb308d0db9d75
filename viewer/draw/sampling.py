"""A frame with less in it. What is kept is spread evenly, so the picture keeps its shape."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.clouds import Cloud
from viewer.draw.layers import Chains, Layer, Particles, Photo, Shapes, Triangles

_ENDS = 8  # one in this many of the shapes that are kept comes from each end of their layer


def thinned(layer: Layer, stride: int) -> Layer:
    """About one in `stride` of what is in a layer, and never nothing."""
    if stride == 1:
        return layer
    match layer:
        case Particles():
            return replace(layer, clouds=tuple(_bolder(cloud, stride) for cloud in layer.clouds))
        case Shapes():
            return replace(layer, rows=layer.rows[_picks(len(layer.rows), stride)])
        case Triangles():
            corners = layer.corners.reshape(-1, 3, 6)
            return replace(layer, corners=corners[_picks(len(corners), stride)].reshape(-1, 6))
        case Chains():
            # Whole chains go first, and then joints along the one that is left.
            chains, joints, _ = layer.joints.shape
            kept = np.s_[::stride, :: min(max(1, stride // chains), joints - 1)]
            return replace(layer, joints=layer.joints[kept], values=layer.values[kept])
        case Photo():
            step = math.ceil(math.sqrt(stride))
            return replace(layer, pixels=layer.pixels[::step, ::step])


def one_in(stride: int, layers: Sequence[Layer]) -> tuple[Layer, ...]:
    """Some of the layers, where each cloud of particles counts as one."""
    kept: list[Layer] = []
    passed = 0
    for layer in layers:
        if isinstance(layer, Particles):
            if clouds := layer.clouds[-passed % stride :: stride]:
                kept.append(replace(layer, clouds=clouds))
            passed += len(layer.clouds)
        else:
            kept += [layer] * (passed % stride == 0)
            passed += 1
    return tuple(kept)


def _bolder(cloud: Cloud, stride: int) -> Cloud:
    """Each particle that is kept lets through as little light as all that it stands for."""
    part = cloud.part(slice(None, None, stride))
    clearness = 1 - np.clip(part.opacity, 0, 1, dtype=float)
    return replace(part, opacity=np.asarray(1 - clearness**stride))


def _picks(count: int, stride: int) -> Array:
    """A layer mostly begins with its backdrop and ends with its markers, so those stay."""
    ends = np.arange(count // stride // _ENDS)
    return np.unique(np.concatenate([ends, np.arange(0, count, stride), count - 1 - ends]))
