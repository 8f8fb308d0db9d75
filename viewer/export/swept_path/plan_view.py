"""The plan on a sheet: the site, the swept ground over it, and what was found there."""

import cmath
import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.palette import BLUE_INK, INK, RED_INK
from viewer.export.swept_path import styles
from viewer.export.swept_path.diagrams import draw_rig, numbered, stages_of
from viewer.export.swept_path.labels import Labels
from viewer.export.swept_path.paper import (
    GREY,
    SMALL,
    TEXT,
    Box,
    Paper,
    Runs,
    figure,
    parts_of,
    round_up,
    runs_of,
    tint,
)
from viewer.export.swept_path.styles import Style
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.sites import Site, Underlay, pieces_of
from viewer.vehicles.swept_path.envelopes import envelope
from viewer.vehicles.swept_path.routes import Route
from viewer.vehicles.swept_path.studies import Study

_RATIOS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5)  # of scales, times a power of ten
_BORDER, _LABEL_ROOM = 8.0, 22.0  # millimetres
_FINEST = 0.01  # millimetres: detail that no printer would show
_CAPITAL, _SMALLEST_TEXT = 0.73, 0.6  # the share of its size that is a capital, and millimetres
_ENTITY = re.compile(r"(^| )[a-z\d]+ #[\dA-F]+( in .*)?$")  # what follows its layer in a DXF's name
_MOST_NAMES, _MOST_TRACKED = 24, 8
_MOST_NEAR = 5000  # obstacles, among which the nearest are named


