"""A skeleton pulled by one joint while others are pinned, and the marks that show both."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import solve_tree
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.scene.controls import Controls
from viewer.scene.scene import State

CLICK = 4.0  # px that the pointer may move in a click
PIN_TOLERANCE = 0.02  # px that a pinned joint may give

PIN = palette.SERIES[3]
_LONGEST_STEP = 24.0  # px a tick
_ITERATIONS = 24  # iterations for each solve


def start_mouse(pointer: tuple[float, float]) -> State:
    return {
        "pointer": np.array(pointer, dtype=float),
        "pressed": np.array(False),
        "strayed": np.array(0.0),  # px that the pointer has gone since the press
        "itself": np.array(False),  # whether the scene was playing itself
    }


def read_mouse(state: State, controls: Controls) -> tuple[bool, bool]:
    """Whether a press has just begun, and whether one has ended. A user who takes over ends one."""
    pointer, pressed = np.array(controls.pointer or state["pointer"]), "press" in controls.held
    goes_on = pressed and state["pressed"] and state["itself"] == controls.playing_itself
    began, ended = pressed and not goes_on, bool(state["pressed"]) and not goes_on
    if goes_on:
        state["strayed"] = state["strayed"] + np.hypot(*(pointer - state["pointer"]))
    elif state["itself"] != controls.playing_itself:
        state["strayed"] = np.array(CLICK)  # so that it is not taken for a click
    state.update(
        pointer=pointer, pressed=np.array(pressed), itself=np.array(controls.playing_itself)
    )
    return began, ended


def pull(
    joints: Array,
    parents: Array,
    joint: int,
    pointer: Array,
    pins: Mapping[int, Array],
    **options: Any,
) -> Array:
    """The pose a tick later. `options` are for `solve_tree`.

    Targets in conflict share the miss, but a pin must not give at all. So the joint is pulled a
    short way, and a second solve then puts the pinned joints back.
    """
    options |= {"tolerance": PIN_TOLERANCE, "max_iterations": _ITERATIONS}
    way = pointer - joints[joint]
    distance = float(np.hypot(*way))
    for reach in (_LONGEST_STEP, _LONGEST_STEP / 4, _LONGEST_STEP / 16):
        hand = joints[joint] + way * reach / max(distance, reach)
        moved = solve_tree(joints, parents, {**pins, joint: hand}, **options)
        if pins and not moved.reached:
            moved = solve_tree(moved.joints, parents, pins, **options)
        is_nearer = np.hypot(*(pointer - moved.joints[joint])) < distance - PIN_TOLERANCE
        if is_nearer and (moved.reached or not pins):
            return moved.joints
    return joints


def draw_pins(picture: Picture, places: Array) -> None:
    picture.discs(places + np.array([2, -3]), 6, palette.SHADOW, softness=3)
    picture.discs(places, 8.2, palette.NIGHT)
    picture.discs(places, 7, PIN, gloss=1)
    picture.discs(places + np.array([-0.6, 1]), 3.8, palette.mix(PIN, palette.TEXT, 0.6), gloss=1)


def draw_hand(picture: Picture, place: Array, pointer: Array) -> None:
    """A ring on the pointer, and a dotted line to the joint that it pulls."""
    distance = float(np.hypot(*(pointer - place)))
    colour = palette.TEXT if distance < _LONGEST_STEP else palette.WARNING
    dots = np.linspace(place, pointer, min(int(distance / 7), 150) + 2)[1:-2]
    picture.discs(dots, 1.1, palette.faded(colour, 0.8))
    picture.discs(pointer, 14, palette.faded(colour, 0.14), softness=9)
    picture.discs(pointer, 11, palette.faded(colour, 0.9), outline=1.8)
