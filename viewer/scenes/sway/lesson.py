"""What the scene does when left alone: the same gust with the load forward, and then back."""

import math
from enum import IntEnum
from functools import lru_cache

import numpy as np

from viewer.base.units import KM_H
from viewer.scene.scene import State
from viewer.scenes.sway.cargo import Cargo
from viewer.scenes.sway.driver import speed_of
from viewer.vehicles.dynamics.modes import onset_of

FORWARD, BACK = 0.7, -0.6  # the load's two positions

_SLIDE = 0.015  # of its position, in a tick
_PAUSE, _SHORT_WATCH, _LONG_WATCH = 45, 400, 900  # ticks
_RESCUE_ANGLE, _CALM_ANGLE = math.radians(8), math.radians(0.7)  # of the swing
_RECENT = 60  # ticks over which the swing is measured: about half of its period
_PAST_ONSET = 1.2  # how far above its critical speed the badly loaded rig is driven
_USUAL_SPEED, _FASTEST = 100, 130  # km/h


class Stage(IntEnum):
    PREPARE = 0  # move the load, and get up to speed
    WATCH = 1  # what the gust does
    RESCUE = 2  # with the trailer's brakes


def fresh_lesson() -> State:
    return {"stage": np.array(Stage.PREPARE), "waited": np.array(0), "aim": np.array(FORWARD)}


@lru_cache(maxsize=16)
def speed_for(cargo: Cargo) -> float:
    """Km/h at which the load's place makes the difference, where this rig has such a speed."""
    back, forward = (onset_of(cargo.chassis(position)) for position in (BACK, FORWARD))
    if back is None or KM_H * back.speed > _FASTEST:
        return _USUAL_SPEED
    between = math.sqrt(back.speed * forward.speed) if forward else math.inf
    return max(min(round(KM_H * min(_PAST_ONSET * back.speed, between)), _FASTEST), 1)


def teach(state: State, *, rescues: bool) -> frozenset[str]:
    """The inputs for this tick. It slides the load too, unless someone has placed it."""
    stage, swing = Stage(state["stage"].item()), np.abs(state["angles"][-_RECENT:]).max()
    state["waited"] += 1
    if rescues and stage != Stage.RESCUE and swing > _RESCUE_ANGLE:
        _begin(state, Stage.RESCUE)
    elif stage == Stage.RESCUE:
        if swing > 3 * _CALM_ANGLE and speed_of(state["motion"]) > 1:
            return frozenset({"trailer_brake"})
        _begin_again(state)
    elif stage == Stage.WATCH:
        if state["waited"] > (_SHORT_WATCH if swing < _CALM_ANGLE else _LONG_WATCH):
            _begin_again(state)
    else:
        gap = 0.0 if state["placed"] else float(state["aim"] - state["load"])
        state["load"] += min(max(gap, -_SLIDE), _SLIDE)
        if abs(gap) > _SLIDE or _is_slow(state):
            state["waited"] = np.array(0)
        elif state["waited"] > _PAUSE:
            _begin(state, Stage.WATCH)
            return frozenset({"action"})
    return frozenset()


def caption(state: State, *, is_stable: bool) -> str:
    """What is happening. `is_stable` is the linear model's word, so it holds for any rig."""
    if state["stage"] == Stage.RESCUE:
        return "Braking the trailer alone pulls the rig straight."
    load = float(state["load"])
    if state["stage"] == Stage.PREPARE and not state["placed"] and abs(load - state["aim"]) > 1e-9:
        return f"Now move the load {'forward' if state['aim'] > 0 else 'to the back'}."
    if state["stage"] == Stage.PREPARE and _is_slow(state):
        return "Getting up to speed again."
    where = "Loaded forward" if load > 0.2 else "Loaded at the back" if load < -0.2 else "As loaded"
    return f"{where}, the swing from a gust {'dies away' if is_stable else 'grows'}."


def _is_slow(state: State) -> bool:
    return bool(speed_of(state["motion"]) < 0.97 * state["cruise"])


def _begin(state: State, stage: Stage) -> None:
    state.update(stage=np.array(stage), waited=np.array(0))


def _begin_again(state: State) -> None:
    _begin(state, Stage.PREPARE)
    state["aim"] = np.array(BACK if state["load"] > 0 else FORWARD)
