"""The yard as the default rules show it: a track on a lawn, with nothing that a rig could hit."""

from functools import lru_cache

import numpy as np

from viewer.base.lazy_shapely import shapely
from viewer.draw import palette
from viewer.draw.grids import draw_mesh, pairs_of, points_of
from viewer.draw.palette import faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scenes.vehicles.backdrops import blank_backdrop, edges_of
from viewer.scenes.vehicles.scenery import draw_trees
from viewer.scenes.vehicles.yard import Yard

LAWN = mix(palette.GRASS, palette.NIGHT, 0.22)

_KERBS = np.array([from_text("#a8445a"), mix(palette.ROAD_PAINT, palette.ROAD, 0.35)])
_KERB = 0.05  # of the lane's width
_BLOOMS = np.array([palette.VEHICLES, palette.SERIES[4], palette.SERIES[3], palette.PANEL])
# Across and up as shares of the field's half width and half height, and a radius in its widths.
_TREES = np.array(
    [(0.02, 0.74, 0.04), (-0.08, 0.98, 0.03), (0, -0.84, 0.036), (-0.98, -0.97, 0.042)]
)


@lru_cache(maxsize=4)
def ground_of(yard: Yard) -> Picture:
    """Points are complex numbers."""
    picture, route, lane = blank_backdrop(), points_of(yard.route), yard.lane
    along = np.roll(route, -1) - np.roll(route, 1)
    along /= np.abs(along)
    loop, left = np.append(route[::2], route[0]), 1j * np.append(along[::2], along[0])
    road = loop + np.outer((-1, 1), left) * lane * (1.01 + _KERB) / 2
    draw_mesh(picture, pairs_of(road), np.broadcast_to(palette.ROAD, (*road.shape, 4)))
    _draw_beds(picture, yard)

    # The kerbs hide the road's stepped edges, and stop where they would cross it.
    edges = np.asarray(shapely.linestrings(pairs_of(np.stack([road[:, :-1], road[:, 1:]], -1))))
    inside = shapely.LinearRing(yard.route).buffer(lane * (1 + _KERB / 2) / 2)
    kerbs = shapely.difference(edges, inside)
    is_kept = ~shapely.is_empty(kerbs)
    stripes = _KERBS[np.nonzero(is_kept)[1] % 2]
    picture.segments(*edges_of(kerbs[is_kept]), lane * _KERB / 2, stripes, roundness=0.1)

    dashes = route.reshape(-1, 5)[:, 1:4:2]
    dashes = pairs_of(dashes[np.abs(dashes).min(axis=1) > 0.6 * lane])
    picture.segments(dashes[:, 0], dashes[:, 1], 0.014 * lane, faded(palette.VEHICLES, 0.55))
    rows, columns = np.nonzero(np.indices((3, 10)).sum(axis=0) % 2)
    squares = complex(*yard.start) + lane / 10 * (rows + 1j * (columns - 4.5))
    picture.boxes(pairs_of(squares), (lane / 10, lane / 10), faded(palette.ROAD_PAINT, 0.6))
    return picture


@lru_cache(maxsize=4)
def canopy_of(yard: Yard) -> Picture:
    """The crowns of trees, which a rig passes under."""
    picture = blank_backdrop()
    draw_trees(picture, _TREES[:, :2] * yard.size / 2, _TREES[:, 2] * yard.size[0])
    return picture


def _draw_beds(picture: Picture, yard: Yard) -> None:
    """Mown rings inside each loop, round a bed of flowers that spiral as a sunflower's seeds do."""
    radius, seeds = yard.radius - 0.6 * yard.lane, np.arange(1, 90)
    centres = points_of(yard.loop_centres)[:, np.newaxis]
    rings = radius * np.array([[[0.92], [0.78]], [[0.64], [0.5]]])
    rings = centres[..., np.newaxis, np.newaxis] + rings * np.exp(2j * np.pi * np.arange(41) / 40)
    mown = mix(LAWN, palette.LEAVES, 0.2)
    draw_mesh(picture, pairs_of(rings), np.broadcast_to(mown, (*rings.shape, 4)))
    spiral = 0.4 * radius * np.sqrt(seeds / len(seeds)) * np.exp(2.39996j * seeds)
    colours = mix(_BLOOMS[np.minimum(seeds // 26, 2)], LAWN, 0.15 + 0.1 * (seeds % 3))
    picture.discs(pairs_of(centres + spiral), 0.024 * radius, colours, gloss=0.6)
