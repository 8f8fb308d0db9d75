"""What the yard looks like while it is edited."""

import cmath
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.palette import Colour, faded, mix
from viewer.draw.picture import Picture
from viewer.scenes.editing.screen import Screen, xy
from viewer.scenes.vehicles.backdrops import draw_grid, edges_of
from viewer.scenes.vehicles.editor import advice, gestures, layers, route
from viewer.scenes.vehicles.editor.dimensions import TAG, dimensions_of
from viewer.scenes.vehicles.editor.grid import line_spacing
from viewer.scenes.vehicles.editor.layout import LISTS, MARKS, SINGLES, Layout, Piece
from viewer.scenes.vehicles.editor.lengths import show_angle, show_length
from viewer.scenes.vehicles.editor.pictures import pixels_of
from viewer.scenes.vehicles.editor.route import Course
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.shapes import Box, Shape, Stand
from viewer.scenes.vehicles.editor.tools import ENCLOSING, TOOLS, made_by
from viewer.scenes.vehicles.painting import Working, paint_rig
from viewer.scenes.vehicles.route_marks import FORWARD, REVERSE
from viewer.scenes.vehicles.scenery import scenery_of
from viewer.vehicles.formats.fields import METRES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.sites import one_line

SELECTED, MEASURED = palette.TEXT, palette.CHAINS

_CHEVRONS = np.add.outer((-0.12, 0.12), (-0.08 + 0.17j, 0.08, -0.08 - 0.17j))
_AIM = np.array([19, 6 + 7j, 6 - 7j])  # on a waypoint that has a heading, in points
_MOST_LABELS = 300
_ARROW = np.array([0, -19j, 4.5 - 14.5j, 13 - 14j])  # the demonstration's pointer, in points

# Of their own, so that a piece which is being dragged cannot push them out of a shared cache.
_yard_scenery = lru_cache(maxsize=3)(scenery_of)
_ground_scenery = lru_cache(maxsize=2)(scenery_of)


