"""A manoeuvre to plan, as the kernels take it, and what makes one way better than another.

The start's rear axle is the origin, so a site on a survey grid loses no digits. Costs are in metres
of forward driving, and every size is a share of one of the rig's, so a model plans as a lorry does.
"""

import math
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.vehicles.control.assist import regulator_of
from viewer.vehicles.control.reversing import tightest_curvature
from viewer.vehicles.model.kinematics import HEADING, HITCHES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig, hitch_limits_of, links_of, lock_of, poses_of
from viewer.vehicles.planning.contacts import (
    CONTACT,
    KERB,
    SECTORS,
    WALL,
    circles_round,
    parts_from,
)
from viewer.vehicles.planning.ground import Ground
from viewer.vehicles.planning.waypoints import Waypoint

MOST_TRAILERS = 3
TOLERANCE = 0.1, math.radians(2)  # metres and radians at the goal, for each unit of a towing rig
BACKING = 1.2  # the cost of a metre in reverse
CROWDING = 2.0  # what a metre costs extra when it grazes an obstacle; it fades as room opens
GRAZING, GRAZING_BAND = 5.0, 1 / 3  # and more again, fading within that share of the easy gap

_MARGIN = 0.005  # rig widths to spare, for what the quick test of contact leaves out
_HITCH_MARGIN = math.radians(1)


class Problem(NamedTuple):
    ends: Array  # (2, 3 + trailers): the start's configuration, and the goal's
    tolerance: tuple[float, float]
    links: Array
    limits: Array  # of the hitch angles
    gains: Array  # that hold the hitches steady in reverse
    lock: float  # the greatest curvature
    tightest: float  # the greatest that the trailers can follow for ever
    width: float
    stride: float  # the longest movement that one test of contact covers
    step: float  # the longest move of the search
    circles: Array
    parts: Array
    contacts: Array  # room for one test's
    least_gap: float
    easy_gap: float  # beyond which more room is worth nothing
    reversal: float  # the cost of a change of direction
    steering: float  # the cost of turning the wheel from straight to full lock


class Task(NamedTuple):
    """What was asked, measured from the start's rear axle."""

    rig: Rig
    ends: Array
    ground: Ground
    clearance: float
    tolerance: tuple[float, float]
    via: tuple[Waypoint, ...] = ()
    speed: float = 0.0  # metres a second, at which the wheel must be able to keep up
    gears: tuple[float, float] = (0.0, 0.0)  # in which it comes to the start, and leaves the goal


def problem_of(task: Task) -> tuple[Problem, Array, Array]:
    """With the (n, 2) complex edges of the obstacles, and the corners of the region to search."""
    rig, ends, ground, clearance, tolerance, *_ = task
    spare = float(ground.gaps_of(rig, poses_of(rig, ends))[0].min()) - clearance
    outline, lock, tightest = outline_of(rig), lock_of(rig), tightest_curvature(rig, 0.9)
    width, links = float(outline.widths.max()), links_of(rig)
    radius = max(1 / tightest, rig.wheelbase)
    stride = max(min(0.2 / lock, 0.5 * width, 0.4 * links[:, 1].min(initial=math.inf)), width / 20)
    places = np.array([*ends[:, :2], *((each.place.real, each.place.imag) for each in task.via)])
    region = ground.region(places, outline.length + 2 * radius + clearance)
    edges, is_kerb = ground.edges(region, outline.length + clearance, 0.75 * width)
    footprint = ground.footprint(rig)
    parts = parts_from(
        footprint.units, footprint.corners, np.where(footprint.is_wheels, KERB, WALL)
    )
    parts = parts[footprint.units.argsort(kind="stable")]
    bent = np.abs(ends[:, HITCHES:]).max(axis=0)
    problem = Problem(
        ends=ends,
        tolerance=tolerance,
        links=links,
        limits=np.maximum(hitch_limits_of(rig) - _HITCH_MARGIN, bent),
        gains=regulator_of(rig) if rig.trailers else np.zeros(0),
        lock=lock,
        tightest=tightest,
        width=width,
        stride=float(stride),
        step=0.5 * radius,
        circles=circles_round(edges, np.where(is_kerb, KERB, WALL)),
        parts=parts,
        contacts=np.zeros((len(parts), SECTORS), CONTACT),
        least_gap=clearance + min(_MARGIN * width, spare / 2),
        easy_gap=clearance + 0.35 * width,
        reversal=radius + 0.6 * outline.length,
        steering=0.25 * radius,
    )
    return problem, edges, region


class Route(NamedTuple):
    """Short moves from the start to the goal. Until it is refined, one may not meet the next."""

    configurations: Array  # (n + 1, 3 + trailers)
    curvatures: Array  # (n,)
    distances: Array  # (n,)


def unwound(configuration: Array, near: float) -> Array:
    """The same configuration, with its heading within half a turn of `near`."""
    turned = configuration.copy()
    turned[HEADING] = near + math.remainder(configuration[HEADING] - near, math.tau)
    return turned
