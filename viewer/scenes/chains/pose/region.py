"""The region that a tip can reach. Points are complex numbers, from the base.

It is found as a field of distances on a polar grid, from the tip inward. Going back along a bone
shifts the field, and turning a joint takes the least of it over the joint's range, ring by ring.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import contourpy
import numpy as np
import shapely

from viewer.base.arrays import Array
from viewer.chains import forward, solve

Chain = tuple[tuple[float, float, float], ...]  # each bone's length and two limits, base first

_RINGS, _SPOKES, _CELLS = 100, 360, 180
MOST_BONES = 24  # a longer limb would hold up every frame of a drag
_RIM = 0.011  # reaches. The outline is this far outside, so that a thin arc shows.
_DOTS = 21  # along the reach


class Region(NamedTuple):
    outline: Array  # points, with NaN between its loops
    triangles: Array  # (n, 3) points
    dots: Array  # of a lattice, those inside


def chain_to(tip: int, parents: Array, lengths: Array, limits: Array) -> Chain:
    path = [tip]
    while parents[path[0]]:
        path.insert(0, parents[path[0]])
    ranges = limits[path]
    ranges[0] += limits[1] * (path[0] != 1)  # the root's other bones turn with its first
    return tuple(map(tuple, np.column_stack([lengths[path], ranges]).tolist()))


@lru_cache(maxsize=4)
def region_of(chain: Chain) -> Region | None:
    """Within the limits, with no thought for obstacles."""
    if len(chain) > MOST_BONES:
        return None
    reach = sum(length for length, _, _ in chain)
    edge = np.linspace(-1.05, 1.05, _CELLS, dtype="f4")
    distances = _distances(chain, reach, edge + 1j * edge[:, np.newaxis])
    loops: Any = contourpy.contour_generator(edge * reach, edge * reach, distances).lines(_RIM)
    rings = [shapely.LineString(loop) for loop in loops if len(loop) > 3]
    area = shapely.build_area(shapely.MultiLineString(rings)).simplify(reach / 2000)
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(area))
    outline = np.concatenate(
        [[np.nan], *(np.append(np.dot(loop, (1, 1j)), np.nan) for loop in loops)]
    )

    across, up = np.mgrid[-2 * _DOTS : 2 * _DOTS, -2 * _DOTS : 2 * _DOTS].reshape(2, -1)
    lattice = (across + up * np.exp(1j * np.pi / 3)) * reach / _DOTS
    inside = shapely.contains_xy(area.buffer(-2 * _RIM * reach), lattice.real, lattice.imag)
    return Region(outline, (corners @ (1, 1j)).reshape(-1, 4)[:, :3], lattice[inside])


@lru_cache(maxsize=4)
def dots_reached(chain: Chain, discs: tuple[tuple[float, ...], ...]) -> Array:
    """Those of a region's dots that the solver can put the tip on, with the limb clear of discs."""
    region = region_of(chain)
    if not (region and len(region.dots)):
        return np.zeros(0, complex)
    dots, lengths, limits = region.dots, np.array(chain)[:, 0], np.array(chain)[:, 1:]
    start, targets = forward(lengths, limits.mean(axis=1)), np.column_stack([dots.real, dots.imag])
    return dots[solve(start, targets, limits=limits, obstacles=discs, max_iterations=120).reached]


def _distances(chain: Chain, reach: float, places: Array) -> Array:
    """From each place to the region, all in reaches."""
    radii = np.linspace(0, 1.1, _RINGS, dtype="f4")[:, np.newaxis]
    grid = radii * np.exp(2j * np.pi * np.arange(_SPOKES) / _SPOKES).astype("c8")
    field, twist = radii + 0 * grid.real, 0.0
    for length, low, high in chain[::-1]:
        field = _sample(field, grid - length / reach, twist)
        spokes, covered = min(round((high - low) / (2 * np.pi) * _SPOKES), _SPOKES), 0
        while covered < spokes:
            shift = min(covered + 1, spokes - covered)
            field, covered = np.minimum(field, np.roll(field, shift, axis=1)), covered + shift
        twist = low
    return _sample(field, places, twist)


def _sample(field: Array, places: Array, twist: float) -> Array:
    """Between the points of a polar grid whose first spoke lies along `twist`."""
    rings = np.minimum(np.abs(places) * ((_RINGS - 1) / 1.1), _RINGS - 1.001)
    spokes = (np.angle(places) - twist) * (_SPOKES / (2 * np.pi))
    (ring, outward), (spoke, onward) = np.divmod(rings, 1), np.divmod(spokes, 1)
    closed = np.column_stack([field, field[:, 0]]).ravel()
    first = (ring * (_SPOKES + 1) + spoke % _SPOKES).astype(int)
    inner, outer = (
        closed[cell] + onward * (closed[cell + 1] - closed[cell])
        for cell in (first, first + _SPOKES + 1)
    )
    return inner + outward * (outer - inner)
