"""Driving a planned route with a real wheel, which takes time to turn.

A plan's steering changes in steps. The driver spreads each change over a short stretch, and slows
so that the wheel can keep up. A linear-quadratic regulator, worked out backward from the route's
end, steers out whatever error that leaves or the world adds.

Saved runs hold only the plan, so a change to this driver changes where they end.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.vehicles.control.driving import TICK, Motion, agility_of, drive_at
from viewer.vehicles.control.slopes import ends_of, slopes_of
from viewer.vehicles.model.kinematics import EXACT, HEADING, HITCHES
from viewer.vehicles.model.rig import Pose, Rig, configuration_of, links_of, lock_of, poses_of

_SPEEDS = {1: 2.5, -1: 1.6}  # m/s in each gear
_EASING = 1.6  # m/s² with which it slows, with nothing in tow
_MOST_LAG = math.radians(2)  # it stands still while the wheel is this far behind
_LONGEST_CHANGE = 0.4  # wheelbases over which a change of steering is spread
_THERE = 1e-4  # metres
_FINAL_WEIGHT = 30  # wheelbases for which an error at the route's end is reckoned to last
_MOST_SAMPLES = 4000


class Progress(NamedTuple):
    leg: int = 0  # a leg runs from one change of direction to the next
    along: float = 0.0  # metres from the route's start


class Course:
    """A route made ready to drive. It holds no state: progress is the caller's to keep.

    `moves` are steers and distances, and `starts` the configuration at which each begins. `leeway`
    is how far in metres the rig may stray.
    """

    def __init__(self, rig: Rig, moves: Array, starts: Array, leeway: float) -> None:
        self._rig, self.moves = rig, moves
        self.ends = np.cumsum([0, *np.abs(moves[:, 1])])  # of the moves, from 0 on
        gears = np.sign(moves[:, 1]).astype(int)
        self._cuts = np.flatnonzero(np.diff(gears, prepend=0, append=0))  # moves that start a leg
        self.gears, self.stops = gears[self._cuts[:-1]], self.ends[self._cuts]
        self._samples, self.places = self._sampled(starts)
        self._gains = _gains_along(rig, self._samples)
        self._changes = self._spread_changes(leeway)

    @cached_property
    def poses(self) -> Pose:
        """At each of `places`, which include every move's end."""
        last = ends_of(self._samples[-1:], links_of(self._rig), EXACT)
        return poses_of(self._rig, np.concatenate([self._samples[:, :-2], last]))

    def is_finished(self, progress: Progress) -> bool:
        return progress.leg == len(self.gears)

    def is_near_end(self, progress: Progress) -> bool:
        return bool(progress.along > max(0.9 * self.ends[-1], self.ends[-1] - 0.3))

    def left_of_leg(self, progress: Progress) -> float:
        return float(self.stops[progress.leg + 1] - progress.along)

    def located(self, pose: Pose, progress: Progress) -> Progress:
        """The place on the same leg that is abreast of a rig which has moved a little."""
        error, heading, _ = self._error(pose, progress)
        ahead = error[0] * math.cos(heading) + error[1] * math.sin(heading)
        along = progress.along + self.gears[progress.leg] * ahead
        return Progress(progress.leg, float(np.clip(along, *self.stops[progress.leg :][:2])))

    def straying(self, pose: Pose, progress: Progress) -> float:
        """Metres from the route, with a radian counted as a wheelbase."""
        error = self._error(pose, progress)[0]
        return math.hypot(*error[:HEADING], *self._rig.wheelbase * error[HEADING:])

    def drive(self, motion: Motion, progress: Progress) -> Motion:
        """One tick on."""
        rig, gear = self._rig, self.gears[progress.leg]
        leg = slice(self._cuts[progress.leg], self._cuts[progress.leg + 1] - 1)
        starts, lengths, turns, paces = self._changes[leg].T
        midway = progress.along + abs(motion.speed) * TICK / 2
        steer = self.moves[leg.start, 0] + turns @ np.clip((midway - starts) / lengths, 0, 1)
        error, _, sample = self._error(motion.pose, progress)
        curvature = math.tan(steer) / rig.wheelbase - self._gains[sample] @ error
        steer = np.clip(math.atan(rig.wheelbase * curvature), -rig.max_steer, rig.max_steer)

        easing, left = _EASING * agility_of(rig), self.left_of_leg(progress)
        ahead = np.maximum(starts - progress.along - 2 * abs(motion.speed) * TICK, 0)
        squares = (paces**2 + 2 * easing * ahead)[starts + lengths > progress.along]
        speed = min(math.sqrt(squares.min(initial=2 * easing * left)), left / TICK, _SPEEDS[gear])
        lag = max(abs(steer - motion.steer) - rig.steer_rate * TICK, 0.0)
        speed *= max(1 - lag / _MOST_LAG, 0.0)
        return drive_at(rig, motion, float(steer), float(gear * speed))

    def after(self, motion: Motion, progress: Progress) -> Progress:
        """The progress of a rig that `drive` has moved."""
        progress = self.located(motion.pose, progress)
        if self.left_of_leg(progress) < _THERE:
            return Progress(progress.leg + 1, float(self.stops[progress.leg + 1]))
        return progress

    def _error(self, pose: Pose, progress: Progress) -> tuple[Array, float, int]:
        """How a pose differs from the route's, the route's heading, and its sample there."""
        along = min(progress.along, self.stops[progress.leg + 1] - 1e-12)
        sample = int(np.clip(self.places.searchsorted(along, "right"), 1, len(self._samples))) - 1
        move = self._samples[sample].copy()
        move[-1] = math.copysign(along - self.places[sample], move[-1])
        wanted = ends_of(move, links_of(self._rig), EXACT)
        error = configuration_of(pose) - wanted
        error[HEADING] = math.remainder(error[HEADING], math.tau)
        return error, float(wanted[HEADING]), sample

    def _sampled(self, starts: Array) -> tuple[Array, Array]:
        """Short moves, each a configuration, a curvature and a distance, and where they begin."""
        rig, samples, places = self._rig, [], []
        stride = links_of(rig)[:, 1].min(initial=rig.wheelbase) / 10
        stride = max(stride, self.ends[-1] / _MOST_SAMPLES)
        for (steer, distance), start, place in zip(self.moves, starts, self.ends, strict=False):
            count = math.ceil(abs(distance) / stride)
            strides = np.full(count, distance / count)
            poses = rig.advance(poses_of(rig, start), steer, [0.0, *strides[1:]])
            curvatures = np.full(count, math.tan(steer) / rig.wheelbase)
            parts = poses.axles[:, 0], poses.headings[:, 0], poses.hitch_angles
            samples.append(np.column_stack([*parts, curvatures, strides]))
            places.append(place + np.abs(strides) * np.arange(count))
        return np.concatenate(samples), np.concatenate([*places, self.ends[-1:]])

    def _spread_changes(self, leeway: float) -> Array:
        """For each change of steering: where it starts, its length, its angle and its top speed.

        Spread over d metres, a change of curvature k leaves the heading out by k × d ÷ 8 at most.
        """
        rig, (steers, distances) = self._rig, self.moves.T
        turns, bends = np.diff(steers), np.abs(np.diff(np.tan(steers))) / rig.wheelbase
        # Behind a hitch an error grows in reverse, and again at each further hitch.
        allowed = leeway / (3.0 if (distances < 0).any() else 1.5) ** len(rig.trailers)
        lengths = 8 * allowed / (rig.wheelbase + rig.front_overhang) / (bends + 1e-9)
        room = np.minimum(np.abs(distances[1:]), np.abs(distances[:-1]))
        lengths = np.minimum(lengths, room).clip(1e-3, _LONGEST_CHANGE * rig.wheelbase)
        paces = 0.9 * rig.steer_rate * lengths / (np.abs(turns) + 1e-9)
        return np.column_stack([self.ends[1:-1] - lengths / 2, lengths, turns, paces])


