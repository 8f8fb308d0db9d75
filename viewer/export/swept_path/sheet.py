"""A swept path as an engineer's sheet: a plan to scale, the findings, and a title block."""

import datetime
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from viewer.base.documents import Document
from viewer.base.typeface import text_width, wrap
from viewer.draw.palette import BLUE_INK, INK, RED_INK, Colour
from viewer.export.charts import figure_file
from viewer.export.swept_path import styles
from viewer.export.swept_path.diagrams import draw_angles, draw_diagram
from viewer.export.swept_path.paper import (
    FAINT,
    GREY,
    PAGE,
    SMALL,
    TEXT,
    Box,
    Paper,
    figure,
    shortened,
)
from viewer.export.swept_path.plan_view import PlanView
from viewer.export.swept_path.styles import Style
from viewer.vehicles.formats.vehicle_files import assumptions_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.parking.directions import counted
from viewer.vehicles.swept_path import reports
from viewer.vehicles.swept_path.studies import Study

# Millimetres from the top left of the page.
_FRAME: Box = (10, 10, 287, 200)
_PLAN: Box = (10, 10, 212, 157)
_DIAGRAM: Box = (10, 157, 100, 200)
_ANGLES: Box = (100, 157, 212, 200)
_FINDINGS: Box = (212, 10, 287, 157)
_TITLE: Box = (212, 157, 287, 200)
_PADDING, _GAP = 3, 0.7  # inside a panel, and between paragraphs
_VERDICTS = {"fits": BLUE_INK, "undecided": styles.NEAR}
_DOTS = 8  # of a PNG, to a millimetre
_STYLE: dict[Any, Any] = {"text.color": INK, "agg.path.chunksize": 20_000}
_ASSUMED = (
    "Level ground, and no mirrors. Turns, paths and plans are slow enough that no tyre slips."
)


def write_sheet(path: Path, study: Study, vehicle: Document[Rig]) -> None:
    with figure_file(path, (PAGE[0] / 25.4, PAGE[1] / 25.4), 25.4 * _DOTS, _STYLE) as blank:
        paper = Paper(blank)
        plan = PlanView(paper, _PLAN, study)
        plan.draw()
        draw_diagram(paper, _headed(paper, _DIAGRAM, f"Vehicle: {study.vehicle}"), study.sweep.rig)
        draw_angles(
            paper, _headed(paper, _ANGLES, "Angles along the route, positive to the left"), study
        )
        left, top, right, bottom = _headed(paper, _FINDINGS, "Findings")
        bottom = _draw_key(paper, (left, top, right, bottom), plan.used)
        _draw_findings(paper, (left, top, right, bottom), study, assumptions_of(vehicle))
        _draw_title_block(paper, study, str(vehicle.table.get("name", "")), plan.ratio)
        paper.box(_FRAME, 0.5)


def _headed(paper: Paper, box: Box, heading: str) -> Box:
    """Frames a panel, and returns the room under its heading."""
    left, top, right, bottom = box
    paper.box(box, 0.25)
    text = shortened(heading, TEXT, right - left - 2 * _PADDING)
    paper.text(text, (left + _PADDING, top + 4.6), TEXT, GREY)
    return left + _PADDING, top + 6.5, right - _PADDING, bottom - 2


def _draw_findings(paper: Paper, box: Box, study: Study, assumed: tuple[str, ...]) -> None:
    left, y, right, bottom = box
    for text, colour in (
        (_verdict_of(study), _VERDICTS.get(study.verdict or "", RED_INK)),
        (reports.ring_verdict_of(study), BLUE_INK if study.keeps_to_the_ring else RED_INK),
        (study.sweep.problem, RED_INK),
    ):
        if text:
            y = paper.paragraph(text, (left, y, right, y + 21), 2.5, colour) + 1.8
    if study.doubts:
        y = _draw_list(
            paper, (left, y - 1, right, y + 34), study.doubts, "doubts", 2.0, styles.NEAR
        )
        y += 1.8
    rows = reports.rows_of(study) + [("Margin", f"{study.margin:.2f} m")] * bool(study.margin)
    for name, value in rows:
        paper.lines([[(left, y), (right, y)]], FAINT, 0.13)
        paper.text(name, (left, y + 3.1), TEXT, GREY)
        paper.text(value, (right, y + 3.1), TEXT, INK, "right")
        y += 4.5
    paper.lines([[(left, y), (right, y)]], FAINT, 0.13)
    notes = [
        *filter(None, [reports.warning_for(study.sweep.rig)]),
        *study.notes,
        *assumed,
        _ASSUMED,
    ]
    foot = bottom - min(_height_of(notes, 1.8, right - left), (bottom - y) / 2)
    if study.encounters:
        y = _draw_conflicts(paper, (left, y + 1.5, right, foot), study)
    if study.steps and foot > y + 8:
        y = _draw_list(paper, (left, y + 1, right, foot - 1), study.steps, "steps", 1.8, INK)
    elif study.steps:
        notes.insert(0, "The steps do not fit on this sheet. The command prints them.")
    _draw_list(paper, (left, y + 1, right, bottom), notes, "notes", 1.8, GREY)


