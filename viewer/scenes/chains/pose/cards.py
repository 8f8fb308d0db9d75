"""The cards of `pose`: its file, and the table of bones, in which any figure can be typed."""

import re

import numpy as np

from viewer.base.errors import InputError, quoted
from viewer.base.values import fold
from viewer.chains.planar.segments import OVER_A_TURN
from viewer.chains.planar.skeleton_files import LENGTH_RANGE, LONGEST_NAME
from viewer.scene.scene import State
from viewer.scenes.chains import stage
from viewer.scenes.chains.pose import edits
from viewer.scenes.chains.pose.session import Session
from viewer.scenes.editing import cards, saving
from viewer.scenes.editing.cards import FOOTER, MARGIN, PADDING, Card, button, widget_of
from viewer.scenes.editing.figures import FIGURE, parse_degrees, parse_figure
from viewer.scenes.editing.screen import Screen
from viewer.scenes.editing.widgets import Widget

_WIDTH, _ROW = 336.0, 20.0  # points
_NOTES_WIDTH = 380.0  # points that the title and the notes take at the top left
# Each column's share of the width, and what is asked when it is clicked.
_COLUMNS = {
    "name": (2.1, "What is this bone called?"),
    "length": (1.1, "How long is “{}”, in the skeleton's own unit?"),
    "angle": (1, "What is the angle of “{}”, in degrees?"),
    "low": (1, "What is the low limit of “{}”, in degrees?"),
    "high": (1, "What is the high limit of “{}”, in degrees?"),
}


def lay_out(session: Session, state: State, screen: Screen) -> tuple[Widget, ...]:
    top, right = screen.size.imag - MARGIN, screen.size.real - MARGIN - _WIDTH
    left, foot = _NOTES_WIDTH * screen.shrink, FOOTER / screen.shrink
    shown = [_table(session, state, Card(right, top, _WIDTH), foot)]
    if session.entry:
        shown.append(cards.entry_card(session, lambda: _question(session, state), left, right, top))
    elif session.message:
        shown.append(cards.centred(left, right, top, session.message))
        shown[-1].say(session.message, session.tone)
    if session.offer:
        shown.append(cards.offer_card(session, left, right, foot))
    return tuple(widget for card in shown for widget in card.widgets)


def _table(session: Session, state: State, card: Card, foot: float) -> Card:
    """A long one shows the rows around the chosen bone."""
    card.row(widget_of("heading", session.title or "Untitled"))
    tone = "" if session.is_saved else "warning"
    card.row(widget_of("note", saving.status(session), tone=tone), height=16, gap=0)
    files = button("Save", "save"), button("Save as", "type file")
    card.row(*cards.undo_buttons(session), *files, gap=8)

    shares, chosen = [share for share, _ in _COLUMNS.values()], int(state["chosen"])
    titles = (widget_of("cell", "", detail=name.title()) for name in list(_COLUMNS)[1:])
    card.row(widget_of("cell", "Bone"), *titles, height=_ROW, gap=8, shares=shares)
    rows = _rows(session, state)
    count = max(1, min(len(rows) - 1, int((card.bottom - foot - PADDING) / _ROW)))
    first = int(np.clip(chosen - count // 2, 1, len(rows) - count))
    for bone in range(first, first + count):
        tone, (name, *figures) = "warning" if bone == chosen else "", rows[bone].items()
        cells = [widget_of("cell", name[1], f"type name {bone}", tone=tone)]
        cells += [widget_of("cell", "", f"type {key} {bone}", text, tone) for key, text in figures]
        card.row(*cells, height=_ROW, gap=0, shares=shares)
    return card


def _rows(session: Session, state: State) -> list[dict[str, str]]:
    skeleton = session.skeleton(state)
    columns = skeleton.names, skeleton.lengths, skeleton.angles, *skeleton.limits.T
    return [
        dict(zip(_COLUMNS, (name, f"{length:.4g}", *map(show_degrees, angles)), strict=True))
        for name, length, *angles in zip(*columns, strict=True)
    ]


def show_degrees(angle: float) -> str:
    return f"{np.degrees(angle):z.0f}°".replace("-", "−")


def _question(session: Session, state: State) -> str:
    column, bone = session.entry.split()
    return _COLUMNS[column][1].format(session.names_in(state)[int(bone)])


def begin_entry(session: Session, state: State, column: str, bone: int) -> None:
    session.begin_entry(f"{column} {bone}", _rows(session, state)[bone][column])


def accept_entry(session: Session, state: State) -> None:
    """Change the state as the entry says. A refusal leaves the text there, to be mended."""
    (column, row), text = session.entry.split(), session.typed.strip()
    if session.is_suggested:  # or the rounding of what is shown would be an edit
        pass
    elif column == "name":
        _set_name(session, state, int(row), text)
    elif column == "length":
        _set_length(session, state, int(row), text)
    else:
        _set_angle(state, int(row), column, np.radians(parse_degrees(text)))
    session.let_go()


def _set_name(session: Session, state: State, bone: int, name: str) -> None:
    others = [each for row, each in enumerate(session.names_in(state)) if row != bone]
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A name has 1 to {LONGEST_NAME} characters.")
    if fold(name) in map(fold, others):
        raise InputError(f"The name {quoted(name)} is taken. Give this bone another.")
    session.rename(state, bone, name)


def _set_length(session: Session, state: State, bone: int, text: str) -> None:
    if not re.fullmatch(FIGURE, text):
        raise InputError(f"{quoted(text)} is not a length. Type a number alone, such as 0.45.")
    if not LENGTH_RANGE[0] <= (length := parse_figure(text)) <= LENGTH_RANGE[1]:
        raise InputError("A length is from a millionth to a million.")
    state["lengths"][bone] = length * state["scale"]
    edits.lay_out(state)
    is_on_stage = (np.abs(state["joints"] - stage.CENTRE) <= stage.CENTRE).all()
    if not (is_on_stage and edits.LENGTHS[0] <= state["lengths"][bone] <= edits.LENGTHS[1]):
        session.refit(state)


def _set_angle(state: State, bone: int, column: str, angle: float) -> None:
    """A limit pushes the bone."""
    low, high = state["limits"][bone]
    if column == "angle":
        edits.set_angle(state, bone, angle)
        return
    low, high = (angle, high) if column == "low" else (low, angle)
    if low > high + 1e-12:
        raise InputError("The low limit cannot pass the high one. Move the other one first.")
    if high - low > OVER_A_TURN or abs(angle) > OVER_A_TURN:
        raise InputError("Limits here lie within ±360°, and at most one turn apart.")
    state["limits"][bone] = min(low, high), high
    state["angles"][bone] = np.clip(state["angles"][bone], *state["limits"][bone])
    edits.lay_out(state)
