"""Levenberg-Marquardt over a whole route, from the search's rough one to a driver's few steps.

The unknowns are a row of knots, each a configuration and the curvature and distance of the short
move that leaves it. That a move ends at the next knot is one more residual, and its weight is the
`stiffness`. So a route may start out broken, and no error grows along it as it would in reverse.

It starts slack, so that the route can stretch to close its gap and slide away from walls. Then the
steering is cut into a few steps, and the route is stiffened until the rig can really roll it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.base import interrupts
from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.vehicles.control.least_squares import FIXED, cost_of, residuals, solve
from viewer.vehicles.control.slopes import ends_of, slopes_of
from viewer.vehicles.control.trajectories import (
    CURVATURE,
    DISTANCE,
    filled_in,
    frames_of,
    jacobians_of,
    slew_of,
)
from viewer.vehicles.model.kinematics import EXACT, HEADING, HITCHES, ROUGH
from viewer.vehicles.model.rig import Pose, Rig, configuration_of, links_of, lock_of, poses_of
from viewer.vehicles.planning.contacts import CONTACT, find_contacts
from viewer.vehicles.planning.passing import passing
from viewer.vehicles.planning.problem import (
    BACKING,
    CROWDING,
    GRAZING,
    GRAZING_BAND,
    Problem,
    Route,
    Task,
    unwound,
)

# What a good route is, as residuals.

_LEVER = 1.5  # rig widths: the distance that a radian of error is worth
_HITCH_LEVER = 4.0  # the same at a hitch, for each trailer, as errors grow down the train
_FIRMEST = 1e5  # the most that obstacles and hitch limits push back, as an end may be against one
_EASY_BEND = 0.7  # the share of its limit past which a driver would rather not bend a hitch


def steady_residuals(
    problem: Problem, knots: Array, gears: Array, is_tied: Array, stiffness: float
) -> Array:
    """Those that stay the same as the knots move. `is_tied` joins each move to the next as one."""
    size, width, lock = knots.shape[1], problem.width, problem.lock
    first, pick = size * np.arange(len(gears)), np.eye(2 * size)
    curvature, distance = pick[size + CURVATURE] / lock, pick[size + DISTANCE]
    turning, stretching = pick[CURVATURE] / lock - curvature, pick[DISTANCE] - distance
    goes_on, spans = gears[1:] == gears[:-1], np.abs(knots[:-1, DISTANCE])
    firm = min(stiffness, _FIRMEST) * width
    short, slight = 0.01 * problem.stride, 0.03  # knees: past them, a cost is one of length
    longest = 1.5 * problem.stride * gears
    wheel_work = problem.steering * (0.3 + 0.7 * goes_on)  # at a stop it matters less
    table = [
        residuals(first, distance, 0, 0, np.where(gears < 0, BACKING, 1) / short, short),
        residuals(first, distance, longest.clip(max=0), longest.clip(min=0), stiffness / width),
        residuals(first, curvature, -0.9995, 0.9995, stiffness * width),
        residuals(first, curvature, 0, 0, 0.2 * spans),
        residuals(first[:-1], turning, 0, 0, wheel_work / slight, slight),
        residuals(first[:-1][is_tied], turning, 0, 0, stiffness * width),
    ]
    is_even = is_tied if is_tied.any() else goes_on
    table.append(residuals(first[:-1][is_even], stretching, 0, 0, stiffness / width))
    for hitch, limit in enumerate(problem.limits):
        bend = pick[size + HITCHES + hitch]
        table.append(residuals(first, bend, -limit, limit, 4 * firm))
        table.append(residuals(first, bend / limit, -_EASY_BEND, _EASY_BEND, 15 * spans))
    return np.concatenate(table)


def _slewing(rig: Rig, knots: Array, gears: Array, speed: float, stiffness: float) -> Array:
    """Between two moves in one gear, the wheel turns no further than it has time to."""
    size, goes_on = knots.shape[1], np.flatnonzero(gears[1:] == gears[:-1])
    pick, spans = np.eye(2 * size), np.abs(knots[:, DISTANCE])
    most = slew_of(rig, np.minimum(spans[goes_on], spans[goes_on + 1]), speed) / lock_of(rig)
    turning = (pick[CURVATURE] - pick[size + CURVATURE]) / lock_of(rig)
    return residuals(size * goes_on, turning, -most, most, stiffness * rig.width)


def moving_residuals(problem: Problem, knots: Array, spans: Array, stiffness: float) -> Array:
    """Those that hold only near these knots: to roll as a rig does, keep clear, and arrive."""
    table = [
        _rolling(problem, knots, spans, stiffness),
        *_keeping_clear(problem, knots, spans, stiffness),
    ]
    if len(problem.links):
        table += _arriving(problem, knots, stiffness)
    return np.concatenate(table)


def _rolling(problem: Problem, knots: Array, spans: Array, stiffness: float) -> Array:
    moves, size = knots[:-1], knots.shape[1]
    slopes = np.zeros((len(moves), size - 2, 2 * size))
    slopes[..., :size] = slopes_of(moves, problem.links)
    slopes[..., size:] = -np.eye(size - 2, size)
    ends = ends_of(moves, problem.links, EXACT if stiffness > _FIRMEST else ROUGH)
    wanted = np.einsum("kij,kj->ki", slopes[..., :size], moves) - ends
    hitches = len(problem.links)
    levers = [1, 1, _LEVER * problem.width, *[_HITCH_LEVER * hitches * problem.width] * hitches]
    weights = np.outer(problem.stride / np.maximum(spans, problem.stride / 20), np.square(levers))
    first = np.repeat(size * np.arange(len(moves)), size - 2).reshape(wanted.shape)
    return residuals(first, slopes, wanted, wanted, weights * stiffness / problem.width)


def _keeping_clear(problem: Problem, knots: Array, spans: Array, stiffness: float) -> list[Array]:
    least, easy, width = problem.least_gap, problem.easy_gap, problem.width
    contacts = np.empty((len(knots) - 1, *problem.contacts.shape), CONTACT)
    _find_all(problem.circles, problem.parts, problem.links, knots, easy, contacts)
    move, part, sector = np.nonzero(contacts["gap"] < easy)
    twins = contacts["gap"][move, part, sector ^ 1]  # a corner is crowded by the nearer of its two
    contacts, unit = contacts[move, part, sector], problem.parts["unit"][part]
    pair = move[:, np.newaxis] + (0, 1)  # each contact is shared by the knots at its move's ends
    headings, pivots, _ = frames_of(problem.links, knots)
    unit = unit[:, np.newaxis]
    outward = contacts["normal"][:, np.newaxis] * np.exp(1j * headings[pair, unit])
    outward *= np.stack([1 - contacts["moment"], contacts["moment"]], axis=1)
    slopes = jacobians_of(contacts["point"][:, np.newaxis], outward, unit, pivots[pair])
    touching = np.einsum("kij,kij->k", slopes, knots[pair]) - contacts["gap"]
    first, slopes = knots.shape[1] * move, slopes.reshape(len(move), 2 * knots.shape[1])
    metres = spans[move] * (contacts["gap"] <= twins) / (1 + len(problem.links))
    near = GRAZING_BAND * (easy - least)
    return [
        residuals(
            first, slopes, touching + easy, math.inf, CROWDING * metres / (easy - least) ** 2
        ),
        residuals(first, slopes, touching + least + near, math.inf, 2 * GRAZING * metres / near**2),
        residuals(first, slopes, touching + least, math.inf, min(stiffness, _FIRMEST) / width),
    ]


def _arriving(problem: Problem, knots: Array, stiffness: float) -> list[Array]:
    """Trailers come into line only slowly, so they are given some of the goal's tolerance."""
    size, both = knots.shape[1], knots[[-1, -1]]
    both[1, :CURVATURE] = unwound(problem.ends[1], knots[-1, HEADING])
    headings, pivots, axles = frames_of(problem.links, both)
    units = np.arange(axles.shape[1])
    slopes = np.zeros((3, len(units), 2 * size))
    slopes[:2, :, size:] = jacobians_of(axles[0], np.array([[1], [1j]]), units, pivots[0])
    slopes[2, :, size + HEADING : CURVATURE] = np.tri(len(units)) * np.where(units, -1, 1)
    miss = axles[0] - axles[1]
    wanted = slopes[..., size:] @ knots[-1] - [miss.real, miss.imag, headings[0] - headings[1]]
    metres, radians = problem.tolerance
    near = min(0.5 * metres, 0.03 * problem.width)
    slack = np.array([[near], [near], [0.6 * radians]])
    first, weight = np.full(wanted.shape, size * (len(knots) - 2)), problem.width / slack**2
    firm = min(stiffness, _FIRMEST) / 100
    return [
        residuals(first, slopes, wanted, wanted, 0.2 * weight),
        residuals(first, slopes, wanted - slack, wanted + slack, firm * weight),
    ]