def _height_of(items: Sequence[str], size: float, width: float) -> float:
    return sum(_GAP + 1.35 * size * len(wrap(one_line(each), size, width)) for each in items) + 1.1


def _draw_list(
    paper: Paper, box: Box, items: Sequence[str], kind: str, size: float, colour: Colour
) -> float:
    """As many paragraphs as fit whole, and a count of the rest. Returns the bottom of the last."""
    left, y, right, bottom = box
    for index, item in enumerate(items):
        rest = (
            f"{len(items) - index:,} more {kind} do not fit on this sheet. The command prints them."
        )
        needed = [item] if index == len(items) - 1 else [item, rest]
        if y + _height_of(needed, size, right - left) > bottom + 1.1:
            return paper.paragraph(rest, (left, y + _GAP, right, y + 9), size, RED_INK)
        y = paper.paragraph(item, (left, y + _GAP, right, bottom + 1), size, colour)
    return y


def _verdict_of(study: Study) -> str | None:
    """Conflicts are listed under it, and marked on the plan, so it need only count them."""
    if not study.encounters:
        return reports.verdict_of(study)
    hits = sum(each.conflict.hit for each in study.encounters)
    counts = ((hits, "hit"), (len(study.encounters) - hits, "place"))
    found = [counted(count, noun) for count, noun in counts if count]
    margin = " inside the margin" if hits < len(study.encounters) else ""
    return f"Does not fit: {', and '.join(found)}{margin}."


def _draw_conflicts(paper: Paper, box: Box, study: Study) -> float:
    """As many of the worst as there is room for. Returns the bottom of the last."""
    (left, y, right, bottom), found = box, study.encounters
    room = max(int((bottom - y) / 6), 1)
    worst = np.argsort([c.clearance - c.depth for c, *_ in found], kind="stable")
    listed = sorted(worst[: room if len(found) <= room else room - 1].tolist())
    for number, conflict in ((index + 1, found[index].conflict) for index in listed):
        paper.badge(number, (left + 1.7, y + 2.7), RED_INK if conflict.hit else styles.NEAR)
        account = reports.account_of(conflict, study.sweep.rig)
        for text, drop, size, colour in (
            (conflict.obstacle, 2.3, 2.2, INK),
            (account[0].upper() + account[1:], 4.8, 1.85, GREY),
        ):
            paper.text(shortened(text, size, right - left - 5), (left + 5, y + drop), size, colour)
        y += 6
    if rest := len(found) - len(listed):
        remark = f"And {rest:,} more, none of them worse."
        paper.text(remark, (left + 5, y + 2.5), 2.2, RED_INK)
        y += 4
    return y


def _draw_key(paper: Paper, box: Box, used: list[Style]) -> float:
    """In two columns at the foot of `box`. Returns its top."""
    left, _, right, bottom = box
    rows = (len(used) + 1) // 2
    top = bottom - 3.6 * rows
    paper.lines([[(left, top - 1), (right, top - 1)]], FAINT, 0.13)
    for index, style in enumerate(used):
        x, y = left + index // rows * (right - left) / 2, top + 3.6 * (index % rows) + 2
        swatch = shapely.box(x, y - 1, x + 6, y + 1)
        if style.fill:
            paper.areas(swatch, style.fill)
        run = shapely.get_coordinates(swatch) if style.fill else [(x, y), (x + 6, y)]
        paper.lines([run], style.colour, min(style.width, 0.3), style.dashes)
        paper.text(style.meaning, (x + 7.5, y + 0.7), SMALL, GREY)
    return top - 2


def _short(system: str | None) -> str:
    return (system or "Local").removeprefix("urn:ogc:def:crs:").replace("::", ":")


def _draw_title_block(paper: Paper, study: Study, full_name: str, ratio: float) -> None:
    left, top, right, _ = _TITLE
    paper.box(_TITLE, 0.25)
    x, width = left + _PADDING, right - left - 2 * _PADDING
    paper.text("Swept path analysis", (x, top + 4.6), TEXT, GREY)
    name = full_name or study.vehicle
    size = 4.4 if text_width(name, 4.4) < width else 3.2
    paper.text(shortened(name, size, width), (x, top + 10.6), size)
    paper.text(reports.subject_of(study), (x, top + 15), 2.8)
    source, own = study.site and study.site.source, study.coordinates
    grid = "Local, in metres" if own.projection else f"{_short(own.system)}, in {own.unit_name}"
    cells = (
        (("Site", source.name if source else "None"), ("Grid", grid)),
        (
            ("Drawing", f"Scale 1:{figure(ratio)} on A4"),
            ("Date", datetime.date.today().isoformat()),
        ),
        (("Made with", f"Kinetoscope {version('kinetoscope')}"), ("Checked by", "")),
    )
    for row, pair in enumerate(cells):
        for column, (name, value) in enumerate(pair):
            x, y = left + column * (right - left) / 2, top + 17.5 + 8.5 * row
            paper.box((x, y, x + (right - left) / 2, y + 8.5), 0.13)
            paper.text(name, (x + _PADDING, y + 2.9), 1.7, GREY)
            paper.text(shortened(value, TEXT, width / 2 - 1), (x + _PADDING, y + 6.6), TEXT)
