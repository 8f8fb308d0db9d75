"""A swept path as an engineer's sheet: a plan to scale, the findings, and a title block."""

import datetime
import itertools
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from viewer.base.documents import Document
from viewer.base.typeface import text_width, wrap
from viewer.draw.palette import BLUE_INK, INK, RED_INK, Colour
from viewer.export.charts import figure_pages
from viewer.export.swept_path import styles
from viewer.export.swept_path.diagrams import draw_angles, draw_diagram, numbered
from viewer.export.swept_path.paper import (
    FAINT,
    GREY,
    SMALL,
    TEXT,
    Box,
    Paper,
    figure,
    shortened,
)
from viewer.export.swept_path.plan_view import PlanView
from viewer.export.swept_path.sizes import PAPERS
from viewer.export.swept_path.styles import Style
from viewer.vehicles.formats.vehicle_files import assumptions_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.parking.directions import counted
from viewer.vehicles.swept_path import reports
from viewer.vehicles.swept_path.conflicts import Conflict
from viewer.vehicles.swept_path.studies import Study

_BORDER, _SIDE, _FOOT = 10, 75, 43  # millimetres: round the frame, and the panels beside and below
_COLUMN = 80  # the least width of a column, on a further page
_PADDING, _GAP = 3, 0.7  # inside a panel, and between paragraphs
_VERDICTS = {"fits": BLUE_INK, "undecided": styles.NEAR}
_DOTS, _MOST_DOTS = 8, 5000  # of a PNG: to a millimetre, and across
_TALL = 130  # millimetres, which every column of a further page has
_STYLE: dict[Any, Any] = {"text.color": INK, "agg.path.chunksize": 20_000, "pdf.compression": 3}
_ASSUMED = (
    "Level ground, and no mirrors. Turns, paths and plans are slow enough that no tyre slips."
)


class _Item(NamedTuple):
    """A paragraph of the findings, or a conflict with its number and a second line."""

    text: str
    size: float
    colour: Colour
    gap: float = _GAP  # above it
    conflict: tuple[int, Conflict] | None = None

    def height(self, width: float) -> float:
        if self.conflict:
            return 6.0
        return self.gap + 1.35 * self.size * len(wrap(one_line(self.text), self.size, width))


def write_sheet(path: Path, study: Study, vehicle: Document[Rig], size: str = "A4") -> list[Path]:
    """What the first page has no room for goes on further ones. Returns the files."""
    width, height, _ = PAPERS[size]
    dots = 25.4 * min(_DOTS, _MOST_DOTS / width)
    name = str(vehicle.table.get("name", ""))
    with figure_pages(path, (width / 25.4, height / 25.4), dots, _STYLE) as pages:
        papers = [paper := Paper(pages.add(), size)]
        left, top, right, bottom = frame = _frame_of(paper)
        side, foot, middle = right - _SIDE, bottom - _FOOT, left + 0.445 * (right - _SIDE - left)
        plan = PlanView(paper, (left, top, side, foot), study)
        plan.draw()
        box = _headed(paper, (left, foot, middle, bottom), f"Vehicle: {study.vehicle}")
        draw_diagram(paper, box, study.sweep.rig)
        heading = "Angles along the way in" if study.way_out else "Angles along the route"
        box = _headed(paper, (middle, foot, side, bottom), f"{heading}, positive to the left")
        draw_angles(paper, box, study)
        box = _headed(paper, (side, top, right, foot), "Findings")
        box = (*box[:3], _draw_key(paper, box, plan.used))
        rest = _draw_findings(paper, box, study, assumptions_of(vehicle))
        while rest:
            papers.append(Paper(pages.add(), size))
            rest = _draw_further_page(papers[-1], study, rest)
        for number, each in enumerate(papers, 1):
            scale = f"Scale 1:{figure(plan.ratio)} on {size}" if number == 1 else "Findings"
            _draw_title_block(each, study, name, scale, f"Page {number} of {len(papers)}")
            each.box(frame, 0.5)
    return pages.files


def _frame_of(paper: Paper) -> Box:
    return _BORDER, _BORDER, paper.size[0] - _BORDER, paper.size[1] - _BORDER


