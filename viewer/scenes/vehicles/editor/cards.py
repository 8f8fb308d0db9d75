"""Where each card and button lies, and what it says. Spots are x + yj from the bottom left."""

import textwrap
from typing import Literal, NamedTuple

from viewer.scenes.editing.screen import Screen
from viewer.scenes.vehicles.editor import advice, entries, gestures, saving
from viewer.scenes.vehicles.editor.commands import LOOKS, holds_whole_rig
from viewer.scenes.vehicles.editor.grid import line_spacing
from viewer.scenes.vehicles.editor.layout import LISTS, Piece
from viewer.scenes.vehicles.editor.lengths import show_angle, show_length
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.tools import TOOLS
from viewer.vehicles.formats.fields import METRES
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.vehicle_files import VEHICLES

_MARGIN, _PADDING, _GAP, _ROW = 20.0, 8.0, 4.0, 24.0
_TITLE_DEPTH, _TITLE_WIDTH, _FOOTER = 118.0, 150.0, 74.0  # points that the window takes
_TOOLS_WIDTH, _SIDE_WIDTH, _ADVICE_WIDTH = 132.0, 216.0, 640.0
_LETTER = 7.1  # the most that a letter of advice is wide, on average

Style = Literal["card", "heading", "note", "advice", "tool", "button", "field", "input"]


class Widget(NamedTuple):
    style: Style
    low: complex
    high: complex
    text: str = ""
    command: str = ""
    detail: str = ""  # at its right end
    tone: str = ""  # "chosen", "good", "bad", "warning" or none


class _Card:
    """Rows, from the top down."""

    def __init__(self, left: float, top: float, width: float) -> None:
        self._corner, self._width = complex(left + width, top), width
        self._left, self.bottom = left, top - _PADDING + _GAP
        self._rows: list[Widget] = []

    def row(
        self, *widgets: Widget, height: float = _ROW, gap: float = _GAP, inset: float = 0
    ) -> None:
        top, pitch = self.bottom - gap, (self._width - 2 * (_PADDING + inset) + _GAP) / len(widgets)
        self.bottom = top - height
        for column, widget in enumerate(widgets):
            left = self._left + _PADDING + inset + column * pitch
            low, high = complex(left, self.bottom), complex(left + pitch - _GAP, top)
            self._rows.append(widget._replace(low=low, high=high))

    def grid(self, widgets: list[Widget], columns: int) -> None:
        blank = [_widget("note", "")] * (-len(widgets) % columns)
        for first in range(0, len(widgets), columns):
            self.row(*(widgets + blank)[first : first + columns], height=22, gap=3)

    def say(self, text: str, tone: str = "") -> None:
        columns = int((self._width - 2 * _PADDING) / _LETTER)
        for line in textwrap.wrap(text, columns, max_lines=5, break_on_hyphens=False):
            self.row(_widget("advice", line, tone=tone), height=17)

    @property
    def widgets(self) -> list[Widget]:
        return [
            Widget("card", complex(self._left, self.bottom - _PADDING), self._corner),
            *self._rows,
        ]


def _widget(style: Style, text: str, command: str = "", detail: str = "", tone: str = "") -> Widget:
    return Widget(style, 0j, 0j, text, command, detail, tone)


def _button(text: str, command: str, *, chosen: bool = False) -> Widget:
    return _widget("button", text, command, tone="chosen" if chosen else "")


def lay_out(session: Session, screen: Screen) -> tuple[Widget, ...]:
    width, top = screen.size.real, screen.size.imag - _MARGIN
    right = width - _MARGIN - _SIDE_WIDTH
    tools = _Card(_MARGIN, screen.size.imag - _TITLE_DEPTH / screen.shrink, _TOOLS_WIDTH)
    level = _level(session, _Card(right, top, _SIDE_WIDTH))
    cards = [_tools(session, screen, tools), level]
    below = _Card(right, level.bottom - 2 * _PADDING, _SIDE_WIDTH)
    if session.menu:
        cards.append(_menu(session, below))
    elif piece := session.piece:
        cards.append(_piece(session, piece, below))

    left = _MARGIN + max(_TOOLS_WIDTH, _TITLE_WIDTH / screen.shrink if screen.shrink > 0.6 else 0)
    middle, room = (left + right) / 2, min(right - left - 4 * _PADDING, _ADVICE_WIDTH)

    def centred(top: float, letters: int) -> _Card:
        width = min(room, (letters + 1) * _LETTER + 2 * _PADDING)
        return _Card(middle - width / 2, top, width)

    if session.entry:
        cards.append(_entry(session, centred(top, max(len(entries.question(session)), 64))))
    else:
        buttons = tuple(widget for card in cards for widget in card.widgets)
        hovered = widget_at(buttons, screen.to_cards(session.pointer))
        text = session.message or advice.next_step(session, hovered.command if hovered else "")
        cards.append(card := centred(top, len(text)))
        card.say(text, session.tone if session.message else "")
    foot = _FOOTER / screen.shrink
    if session.offer:
        cards.append(card := centred(foot + 61, 52))
        card.say(f"You have unsaved work from {session.offer_time}.", "warning")
        card.row(
            _button("Reopen it", "reopen", chosen=True), _button("Delete it", "discard"), inset=50
        )
        foot += 69
    if faults := list(advice.faults_of(session.layout).values()):
        cards.append(card := centred(foot + 21 * len(faults) + 12, max(map(len, faults))))
        for fault in faults:
            card.say(fault, "warning")
    return tuple(widget for card in cards for widget in card.widgets)