@kernel
def _find_all(
    circles: Array, parts: Array, links: Array, knots: Array, reach: float, contacts: Array
) -> None:
    for move in range(len(contacts)):
        before, after = knots[move], knots[move + 1]
        find_contacts(circles, parts, links, before, after, reach, -np.inf, contacts[move])


# The descent.

_SLACKEST, _STIFFEST = 3e2, 1e9
_SETTLED = 0.004  # the share of a route's cost that is strain, below which it is taken as joined
# The price of one more step, in squared steering error × search steps, and how many times the
# smooth route's cost the stepped one may have.
_STEP_PRICES = ((0.08, 1.05), (0.015, 1.1), (0.002, 1.15), (2e-4, 1.2), (2e-5, 1.3), (0.0, 1.5))
_NOISE = 0.006  # the share by which a cost may rise as contacts come and go, with no harm done


class Shape(NamedTuple):
    route: Route
    cost: float
    stiffness: float  # at which it was found


class Optimiser:
    def __init__(self, problem: Problem, task: Task) -> None:
        self._problem, self._task = problem, task
        self.tests = 0  # of contact, or as much work, so far

    def shape(self, route: Route, stiffness: float, bound: float) -> Shape | None:
        """The best route near this one. None if it cannot be joined up for less than `bound`."""
        strain = math.inf
        while stiffness < 1e7:
            route, slacker = _respaced(self._problem, route, _leg_ends(route))[0], strain
            if not len(route.distances):
                break
            route, cost, strain = self._descend(route, None, stiffness, 15)
            # Strain falls as the stiffness rises, unless the route cannot be joined.
            if cost > bound or strain > max(1.5 * slacker, 0.03 * cost):
                break
            if strain < _SETTLED * cost:
                return Shape(route, cost, stiffness)
            stiffness *= 10
        return None

    def simplified(self, shape: Shape) -> Shape:
        """Do without the shortest leg, and then the next, for as long as that lowers the cost."""
        while (ends := _leg_ends(shape.route)).size > 2:
            distances = shape.route.distances.copy()
            lengths = np.abs(np.add.reduceat(distances, ends[:-1]))
            if lengths.min() > self._problem.step:
                break
            distances[ends[lengths.argmin()] : ends[lengths.argmin() + 1]] *= 1e-9
            route = shape.route._replace(distances=distances)
            if not (simpler := self.shape(route, shape.stiffness / 10, shape.cost)):
                break
            shape = simpler
        return shape

    def stepped(self, shape: Shape) -> Iterator[tuple[Route, float]]:
        """Exact routes near a shape, with their costs: first in a few steps, then in more."""
        problem, cuts = self._problem, 0
        stages = min(4 + len(shape.route.distances) // 100, 8)  # a long route stiffens slowly
        for price, allowance in _STEP_PRICES[2 if self._task.speed else 0 :]:
            ends = _step_ends(problem, shape.route, price)
            route, is_tied = _respaced(problem, shape.route, ends)
            if (len(ends) == cuts and price) or not len(route.distances):
                continue
            cuts = len(ends)
            for stiffness in np.geomspace(shape.stiffness, _STIFFEST, stages).tolist():
                route, cost, _ = self._descend(route, is_tied, stiffness, 10)
                if cost > allowance * shape.cost + problem.width / 4:
                    break
            else:
                yield route, cost

    def _descend(
        self, route: Route, is_tied: Array | None, stiffness: float, iterations: int
    ) -> tuple[Route, float, float]:
        """The improved route, its cost, and the part of that which is strain."""
        problem, width = self._problem, self._problem.width
        knots = np.zeros((len(route.configurations), route.configurations.shape[1] + 2))
        knots[:, :CURVATURE] = route.configurations
        knots[:-1, CURVATURE], knots[:-1, DISTANCE] = route.curvatures, route.distances
        gears, spans = np.copysign(1.0, route.distances), np.abs(route.distances)
        is_tied = np.zeros(len(gears) - 1, bool) if is_tied is None else is_tied
        steady = steady_residuals(problem, knots, gears, is_tied, stiffness)
        rig, via, speed = self._task.rig, self._task.via, self._task.speed
        if speed:
            steady = np.concatenate([steady, _slewing(rig, knots, gears, speed, stiffness)])

        inertia = np.full(knots.shape, 2 * width)
        inertia[:, :HEADING], inertia[:, DISTANCE] = 1 / width, 10 / width
        inertia[:, CURVATURE] = 0.2 * width / problem.lock**2
        inertia[0, :CURVATURE] = FIXED
        if not len(problem.links):
            inertia[-1] = FIXED

        def appraise(knots: Array) -> tuple[Array, float]:
            self.tests += 12 * len(knots) + 300
            held = passing(knots, via, width, min(stiffness, _FIRMEST)) if via else []
            moving = moving_residuals(problem, knots, spans, stiffness)
            table = np.concatenate([moving, steady, *held])
            return table, cost_of(table, knots.ravel())

        (table, cost), damping = appraise(knots), 1e-3 * math.sqrt(stiffness)
        for iteration in range(iterations):
            interrupts.check()
            trial = solve(table, knots.ravel(), damping * inertia.ravel())
            hoped = cost - cost_of(table, trial)
            if not hoped > 0:
                damping *= 30
                continue
            if hoped < 1e-3 * cost and iteration:
                break
            trial_table, trial_cost = appraise(trial.reshape(knots.shape))
            gained = cost - trial_cost
            if gained > -_NOISE * cost:
                knots, table, cost = trial.reshape(knots.shape), trial_table, trial_cost
            damping *= 0.3 if gained > 0.6 * hoped else 1.5 if gained > 0.1 * hoped else 10
        distances = gears * np.maximum(gears * knots[:-1, DISTANCE], 1e-12)
        route = Route(knots[:, :CURVATURE], knots[:-1, CURVATURE], distances)
        strain = cost_of(table[: knots[1:, :CURVATURE].size], knots.ravel())
        return route, cost + problem.reversal * np.count_nonzero(np.diff(gears)), strain


def _leg_ends(route: Route) -> Array:
    """The knots at which the route starts, changes direction and ends."""
    return np.flatnonzero(np.diff(np.sign(route.distances), prepend=0, append=0))


def _step_ends(problem: Problem, route: Route, price: float) -> Array:
    """The knots that cut the steering into the steady steps that fit it best, at a price for each.

    Dynamic programming finds, for each knot, the best place for the step that ends there to start.
    """
    spans, steering = np.abs(route.distances) / problem.step, route.curvatures / problem.lock
    sums = np.cumsum([spans, spans * steering, spans * steering**2], axis=1)
    sums = np.pad(sums, ((0, 0), (1, 0)))
    legs, costs, starts = _leg_ends(route), np.zeros(len(spans) + 1), [0]
    for end in range(1, len(costs)):
        leg = legs[np.searchsorted(legs, end) - 1]
        span, total, squares = sums[:, end, np.newaxis] - sums[:, leg:end]
        options = costs[leg:end] + squares - total**2 / np.maximum(span, 1e-9) + price
        starts.append(leg + int(options.argmin()))
        costs[end] = options.min()
    ends = [len(spans)]
    while ends[-1]:
        ends.append(starts[ends[-1]])
    return np.array(ends[::-1])


def _respaced(problem: Problem, route: Route, ends: Array) -> tuple[Route, Array]:
    """The route with its knots evenly spread between `ends`, and which neighbours share a stretch.

    A stretch that has shrunk to nothing is left out.
    """
    along = np.concatenate([[0], np.cumsum(np.abs(route.distances))])
    turned = np.concatenate([[0], np.cumsum(np.abs(route.distances) * route.curvatures)])
    lengths = np.diff(along[ends])
    counts = np.ceil(lengths / problem.stride).astype(int) * (lengths > 0.02 * problem.stride)
    stretch = np.repeat(np.arange(len(counts)), counts)
    spans = lengths[stretch] / counts[stretch]
    starts = along[ends[stretch]] + spans * (
        np.arange(len(stretch)) - (counts.cumsum() - counts)[stretch]
    )
    places = np.append(starts, along[-1])
    places[0] = 0.0
    configurations = np.stack(
        [np.interp(places, along, each) for each in route.configurations.T], 1
    )
    turns = np.interp(starts + spans, along, turned) - np.interp(starts, along, turned)
    distances = np.copysign(spans, route.distances[ends[stretch]])
    return Route(configurations, turns / spans, distances), np.diff(stretch) == 0


# The many short moves of the result, as the few long steps that a driver is given.

_ALIKE, _MISS = 1e-5, 3e-4  # radians of steering within a step, and metres at its end
_LONGEST_REVERSE = 6  # trailer lengths in one step, over which a rounding error grows 400 times
_TRIMS = 4  # of Newton's method
_STIFFNESS = 1e6  # how much more it matters that steps meet than that they stay where they were
_ARRIVING = 1e3  # and that the end stays, where trailers have too few steps to fix it


def route_of(rig: Rig, moves: Array, poses: list[Pose], stride: float) -> Route:
    """Long steps, as short moves again."""
    curvatures = np.tan(moves[:, 0]) / rig.wheelbase
    steps = np.column_stack([np.r_[curvatures, 0], np.r_[moves[:, 1], 0]])
    knots = np.column_stack([[configuration_of(each) for each in poses], steps])
    configurations, move = filled_in(rig, knots, stride)
    configurations[:, HEADING] = np.unwrap(configurations[:, HEADING])
    return Route(configurations, curvatures[move], (moves[:, 1] / np.bincount(move))[move])


def steps_of(rig: Rig, route: Route) -> Iterator[tuple[Array, list[Pose]]]:
    """Ways to make like neighbours one, the best first: (steer, distance) rows, and their poses.

    Tiny errors add up along a step, so it may miss the next. Trimming the steps cures that, but
    moves the route a little. Cutting them in two leaves it where it is.
    """
    is_cut = np.abs(np.diff(route.curvatures)) * rig.wheelbase > _ALIKE
    starts = np.flatnonzero(np.r_[True, is_cut | (route.distances[1:] * route.distances[:-1] < 0)])
    knots = _merged(rig, route, starts, math.inf)
    if (_misses(rig, knots) > _MISS).any():
        yield _moves_and_poses(rig, _trimmed(rig, knots))
        knots = _merged(rig, route, starts, _MISS)
    yield _moves_and_poses(rig, knots)


def _merged(rig: Rig, route: Route, starts: Array, allowed: float) -> Array:
    """A knot at each of `starts`, at the end, and wherever a step would miss by over `allowed`."""
    longest = _LONGEST_REVERSE * links_of(rig)[:, 1].min(initial=math.inf)
    while True:
        ends = np.r_[starts[1:], len(route.distances)]
        lengths = np.add.reduceat(route.distances, starts)
        bends = np.add.reduceat(route.curvatures * route.distances, starts) / lengths
        places = route.configurations[np.r_[starts, -1]]
        knots = np.column_stack([places, np.r_[bends, 0], np.r_[lengths, 0]])
        is_wrong = ((_misses(rig, knots) > allowed) | (lengths < -longest)) & (ends - starts > 1)
        if not is_wrong.any():
            return knots
        starts = np.union1d(starts, (starts + ends)[is_wrong] // 2)


def _misses(rig: Rig, knots: Array) -> Array:
    """By how much each step misses the next knot, in metres or radians."""
    rolled, wanted = ends_of(knots[:-1], links_of(rig), EXACT).copy(), knots[1:, :CURVATURE].copy()
    apart = poses_of(rig, rolled).axles - poses_of(rig, wanted).axles
    return np.maximum(np.abs(apart).max(axis=(1, 2)), np.abs(rolled - wanted).max(axis=1))


def _trimmed(rig: Rig, knots: Array) -> Array:
    """The nearest knots at which the steps meet. A change counts by how far the rig moves."""
    links, lock, size = links_of(rig), lock_of(rig), knots.shape[1]
    reaches = np.abs(knots[:, DISTANCE]) + rig.wheelbase
    inertia = np.ones(knots.shape)
    inertia[:, HEADING:CURVATURE], inertia[:, CURVATURE] = rig.wheelbase**2, reaches**4 / 64
    inertia[0, :CURVATURE] = FIXED
    inertia[-1] *= _ARRIVING if rig.trailers else FIXED
    first = size * np.arange(len(knots) - 1)
    levers = np.where(np.arange(size - 2) < HEADING, 1, reaches[1:, np.newaxis])
    slopes = np.zeros((len(first), size - 2, 2 * size))
    slopes[..., size:] = -np.eye(size - 2, size)
    steering = np.eye(2 * size)[size + CURVATURE]
    within_lock = residuals(first, steering, -lock, lock, _STIFFNESS * inertia[:-1, CURVATURE])
    for _ in range(_TRIMS):
        slopes[..., :size] = slopes_of(knots[:-1], links)
        wanted = np.einsum("kij,kj->ki", slopes[..., :size], knots[:-1])
        wanted -= ends_of(knots[:-1], links, EXACT)
        rows = np.broadcast_to(first[:, np.newaxis], wanted.shape)
        table = np.concatenate(
            [residuals(rows, slopes, wanted, wanted, _STIFFNESS * levers**2), within_lock]
        )
        knots = solve(table, knots.ravel(), inertia.ravel()).reshape(knots.shape)
    return knots


def _moves_and_poses(rig: Rig, knots: Array) -> tuple[Array, list[Pose]]:
    steers = np.arctan(rig.wheelbase * knots[:-1, CURVATURE]).clip(-rig.max_steer, rig.max_steer)
    poses = [poses_of(rig, knot[:CURVATURE].copy()) for knot in knots]
    return np.stack([steers, knots[:-1, DISTANCE]], axis=1), poses
