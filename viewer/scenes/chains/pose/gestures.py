"""What a press, a drag and a key do to the skeleton in the state."""

import cmath

import numpy as np

from viewer.base.arrays import Array
from viewer.scene.scene import State
from viewer.scenes.chains import pulling
from viewer.scenes.chains.pose import edits, handles
from viewer.scenes.chains.pose.handles import Handle, Kind
from viewer.scenes.chains.pose.session import Session

_NEW_LENGTH = 60.0  # px


def held(state: State) -> Handle:
    return Handle(Kind(state["held"][0]), int(state["held"][1]))


def press(session: Session, state: State) -> None:
    pointer = state["pointer"]
    kind, row = handles.handle_at(state, complex(*pointer))
    state.update(pins=state["joints"].copy(), grip=np.zeros(2), strayed=np.array(0.0))
    if kind in (Kind.JOINT, Kind.BASE):
        state["grip"] = state["joints"][row] - pointer
        state["tip"] = np.array(row or state["tip"])
    elif kind == Kind.BONE:
        start, span = handles.span_of(state, row)
        state["grip"][0] = cmath.phase(span) - cmath.phase(complex(*pointer) - start)
        choose(state, row)
    elif kind == Kind.STRETCH:
        state["grip"][0] = state["lengths"][row] - _along(state, row)
    elif kind == Kind.ADD:
        span = handles.span_of(state, row)[1] if row else -1j
        end = complex(*state["joints"][row]) + _NEW_LENGTH * span / abs(span) * cmath.exp(-0.5j)
        _add_bone(session, state, np.array([end.real, end.imag]))
        row = int(state["chosen"])
    elif kind == Kind.TRAY:
        edits.add_obstacle(state, pointer)
        kind, row = Kind.DISC, len(state["obstacles"]) - 1
    elif kind == Kind.DISC:
        state["grip"] = state["obstacles"][row, :2] - pointer
    elif kind == Kind.PIN:
        state["pinned"][row] ^= True
    state["held"] = np.array([kind, row])
    if kind == Kind.REMOVE:
        _remove_bone(state, row)


def drag(state: State, *, can_crouch: bool) -> None:
    """With `can_crouch`, pins hold while the root is dragged, and do not move with it."""
    (kind, row), pointer, grip = held(state), state["pointer"], state["grip"]
    is_root = kind in (Kind.JOINT, Kind.BASE) and edits.is_part_of_root(state, row)
    if can_crouch and is_root and state["pinned"].any():
        edits.pull_root(state, row, pointer + grip)
    elif kind == Kind.JOINT:
        state["grip"] = 0.8 * grip  # the joint slips under the pointer
        edits.pull(state, row, pointer + state["grip"])
    elif kind == Kind.BASE:
        edits.lay_out(state, pointer + grip)
    elif kind in (Kind.BONE, Kind.LOW, Kind.HIGH):
        heading = cmath.phase(complex(*pointer) - handles.span_of(state, row)[0])
        if kind == Kind.BONE:
            edits.turn(state, row, heading + grip[0])
        else:
            edits.move_limit(state, row, kind - Kind.LOW, heading)
    elif kind == Kind.STRETCH:
        edits.stretch(state, row, _along(state, row) + grip[0])
    elif kind == Kind.ADD:
        edits.place_end(state, row, pointer)
    elif kind == Kind.DISC:
        state["obstacles"][row, :2] = pointer + grip
    elif kind == Kind.RIM:
        edits.resize_obstacle(state, row, np.hypot(*(pointer - state["obstacles"][row, :2])))
    if kind in (Kind.DISC, Kind.RIM):
        edits.keep_clear(state)


def release(state: State) -> None:
    kind, row = held(state)
    if kind in (Kind.JOINT, Kind.BASE) and state["strayed"] < pulling.CLICK:
        choose(state, row)
    elif kind == Kind.DISC and handles.is_on_tray(state["obstacles"][row, :2]):
        edits.remove_obstacle(state, row)
    state["held"] = np.array(Handle())


def press_key(session: Session, state: State, name: str) -> None:
    """One that acts at the pointer, or else on the chosen bone."""
    pointer, chosen = state["pointer"], int(state["chosen"])
    kind, row = handles.handle_at(state, complex(*pointer))
    if name == "add_bone":
        _add_bone(session, state, pointer)
    elif name == "obstacle":
        edits.add_obstacle(state, pointer)
    elif name == "remove" and kind in (Kind.DISC, Kind.RIM):
        edits.remove_obstacle(state, row)
    elif name == "remove":
        _remove_bone(state, chosen)
    elif joint := (row if kind == Kind.JOINT else chosen):
        state["pinned"][joint] ^= True


def _add_bone(session: Session, state: State, end: Array) -> None:
    edits.add_bone(state, int(state["chosen"]), end)
    session.name_new_bone(state)
    choose(state, len(state["parents"]) - 1)


def _remove_bone(state: State, bone: int) -> None:
    parent = int(state["parents"][bone])
    edits.remove_bone(state, bone)
    state["tip"] = np.array(0)
    choose(state, parent or 1)


def choose(state: State, bone: int) -> None:
    """Show a bone's handles, and the region of a tip that it moves."""
    members, tips = edits.subtree(state["parents"], bone), edits.tips_of(state["parents"])
    state["chosen"] = np.array(bone)
    if not members[state["tip"]]:
        state["tip"] = np.array(tips[members[tips]][0])


def _along(state: State, bone: int) -> float:
    """How far the pointer is along a bone's line."""
    start, span = handles.span_of(state, bone)
    return ((complex(*state["pointer"]) - start) / span).real * abs(span)
