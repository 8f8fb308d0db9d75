"""The `pose` scene: its idle sway, and where each press, key and button goes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from viewer import requests
from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.base.errors import InputError
from viewer.chains import forward
from viewer.chains.planar.skeleton_files import SKELETONS, Skeleton, skeleton_text
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import document_setting, old_rule, setting
from viewer.scenes.chains import pulling, stage
from viewer.scenes.chains.pose import cards, drawing, edits, gestures, handles
from viewer.scenes.chains.pose.handles import Handle, Kind
from viewer.scenes.chains.pose.session import Session
from viewer.scenes.editing import saving
from viewer.scenes.editing.cards import screen_seen, widget_at
from viewer.scenes.editing.screen import Screen
from viewer.scenes.editing.session import SAVING_ENTRIES
from viewer.scenes.editing.widgets import Theme, Widget, painted

_THEME = Theme(palette.CHAINS)
_FARTHEST = 5000.0  # px from the origin that the pointer counts
_KEYS = ("add_bone", "obstacle", "remove", "undo", "action", "redo")  # in the order that they act
_RESHAPING = (Kind.BASE, Kind.LOW, Kind.HIGH, Kind.STRETCH, Kind.ADD, Kind.DISC, Kind.RIM)
_EASING = 0.25  # of the way back from the sway, in each tick
_OLD_UNDO_ROOM = 8000  # numbers, of which a step took 9 a joint, 3 an obstacle, and 2


class Pose(Scene):
    """Build your own arm or skeleton, pose it, and see where its tips can reach."""

    class Settings:
        skeleton: Document[Skeleton] = document_setting(
            "arm", SKELETONS, help="The skeleton to start from."
        )
        region: bool = setting(True, key="E", help="Show the region that a tip can reach.")
        guides: bool = setting(False, help="Show every joint's range.")
        old_edits: bool = old_rule("The sway is an edit, pins move with the base, undo is short.")

    settings: Settings
    keys = {  # noqa: RUF012
        "B": "add_bone",
        "O": "obstacle",
        "Delete": "remove",
        "Backspace": "remove",
        "Ctrl+Z": "undo",
        "Ctrl+Y": "redo",
    }
    hints = (
        ("Drag", "a joint or a bone"),
        ("B", "bone"),
        ("O", "obstacle"),
        ("Delete", "remove"),
        ("Ctrl+Z", "undo"),
        ("Ctrl+S", "save the skeleton"),
        ("Space", "pin a joint"),
    )

    @property
    def skeleton(self) -> Skeleton:
        """As the user has left it, in the unit and the place of the one that it started from."""
        state = self.state()
        session = Session.of(state)
        skeleton = session.skeleton(session.entries() if state["swayed"] else state)
        return replace(skeleton, source=self.settings.skeleton.path)

    def start(self) -> State:
        state = pulling.start_mouse((500, 60)) | {
            "grip": np.zeros(2),  # from the pointer to the held thing, or else its angle or length
            "keys": np.zeros(len(_KEYS), bool),
            "undo_room": np.array(0),  # that the steps would take up under the old rule
        }
        session = _open(self.settings.skeleton, state)
        return state | session.arrays()

    def autopilot(self, state: State) -> Controls:
        """Pull the tip along the path that it takes as its joints sway. Nothing else is changed."""
        tip = int(state["tip"])
        if state["entry"].size:
            return Controls()
        if not (state["itself"] and state["pressed"]):
            return Controls(pointer=state["joints"][tip], held={"press"})
        phases = self.tick / self.rate * (0.5 + 0.17 * (np.arange(len(state["limits"])) % 4))
        low, high = state["limits"].T
        angles = (low + high) / 2 + np.minimum(0.36 * (high - low), 1.0) * np.sin(
            phases + self.seed % 997
        )
        lure = forward(state["lengths"], angles, base=state["joints"][0], parents=state["parents"])
        pointer = state["pointer"] + min(self.tick / 900, 0.06) * (lure[tip] - state["pointer"])
        return Controls(pointer=pointer, held={"press"})

    def advance(self, state: State, controls: Controls) -> None:
        session = Session.of(state)
        if self.tick == 0:
            saving.begin(session, controls, self.settings.skeleton)
        wanted = _keys_wanted(session)
        typed = saving.keys_pressed(controls, wanted)
        began, ended = pulling.read_mouse(state, controls)
        state["pointer"] = state["pointer"].clip(-_FARTHEST, _FARTHEST)
        down = np.array([name in controls.held for name in _KEYS])
        pressed, state["keys"] = np.flatnonzero(down & ~state["keys"]), down

        if ended or len(pressed) or (typed and not controls.playing_itself):
            self._let_go(session, state)
        for key in typed:
            if key in saving.TAKEN_KEYS:
                self._carry_out(saving.TAKEN_KEYS[key], session, state, controls)
            else:
                session.type_character(key)
        for index in pressed:
            self._carry_out(_KEYS[index], session, state, controls)
        if began:
            self._press(session, state, controls)
        elif state["held"][0] and (state["strayed"] >= pulling.CLICK or controls.playing_itself):
            gestures.drag(state, can_crouch=not self.settings.old_edits)
        elif state["swayed"] and not state["held"][0]:
            _ease_back(session, state)

        with session.reporting():
            saving.keep_draft(session, controls, partial(_text_of, session))
        if _keys_wanted(session) != wanted:  # or the next key would reach the window
            controls.ask("next keys", _keys_wanted(session))
        state.update(session.arrays())

    def view(self, state: State) -> Rectangle:
        return -70.0, 0.0, stage.WIDTH + 145, stage.HEIGHT  # the table of bones is on the right

    def draw(self, state: State, picture: Picture) -> None:
        session, screen = Session.of(state), Screen(picture.visible, picture.point)
        held, widgets = gestures.held(state), cards.lay_out(session, state, screen)
        hovered = None if held.kind or state["itself"] else _under_pointer(widgets, state, screen)
        hot = held if state["pressed"] else handles.handle_at(state, complex(*state["pointer"]))
        hot = Handle() if hovered or session.entry else hot
        stage.draw_bare_floor(picture)
        if self.settings.region:
            name = session.names_in(state)[state["tip"]]
            drawing.draw_region(picture, state, name, is_changing=held.kind in _RESHAPING)
        drawing.draw_obstacles(picture, state, hot)
        drawing.draw_skeleton(picture, state, hot)
        if self.settings.guides:
            drawing.draw_ranges(picture, state)
        buttons = handles.buttons(state)
        if held.kind and state["strayed"] >= pulling.CLICK:  # they would only be in the way
            buttons = {kind: buttons[kind] for kind in (Kind.LOW, Kind.HIGH) if kind in buttons}
        drawing.draw_angles(picture, state, buttons)
        drawing.draw_handles(picture, state, buttons, hot)
        if held.kind == Kind.JOINT:
            pulling.draw_hand(picture, state["joints"][held.row], state["pointer"] + state["grip"])
        is_on_cell = hovered and hovered.style == "cell" and hovered.command
        advice = "Click to type it" if is_on_cell else handles.ADVICE.get(hot.kind)
        if advice and not (state["itself"] or session.message or session.entry):
            picture.note(advice, colour=palette.TEXT)
        picture.include(painted(widgets, screen, hovered, _THEME))

    def _press(self, session: Session, state: State, controls: Controls) -> None:
        if controls.playing_itself:
            state["swayed"] = np.array(True)
            gestures.press(session, state)
            return
        _end_sway(session, state)
        screen = screen_seen(controls)
        widget = screen and _under_pointer(cards.lay_out(session, state, screen), state, screen)
        # What was hit is recorded, so a run replays though a button has moved since.
        target = requests.Remember({"command": widget.command} if widget else {})
        command = (controls.ask("target", target) or {}).get("command")
        # A click elsewhere keeps a figure or a name that has been typed, as a form would.
        if session.entry and command not in ("", "accept", "cancel"):
            ending = "cancel" if session.entry in SAVING_ENTRIES else "accept"
            self._carry_out(ending, session, state, controls)
            command = "" if session.entry or command is None else command
        if command:
            self._carry_out(command, session, state, controls)
        elif command is None:
            session.say("")
            with session.reporting():
                gestures.press(session, state)

    def _let_go(self, session: Session, state: State) -> None:
        was_holding = gestures.held(state).kind
        gestures.release(state)
        state["swayed"] &= not self.settings.old_edits
        if was_holding and not state["swayed"]:
            _conclude(session, state)

    def _carry_out(self, command: str, session: Session, state: State, controls: Controls) -> None:
        """That of a key or of a button."""
        session.say("")
        with session.reporting():
            match command.split():
                case ["save"] if session.file:
                    _save(session, controls, session.file)
                case ["save"] | ["type", "file"]:
                    session.begin_entry("file", saving.suggested_file(session, SKELETONS.names))
                case ["accept"] if session.entry in SAVING_ENTRIES:
                    _save(session, controls, session.typed)
                case ["accept"] if session.entry:
                    _end_sway(session, state)
                    cards.accept_entry(session, state)
                    _conclude(session, state)
                case ["cancel"] if session.entry:
                    session.let_go()
                case ["cancel"] if not session.is_saved:
                    saving.warn(session, controls, partial(_text_of, session))
                case ["delete"]:
                    session.backspace()
                case ["type", column, bone]:
                    gestures.choose(state, int(bone))
                    cards.begin_entry(session, state, column, int(bone))
                case ["undo" | "redo"]:
                    self._retrace(command, session, state)
                case ["reopen"]:
                    reopen = partial(_reopen, session, state)
                    saving.reopen_offer(session, controls, SKELETONS, reopen)
                case ["discard"]:
                    saving.discard_offer(session, controls)
                case [name] if name in _KEYS and not session.entry:
                    _end_sway(session, state)
                    gestures.press_key(session, state, name)
                    _conclude(session, state)

    def _retrace(self, command: str, session: Session, state: State) -> None:
        if not (session.undo if command == "undo" else session.redo):
            raise InputError(f"There is nothing to {command}.")
        if command == "redo":
            state["undo_room"] += _old_size_of(session)
            session.step_on()
        else:
            session.step_back()
            if self.settings.old_edits and _old_size_of(session) > state["undo_room"]:
                session.step_on()
                raise InputError("There is nothing to undo.")
            state["undo_room"] -= _old_size_of(session)
        session.restore(state)
        state["swayed"] = np.array(False)
        for name in ("tip", "chosen"):
            state[name] = np.array(min(int(state[name]), len(state["parents"]) - 1))


def _open(document: Document[Skeleton], state: State) -> Session:
    session = Session.on(document, state)
    state.update(
        pins=state["joints"].copy(),  # where the joints were as the drag began
        chosen=np.array(min(2, len(state["parents"]) - 1)),  # the bone whose handles show
        tip=_first_tip(state["parents"]),  # the joint whose region shows
        held=np.array(Handle()),
        swayed=np.array(False),  # whether the pose is the scene's own, and not the user's
    )
    return session


def _reopen(session: Session, state: State, draft: Document[Skeleton]) -> None:
    vars(session).update(vars(_open(draft, state)))


def _first_tip(parents: Array) -> Array:
    """The one with the most bones behind it."""
    behind = np.zeros(len(parents), int)
    for bone in range(1, len(behind)):
        behind[bone] = behind[parents[bone]] + 1
    return np.array(behind.argmax())


def _keys_wanted(session: Session) -> requests.Keys:
    return saving.keys_wanted(session, is_typing=bool(session.entry), is_busy=False)


def _under_pointer(widgets: tuple[Widget, ...], state: State, screen: Screen) -> Widget | None:
    return widget_at(widgets, screen.to_cards(complex(*state["pointer"])))


def _conclude(session: Session, state: State) -> None:
    """Make what has been done to the state a step that can be undone."""
    edits.centre_free_ranges(state)
    edits.keep_clear(state)
    if (work := session.snapshot(state)) != session.work:
        room = min(state["undo_room"] + _old_size_of(session), _OLD_UNDO_ROOM)
        state["undo_room"] = np.array(room)
        session.record(work)


def _old_size_of(session: Session) -> int:
    entries = session.entries()
    return 9 * len(entries["parents"]) + entries["obstacles"].size + 2


def _ease_back(session: Session, state: State) -> None:
    way = session.entries()["angles"] - state["angles"]
    state["angles"] += _EASING * way
    edits.lay_out(state)
    if np.abs(way).max() < 0.01:
        _end_sway(session, state)


def _end_sway(session: Session, state: State) -> None:
    if state["swayed"]:
        session.restore(state)
        state["swayed"] = np.array(False)


def _text_of(session: Session, original: Path | None = None) -> str:
    return skeleton_text(session.skeleton(session.entries()), original)


def _save(session: Session, controls: Controls, name: str) -> None:
    saving.save(session, controls, name, lambda _, like: _text_of(session, like), session.title)
