"""`plan`: a way from a start to a goal, on the known ground and with the clearance, if it can."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.base.values import bounded, parse_number
from viewer.vehicles.model.areas import with_area
from viewer.vehicles.model.kinematics import HEADING
from viewer.vehicles.model.rig import Pose, Rig, configuration_of, poses_of
from viewer.vehicles.model.sites import Obstacle, Site, listed, site_of
from viewer.vehicles.model.verdicts import Verdict, deciding
from viewer.vehicles.planning.ground import Ground
from viewer.vehicles.planning.infeasibility import blocked_end
from viewer.vehicles.planning.manoeuvres import OUT_OF_EFFORT, Manoeuvre, find_manoeuvre, refined
from viewer.vehicles.planning.problem import MOST_TRAILERS, TOLERANCE, Task
from viewer.vehicles.planning.waypoints import MOST_WAYPOINTS, Waypoint
from viewer.vehicles.swept_path.envelopes import PRECISION
from viewer.vehicles.swept_path.studies import OVERSTEP, Study, doubts_of
from viewer.vehicles.swept_path.sweep import speed_of, sweep_moves

EFFORTS = (0, 1000)
MOST_CLEARANCE = 1000  # metres

_FARTHEST = 1e12  # metres from the origin, where a float still tells a millimetre from the next
_LONGEST = 1000  # rig widths from the start to the goal
_EFFORT_INSIDE = 0.2  # the share spent on a way inside the known ground, once one is known outside
# The shares spent on a clearance before it looks for any way at all, and once it has found one.
_FIRST_EFFORT, _LAST_EFFORT = 0.015, 0.04
_WIDENING = 0.01  # rig widths, the least by which a tight way is eased at a time

Search = Callable[[Site, float, float], "Plan"]  # on a site, with a clearance and a share of effort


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
    tighter: "Plan | None" = field(default=None, repr=False)  # a way with less than the clearance
    task: Task | None = field(default=None, repr=False)  # that it does

    @cached_property
    def study(self) -> Study:
        """Its swept path on its site, from which its verdict comes."""
        swept = sweep_moves(self.rig, self.poses, self.moves, self.site.coordinates)
        if self.task:
            places = [each.place + complex(*self.poses[0].axles[0]) for each in self.task.via]
            route = replace(
                swept.route, waypoints=np.column_stack([np.real(places), np.imag(places)])
            )
            swept = replace(swept, route=route, speed=self.task.speed)
        return Study("", swept, self.site)

    @property
    def limited_by(self) -> list[str]:
        """The obstacles that it passes nearest, in the order met."""
        if not (self.found and self.study.gap):
            return []
        near = replace(self.study, margin=self.study.gap.width + _WIDENING * self.rig.width)
        return list(dict.fromkeys(each.conflict.obstacle for each in near.encounters))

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
        if self.found:
            return self.study.doubts
        return deciding(doubts_of(self.site, self.rig), math.inf)

    @property
    def notes(self) -> list[str]:
        if self.found:
            return list(self.study.notes)
        return list(self.site.source.notes if self.site.source else ())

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
    via: Any = (),
    speed: float | None = None,
) -> Plan:
    """Find how a rig of up to three trailers can drive from `start` to `goal`.

    An obstacle is (k, 2) corners or a shapely geometry, or `obstacles` is what `load_site` gives.
    No part of the rig comes within `clearance` metres of one. `effort` scales a count of search
    steps, so the same call always gives the same plan. `area` is the ground that is known. A plan
    leaves it only if no way is found inside, and is then undecided. The rear axle passes each of
    `via`, a point or a Pose, in order. At a `speed`, the wheel turns within its `steer_rate`.
    """
    if not isinstance(rig, Rig):
        raise InputError(f"rig must be a Rig, such as load_rig gives, not {quoted(rig)}.")
    for name, pose in (("start", start), ("goal", goal)):
        _require_pose(name, rig, pose)
    site = with_area(site_of(obstacles), area)
    if (np.abs(shapely.get_coordinates(site.shapes)) > _FARTHEST).any():
        raise InputError(f"An obstacle lies over {_FARTHEST:g} m from the origin. Cut it down.")
    clearance = bounded("clearance", clearance, parse_number, 0, MOST_CLEARANCE)
    effort = bounded("effort", effort, parse_number, *EFFORTS)

    waypoints, pace = _waypoints_of(rig, via), speed_of(speed)

    def search(ground: Site, room: float, share: float) -> Plan:
        return find_plan(rig, start, goal, ground, room, share * effort, via=waypoints, speed=pace)

    return best_of(search, site, clearance)


def best_of(search: Search, site: Site, clearance: float) -> Plan:
    """A plan with the clearance. Where that is hard to find, it soon says what can be had."""
    if not clearance:
        return _on_known_ground(search, site, 0.0, 1.0)
    asked = _on_known_ground(search, site, clearance, _FIRST_EFFORT)
    if asked.found and not asked.study.outside:
        return asked
    tight = _on_known_ground(search, site, 0.0, 1.0)
    if not tight.found:
        return asked if asked.found or asked.reason != OUT_OF_EFFORT else tight
    tight = _widened(tight, clearance)
    if tight.clearance > clearance and not (asked.found and tight.study.outside):
        return tight
    if asked.found or asked.reason == OUT_OF_EFFORT:
        again = _on_known_ground(search, site, clearance, _LAST_EFFORT)
        asked = again if again.found or not asked.found else asked
    if asked.found:
        return asked
    places = 2 if tight.clearance >= 0.01 else 3
    room = math.floor(tight.clearance * 10**places) / 10**places
    where = ", which leaves the known ground" if tight.study.outside else ""
    offer = (
        f"There is a way, {room:.{places}f} m clear, limited by {listed(tight.limited_by)}{where}."
    )
    return replace(asked, reason=f"{asked.reason} {offer}", tighter=tight)


def _widened(found: Plan, clearance: float) -> Plan:
    """Eased off its obstacles in steps that do not depend on `clearance`, so an offer holds."""
    while found.task and found.clearance <= clearance and len(found.moves):
        origin, step = found.poses[0].axles[0], _WIDENING * found.rig.width
        poses = [replace(pose, axles=pose.axles - origin) for pose in found.poses]
        for gain in (max(4 * step, found.clearance / 2), step, step / 4):
            task = found.task._replace(clearance=found.clearance + gain)
            if not blocked_end(task) and (wider := refined(task, found.moves, poses)):
                eased = replace(_plan_of(task, wider, found.poses[0], found.site), rig=found.rig)
                if found.study.outside or not eased.study.outside:
                    break
        else:
            break
        found = eased
    return found


def _on_known_ground(search: Search, site: Site, clearance: float, share: float) -> Plan:
    """Most plans stay inside unasked. Only if this one does not is the edge made a wall."""
    free = search(site, clearance, share)
    if not free.found or site.area is None or not free.study.outside:
        return free
    edge = shapely.buffer(site.area, clearance + 0.8 * OVERSTEP, join_style="mitre").boundary
    walled = replace(site, obstacles=(*site, Obstacle("the edge of the known ground", edge)))
    share = min(share, _EFFORT_INSIDE) if site else share
    inside = replace(search(walled, clearance, share), site=site)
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
    via: Sequence[Waypoint] = (),
    speed: float = 0.0,
) -> Plan:
    """One search, for arguments that are known to be sound."""
    if len(rig.trailers) > MOST_TRAILERS:
        raise InputError(
            f"The planner takes at most {MOST_TRAILERS} trailers, and a dolly counts as one. "
            f"This rig has {len(rig.trailers)}."
        )
    ends = np.array([configuration_of(start), configuration_of(goal)])
    origin = ends[0, :HEADING].copy()
    ends[:, :HEADING] -= origin
    waypoints = tuple(each.moved(-complex(*origin)) for each in via)
    places = [0j, *(each.place for each in waypoints), complex(*ends[1, :HEADING])]
    if (apart := np.abs(np.diff(places)).sum()) > _LONGEST * rig.width:
        raise InputError(
            f"The goal is {apart:,.0f} m from the start, and the limit is {_LONGEST:,} times the "
            "rig's width. Check the unit, or plan the way in stages."
        )
    ground = Ground(site.measured_from(origin))
    task = Task(rig, ends, ground, clearance, tolerance, waypoints, speed)
    found = find_manoeuvre(task, effort, on_progress)
    if isinstance(found, str):
        return no_plan(rig, site, start, found)
    return _plan_of(task, found, start, site)


def _plan_of(task: Task, found: Manoeuvre, start: Pose, site: Site) -> Plan:
    poses = [replace(pose, axles=pose.axles + start.axles[0]) for pose in found.poses[1:]]
    return Plan(True, found.moves, [start, *poses], found.clearance, "", task.rig, site, task=task)


def _waypoints_of(rig: Rig, via: Any) -> list[Waypoint]:
    if isinstance(via, Pose | str) or not np.iterable(via):
        raise InputError(f"via must be a list of points or poses, not {quoted(via)}.")
    found = []
    for number, each in enumerate(via, 1):
        if number > MOST_WAYPOINTS:
            raise InputError(f"via takes up to {MOST_WAYPOINTS} waypoints. Plan it in parts.")
        if isinstance(each, Pose):
            _require_pose(f"via {number}", rig, each)
            found.append(Waypoint(complex(*each.axles[0]), float(each.headings[0])))
            continue
        try:
            x, y = map(parse_number, each.coords[0] if isinstance(each, shapely.Point) else each)
        except (TypeError, ValueError, IndexError):
            raise InputError(
                f"via {number} must be an x and a y, or a Pose, not {quoted(each)}."
            ) from None
        found.append(Waypoint(complex(x, y)))
    return found


def no_plan(rig: Rig, site: Site, start: Pose, reason: str) -> Plan:
    return Plan(False, np.empty((0, 2)), [start], 0.0, reason, rig, site)


def _require_pose(name: str, rig: Rig, pose: Pose) -> None:
    if not (isinstance(pose, Pose) and np.shape(pose.axles) == (len(rig.trailers) + 1, 2)):
        raise InputError(f"{name} is not one pose of this rig. Make one with its start().")
    configuration = configuration_of(pose)
    if not (np.abs(configuration) <= _FARTHEST).all():
        raise InputError(f"{name} must be finite, and within {_FARTHEST:g} m of the origin.")
    if not np.allclose(poses_of(rig, configuration).axles, pose.axles, rtol=0, atol=1e-3):
        raise InputError(f"{name} has the axles of another rig. Make it with this rig's start().")
