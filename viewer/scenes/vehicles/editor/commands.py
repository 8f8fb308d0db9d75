"""What each button and key does. A command is a verb, and after a space, what it acts on."""

import math

from viewer import requests
from viewer.base.values import fold
from viewer.scene.controls import Controls
from viewer.scenes.editing import saving
from viewer.scenes.vehicles.editor import entries, gestures, layers, opening, output, pictures
from viewer.scenes.vehicles.editor.layout import LISTS, Piece
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.shapes import Box, Outline
from viewer.scenes.vehicles.editor.tools import TOOLS
from viewer.vehicles.formats.site_files import AREA_LOOKS, BOX_LOOKS, POST_LOOKS
from viewer.vehicles.formats.vehicle_files import VEHICLES

LOOKS = {"polygon": AREA_LOOKS, "box": BOX_LOOKS, "post": POST_LOOKS}

_PAPERS = ("A4", "A3", "A2", "A1", "Letter", "Tabloid")
_COPY_SHIFT = 24 - 24j  # points


def carry_out(command: str, session: Session, controls: Controls) -> None:
    (verb, _, noun), menu = command.partition(" "), session.menu
    gestures.end_nudge(session)
    session.say("")
    if verb not in ("accept", "cancel", "delete", "undo"):
        _interrupt(session)
    match verb:
        case "accept" if session.entry:
            entries.accept(session, controls)
        case "accept":
            gestures.finish(session)
        case "cancel":
            _cancel(session, controls)
        case "delete" if session.entry:
            session.backspace()
        case "delete" | "undo" if session.points and TOOLS[session.tool].manner == "chain":
            _take_back_point(session)
        case "delete" if session.tool == "route":
            session.edit(session.layout.with_route(session.layout.table.get("via", [])[:-1]))
        case "gear" if session.tool == "route":
            session.backs = not session.backs
        case "clear":
            session.edit(session.layout.with_route([]))
            session.selected, session.backs = "", False
        case "paper":
            session.paper = _PAPERS[(_PAPERS.index(session.paper) + 1) % len(_PAPERS)]
        case "print":
            output.begin_printing(session)
        case "layer" | "rest" | "unit" | "page":
            _in_layers_menu(session, verb, noun)
        case "undo" if session.rereading:
            session.rereading = ""
        case "undo" | "redo":
            _retrace(session, verb)
        case "type":
            entries.begin(session, noun)
        case "vehicles" | "levels" | "layers":
            session.menu = "" if menu == verb else verb
        case "vehicle":
            table = VEHICLES.open(noun).table
            table = controls.ask("vehicle", requests.Remember(table)) or table
            opening.change_vehicle(session, VEHICLES.open(table))
        case "open":
            settings = {"level": noun} if noun else {"vehicle": session.layout.table["vehicle"]}
            controls.emit("open", scene="editor", settings=settings)
        case "save" if session.file:
            output.save(session, controls, session.file)
        case "save":
            entries.begin(session, "file")
        case "drive":
            output.drive(session, controls)
        case "reopen":
            output.reopen_offer(session, controls)
        case "discard":
            saving.discard_offer(session, controls)
        case "scale":
            session.tool, session.selected = "picture", ""
        case _ if verb in TOOLS:
            _pick_up(session, verb)
        case _ if piece := session.piece:
            _act_on(piece, verb, noun, session)


def _in_layers_menu(session: Session, verb: str, noun: str) -> None:
    session.menu = "layers"
    if verb == "page":
        session.page += 1
    elif verb == "unit":
        layers.choose_unit(session, noun)
    elif verb == "rest":
        layers.ignore_the_rest(session)
    elif (role := noun.partition(" "))[0] in layers.ROLES:
        layers.choose_role(session, role[0], role[2])


def _retrace(session: Session, verb: str) -> None:
    """The view follows a picture or a drawing that changes its scale."""
    before = session.layout
    (session.step_back if verb == "undo" else session.step_on)()
    pictures.follow_picture(session, before)
    if len({each.table.get("source", {}).get("unit") for each in (before, session.layout)}) > 1:
        opening.look_at_drawing(session)


