"""What the scenes with a driver share: reading the keys, and keeping a Motion in the state."""

from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.picture import Picture
from viewer.scene.controls import Controls
from viewer.scene.scene import State
from viewer.scenes.vehicles import guides
from viewer.scenes.vehicles.painting import IN_PLACE, Working, paint_rig
from viewer.scenes.vehicles.tracks import fresh_tracks
from viewer.vehicles.control.driving import Halt, Motion
from viewer.vehicles.formats.vehicle_files import with_trailers
from viewer.vehicles.model.rig import Pose, Rig

lengthened = lru_cache(maxsize=16)(with_trailers)  # every tick asks for the scene's rig

VEHICLE_HELP = "A built-in rig, or a vehicle file."
TRAILERS_HELP = "How many to tow; auto is the vehicle's own."
ASSIST_HELP = "In reverse, left and right steer the last trailer."
GUIDES_HELP = "Show where each unit will go."

_LAMP_RESPONSE = 0.25  # the share of the way to on or off that a brake lamp goes in a tick


def pedal_and_wheel(controls: Controls) -> tuple[int, int]:
    """Up and left are 1, down and right are −1, and opposite keys cancel."""
    held = controls.held
    return ("up" in held) - ("down" in held), ("left" in held) - ("right" in held)


def pose_in(state: State) -> Pose:
    return Pose(state["axles"], state["headings"], state["hitch_angles"])


def pose_state(pose: Pose) -> State:
    return {"axles": pose.axles, "headings": pose.headings, "hitch_angles": pose.hitch_angles}


def motion_in(state: State) -> Motion:
    speed, steer, aim = (float(state[name]) for name in ("speed", "steer", "aim"))
    return Motion(pose_in(state), speed, steer, aim, Halt(int(state["halt"])))


def at_rest(rig: Rig, pose: Pose) -> State:
    """The state of a rig that nobody has driven yet."""
    panel = {"gear": np.array(1), "brake_lamps": np.array(0.0)}
    inputs = {"wheel": np.array(0), "assisted": np.array(False)}
    return _motion_state(Motion(pose)) | panel | inputs | fresh_tracks(rig, pose)


def store(state: State, motion: Motion, pedal: int, wheel: int, *, assist: bool) -> None:
    """Keep a tick's motion, and as much of its input as the lamps and the guides show."""
    slowing = abs(motion.speed) < abs(state["speed"]) and pedal * state["speed"] <= 0
    lit = slowing or motion.speed == 0
    state["brake_lamps"] = state["brake_lamps"] + _LAMP_RESPONSE * (lit - state["brake_lamps"])
    state["gear"] = np.array(int(np.sign(motion.speed)) or pedal or state["gear"])
    state.update(_motion_state(motion), wheel=np.array(wheel), assisted=np.array(assist))


def draw_driven(
    picture: Picture,
    rig: Rig,
    state: State,
    *,
    with_guides: bool,
    shifts: Array = IN_PLACE,
    bucket: float = 0.0,
) -> None:
    """The rig, over its guides."""
    motion, gear = motion_in(state), int(state["gear"])
    if with_guides:
        wheel = int(state["wheel"]) if state["assisted"] and gear < 0 else None
        guides.draw_guides(picture, rig, motion, gear=gear, assisted_wheel=wheel, shifts=shifts)
    working = Working(motion.steer, float(state["brake_lamps"]), gear < 0, bucket=bucket)
    paint_rig(picture, rig, motion.pose, working, shifts=shifts)


def _motion_state(motion: Motion) -> State:
    values = {"speed": motion.speed, "steer": motion.steer, "aim": motion.aim}
    numbers = {name: np.array(float(value)) for name, value in values.items()}
    return pose_state(motion.pose) | numbers | {"halt": np.array(int(motion.halt))}
