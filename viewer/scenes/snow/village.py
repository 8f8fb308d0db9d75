"""What stands in the toy globe: a cabin among fir trees, on a plinth. Lengths are globe radii."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.buffers import frozen
from viewer.draw.picture import Picture

_GROUND, _GROUND_RADIUS, _MOUND = -0.56, 0.86, 0.11  # its height at the glass, and rise from there
_CABIN = np.array([0.04, 0.1])  # x and z
_HALF_WIDTH, _HALF_DEPTH, _EAVES, _RIDGE = 0.17, 0.19, -0.27, -0.1
# Each tree's x, z and height.
_TREES = ((-0.43, -0.08, 0.68), (-0.2, -0.42, 0.56), (0.44, -0.2, 0.6), (0.56, 0.2, 0.36),
          (-0.53, 0.31, 0.38), (0.16, -0.55, 0.42))  # fmt: skip
_TREE_SPREAD = 0.3  # its radius over its height
_SURFACE_OFFSET = 0.003  # of the door and the panes, from their walls
_MAP_SIDE = 192

_MOON = np.array([-0.45, 0.75, 0.48])
_SNOW, _FIR, _TIMBER = (0.7, 0.8, 0.96), (0.08, 0.34, 0.33), (0.55, 0.3, 0.22)
_WALNUT, _BRASS, _LAMP = (0.24, 0.14, 0.13), (0.85, 0.64, 0.32), (1.0, 0.78, 0.38)
_NIGHT_BLUE = np.array([0.3, 0.36, 0.55])  # the light in the shadows


class Part(NamedTuple):
    corners: Array  # (n, 3, 3), anticlockwise from outside
    colours: Array  # (n, 3, 3)


def draw(picture: Picture) -> None:
    picture.mesh(*_mesh(), lit=False)  # its moonlight is painted on, and does not follow the eye


@cache
def _mesh() -> tuple[Array, Array, Array]:
    """Vertices, faces and colours, which nothing can change and so are uploaded once."""
    corners, colours = (np.concatenate(each) for each in zip(*_parts(), strict=True))
    nodes, faces = np.unique(
        np.dstack([corners, colours]).reshape(-1, 6), axis=0, return_inverse=True
    )
    return frozen(nodes[:, :3]), frozen(faces.reshape(-1, 3)), frozen(nodes[:, 3:])


@cache
def heights() -> Array:
    """The top of whatever stands at each z and x."""
    z, x = np.mgrid[-1 : 1 : _MAP_SIDE * 1j, -1 : 1 : _MAP_SIDE * 1j]
    top = _ground_at(x, z)
    for tree_x, tree_z, height in _TREES:
        cone = _ground_at(tree_x, tree_z) + height - np.hypot(x - tree_x, z - tree_z) / _TREE_SPREAD
        top = np.maximum(top, cone)
    across, along = np.abs(x - _CABIN[0]) / _HALF_WIDTH, np.abs(z - _CABIN[1]) / _HALF_DEPTH
    return np.where(
        (across < 1.2) & (along < 1.15), _RIDGE + across * (_EAVES - _RIDGE) + 0.02, top
    )


def _ground_at(x: Array | float, z: Array | float) -> Array:
    return _GROUND + _MOUND * np.maximum(1 - np.hypot(x, z) ** 2 / _GROUND_RADIUS**2, 0)


def _parts() -> list[Part]:
    plinth = [
        _turned([(0, -0.97), (0.97, -0.97)], _WALNUT),
        _turned([(0.97, -0.97), (0.97, -0.92), (0.93, -0.9)], _BRASS),
        _turned([(0.93, -0.9), (0.88, -0.76), (0.87, -0.63)], _WALNUT),
        _turned([(0.87, -0.63), (0.89, -0.6), (0.88, _GROUND), (0.86, _GROUND)], _BRASS),
    ]
    radii = np.linspace(_GROUND_RADIUS, 0, 8)
    ground = _turned(np.column_stack([radii, _ground_at(radii, 0)]), _SNOW)
    # The lamps' light falls on the snow in front of the cabin.
    gaps = np.linalg.norm(ground.corners[..., ::2] - _CABIN - (0, _HALF_DEPTH + 0.12), axis=-1)
    lit = palette.mix(0.8 * ground.colours, _LAMP, 0.75 * np.exp(-((gaps / 0.2) ** 2)))
    trees = [tier for tree in _TREES for tier in _tree(*tree)]
    return [*plinth, Part(ground.corners, lit), *_cabin(), *trees]


def _tree(x: float, z: float, height: float) -> list[Part]:
    """Tiers of boughs, dark at the rim and snowy toward the trunk."""
    foot = np.array([x, _ground_at(x, z), z])
    tiers = [_turned([(0.04, -0.05), (0.04, 0.2)], _TIMBER, 8)]
    for bottom, top in ((0.12, 0.55), (0.32, 0.72), (0.52, 0.87), (0.72, 1.0)):
        radius = 1.1 * _TREE_SPREAD * (1.03 - bottom)
        rim, lip = (radius, bottom), (0.78 * radius, bottom + 0.22 * (top - bottom))
        tiers += [_turned([rim, lip], _FIR, 14), _turned([lip, (0, top)], _SNOW, 14, _FIR)]
    return [Part(foot + height * tier.corners, tier.colours) for tier in tiers]


def _cabin() -> list[Part]:
    width, depth, floor = _HALF_WIDTH, _HALF_DEPTH, _GROUND + 0.08
    eaves = _RIDGE + 1.2 * (_EAVES - _RIDGE) + 0.02
    parts = []
    for side in (1, -1):
        gable = [(-width, floor), (width, floor), (width, _EAVES), (0, _RIDGE), (-width, _EAVES)]
        wall = _upright(-depth, depth, floor, _EAVES)
        ends: list[Any] = [(gable, _TIMBER), (_upright(-0.115, -0.035, floor, -0.32), _WALNUT)]
        ends += [(pane, None) for pane in (*_window(0.07, -0.35), *_window(0, -0.215, 0.6))]
        sides = [
            (wall, _TIMBER),
            *((p, None) for p in (*_window(-0.08, -0.36), *_window(0.08, -0.36))),
        ]
        for shape, colour in ends:
            out = depth + (0 if colour is _TIMBER else _SURFACE_OFFSET)
            parts.append(_face([(side * a, y, side * out) for a, y in shape], colour))
        for shape, colour in sides:
            out = width + (0 if colour is _TIMBER else _SURFACE_OFFSET)
            parts.append(_face([(side * out, y, -side * a) for a, y in shape], colour))
    for side in (1, -1):
        slope = [(0, _RIDGE + 0.025), (side * 1.2 * width, eaves)]
        front, back = ([(x, y, end * 1.15 * depth) for x, y in slope] for end in (side, -side))
        parts.append(_face([*front, *back[::-1]], _SNOW))
        for top in (front, back[::-1], [front[1], back[1]]):  # the thickness of the snow on it
            parts.append(_face([top[0], *((x, y - 0.025, z) for x, y, z in top), top[1]], _SNOW))
    return [Part(part.corners + np.insert(_CABIN, 1, 0), part.colours) for part in parts]


def _upright(left: float, right: float, bottom: float, top: float) -> list[tuple[float, float]]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def _window(across: float, up: float, scale: float = 1) -> list[list[tuple[float, float]]]:
    spans = [(scale * -0.038, scale * -0.004), (scale * 0.004, scale * 0.038)]
    return [_upright(across + a, across + b, up + c, up + d) for a, b in spans for c, d in spans]


def _face(outline: list[tuple[float, float, float]], colour: tuple[float, ...] | None) -> Part:
    """A flat, convex face. One with no colour is a lit pane."""
    corners = np.array([(outline[0], *outline[n : n + 2]) for n in range(1, len(outline) - 1)])
    paint = _LAMP if colour is None else _lit(colour, _normals(corners)[:, np.newaxis])
    return Part(corners, np.broadcast_to(paint, corners.shape))


def _turned(
    profile: Array | list[tuple[float, float]],
    colour: tuple[float, ...],
    sides: int = 56,
    last_colour: tuple[float, ...] | None = None,
) -> Part:
    """As on a lathe about y, from (radius, height) pairs that run up the outside."""
    radii, ys = np.transpose(profile)[..., np.newaxis]
    angles = np.linspace(0, 2 * np.pi, sides + 1)

    def swept(outward: Array, upward: Array) -> Array:
        return np.stack(
            np.broadcast_arrays(outward * np.sin(angles), upward, outward * np.cos(angles)), -1
        )

    paint = palette.mix(colour, last_colour or colour, np.linspace(0, 1, len(ys))[:, np.newaxis])
    normals = swept(np.gradient(ys, axis=0), -np.gradient(radii, axis=0))
    nodes = np.concatenate([swept(radii, ys), _lit(paint, normals)], axis=-1)
    low, high = nodes[:-1], nodes[1:]
    halves = ((low[:, :-1], low[:, 1:], high[:, 1:]), (low[:, :-1], high[:, 1:], high[:, :-1]))
    corners = np.concatenate([np.stack(half, axis=2) for half in halves], axis=1).reshape(-1, 3, 6)
    return Part(corners[..., :3], corners[..., 3:])


def _normals(corners: Array) -> Array:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _lit(colour: Array | tuple[float, ...], normals: Array) -> Array:
    facing = normals @ _MOON / np.linalg.norm(normals, axis=-1)
    return np.multiply(colour, palette.mix(_NIGHT_BLUE, (1, 1, 1), (0.3 + 0.7 * facing).clip(0, 1)))
