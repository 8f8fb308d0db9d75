"""What helps the driver: lines that look ahead, a gauge for each hitch, and why the rig stopped."""

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.scenes.vehicles.painting import IN_PLACE
from viewer.vehicles.control.assist import assist_for
from viewer.vehicles.control.driving import Halt, Motion, forecast
from viewer.vehicles.control.reversing import MOST_STEERED, recoverable_angles
from viewer.vehicles.model.outlines import axle_ends, outline_of
from viewer.vehicles.model.rig import Pose, Rig, hitch_limits_of, poses_of

_SAMPLES = 32
_MOST_GUIDED = 8  # units; a longer train has guides on this many, spread along it
_HALTS = {
    Halt.JACKKNIFE: "Jackknifed. Drive forward to free it.",
    Halt.TOO_TIGHT: "Too tight for the trailer. Unwind the wheel, or back up.",
    Halt.OUT_OF_REACH: "The assist cannot recover from here. Pull forward.",
    Halt.CONTACT: "Bump. Move away the way you came.",
}


def draw_guides(
    picture: Picture,
    rig: Rig,
    motion: Motion,
    *,
    gear: int,
    assisted_wheel: int | None,
    shifts: Array = IN_PLACE,
) -> None:
    """Where each unit will go at the present steering, or under the assist if that is steering."""
    outline = outline_of(rig)
    distance = 2.2 * rig.wheelbase + min(0.4 * outline.length, 3 * rig.wheelbase)
    ahead = None if assisted_wheel is None else _rehearsal(rig, motion, assisted_wheel, distance)
    if ahead is None:
        ahead = forecast(rig, motion.pose, motion.steer, gear * distance, _SAMPLES)
    units = np.unique(np.linspace(0, len(rig.trailers), _MOST_GUIDED).astype(int))
    colours = palette.mix(palette.VEHICLES, palette.CHAINS, np.minimum(units, 1))
    colours[:, 3] = np.where((units == 0) | (units == units[-1]), 1.0, 0.45)

    rails = axle_ends(ahead.axles[:, units], ahead.headings[:, units], outline.widths[units])
    fading = np.linspace(0.85, 0.25, len(rails) - 1)[:, np.newaxis, np.newaxis]
    last = Pose(ahead.axles[-1], ahead.headings[-1], ahead.hitch_angles[-1])
    ghosts = outline.bodies(last)[units][:, [0, 1, 2, 3, 0]]
    for shift in shifts:
        picture.lines(
            rails[:-1] + shift, rails[1:] + shift, palette.faded(colours[:, np.newaxis], fading)
        )
        picture.path(ghosts + shift, palette.faded(colours[:, np.newaxis], 0.55), width=1.25)


def draw_gauges(picture: Picture, rig: Rig, pose: Pose) -> None:
    """A needle for each of the first hitches, red where reversing cannot bring it back."""
    for index, recoverable in enumerate(recoverable_angles(rig, pose.hitch_angles)):
        picture.gauge(
            f"Hitch {index + 1}" if len(rig.trailers) > 1 else "Hitch",
            np.degrees(pose.hitch_angles[index]),
            warning=np.degrees(recoverable),
            limit=np.degrees(hitch_limits_of(rig)[index]),
            unit="°",
        )


def explain_halt(picture: Picture, halt: Halt) -> None:
    if halt:
        colour = palette.WARNING if halt == Halt.OUT_OF_REACH else palette.DANGER
        picture.banner(_HALTS[halt], colour=colour)


def note_assist(picture: Picture, rig: Rig) -> None:
    if len(rig.trailers) > MOST_STEERED:
        picture.note(f"The assist steers at most {MOST_STEERED} trailers", colour=palette.WARNING)
    else:
        steered = "the last trailer" if rig.trailers else "the tail"
        picture.note(f"Assist on: in reverse you steer {steered}", colour=palette.CHAINS)


def _rehearsal(rig: Rig, motion: Motion, wheel: int, distance: float) -> Pose | None:
    assist = assist_for(rig)
    if not (plan := assist.plan(motion.pose, motion.aim, wheel, whole=True)):
        return None
    rows = min(round(distance / assist.stride), len(plan.configurations) - 1)
    return poses_of(rig, plan.configurations[np.linspace(0, rows, _SAMPLES).astype(int)])
