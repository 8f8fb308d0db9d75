"""Rounds that search a while, optimise the best route that was found, and check it."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from viewer.base import interrupts
from viewer.base.arrays import Array
from viewer.vehicles.control.trajectories import CURVATURE, DISTANCE
from viewer.vehicles.model.kinematics import HEADING
from viewer.vehicles.model.rig import Pose, configuration_of, poses_of
from viewer.vehicles.planning.checking import check, has_arrived
from viewer.vehicles.planning.hybrid_a_star import Candidate, Search
from viewer.vehicles.planning.infeasibility import blocked_end, blocked_waypoint, narrow_gap
from viewer.vehicles.planning.optimiser import Optimiser, route_of, steps_of
from viewer.vehicles.planning.problem import Route, Task, problem_of
from viewer.vehicles.planning.stages import stops_at
from viewer.vehicles.planning.waypoints import Waypoint, drive_through

OUT_OF_EFFORT = (
    "The effort ran out before a way was found. That proves nothing: more effort may find one."
)

_TESTS_BEFORE_PROOF = 300_000  # with no plan by then, it tries to prove that there is none
_STOPS = 3  # that are tried at a waypoint
_STOP_TOLERANCE = 0.1, math.radians(3)
_DETOUR = 1.3  # times the straight lines through the waypoints, within which a way is plain
# Work is counted in tests of contact, so that the same task gives the same plan on a slow machine.
_TESTS = 12_000_000  # at an effort of 1
_FIRST_ROUND, _LONGEST_ROUND = 10_000, 100_000
_POLISH = (4_000, 60_000, 135_000, 240_000)  # more after the first plan, by number of trailers
_PROMISING = 0.93  # the share of the best candidate's score under which another is worth refining


class Manoeuvre(NamedTuple):
    moves: Array
    poses: list[Pose]
    clearance: float
    cost: float


def find_manoeuvre(
    task: Task, effort: float, on_progress: Callable[[float], object]
) -> Manoeuvre | str:
    """The best that is found, or else the reason why none is."""
    if reason := blocked_end(task):
        return reason
    if task.via:
        return _through_waypoints(task, effort, on_progress)
    start = poses_of(task.rig, task.ends[0])
    if has_arrived(task, start):
        gaps, _ = task.ground.gaps_of(task.rig, poses_of(task.rig, task.ends[:1]))
        return Manoeuvre(np.empty((0, 2)), [start], float(gaps.min()), 0.0)
    best, may_be_narrow = None, True
    for best, work, share in _rounds(task, effort):
        on_progress(share)
        if may_be_narrow and not best and (work > _TESTS_BEFORE_PROOF or share == 1):
            if reason := narrow_gap(task):
                return reason
            may_be_narrow = False
    return best or OUT_OF_EFFORT


def refined(task: Task, moves: Array, poses: list[Pose]) -> Manoeuvre | None:
    """Moves that nearly do the task, optimised as one until they do."""
    return _eased(task, route_of(task.rig, moves, poses, problem_of(task)[0].stride))


def _eased(task: Task, route: Route) -> Manoeuvre | None:
    optimiser = Optimiser(problem_of(task)[0], task)
    return _finished(task, optimiser, Candidate(route, math.inf, 0.01), math.inf)


def _through_waypoints(
    task: Task, effort: float, on_progress: Callable[[float], object]
) -> Manoeuvre | str:
    """The smooth drive through them, eased off the obstacles, or else a search in stages."""
    if reason := blocked_waypoint(task):
        return reason
    drawn = _from_drawn(task)
    places = [0j, *(each.place for each in task.via), complex(*task.ends[1, :HEADING])]
    if drawn and (
        any(each.gear < 0 for each in task.via)
        or np.abs(drawn.moves[:, 1]).sum() < _DETOUR * np.abs(np.diff(places)).sum()
    ):
        return drawn
    staged = _in_stages(task, effort / 10 if drawn else effort, on_progress)
    return drawn if drawn and (isinstance(staged, str) or drawn.cost <= staged.cost) else staged


def _from_drawn(task: Task) -> Manoeuvre | None:
    goal = task.ends[1]
    waypoints, place = [], 0j
    for each in (*task.via, Waypoint(complex(*goal[:HEADING]), goal[HEADING])):
        chord, place = each.place - place, each.place
        if abs(chord) > 1e-3 or each.heading is not None:
            is_behind = each.heading is not None and (chord * np.exp(-1j * each.heading)).real < 0
            waypoints.append(each._replace(gear=each.gear or (-1 if is_behind else 1)))
    if not (drive := drive_through(task.rig, task.ends[0], waypoints, task.speed)):
        return None
    knots = drive.knots
    if not task.rig.trailers:  # the optimiser leaves a car's end where it is
        knots[-1, :HEADING] = goal[:HEADING]
        knots[-1, HEADING] += math.remainder(goal[HEADING] - knots[-1, HEADING], math.tau)
    return _eased(task, Route(knots[:, :CURVATURE], knots[:-1, CURVATURE], knots[:-1, DISTANCE]))


def _in_stages(
    task: Task, effort: float, on_progress: Callable[[float], object]
) -> Manoeuvre | str:
    here, gear, count = task.ends[0], 0.0, len(task.via) + 1
    moves, poses, cost = np.empty((0, 2)), [poses_of(task.rig, here)], 0.0
    for index in range(count):
        stage: Manoeuvre | str = "A waypoint is blocked: the rig is clear there at no heading."
        is_last = index == len(task.via)
        for stop in task.ends[1:] if is_last else islice(stops_at(task, here, gear, index), _STOPS):
            part = task._replace(ends=np.array([here, stop]), via=(), gears=(gear, 0.0))
            if not is_last:
                part = part._replace(tolerance=_STOP_TOLERANCE, gears=(gear, _gear_at(task, index)))
            stage = find_manoeuvre(part, effort / (1 if is_last else _STOPS), lambda share: None)
            if not isinstance(stage, str):
                break
        on_progress((index + 1) / count)
        if stage == OUT_OF_EFFORT:
            return OUT_OF_EFFORT
        if isinstance(stage, str):
            which = f"after waypoint {index}" if is_last else f"to waypoint {index + 1}"
            return f"{stage} That is on the way {which}."
        moves, poses, cost = np.r_[moves, stage.moves], poses[:-1] + stage.poses, cost + stage.cost
        here, gear = configuration_of(poses[-1]), float(np.sign(moves[-1:, 1].sum()))
    if not len(moves):
        return stage
    if joined := refined(task, moves, poses):
        return joined
    checked = check(task, moves, poses)
    return OUT_OF_EFFORT if checked.fault else Manoeuvre(moves, poses, checked.clearance, 2 * cost)


def _gear_at(task: Task, index: int) -> float:
    """In which a search should come to a waypoint. One with a heading may be passed in either."""
    waypoint = task.via[index]
    return float(waypoint.gear or waypoint.heading is None)


def _rounds(task: Task, effort: float) -> Iterator[tuple[Manoeuvre | None, int, float]]:
    """After each round: the best manoeuvre so far, the work done, and its share of what is allowed.

    Once it has a manoeuvre, it looks for a better one for a while longer.
    """
    problem, edges, region = problem_of(task)
    search = Search(problem, edges, region, task.rig.width + 2 * task.clearance, task.gears)
    optimiser = Optimiser(problem, task)
    best: Manoeuvre | None = None
    allowed, bound, searched, gap_weight = effort * _TESTS, math.inf, 0, 1.0
    while searched + optimiser.tests < allowed and not (best and search.is_spent):
        interrupts.check()
        tests = min(_FIRST_ROUND + searched // 6, _LONGEST_ROUND)
        search.grow(tests, bound)
        searched += tests
        if candidate := search.take(bound, gap_weight):
            found = _finished(task, optimiser, candidate, 0.99 * best.cost if best else math.inf)
            if found and not best:
                more = min(searched / 2, _LONGEST_ROUND) + _POLISH[len(problem.links)]
                more *= max(effort, 1) - _is_plain(task, found)
                allowed = min(allowed, searched + optimiser.tests + more)
            if found and (not best or found.cost < best.cost):
                best, bound = found, _PROMISING * candidate.score
            gap_weight = 1.0 if found else min(3 * gap_weight, 100.0)
        work = searched + optimiser.tests
        yield best, work, min(work / allowed, 1.0)


def _is_plain(task: Task, found: Manoeuvre) -> bool:
    """Whether it is a car's, with one change of direction at most. That is seldom bettered."""
    reversals = int(np.count_nonzero(np.diff(np.sign(found.moves[:, 1]))))
    return not task.rig.trailers and reversals <= 1


def _finished(
    task: Task, optimiser: Optimiser, candidate: Candidate, to_beat: float
) -> Manoeuvre | None:
    """A candidate, refined and checked. One that has no gap may serve as it is."""
    for stiffness in (3e2,) if candidate.gap > 0.04 else (3e3, 1e5):
        if shape := optimiser.shape(candidate.route, stiffness, to_beat):
            for route, cost in optimiser.stepped(optimiser.simplified(shape)):
                if manoeuvre := _checked(task, route, cost):
                    return manoeuvre
        if to_beat < math.inf:
            break
    return _checked(task, candidate.route, 2 * candidate.score) if candidate.gap < 1e-6 else None


def _checked(task: Task, route: Route, cost: float) -> Manoeuvre | None:
    for moves, poses in steps_of(task.rig, route):
        if not (checked := check(task, moves, poses)).fault:
            return Manoeuvre(moves, poses, checked.clearance, cost)
    return None
