"""Where each card and button lies, and what it says. Spots are x + yj from the bottom left."""

import math
from pathlib import PurePath

from viewer.base.documents import Table
from viewer.scenes.editing import saving
from viewer.scenes.editing.cards import (
    FOOTER,
    MARGIN,
    PADDING,
    Card,
    button,
    centred,
    entry_card,
    offer_card,
    undo_buttons,
    widget_at,
    widget_of,
)
from viewer.scenes.editing.screen import Screen
from viewer.scenes.editing.widgets import Widget
from viewer.scenes.vehicles.editor import advice, entries, gestures, layers, route
from viewer.scenes.vehicles.editor.commands import LOOKS, holds_whole_rig
from viewer.scenes.vehicles.editor.grid import line_spacing
from viewer.scenes.vehicles.editor.layout import LISTS, Piece
from viewer.scenes.vehicles.editor.lengths import show_angle, show_length
from viewer.scenes.vehicles.editor.route import Course
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.tools import TOOLS
from viewer.vehicles.formats.fields import METRES
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.sites import one_line

_TITLE_DEPTH, _TITLE_WIDTH = 118.0, 150.0  # points that the window takes
_LAYERS_WIDTH, _LAYER_ROW = 380.0, 21.0
_TOOLS_WIDTH, _SIDE_WIDTH = 132.0, 216.0


def lay_out(session: Session, screen: Screen) -> tuple[Widget, ...]:
    return with_course(session, screen)[0]


def with_course(session: Session, screen: Screen) -> tuple[tuple[Widget, ...], Course | None]:
    """The widgets, and the route that they give the verdict on."""
    width, top = screen.size.real, screen.size.imag - MARGIN
    right = width - MARGIN - _SIDE_WIDTH
    tools = Card(MARGIN, screen.size.imag - _TITLE_DEPTH / screen.shrink, _TOOLS_WIDTH)
    level = _level(session, Card(right, top, _SIDE_WIDTH))
    cards = [_tools(session, screen, tools), level]
    below = Card(right, level.bottom - 2 * PADDING, _SIDE_WIDTH)
    if session.menu == "layers":
        wide = Card(width - MARGIN - _LAYERS_WIDTH, level.bottom - 2 * PADDING, _LAYERS_WIDTH)
        cards.append(_layers(session, wide))
    elif session.menu:
        cards.append(_menu(session, below))
    elif piece := session.piece:
        cards.append(_piece(session, piece, below))
    elif session.tool == "route" or session.layout.waypoints:
        cards.append(_route(session, below))
    sides = tuple(widget for card in cards for widget in card.widgets)
    is_pointing = not (session.entry or widget_at(sides, screen.to_cards(session.pointer)))
    course = route.course_of(session, screen, is_pointing=is_pointing)

    left = MARGIN + max(_TOOLS_WIDTH, _TITLE_WIDTH / screen.shrink if screen.shrink > 0.6 else 0)
    if session.entry:
        cards.append(entry_card(session, lambda: entries.question(session), left, right, top))
    else:
        hovered = widget_at(sides, screen.to_cards(session.pointer))
        text = session.message or advice.next_step(session, hovered.command if hovered else "")
        card = centred(left, right, top, text)
        cards.append(card)
        card.say(text, session.tone if session.message else "")
    foot = FOOTER / screen.shrink
    right = width - MARGIN - _LAYERS_WIDTH if session.menu == "layers" else right
    if session.offer:
        cards.append(offer_card(session, left, right, foot))
        foot += 69
    faults = [(each, "warning") for each in advice.faults_of(session.layout).values()]
    if course:
        faults.append(route.verdict_of(course, session.unit))
    if faults:
        card = centred(left, right, foot, *(text for text, _ in faults))
        for text, tone in faults:
            card.say(text, tone)
        cards.append(card.standing_on(foot))
    return tuple(widget for card in cards for widget in card.widgets), course


def _tools(session: Session, screen: Screen, card: Card) -> Card:
    in_hand = "picture" if "picture" in (session.selected, session.entry) else session.tool
    for name, tool in TOOLS.items():
        widget = widget_of(
            "tool", name.title(), name, tool.letter, "chosen" if name == in_hand else ""
        )
        card.row(
            widget,
            height=24,
            gap={"move": 4, "wall": 6, "start": 6, "route": 6, "tape": 6}.get(name, 0),
        )
    spacing = show_length(line_spacing(screen, METRES[session.unit]), session.unit)
    card.row(widget_of("note", f"Grid {spacing}" if session.snaps else "Grid off", detail="G"))
    return card


def _level(session: Session, card: Card) -> Card:
    card.row(
        widget_of("heading", str(session.layout.table.get("name") or "Untitled"), "type title")
    )
    status = "A demonstration" if session.is_demonstration else saving.status(session)
    card.row(
        widget_of("note", status, tone="" if session.is_saved else "warning"), height=16, gap=0
    )
    card.row(widget_of("field", "Vehicle", "vehicles", session.layout.vehicle_name), gap=8)
    if link := session.layout.table.get("source"):
        card.row(widget_of("field", "Layers", "layers", PurePath(link["file"]).name))
    card.row(*undo_buttons(session))
    card.row(button("Open", "levels"), button("Save", "save"), button("Save as", "type file"))
    if "bay" in session.layout.pieces:
        card.row(button("Can I get in? Try it", "drive", chosen=True), height=30, gap=8)
    return card


