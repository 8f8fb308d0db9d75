"""The route through the waypoints as it is being drawn: its study, its verdict and its picture."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.draw import palette
from viewer.draw.palette import faded, mix
from viewer.draw.picture import Picture
from viewer.scenes.editing.screen import Screen, xy
from viewer.scenes.vehicles.backdrops import blank_backdrop, edges_of, triangles_of
from viewer.scenes.vehicles.editor import advice, gestures
from viewer.scenes.vehicles.editor.layout import Layout, Piece
from viewer.scenes.vehicles.editor.lengths import show_length
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.shapes import Stand, Via
from viewer.scenes.vehicles.editor.tools import made_by
from viewer.scenes.vehicles.route_marks import FORWARD, REVERSE
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.sites import Obstacle, Site, one_line, pieces_of
from viewer.vehicles.parking.directions import counted
from viewer.vehicles.parking.goals import known_ground, start_of
from viewer.vehicles.parking.levels import Level
from viewer.vehicles.planning.waypoints import Waypoint, sweep_through
from viewer.vehicles.swept_path.envelopes import PRECISION
from viewer.vehicles.swept_path.studies import Study
from viewer.vehicles.swept_path.sweep import Sweep

# Rig widths to which the swept ground is traced while it follows the pointer, for each trailer,
# so that a long rig keeps up too.
_ROUGH = 0.008
_MOST_MARKS = 60  # conflicts that are numbered


class Course(NamedTuple):
    """The start and the waypoints, with whatever the pointer is doing to them."""

    layout: Layout
    start: Stand
    via: tuple[Waypoint, ...]
    is_moving: bool


def course_of(session: Session, screen: Screen, *, is_pointing: bool) -> Course | None:
    layout = session.layout
    pieces = {name: layout.pieces[name] for name in ("start", *layout.waypoints)}
    is_moving = False
    try:
        if session.tool == "route" and (is_pointing or session.points):
            places = (*session.points, gestures.aim(session, screen))
            places = places if session.has_dragged and session.points else places[:1]
            added = made_by("route", layout, places, session.grid(screen), backs=session.backs)
            last = [*pieces.values()][-1].shape.centre
            if added and abs(added.shape.centre - last) > layout.rig.width / 4:
                pieces["next"], is_moving = added, True
        elif session.selected in pieces and (shape := gestures.edited_shape(session)):
            is_moving = shape is not pieces[session.selected].shape
            pieces[session.selected] = layout.reshaped(session.selected, shape)
    except InputError:
        pass  # it is said when the button is let go
    start, *via = pieces.values()
    assert isinstance(start.shape, Stand)
    return Course(layout, start.shape, tuple(map(_waypoint, via)), is_moving) if via else None


def _waypoint(piece: Piece) -> Waypoint:
    assert isinstance(piece.shape, Via)
    return Waypoint(piece.shape.centre, piece.shape.heading, -1 if piece.is_reverse else 1)


@lru_cache(maxsize=3)
def study_of(course: Course) -> Study | str:
    """Or the reason why there can be none. Of a large drawing, it takes only what is near."""
    layout, rig = course.layout, course.layout.rig
    try:
        level = replace(_level_of(layout), via=course.via, position=xy(course.start.position))
        level = replace(level, heading=course.start.heading)
        rough = _ROUGH * rig.width * max(len(rig.trailers), 1)
        precision = rough if course.is_moving else PRECISION
        spacing = rig.wheelbase / 12 if course.is_moving else 0.0
        swept = sweep_through(rig, start_of(level, rig), course.via, spacing=spacing)
    except InputError as error:
        return str(error)
    site, ground = level.site, layout.ground_site
    if ground:
        extent = Obstacle("", shapely.box(*ground.bounds.ravel()))
        level = replace(level, site=replace(site, obstacles=(*site, extent)))
        site = replace(site, obstacles=(*site, *_near(ground, swept)))
    site = replace(site, area=known_ground(level, rig))
    return Study(layout.vehicle_name, swept, site, precision=precision)


def _near(ground: Site, swept: Sweep) -> list[Obstacle]:
    """All that the rig could touch, and whatever is nearest to it."""
    outline, samples = outline_of(swept.rig), swept.samples(swept.rig.width)
    bodies = outline.polygons(swept.poses[samples]).ravel()
    reach = 1.5 * swept.rig.width
    for _ in range(12):
        found = np.unique(ground.within(bodies, reach)[1])
        sure = ground.within(bodies, reach - swept.rig.width)[1] if found.size else found
        if sure.size:
            break
        reach *= 2
    return [ground[index] for index in found.tolist()]


@lru_cache(maxsize=2)
def _level_of(layout: Layout) -> Level:
    """Without its ground, which is kept apart, as it is slow to read."""
    return LEVELS.open(layout.with_keys(run=None).table).value


def verdict_of(course: Course, unit: str) -> tuple[str, str]:
    """A sentence, and its tone."""
    study = study_of(course)
    if isinstance(study, str):
        return study, "bad"
    length = f"{show_length(round(float(study.sweep.stations[-1]), 1), unit)} long"
    if study.sweep.problem:
        return f"Does not fit. {study.sweep.problem}", "bad"
    if hit := study.first_hit:
        hits, depth = counted(len(study.encounters), "hit"), show_length(hit.conflict.depth, unit)
        first = f"The first is {one_line(hit.conflict.obstacle)}, {depth} deep."
        return f"Does not fit: {hits}. {first}", "bad"
    if study.doubts:
        return advice.doubt_in_short(study.doubts[0]), "warning"
    if study.gap and study.gap.obstacle:
        room, nearest = show_length(study.gap.width, unit), one_line(study.gap.obstacle.name)
        return f"Fits: {length}, and {room} clear of {nearest}.", "good"
    return f"Fits: {length}." if study.verdict else f"The route is {length}.", "good"


@lru_cache(maxsize=2)
def swept_ground(course: Course) -> Picture:
    """The envelope, and over it the route's line, the wheels' tracks and the rig at each stop."""
    picture = blank_backdrop()
    study = study_of(course)
    if isinstance(study, str):
        return picture
    sweep, envelope = study.sweep, study.envelope
    colour = {"does not fit": palette.DANGER, "undecided": palette.WARNING}.get(
        study.verdict or "", palette.GOOD
    )
    picture.triangles(triangles_of(envelope), faded(palette.VEHICLES, 0.13))
    picture.lines(*edges_of(envelope), faded(colour, 0.9), width=1.5)
    if study.outside:
        picture.triangles(triangles_of(study.outside), faded(palette.WARNING, 0.3))
    samples = sweep.samples(sweep.rig.width / 5)
    if len(samples) > 1:
        tracks = np.moveaxis(sweep.wheel_tracks(samples), 0, 2).reshape(-1, len(samples), 2)
        picture.path(tracks, faded(palette.ROAD_PAINT, 0.2), width=1)
        gears = mix(FORWARD, REVERSE, sweep.route.gears[samples[1:]] < 0)
        picture.path(sweep.route.points[samples], gears, width=2)
    for leg in sweep.legs:
        tint = FORWARD if sweep.route.gears[leg.start] > 0 else REVERSE
        parts = outline_of(sweep.rig).at(sweep.poses[leg.stop - 1])
        picture.triangles(parts[:, [0, 1, 2, 0, 2, 3]], faded(tint, 0.14))
        picture.path(parts[:, [0, 1, 2, 3, 0]], faded(tint, 0.9), width=1.3)
    hits, _ = pieces_of(np.array([each.overlap for each in study.encounters], dtype=object))
    solids = hits[shapely.get_dimensions(hits) == 2]
    if len(solids):
        picture.triangles(triangles_of(list(solids)), faded(palette.DANGER, 0.7))
    picture.lines(*edges_of(hits[shapely.get_dimensions(hits) == 1]), palette.DANGER, width=4.5)
    return picture


def findings_of(course: Course) -> tuple[list[complex], list[complex]]:
    """Where each conflict begins, or else the two ends of the least clearance."""
    study = study_of(course)
    if isinstance(study, str):
        return [], []
    conflicts = [complex(*each.conflict.point) for each in study.encounters[:_MOST_MARKS]]
    return conflicts, [] if conflicts or not study.gap else (study.gap.ends @ (1, 1j)).tolist()
