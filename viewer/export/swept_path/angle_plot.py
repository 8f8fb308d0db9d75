"""The steering and hitch angles along a route, with its reversing and its conflicts marked."""

import math

import numpy as np

from viewer.draw.palette import INK, RED_INK
from viewer.export.swept_path import inks
from viewer.export.swept_path.paper import FAINT, GREY, POINTS, SMALL, Box, Paper
from viewer.export.swept_path.plan_view import MOST_BADGES
from viewer.vehicles.swept_path.studies import Study


def draw_angles(paper: Paper, box: Box, study: Study) -> None:
    sweep, (left, top, right, bottom) = study.sweep, box
    plot, size = paper.plot((left + 7, top + 3.5, right, bottom - 3.5)), SMALL * POINTS
    stations, lock = sweep.stations, math.degrees(sweep.rig.max_steer)
    plot.plot(stations, np.degrees(sweep.steers), color=INK, lw=0.9, label="Steering", zorder=3)
    count = len(sweep.rig.trailers)
    hitches = np.unique(np.linspace(0, count - 1, min(count, len(inks.HITCHES))).astype(int))
    for hitch, colour in zip(hitches, inks.HITCHES, strict=False):
        angles = np.degrees(sweep.poses.hitch_angles[:, hitch])
        label = f"Hitch {hitch + 1}" if count > 1 else "Hitch"
        plot.plot(stations, angles, color=colour, lw=0.8, label=label)
    for side, label in ((1, "Lock"), (-1, "")):
        plot.axhline(side * lock, color=GREY, lw=0.4, ls=(0, (4, 3)), label=label)
    backward = [leg for leg in sweep.legs if sweep.route.gears[leg.start] < 0]
    for number, leg in enumerate(backward):
        ends, label = stations[leg][[0, -1]], "" if number else "Reverse"
        plot.axvspan(*ends, color=inks.REVERSE.fill, lw=0, label=label)
    span, taken, up_the_side = max(np.ptp(stations), 1e-3), -math.inf, plot.get_xaxis_transform()
    for number, (conflict, *_) in enumerate(study.encounters[:MOST_BADGES], 1):
        colour = RED_INK if conflict.hit else inks.NEAR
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
