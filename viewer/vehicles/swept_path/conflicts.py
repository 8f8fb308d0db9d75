"""Each stretch in which a sweep hits an obstacle or comes too near: where, and by how much."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.sites import Gap, Obstacle, Site
from viewer.vehicles.swept_path.envelopes import PRECISION, Chain, ground_of
from viewer.vehicles.swept_path.sweep import Sweep

_DEPTH_STEP, _MOST_PROBES = 0.02, 100_000  # metres between the points at which depth is measured
_APART = 0.25  # rig widths between two stretches of one obstacle; two faces of a wall are one
_MOST_PASSES = 300  # that are told apart, at places which the rig hits more than once
_DEEPEST = 1.5  # rig widths round such a place, within which one pass's ground is worked out
_LARGE, _SMALL = 200, 40  # points: what is worth cutting, and what it is cut down to
_MOST_HALVINGS = 12


@dataclass(frozen=True)
class Conflict:
    """A stretch of an obstacle that is hit, or that is inside the margin. Lengths are metres."""

    obstacle: str  # its name
    along: float  # how far along the route it is first touched, or else is nearest
    point: tuple[float, float]  # the place on it where that happens
    unit: int  # the one that does it: 0 is the towing unit, and 1 the first trailer
    kerb: bool
    hit: bool
    clearance: float  # 0 if it is hit
    depth: float  # how far it reaches in from the edge of the swept ground; 0 unless it is hit


class Encounter(NamedTuple):
    """A conflict, with what a drawing needs of it."""

    conflict: Conflict
    sample: int
    ends: Array  # (2, 2): on the rig, then on the obstacle
    overlap: "shapely.Geometry"  # of the obstacle and the swept ground


class Check:
    """Some chains of hulls, against the obstacles that stop them."""

    def __init__(
        self, chains: list[Chain], site: Site, ground: "shapely.Geometry | None" = None
    ) -> None:
        """`ground` is that of the chains, if it is known already."""
        self._chains, self._site, self._ground = chains, site, ground
        self._sweep, self.hulls = chains[0].sweep, _hulls_of(chains)

    @property
    def ground(self) -> "shapely.Geometry":
        if self._ground is None:
            self._ground = ground_of(self._chains, self._chains[0].precision)
        return self._ground

    def against(self, site: Site) -> "Check":
        return Check(self._chains, site, self._ground)

    def gap(self, other: Sweep | None = None) -> Gap:
        """The least clearance, of its own sweep or of the same pieces along another."""
        if other is None:
            return self._fragments[0].gap(self.hulls)
        return self._fragments[0].gap(_hulls_of([each.along(other) for each in self._chains]))

    def encounters(self, margin: float) -> list[Encounter]:
        """One for each separate stretch of an obstacle, and for each time that a stretch is hit."""
        is_met = np.zeros(len(self._site), bool)
        is_met[self._fragments[1][np.isfinite(self._clearances(margin))]] = True
        if not is_met.any():
            return []
        stretches = self._stretches(self._site.only(is_met), margin)
        passes = self._passes(stretches)
        once = stretches.only(~np.isin(np.arange(len(stretches)), list(passes)))
        found = self.against(once).by_obstacle(margin) if once else []
        reach = _DEEPEST * self._sweep.rig.width
        for index, cuts in passes.items():
            stretch = Site((stretches[index],))
            for start, end in itertools.pairwise(cuts):
                near = (each.near(stretch[0].shape, reach, start, end) for each in self._chains)
                if chains := list(filter(None, near)):
                    found += Check(chains, stretch).by_obstacle(0.0)
        return found

    @cached_property
    def _fragments(self) -> tuple[Site, Array]:
        return _fragments_of(self._site)

    def _stretches(self, met: Site, margin: float) -> Site:
        """Obstacles that are met in several places, cut into those. A near miss may hold hits."""
        apart, obstacles = _APART * self._sweep.rig.width, list(met)
        for reach in dict.fromkeys((margin, 0.0)):
            zone = shapely.buffer(self.ground, 1.002 * reach + 2 * PRECISION, quad_segs=16)
            shapes = _overlaps(zone, Site((*obstacles,)).shapes, np.ones(len(obstacles), bool))
            obstacles = [
                stretch
                for obstacle, shape in zip(obstacles, shapes, strict=True)
                for stretch in _separated(obstacle, shape, apart)
            ]
        return Site((*obstacles,))

    def _passes(self, stretches: Site) -> dict[int, list[int]]:
        """For each that is hit more than once, the samples that part one pass from the next.

        One unit after another is one pass. Coming back a rig's length later, or in the other gear
        after drawing clear, is the next.
        """
        sweep, chains = self._sweep, self._chains
        starts = np.concatenate([chain.samples[:-1] for chain in chains])
        ends = np.concatenate([chain.samples[1:] for chain in chains])
        hulls, owners = stretches.touches(self.hulls)
        cusps = np.array([leg.stop - 1 for leg in sweep.legs[:-1]], int)
        standing = np.concatenate([chain.between(cusps, cusps) for chain in chains])
        at_cusp, held = stretches.touches(standing)
        length, passes, total = outline_of(sweep.rig).length, {}, 0
        for index in np.unique(owners).tolist():
            own = hulls[owners == index]
            own = own[starts[own].argsort()]
            left, back = np.maximum.accumulate(ends[own])[:-1], starts[own][1:]
            is_later = sweep.stations[back] - sweep.stations[left] > length
            clear = np.delete(cusps, at_cusp[held == index] % max(len(cusps), 1))
            cuts = {*((left + back) // 2)[is_later].tolist()}
            cuts |= {*clear[(clear > starts[own[0]]) & (clear < ends[own].max())].tolist()}
            if cuts and (total := total + len(cuts)) <= _MOST_PASSES:
                passes[index] = [0, *sorted(cuts), len(sweep.steers) - 1]
        return passes

    def by_obstacle(self, margin: float) -> list[Encounter]:
        """One for each obstacle, however often it is met."""
        fragments, owners = self._fragments
        gaps, least = self._clearances(margin), np.full(len(self._site), np.inf)
        np.minimum.at(least, owners, gaps)
        if not (is_met := np.isfinite(least)).any():
            return []
        # Beside a straight wall the least clearance lasts a long way, and its start is wanted.
        reaches = np.where(least > 0, least + PRECISION, 0.0)[owners]
        is_near = np.isfinite(gaps) & (gaps <= reaches)
        samples, units, ends = _firsts(self._chains, fragments.only(is_near), reaches[is_near])
        order = np.argsort(samples, kind="stable")
        earliest = order[np.unique(owners[is_near][order], return_index=True)[1]]
        met, swept = self._site.only(is_met), self.ground
        overlaps = _overlaps(swept, met.shapes, least[is_met] == 0)
        stations, found = self._sweep.stations, []
        for obstacle, first, clearance, depth, overlap in zip(
            met, earliest, least[is_met].tolist(), _depths(swept, overlaps), overlaps, strict=True
        ):
            conflict = Conflict(
                obstacle.name,
                along=float(stations[samples[first]]),
                point=tuple(ends[first, 1].tolist()),
                unit=int(units[first]),
                kerb=obstacle.kerb,
                hit=not clearance,
                clearance=clearance,
                depth=float(depth),
            )
            found.append(Encounter(conflict, int(samples[first]), ends[first], overlap))
        return found

    def _clearances(self, margin: float) -> Array:
        """Each fragment's, if that is 0 or under `margin`, and otherwise infinity."""
        hulls, fragments = self.hulls, self._fragments[0]
        gaps = np.full(len(fragments), np.inf)
        gaps[fragments.touches(hulls)[1]] = 0.0
        if margin:
            near = np.unique(fragments.within(hulls, margin)[1])
            near = near[gaps[near] > 0]
            (index, _), widths = shapely.STRtree(hulls).query_nearest(
                fragments.shapes[near], return_distance=True, all_matches=False
            )
            gaps[near[index]] = np.where(widths < margin - 1e-9, widths, np.inf)
        return gaps


