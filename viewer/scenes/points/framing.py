"""Where the bulk of the points lies, which way is up, and how closely they are spaced."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.orbit import Orbit, distance_of
from viewer.draw.picture import Rectangle
from viewer.pointsets.columns import sampled_rows
from viewer.pointsets.pointset import PointSet, Triple, Up, frozen
from viewer.pointsets.sources import Film

_MARGIN = 0.06  # radii that are left clear
_STRAY = 0.5  # of the bulk's longest side: points further than this beyond it are strays
_OLD_STRAY = 20  # the same, in runs saved by release 2
_STRAY_FRAME = 20  # sides of a usual frame, that a frame's middle must be within to count
_PLAIN_SIZES = (1e-6, 1e9)  # radii whose squares and pixels are safe in float32
_LARGEST_BOX = 4  # times the points' own radius, beyond which their box is not kept in view
_LOWEST = 0.3  # radii of height that are always kept in view
_THIN = 0.6  # a cloud is lying down if it is this much thinner one way than the other two
_LIVE_ROOM = 1.25  # a live view is this much wider than its points, so that it seldom moves
_OBLIQUE = {"scan": (-20, 35), "other": (-25, 22)}  # degrees of yaw and pitch


class World(NamedTuple):
    """What is drawn is (position − origin) × factors: upright, to one scale, and of a safe size."""

    origin: Triple = (0.0, 0.0, 0.0)
    factors: Triple = (1.0, 1.0, 1.0)
    unit: float = 1.0  # the data's own units of length in one of the world's

    def place(self, positions: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.subtract(positions, self.origin, dtype=float) * self.factors

    def values_along(self, axis: int, low: float, high: float) -> tuple[float, float]:
        """A stretch of one of the world's axes, in the data's own coordinates."""
        ends = [self.origin[axis] + float(end) / self.factors[axis] for end in (low, high)]
        return min(ends), max(ends)

    def positions_of(self, points: PointSet) -> Array:
        """Usually the very array that the points are stored in."""
        own = World(points.grid.origin, points.stretch) if points.grid else World()
        if own == self:
            return points.stored
        placed = np.empty_like(points.stored)
        for rows in points.blocks():
            with np.errstate(over="ignore"):
                placed[rows] = self.place(points.positions_of(rows))
        return frozen(placed)


@dataclass(frozen=True, eq=False)
class Framing:
    world: World
    is_flat: bool
    up: Up
    angles: tuple[float, float]  # yaw and pitch, in radians
    low: Array  # of the bulk, in the world
    high: Array
    radius: float  # about the middle of those
    usual_density: float  # points to a square unit of the world, as they are first seen
    high_density: float
    height: float = 1.0  # the share of the ball that they fill from top to bottom, at any yaw
    atom_size: float = 0.0  # the diameter of an atom whose element is not known
    is_empty: bool = False

    @property
    def centre(self) -> Array:
        return (self.low + self.high) / 2

    @property
    def view(self) -> Rectangle | Orbit:
        if self.is_flat:
            left, bottom = self.low[:2] - 0.08 * self.radius
            right, top = self.high[:2] + 0.08 * self.radius
            return left, bottom, right, top
        yaw, pitch = self.angles
        up: Literal["y", "z"] = "z" if self.up == "z" else "y"
        return Orbit(
            self.centre,
            self.radius,
            up=up,
            yaw=yaw,
            pitch=pitch,
            margin=_MARGIN,
            height=self.height,
        )

    def count_outside(self, positions: Array) -> tuple[int, int]:
        """How many points lie beyond the view, and how many have no finite position."""
        reach, rows = self.radius * (1 + _MARGIN), 4096
        # As one long row, since NumPy is slow to broadcast along an axis of three.
        with np.errstate(over="ignore"):
            low, high = (
                np.tile(self.centre + side, rows).astype(positions.dtype)
                for side in (-reach, reach)
            )
        outside = missing = 0
        for first in range(0, len(positions), rows):
            numbers = positions[first : first + rows].ravel()
            is_inside = (numbers >= low[: len(numbers)]) & (numbers <= high[: len(numbers)])
            if not is_inside.all():
                others = numbers.reshape(-1, 3)[~is_inside.reshape(-1, 3).all(axis=1)]
                placed = int(np.isfinite(others).all(axis=1).sum())
                outside, missing = outside + placed, missing + len(others) - placed
        return outside, missing


def frame_film(film: Film, up: Up | None, *, as_release_2: bool = False) -> Framing:
    """The view of a film's samples. With no `up`, the data say which way that is."""
    typical = film.typical
    # An axis at a time in memory, which makes every sum and bound below several times as quick.
    frames = [each.positions_of(slice(None)).astype(float, "F") for each, _ in film.samples]
    frames = [_rows(each, np.abs(each) < 1e150) * typical.stretch for each in frames]
    rows = sum(len(sample) for sample, _ in film.samples)
    each_stands_for = sum(count for _, count in film.samples) / max(rows, 1) / len(frames)
    if not (frames := [each for each in frames if len(each)]):
        nowhere = np.zeros(3)
        return Framing(World(), False, up or "y", (0, 0), nowhere, nowhere, 1, 1, 1, is_empty=True)
    if as_release_2:
        bulk = _bulk(np.concatenate(frames), _OLD_STRAY)
    else:
        bulk = _bulk(np.concatenate(_without_stray_frames(frames)), _STRAY)
    sides = np.ptp(bulk, axis=0)
    up = up or _upright(typical, bulk, sides)
    world = _world_of(typical, up, bulk.mean(axis=0), float(sides.max()))
    bulk = world.place(bulk / typical.stretch)
    framed = _with_box(bulk, [world.place(s.box.corners) for s, _ in film.samples if s.box])
    low, high = framed.min(axis=0), framed.max(axis=0)
    centre = (low + high) / 2
    radius = float(np.linalg.norm(framed - centre, axis=1).max())
    radius = radius or max(1.0, 1e-6 * np.abs(low).max())
    atom_size = _atom_size(film, world, radius) if typical.kind == "atoms" else 0.0
    radius += atom_size
    angles = _angles(typical, up, sides)
    seen = (bulk - centre) @ _screen_axes(up, *angles).T
    usual, dense = _densities(seen, radius) * each_stands_for
    is_plain = up == "y" and not any(angles)
    height = 1.0 if is_plain else _height(framed - centre, up, angles[1], radius, atom_size)
    return Framing(
        world, typical.is_flat, up, angles, low, high, radius, usual, dense, height, atom_size
    )