def _route(session: Session, card: Card) -> Card:
    card.row(widget_of("heading", "Route"))
    if session.tool == "route":
        card.row(widget_of("field", "Next leg", "gear", "reverse" if session.backs else "forward"))
    if session.layout.waypoints:
        card.row(widget_of("field", "Paper", "paper", session.paper))
        card.row(
            button("Print the sheet", "print", chosen=True),
            button("Clear", "clear"),
            shares=(2, 1),
            gap=8,
        )
    return card


def _layers(session: Session, card: Card) -> Card:
    drawing, roles = layers.drawing_of(session.layout), layers.roles_in(session)
    link = layers.wanted_link(session)
    if drawing and link["file"].lower().endswith(".dxf"):
        _units(link, link.get("unit") or drawing.coordinates.unit, card)
    if not roles:
        card.row(widget_of("note", "It has no layers to choose from"))
        return card
    rows = max(int((card.bottom - FOOTER - 50) / _LAYER_ROW), 4)
    pages, undecided = math.ceil(len(roles) / rows), layers.undecided_in(session)
    first = session.page % pages * rows
    for index, (layer, used) in enumerate([*roles.items()][first : first + rows]):
        name = one_line(layer)
        name = name if len(name) <= 24 else f"…{name[-21:]}"  # names differ most at their ends
        tones = {used: "used" if used == "ignore" or layer in undecided else "chosen"}
        choices = dict.fromkeys(layers.ROLES, widget_of("note", ""))
        for role in layers.roles_for(session, layer):
            choices[role] = widget_of(
                "choice", role, f"layer {role} {layer}", tone=tones.get(role, "")
            )
        cells = (widget_of("cell", name, f"layer show {layer}"), *choices.values())
        card.row(*cells, height=_LAYER_ROW - 2, gap=2 if index else 10, shares=(4.6, 1, 1, 1.25, 1))
    keeps_some = any(roles[name] != "ignore" for name in roles.keys() - undecided)
    buttons = [button("Ignore the rest", "rest" if undecided and keeps_some else "")]
    if pages > 1:
        buttons.append(button(f"More ({session.page % pages + 1} of {pages})", "page"))
    card.row(*buttons, button("Done", "layers"), gap=8)
    return card


def _units(link: Table, used: str, card: Card) -> None:
    """One that is only a guess is marked faintly."""
    is_guess = "unit" not in link and any("--unit" in each for each in link.get("doubts", ()))
    tones = {used: "used" if is_guess else "chosen"}
    choices = [
        widget_of("choice", unit, f"unit {unit}", tone=tones.get(unit, "")) for unit in layers.UNITS
    ]
    card.row(widget_of("cell", "Drawn in"), *choices, shares=(2.4, *[1] * len(choices)))


def _waypoint(session: Session, piece: Piece, card: Card) -> Card:
    heading = (gestures.edited_shape(session) or piece.shape).sizes.get("heading")
    card.row(
        widget_of("heading", f"Waypoint {session.layout.waypoints.index(session.selected) + 1}")
    )
    card.row(widget_of("field", "Comes in", "gear", "reverse" if piece.is_reverse else "forward"))
    card.row(
        widget_of(
            "field", "Heading", "type heading", "free" if heading is None else show_angle(heading)
        )
    )
    card.row(
        button("Free it", "" if heading is None else "free"),
        button("Split leg", "split"),
        button("Delete", "delete"),
        gap=8,
    )
    return card


def _menu(session: Session, card: Card) -> Card:
    if session.menu == "levels":
        card.row(button("A blank yard", "open"), button("A file…", "type level"))
        card.row(widget_of("note", "Or begin from a level"))
        card.grid([button(name, f"open {name}") for name in LEVELS.names], 2)
    else:
        names = sorted(VEHICLES.names, key=lambda name: not name.islower())  # everyday ones first
        used = session.layout.vehicle_name
        card.grid([button(name, f"vehicle {name}", chosen=name == used) for name in names], 2)
        card.row(button("Your own vehicle file…", "type vehicle"), gap=8)
    return card


def _piece(session: Session, piece: Piece, card: Card) -> Card:
    if piece.key == "via":
        return _waypoint(session, piece, card)
    kind = "Lawn" if piece.look == "grass" else piece.look.title()
    is_listed, name = piece.key in LISTS, str(piece.item.get("name", ""))
    card.row(widget_of("heading", kind))
    if is_listed:
        card.row(widget_of("field", "Name", "type name", name or "none"))
    for size, value in (gestures.edited_shape(session) or piece.shape).sizes.items():
        shown = show_angle(value) if size == "heading" else show_length(value, session.unit)
        card.row(widget_of("field", size.title(), f"type {size}", shown))
    if is_listed:
        stops = (
            "wheels only" if piece.is_kerb else "nothing" if piece.key == "line" else "everything"
        )
        card.row(widget_of("field", "Stops", "kerb", stops))
        looks = LOOKS.get(piece.key, ())
        buttons = [button(each, f"look {each}", chosen=each == piece.look) for each in looks]
        card.grid(buttons, 2 if len(looks) == 4 else 3)
        card.row(button("Copy", "copy"), button("Delete", "delete"), gap=8)
    elif piece.key == "area":
        card.row(button("Delete", "delete"), gap=8)
    elif piece.key == "picture":
        card.row(button("Set its scale", "scale", chosen=True), gap=8)
        card.row(button("Another…", "type picture"), button("Remove", "delete"))
    else:
        extra = {"bay": [button("Fit", "fit")], "exit": [button("Delete", "delete")]}
        if piece.key == "bay" and session.layout.rig.trailers:
            holds = "the whole rig" if holds_whole_rig(piece) else "the last trailer"
            card.row(widget_of("field", "Must hold", "holds", holds))
        card.row(button("Turn round", "reverse"), *extra.get(piece.key, ()), gap=8)
    return card