def _hulls_of(chains: list[Chain]) -> Array:
    return np.concatenate([chain.hulls for chain in chains])


def _separated(obstacle: Obstacle, met: "shapely.Geometry", apart: float) -> list[Obstacle]:
    """The parts of `met` that lie `apart`, or the whole obstacle if there is only one."""
    if shapely.get_num_geometries(met) < 2:
        return [obstacle]
    clusters = shapely.get_parts(shapely.buffer(met, apart / 2, quad_segs=2))
    if len(clusters) < 2:
        return [obstacle]
    return [replace(obstacle, shape=shape) for shape in shapely.intersection(met, clusters)]


def _firsts(chains: list[Chain], site: Site, reaches: Array) -> tuple[Array, Array, Array]:
    """For each obstacle: the first sample within its reach, the unit, and the gap's two ends."""
    samples, hulls = map(
        np.array, zip(*(_first_within(c, site, reaches) for c in chains), strict=True)
    )
    culprits, each = samples.argmin(axis=0), np.arange(len(site))
    before, after = hulls[culprits, each].T
    # Of all that the last step has run into, the first touch is what was nearest before that step.
    touched = shapely.intersection(after, site.shapes)
    is_touched = ~shapely.is_empty(touched)
    sides = np.where(is_touched, before, after), np.where(is_touched, touched, site.shapes)
    ends = shapely.get_coordinates(shapely.shortest_line(*sides)).reshape(-1, 2, 2)
    ends[is_touched, 0] = ends[is_touched, 1]
    units = np.array([chain.unit for chain in chains])
    return samples[culprits, each].astype(int), units[culprits], ends