def _interrupt(session: Session) -> None:
    """Corners that have been put down are not thrown away."""
    if session.points and TOOLS[session.tool].manner == "chain":
        gestures.finish(session)
    session.let_go()


def _pick_up(session: Session, tool: str) -> None:
    if tool == "route" and (waypoints := session.layout.waypoints):
        session.backs = session.layout.pieces[waypoints[-1]].is_reverse
    if tool != "picture":
        session.tool, session.selected = tool, session.selected if tool == "move" else ""
    elif "picture" in session.layout.pieces:
        session.tool, session.selected = "move", "picture"
    else:
        entries.begin(session, "picture")


def _cancel(session: Session, controls: Controls) -> None:
    """One thing at a time, the most recent first."""
    if session.entry:
        session.points = () if session.entry == "distance" else session.points
        session.entry = ""
    elif session.tool != "move":
        _interrupt(session)
        session.tool = "move"
    elif session.menu or session.grip:
        session.let_go()
    elif session.selected:
        session.selected = ""
    elif not session.is_saved:
        saving.warn(session, controls, lambda: output.draft_text(session))


def _take_back_point(session: Session) -> None:
    points = session.points
    if session.tool == "wall" and len(points) > 1:  # each of whose stretches is made at once
        session.step_back()
        session.tool = "wall"
    session.points, session.entry, session.grip = points[:-1], "", ""


def _act_on(piece: Piece, verb: str, noun: str, session: Session) -> None:
    layout, name, shape = session.layout, session.selected, piece.shape
    if verb == "delete":
        _delete(piece, session)
    elif verb == "copy" and piece.key in LISTS:
        by = session.grid(session.screen).shift(_COPY_SHIFT * session.point)
        copy = layout.name_for(piece.key)
        session.put(copy, layout.reshaped(name, shape.moved(by)))
        session.selected = copy
    elif verb == "look" and noun in LOOKS.get(piece.key, ()):
        session.amend(look=noun)
    elif verb == "kerb":
        session.amend(kerb=None if piece.is_kerb else True)
    elif verb == "gear":
        session.amend(reverse=None if piece.is_reverse else True)
    elif verb == "free":
        session.amend(heading=None)
    elif verb == "split":
        _split_leg(session)
    elif verb == "holds":
        session.amend(holds="last" if holds_whole_rig(piece) else "all")
    elif verb == "reverse":
        turned = shape.sized("heading", shape.sizes["heading"] + math.pi)
        session.put(name, layout.reshaped(name, turned))
    elif verb == "fit" and isinstance(shape, Box):
        fitted = opening.fitted(shape, layout.rig, whole_rig=holds_whole_rig(piece))
        session.put(name, layout.reshaped(name, fitted))


def _split_leg(session: Session) -> None:
    """Put a waypoint half way to the selected one."""
    layout, index = session.layout, session.layout.waypoints.index(session.selected)
    items, start = list(layout.table["via"]), layout.table["start"]
    before, own = [start, *items][index : index + 2]
    middle = sum(layout.units.place(each["position"]) for each in (before, own)) / 2
    gear = {"reverse": True} if layout.pieces[session.selected].is_reverse else {}
    items.insert(index, {"position": layout.units.pair(middle)} | gear)
    session.edit(layout.with_route(items))


def _delete(piece: Piece, session: Session) -> None:
    name, shape, corner = session.selected, piece.shape, session.corner
    session.let_go()
    if name == "start" or (name == "bay" and "via" not in session.layout.table):
        session.say(f"Every level has a {name}. Drag it to where you want it.")
    elif corner >= 0 and isinstance(shape, Outline) and len(shape.corners) > 2 + shape.closed:
        session.put(name, session.layout.reshaped(name, shape.without(corner)))
    else:
        session.edit(session.layout.with_item(name, None))
        session.selected = ""


def holds_whole_rig(bay: Piece) -> bool:
    return fold(bay.item.get("holds", "last")) == "all"
