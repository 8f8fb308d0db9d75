"""What a study has found, in words for a terminal, a sheet or the screen, and as JSON."""

import math

import numpy as np

from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.swept_path.conflicts import Conflict
from viewer.vehicles.swept_path.studies import TRIPLE_WARNING, Study, is_triple
from viewer.vehicles.swept_path.turns import RING_INSIDE, RING_OUTSIDE


def title_of(study: Study) -> str:
    return f"{one_line(study.vehicle)}, {subject_of(study)}"


def subject_of(study: Study) -> str:
    route = study.sweep.route
    if not route.turn:
        rest = np.hypot(*np.diff(route.beyond, axis=0).T).sum()
        return f"{route.stations[-1] + rest:,.1f} m {route.noun}"
    side = "left" if route.turn.side > 0 else "right"
    return f"{abs(math.degrees(route.turn.angle)):g}° {side} turn"


def rows_of(study: Study) -> list[tuple[str, str]]:
    """The name and the value of each figure."""
    sweep = study.sweep
    rows = [
        (f"{name.capitalize()} radius", f"{math.hypot(*at):.2f} m")
        for name, at in study.radii.items()
    ]
    rows.append(("Swept width", f"{study.swept_width:.2f} m"))
    rows.append(("Largest steering angle", f"{math.degrees(sweep.max_steer):.1f}°"))
    if sweep.rig.trailers:
        rows.append(("Largest hitch angle", f"{math.degrees(sweep.max_hitch):.1f}°"))
    if study.tail_swing is not None:
        rows.append(("Tail swing", f"{study.tail_swing:.2f} m"))
    if sweep.stray is not None:
        rows.append(("Strays from the path", f"{sweep.stray:.2f} m"))
    if sweep.speed:
        rows.append(("Speed", f"{3.6 * sweep.speed:.3g} km/h"))
    if (sweep.route.gears < 0).any():
        backward = (leg for leg in sweep.legs if sweep.route.gears[leg.start] < 0)
        rows.append(("In reverse", f"{sum(np.ptp(sweep.stations[leg]) for leg in backward):.1f} m"))
        rows.append(("Changes of gear", str(len(sweep.legs) - 1)))
    return rows


def verdict_of(study: Study) -> str | None:
    """None where there is no site to fit."""
    if not study.verdict:
        return None
    if study.failure:
        return f"Does not fit. {study.failure}"
    describe, route = study.coordinates.describe, study.sweep.route
    if hit := study.first_hit:
        place = f"{one_line(hit.conflict.obstacle)} at {describe(hit.conflict.point)}"
        where = route.describe(hit.sample)
        return f"Does not fit: the first hit is {place}, with the {route.axle} axle {where}."
    if not (study.gap and study.gap.obstacle):
        return f"{study.verdict.capitalize()}."
    gap, way = study.gap, ""
    if study.way_out and study.way_out.gap and study.way_out.gap.width < gap.width:
        gap, way = study.way_out.gap, " on the way out"
    assert gap.obstacle
    least = (
        f"the least clearance is {gap.width:.2f} m{way}, to {one_line(gap.obstacle.name)} "
        f"at {describe(gap.ends[1])}"
    )
    if study.encounters:
        return f"Does not fit with a margin of {study.margin:g} m: {least}."
    if study.sweep.problem:
        return "Does not fit: it hits nothing, but cannot finish."
    if study.doubts:
        return f"Undecided: it hits nothing that is known, and {least}."
    return f"Fits: {least}."


def doubt_lines(doubts: list[str]) -> list[str]:
    return [f"In doubt: {doubt}" for doubt in doubts]


def ring_verdict_of(study: Study) -> str | None:
    if study.keeps_to_the_ring is None:
        return None
    result = "Passes" if study.keeps_to_the_ring else "Fails"
    ring = f"{result} the EU's ring of {RING_OUTSIDE} and {RING_INSIDE} m"
    if not study.radii:
        return f"{ring}: it cannot make the turn."
    return f"{ring}, by {abs(math.hypot(*study.radii['inside']) - RING_INSIDE):.2f} m."


def warning_for(rig: Rig) -> str | None:
    return TRIPLE_WARNING if is_triple(rig) else None


def unit_name(rig: Rig, unit: int) -> str:
    if len(rig.trailers) > 1 and unit:
        return f"trailer {unit}"
    return "the trailer" if unit else "the towing unit" if rig.trailers else "the vehicle"


def account_of(conflict: Conflict, rig: Rig) -> str:
    """What happens at an obstacle, to follow its name."""
    who = ("a tyre of " if conflict.kerb else "") + unit_name(rig, conflict.unit)
    if conflict.hit:
        return f"hit by {who}, {conflict.depth:.2f} m deep, {conflict.along:z,.1f} m along"
    return f"{conflict.clearance:.2f} m from {who}, {conflict.along:z,.1f} m along"


def figures_of(study: Study) -> dict[str, object]:
    """What `--json` writes: metres to a tenth of a millimetre, and degrees."""
    sweep, gap, hit = study.sweep, study.gap, study.first_hit
    radii = {name: round(math.hypot(*point), 4) for name, point in study.radii.items()}
    nearest = point = None
    if hit:
        nearest, point = hit.conflict.obstacle, hit.ends[1]
    elif gap and gap.obstacle:
        nearest, point = gap.obstacle.name, gap.ends[1]
    return {
        "vehicle": study.vehicle,
        "problem": sweep.problem,
        "inside_radius_m": radii.get("inside"),
        "centreline_radius_m": radii.get("centreline"),
        "outside_radius_m": radii.get("outside"),
        "swept_width_m": round(study.swept_width, 4),
        "tail_swing_m": study.tail_swing and round(study.tail_swing, 4),
        "passes_eu_ring": study.keeps_to_the_ring,
        "max_steer_deg": round(math.degrees(sweep.max_steer), 3),
        "max_hitch_deg": round(math.degrees(sweep.max_hitch), 3),
        "length_m": round(float(np.ptp(sweep.stations)), 4),
        "reversals": len(sweep.legs) - 1,
        "stray_m": sweep.stray and round(sweep.stray, 4),
        "verdict": study.verdict,
        "doubts": study.doubts,
        "fits": study.verdict and study.fits,
        "clearance_m": gap and round(gap.width, 4),
        "obstacle": nearest,
        "obstacle_point_m": None if point is None else _in_metres(study, point),
        "conflicts": [conflict_figures(study, each.conflict) for each in study.encounters],
        "warning": warning_for(sweep.rig),
        "notes": list(study.notes),
    }


def conflict_figures(study: Study, conflict: Conflict) -> dict[str, object]:
    return {
        "obstacle": conflict.obstacle,
        "along_m": round(conflict.along, 4),
        "point_m": _in_metres(study, np.array(conflict.point)),
        "point": study.coordinates.from_metres(conflict.point).round(9).tolist(),
        "unit": conflict.unit,
        "kerb": conflict.kerb,
        "hit": conflict.hit,
        "clearance_m": round(conflict.clearance, 4),
        "depth_m": round(conflict.depth, 4),
    }


def _in_metres(study: Study, point: np.ndarray) -> list[float]:
    """From the file's own origin, from which a level on a survey grid has been moved."""
    return (point + study.coordinates.origin).round(4).tolist()
