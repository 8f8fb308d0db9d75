"""A rig taken along a route: where every unit is, at each of the route's points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.values import bounded, parse_number
from viewer.vehicles.control.trajectories import STEER_BLUR
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.kinematics import EXACT, HEADING, roll
from viewer.vehicles.model.outlines import axle_ends, outline_of, to_world
from viewer.vehicles.model.rig import (
    Pose,
    Rig,
    configuration_of,
    hitch_limits_of,
    links_of,
    poses_of,
)
from viewer.vehicles.model.verdicts import Doubt
from viewer.vehicles.swept_path.routes import Route, spacing_for

SPEEDS = (0.01, 180)  # km/h

_SLACK = 1e-3  # radians past a limit that are only rounding


@dataclass(frozen=True, eq=False)
class Sweep:
    """A sample for each point of the route, up to where the rig could no longer follow it."""

    rig: Rig
    route: Route
    poses: Pose  # with a leading axis of samples
    steers: Array
    problem: str | None = None  # where and why it stopped short
    doubts: tuple[Doubt, ...] = ()  # of how truly the rig keeps to its route
    stray: float | None = None  # the furthest that the last axle is from a line that it follows
    speed: float = 0.0  # metres a second, if the wheel is held to its rate

    @property
    def legs(self) -> list[slice]:
        """The samples of each stretch in one gear."""
        return self.route.legs(len(self.steers))

    @property
    def stations(self) -> Array:
        return self.route.stations[: len(self.steers)]

    @property
    def max_steer(self) -> float:
        return float(np.abs(self.steers).max())

    @property
    def max_hitch(self) -> float:
        return float(np.abs(self.poses.hitch_angles).max(initial=0.0))

    def part(self, samples: slice) -> "Sweep":
        return Sweep(self.rig, self.route.part(samples), self.poses[samples], self.steers[samples])

    def samples(self, spacing: float) -> Array:
        """The first and the last of each leg, and others about `spacing` metres apart."""
        chosen = []
        for leg in self.legs:
            stations = self.stations[leg]
            steps = min(math.ceil(np.ptp(stations) / spacing), len(stations))
            wanted = np.linspace(stations[0], stations[-1], steps + 1)
            chosen += [leg.start + np.searchsorted(stations, wanted[:-1]), [leg.stop - 1]]
        return np.unique(np.concatenate(chosen))

    def wheel_tracks(self, samples: Array) -> Array:
        """(samples, axles, 2, 2): the ends of the front axle, then of each unit's own."""
        pose = self.poses[samples]
        front = to_world((self.rig.wheelbase, 0.0), pose.axles[:, :1], pose.headings[:, :1])
        axles = np.concatenate([front, pose.axles], axis=1)
        headings = np.concatenate([pose.headings[:, :1], pose.headings], axis=1)
        return axle_ends(axles, headings, np.r_[self.rig.width, outline_of(self.rig).widths])


def sweep_moves(
    rig: Rig, poses: Sequence[Pose], moves: Array, coordinates: Coordinates | None = None
) -> Sweep:
    """A plan: (k, 2) steering and distance. Each move is rolled from its own pose."""
    spacing = spacing_for(rig, np.abs(moves[:, 1]).sum())
    rows, steers = [configuration_of(poses[0])], [moves[0, 0] if len(moves) else 0.0]
    for index, (steer, distance) in enumerate(moves.tolist()):
        configuration, steps = configuration_of(poses[index]), math.ceil(abs(distance) / spacing)
        stride = distance / max(steps, 1)
        turn = stride * math.tan(steer) / rig.wheelbase
        for _ in range(steps):
            roll(configuration, stride, turn, links_of(rig), EXACT)
            rows.append(configuration.copy())
        steers += [steer] * steps
        if np.abs(poses_of(rig, configuration).axles - poses[index + 1].axles).max() > 0.02:
            raise InputError("This plan's moves do not lead through its poses. Give its own rig.")
    return sweep_poses(rig, np.array(rows), np.array(steers), "plan", coordinates)


