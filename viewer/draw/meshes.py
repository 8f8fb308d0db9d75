"""The arguments of `mesh`, of `boxes` in 3D and of `triangles` in 3D, checked and made a layer."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.draw.buffers import derive
from viewer.draw.colours import as_colours
from viewer.draw.layers import INSTANCE, Mesh, Position
from viewer.draw.sampling import sample

_CUBE = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_CUBE_SIDES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
_CUBE_FACES = np.concatenate([_CUBE_SIDES[:, :3], _CUBE_SIDES[:, (0, 2, 3)]])
_CUBE.flags.writeable = _CUBE_FACES.flags.writeable = False


def make_mesh(
    vertices: Any,
    faces: Any,
    colour: Any,
    normals: Any,
    poses: Any,
    *,
    is_lit: bool,
    near: Position | None = None,
) -> Mesh | None:
    """None if there is nothing to draw. With no `faces`, every three vertices are one.

    The instances that are `near` a place keep the most precision.
    """
    vertices = _shaped("vertices", vertices, "(n, 3)", (3,))
    if normals is not None:
        normals = _shaped("normals", normals, "(n, 3), as vertices do", (3,))
        if len(normals) != len(vertices):
            raise InputError(f"normals takes {len(vertices):,} rows, one for each vertex.")
        normals = derive(normals, _as_float32)
    if faces is not None:
        faces = _shaped("faces", faces, "(n, 3)", (3,))
        if faces.size and faces.dtype.kind not in "iu":
            raise InputError(f"faces takes whole numbers, not {faces.dtype}.")
        low, high = derive(faces, _range_of) if faces.size else (0, -1)
        if low < 0 or high >= len(vertices):
            raise InputError(f"faces takes vertex numbers from 0 to {len(vertices) - 1:,}.")
        faces = derive(faces, _as_indices)
    is_instanced, poses = np.ndim(poses) == 3, _as_poses(poses)
    if not (len(vertices) and len(poses) and (faces is None or len(faces))):
        return None

    anchor, middle, reach = box = derive(vertices, _box_of)
    vertices = derive(vertices, _centred)
    is_array = isinstance(colour, np.ndarray)
    colours, own = derive(colour, _as_own_colours) if is_array else as_colours(colour), None
    if colours.size > 4 and not (is_instanced and colours.shape == (len(poses), 4)):
        own, colours = colours, np.ones(4)
        if faces is not None and own.shape == (len(faces), 4) and len(own) != len(vertices):
            corners, faces, own = faces.ravel(), None, own.repeat(3, axis=0)
            vertices, normals = vertices[corners], None if normals is None else normals[corners]
        if own.shape != (len(vertices), 4):
            raise InputError("colour takes one colour, or one for each pose, vertex or face.")
        if not derive(own, _are_finite):  # a face that has such a vertex is skipped
            is_whole = np.isfinite(own).all(axis=1, keepdims=True)
            vertices, own = np.where(is_whole, vertices, np.nan), np.where(is_whole, own, 1)

    tints = np.broadcast_to(colours.reshape(-1, 4), (len(poses), 4))
    kept = np.isfinite(poses[:, :3]).all(axis=(1, 2)) & np.isfinite(tints).all(axis=1)
    if not (kept.any() and np.isfinite(box).all()):
        return None
    linear, shifts = poses[kept, :3, :3], poses[kept, :3, 3]
    places, middles, reaches = (
        shifts + linear @ anchor,
        shifts + linear @ middle,
        abs(linear) @ reach,
    )
    nearest = places[np.abs(places - near).sum(axis=1).argmin() if near else 0]
    instances = np.empty(len(places), INSTANCE)
    instances["axes"], instances["place"] = linear.mT, places - nearest
    instances["colour"] = tints[kept]
    bounds = np.array([(middles - reaches).min(axis=0), (middles + reaches).max(axis=0)])
    opacity = instances["colour"][:, 3].min() * (1 if own is None else derive(own, _least_opacity))
    origin: Position = tuple(nearest.tolist())
    return Mesh(origin, vertices, normals, own, faces, instances, bounds, is_lit, opacity >= 1)


def by_opacity(mesh: Mesh) -> list[Mesh]:
    """Its opaque instances apart from the others, since only they hide what is behind."""
    is_opaque = mesh.instances["colour"][:, 3] >= 1
    if mesh.is_opaque or mesh.colours is not None or not is_opaque.any():
        return [mesh]
    opaque = replace(mesh, instances=mesh.instances[is_opaque], is_opaque=True)
    return [opaque, replace(mesh, instances=mesh.instances[~is_opaque])]


def make_boxes(
    centres: Array, sizes: Any, colour: Any, rotation: Any, near: Position | None
) -> Mesh | None:
    """Instances of one cube."""
    sizes, colours = np.asarray(sizes, float), as_colours(colour)
    rotation = np.eye(3) if rotation is None else np.asarray(rotation, float)
    if sizes.shape[-1:] not in ((), (3,)):
        raise InputError(f"With centres in 3D, sizes takes three numbers a box, not {sizes.shape}.")
    if rotation.shape[-2:] != (3, 3):
        raise InputError(f"rotation takes the shape (3, 3) or (n, 3, 3), not {rotation.shape}.")
    counts = centres.shape[:-1], sizes.shape[:-1], rotation.shape[:-2], colours.shape[:-1]
    try:
        shape = np.broadcast_shapes(*counts)
    except ValueError:
        raise InputError(
            "centres, sizes, rotation and colour each take one box's or every box's."
        ) from None
    poses = np.zeros((*shape, 4, 4))
    poses[..., :3, :3] = rotation * np.atleast_1d(sizes)[..., np.newaxis, :]
    poses[..., :3, 3] = centres
    each = np.broadcast_to(colours, (*shape, 4)).reshape(-1, 4)
    return make_mesh(
        _CUBE, _CUBE_FACES, each, None, poses.reshape(-1, 4, 4), is_lit=True, near=near
    )


def _as_poses(given: Any) -> Array:
    given = np.eye(4) if given is None else given
    is_several = np.ndim(given) == 3 or np.shape(given) == (0,)
    poses = _shaped("poses", given if is_several else [given], "(4, 4) or (n, 4, 4)", (4, 4))
    if (np.abs(poses[:, 3, :3]) > 1e-6).any():
        raise InputError("poses takes a translation in the last column. Transpose them with .mT")
    return poses


def _shaped(name: str, given: Any, shapes: str, row: tuple[int, ...]) -> Array:
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(f"{name} takes the shape {shapes}, but its rows differ.") from None
    array = array.reshape(0, *row) if array.shape == (0,) else array
    if array.dtype.kind not in "fiu" or array.shape[1:] != row:
        raise InputError(f"{name} takes numbers of shape {shapes}.")
    return array


# Each of these is worked out once for an immutable array.


def _box_of(vertices: Array) -> Array:
    """The middle of most that are finite, and the middle and half sides of the box round all."""
    axes = np.array(vertices.T, float, order="C")
    axes[np.isinf(axes)] = np.nan
    low, high = np.fmin.reduce(axes, axis=1), np.fmax.reduce(axes, axis=1)
    some = axes[:, sample(len(vertices), 32)]
    some = np.sort(some[:, np.isfinite(some).all(axis=0)])
    quarter = some.shape[1] // 4  # is left out at each end, so that a stray vertex has no say
    anchor = some[:, quarter] + some[:, -1 - quarter] if some.size else low + high
    return np.array([anchor, low + high, high - low]) / 2


def _centred(vertices: Array) -> Array:
    """About their own middle, so that survey coordinates survive float32."""
    return np.array(vertices - derive(vertices, _box_of)[0], "f4", order="C")


def _as_float32(array: Array) -> Array:
    return np.array(array, "f4", order="C")


def _as_indices(faces: Array) -> Array:
    return np.array(faces, "u4", order="C")


def _as_own_colours(colours: Array) -> Array:
    return _as_float32(as_colours(colours))


def _range_of(faces: Array) -> tuple[int, int]:
    return int(faces.min()), int(faces.max())


def _are_finite(colours: Array) -> bool:
    return bool(np.isfinite(colours).all())


def _least_opacity(colours: Array) -> float:
    return float(colours[:, 3].min())