def _first_within(chain: Chain, site: Site, reaches: Array) -> tuple[Array, Array]:
    """For each obstacle, the first sample within its reach, and the hull before and after that."""
    hull, obstacle = site.within(chain.hulls, reaches.max())
    is_near = shapely.dwithin(chain.hulls[hull], site.shapes[obstacle], reaches[obstacle])
    order = np.argsort(hull[is_near], kind="stable")
    met, first = np.unique(obstacle[is_near][order], return_index=True)
    starts, ends = (chain.samples[hull[is_near][order][first] + side] for side in (0, 1))
    # A hull may span a long straight: grow it from its start until it first gets there.
    clear = starts - 1
    while (open_ := np.flatnonzero(ends - clear > 1)).size:
        middles, which = (clear + ends)[open_] // 2, met[open_]
        grown = chain.between(starts[open_], middles)
        is_near = shapely.dwithin(grown, site.shapes[which], reaches[which])
        ends[open_[is_near]], clear[open_[~is_near]] = middles[is_near], middles[~is_near]
    samples, hulls = np.full(len(site), np.inf), np.empty((len(site), 2), dtype=object)
    samples[met] = ends
    hulls[met, 0] = chain.between(starts, np.maximum(ends - 1, starts))
    hulls[met, 1] = chain.between(starts, ends)
    return samples, hulls


def _overlaps(ground: "shapely.Geometry", shapes: Array, is_hit: Array) -> Array:
    shapely.prepare(ground)
    overlaps = np.where(is_hit, shapes, np.array([shapely.Point()]))
    crosses = is_hit & ~shapely.contains_properly(ground, shapes)
    overlaps[crosses] = shapely.intersection(shapes[crosses], ground)
    return overlaps


def _depths(ground: "shapely.Geometry", overlaps: Array) -> Array:
    """How far the deepest point of each is from the edge of `ground`."""
    step = max(_DEPTH_STEP, shapely.length(overlaps).sum() / _MOST_PROBES)
    probes = np.concatenate(
        [shapely.segmentize(overlaps, step), shapely.point_on_surface(overlaps)]
    )
    points, owners = shapely.get_coordinates(probes, return_index=True)
    rings = shapely.get_rings(shapely.get_parts(ground))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    edges = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1)[np.diff(ring) == 0])
    (probe, _), distances = shapely.STRtree(edges).query_nearest(
        shapely.points(points), return_distance=True, all_matches=False
    )
    depths = np.zeros(len(overlaps))
    np.maximum.at(depths, owners[probe] % len(overlaps), distances)
    return depths


def _fragments_of(site: Site) -> tuple[Site, Array]:
    """Obstacles cut small, and the index of the obstacle that each fragment is part of.

    A kerb that runs beside the whole route is near every hull, and each test would visit all of it.
    """
    is_large = shapely.get_num_coordinates(site.shapes) > _LARGE
    if not is_large.any():
        return site, np.arange(len(site))
    shapes, owners = site.shapes[is_large], np.flatnonzero(is_large)
    for _ in range(_MOST_HALVINGS):
        if not (cut := shapely.get_num_coordinates(shapes) > _SMALL).any():
            break
        shapes = np.r_[shapes[~cut], _halves(shapes[cut])]
        owners = np.r_[owners[~cut], owners[cut], owners[cut]]
    shapes, owners = (each[~shapely.is_empty(shapes)] for each in (shapes, owners))
    parts = (replace(site[owner], shape=shape) for owner, shape in zip(owners, shapes, strict=True))
    return Site((*site.only(~is_large), *parts)), np.r_[np.flatnonzero(~is_large), owners]


def _halves(shapes: Array) -> Array:
    """Of each, across its longer side: all the first halves, and then all the second."""
    bounds = shapely.bounds(shapes)
    low, high = bounds[:, :2] - 1, bounds[:, 2:] + 1
    is_longer = np.eye(2, dtype=bool)[(high - low).argmax(axis=1)]
    middle = (low + high) / 2
    first = shapely.box(*low.T, *np.where(is_longer, middle, high).T)
    second = shapely.box(*np.where(is_longer, middle, low).T, *high.T)
    return np.r_[shapely.intersection(shapes, first), shapely.intersection(shapes, second)]
