"""The rig seen from above, on the plan and with its dimensions, and the plot of its angles."""

import math
from collections.abc import Callable

import numpy as np
import shapely

from viewer.base.arrays import Array
from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.palette import INK, RED_INK
from viewer.export.swept_path import styles
from viewer.export.swept_path.paper import FAINT, GREY, SMALL, Box, Paper
from viewer.vehicles.model.outlines import axle_ends, outline_of, quadrilateral, to_world
from viewer.vehicles.model.rig import Pose, Rig
from viewer.vehicles.swept_path.conflicts import Encounter
from viewer.vehicles.swept_path.studies import Study

_FIGURE = 1.8  # the size of a dimension's text, in millimetres
_MOST_CUSPS = 6  # more outlines than this, in one place, hide each other


def draw_rig(
    paper: Paper, rig: Rig, pose: Pose, steer: float, place: Callable[[Array], Array]
) -> None:
    """Bodies, drawbars, axles and tyres. `place` takes metres onto the paper."""
    outline = outline_of(rig)
    parts = shapely.polygons(place(outline.at(pose)))
    paper.areas(parts, (*palette.PAPER[:3], 0.45), INK, 0.25)
    front = to_world((rig.wheelbase, 0), pose.axles[0], pose.headings[0])
    headings, widths = np.r_[pose.headings[0], pose.headings], np.r_[rig.width, outline.widths]
    hubs = axle_ends(np.vstack([front, pose.axles]), headings, 0.84 * widths)
    paper.lines(place(hubs), GREY, 0.15)
    headings[0] += steer
    tyres = np.multiply.outer(widths, quadrilateral(0.18, -0.18, 0.12, 0.12))[:, np.newaxis]
    corners = to_world(tyres, hubs[:, :, np.newaxis], headings[:, np.newaxis, np.newaxis])
    paper.areas(shapely.polygons(place(corners.reshape(-1, 4, 2))), GREY)
    paper.areas(shapely.buffer(shapely.points(place(_hitches(rig, pose))), 0.35), INK)


def draw_diagram(paper: Paper, box: Box, rig: Rig) -> None:
    """It faces left, with chains of dimensions under it and its length over it, in metres."""
    (left, top, right, bottom), outline, pose = box, outline_of(rig), rig.start()
    along = outline.at(pose)[..., 0]
    nose, tail, width = along.max(), along.min(), outline.widths.max()
    scale = min((right - left - 10) / outline.length, (bottom - top - 21) / width)
    start = (left + right - 5 - scale * outline.length) / 2
    middle, half = (top + bottom) / 2 - 5.5, scale * width / 2

    def place(points: Array) -> Array:
        return (points - np.array([nose, 0])) * -scale + np.array([start, middle])

    draw_rig(paper, rig, pose, 0.0, place)
    above, below, hitches = middle - half, middle + half, _hitches(rig, pose)[:, 0]
    towing = [nose, rig.wheelbase, 0.0, *(hitches[:1] if rig.trailers else [tail])]
    towed = [*hitches, *pose.axles[1:, 0], tail]
    edges, towing_edges, towed_edges = (
        start + scale * np.unique((nose - np.array(marks)).round(6))
        for marks in ([nose, tail], towing if towing[-1] <= 0 else towing[:-1], towed)
    )
    _dimension(paper, edges, above - 2.2, above, scale, -0.8)
    _dimension(paper, towing_edges, below + 2.2, below, scale, 2.3)
    if rig.trailers:
        _dimension(paper, towed_edges, below + 7.2, below, scale, 2.3)
    x, ends = edges[-1] + 2.5, np.array([middle - half, middle + half])
    paper.lines([[(edges[-1] + 0.5, y), (x + 0.8, y)] for y in ends], FAINT, 0.13)
    paper.lines(
        [[(x, y) for y in ends], *([(x - 0.5, y + 0.5), (x + 0.5, y - 0.5)] for y in ends)],
        INK,
        0.13,
    )
    paper.text(f"{width:.2f}", (x + 2.3, middle), _FIGURE, INK, "center", 90)
    limits = sorted({round(math.degrees(each.max_hitch)) for each in rig.trailers})
    facts = f"Metres. Steering lock {math.degrees(rig.max_steer):.1f}°"
    if limits:
        span = f"{limits[0]}° to {limits[-1]}°" if len(limits) > 1 else f"{limits[0]}°"
        facts += f", hitch limit {span}"
    if rig.trailers and (hitch := rig.trailers[0].hitch) < 0:
        facts += f". Kingpin {-hitch:.2f} ahead of the axle"
    paper.text(f"{facts}.", (left, bottom), _FIGURE, GREY)


def _hitches(rig: Rig, pose: Pose) -> Array:
    behind = np.reshape([(-each.hitch, 0.0) for each in rig.trailers], (-1, 2))
    return to_world(behind, pose.axles[:-1], pose.headings[:-1])


