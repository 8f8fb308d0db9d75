"""A rig's visit to a level: the way in, the way out, and what there is to say of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from viewer.base.documents import Document
from viewer.vehicles.model.outlines import quadrilateral, to_world
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import Source, one_line
from viewer.vehicles.parking.directions import counted, step_in_words, wheel_in_words
from viewer.vehicles.parking.levels import Level
from viewer.vehicles.planning.planner import Plan
from viewer.vehicles.swept_path.studies import Study
from viewer.vehicles.swept_path.sweep import sweep_moves


@dataclass(frozen=True, eq=False)
class Visit:
    level: Document[Level]
    vehicle: Document[Rig]
    way_in: Plan
    way_out: Plan | None  # for a level with an exit

    def lines(self) -> Iterator[str]:
        level = self.level.value
        yield one_line(f"{self.vehicle.name} on {level.name or self.level.name}")
        yield from self._lines_of(self.way_in, "in")
        if self.way_out:
            yield from self._lines_of(self.way_out, "out")
        yield from level.site.source.notes if level.site.source else ()

    def figures(self) -> dict[str, object]:
        way_out = self.way_out and self._figures_of(self.way_out)
        return self._figures_of(self.way_in) | {"exit": way_out}

    def study(self) -> Study:
        """For a drawing: the ground swept on the way in, the bay and the steps."""
        level, rig, plan = self.level.value, self.vehicle.value, self.way_in
        (length, width), site = level.bay.size, level.site
        bay = quadrilateral(length / 2, -length / 2, width, width)[[0, 1, 2, 3, 0]]
        site = replace(
            site, lines=(*site.lines, to_world(bay, level.bay.centre, level.bay.heading))
        )
        site = replace(site, source=site.source or Source(self.level.name))
        swept = sweep_moves(rig, plan.poses, plan.moves, site.coordinates)
        steps = tuple(f"{number}. {words}" for number, words, _ in self._steps_of(plan))
        swept = replace(swept, route=replace(swept.route, notes=steps))
        return Study(self.vehicle.name, swept, site, 0.0, str(self.vehicle.table.get("name", "")))

    def _steps_of(self, plan: Plan) -> Iterator[tuple[int, str, float]]:
        for number, (steer, distance) in enumerate(plan.moves.tolist(), 1):
            yield number, step_in_words(self.vehicle.value, steer, distance), steer

    def _lines_of(self, plan: Plan, way: str) -> Iterator[str]:
        if not plan.found:
            yield f"No way {way} was found. {plan.reason}"
            return
        room = f", {plan.clearance:.2f} m clear" if plan.clearance < math.inf else ""
        changes = counted(plan.reversals, "change")
        yield f"The way {way}: {plan.length:.1f} m, {changes} of direction{room}"
        bends = np.degrees([pose.hitch_angles for pose in plan.poses[1:]])
        for (number, words, steer), bend in zip(self._steps_of(plan), bends, strict=True):
            hitches = " ".join(f"{angle:z.0f}°" for angle in bend)
            wheel = f"wheel {wheel_in_words(steer)}"
            yield f"{number:>4}. {words:<40}{wheel:<18}{hitches and f'hitch to {hitches}'}".rstrip()

    def _figures_of(self, plan: Plan) -> dict[str, object]:
        has_gap = plan.found and plan.clearance < math.inf
        steps = [
            {"words": words, "steer_deg": math.degrees(steer), "distance_m": distance}
            for (_, words, steer), distance in zip(
                self._steps_of(plan), plan.moves[:, 1].tolist(), strict=True
            )
        ]
        return {
            "found": plan.found,
            "length_m": plan.length if plan.found else None,
            "reversals": plan.reversals if plan.found else None,
            "clearance_m": plan.clearance if has_gap else None,
            "reason": plan.reason,
            "steps": steps,
        }
