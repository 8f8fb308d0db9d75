"""A layer with less in it. What is kept is a fair sample, so the picture keeps its shape."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.layers import Chains, Layer, Mesh, Particles, Photo, Rods, Shapes, Triangles
from viewer.draw.sampling import sample

_ENDS = 8  # one in this many of the shapes that are kept comes from each end of their layer


def thinned(layer: Layer, stride: int) -> Layer:
    """About one in `stride` of what is in a layer, and never nothing.

    Particles stay as they are, since each method samples them where they lie.
    """
    match layer:
        case _ if stride == 1:
            return layer
        case Shapes() | Rods():
            return replace(layer, rows=layer.rows[_picks(len(layer.rows), stride)])
        case Triangles():
            corners = layer.corners.reshape(-1, 3, 6)
            return replace(layer, corners=corners[_picks(len(corners), stride)].reshape(-1, 6))
        case Chains():
            # Whole chains go first, and then joints along the one that is left.
            chains, joints, _ = layer.joints.shape
            along = sample(joints, max(2, joints // max(1, stride // chains)))
            kept = np.ix_(one_of_each(chains, stride), along)
            return replace(layer, joints=layer.joints[kept], values=layer.values[kept])
        case Mesh():
            # Likewise instances, and then faces.
            count = len(layer.instances)
            layer = replace(layer, instances=layer.instances[one_of_each(count, stride)])
            if stride < 2 * count:
                return layer
            faces = one_of_each(layer.face_count, stride // count)
            corners = 3 * faces[:, None] + (0, 1, 2) if layer.faces is None else layer.faces[faces]
            return replace(layer, faces=corners.astype("u4"))
        case Photo():
            step = math.ceil(math.sqrt(stride))
            rows, columns = (one_of_each(side, step) for side in layer.pixels.shape[:2])
            return replace(layer, pixels=layer.pixels[np.ix_(rows, columns)])
    return layer


def one_in(stride: int, layers: Sequence[Layer]) -> tuple[Layer, ...]:
    """Some of the layers, where each cloud of particles counts as one."""
    counts = [len(layer.clouds) if isinstance(layer, Particles) else 1 for layer in layers]
    chosen, first = set(one_of_each(sum(counts), stride).tolist()), 0
    kept: list[Layer] = []
    for layer, count in zip(layers, counts, strict=True):
        own = [index for index in range(count) if first + index in chosen]
        if own and isinstance(layer, Particles):
            kept.append(replace(layer, clouds=tuple(layer.clouds[index] for index in own)))
        elif own:
            kept.append(layer)
        first += count
    return tuple(kept)


def one_of_each(count: int, stride: int) -> Array:
    """The indices of one item from each run of `stride`."""
    return sample(count, -(-count // stride))


def _picks(count: int, stride: int) -> Array:
    """A layer mostly begins with its backdrop and ends with its markers, so those stay."""
    ends = np.arange(count // stride // _ENDS)
    return np.unique(np.concatenate([ends, one_of_each(count, stride), count - 1 - ends]))
