"""What the user types: a figure, a name or a path."""

import cmath
import os
import re

from viewer import requests
from viewer.base.errors import InputError
from viewer.scene.controls import Controls
from viewer.scenes.editing import saving
from viewer.scenes.editing.session import OPENING_ENTRIES, PATH_ENTRIES, SAVING_ENTRIES
from viewer.scenes.vehicles.editor import gestures, output, pictures
from viewer.scenes.vehicles.editor.dimensions import gaps_around
from viewer.scenes.vehicles.editor.lengths import parse_angle, parse_length, show_angle, show_length
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.shapes import Outline
from viewer.scenes.vehicles.editor.tools import TOOLS
from viewer.vehicles.formats.level_files import LEVELS

_LONGEST_NAME, _LONGEST_TEXT = 200, 1000
_QUESTIONS = {
    "length": "How long is it?",
    "width": "How wide is it?",
    "side": "How long is that side?",
    "gap": "How wide is that gap? What you have selected will move.",
    "heading": "Which way does it face? 0° is to the right, and 90° is up.",
    "stride": "How far is it to the next corner?",
    "distance": "How far apart are those two places, on the ground?",
    "name": "What is it called? The planner uses this name.",
    "title": "What is this level called?",
    "level": "Type the path of a level file or a drawing, or drop one on the window.",
    "vehicle": "Type the path of a vehicle file.",
    "picture": "Drop a site plan or a photograph from above on the window, or type its path.",
}


def question(session: Session) -> str:
    return _QUESTIONS[session.entry.split()[0]]


def is_about_piece(session: Session) -> bool:
    return bool(session.selected) and session.entry not in PATH_ENTRIES


def begin(session: Session, entry: str) -> None:
    """With what it is now, for the first key to replace."""
    session.entry, session.menu, session.grip = entry, "", ""
    session.begin_entry(entry, _present_value(session))


def _present_value(session: Session) -> str:
    entry, piece = session.entry, session.piece
    if entry == "file":
        return saving.suggested_file(session, LEVELS.names)
    if entry in ("title", "name"):
        return str(
            (piece.item if piece and entry == "name" else session.layout.table).get("name", "")
        )
    if entry == "heading" and piece and entry in piece.shape.sizes:
        return show_angle(piece.shape.sizes[entry])
    if piece and entry in piece.shape.sizes:
        return show_length(piece.shape.sizes[entry], session.unit)
    if piece and entry.startswith(("gap", "side")):
        start, end = _line_named(session)
        return show_length(abs(end - start), session.unit)
    return ""


def _line_named(session: Session) -> tuple[complex, complex]:
    kind, number = session.entry.split()
    shape = session.layout.pieces[session.selected].shape
    if kind == "side" and isinstance(shape, Outline):
        return shape.edges[int(number)]
    return gaps_around(session.layout, session.selected, shape)[int(number)]


def keys_wanted(session: Session) -> requests.Keys:
    is_typing = bool(session.entry) or _is_chaining(session)
    is_busy = session.tool != "move" or bool(session.selected or session.menu)
    return saving.keys_wanted(session, is_typing=is_typing, is_busy=is_busy)


def _is_chaining(session: Session) -> bool:
    return bool(session.points) and TOOLS[session.tool].manner == "chain"


def type_character(session: Session, character: str) -> None:
    if not session.entry and _is_chaining(session) and re.fullmatch(r"[\d.,]", character):
        begin(session, "stride")
    is_name = session.entry in ("name", "title")
    session.type_character(character, _LONGEST_NAME if is_name else _LONGEST_TEXT)


def accept(session: Session, controls: Controls) -> None:
    """A refusal leaves the text there, to be mended."""
    entry, text = session.entry, session.typed.strip()
    if entry in SAVING_ENTRIES:
        output.save(session, controls, text)
        return
    if entry in OPENING_ENTRIES:
        _open(session, controls, text.strip("'\""))
    elif entry == "title":
        session.edit(session.layout.with_keys(name=text or None))
    elif entry == "stride":
        last = session.points[-1]
        way = cmath.phase(gestures.aim(session, session.screen) - last)
        gestures.add_point(session, last + cmath.rect(parse_length(text, session.unit), way))
    elif entry == "distance":
        first, second = session.points
        pictures.scale_picture(session, parse_length(text, session.unit) / abs(second - first))
        session.tool, session.points = "move", ()
        session.say(
            "The picture is to scale. Trace it with the tools, and place the start and the bay.",
            "good",
        )
    elif not session.is_suggested:  # or the rounding of what is shown would be an edit
        _change_piece(session, text)
    session.entry = ""


def _open(session: Session, controls: Controls, path: str) -> None:
    if not path:
        raise InputError("Type a path, or press Esc.")
    # A saved run hides the keys that spelt it, and holds this as it does any other path.
    typed = {"path": os.path.abspath(os.path.expanduser(path))}  # noqa: PTH100, PTH111
    path = (controls.ask("typed path", requests.Remember(typed)) or typed)["path"]
    session.typed = ""
    if session.entry == "picture":
        session.loading = path
    elif session.entry == "vehicle":
        session.fetching = path
    else:
        controls.emit("open", scene="editor", settings={"level": path})


def _change_piece(session: Session, text: str) -> None:
    entry, name, layout = session.entry, session.selected, session.layout
    piece = layout.pieces[name]
    if entry == "name":
        session.amend(name=text or None)
        return
    value = parse_angle(text) if entry == "heading" else parse_length(text, session.unit)
    if entry.startswith("gap"):
        start, end = _line_named(session)
        shape = piece.shape.moved((end - start) * (1 - value / abs(end - start)))
    elif name == "picture" and entry != "heading":
        pictures.scale_picture(session, value / piece.shape.sizes[entry])
        return
    else:
        shape = piece.shape.sized(entry, value)
    session.put(name, layout.reshaped(name, shape))
