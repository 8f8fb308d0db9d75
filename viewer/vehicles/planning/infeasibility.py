"""Proofs that there is no way: an end that is blocked, or a gap that the rig cannot pass."""

import numpy as np

from viewer.base import interrupts
from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.kinematics import HITCHES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import hitch_limits_of, poses_of
from viewer.vehicles.model.sites import Site, listed
from viewer.vehicles.planning.problem import Task
from viewer.vehicles.planning.waypoints import REACHED

_SAFETY = 0.99  # shapely may swell a shape by 1% more than it is asked to
_HALVINGS = 9  # which find a gap's width to a five-hundredth of the rig's
_MOST_CORNERS = 50_000  # of the walls that are swollen; leaving the rest out keeps a proof sound


def blocked_end(task: Task) -> str:
    """What is wrong with the start or the goal, if anything."""
    rig, site = task.rig, task.ground.site
    gaps, nearest = task.ground.gaps_of(rig, poses_of(rig, task.ends))
    for end, name in enumerate(("start", "goal")):
        bends, limits = np.abs(task.ends[end, HITCHES:]), hitch_limits_of(rig)
        for hitch in np.flatnonzero(bends > limits):
            bend, limit = np.degrees([bends[hitch], limits[hitch]])
            return (
                f"The {name} is blocked: hitch {hitch + 1} is bent {bend:.1f}°, "
                f"past its limit of {limit:.1f}°."
            )
        if (gap := gaps[end].min()) <= task.clearance:
            if not gap:
                touched = task.ground.touched_by(rig, poses_of(rig, task.ends[end]))
                return f"The {name} is blocked by {_listed(site, touched)}."
            return (
                f"The {name} is blocked by {_listed(site, nearest[end, [gaps[end].argmin()]])}, "
                f"which is {gap:.3g} m away where the clearance is {task.clearance:g} m."
            )
    return ""


def blocked_waypoint(task: Task) -> str:
    """Which waypoint is so near a wall that the rear axle cannot pass it, if any is."""
    places = np.array([[each.place.real, each.place.imag] for each in task.via])
    points = np.asarray(shapely.points(places))[:, np.newaxis]
    gaps, nearest = task.ground.gaps(points, np.zeros(1, bool))
    least = min(task.rig.width / 2, task.rig.rear_overhang) + task.clearance - REACHED
    for index in np.flatnonzero(gaps[:, 0] <= max(least, 0.0)):
        return f"Waypoint {index + 1} is blocked by {_listed(task.ground.site, nearest[index])}."
    return ""


def narrow_gap(task: Task) -> str:
    """Why the rig cannot get through, if the widest disc inside one of its bodies cannot.

    The disc's centre may go wherever the walls, swollen by its radius, are not. If that leaves its
    two places on separate islands, no steering can help.
    """
    rig, ground = task.rig, task.ground
    bodies = outline_of(rig).bodies(poses_of(rig, task.ends))
    widths = np.linalg.norm(np.diff(bodies[0], axis=1), axis=-1).min(axis=1)
    centres = shapely.points(bodies[:, widths.argmax()].mean(axis=1))
    needed = float(widths.max()) + 2 * task.clearance
    members = np.flatnonzero(~ground.is_kerb)
    members = members[
        shapely.distance(ground.shapes[members], shapely.multipoints(centres)).argsort()
    ]
    members = members[shapely.get_num_coordinates(ground.shapes[members]).cumsum() <= _MOST_CORNERS]
    walls = ground.shapes[members]
    if not len(walls) or (islands := _islands(walls, centres, _SAFETY * needed)) is None:
        return ""

    passable, impassable = 0.0, _SAFETY * needed
    for _ in range(_HALVINGS):
        middle = (passable + impassable) / 2
        if (nearer := _islands(walls, centres, middle)) is None:
            passable = middle
        else:
            impassable, islands = middle, nearer
    pinch = shapely.centroid(shapely.shortest_line(islands[0], islands[1]))
    distances = shapely.distance(walls, pinch)
    beside = distances.argsort(kind="stable")[:2]
    beside = np.sort(beside[distances[beside] <= distances.min() + impassable])
    names = _listed(ground.site, members[beside])
    if not passable:
        return f"The way is too narrow: it is closed altogether, by {names}."
    return (
        f"The way is too narrow: the rig needs {needed:.2f} m, "
        f"and the widest way through is {(passable + impassable) / 2:.2f} m, at {names}."
    )


def _listed(site: Site, indices: Array) -> str:
    return listed(site[index].name for index in indices)


def _islands(walls: Array, centres: Array, diameter: float) -> Array | None:
    """The ground that a disc can reach from each of two places. None if it is the same ground."""
    interrupts.check()
    swollen = shapely.union_all(shapely.buffer(walls, diameter / 2))
    world = shapely.GeometryCollection([swollen.envelope, *centres]).envelope.buffer(diameter)
    islands = shapely.get_parts(world.difference(swollen))
    homes = shapely.STRtree(islands).nearest(centres)
    return islands[homes] if homes[0] != homes[1] else None
