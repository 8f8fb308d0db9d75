"""Planning on a level: from a pose into the bay, and from there to the exit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.control.reversing import steady_angles, tightest_curvature
from viewer.vehicles.model.kinematics import HEADING
from viewer.vehicles.model.outlines import outline_of, to_world
from viewer.vehicles.model.rig import Pose, Rig, configuration_of, links_of, poses_of
from viewer.vehicles.model.sites import Site
from viewer.vehicles.parking.levels import Bay, Level, Mark
from viewer.vehicles.parking.rules import SKIN, gap_at
from viewer.vehicles.planning.manoeuvres import OUT_OF_EFFORT
from viewer.vehicles.planning.planner import (
    Plan,
    best_of,
    find_plan,
    no_plan,
)
from viewer.vehicles.planning.problem import TOLERANCE
from viewer.vehicles.planning.waypoints import Waypoint, drive_through, headings_at, sweep_through
from viewer.vehicles.swept_path.studies import Study
from viewer.vehicles.swept_path.sweep import at_speed

OnProgress = Callable[[float], object]

_SHIFTS = (0, -0.35, 0.35, -0.7, 0.7)  # shares of the bay's spare room, along it and across
_BENDS = (0, -0.25, 0.25, -0.5, 0.5, -0.75, 0.75, -1, 1)  # shares of the tightest steady circle
_USABLE_LOCK = 0.95
_EASY = 0.2  # rig widths of room, past which more makes a place in the bay no better


class Goal(NamedTuple):
    pose: Pose
    tolerance: tuple[float, float]  # within which the rig is still parked
    bend: float
    merit: float  # negative where it is blocked


def known_ground(level: Level, rig: Rig) -> "shapely.Geometry | None":
    """A level's area, or else the rectangle round all that it shows. An empty level has none."""
    site = level.site
    if level.has_area or not site:
        return site.area
    marks = [Mark(level.position, level.heading), *filter(None, [level.exit])]
    for each, heading in zip(level.via, headings_at(start_of(level, rig), level.via), strict=True):
        marks.append(Mark(np.array([each.place.real, each.place.imag]), heading))
    poses = [mark.pose_of(rig) for mark in marks]
    poses += [_in_the_middle(level.bay, rig, 0.0)] if level.has_bay else []
    points = [outline_of(rig).at(pose) for pose in poses] + [site.bounds]
    points += [level.bay.corners] if level.has_bay else []
    points += [level.view] if level.has_view else []
    corners = np.concatenate([each.reshape(-1, 2) for each in points])
    rectangle = shapely.box(*corners.min(axis=0), *corners.max(axis=0))
    return rectangle if site.area is None else rectangle.intersection(site.area)


def start_of(level: Level, rig: Rig) -> Array:
    return configuration_of(rig.start(position=level.position, heading=level.heading))


def study_as_drawn(
    level: Level, name: str, rig: Rig, margin: float = 0.0, speed: float = 0.0
) -> Study:
    """Of the smooth drive from the start through the waypoints, whatever is in its way."""
    if not level.via:
        raise InputError("The level has no route. Draw one in the editor, or add [[via]] tables.")
    site = replace(level.site, area=known_ground(level, rig))
    swept = sweep_through(rig, start_of(level, rig), as_drawn(level.via), site.coordinates, speed)
    return Study(name, at_speed(swept, speed), site, margin)


def as_drawn(via: Sequence[Waypoint]) -> list[Waypoint]:
    """A leg is driven forward unless it is marked."""
    return [each._replace(gear=each.gear or 1) for each in via]


def plan_route(
    level: Level,
    site: Site,
    rig: Rig,
    clearance: float,
    effort: float,
    on_progress: OnProgress,
    speed: float,
) -> Plan:
    """For a level with no bay: through its waypoints, to end as its drawn route does."""
    if not level.via:
        raise InputError("The level has no bay and no route. Add one, in the editor or its file.")
    begin, (*via, last) = start_of(level, rig), level.via
    end = np.zeros(len(begin))
    end[HEADING] = headings_at(begin, level.via)[-1]
    if drive := drive_through(rig, begin, as_drawn(level.via)):
        end = drive.knots[-1, :-2].copy()
    end[:HEADING] = last.place.real, last.place.imag
    end[HEADING] = end[HEADING] if last.heading is None else last.heading
    start, goal = poses_of(rig, begin), poses_of(rig, end)

    def search(ground: Site, room: float, share: float) -> Plan:
        kept = _drivable(ground, rig, (start, goal), room)
        return find_plan(
            rig, start, goal, ground, kept, share * effort, TOLERANCE, on_progress, via, speed
        )

    return best_of(search, site, clearance)


def plan_in(
    bay: Bay,
    site: Site,
    rig: Rig,
    start: Pose,
    clearance: float = 0.0,
    effort: float = 1.0,
    on_progress: OnProgress = lambda share: None,
    via: Sequence[Waypoint] = (),
    speed: float = 0.0,
) -> Plan:
    """A plan that ends parked. If the best place in the bay defeats it, it tries others."""

    def search(ground: Site, room: float, share: float) -> Plan:
        return _plan_in(bay, ground, rig, start, room, share * effort, on_progress, via, speed)

    return best_of(search, site, clearance)


