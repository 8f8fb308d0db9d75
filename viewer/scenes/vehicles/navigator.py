"""The planner in the game: asking for a route, keeping track of it, and driving it.

The route comes as an answer to a question, so it is recorded, and a replay never plans.
"""

from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np

from viewer.base.errors import InputError
from viewer.scene.controls import Controls
from viewer.scene.scene import State
from viewer.scenes.vehicles import driver
from viewer.vehicles.control.driving import Halt, Motion
from viewer.vehicles.control.following import Course, Progress
from viewer.vehicles.model.kinematics import HITCHES
from viewer.vehicles.model.rig import Pose, Rig, configuration_of
from viewer.vehicles.model.sites import Site
from viewer.vehicles.parking.goals import known_ground, plan_in
from viewer.vehicles.parking.levels import Level
from viewer.vehicles.parking.rules import SKIN
from viewer.vehicles.planning.planner import Plan
from viewer.vehicles.planning.problem import MOST_TRAILERS

QUESTION = "route"

_CLEARANCE_SHARE = 0.3  # the share of a plan's clearance that its driver may use up
_ON_ROUTE = 0.005  # metres; a rig that has been driven further off by hand gets a new plan
_NEAR_STOP = 0.5  # wheelbases from a leg's end, within which a change of gear starts the next
_MOST_MOVES, _LONGEST_MOVE = 5000, 1e4


class Help(IntEnum):
    NONE = 0
    PLANNING = 1
    PLANNING_TO_DRIVE = 2
    SHOWING = 3
    DRIVING = 4
    FAILED = 5


def unhelped(rig: Rig) -> State:
    empty = _route_state(rig, {"reason": ""})
    idle = {"help": np.array(int(Help.NONE)), "help_wait": np.array(0)}
    return empty | idle | {"help_keys": np.zeros(2, bool)}


def from_the_top(state: State) -> State:
    """The route in `state`, for a rig that is back at its start."""
    route = {name: array for name, array in state.items() if name.startswith("route_")}
    return route | {"route_progress": np.zeros(2), "help": np.array(int(Help.SHOWING))}


def help_in(state: State) -> Help:
    return Help(int(state["help"]))


def reason_in(state: State) -> str:
    return state["route_reason"].tobytes().decode()


def progress_in(state: State) -> Progress:
    leg, along = state["route_progress"].tolist()
    return Progress(int(leg), along)


def course_in(state: State, rig: Rig) -> Course | None:
    if not len(state["route_moves"]):
        return None
    moves, starts = state["route_moves"].tobytes(), state["route_starts"].tobytes()
    return _course(rig, moves, starts, float(state["route_leeway"]))


def answer_of(plan: Plan) -> dict[str, Any]:
    """A plan as a saved run holds it."""
    if not plan.found:
        return {"reason": plan.reason}
    starts = [configuration_of(pose).tolist() for pose in plan.poses[:-1]]
    leeway = _CLEARANCE_SHARE * min(max(plan.clearance - SKIN, 0.0), 0.5)
    return {"moves": plan.moves.tolist(), "starts": starts, "leeway": leeway}


def listen(state: State, controls: Controls, rig: Rig, site: Site, level: Level) -> None:
    """Act on the keys, and on the planner's answer when it comes. An arrow key always overrules."""
    held = np.array(["plan" in controls.held, "follow" in controls.held])
    (plans, follows), state["help_keys"] = held & ~state["help_keys"], held
    helping, motion = help_in(state), driver.motion_in(state)
    if controls.held & {"up", "down", "left", "right"}:
        has_route = len(state["route_moves"]) and helping in (Help.SHOWING, Help.DRIVING)
        helping = Help.SHOWING if has_route else Help.NONE
    elif follows and helping != Help.DRIVING:
        is_ready = helping == Help.SHOWING and _is_on_route(state, rig, motion)
        helping = Help.DRIVING if is_ready else Help.PLANNING_TO_DRIVE
    elif plans:
        helping = Help.PLANNING

    if helping in (Help.PLANNING, Help.PLANNING_TO_DRIVE) and not motion.speed:
        answer = controls.ask(QUESTION, lambda: _work_out(level, site, rig, motion.pose))
        if answer is not None:
            state.update(_route_state(rig, answer), halt=np.array(int(Halt.NONE)))
            goes = helping == Help.PLANNING_TO_DRIVE and len(state["route_moves"])
            helping = Help.FAILED if reason_in(state) else Help.DRIVING if goes else Help.SHOWING
            state["helped"] = state["helped"] | (helping != Help.FAILED)
    is_waiting = helping in (Help.PLANNING, Help.PLANNING_TO_DRIVE)
    state.update(help=np.array(int(helping)), help_wait=(state["help_wait"] + 1) * is_waiting)


