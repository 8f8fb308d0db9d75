"""What a designer asks of a plain turn: its radii, its tail swing, and the EU's ring."""

import math
from dataclasses import dataclass

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.vehicles.model.outlines import outline_of, to_world
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.swept_path.following import follow
from viewer.vehicles.swept_path.routes import Turn, turn_route
from viewer.vehicles.swept_path.sweep import Sweep

RING_OUTSIDE, RING_INSIDE = 12.5, 5.3  # metres: a lorry in the EU must turn between these circles


@dataclass(frozen=True, eq=False)
class Dimension:
    """A radius as a draughtsman shows it: an arrow from the centre to an arc, and a label."""

    label: str
    arc: Array  # (points, 2)
    arrow: Array  # (3, 2): its head, which touches the arc with the middle point
    leader: Array  # (2, 2): from the centre to the label
    found: Array  # where the rig touches the arc


def sweep_within(rig: Rig, angle: float, outer_radius: float) -> Sweep:
    """The turn whose outside radius is `outer_radius`."""
    nose = rig.wheelbase + rig.front_overhang
    if outer_radius <= (least := math.hypot(nose, rig.width / 2)):
        raise InputError(
            f"An outer radius of {outer_radius:g} m is too small for any steering: the front "
            f"corner is {least:.2f} m from the rear axle. Give a larger one."
        )
    # On a steady circle the outer front corner is furthest out, unless a trailer's is.
    radius = math.hypot(math.sqrt(outer_radius**2 - nose**2) - rig.width / 2, rig.wheelbase)
    for _ in range(12):
        swept = follow(rig, turn_route(rig, Turn(angle, radius, outer_radius)))
        miss = 0.0 if swept.problem else math.hypot(*_outermost(swept)) - outer_radius
        if abs(miss) < 2e-5:
            break
        radius = max(radius - miss, radius / 2)
    return swept


def radii_of(sweep: Sweep) -> dict[str, Array]:
    """A point at each radius of a turn that was completed; otherwise none."""
    if not (turn := sweep.route.turn) or sweep.problem:
        return {}
    return {
        "inside": _innermost(sweep),
        "centreline": np.array([0.0, -turn.side * turn.radius]),
        "outside": _outermost(sweep),
    }


def tail_swing_of(sweep: Sweep) -> float | None:
    """How far a rear corner swings out past the line that its own side came in on."""
    if not (turn := sweep.route.turn) or sweep.problem:
        return None
    outline, swing = outline_of(sweep.rig), 0.0
    for unit, width in enumerate(outline.widths):
        points, bearings = _track(sweep, unit, outline.corners[unit, 2 if turn.side > 0 else 1])
        outward = -turn.side * points[bearings < math.pi / 2, 1]
        swing = max(swing, outward.max() - turn.radius - width / 2)
    return float(swing)


def keeps_to_the_ring(sweep: Sweep, radii: dict[str, Array]) -> bool | None:
    """None unless the turn is that test: a whole circle or more, along the ring's outside."""
    if not (turn := sweep.route.turn) or abs(turn.angle) < math.tau - 1e-9:
        return None
    outside = math.hypot(*radii["outside"]) if radii else turn.outer_radius
    if outside is None or abs(outside - RING_OUTSIDE) > 0.005:
        return None
    return bool(radii) and math.hypot(*radii["inside"]) >= RING_INSIDE


def dimensions_of(sweep: Sweep, radii: dict[str, Array]) -> list[Dimension]:
    """The radii of a completed turn, fanned out so that their labels stay apart."""
    if not (radii and (turn := sweep.route.turn)):
        return []
    length, outside = outline_of(sweep.rig).length, math.hypot(*radii["outside"])
    angle, size = abs(turn.angle), length + outside * min(abs(turn.angle), 2)
    spread = max(min(angle / 4, 0.8), min(0.4, 0.4 * size / outside))
    bearings = min(angle / 2, 2.0) + spread * np.array([1, 0, -1])
    whole = np.linspace(min(0, bearings[-1]), min(max(angle, bearings[0]), math.tau), 121)
    down = np.array([0.0, -turn.side])  # from the centre to the start of the arc
    dimensions = []
    for (name, point), bearing in zip(radii.items(), bearings, strict=True):
        metres, outward = math.hypot(*point), to_world(down, (0, 0), turn.side * bearing)
        barbs = to_world(-0.014 * size * outward, (0, 0), np.array([0.3, -0.3]))
        dimensions.append(
            Dimension(
                f"{name.capitalize()} {metres:.2f} m",
                to_world(metres * down, (0, 0), turn.side * whole),
                metres * outward + np.insert(barbs, 1, 0, axis=0),
                np.outer((0, outside + 0.05 * size), outward),
                point,
            )
        )
    return dimensions


def _turn_of(sweep: Sweep) -> Turn:
    assert sweep.route.turn
    return sweep.route.turn


def _track(sweep: Sweep, unit: int, corner: Array) -> tuple[Array, Array]:
    """Where a corner goes, and how far round from the start of the arc each of those places is."""
    points = to_world(corner, sweep.poses.axles[:, unit], sweep.poses.headings[:, unit])
    return points, np.unwrap(np.arctan2(points[:, 0], -_turn_of(sweep).side * points[:, 1]))


def _innermost(sweep: Sweep) -> Array:
    """The nearest that an axle's inner end comes to the centre, unless one runs over it."""
    axles, headings, side = sweep.poses.axles, sweep.poses.headings, _turn_of(sweep).side
    ends = np.multiply.outer(outline_of(sweep.rig).widths, (0.0, side / 2))
    centre_seen = to_world(-axles, -ends, -headings)  # from each inner end, in its unit's frame
    along, aside = centre_seen[..., 0], side * centre_seen[..., 1]
    nearest = np.unravel_index(np.hypot(along, np.maximum(aside, 0)).argmin(), along.shape)
    point = to_world(ends[nearest[1]], axles[nearest], headings[nearest])
    return point if aside[nearest] > 0 else np.zeros(2)


def _outermost(sweep: Sweep) -> Array:
    """The farthest corner within the arc's sector, or on the nose while that is steering."""
    outline, stations, turn = outline_of(sweep.rig), sweep.stations, _turn_of(sweep)
    steering = (stations >= 0) & (stations <= abs(turn.angle) * turn.radius)
    farthest = []
    for unit in range(len(outline.widths)):
        for corner in outline.corners[unit]:
            points, bearings = _track(sweep, unit, corner)
            counted = (bearings >= 0) & (bearings <= abs(turn.angle))
            counted |= steering & (unit == 0 and corner[0] > 0)
            farthest.append(points[(np.hypot(*points.T) * counted).argmax()] * counted.any())
    return max(farthest, key=lambda point: math.hypot(*point))