def _gains_along(rig: Rig, samples: Array) -> Array:
    """From an error in the configuration to a change of curvature, by the Riccati recursion."""
    slopes, size = slopes_of(samples, links_of(rig)), HITCHES + len(rig.trailers)
    effort = 0.1 / lock_of(rig) ** 2  # full lock costs as much as a third of a radian of error
    cost = _FINAL_WEIGHT * rig.wheelbase * _error_weights(rig, samples[-1, HEADING])
    gains = np.empty((len(samples), size))
    for index in reversed(range(len(samples))):
        metres = abs(samples[index, -1])
        cost = cost + metres * _error_weights(rig, samples[index, HEADING])
        rolling, steering = slopes[index, :, :size], slopes[index, :, size]
        gains[index] = steering @ cost @ rolling / (metres * effort + steering @ cost @ steering)
        cost = rolling.T @ cost @ (rolling - np.outer(steering, gains[index]))
        cost = (cost + cost.T) / 2
    return gains


def _error_weights(rig: Rig, heading: float) -> Array:
    """The cost of an error: each axle's to the side, and each heading's. Being late is none."""
    errors = np.eye(HITCHES + len(rig.trailers))
    aside = math.cos(heading) * errors[1] - math.sin(heading) * errors[0]
    turns = np.subtract.accumulate(errors[HEADING:])
    sides = [aside]
    for ahead, (hitch, length) in enumerate(links_of(rig)):
        sides.append(sides[-1] - hitch * turns[ahead] - length * turns[ahead + 1])
    misses = np.concatenate([np.multiply(sides, 2 / rig.wheelbase), turns])
    return misses.T @ misses / len(sides)