def sweep_poses(
    rig: Rig,
    configurations: Array,
    steers: Array,
    noun: str,
    coordinates: Coordinates | None = None,
    notes: tuple[str, ...] = (),
    doubts: tuple[Doubt, ...] = (),
) -> Sweep:
    """Close configurations, each with the steering that led to it."""
    configurations = configurations.copy()
    configurations[:, HEADING:] = np.unwrap(configurations[:, HEADING:], axis=0)
    strides = np.diff(configurations[:, :HEADING] @ (1, 1j))
    ahead = (strides * np.exp(-1j * configurations[1:, HEADING])).real
    moved = np.flatnonzero(np.abs(ahead) > 1e-9) + 1
    gears = np.sign(ahead[moved - 1])
    # A leg begins with the pose that the one before it ended on.
    starts = np.flatnonzero(np.diff(gears, prepend=0))
    rows = np.insert(moved, starts, moved[starts] - 1) if moved.size else np.zeros(1, dtype=int)
    steering = np.insert(moved, starts, moved[starts]) if moved.size else rows
    gears = np.insert(gears, starts, gears[starts]) if moved.size else np.ones(1)
    points = configurations[rows, :HEADING]
    stations = np.r_[0.0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    spacing_for(rig, stations[-1])  # which refuses one that is too long
    directions = configurations[rows, HEADING] + math.pi * (gears < 0)
    route = Route(
        points, directions, stations, gears, "rear", None, noun, coordinates or Coordinates(),
        notes=notes, doubts=doubts,
    )  # fmt: skip
    return Sweep(rig, route, poses_of(rig, configurations[rows]), steers[steering])


def speed_of(speed: object) -> float:
    """What a program gives, in metres a second, or 0 for none."""
    return 0.0 if speed is None else bounded("speed", speed, parse_number, 0.001, SPEEDS[1] / 3.6)


def within_limits(sweep: Sweep) -> Sweep:
    """Cut short where it passes the lock or a hitch's limit, as another rig's plan may."""
    rig = sweep.rig
    is_past_lock = np.abs(sweep.steers) > rig.max_steer + _SLACK
    is_folded = (np.abs(sweep.poses.hitch_angles) > hitch_limits_of(rig) + _SLACK).any(axis=1)
    if not (fails := is_past_lock | is_folded).any():
        return sweep
    first = int(fails.argmax())
    cause = "The steering would pass its lock" if is_past_lock[first] else "A hitch would fold"
    return _cut_short(sweep, first, f"{cause}, {sweep.route.describe(first)}. Plan for this rig.")


def at_speed(sweep: Sweep, speed: float) -> Sweep:
    """Cut short where the wheel cannot turn fast enough. At a stop it has all the time it needs."""
    if not speed:
        return sweep
    steers = smoothed_steers(sweep) if sweep.route.noun in ("plan", "run") else sweep.steers
    rates = np.zeros(len(steers))  # radians a metre
    for leg in sweep.legs:
        stations = sweep.stations[leg]
        reach = np.clip(np.ptp(stations), 1e-9, STEER_BLUR * sweep.rig.wheelbase)
        rates[leg] = (
            np.abs(steers[leg] - np.interp(stations - reach, stations, steers[leg])) / reach
        )
    if not (is_too_fast := rates * speed > sweep.rig.steer_rate).any():
        return replace(sweep, speed=speed)
    first, most = int(is_too_fast.argmax()), 3.6 * sweep.rig.steer_rate / rates.max()
    places = max(1 - math.floor(math.log10(most)), 1)
    cure = "plan it with --speed" if sweep.route.noun == "plan" else "ease into its bends"
    problem = (
        f"At {3.6 * speed:.3g} km/h the wheel would have to turn faster than its "
        f"{math.degrees(sweep.rig.steer_rate):.3g}° a second, {sweep.route.describe(first)}. "
        f"It could at {math.floor(most * 10**places) / 10**places:g} km/h: slow down, or {cure}."
    )
    return replace(_cut_short(sweep, first, problem), speed=speed)


def _cut_short(sweep: Sweep, sample: int, problem: str) -> Sweep:
    count = max(sample, 1)
    return replace(sweep, poses=sweep.poses[:count], steers=sweep.steers[:count], problem=problem)


def smoothed_steers(sweep: Sweep) -> Array:
    """With each step of the wheel spread over a short way, as a path's steering is."""
    steers, reach = sweep.steers.copy(), STEER_BLUR * sweep.rig.wheelbase
    for leg in sweep.legs:
        stations = sweep.stations[leg]
        if length := np.ptp(stations):
            even = np.linspace(stations[0], stations[-1], math.ceil(20 * length / reach) + 1)
            spread = blurred(np.interp(even, stations, steers[leg]), 20)
            steers[leg] = np.interp(stations, even, spread)
    return steers


def blurred(values: Array, width: int) -> Array:
    """Two passes of a moving average, in time that does not depend on its width."""
    reach = width // 2
    for _ in range(2):
        sums = np.cumsum(np.pad(values, (reach + 1, reach), mode="reflect"))
        values = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)
    return values