def steadied(old: Framing | None, new: Framing) -> Framing:
    """For live data: the view holds still until the points outgrow it, or shrink far within it."""
    if old and not old.is_empty and (old.world, old.is_flat) == (new.world, new.is_flat):
        if new.is_flat:
            is_inside = bool((new.low >= old.low).all() and (new.high <= old.high).all())
        else:
            is_inside = bool(np.linalg.norm(new.centre - old.centre) + new.radius <= old.radius)
        if new.is_empty or (is_inside and new.radius > old.radius / 5):
            return replace(old, usual_density=new.usual_density, high_density=new.high_density)
        new = replace(new, up=old.up, angles=old.angles)
    room = (new.high - new.low) * (_LIVE_ROOM - 1) / 2
    return replace(
        new, low=new.low - room, high=new.high + room, radius=new.radius * _LIVE_ROOM, height=1.0
    )


def _bulk(points: Array, stray: float) -> Array:
    """Whatever is as much as one in a hundred of the points is kept, however far off it lies."""
    low, high = np.percentile(points, (1, 99), axis=0, method="nearest")
    reach = stray * (high - low).max() or np.inf
    return _rows(points, (points >= low - reach) & (points <= high + reach))


def _rows(points: Array, is_kept: Array) -> Array:
    """The points all of whose coordinates are kept."""
    return points if is_kept.all() else points.T.compress(is_kept.all(axis=1), axis=1).T


def _without_stray_frames(frames: list[Array]) -> list[Array]:
    """Such as a first frame that was logged before it was placed on the map."""
    if len(frames) < 3:
        return frames
    low, middles, high = np.stack([np.percentile(each, (5, 50, 95), axis=0) for each in frames], 1)
    distances = np.linalg.norm(middles - np.median(middles, axis=0), axis=1)
    reach = _STRAY_FRAME * max(np.median((high - low).max(axis=1)), np.median(distances))
    return [
        each for each, far in zip(frames, distances > (reach or np.inf), strict=True) if not far
    ]


def _with_box(bulk: Array, boxes: list[Array]) -> Array:
    """A molecule is not lost in a box of vacuum for the sake of showing the box."""
    whole = np.concatenate([bulk, *boxes]) if boxes else bulk
    own, boxed = (np.linalg.norm(np.ptp(each, axis=0)) for each in (bulk, whole))
    return whole if boxed <= _LARGEST_BOX * own or len(bulk) <= 3 * len(boxes) else bulk


