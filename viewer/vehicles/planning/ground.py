"""The obstacles of a manoeuvre, and the parts of a rig that must keep clear of them."""

from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.outlines import Footprint, footprint_of
from viewer.vehicles.model.rig import Pose, Rig
from viewer.vehicles.model.sites import Site, pieces_of

MOST_EDGES = 2_000_000

_FARTHEST_DETOUR = 12  # times the room for turning round, beyond the start and the goal
_TOUCHING = 1e-9  # metres


class Ground:
    """A site's obstacles, indexed. A kerb stops only wheels, and all else stops bodies."""

    def __init__(self, site: Site) -> None:
        self.site, self.shapes, self.is_kerb = site, site.shapes, site.kerbs
        self.tree = shapely.STRtree(self.shapes)
        kinds = np.flatnonzero(~self.is_kerb), np.flatnonzero(self.is_kerb)
        self._trees = [(shapely.STRtree(self.shapes[members]), members) for members in kinds]

    def footprint(self, rig: Rig) -> Footprint:
        """The parts of `rig` that can meet something here."""
        return footprint_of(rig, with_wheels=bool(self.is_kerb.any()))

    def gaps_of(self, rig: Rig, poses: Pose) -> tuple[Array, Array]:
        """`gaps`, for each part of the rig at each of some poses."""
        footprint = self.footprint(rig)
        return self.gaps(footprint.polygons(poses), footprint.is_wheels)

    def touched_by(self, rig: Rig, pose: Pose) -> Array:
        """The indices of the obstacles that stop a rig in one pose."""
        footprint = self.footprint(rig)
        parts, found = self.tree.query(footprint.polygons(pose), "dwithin", _TOUCHING)
        return np.unique(found[footprint.is_wheels[parts] == self.is_kerb[found]])

    def gaps(self, shapes: Any, is_wheels: Array) -> tuple[Array, Array]:
        """For (n, parts) shapes, the gap to the nearest obstacle that stops each, and its index."""
        gaps, nearest = np.full(shapes.shape, np.inf), np.zeros(shapes.shape, int)
        for is_kerb, (tree, members) in enumerate(self._trees):
            rows, parts = np.nonzero(np.broadcast_to(is_wheels == is_kerb, shapes.shape))
            (asked, found), widths = tree.query_nearest(
                shapes[rows, parts], return_distance=True, all_matches=False
            )
            places = rows[asked], parts[asked]
            gaps[places], nearest[places] = widths, members[found]
        return gaps, nearest

    def region(self, ends: Array, room: float) -> Array:
        """The corners of where to search: `room` round the ends and any obstacles near them."""
        low, high = ends.min(axis=0), ends.max(axis=0)
        far = _FARTHEST_DETOUR * room
        near = self.shapes[self.tree.query(shapely.box(*low - far, *high + far))]
        corners = shapely.bounds(near).reshape(-1, 2).clip(low - far, high + far)
        points = np.concatenate([ends, corners])
        return np.array([points.min(axis=0) - room, points.max(axis=0) + room])

    def edges(self, region: Array, reach: float, longest: float) -> tuple[Array, Array]:
        """The (n, 2) complex ends of the outlines within `reach` of `region`, and which are kerbs.

        None is longer than `longest`, and every corner starts an edge, if only one of no length.
        """
        box = shapely.box(*region[0] - reach, *region[1] + reach)
        owners = np.sort(self.tree.query(box))
        pieces, index = pieces_of(self.shapes[owners])
        owners = owners[index]
        is_area = shapely.get_dimensions(pieces) == 2
        pieces[is_area] = shapely.boundary(pieces[is_area])
        strays = ~shapely.contains(box, pieces)
        pieces[strays] = shapely.intersection(pieces[strays], box)
        pieces, index = pieces_of(pieces)
        owners = owners[index]
        count = shapely.length(pieces).sum() / longest + shapely.get_num_coordinates(pieces).sum()
        if count > MOST_EDGES:
            raise InputError(
                f"The obstacles near the manoeuvre make over {MOST_EDGES:,} short edges. "
                "Simplify them, or leave out those that do not matter."
            )
        points, piece = shapely.get_coordinates(
            shapely.segmentize(pieces, longest), return_index=True
        )
        starts, goes_on = points @ (1, 1j), np.diff(piece, append=-1) == 0
        edges = np.stack([starts, np.where(goes_on, np.roll(starts, -1), starts)], axis=1)
        kept = goes_on | ~shapely.is_closed(pieces)[piece]
        return edges[kept], self.is_kerb[owners[piece[kept]]]
