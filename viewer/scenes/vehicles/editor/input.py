"""One tick of a user's input, sent to the card, the entry or the gesture that it is meant for."""

from collections.abc import Set

from viewer import requests
from viewer.scene.controls import Controls
from viewer.scenes.editing.cards import screen_seen, widget_at
from viewer.scenes.editing.saving import TAKEN_KEYS
from viewer.scenes.editing.screen import Screen
from viewer.scenes.vehicles.editor import (
    cards,
    commands,
    entries,
    gestures,
    layers,
    opening,
    output,
    pictures,
)
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.tools import TOOLS

KEYS = {tool.letter: name for name, tool in TOOLS.items() if tool.letter} | {
    "V": "vehicles",
    "CTRL+Z": "undo",
    "CTRL+Y": "redo",
    "CTRL+C": "copy",
    "CTRL+R": "drive",
    "CTRL+P": "print",
    "DELETE": "delete",
    "BACKSPACE": "delete",
    "ENTER": "accept",
    "SHIFT": "free",
}
_FARTHEST = 1e5  # metres from the origin that the pointer is followed


def follow(session: Session, controls: Controls, keys: list[str]) -> None:
    if controls.pointer:
        x, y = (max(-_FARTHEST, min(each, _FARTHEST)) for each in controls.pointer)
        session.pointer = complex(x, y)
    _take_keys(session, controls, keys)
    _take_held(session, controls, controls.held)
    chores = (opening.fetch_vehicle, pictures.load_picture, layers.follow_file, layers.reread)
    for chore in (*chores, output.print_route, output.keep_draft):
        with session.reporting():
            chore(session, controls)


def _take_keys(session: Session, controls: Controls, keys: list[str]) -> None:
    """Those that the window has handed over."""
    for key in keys:
        with session.reporting():
            if key in TAKEN_KEYS:
                commands.carry_out(TAKEN_KEYS[key], session, controls)
            else:
                entries.type_character(session, key)


def _take_held(session: Session, controls: Controls, held: Set[str]) -> None:
    before, session.held = set(session.held.split()), " ".join(sorted(held))
    for name in sorted((held - before) & set(KEYS.values()) - {"free"}):
        with session.reporting():
            commands.carry_out(
                "redo" if name == "undo" and "free" in held else name, session, controls
            )
    is_on_route = session.tool == "route" or session.selected in session.layout.waypoints
    with session.reporting():
        if "action" in held - before and is_on_route:
            commands.carry_out("gear", session, controls)
        gestures.follow_arrows(session)
        if "press" in held - before:
            _press(session, controls)
        elif session.grip:
            gestures.drag(session)
            if "press" not in held:
                gestures.release(session)
                if session.tool == "picture" and len(session.points) == 2:
                    entries.begin(session, "distance")


def _press(session: Session, controls: Controls) -> None:
    gestures.end_nudge(session)
    screen = screen_seen(controls) or Screen.showing(session.view)
    session.visible, session.point = screen.visible, screen.point
    # What was hit is recorded, so a run replays though a button or a label has moved since.
    target = _target(session)
    kind, name = controls.ask("target", requests.Remember(target)) or target
    if kind == "card":
        if name:
            commands.carry_out(name, session, controls)
    elif session.entry:
        # A click on the yard keeps a figure or a name that has been typed, as a form would.
        command = "accept" if entries.is_about_piece(session) else "cancel"
        commands.carry_out(command, session, controls)
    else:
        session.say("")
        session.menu = ""
        gestures.press(session, kind, name)
        if kind == "figure" and session.tool == "move":
            entries.begin(session, name)


def _target(session: Session) -> tuple[str, str]:
    """A "card" and the command of any button there, or else what is under the pointer."""
    screen = session.screen
    if widget := widget_at(cards.lay_out(session, screen), screen.to_cards(session.pointer)):
        return "card", widget.command
    return gestures.under_pointer(session, screen)