def widget_at(widgets: tuple[Widget, ...], spot: complex) -> Widget | None:
    """The topmost."""
    for widget in reversed(widgets):
        low, high = widget.low, widget.high
        if low.real <= spot.real <= high.real and low.imag <= spot.imag <= high.imag:
            return widget
    return None


def _tools(session: Session, screen: Screen, card: _Card) -> _Card:
    in_hand = "picture" if "picture" in (session.selected, session.entry) else session.tool
    for name, tool in TOOLS.items():
        widget = _widget(
            "tool", name.title(), name, tool.letter, "chosen" if name == in_hand else ""
        )
        card.row(
            widget, height=27, gap={"move": _GAP, "wall": 8, "start": 8, "tape": 8}.get(name, 0)
        )
    spacing = show_length(line_spacing(screen, METRES[session.unit]), session.unit)
    card.row(_widget("note", f"Grid {spacing}" if session.snaps else "Grid off", detail="G"))
    return card


def _level(session: Session, card: _Card) -> _Card:
    table, file = session.layout.table, saving.file_name(session)
    card.row(_widget("heading", str(table.get("name") or "Untitled"), "type title"))
    if session.is_demonstration:
        status = "A demonstration"
    elif session.is_saved:
        status = f"Saved as {file}" if file else "No changes to save"
    else:
        status = "Not saved yet"
    card.row(_widget("note", status, tone="" if session.is_saved else "warning"), height=16, gap=0)
    card.row(_widget("field", "Vehicle", "vehicles", session.layout.vehicle_name), gap=8)
    card.row(
        _button("Undo", "undo" * bool(session.undo)), _button("Redo", "redo" * bool(session.redo))
    )
    card.row(_button("Open", "levels"), _button("Save", "save"), _button("Save as", "type file"))
    card.row(_button("Can I get in? Try it", "drive", chosen=True), height=30, gap=8)
    return card


def _menu(session: Session, card: _Card) -> _Card:
    if session.menu == "levels":
        card.row(_button("A blank yard", "open"), _button("A file…", "type level"))
        card.row(_widget("note", "Or begin from a level"))
        card.grid([_button(name, f"open {name}") for name in LEVELS.names], 2)
    else:
        names = sorted(VEHICLES.names, key=lambda name: not name.islower())  # everyday ones first
        used = session.layout.vehicle_name
        card.grid([_button(name, f"vehicle {name}", chosen=name == used) for name in names], 2)
        card.row(_button("Your own vehicle file…", "type vehicle"), gap=8)
    return card


def _piece(session: Session, piece: Piece, card: _Card) -> _Card:
    kind = "Lawn" if piece.look == "grass" else piece.look.title()
    is_listed, name = piece.key in LISTS, str(piece.item.get("name", ""))
    card.row(_widget("heading", kind))
    if is_listed:
        card.row(_widget("field", "Name", "type name", name or "none"))
    for size, value in (gestures.edited_shape(session) or piece.shape).sizes.items():
        shown = show_angle(value) if size == "heading" else show_length(value, session.unit)
        card.row(_widget("field", size.title(), f"type {size}", shown))
    if is_listed:
        stops = (
            "wheels only" if piece.is_kerb else "nothing" if piece.key == "line" else "everything"
        )
        card.row(_widget("field", "Stops", "kerb", stops))
        looks = LOOKS.get(piece.key, ())
        buttons = [_button(each, f"look {each}", chosen=each == piece.look) for each in looks]
        card.grid(buttons, 2 if len(looks) == 4 else 3)
        card.row(_button("Copy", "copy"), _button("Delete", "delete"), gap=8)
    elif piece.key == "picture":
        card.row(_button("Set its scale", "scale", chosen=True), gap=8)
        card.row(_button("Another…", "type picture"), _button("Remove", "delete"))
    else:
        extra = {"bay": [_button("Fit", "fit")], "exit": [_button("Delete", "delete")]}
        if piece.key == "bay" and session.layout.rig.trailers:
            holds = "the whole rig" if holds_whole_rig(piece) else "the last trailer"
            card.row(_widget("field", "Must hold", "holds", holds))
        card.row(_button("Turn round", "reverse"), *extra.get(piece.key, ()), gap=8)
    return card


def _entry(session: Session, card: _Card) -> _Card:
    card.say(entries.question(session))
    if session.entry != "replace":
        card.row(
            _widget("input", session.typed, tone="chosen" * session.is_suggested),
            height=30,
            gap=8,
            inset=30,
        )
    if session.message:
        card.say(session.message, session.tone)
    yes = {"replace": "Replace", "file": "Save"}.get(session.entry, "OK")
    card.row(_button(yes, "accept", chosen=True), _button("Cancel", "cancel"), gap=8, inset=120)
    return card
