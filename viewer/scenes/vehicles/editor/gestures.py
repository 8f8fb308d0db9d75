"""What the pointer and the arrow keys do on the yard."""

import cmath
from dataclasses import replace

import numpy as np

from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.scenes.editing.screen import Screen, xy
from viewer.scenes.vehicles.editor.dimensions import dimensions_of
from viewer.scenes.vehicles.editor.grid import REACH, Grid
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.shapes import Box, Post, Shape, places_of
from viewer.scenes.vehicles.editor.tools import ENCLOSING, TOOLS, made_by
from viewer.vehicles.formats.fields import METRES

_CLICK_SLOP = 4.0  # points that the pointer may stray in a click
_ARROWS = {"right": 1, "up": 1j, "left": -1, "down": -1j}
_NUDGES = {"m": 0.05, "ft": 0.25}  # in that unit
_REPEAT_AFTER, _REPEAT_EVERY = 20, 3  # ticks


def under_pointer(session: Session, screen: Screen) -> tuple[str, str]:
    """What a press would take: a "grip" or a "figure" of the selected piece, or a "piece"."""
    layout, place = session.layout, session.pointer
    if piece := session.piece:
        grips = piece.shape.grips(screen)
        nearest = min(grips, key=lambda name: abs(grips[name] - place))
        if abs(grips[nearest] - place) < REACH * screen.point:
            return "grip", nearest
        for each in dimensions_of(layout, session.selected, piece.shape, screen):
            if each.is_under(place, screen.point):
                return "figure", each.name
        if piece.key == "picture" and shapely.contains_xy(piece.shape.geometry, *xy(place)):
            return "piece", "picture"
    return "piece", layout.piece_at(place, REACH / 2 * screen.point)


def press(session: Session, kind: str, name: str) -> None:
    """`kind` and `name` say what is under the pointer."""
    session.pressed_at, session.has_dragged, session.corner = session.pointer, False, -1
    if session.tool == "route" and kind == "piece" and name in session.layout.waypoints:
        session.tool = "move"
    if session.tool != "move":
        session.grip = "tool"
        if not session.points or (session.tool == "tape" and len(session.points) == 2):
            session.points = ()
            session.points, session.grip = (aim(session, session.screen),), "first"
    elif kind == "piece":
        session.selected, session.grip = name, "body" if name else ""
    elif kind == "grip":
        session.grip = name
        session.corner = int(name.split()[1]) if name.startswith("corner") else -1


def drag(session: Session) -> None:
    session.has_dragged |= abs(session.pointer - session.pressed_at) > _CLICK_SLOP * session.point


def release(session: Session) -> None:
    grip, shape, manner = session.grip, edited_shape(session), TOOLS[session.tool].manner
    session.grip, tool = "", session.tool
    if grip not in ("first", "tool"):
        if shape and grip and session.has_dragged:
            session.put(session.selected, session.layout.reshaped(session.selected, shape))
    elif grip == "first" and not session.has_dragged:
        if manner == "stamp":
            finish(session)
    else:
        add_point(session, aim(session, session.screen))
        if grip == "first" and manner != "ruler":
            finish(session)
    if tool == "route":  # which stays in hand
        session.tool, session.selected = tool, ""


def aim(session: Session, screen: Screen) -> complex:
    """Where the tool would put its next point."""
    place, grid, points = session.pointer, session.grid(screen), session.points
    if session.tool == "picture" or (points and TOOLS[session.tool].manner == "stamp"):
        return place
    if session.tool == "tape":
        return _on_an_edge(session, grid)
    for own in points[:1] + points[-1:]:
        if abs(place - own) < REACH * screen.point:
            return own
    return grid.place(place, *points[-1:], *points[:1])


def _on_an_edge(session: Session, grid: Grid) -> complex:
    """The tape hooks onto whatever is near, and takes no notice of the grid."""
    spot = shapely.Point(xy(session.pointer))
    for site in (session.layout.site(), session.layout.ground_site):
        near = site.touches(np.array([spot.buffer(grid.reach)]))[1]
        if len(near):
            shapes = site.shapes[sorted(near)]
            edges = [each.boundary if each.area else each for each in shapes]
            ends = places_of(shapely.shortest_line(spot, edges))[1::2]
            if (hooked := replace(grid, corners=ends).corner_near(session.pointer)) is not None:
                return hooked
    return session.pointer


def add_point(session: Session, place: complex) -> None:
    """Another click of a tool. One on the first or the last point ends a chain."""
    points, tool = session.points, session.tool
    if place == points[-1]:
        if TOOLS[tool].manner == "chain":
            finish(session)
        return
    closes = place == points[0] and TOOLS[tool].manner == "chain"
    if not (closes and tool in ENCLOSING):
        session.points = (*points, place)
    if tool == "wall":
        _add_piece(session)
    if closes:
        finish(session)


def finish(session: Session) -> None:
    """Make what the tool has been given, and put the tool down."""
    if session.points and session.tool != "wall" and TOOLS[session.tool].manner != "ruler":
        _add_piece(session)
    elif session.tool == "wall" and len(session.points) > 1:
        session.selected = f"box {len(session.layout.table['box']) - 1}"
    session.points, session.tool, session.grip = (), "move", ""


def _add_piece(session: Session) -> None:
    layout = session.layout
    try:
        grid = session.grid(session.screen)
        piece = made_by(session.tool, layout, session.points, grid, backs=session.backs)
    except InputError as error:
        session.points = session.points[:-1]
        raise InputError(f"{error} The last corner is taken back.") from None
    if piece:
        name = layout.name_for(piece.key)
        session.put(name, piece)
        session.selected = "" if session.tool == "wall" else name


def edited_shape(session: Session) -> Shape | None:
    """The selected piece's shape, as far as it has been dragged or nudged."""
    if not (piece := session.piece):
        return None
    shape, grip, grid = piece.shape, session.grip, session.grid(session.screen)
    start, place = session.pressed_at, session.pointer
    if not (grip and session.has_dragged):
        return shape.moved(session.nudge) if session.nudge else shape
    if grip == "body":
        return shape.moved(grid.shift(place - start))
    if grip == "turn":
        turn = cmath.phase(place - shape.centre) - cmath.phase(start - shape.centre)
        return shape.turned(turn, grid)
    if piece.key == "picture" and isinstance(shape, Box):  # which keeps its proportions
        return shape.scaled(max(abs(place - shape.centre) / (abs(start - shape.centre) or 1), 0.01))
    if isinstance(shape, Post):  # whose grip stands off its rim
        place += shape.centre + shape.radius - start
    return shape.pulled(grip, place, grid)


def follow_arrows(session: Session) -> None:
    """They nudge the selected piece. However long they are held, it is one step to undo."""
    way = complex(sum(way for name, way in _ARROWS.items() if session.holds(name)))
    ticks, session.nudged_for = session.nudged_for, (session.nudged_for + 1) * bool(way)
    if way and session.piece and not (session.grip or session.entry):
        if ticks == 0 or (ticks >= _REPEAT_AFTER and ticks % _REPEAT_EVERY == 0):
            step = _NUDGES[session.unit] * METRES[session.unit]
            session.nudge += way * step / (5 if session.holds("free") else 1)
    elif session.nudge:
        end_nudge(session)


def end_nudge(session: Session) -> None:
    nudge, session.nudge = session.nudge, 0j
    if nudge and (piece := session.piece):
        moved = session.layout.reshaped(session.selected, piece.shape.moved(nudge))
        session.put(session.selected, moved)
