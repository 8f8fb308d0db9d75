"""A rig's visit to a level: the way in, the way out, and what there is to say of them."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from viewer.base.documents import Document
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import Source, one_line
from viewer.vehicles.model.verdicts import Doubt, Verdict
from viewer.vehicles.parking.directions import counted, in_short, steps_of
from viewer.vehicles.parking.levels import Level
from viewer.vehicles.planning.manoeuvres import OUT_OF_EFFORT
from viewer.vehicles.planning.planner import Plan
from viewer.vehicles.swept_path.reports import doubt_lines
from viewer.vehicles.swept_path.studies import Study


@dataclass(frozen=True, eq=False)
class Visit:
    level: Document[Level]
    vehicle: Document[Rig]
    way_in: Plan
    way_out: Plan | None  # for a level with an exit

    @property
    def verdict(self) -> Verdict | None:
        """Of both ways together."""
        return self.study.verdict if self.way_in.found else None

    @property
    def doubts(self) -> list[str]:
        return self.study.doubts if self.way_in.found else self.way_in.doubts

    @cached_property
    def study(self) -> Study:
        """The way in with its bay and its steps, and all that the way out does to the verdict."""
        plan, out = self.way_in, self.way_out
        level = self.level.value
        bay = [level.bay.corners[[0, 1, 2, 3, 0]]] if level.has_bay else []
        source = plan.site.source or Source(self.level.name)
        site = replace(plan.site, lines=(*plan.site.lines, *bay), source=source)
        steps = _numbered(plan)
        failure, doubts = "", []
        if out and out.found:
            steps = [
                f"{_summary_of(plan, 'in')}.",
                *steps,
                f"{_summary_of(out, 'out')}.",
                *_numbered(out),
            ]
            doubts = [f"On the way out: {each}" for each in out.doubts if each not in plan.doubts]
        elif out and out.reason.startswith(OUT_OF_EFFORT):
            doubts = [_summary_of(out, "out")]
        elif out:
            failure = _summary_of(out, "out")
        study = Study(self.vehicle.name, plan.study.sweep, site, steps=(*steps,), failure=failure)
        way_out = out.study if out and out.found else None
        return replace(study, more_doubts=(*map(Doubt, doubts),), way_out=way_out)

    def lines(self) -> Iterator[str]:
        yield one_line(f"{self.vehicle.name} on {self.level.value.name or self.level.name}")
        yield from _lines_of(self.way_in, "in")
        if self.way_out:
            yield from _lines_of(self.way_out, "out")
        if self.verdict:
            yield f"{self.verdict.capitalize()}."
        yield from doubt_lines(self.doubts)
        yield from self._notes

    def figures(self) -> dict[str, object]:
        whole = _verdict_figures(self.verdict, self.doubts, self._notes)
        return (
            _figures_of(self.way_in) | whole | {"exit": self.way_out and _figures_of(self.way_out)}
        )

    @property
    def _notes(self) -> list[str]:
        return list(dict.fromkeys(self.way_in.notes + (self.way_out.notes if self.way_out else [])))


def _numbered(plan: Plan) -> list[str]:
    steps = [f"{number}. {step.sentence}" for number, step in enumerate(steps_of(plan), 1)]
    return [*filter(None, [in_short(plan)]), *steps]


def _summary_of(plan: Plan, way: str) -> str:
    if not plan.found:
        return f"No way {way} was found. {plan.reason}"
    room = f", {plan.clearance:.2f} m clear" if plan.clearance < math.inf else ""
    changes = counted(plan.reversals, "change")
    return f"The way {way}: {plan.length:.1f} m, {changes} of direction{room}"


def _lines_of(plan: Plan, way: str) -> Iterator[str]:
    yield _summary_of(plan, way)
    yield from textwrap.wrap(in_short(plan), 96)
    rows = [(step.words, step.wheel, step.hitch, step.heading) for step in steps_of(plan)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows, 1):
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield f"{number:>4}. {'   '.join(cells)}".rstrip()


def _verdict_figures(verdict: str | None, doubts: list[str], notes: list[str]) -> dict[str, object]:
    return {
        "verdict": verdict,
        "fits": verdict and verdict == "fits",
        "doubts": doubts,
        "notes": notes,
    }


def _figures_of(plan: Plan) -> dict[str, object]:
    steps = [
        {
            "words": step.words,
            "directions": step.sentence,
            "steer_deg": math.degrees(step.steer),
            "distance_m": step.distance,
            "hitch_deg": np.degrees(step.end.hitch_angles).tolist(),
            "heading_deg": math.degrees(math.remainder(step.end.headings[0], math.tau)),
        }
        for step in steps_of(plan)
    ]
    return {
        "found": plan.found,
        **_verdict_figures(plan.verdict, plan.doubts, plan.notes),
        "length_m": plan.length if plan.found else None,
        "reversals": plan.reversals if plan.found else None,
        "clearance_m": plan.clearance if plan.found and plan.clearance < math.inf else None,
        "reason": plan.reason,
        "best_clearance_m": plan.tighter and plan.tighter.clearance,
        "limited_by": (plan.tighter or plan).limited_by,
        "in_short": in_short(plan),
        "steps": steps,
    }