def _plan_in(
    bay: Bay,
    site: Site,
    rig: Rig,
    start: Pose,
    clearance: float,
    effort: float,
    on_progress: OnProgress,
    via: Sequence[Waypoint],
    speed: float,
) -> Plan:
    if not bay.has_room_for(rig):
        length, width = bay.size - bay.spare_room(rig)
        return no_plan(
            rig,
            site,
            start,
            f"The goal is blocked: the bay is {bay.size[0]:.2f} by {bay.size[1]:.2f} m, "
            f"and what must stand in it is {length:.2f} by {width:.2f} m.",
        )
    if not via and bay.holds(rig, start) and gap_at(site, rig, start).width > clearance:
        return find_plan(rig, start, start, site, clearance, effort)
    goals = goals_in(bay, site, rig, clearance)
    # A trailer that is reversed at full lock cannot be corrected, so that is the last resort.
    wary = replace(rig, max_steer=_USABLE_LOCK * rig.max_steer)
    tries = [
        *((wary, goal) for goal in goals if rig.trailers),
        *((rig, goal) for goal in goals[:1]),
    ]
    for number, (driven, goal) in enumerate(tries):

        def on_share(share: float, number: int = number) -> None:
            on_progress((number + share) / len(tries))

        kept, share = _drivable(site, rig, (start, goal.pose), clearance), effort / len(tries)
        found = find_plan(
            driven, start, goal.pose, site, kept, share, goal.tolerance, on_share, via, speed
        )
        if found.found or (found.reason != OUT_OF_EFFORT and not number):
            return replace(found, rig=rig)
    return no_plan(rig, site, start, OUT_OF_EFFORT)


def plan_out(
    bay: Bay,
    site: Site,
    rig: Rig,
    way_in: Plan,
    way_out: Mark,
    clearance: float,
    effort: float,
    on_progress: OnProgress,
    speed: float = 0.0,
) -> Plan:
    """From where `way_in` parks, or would have, to a level's exit."""
    way_in = way_in.tighter or way_in
    start = way_in.poses[-1] if way_in.found else goals_in(bay, site, rig, clearance)[0].pose
    goal = way_out.pose_of(rig)

    def search(ground: Site, room: float, share: float) -> Plan:
        kept, work = _drivable(ground, rig, (start, goal), room), share * effort
        return find_plan(rig, start, goal, ground, kept, work, TOLERANCE, on_progress, speed=speed)

    return best_of(search, site, clearance)


def goals_in(bay: Bay, site: Site, rig: Rig, clearance: float) -> list[Goal]:
    """The best clear place in the bay with the rig straight, and bent to each side, best first.

    Where none is clear, it is the middle of the bay, so that a plan says what is in the way.
    """
    places = list(_places_in(bay, site, rig, clearance))
    best: dict[float, Goal] = {}
    for goal in sorted(places, key=lambda goal: -goal.merit):
        if goal.merit > 0:
            best.setdefault(np.sign(goal.bend), goal)
    return list(best.values()) or places[:1]


def _places_in(bay: Bay, site: Site, rig: Rig, clearance: float) -> Iterator[Goal]:
    spare, easy = np.maximum(bay.spare_room(rig), 0) / 2, _EASY * rig.width
    for bend in _BENDS if rig.trailers and not bay.whole_rig else (0,):
        middle = _in_the_middle(bay, rig, bend)
        for shares in np.stack(np.meshgrid(_SHIFTS, _SHIFTS), axis=-1).reshape(-1, 2):
            shift = to_world(shares * spare, (0.0, 0.0), bay.heading)
            pose = Pose(middle.axles + shift, middle.headings, middle.hitch_angles)
            room = min(gap_at(site, rig, pose).width - clearance, easy)
            merit = room / (1 + 0.4 * np.abs(shares).sum() + 2 * abs(bend))
            yield Goal(pose, _tolerance(bay, rig, spare * (1 - np.abs(shares))), bend, merit)
            if room == easy and not shares.any():
                break


def _in_the_middle(bay: Bay, rig: Rig, bend: float) -> Pose:
    angles = np.zeros(len(rig.trailers))
    steady_angles(bend * tightest_curvature(rig, 0.8), links_of(rig), angles)
    pose = rig.start(hitch_angles=angles, heading=bay.heading + angles.sum())
    corners = to_world(bay.counted(outline_of(rig).bodies(pose)), (0.0, 0.0), -bay.heading)
    middle = (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2
    shift = to_world(-middle, bay.centre, bay.heading)
    return Pose(pose.axles + shift, pose.headings, pose.hitch_angles)


def _tolerance(bay: Bay, rig: Rig, margins: Array) -> tuple[float, float]:
    """How far an axle may miss its place and its heading, with every corner still in the bay."""
    reach = np.abs(bay.counted(outline_of(rig).corners[: len(rig.trailers) + 1])).max(axis=(0, 1))
    metres = min(TOLERANCE[0], 0.45 * margins.min())
    radians = min(TOLERANCE[1], 0.8 * bay.tolerance, 0.45 * (margins / reach[::-1]).min())
    return float(max(metres, 1e-4)), float(max(radians, 1e-5))


def _drivable(site: Site, rig: Rig, ends: tuple[Pose, Pose], clearance: float) -> float:
    """The clearance, raised past what the game takes for contact as far as the ends allow."""
    gap = min(gap_at(site, rig, pose).width for pose in ends)
    return max(clearance, min(2 * SKIN, 0.97 * gap))
