"""What the middle of an axle follows, as closely spaced points, and the route of a plain turn."""

import itertools
import math
from dataclasses import dataclass, field, replace
from typing import Literal, cast

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.values import choose
from viewer.vehicles.control.reversing import tightest_curvature
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig, links_of, lock_of
from viewer.vehicles.model.verdicts import Doubt

Axle = Literal["front", "rear", "last"]  # the towing unit's two, and the last trailer's
AXLES: tuple[Axle, ...] = ("front", "rear", "last")
ROUGH_START = (
    "The path's points are too rough to tell which way the rig faces at the start. Begin the path "
    "a rig's length sooner, or give more exact points."
)

LARGEST_TURN, LARGEST_RADIUS = 1080, 10_000  # degrees, metres
# Points times units. Each takes about 100 bytes and 2 µs.
_QUICK_SAMPLES, _MOST_SAMPLES = 2e5, 3e6


@dataclass(frozen=True)
class Turn:
    """An arc about the origin, entered along +x. A positive angle turns left, from (0, −radius)."""

    angle: float
    radius: float
    outer_radius: float | None = None  # if that is what was asked for, and `radius` was found

    @property
    def side(self) -> float:
        return math.copysign(1.0, self.angle)


@dataclass(frozen=True, eq=False)
class Route:
    """A leg is a stretch in one gear. Where the gear changes, the point is there twice."""

    points: Array
    directions: Array  # of travel at each point
    stations: Array  # metres along it, in either gear; a turn's arc starts at 0
    gears: Array  # 1 for forward and −1 for reverse
    axle: Axle = "front"
    turn: Turn | None = None
    noun: str = "path"
    coordinates: Coordinates = field(default_factory=Coordinates)  # in which to say where
    first_direction: float | None = None  # where the first of `directions` is not to be trusted
    start_errors: tuple[float, float] = (0.0, 0.0)  # radians by which that may be out, each way
    noise: float = 0.0  # the standard deviation of the jitter in the path's points, in metres
    readings: tuple[tuple[str, "Route"], ...] = ()  # others that its points allow, and the doubt
    flaw: str | None = None  # why it ends short of the path that was given
    beyond: Array = field(default_factory=lambda: np.empty((0, 2)))  # the rest of that path
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    drawn: Array = field(default_factory=lambda: np.empty((0, 2)))  # a line that it only keeps near
    waypoints: Array = field(default_factory=lambda: np.empty((0, 2)))  # that it was made through

    def legs(self, count: int | None = None) -> list[slice]:
        """Those among the first `count` points."""
        gears = self.gears[:count]
        ends = [0, *(np.flatnonzero(np.diff(gears)) + 1).tolist(), len(gears)]
        return [slice(*pair) for pair in itertools.pairwise(ends)]

    def part(self, samples: slice) -> "Route":
        names = ("points", "directions", "stations", "gears")
        return replace(self, **{name: getattr(self, name)[samples] for name in names})

    def describe(self, sample: int) -> str:
        """Where a point is, in words."""
        station = self.stations[sample]
        if not self.turn:
            place = self.coordinates.describe(self.points[sample])
            return f"{station:,.1f} m along the {self.noun}, at {place}"
        if station < -0.05:
            return f"{-station:.1f} m before the turn"
        if (past := station - abs(self.turn.angle) * self.turn.radius) > 0:
            return f"{past:.1f} m past the turn"
        return f"{math.degrees(station / self.turn.radius):z.0f}° into the turn"


def jitter_doubt(metres: float) -> Doubt:
    return Doubt(
        f"The path's points jitter, which could move the rig by {metres:.2f} m. Give more exact "
        "points, or draw the path as lines and arcs.",
        metres,
    )


def axle_named(name: object) -> Axle:
    return cast(Axle, choose(name, AXLES, "axle"))


def turn_route(rig: Rig, turn: Turn) -> Route:
    """A short straight, the arc, and a straight that is long enough for the whole rig to leave."""
    length, arc = outline_of(rig).length, abs(turn.angle) * turn.radius
    ends = [-min(0.1 * length, rig.wheelbase), 0.0, arc, arc + 1.1 * length]
    spacing = spacing_for(rig, ends[-1] - ends[0])
    pieces = [
        np.linspace(start, end, math.ceil((end - start) / spacing), endpoint=False)
        for start, end in itertools.pairwise(ends)
    ]
    stations = np.concatenate([*pieces, ends[-1:]])
    on_arc = np.clip(stations, 0, arc)
    directions = on_arc / turn.radius
    points = (stations - on_arc - 1j * turn.radius) * np.exp(1j * directions)
    mirrored = np.stack([points.real, turn.side * points.imag], axis=1)
    return Route(mirrored, turn.side * directions, stations, np.ones(len(points)), turn=turn)


def spacing_for(rig: Rig, length: float) -> float:
    """Metres between points: 5 cm at most, or up to an eighth of an axle's reach on a long job."""
    shortest, units = float(links_of(rig)[:, 1].min(initial=rig.wheelbase)), len(rig.trailers) + 1
    finest, coarsest = min(0.05, shortest / 40), shortest / 8
    if length > (longest := coarsest * _MOST_SAMPLES / units):
        raise InputError(
            f"A route of {length / 1000:,.1f} km is over the limit of {longest / 1000:,.1f} km "
            "for this rig. Sweep it in parts, and check the unit of its points."
        )
    return max(finest, min(length * units / _QUICK_SAMPLES, coarsest))


def wrapped(angles: Array) -> Array:
    """The same angles, from −π to π."""
    return (angles + math.pi) % math.tau - math.pi


def radius_at_lock(rig: Rig) -> float:
    """Of the front axle's circle. A trailer may fold before it has been all the way round."""
    return rig.wheelbase / math.sin(rig.max_steer)


def tightest_radius(rig: Rig, axle: Axle) -> float:
    """Of the smallest circle that the axle can keep to for good."""
    return math.hypot(1 / tightest_curvature(rig, 1.0), rig.wheelbase * (axle == "front"))


def tightest_advice(rig: Rig, axle: Axle) -> str:
    is_for_a_hitch = tightest_curvature(rig, 1.0) < 0.9999 * lock_of(rig)
    reason = ", where a hitch reaches its limit" if is_for_a_hitch else ""
    return f"the tightest that it can hold is {tightest_radius(rig, axle):.2f} m{reason}"