class PlanView:
    """North is up, and the scale is a round one."""

    def __init__(self, paper: Paper, box: Box, study: Study) -> None:
        self._paper, self._box, self._study = paper, box, study
        route = study.sweep.route
        extent = [shapely.get_coordinates(study.envelope), route.points]
        extent += [shapely.get_coordinates(study.way_out.envelope)] if study.way_out else []
        extent += [each.leader[1:] for each in study.dimensions]
        extent += [each.ends for each in study.encounters]
        size = np.ptp(np.concatenate(extent), axis=0).max()
        extent.append(route.beyond[np.hypot(*(route.beyond - route.points[-1]).T) < size])
        if study.gap and study.gap.width < size / 2:
            extent.append(study.gap.ends)
        points, corners = np.concatenate(extent), np.reshape(box, (2, 2))
        aside = _LABEL_ROOM * bool(study.dimensions)  # most of their labels are on the right
        room = np.ptp(corners, axis=0) - 2 * _BORDER - (aside, 0)
        self.ratio = round_up(1000 * (np.ptp(points, axis=0) / room).max() / paper.zoom, _RATIOS)
        self._scale = 1000 / self.ratio / paper.zoom  # millimetres to a metre
        self._centre = (points.min(axis=0) + points.max(axis=0)) / 2 + (aside / 2 / self._scale, 0)
        self._middle, half = corners.mean(axis=0), np.ptp(corners, axis=0) / 2 / self._scale
        self._low, self._high = self._centre - half, self._centre + half
        self._labels = Labels(paper, box)
        self.used: list[Style] = []  # for the key

    def draw(self) -> None:
        study = self._study
        self._draw_grid()
        shown = self._draw_site(study.site) if study.site is not None else []
        if study.way_out:
            self._draw_way_out(study.way_out)
        self._draw_swept_ground()
        self._draw_tracks()
        spacing = max(1.6 * outline_of(study.sweep.rig).length, 50 / self._scale)
        for sample in stages_of(study, spacing):
            pose, steer = study.sweep.poses[sample], study.sweep.steers[sample]
            draw_rig(self._paper, study.sweep.rig, pose, steer, self._place)
        forward = styles.ROUTE._replace(meaning=f"Route of the {study.sweep.route.axle} axle")
        self._draw_route(study.sweep.route, forward, styles.ROUTE_BACK, "route")
        self._draw_overlaps()
        self._draw_scale()
        self._draw_findings()
        self._name(shown)

    def _place(self, points: ArrayLike) -> Array:
        return (points - self._centre) * (self._scale, -self._scale) + self._middle

    def _on_paper(self, shapes: Any) -> Array:
        placed = shapely.transform(np.array(shapes, dtype=object, ndmin=1), self._place)
        return shapely.simplify(
            shapely.clip_by_rect(placed, *self._box), _FINEST, preserve_topology=False
        )

    def _runs(self, lines: Any) -> Runs:
        return runs_of(parts_of(self._on_paper(lines), 1))

    def _draw(self, shapes: Any, style: Style, name: str) -> None:
        """Polygons, lines and points alike."""
        paper, placed = self._paper, self._on_paper(shapes)
        if not shapely.is_empty(placed).all():
            self.used += [style] if style not in self.used else []
        pieces, _ = pieces_of(placed)
        dots, lines, areas = (pieces[shapely.get_dimensions(pieces) == each] for each in range(3))
        paper.areas(areas, style.fill, None if style.dashes else style.colour, style.width, name)
        lines = np.r_[lines, shapely.get_rings(areas)] if style.dashes else lines
        paper.lines(runs_of(lines), style.colour, style.width, style.dashes, f"{name}-lines")
        paper.areas(shapely.buffer(dots, 0.4, quad_segs=3), style.colour)

    def _draw_grid(self) -> None:
        """In the input's own coordinates, unless those are a map's."""
        own, (left, top, right, bottom) = self._study.coordinates, self._box
        unit, origin = (1.0, (0, 0)) if own.projection else (own.metres, own.origin)
        step = round_up(24 / self._scale / unit)
        low, high = (self._low + origin) / unit, (self._high + origin) / unit
        for axis in (0, 1):
            for value in step * np.arange(math.ceil(low[axis] / step), high[axis] / step):
                x, y = self._place(value * unit - np.array(origin))
                ends = [(left, y), (right, y)] if axis else [(x, top), (x, bottom)]
                self._paper.lines([ends], tint(INK, 0.08), 0.13)
                if axis and top + 8 < y < bottom - 8:
                    self._paper.text(figure(value), (left - 1, y), 1.7, GREY, "center", 90)
                elif not axis and left + 8 < x < right - 8:
                    self._paper.text(figure(value), (x, top - 1), 1.7, GREY, "center")

    def _draw_site(self, site: Site) -> Site:
        """Returns the part of it that is in view."""
        self._draw_underlay(site.underlay)
        paint = self._runs([shapely.LineString(each) for each in site.lines])
        self._paper.lines(paint, tint(INK, 0.28), 0.2)
        view = shapely.box(*self._low, *self._high)
        shapely.prepare(view)
        shown = site.only(shapely.intersects(view, site.shapes))
        self._draw(shown.shapes[shown.kerbs], styles.KERB, "kerbs")
        self._draw(shown.shapes[~shown.kerbs], styles.WALL, "obstacles")
        return shown

    def _draw_underlay(self, underlay: Underlay) -> None:
        """Text that would be too small to read is left out."""
        self._draw(underlay.shapes, styles.UNDERLAY, "underlay")
        frame = shapely.box(*self._box)
        for text, place, up, align in underlay.labels:
            at, size = self._place((place.real, place.imag)), abs(up) * self._scale / _CAPITAL
            if _SMALLEST_TEXT < size < 100 and frame.distance(shapely.Point(at)) < size * len(text):
                turn = math.degrees(cmath.phase(up / 1j))
                self._paper.text(text, at, size, tint(INK, 0.38), align, turn, self._box)

    def _draw_swept_ground(self) -> None:
        """It is translucent and lies over the site, so neither hides the other."""
        study, sweep = self._study, self._study.sweep
        backward = [leg for leg in sweep.legs if sweep.route.gears[leg.start] < 0]
        if not backward:
            self._draw(study.envelope, styles.FORWARD, "envelope")
        else:
            forward = [leg for leg in sweep.legs if leg not in backward]
            for legs, style, name in (
                (forward, styles.FORWARD, "forward"),
                (backward, styles.REVERSE, "reverse"),
            ):
                grounds = [envelope(sweep.part(leg), precision=0.02 / self._scale) for leg in legs]
                self._draw(shapely.union_all(grounds), style, name)
        if study.margin:
            self._draw(shapely.buffer(study.envelope, study.margin), styles.MARGIN, "margin")
        self._labels.avoid(shapely.union_all(self._on_paper(study.envelope)))

    def _draw_tracks(self) -> None:
        samples = self._study.sweep.samples(0.4 / self._scale)
        if len(samples) > 1:
            points = np.moveaxis(self._study.sweep.wheel_tracks(samples), 0, 2)
            tracks = np.asarray(shapely.linestrings(points))
            axles = np.unique(np.linspace(1, len(tracks) - 1, _MOST_TRACKED).astype(int))
            self._draw(tracks[0], styles.FRONT_WHEELS, "front-wheels")
            self._draw(tracks[axles].ravel(), styles.WHEELS, "wheels")

    def _draw_way_out(self, way_out: Study) -> None:
        sweep = way_out.sweep
        self._draw(way_out.envelope, styles.WAY_OUT, "way-out")
        self._draw_route(sweep.route, styles.ROUTE_OUT, styles.ROUTE_OUT, "route-out")
        draw_rig(self._paper, sweep.rig, sweep.poses[-1], sweep.steers[-1], self._place)
        self._labels.avoid(shapely.union_all(self._on_paper(way_out.envelope)))

    def _draw_route(self, route: Route, forward: Style, backward: Style, kind: str) -> None:
        if len(route.drawn) > 1:
            self._draw(shapely.LineString(route.drawn), styles.DRAWN, "path")
        for gear, style, name in ((1, forward, kind), (-1, backward, f"{kind}-reverse")):
            legs = [leg for leg in route.legs() if route.gears[leg.start] == gear]
            legs = [leg for leg in legs if leg.stop - leg.start > 1]
            self._draw([shapely.LineString(route.points[leg]) for leg in legs], style, name)
            for leg in legs:
                length = self._scale * np.ptp(route.stations[leg])
                count = math.ceil(length / 45) * (length > 5)
                shares = (np.arange(count) + 0.5) / max(count, 1)
                samples = (leg.start + shares * (leg.stop - leg.start)).astype(int)
                ways = np.exp(-1j * route.directions[samples, np.newaxis])
                heads = (self._place(route.points[samples]) @ (1, 1j))[:, np.newaxis]
                heads = heads + ways * np.array([1.1, -1.1 + 0.65j, -0.6, -1.1 - 0.65j])
                self._paper.areas(
                    shapely.polygons(np.stack([heads.real, heads.imag], -1)), style.colour
                )
        if len(route.waypoints):
            rings = shapely.buffer(shapely.points(self._place(route.waypoints)), 0.7)
            self._paper.areas(rings, palette.PAPER, INK, 0.22, "waypoints")
        if len(route.beyond) > 1:
            style = Style("Path not followed", RED_INK, 0.2, (0.5, 0.7))
            self._draw(shapely.LineString(route.beyond), style, "not-followed")

    def _draw_overlaps(self) -> None:
        hits = [each.overlap for each in self._study.encounters if each.conflict.hit]
        self._draw(hits, styles.HIT, "hits")
        area = None if self._study.site is None else self._study.site.area
        ways = filter(None, [self._study, self._study.way_out])
        outside = [each.outside for each in ways if each.outside]
        # The rectangle round a level's obstacles would only be clutter, until the rig leaves it.
        if area and (outside or not shapely.equals(area, shapely.envelope(area))):
            self._draw(shapely.boundary(area), styles.KNOWN, "known-ground")
            self._draw(outside, styles.UNKNOWN, "unknown-ground")

    def _draw_findings(self) -> None:
        """The radii, the conflicts or the least clearance, and where the rig had to stop."""
        study, paper, labels = self._study, self._paper, self._labels
        for each in study.dimensions:
            centre, end = leader = self._place(each.leader)
            for line, colour, width in ((each.arc, GREY, 0.1), (each.leader, INK, 0.15)):
                paper.lines(self._runs(shapely.LineString(line)), colour, width)
            paper.areas(shapely.Polygon(self._place(each.arrow)), INK)
            dot = shapely.Point(each.leader[0]).buffer(0.5 / self._scale)
            paper.areas(self._on_paper(dot), INK, name="centre")
            labels.add(each.label, end, end - centre, TEXT, INK)
            labels.avoid(shapely.LineString(leader))
        for number, (conflict, _, ends, _) in numbered(study):
            colour, (inner, outer) = RED_INK if conflict.hit else styles.NEAR, self._place(ends)
            paper.lines([(inner, outer)], colour, 0.4)
            labels.add_badge(number, outer, colour)
        ways = [] if study.encounters else filter(None, [study, study.way_out])
        for gap in filter(None, (each.gap for each in ways)):
            if shapely.box(*self._low, *self._high).contains(shapely.Point(gap.ends[1])):
                inner, outer = self._place(gap.ends)
                paper.lines([(inner, outer)], BLUE_INK, 0.4, name="clearance")
                labels.add(
                    f"{gap.width:.2f} m clear", outer, outer - inner, TEXT, BLUE_INK, dot=True
                )
        if study.sweep.problem and not len(study.sweep.route.waypoints):
            stop = self._place(study.sweep.route.points[len(study.sweep.steers) - 1])
            labels.add("Cannot go on", stop, np.array([1.0, 1.0]), TEXT, RED_INK, dot=True)

    def _name(self, obstacles: Sequence[Any]) -> None:
        """Those nearest the swept ground. A drawing's layer is named once, not at every line."""
        shapes = np.array([each.shape for each in obstacles], dtype=object)
        rough, named = shapely.simplify(self._study.envelope, 0.5 / self._scale), set[str]()
        for millimetres in (40, 10, 2):
            beside = shapely.buffer(rough, millimetres / self._scale, quad_segs=2)
            shapely.prepare(beside)
            near = np.flatnonzero(shapely.intersects(beside, shapes))
            if len(near) < _MOST_NEAR:
                break
        near = near[:_MOST_NEAR]
        for index in near[np.argsort(shapely.distance(rough, shapes[near]), kind="stable")]:
            obstacle = obstacles[index]
            name = _ENTITY.sub("", obstacle.name)
            if name and name not in named and len(named) < _MOST_NAMES:
                named.add(name)
                self._labels.add_name(name, self._on_paper(obstacle.shape)[0])

    def _draw_scale(self) -> None:
        """A bar and a north arrow, in the bottom left corner."""
        left, bottom = self._box[0] + 4, self._box[3] - 3.5
        metres = round_up(20 / self._scale)
        edges = left + metres * self._scale * np.linspace(0, 1, 6)
        plate = shapely.box(left - 2, bottom - 5.5, edges[-1] + 14, bottom + 1.5)
        self._paper.areas(plate, palette.PAPER)
        self._labels.reserve(plate)
        blocks = [shapely.box(x, bottom - 1, end, bottom) for x, end in itertools.pairwise(edges)]
        self._paper.areas(blocks[::2], INK)
        self._paper.areas(shapely.union_all(blocks), None, INK, name="scale-bar")
        for x, text in ((left, "0"), (edges[-1], f"{figure(metres)} m")):
            self._paper.text(text, (x, bottom - 2), SMALL, INK, "center")
        arrow = np.add([(0, -4.6), (1.2, 0.2), (0, -1), (-1.2, 0.2)], (edges[-1] + 8, bottom))
        self._paper.areas(shapely.Polygon(arrow), INK)
        self._paper.text(
            "N" if self._study.coordinates.system else "y", arrow[1] + (0.6, -2), SMALL
        )
