"""A rig's fixed dimensions, and the pose that changes as it drives. Metres, radians, kilograms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.values import parse_number
from viewer.vehicles.model.kinematics import EXACT, HITCHES, place, roll

MOST_TRAILERS = 100
_KINGPIN_SETBACK = 0.9  # metres that a semitrailer's body usually reaches past its hitch

_RULES: dict[str, Callable[[float], bool]] = {
    "finite": lambda value: True,
    "above 0": lambda value: value > 0,
    "0 or more": lambda value: value >= 0,
    "between 0 and π/2 radians": lambda value: 0 < value < math.pi / 2,
    "between 0 and π radians": lambda value: 0 < value < math.pi,
    "between −π/2 and π/2 radians": lambda value: abs(value) < math.pi / 2,
}


@dataclass(frozen=True, eq=False)
class Pose:
    """Where each unit is, the towing unit first. Angles run on past ±π, so they never jump."""

    axles: Array  # (trailers + 1, 2): the middle of each unit's rear axle
    headings: Array  # (trailers + 1,)
    hitch_angles: Array  # (trailers,): the heading ahead minus the heading behind

    def __getitem__(self, index: int | slice | Array) -> "Pose":
        """One or some of the poses that `Rig.advance` returns for many moves."""
        if np.ndim(self.headings) < 2:
            raise TypeError("This is a single pose, so it takes no index.")
        return Pose(self.axles[index], self.headings[index], self.hitch_angles[index])


@dataclass(frozen=True)
class Trailer:
    """One axle on a drawbar or a kingpin. Only `hitch` and `length` affect how it rolls.

    The last three fields matter only where tyres slip, and None leaves one to be estimated.
    """

    hitch: float  # behind the towing unit's axle; negative is ahead of it
    length: float  # from the hitch to its own axle
    _: KW_ONLY
    width: float = 1.8
    rear_overhang: float = 1.0
    body_front: float | None = None  # from its axle; None is what is usual for its kind of hitch
    max_hitch: float = math.radians(80)
    mass: float = 750.0
    look: str = "box"
    centre_of_mass: float | None = None  # ahead of its axle
    yaw_inertia: float | None = None  # kg·m², about the centre of mass
    cornering_stiffness: float | None = None  # newtons a radian, for the whole axle

    def __post_init__(self) -> None:
        _require(self, "finite", "hitch")
        _require(self, "above 0", "length", "width", "mass")
        _require(self, "0 or more", "rear_overhang")
        _require(self, "between 0 and π radians", "max_hitch")
        _allow(self, "0 or more", "body_front")
        _allow(self, "finite", "centre_of_mass")
        _allow(self, "above 0", "yaw_inertia", "cornering_stiffness")


@dataclass(frozen=True)
class Rig:
    """A vehicle that steers with its front wheels, and the trailers behind it, nearest first."""

    wheelbase: float
    _: KW_ONLY
    trailers: Sequence[Trailer] = ()
    width: float = 1.8
    front_overhang: float = 0.9
    rear_overhang: float = 1.0
    max_steer: float = math.radians(35)
    steer_rate: float = math.radians(40)  # a second
    mass: float = 1500.0
    look: str = "car"
    centre_of_mass: float | None = None  # ahead of the rear axle; these three are as a Trailer's
    yaw_inertia: float | None = None
    cornering_stiffness: tuple[float, float] | None = None  # front, then rear

    def __post_init__(self) -> None:
        _require(self, "above 0", "wheelbase", "width", "steer_rate", "mass")
        _require(self, "0 or more", "front_overhang", "rear_overhang")
        _require(self, "between 0 and π/2 radians", "max_steer")
        _allow(self, "finite", "centre_of_mass")
        _allow(self, "above 0", "yaw_inertia")
        if self.cornering_stiffness is not None:
            name = "cornering_stiffness"
            axles = _vector(name, self.cornering_stiffness, 2).tolist()
            object.__setattr__(self, name, tuple(_number(name, each, "above 0") for each in axles))
        trailers = tuple(self.trailers) if np.iterable(self.trailers) else (None,)
        if not all(isinstance(trailer, Trailer) for trailer in trailers):
            raise InputError(f"trailers must be a list of Trailer, not {quoted(self.trailers)}.")
        if len(trailers) > MOST_TRAILERS:
            raise InputError(f"A rig takes at most {MOST_TRAILERS} trailers, not {len(trailers)}.")
        object.__setattr__(self, "trailers", trailers)

    def start(
        self,
        *,
        hitch_angles: ArrayLike | None = None,
        position: ArrayLike = (0.0, 0.0),
        heading: float = 0.0,
    ) -> Pose:
        """The pose with the rear axle at `position`. The rig is straight by default."""
        count = len(self.trailers)
        angles = np.zeros(count) if hitch_angles is None else hitch_angles
        parts = (
            _vector("position", position, 2),
            [_number("heading", heading, "finite")],
            _vector("hitch_angles", angles, count),
        )
        return poses_of(self, np.concatenate(parts))

    def advance(self, pose: Pose, steer: ArrayLike, distance: ArrayLike) -> Pose:
        """The pose after the rear axle has rolled `distance`, which is negative in reverse.

        `steer` is the front wheels' angle, positive to the left. No limit is applied to it or to
        the hitches, and `pose` is left as it was.

        Arrays of k values are k moves, made one after another, and a single number serves for
        them all. The result's arrays then have a leading axis, with the pose after each move.
        """
        if not isinstance(pose, Pose) or np.shape(pose.hitch_angles) != (len(self.trailers),):
            raise InputError(
                "pose is not one pose of this rig. Make one with its start(), "
                "or pick one of many as poses[-1]."
            )
        configuration = configuration_of(pose)
        if _is_many(steer) or _is_many(distance):
            moves = _moves(steer, distance)
            configurations = np.empty((len(moves), len(configuration)))
            for index, move in enumerate(moves):
                configurations[index] = self._roll(configuration, *move)
        else:
            configurations = self._roll(configuration, steer, distance)
        if not np.isfinite(configurations).all():
            raise InputError("Cannot roll from this pose. Check that the pose is finite.")
        return poses_of(self, configurations)

    def _roll(self, configuration: Array, steer: object, distance: object) -> Array:
        steer = _number("steer", steer, "between −π/2 and π/2 radians")
        distance = _number("distance", distance, "finite")
        turn = distance * math.tan(steer) / self.wheelbase
        if not roll(configuration, distance, turn, self._links, EXACT):
            raise InputError(
                f"Cannot roll a distance of {distance:g} from this pose at a steer of {steer:g}. "
                "Check that the pose is finite, and split a very long move into several."
            )
        return configuration

    @cached_property
    def _links(self) -> Array:
        return np.array([(each.hitch, each.length) for each in self.trailers]).reshape(-1, 2)

    @cached_property
    def _hitch_limits(self) -> Array:
        return np.array([each.max_hitch for each in self.trailers], dtype=float)

    @cached_property
    def _hash(self) -> int:
        return hash((self.wheelbase, self.trailers))

    def __hash__(self) -> int:
        return self._hash  # rigs key the caches that every tick reads, so a long train hashes once

    def __setstate__(self, pickled: dict[str, object]) -> None:
        """Leave out what was cached: a hash holds only in the process that made it."""
        names = (field.name for field in fields(self))
        vars(self).update({name: pickled[name] for name in names if name in pickled})


# These are functions because every member of Rig and Trailer is promised to users for good.


def links_of(rig: Rig) -> Array:
    """Each trailer's hitch and length, as the kernels take them."""
    return rig._links  # noqa: SLF001


