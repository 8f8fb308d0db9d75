"""`plan`: rounds that search a while, optimise the best route that was found, and check it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from viewer.base import interrupts
from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.base.values import bounded, parse_number
from viewer.vehicles.model.kinematics import HEADING
from viewer.vehicles.model.rig import Pose, Rig, configuration_of, poses_of
from viewer.vehicles.model.sites import Obstacle, Site, site_of
from viewer.vehicles.model.verdicts import Verdict, telling
from viewer.vehicles.planning.checking import check, has_arrived
from viewer.vehicles.planning.ground import Ground
from viewer.vehicles.planning.hybrid_a_star import Candidate, Search
from viewer.vehicles.planning.infeasibility import blocked_end, narrow_gap
from viewer.vehicles.planning.optimiser import Optimiser, steps_of
from viewer.vehicles.planning.problem import MOST_TRAILERS, TOLERANCE, Route, Task, problem_of
from viewer.vehicles.swept_path.envelopes import PRECISION
from viewer.vehicles.swept_path.studies import OVERSTEP, Study, doubts_of
from viewer.vehicles.swept_path.sweep import sweep_moves

EFFORTS = (0, 1000)
MOST_CLEARANCE = 1000  # metres

_FARTHEST = 1e12  # metres from the origin, where a float still tells a millimetre from the next
_LONGEST = 1000  # rig widths from the start to the goal
_TESTS_BEFORE_PROOF = 300_000  # with no plan by then, it tries to prove that there is none
_EFFORT_INSIDE = 0.2  # the share spent on a way inside the known ground, once one is known outside
OUT_OF_EFFORT = (
    "The effort ran out before a way was found. That proves nothing: more effort may find one."
)


@dataclass(frozen=True, eq=False)
class Plan:
    """A way from a start to a goal, or the reason why none was found."""

    found: bool
    moves: Array  # (k, 2): the steer and the distance of `Rig.advance`
    poses: list[Pose]  # before each move, and after the last
    clearance: float  # the least gap to an obstacle on the way
    reason: str  # empty if it was found
    rig: Rig = field(repr=False)
    site: Site = field(repr=False)

    @cached_property
    def study(self) -> Study:
        """Its swept path on its site, from which its verdict comes."""
        swept = sweep_moves(self.rig, self.poses, self.moves, self.site.coordinates)
        return Study("", swept, self.site)

    @property
    def verdict(self) -> Verdict | None:
        """None with no plan, or with no obstacles."""
        return self.study.verdict if self.found else None

    @property
    def fits(self) -> bool:
        return self.found and self.study.fits

    @property
    def doubts(self) -> list[str]:
        """What leaves it undecided. Each says what would settle it."""
        return (
            self.study.doubts if self.found else telling(doubts_of(self.site, self.rig), math.inf)
        )

    @property
    def notes(self) -> list[str]:
        if self.found:
            return list(self.study.notes)
        return [note for source in self.site.sources for note in source.notes]

    @property
    def length(self) -> float:
        """The metres that the rear axle rolls."""
        return float(np.abs(self.moves[:, 1]).sum())

    @property
    def reversals(self) -> int:
        """The changes of direction."""
        return int(np.count_nonzero(np.diff(np.sign(self.moves[:, 1]))))


def plan(
    rig: Rig,
    start: Pose,
    goal: Pose,
    obstacles: Any = (),
    *,
    clearance: float = 0.0,
    effort: float = 1.0,
    area: Any = None,
) -> Plan:
    """Find how a rig of up to three trailers can drive from `start` to `goal`.

    An obstacle is (k, 2) corners or a shapely geometry, or `obstacles` is what `load_site` gives.
    No part of the rig comes within `clearance` metres of one. `effort` scales a count of search
    steps, so the same call always gives the same plan. `area` is the ground that is known. A plan
    leaves it only if no way is found inside, and is then undecided.
    """
    if not isinstance(rig, Rig):
        raise InputError(f"rig must be a Rig, such as load_rig gives, not {quoted(rig)}.")
    for name, pose in (("start", start), ("goal", goal)):
        _require_pose(name, rig, pose)
    site = site_of(obstacles, area)
    if (np.abs(shapely.get_coordinates(site.shapes)) > _FARTHEST).any():
        raise InputError(f"An obstacle lies over {_FARTHEST:g} m from the origin. Cut it down.")
    clearance = bounded("clearance", clearance, parse_number, 0, MOST_CLEARANCE)
    effort = bounded("effort", effort, parse_number, *EFFORTS)

    def search(ground: Site, share: float) -> Plan:
        return find_plan(rig, start, goal, ground, clearance, share * effort)

    return on_known_ground(search, site, clearance)


def on_known_ground(search: Callable[[Site, float], Plan], site: Site, clearance: float) -> Plan:
    """What `search` finds on a site with a share of its effort: inside the known ground, if it can.

    Most plans stay inside unasked. Only if this one does not is the edge made a wall.
    """
    free = search(site, 1.0)
    if not free.found or site.area is None or not free.study.outside:
        return free
    edge = shapely.buffer(site.area, clearance + 0.8 * OVERSTEP, join_style="mitre").boundary
    walled = replace(site, obstacles=(*site, Obstacle("the edge of the known ground", edge)))
    inside = replace(search(walled, _EFFORT_INSIDE), site=site)
    if not inside.found or inside.study.outside:
        return free
    gap = inside.study.gap.width - PRECISION if inside.study.gap else math.inf
    return replace(inside, clearance=max(inside.clearance, gap))


def find_plan(
    rig: Rig,
    start: Pose,
    goal: Pose,
    site: Site,
    clearance: float,
    effort: float,
    tolerance: tuple[float, float] = TOLERANCE,
    on_progress: Callable[[float], object] = lambda share: None,
) -> Plan:
    """`plan`, for arguments that are known to be sound."""
    if len(rig.trailers) > MOST_TRAILERS:
        raise InputError(
            f"The planner takes at most {MOST_TRAILERS} trailers, and a dolly counts as one. "
            f"This rig has {len(rig.trailers)}."
        )
    ends = np.array([configuration_of(start), configuration_of(goal)])
    origin = ends[0, :HEADING].copy()
    ends[:, :HEADING] -= origin
    if (apart := math.hypot(*ends[1, :HEADING])) > _LONGEST * rig.width:
        raise InputError(
            f"The goal is {apart:,.0f} m from the start, and the limit is {_LONGEST:,} times the "
            "rig's width. Check the unit, or plan the way in stages."
        )
    task = Task(rig, ends, Ground(site.measured_from(origin)), clearance, tolerance)
    if reason := blocked_end(task):
        return no_plan(rig, site, start, reason)
    if has_arrived(task, poses_of(rig, ends[0])):
        gaps, _ = task.ground.gaps_of(rig, poses_of(rig, ends[:1]))
        return Plan(True, np.empty((0, 2)), [start], float(gaps.min()), "", rig, site)

    best, may_be_narrow = None, True
    for best, work, share in _rounds(task, effort):
        on_progress(share)
        if may_be_narrow and not best and (work > _TESTS_BEFORE_PROOF or share == 1):
            if reason := narrow_gap(task):
                return no_plan(rig, site, start, reason)
            may_be_narrow = False
    if not best:
        return no_plan(rig, site, start, OUT_OF_EFFORT)
    poses = [replace(pose, axles=pose.axles + origin) for pose in best.poses[1:]]
    return Plan(True, best.moves, [start, *poses], best.clearance, "", rig, site)


def no_plan(rig: Rig, site: Site, start: Pose, reason: str) -> Plan:
    return Plan(False, np.empty((0, 2)), [start], 0.0, reason, rig, site)


def _require_pose(name: str, rig: Rig, pose: Pose) -> None:
    if not (isinstance(pose, Pose) and np.shape(pose.axles) == (len(rig.trailers) + 1, 2)):
        raise InputError(f"{name} is not one pose of this rig. Make one with its start().")
    if not (np.abs(configuration := configuration_of(pose)) <= _FARTHEST).all():
        raise InputError(f"{name} must be finite, and within {_FARTHEST:g} m of the origin.")
    if not np.allclose(poses_of(rig, configuration).axles, pose.axles, rtol=0, atol=1e-3):
        raise InputError(f"{name} has the axles of another rig. Make it with this rig's start().")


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


def _rounds(task: Task, effort: float) -> Iterator[tuple[Manoeuvre | None, int, float]]:
    """After each round: the best manoeuvre so far, the work done, and its share of what is allowed.

    Once it has a manoeuvre, it looks for a better one for a while longer.
    """
    problem, edges, region = problem_of(task)
    search = Search(problem, edges, region, task.rig.width + 2 * task.clearance)
    optimiser = Optimiser(problem)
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
