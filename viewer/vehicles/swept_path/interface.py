"""`sweep`, as programs call it."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.base.values import bounded, parse_number
from viewer.vehicles.model.areas import with_area
from viewer.vehicles.model.rig import Pose, Rig
from viewer.vehicles.model.sites import site_of
from viewer.vehicles.model.verdicts import Verdict
from viewer.vehicles.swept_path.conflicts import Conflict
from viewer.vehicles.swept_path.following import follow as follow_route
from viewer.vehicles.swept_path.paths import GivenPath, path_route
from viewer.vehicles.swept_path.routes import axle_named
from viewer.vehicles.swept_path.studies import LARGEST_MARGIN, doubt_about_unit, study_of
from viewer.vehicles.swept_path.sweep import Sweep, at_speed, speed_of, sweep_moves, within_limits

_FARTHEST = 1e11  # metres from the origin, where a float still tells a tenth of a millimetre


@dataclass(frozen=True, eq=False)
class SweptPath:
    envelope: "shapely.Geometry"  # all the ground that bodies and drawbars pass over
    verdict: Verdict | None  # None with no obstacles
    doubts: list[str]  # each says what would settle it
    notes: list[str]
    fits: bool  # its verdict is "fits"; with no obstacles, it gets to the end
    clearance: float  # the least: 0 if anything is hit, and infinite if there are no obstacles
    conflicts: list[Conflict]  # in the order met
    problem: str | None  # where and why it cannot go on; all else then covers the part before
    poses: Pose  # with a leading axis, a few centimetres apart
    stray: float | None = None  # the furthest that the last axle is from a line that it follows


def sweep(
    rig: Rig,
    route: Any,
    obstacles: Any = (),
    *,
    margin: float = 0.0,
    follow: str = "front",
    gears: ArrayLike | None = None,
    area: Any = None,
    speed: float | None = None,
) -> SweptPath:
    """The ground that `rig` covers along `route`, and its conflicts with `obstacles`.

    `route` is a plan, or (n, 2) points for the middle of the axle that `follow` names, "front",
    "rear" or "last". `gears` gives each point 1 for forward or −1 for reverse. `obstacles` is what
    `load_site` returns, or a list of shapely geometries or of (k, 2) corners. One that is nearer
    than `margin` metres is a conflict too. `area` is where the rig may be: corners, a geometry or
    a layer of the site. At a `speed` in metres a second, the wheel is held to its `steer_rate`.
    """
    if not isinstance(rig, Rig):
        raise InputError(f"rig must be a Rig, such as load_rig gives, not {quoted(rig)}.")
    site, pace = with_area(site_of(obstacles), area), speed_of(speed)
    margin = bounded("margin", margin, parse_number, 0, LARGEST_MARGIN)
    if doubt := doubt_about_unit(site, rig):
        warnings.warn(f"{doubt} Give load_site its unit.", stacklevel=2)
    axle = axle_named(follow)
    if hasattr(route, "moves"):
        swept = _sweep_plan(rig, route)
        if site.area is None and (planned := getattr(route, "site", None)) is not None:
            site = replace(site, area=planned.area)
    else:
        swept = follow_route(rig, path_route(rig, _path_of(route, gears), axle), pace)
    swept = replace(swept, route=replace(swept.route, coordinates=site.coordinates))
    swept = at_speed(swept, pace)
    study = study_of("", swept, site, margin)
    clearance = study.gap.width if study.gap else math.inf
    conflicts = [each.conflict for each in study.encounters]
    verdict = study.verdict, study.doubts, list(study.notes), study.fits
    ending = swept.problem, swept.poses, swept.stray
    return SweptPath(study.envelope, *verdict, clearance, conflicts, *ending)


def _sweep_plan(rig: Rig, plan: Any) -> Sweep:
    if not getattr(plan, "found", True):
        raise InputError("No plan was found, so there is nothing to sweep. See its reason.")
    if np.shape(plan.poses[0].hitch_angles) != (len(rig.trailers),):
        raise InputError("This plan is for a rig with another number of trailers. Give its own.")
    return within_limits(sweep_moves(rig, plan.poses, np.reshape(plan.moves, (-1, 2))))


def _path_of(route: Any, gears: ArrayLike | None) -> GivenPath:
    points = _numbers(route.coords if isinstance(route, shapely.LineString) else route)
    if points.shape[1:] != (2,) or len(points) < 2 or not (np.abs(points) < _FARTHEST).all():
        raise InputError(
            f"route must be a plan, or two or more rows of a finite x and y, not {quoted(route)}."
        )
    if gears is None:
        return GivenPath(points)
    signs = _numbers(gears)
    is_valid = signs.shape in ((), (len(points),)) and np.isin(signs, (-1, 0, 1)).all()
    if not is_valid or np.asarray(gears).dtype == bool:  # True could mean either gear
        raise InputError(f"gears must be 1 or −1 for each point, not {quoted(gears)}.")
    return GivenPath(points, np.broadcast_to(signs, len(points)))


def _numbers(values: Any) -> Array:
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return np.array(math.nan)
