"""A robot's links as the scene draws and picks them: meshes at three levels of detail, and balls.

The coarser levels come from vertex clustering, after Rossignac and Borrel.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.chains.spatial.meshes import Part

# Cells across the robot, within each of which the vertices are merged.
FAR_CELLS, _SHADOW_CELLS, _PICKING_CELLS = 360, 150, 45
_BLACK = 0.2  # what it is lifted to, or black parts would be lost against the night
_FEW_FACES = 3000  # in a link that needs no lighter mesh
_SAMPLES = 3000  # of each link's surface, to find the cells that it passes through


class Mesh(NamedTuple):
    """In the order of `Picture.mesh`'s arguments."""

    vertices: Array
    faces: Array
    colours: Array
    normals: Array


class Outline(NamedTuple):
    """A mesh that is only good for its shadow."""

    vertices: Array
    faces: Array


class Shape(NamedTuple):
    link: int
    near: Mesh
    far: Mesh
    shadow: Outline


class Balls(NamedTuple):
    """They cover the links' surfaces."""

    links: Array
    centres: Array  # each in its link's frame
    radius: float


def shapes_of(every: Sequence[Part], numbers: Mapping[str, int], size: float) -> list[Shape]:
    """All of a link's parts become one mesh, since each costs a draw call."""
    by_link, shapes = defaultdict(list), []
    for part in every:
        if part.colour[3]:
            by_link[numbers[part.link]].append(part)
    for number, parts in sorted(by_link.items()):
        counts = [len(part.vertices) for part in parts]
        firsts = np.cumsum([0, *counts]).tolist()
        colours = np.array([part.colour[:3] for part in parts])
        colours += _BLACK * (1 - colours.max(axis=1, keepdims=True)) ** 2
        near = Mesh(
            frozen(np.concatenate([part.vertices for part in parts])),
            frozen(np.concatenate([part.faces + firsts[at] for at, part in enumerate(parts)])),
            frozen(np.repeat(colours, counts, axis=0)),
            frozen(np.concatenate([part.normals for part in parts])),
        )
        is_light = len(near.faces) <= _FEW_FACES
        far = near if is_light else _coarser(near, size / FAR_CELLS)
        cell = size / _SHADOW_CELLS * (1 if is_light else 2)
        shapes.append(Shape(number, near, far, _outline(near, cell)))
    return shapes


def balls_of(shapes: list[Shape], size: float) -> Balls:
    cell, random = size / _PICKING_CELLS, np.random.default_rng(0)
    links, centres = [np.zeros(0, int)], [np.zeros((0, 3))]
    for shape in shapes:
        corners = shape.near.vertices[shape.near.faces].astype(float)
        sides = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(sides, axis=1) + 1e-30
        chosen = corners[random.choice(len(areas), _SAMPLES, p=areas / areas.sum())]
        points = np.einsum("nc,nca->na", random.dirichlet((1, 1, 1), _SAMPLES), chosen)
        centres.append(_clustered(points, cell)[0])
        links.append(np.full(len(centres[-1]), shape.link))
    return Balls(np.concatenate(links), np.concatenate(centres), 0.75 * cell)


def frozen(array: Array) -> Array:
    """A copy that the renderer sends only once."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


def _coarser(mesh: Mesh, cell: float) -> Mesh:
    """Vertices move to their cell's mean but keep their normals and colours. Slivers go."""
    means, cells = _clustered(mesh.vertices, cell)
    corners = cells[mesh.faces]
    faces = mesh.faces[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
    used, faces = np.unique(faces, return_inverse=True)
    arrays = means[cells[used]], faces.reshape(-1, 3), mesh.colours[used], mesh.normals[used]
    return Mesh(*map(frozen, arrays))


def _outline(mesh: Mesh, cell: float) -> Outline:
    """With one vertex in each cell, and no face twice."""
    means, cells = _clustered(mesh.vertices, cell)
    corners = np.sort(cells[mesh.faces], axis=1)
    corners = corners[np.diff(corners).all(axis=1)]
    used, faces = np.unique(np.unique(corners, axis=0), return_inverse=True)
    return Outline(frozen(means[used]), frozen(faces.reshape(-1, 3)))


def _clustered(points: Array, cell: float) -> tuple[Array, Array]:
    """The mean of the points in each cell of a grid, and each point's number among those."""
    keys = np.floor((points - points.min(axis=0)) / cell).astype(np.int64) @ (2**40, 2**20, 1)
    _, cells, counts = np.unique(keys, return_inverse=True, return_counts=True)
    sums = [np.bincount(cells, points[:, axis]) for axis in range(3)]
    return np.column_stack(sums) / counts[:, np.newaxis], cells
