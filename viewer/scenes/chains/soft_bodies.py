"""Soft bodies: a lit, coloured skin stretched along a line. Points are complex numbers."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.draw.grids import draw_mesh, pairs_of
from viewer.draw.picture import Picture

ACROSS = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 9))  # from one edge of a skin to the other

_HEIGHTS = np.sqrt(1 - ACROSS**2)
_LAMP = np.array([-0.36, 0.52, 0.77])  # toward it, as for the renderer's own shapes
_GLINT = (_LAMP + np.array([0, 0, 1])) / np.linalg.norm(_LAMP + np.array([0, 0, 1]))


def stations(count: int) -> Array:
    """Shares of a skin's length, from 0 to 1, that crowd together where its ends curve."""
    return (1 - np.cos(np.linspace(0, np.pi, count))) / 2


def spindle(shares: Array, first: ArrayLike, belly: ArrayLike, last: ArrayLike) -> Array:
    """Half widths of a muscle, which swells from its two ends to its belly."""
    ends = np.multiply.outer(first, 1 - shares) + np.multiply.outer(last, shares)
    swell = np.subtract(belly, np.add(first, last) / 2)
    return ends + np.multiply.outer(swell, np.sin(np.pi * shares) ** 1.5)


def muscles(starts: Array, ends: Array, widths: Array) -> tuple[Array, Array]:
    """The middle lines and half widths of round-ended skins, for (n, m) `widths` along bones."""
    turns = np.radians([90, 60, 30])
    spans = (ends - starts)[:, np.newaxis]
    first, last, ahead = widths[:, :1], widths[:, -1:], spans / np.abs(spans)
    middles = (
        starts[:, np.newaxis] - ahead * first * np.sin(turns),
        starts[:, np.newaxis] + spans * np.linspace(0, 1, widths.shape[1]),
        ends[:, np.newaxis] + ahead * last * np.sin(turns[::-1]),
    )
    return np.hstack(middles), np.hstack(
        [first * np.cos(turns), widths, last * np.cos(turns[::-1])]
    )


def draw_skins(
    picture: Picture,
    middles: Array,
    widths: Array,
    colours: ArrayLike,
    edge: ArrayLike,
    *,
    outlined: Array | float = 1.0,
) -> None:
    """(n, m) middle lines and half widths, with `colours` that broadcast to (n, m, ACROSS, 4).

    The `edge` colour broadcasts to (n, m, 4). Where it is clear, a skin melts into its neighbour.
    Only the stations that are `outlined` get the line that smooths their edge.
    """
    steps = _differences(middles)
    ahead, slopes = steps / np.abs(steps), _differences(widths) / np.abs(steps)
    sideways = 1j * ahead[..., np.newaxis] * ACROSS
    mesh = pairs_of(middles[..., np.newaxis] + widths[..., np.newaxis] * sideways)

    leans = sideways - (slopes * ahead)[..., np.newaxis]
    normals = np.empty((*leans.shape, 3))
    normals[..., 0], normals[..., 1], normals[..., 2] = leans.real, leans.imag, _HEIGHTS
    normals /= np.sqrt(1 + slopes**2)[..., np.newaxis, np.newaxis]
    light = 0.5 + 0.56 * (normals @ _LAMP).clip(0, 1)
    glint = 0.2 * (normals @ _GLINT).clip(0, 1) ** 30
    lit = np.ones((*light.shape, 4))
    lit[..., :3] = np.asarray(colours)[..., :3] * light[..., np.newaxis] + glint[..., np.newaxis]

    draw_mesh(picture, mesh, lit.clip(0, 1))

    ink, rims = np.asarray(edge), np.moveaxis(lit[:, :, [0, -1]], 2, 0)
    rims[..., :3] += ink[..., 3:] * (ink[..., :3] - rims[..., :3])
    rims[..., 3] = outlined
    picture.path(np.moveaxis(mesh[:, :, [0, -1]], 2, 0), rims[:, :, 1:], width=1.6)


def _differences(values: Array) -> Array:
    """Between each one's neighbours in its row. It is `np.gradient`, unscaled and quicker."""
    padded = np.concatenate([values[:, :1], values, values[:, -1:]], axis=1)
    return padded[:, 2:] - padded[:, :-2]