def hitch_limits_of(rig: Rig) -> Array:
    return rig._hitch_limits  # noqa: SLF001


def lock_of(rig: Rig) -> float:
    """The curvature of the rear axle's path at full lock."""
    return math.tan(rig.max_steer) / rig.wheelbase


def front_of(trailer: Trailer) -> float:
    """How far the body reaches ahead of the axle."""
    if trailer.body_front is not None:
        return trailer.body_front
    if trailer.hitch <= 0:
        return trailer.length + min(_KINGPIN_SETBACK, trailer.length / 8)
    # A drawbar of over half the width lets the corners clear the unit ahead in a turn.
    return trailer.length - min(0.6 * trailer.width, trailer.length / 2)


def configuration_of(pose: Pose) -> Array:
    """The vector that the kernels work on."""
    return np.concatenate([pose.axles[0], pose.headings[:1], pose.hitch_angles], dtype=float)


def poses_of(rig: Rig, configurations: Array) -> Pose:
    """The pose of a configuration. Rows of them give a Pose with that leading axis."""
    leading, units = configurations.shape[:-1], len(rig.trailers) + 1
    rows = np.ascontiguousarray(configurations.reshape(-1, configurations.shape[-1]))
    axles, headings = np.empty((len(rows), units, 2)), np.empty((len(rows), units))
    place(rows, links_of(rig), axles, headings)
    return Pose(
        axles.reshape(*leading, units, 2),
        headings.reshape(*leading, units),
        configurations[..., HITCHES:],
    )


def _require(owner: object, rule: str, *names: str) -> None:
    for name in names:
        object.__setattr__(owner, name, _number(name, getattr(owner, name), rule))


def _allow(owner: object, rule: str, *names: str) -> None:
    _require(owner, rule, *(name for name in names if getattr(owner, name) is not None))


def _is_many(values: object) -> bool:
    return type(values) is not float and np.iterable(values) and not isinstance(values, str)


def _moves(steer: ArrayLike, distance: ArrayLike) -> list[list[float]]:
    try:
        steers, distances = np.broadcast_arrays(np.array(steer, float), np.array(distance, float))
        if steers.ndim == 1:
            return np.column_stack([steers, distances]).tolist()
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        "steer and distance must be numbers, or flat lists of as many numbers as each other, "
        f"not {quoted(steer)} and {quoted(distance)}."
    )


def _number(name: str, value: object, rule: str) -> float:
    try:
        number = value if type(value) is float else parse_number(value)
    except InputError:
        number = math.nan
    if not (math.isfinite(number) and _RULES[rule](number)):
        raise InputError(f"{name} must be a number that is {rule}, not {quoted(value)}.")
    return number


def _vector(name: str, values: ArrayLike, count: int) -> Array:
    try:
        vector = np.array(values, dtype=float)
        if vector.shape == (count,) and np.isfinite(vector).all():
            return vector
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a list of {count} finite numbers, not {quoted(values)}.")