def driven(state: State, rig: Rig, motion: Motion) -> Motion | None:
    """The next tick of a rig that is driving itself."""
    if help_in(state) == Help.DRIVING and (course := course_in(state, rig)):
        return course.drive(motion, progress_in(state))
    return None


def keep_track(state: State, rig: Rig, motion: Motion) -> None:
    """Note how far along the route the rig has come, whoever drove it."""
    course, progress, helping = course_in(state, rig), progress_in(state), help_in(state)
    if not course or course.is_finished(progress):
        return
    if helping == Help.DRIVING:
        progress = course.after(motion, progress)
        if course.is_finished(progress) or motion.halt != Halt.NONE:
            state["help"] = np.array(int(Help.SHOWING))
    elif helping == Help.SHOWING and motion.speed:
        has_turned_back = motion.speed * course.gears[progress.leg] < 0
        is_near = course.left_of_leg(progress) < _NEAR_STOP * rig.wheelbase
        if has_turned_back and is_near and progress.leg + 1 < len(course.gears):
            progress = Progress(progress.leg + 1, float(course.stops[progress.leg + 1]))
        progress = course.located(motion.pose, progress)
    state["route_progress"] = np.array(progress, float)


def _is_on_route(state: State, rig: Rig, motion: Motion) -> bool:
    course, progress = course_in(state, rig), progress_in(state)
    if not course or course.is_finished(progress) or motion.speed or motion.halt != Halt.NONE:
        return False
    return course.straying(motion.pose, progress) < _ON_ROUTE


def _work_out(level: Level, site: Site, rig: Rig, pose: Pose) -> dict[str, Any]:
    if len(rig.trailers) > MOST_TRAILERS:
        return {"reason": f"The planner takes at most {MOST_TRAILERS} trailers."}
    try:
        ground = replace(site, area=known_ground(level, rig))
        via = level.via if level.has_bay else level.via[:-1]
        is_at_start = np.allclose(pose.axles[0], level.position)
        return answer_of(plan_in(level.bay, ground, rig, pose, via=via if is_at_start else ()))
    except InputError as error:  # a limit of the planner's, which is no reason to stop the game
        return {"reason": str(error)}


def _route_state(rig: Rig, answer: Any) -> State:
    try:
        moves = np.array(answer.get("moves", []), float).reshape(-1, 2)
        starts = np.array(answer.get("starts", []), float)
        starts = starts.reshape(len(moves), HITCHES + len(rig.trailers))
        leeway, reason = float(answer.get("leeway", 0)), answer.get("reason", "").encode()
        is_sound = len(moves) <= _MOST_MOVES and 0 <= leeway <= 1 and (abs(starts) < 1e9).all()
        is_sound &= (abs(moves[:, 0]) <= rig.max_steer).all() and moves[:, 1].all()
        is_sound &= abs(moves[:, 1]).sum() <= _LONGEST_MOVE * rig.width
    except (AttributeError, TypeError, ValueError, OverflowError):
        is_sound = False
    if not is_sound:
        raise InputError("The saved route is damaged, or is another rig's. Remove its answer.")
    return {
        "route_moves": moves,
        "route_starts": starts,
        "route_leeway": np.array(leeway),
        "route_reason": np.frombuffer(reason, np.uint8).copy(),
        "route_progress": np.zeros(2),
    }


@lru_cache(maxsize=4)
def _course(rig: Rig, moves: bytes, starts: bytes, leeway: float) -> Course:
    rows = np.frombuffer(moves).reshape(-1, 2)
    return Course(rig, rows, np.frombuffer(starts).reshape(len(rows), -1).copy(), leeway)