def _upright(points: PointSet, bulk: Array, sides: Array) -> Up:
    if not sides[2] and not (points.box and points.box.edges[2, 2] > sides.max()):
        return "-y" if points.up == "-y" else "y"  # a plane is seen face on
    if points.up:
        return points.up
    x, y, z = np.ptp(np.percentile(bulk, (5, 95), axis=0, method="nearest"), axis=0)
    is_on_a_map = np.abs(bulk[0, :2]).min() > 100 * sides.max()
    if is_on_a_map or z < _THIN * min(x, y):
        return "z"
    is_surveyed = points.kind == "scan" and "intensity" in map(str.lower, points.attributes)
    return "z" if is_surveyed and y >= _THIN * min(x, z) else "y"


def _angles(points: PointSet, up: Up, sides: Array) -> tuple[float, float]:
    """Plain points are seen along an axis, and a camera's as it saw them."""
    if up == "-y" or (up == "y" and (points.kind == "points" or not sides[2])):
        return 0.0, 0.0
    is_ground = up == "z" and points.kind in ("scan", "points")
    yaw, pitch = map(math.radians, _OBLIQUE["scan" if is_ground else "other"])
    return yaw, pitch


def _world_of(points: PointSet, up: Up, middle: Array, side: float) -> World:
    """`middle` and `side` are of the bulk, after its stretch."""
    is_safe = not side or _PLAIN_SIZES[0] < side < _PLAIN_SIZES[1]
    unit = 1.0 if is_safe else 10.0 ** math.floor(math.log10(side))
    x, y, z = np.multiply(points.stretch, (1, -1, -1) if up == "-y" else 1).tolist()
    factors = x / unit, y / unit, z / unit
    if points.grid:
        return World(points.grid.origin, factors, unit)
    if is_safe and points.stretch == (1, 1, 1) and np.abs(middle).max() < 1e25:
        return World(factors=factors)
    x, y, z = (middle / points.stretch).tolist()
    return World((x, y, z), factors, unit)


def _height(offsets: Array, up: Up, pitch: float, radius: float, padding: float) -> float:
    """How high or low a point can come on the screen as the eye goes round, in radii."""
    heights = offsets[:, 2 if up == "z" else 1] / radius
    reaches = np.sqrt(np.maximum(np.square(offsets / radius).sum(axis=1) - heights**2, 0))
    distance, furthest = distance_of(Orbit(margin=_MARGIN)), _LOWEST
    for behind in (reaches, -reaches):
        above = heights * math.cos(pitch) + behind * math.sin(pitch)
        nearer = heights * math.sin(pitch) - behind * math.cos(pitch)
        furthest = max(furthest, (np.abs(above) * distance / (distance - nearer)).max())
    return min(float(furthest) + padding / radius, 1.0)


def _atom_size(film: Film, world: World, radius: float) -> float:
    """A little under the usual distance from an atom to its nearest neighbour."""
    sample, count = max(film.samples, key=lambda each: each[1])
    places = world.place(sample.positions)
    places = places[np.isfinite(places).all(axis=1)].T.copy()
    nearest = []
    for row in sampled_rows(places.shape[1], 48):
        squares = np.square(places - places[:, row, np.newaxis]).sum(axis=0)
        nearest.append(math.sqrt(squares.min(where=squares > 0, initial=radius**2)))
    # A sample's neighbours lie further apart than the whole frame's, and at random.
    spacing = float(np.median(nearest or [radius])) * (len(sample) / count) ** (1 / 3)
    return min(spacing * (0.95 if len(sample) == count else 1.4), radius / 2.5)


def _screen_axes(up: Up, yaw: float, pitch: float) -> Array:
    """Right and up, as rows."""
    right = math.cos(yaw), 0, -math.sin(yaw)
    above = -math.sin(pitch) * math.sin(yaw), math.cos(pitch), -math.sin(pitch) * math.cos(yaw)
    axes = np.array([right, above])
    return axes[:, [0, 2, 1]] * (1, -1, 1) if up == "z" else axes


def _densities(seen: Array, radius: float) -> Array:
    """The median, and a high percentile, among the cells of a grid that have any points."""
    cells = max(4, min(int(math.sqrt(len(seen) / 8)), 200))
    column, row = np.clip((seen / radius + 1) * cells / 2, 0, cells - 1).astype(int).T
    counts = np.bincount(column * cells + row)
    return np.percentile(counts[counts > 0], (50, 92)) / (2 * radius / cells) ** 2
