"""The work in drawing a layer, told from a sample of it, in units that `costs` has rates for."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.buffers import Snapshot, version_of
from viewer.draw.camera import Camera
from viewer.draw.layers import Chains, Label, Layer, Mesh, Photo, Rods, Shapes, Triangles
from viewer.draw.sampling import sample

Work = dict[str, float]  # an amount of each unit

_SAMPLES = 512
_FEW_PIXELS = 4e6  # a layer that cannot fill more than this is not sampled


def total(works: Sequence[Work]) -> Work:
    summed: Counter[str] = Counter()
    for work in works:
        summed.update(work)
    return dict(summed)


def work_of_labels(labels: Sequence[Label], camera: Camera) -> Work:
    some = [labels[index] for index in sample(len(labels), _SAMPLES).tolist()]
    areas = [min(len(each.text), 300) * min(each.size * camera.scale, 512) ** 2 for each in some]
    return {"label": len(labels), "texel": len(labels) * sum(areas) / max(len(areas), 1)}


def work_of(layer: Layer, camera: Camera, snapshot: Snapshot) -> Work:
    """For any layer but particles. It falls in proportion as the layer is thinned."""
    match layer:
        case Photo():
            return {"texel": 0 if version_of(layer.pixels, snapshot) else layer.pixels[..., 0].size}
        case Shapes() | Rods():
            unit, count = "shape" if isinstance(layer, Shapes) else "rod", len(layer.rows)
        case Chains():
            unit, count = "shape", layer.values.size
        case Triangles():
            unit, count = "shape", len(layer.corners) // 3
        case Mesh():
            unit, count = "face", layer.face_count * len(layer.instances)
        case _:
            raise TypeError(layer)
    if count * camera.viewport[2] * camera.viewport[3] < _FEW_PIXELS:
        return {unit: count}
    with np.errstate(all="ignore"):  # a scene may draw anything, anywhere
        low, high, areas = _outlines(layer, camera)
        # No shape covers more than the part of its bounds that is in view.
        view_low, view_high = np.reshape(camera.visible, (2, 2))
        sides = np.maximum(np.minimum(high, view_high) - np.maximum(low, view_low), 0)
        covered = np.nansum(np.minimum(areas, sides[:, 0] * sides[:, 1])) / len(areas)
    return {unit: count, f"{unit} pixel": count * float(covered) / camera.pixel**2}


def area_of(photo: Photo, camera: Camera) -> float:
    """Pixels, which no thinning makes fewer."""
    area = abs(photo.size[0] * photo.size[1]) / camera.pixel**2
    return min(camera.viewport[2] * camera.viewport[3], area)


def _outlines(
    layer: Shapes | Rods | Chains | Triangles | Mesh, camera: Camera
) -> tuple[Array, Array, Array]:
    """The low corners, high corners and areas on the plane of a sample of a layer's shapes."""
    if isinstance(layer, Triangles | Mesh):
        corners = _some_triangles(layer, camera)
        (ax, ay), (bx, by) = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
        return corners.min(axis=1), corners.max(axis=1), np.abs(ax * by - ay * bx) / 2
    if isinstance(layer, Chains):
        chains, joints, _ = layer.joints.shape
        chain, joint = np.divmod(sample(chains * (joints - 1), _SAMPLES), joints - 1)
        starts, ends = (layer.joints[chain, joint + step] + layer.origin for step in (0, 1))
        reach = np.full(len(starts), max(layer.radii))
    else:
        rows = layer.rows[sample(len(layer.rows), _SAMPLES)]
        starts, ends = rows["start"] + layer.origin, rows["end"] + layer.origin
        reach = np.maximum(rows["radius"], rows["end_radius"]).astype(float) + rows["softness"]
        if isinstance(layer, Rods):
            projection = camera.projection
            (starts, near), (ends, far) = map(projection.place, projection.clip(starts, ends))
            reach *= np.maximum(near, far)
        reach += (rows["swell"] + rows["outline"]) * camera.scale * camera.pixel
    reach = reach[:, np.newaxis] + camera.pixel
    areas = 2 * reach[:, 0] * (np.hypot(*(ends - starts).T) + 2 * reach[:, 0])
    return np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach, areas


def _some_triangles(layer: Triangles | Mesh, camera: Camera) -> Array:
    """(n, 3, 2) corners on the plane."""
    if isinstance(layer, Triangles):
        triangles = layer.corners.reshape(-1, 3, 6)
        return triangles[sample(len(triangles), _SAMPLES), :, :2] + layer.origin
    count = layer.face_count
    instance, face = np.divmod(sample(count * len(layer.instances), _SAMPLES // 4), count)
    corners = 3 * face[:, np.newaxis] + (0, 1, 2) if layer.faces is None else layer.faces[face]
    instances = layer.instances[instance]
    points = layer.vertices[corners] @ instances["axes"] + instances["place"][:, np.newaxis]
    return camera.projection.place(points + layer.origin)[0]