def _dimension(
    paper: Paper, edges: Array, y: float, body: float, scale: float, drop: float
) -> None:
    """A chain. A figure with no room goes on a second row, or else is left out."""
    paper.lines([[(x, body), (x, y + math.copysign(0.8, drop))] for x in edges], FAINT, 0.13)
    ticks = [[(x - 0.5, y + 0.5), (x + 0.5, y - 0.5)] for x in edges]
    paper.lines([[(edges[0], y), (edges[-1], y)], *ticks], INK, 0.13)
    taken = [-math.inf, -math.inf]  # how far right each row is filled
    for x, length in zip((edges[1:] + edges[:-1]) / 2, np.diff(edges) / scale, strict=True):
        text = f"{length:.2f}"
        half = text_width(text, _FIGURE) / 2 + 0.3
        if (row := next((row for row in (0, 1) if taken[row] < x - half), None)) is not None:
            paper.text(text, (x, y + drop + 2.1 * row), _FIGURE, INK, "center")
            taken[row] = x + half


def numbered(study: Study) -> list[tuple[int, Encounter]]:
    """The conflicts that a sheet lists and marks, with their numbers: all, or else the worst."""
    worst = np.argsort(
        [each.clearance - each.depth for each, *_ in study.encounters], kind="stable"
    )
    return [
        (index + 1, study.encounters[index])
        for index in sorted(worst[: styles.MOST_BADGES].tolist())
    ]


def stages_of(study: Study, spacing: float) -> list[int]:
    """Samples: the ends, the changes of gear, the first hit, and others `spacing` metres apart."""
    sweep, outline = study.sweep, outline_of(study.sweep.rig)
    ends = [leg.stop - 1 for leg in sweep.legs]
    chosen = {ends[-1], *(ends if len(ends) <= _MOST_CUSPS else ())}
    if np.ptp(sweep.stations) > outline.length / 2:
        chosen.add(0)
    if hit := study.first_hit:
        chosen.add(hit.sample)
    drawn = outline.polygons(sweep.poses[np.array([*chosen])]).ravel()
    for sample in sweep.samples(spacing).tolist():
        parts = outline.polygons(sweep.poses[sample])
        if not shapely.STRtree(parts).query(drawn, "dwithin", spacing / 10).size:
            chosen.add(sample)
            drawn = np.r_[drawn, parts]
    return sorted(chosen)


def draw_angles(paper: Paper, box: Box, study: Study) -> None:
    sweep, (left, top, right, bottom) = study.sweep, box
    plot, size = paper.plot((left + 7, top + 3.5, right, bottom - 3.5)), SMALL * paper.points
    stations, lock = sweep.stations, math.degrees(sweep.rig.max_steer)
    plot.plot(stations, np.degrees(sweep.steers), color=INK, lw=0.9, label="Steering", zorder=3)
    count = len(sweep.rig.trailers)
    hitches = np.unique(np.linspace(0, count - 1, min(count, len(styles.HITCHES))).astype(int))
    for hitch, colour in zip(hitches, styles.HITCHES, strict=False):
        angles = np.degrees(sweep.poses.hitch_angles[:, hitch])
        label = f"Hitch {hitch + 1}" if count > 1 else "Hitch"
        plot.plot(stations, angles, color=colour, lw=0.8, label=label)
    for side, label in ((1, "Lock"), (-1, "")):
        plot.axhline(side * lock, color=GREY, lw=0.4, ls=(0, (4, 3)), label=label)
    backward = [leg for leg in sweep.legs if sweep.route.gears[leg.start] < 0]
    for number, leg in enumerate(backward):
        ends, label = stations[leg][[0, -1]], "" if number else "Reverse"
        plot.axvspan(*ends, color=styles.REVERSE.fill, lw=0, label=label)
    span, taken, up_the_side = max(np.ptp(stations), 1e-3), -math.inf, plot.get_xaxis_transform()
    for number, (conflict, *_) in numbered(study):
        colour = RED_INK if conflict.hit else styles.NEAR
        plot.axvline(conflict.along, ymax=0.88, color=colour, lw=0.3, alpha=0.6, zorder=1)
        if conflict.along > taken:
            where = (conflict.along, 0.92, str(number))
            plot.text(*where, size=0.9 * size, color=colour, ha="center", transform=up_the_side)
            taken = conflict.along + 0.03 * span
    plot.set_xlim(stations[0], stations[0] + span)
    plot.margins(y=0.17)
    plot.locator_params(nbins=6, steps=[1, 2, 3, 5, 10])
    plot.xaxis.set_major_formatter("{x:g} m")
    plot.yaxis.set_major_formatter(lambda value, _: f"{value:zg}°".replace("-", "−"))
    plot.tick_params(labelsize=0.9 * size, labelcolor=GREY, length=0, pad=2)
    plot.grid(color=FAINT, lw=0.25)
    plot.set_axisbelow(True)
    plot.spines[:].set(color=FAINT, lw=0.4)
    spacing = {"borderpad": 0, "columnspacing": 1.0, "handlelength": 1.3, "handletextpad": 0.4}
    plot.legend(loc=(0, 1.03), ncols=8, fontsize=0.9 * size, frameon=False, **spacing)