class Drawing:
    """Draws one frame. `is_covered` says whether a card hides a place, as it cannot hide text."""

    def __init__(
        self,
        picture: Picture,
        session: Session,
        screen: Screen,
        course: Course | None,
        is_covered: Callable[[complex], bool],
    ) -> None:
        self._picture, self._session, self._screen = picture, session, screen
        self._layout: Layout = session.layout
        self._course = course
        self._is_covered, self._point = is_covered, screen.point
        self._is_pointing = not (session.entry or is_covered(session.pointer)) or bool(session.grip)

    def draw(self, opacity: float) -> None:
        session, picture, layout = self._session, self._picture, self._layout
        name, piece, refused = self._edited()
        pieces = {key: layout.pieces[key] for key in SINGLES if key in layout.pieces}
        pieces |= {name: piece} if piece and name in SINGLES else {}
        is_lifted = name.partition(" ")[0] in LISTS and piece is not layout.pieces.get(name)

        picture.background(palette.ASPHALT)
        if "picture" in pieces:
            self._underlay(cast(Box, pieces["picture"].shape), opacity)
        self._drawn_underlay()
        picture.include(_ground_scenery(layout.ground_site))
        picture.include(_yard_scenery(layout.site(name if is_lifted else "")))
        if piece and is_lifted:
            picture.include(scenery_of(piece.site))
        if session.snaps:
            spacing = line_spacing(self._screen, METRES[session.unit])
            draw_grid(picture, spacing, palette.ROAD_PAINT, 0.045, 0.11)
        if "area" in pieces:
            self._edge(pieces["area"].shape, faded(MEASURED, 0.7), 1.5)
        if self._course:
            picture.include(route.swept_ground(self._course))
        self._marks({key: each.shape for key, each in pieces.items()}, unlabelled=name)
        if self._course:
            self._route(self._course)
        if refused:
            self._edge(refused, palette.DANGER, 2)
        elif session.tool != "move":
            self._tool(name, piece)
        else:
            self._selection(name, piece)
        if session.is_demonstration:
            self._pointer()

    def _edited(self) -> tuple[str, Piece | None, Shape | None]:
        """The piece that is selected or being made, and any shape that it has been refused."""
        session, layout = self._session, self._layout
        if session.tool == "move":
            if (shape := gestures.edited_shape(session)) is None:
                return "", None, None
            if session.piece and shape is session.piece.shape:
                return session.selected, session.piece, None
            with suppress(InputError):
                return session.selected, layout.reshaped(session.selected, shape), None
            return session.selected, session.piece, shape
        is_maker = TOOLS[session.tool].manner != "ruler" and session.tool != "route"
        if is_maker and (self._is_pointing or session.points):
            with suppress(InputError):
                places = self._places()
                is_a_side = len(places) == 2 and session.tool in ENCLOSING
                piece = made_by(session.tool, layout, places, session.grid(self._screen))
                if piece and not (is_a_side and session.grip != "first"):
                    return layout.name_for(piece.key), piece, None
        return "", None, None

    def _places(self) -> tuple[complex, ...]:
        """The tool's points, and the one that it would put down next."""
        session = self._session
        points, manner = session.points, TOOLS[session.tool].manner
        if (manner == "ruler" and len(points) == 2) or (
            session.grip == "first" and not session.has_dragged
        ):
            return points
        place = gestures.aim(session, self._screen)
        return points if place in points[:1] + points[-1:] else (*points, place)

    # The yard.

    def _underlay(self, box: Box, opacity: float) -> None:
        try:
            pixels = pixels_of(Path(self._layout.table["picture"]["file"]))
        except InputError as error:
            self._edge(box, palette.WARNING, 1)
            self._text(box.centre, str(error), palette.WARNING)
        else:
            size = (box.length, box.width)
            self._picture.image(pixels, xy(box.centre), size, angle=box.heading, opacity=opacity)

    def _drawn_underlay(self) -> None:
        backdrop = layers.backdrop_of(self._layout)
        self._picture.include(backdrop.picture)
        shown = (each for each in backdrop.labels if self._screen.shows(each.place))
        legible = (each for each in shown if 5 < abs(each.up) / self._point < 60)
        for text, place, up, align in islice(legible, _MOST_LABELS):
            size = round(abs(up) / self._point / 0.73)
            half = text_width(text, size) / 2 * self._point
            # The window's text is always level, so it is put about the middle of the drawing's.
            middle = (
                place + up / 2 + {"left": 1, "right": -1}.get(align, 0) * half * up / abs(up) / 1j
            )
            if not any(self._is_hidden(middle + each) for each in (-half, 0, half)):
                self._picture.text(
                    xy(middle), one_line(text), colour=faded(palette.MUTED, 0.6), size=size
                )

    def _route(self, course: Course) -> None:
        """The waypoints, and where it hits or else is nearest."""
        picture, point = self._picture, self._point
        conflicts, gap = route.findings_of(course)
        if gap:
            picture.path(xy(gap), MEASURED, width=1.5)
            picture.discs(xy(gap), 2.5 * point, MEASURED)
        picture.discs(xy(conflicts), 7 * point, palette.DANGER, outline=2)
        for number, (place, heading, gear) in enumerate(course.via, 1):
            colour = FORWARD if gear > 0 else REVERSE
            if heading is not None:
                picture.triangles(xy(place + _AIM * cmath.rect(point, heading))[np.newaxis], colour)
            picture.discs(xy(place), 9.5 * point, colour)
            picture.discs(xy(place), 8 * point, palette.NIGHT)
            self._text(place, str(number), colour)

    def _marks(self, shapes: dict[str, Shape], unlabelled: str) -> None:
        faults = advice.faults_of(self._layout)
        start = cast(Stand, shapes["start"])
        for name in MARKS:
            if name in shapes and name != unlabelled:
                left, _, right, top = shapely.bounds(shapes[name].geometry)
                place = complex((left + right) / 2, top + 12 * self._point)
                self._text(
                    place, name.title(), palette.SNOW if name == "exit" else palette.VEHICLES
                )
        bay = shapes.get("bay")
        if isinstance(bay, Box):
            self._bay(bay, palette.DANGER if "bay" in faults else palette.VEHICLES)
        way_out = shapes.get("exit")
        if isinstance(way_out, Stand):
            colour = palette.DANGER if "exit" in faults else palette.SNOW
            self._ghost(way_out, colour, 0.85)
            self._chevrons(way_out.box, colour)
        paint_rig(self._picture, start.rig, start.pose, Working(headlamps=False))
        if "start" in faults:
            self._edge(start, palette.DANGER, 2)

    def _bay(self, bay: Box, colour: Colour) -> None:
        for opacity, outline in ((0.08, 0.0), (0.85, max(0.1 / self._point, 1.5))):
            style = {
                "angle": bay.heading,
                "corner": 0.08 * min(bay.length, bay.width),
                "outline": outline,
            }
            self._picture.boxes(
                xy(bay.centre), (bay.length, bay.width), faded(colour, opacity), **style
            )
        self._ghost(advice.parked_in(bay, self._layout), colour, 0.3)
        self._chevrons(bay, colour)

    def _ghost(self, stand: Stand, colour: Colour, opacity: float) -> None:
        parts = outline_of(stand.rig).at(stand.pose)
        self._picture.path(parts[:, [0, 1, 2, 3, 0]], faded(colour, opacity), width=1.2)

    def _chevrons(self, box: Box, colour: Colour) -> None:
        places = box.centre + _CHEVRONS * cmath.rect(min(box.length, box.width), box.heading)
        self._picture.path(xy(places), mix(palette.ASPHALT, colour, 0.6), width=2)

    # What is being worked on.

    def _selection(self, name: str, piece: Piece | None) -> None:
        session, screen = self._session, self._screen
        kind, under = ("grip", session.grip) if session.grip else ("", "")
        if self._is_pointing and not session.grip:
            kind, under = gestures.under_pointer(session, screen)
        if kind == "piece" and under not in ("", name) and not session.is_demonstration:
            self._edge(self._layout.pieces[under].shape, faded(SELECTED, 0.45), 1.5)
        if not piece:
            return
        self._edge(piece.shape, SELECTED, 1.5)
        self._dimensions(name, piece.shape, session.entry or under)
        grips = piece.shape.grips(screen)
        if "turn" in grips:
            stalk = shapely.shortest_line(shapely.Point(xy(grips["turn"])), piece.shape.geometry)
            self._picture.path(shapely.get_coordinates(stalk), faded(SELECTED, 0.6), width=1)
            if session.grip == "turn" and "heading" in piece.shape.sizes:
                self._tag(
                    grips["turn"] + 22j * self._point,
                    show_angle(piece.shape.sizes["heading"]),
                    SELECTED,
                )
        held = (under, f"corner {session.corner}")
        unheld = {grip: palette.NIGHT if grip.startswith("side") else SELECTED for grip in grips}
        fills = [palette.VEHICLES if grip in held else fill for grip, fill in unheld.items()]
        places, is_round = xy(list(grips.values())), np.array([grip == "turn" for grip in grips])
        point = self._point
        sizes, corners = np.outer(8 + 4 * is_round, (point, point)), (2 + 4 * is_round) * point
        self._picture.boxes(places, sizes + 3 * point, palette.NIGHT, corner=corners + point)
        self._picture.boxes(places, sizes, fills, corner=corners)
        self._picture.boxes(places, sizes, SELECTED, corner=corners, outline=1)

    def _tool(self, name: str, piece: Piece | None) -> None:
        session, manner = self._session, TOOLS[self._session.tool].manner
        if not (self._is_pointing or session.points):
            return
        places = self._places()
        if piece and (manner == "stamp" or session.grip == "first" or session.tool == "wall"):
            self._edge(piece.shape, SELECTED, 1)
            self._dimensions(
                name, piece.shape, "", without="width" if session.tool == "wall" else ""
            )
        elif manner != "stamp" and len(places) > 1:
            colour = MEASURED if manner == "ruler" else SELECTED
            self._picture.path(xy(places), palette.NIGHT, width=4)
            self._picture.path(xy(places), colour, width=2)
            if session.tool != "picture":
                length = show_length(abs(places[-1] - places[-2]), session.unit)
                self._tag((places[-1] + places[-2]) / 2, length, colour)
        if manner != "stamp":
            self._picture.discs(xy(places), 5.5 * self._point, palette.NIGHT)
            self._picture.discs(xy(places), 4 * self._point, palette.VEHICLES)

    def _dimensions(self, name: str, shape: Shape, lit: str, without: str = "") -> None:
        found = dimensions_of(self._layout, name, shape, self._screen)
        colours = {
            each: MEASURED if each.name.startswith("gap") else SELECTED
            for each in found
            if each.name != without
        }
        for each, colour in colours.items():
            tick = 4j * self._point * (each.end - each.start) / each.metres
            starts = xy([each.start, each.start - tick, each.end - tick])
            ends = xy([each.end, each.start + tick, each.end + tick])
            self._picture.lines(starts, ends, faded(colour, 0.8), width=1.2)
        for each, colour in colours.items():  # over all the lines
            text = show_length(each.metres, self._session.unit)
            self._tag(each.tag, text, palette.VEHICLES if each.name == lit else colour)

    def _tag(self, place: complex, text: str, colour: Colour) -> None:
        if self._is_hidden(place):
            return
        size = xy(TAG * self._point)
        self._picture.boxes(xy(place), size, faded(palette.NIGHT, 0.92), corner=5 * self._point)
        self._picture.boxes(xy(place), size, faded(colour, 0.45), corner=5 * self._point, outline=1)
        self._text(place, text, colour)

    def _text(self, place: complex, text: str, colour: Colour) -> None:
        if not self._is_hidden(place):
            self._picture.text(xy(place), text, colour=colour, size=12)

    def _is_hidden(self, place: complex) -> bool:
        corners = (TAG, -TAG, TAG.conjugate(), -TAG.conjugate())
        return any(self._is_covered(place + 0.35 * corner * self._point) for corner in corners)

    def _edge(self, shape: Shape, colour: ArrayLike, width: float) -> None:
        self._picture.lines(*edges_of(shape.geometry), colour, width=width)

    def _pointer(self) -> None:
        corners = xy(self._session.pointer + _ARROW * self._point)
        if self._session.holds("press"):
            self._picture.discs(corners[0], 13 * self._point, faded(palette.VEHICLES, 0.35))
        self._picture.triangles(corners[[[0, 1, 2], [0, 2, 3]]], palette.TEXT)
        self._picture.path(corners[[0, 1, 2, 3, 0]], palette.NIGHT, width=1.5)
