"""A rig seen from above: on the plan, and straight with its dimensions."""

import math
from collections.abc import Callable

import numpy as np
import shapely

from viewer.base.arrays import Array
from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.palette import INK
from viewer.export.swept_path.paper import FAINT, GREY, Box, Paper
from viewer.vehicles.model.outlines import axle_ends, outline_of, quadrilateral, to_world
from viewer.vehicles.model.rig import Pose, Rig

_FIGURE = 1.8  # the size of a dimension's text, in millimetres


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
        facts += f", hitch limit {limits[0]}°" + f" to {limits[-1]}°" * (len(limits) > 1)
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
        half = text_width(text := f"{length:.2f}", _FIGURE) / 2 + 0.3
        if (row := next((row for row in (0, 1) if taken[row] < x - half), None)) is not None:
            paper.text(text, (x, y + drop + 2.1 * row), _FIGURE, INK, "center")
            taken[row] = x + half