def _draw_further_page(paper: Paper, study: Study, items: list[_Item]) -> list[_Item]:
    frame = _frame_of(paper)
    left, top, right, bottom = _headed(paper, frame, "Findings, continued")
    edges = np.linspace(left, right + 6, int((right - left) // _COLUMN) + 1).tolist()
    for start, end in itertools.pairwise(edges):
        foot = bottom - _FOOT if end - 6 > frame[2] - _SIDE else bottom
        items = _draw_items(paper, (start, top, end - 6, foot), study, items)[1]
    return items


def _headed(paper: Paper, box: Box, heading: str) -> Box:
    """Frames a panel, and returns the room under its heading."""
    left, top, right, bottom = box
    paper.box(box, 0.25)
    text = shortened(heading, TEXT, right - left - 2 * _PADDING)
    paper.text(text, (left + _PADDING, top + 4.6), TEXT, GREY)
    return left + _PADDING, top + 6.5, right - _PADDING, bottom - 2


def _draw_findings(paper: Paper, box: Box, study: Study, assumed: tuple[str, ...]) -> list[_Item]:
    """Returns what it has no room for."""
    left, y, right, bottom = box
    for text, colour in (
        (_verdict_of(study), _VERDICTS.get(study.verdict or "", RED_INK)),
        (reports.ring_verdict_of(study), BLUE_INK if study.keeps_to_the_ring else RED_INK),
        (study.sweep.problem, RED_INK),
    ):
        if text:
            y = paper.paragraph(text, (left, y, right, y + 21), 2.5, colour) + 1.8
    doubts = [_Item(each, 2.0, styles.NEAR) for each in study.doubts]
    y, doubts = _draw_items(paper, (left, y - 1, right, y + 34), study, doubts)
    y += 1.8 if study.doubts else 1
    rows = reports.rows_of(study) + ([("Margin", f"{study.margin:.2f} m")] if study.margin else [])
    if study.gap and study.way_out and study.way_out.gap:
        rows.append(("Clearance on the way in", f"{study.gap.width:.2f} m"))
        rows.append(("Clearance on the way out", f"{study.way_out.gap.width:.2f} m"))
    for name, value in rows:
        paper.lines([[(left, y), (right, y)]], FAINT, 0.13)
        paper.text(name, (left, y + 3.1), TEXT, GREY)
        paper.text(value, (right, y + 3.1), TEXT, INK, "right")
        y += 4.5
    paper.lines([[(left, y), (right, y)]], FAINT, 0.13)
    items = doubts + _conflicts_of(study)
    items += [_Item(each, 1.8, INK, _GAP if each[0].isdigit() else 2) for each in study.steps]
    texts = filter(None, [reports.warning_for(study.sweep.rig), *study.notes, *assumed, _ASSUMED])
    notes = [_Item(each, 1.8, GREY) for each in texts]
    width, y = right - left, y + 1
    if sum(each.height(width) for each in items + notes) + 1 <= bottom - y:
        y, _ = _draw_items(paper, (left, y, right, bottom), study, items)
        return _draw_items(paper, (left, y + 1, right, bottom + 1), study, notes)[1]
    # The notes keep their place on the first page, with the plan that they qualify.
    foot = bottom - min(sum(each.height(width) for each in notes) + 5, (bottom - y) / 2)
    y, items = _draw_items(paper, (left, y, right, foot), study, items)
    y = paper.paragraph("Continued on page 2.", (left, y + 1, right, y + 9), 1.8, BLUE_INK)
    return items + _draw_items(paper, (left, y + 1, right, bottom + 1), study, notes)[1]


def _conflicts_of(study: Study) -> list[_Item]:
    """Hits come first, so that near misses cannot push one off the first page."""
    items = [
        _Item(each.obstacle, 2.2, RED_INK if each.hit else styles.NEAR, conflict=(number, each))
        for number, (each, *_) in sorted(numbered(study), key=lambda pair: not pair[1].conflict.hit)
    ]
    if rest := len(study.encounters) - len(items):
        items.append(
            _Item(f"And {rest:,} more, none of them worse, which --json lists.", 2.2, RED_INK)
        )
    return items


def _draw_items(
    paper: Paper, box: Box, study: Study, items: list[_Item]
) -> tuple[float, list[_Item]]:
    """As many as fit whole. Returns the bottom of the last, and the rest."""
    left, y, right, bottom = box
    for index, item in enumerate(items):
        # One that is taller than any column is cut short, or it would never be drawn.
        if y + item.height(right - left) > bottom and (index or bottom - y < _TALL):
            return y, items[index:]
        if not item.conflict:
            y = paper.paragraph(
                item.text, (left, y + item.gap, right, bottom + 0.1), item.size, item.colour
            )
            continue
        number, conflict = item.conflict
        paper.badge(number, (left + 1.7, y + 3.2), item.colour)
        account = reports.account_of(conflict, study.sweep.rig)
        for text, drop, size, colour in (
            (item.text, 2.8, item.size, INK),
            (account[0].upper() + account[1:], 5.3, 1.85, GREY),
        ):
            paper.text(shortened(text, size, right - left - 5), (left + 5, y + drop), size, colour)
        y += 6
    return y, []


def _verdict_of(study: Study) -> str | None:
    """Conflicts are listed under it, and marked on the plan, so it need only count them."""
    if not study.encounters:
        return reports.verdict_of(study)
    hits = sum(each.conflict.hit for each in study.encounters)
    counts = ((hits, "hit"), (len(study.encounters) - hits, "place"))
    found = [counted(count, noun) for count, noun in counts if count]
    margin = " inside the margin" if hits < len(study.encounters) else ""
    return f"Does not fit: {', and '.join(found)}{margin}."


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


def _draw_title_block(paper: Paper, study: Study, full_name: str, scale: str, page: str) -> None:
    _, _, right, bottom = _frame_of(paper)
    left, top = right - _SIDE, bottom - _FOOT
    paper.box((left, top, right, bottom), 0.25)
    paper.text(page, (right - _PADDING, top + 4.6), SMALL, GREY, "right")
    x, width = left + _PADDING, right - left - 2 * _PADDING
    paper.text("Swept path analysis", (x, top + 4.6), TEXT, GREY)
    name = full_name or study.vehicle
    size = 4.4 if text_width(name, 4.4) < width else 3.2
    paper.text(shortened(name, size, width), (x, top + 10.6), size)
    paper.text(reports.subject_of(study), (x, top + 15), 2.8)
    source, own = None if study.site is None else study.site.source, study.coordinates
    grid = "Local, in metres" if own.projection else f"{_short(own.system)}, in {own.unit_name}"
    cells = (
        (("Site", source.name if source else "None"), ("Grid", grid)),
        (("Drawing", scale), ("Date", datetime.date.today().isoformat())),
        (("Made with", f"Kinetoscope {version('kinetoscope')}"), ("Checked by", "")),
    )
    for row, pair in enumerate(cells):
        for column, (name, value) in enumerate(pair):
            x, y = left + column * (right - left) / 2, top + 17.5 + 8.5 * row
            paper.box((x, y, x + (right - left) / 2, y + 8.5), 0.13)
            paper.text(name, (x + _PADDING, y + 2.9), 1.7, GREY)
            paper.text(shortened(value, TEXT, width / 2 - 1), (x + _PADDING, y + 6.6), TEXT)
