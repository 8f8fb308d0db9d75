"""Puts a rig's model where the rig is, with its wheels turned and its lamps lit."""

import math
from dataclasses import dataclass

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import pairs_of, points_of
from viewer.draw.palette import Colour
from viewer.draw.picture import Picture
from viewer.scenes.vehicles.models import model_of
from viewer.scenes.vehicles.parts import Role
from viewer.vehicles.model.rig import Pose, Rig

IN_PLACE = np.zeros((1, 2))
SHADOW_FALL = 0.1 - 0.14j  # for each metre of the width of what casts it
_SMALLEST = 0.5  # points: a part that is thinner than this is left out


@dataclass(frozen=True)
class Working:
    """The parts that move or light up."""

    steer: float = 0.0
    braking: float = 0.0  # 0 to 1
    reversing: bool = False
    headlamps: bool = True
    bucket: float = 0.0  # how far through its cycle it is, 0 to 1


def paint_rig(
    picture: Picture,
    rig: Rig,
    pose: Pose,
    working: Working,
    *,
    shifts: Array = IN_PLACE,
    paint: Colour = palette.VEHICLES,
) -> None:
    """Draw the rig once for each (x, y) row of `shifts`."""
    parts = model_of(rig, paint).copy()
    _work(parts, rig, working)
    facing = np.exp(1j * pose.headings)[parts["unit"]]
    centres = points_of(pose.axles)[parts["unit"]] + facing * parts["centre"]
    centres += (parts["role"] == Role.SHADOW) * 2 * parts["radius"] * SHADOW_FALL
    centres = centres[:, np.newaxis] + points_of(shifts)

    left, bottom, right, top = picture.visible
    extent = np.abs(parts["reach"]) + 2 * parts["radius"] + parts["end_radius"]
    outside = np.maximum.reduce(
        [left - centres.real, centres.real - right, bottom - centres.imag, centres.imag - top]
    )
    shows = (parts["colour"][:, 3] > 0) & (2 * parts["radius"] > _SMALLEST * picture.point)
    part, copy = np.nonzero(shows[:, np.newaxis] & (outside < extent[:, np.newaxis]))
    centres, reaches, parts = centres[part, copy], (facing * parts["reach"])[part], parts[part]
    style = ("end_radius", "roundness", "gloss", "softness")
    picture.segments(
        pairs_of(centres - reaches),
        pairs_of(centres + reaches),
        parts["radius"],
        parts["colour"],
        **{name: parts[name] for name in style},
    )


def _work(parts: Array, rig: Rig, working: Working) -> None:
    role = parts["role"]
    lit = np.ones(len(Role))
    lit[[Role.BRAKE, Role.REVERSE]] = working.braking, working.reversing
    lit[[Role.HEADLAMP, Role.LOAD]] = working.headlamps, 0.25 < working.bucket < 0.9
    parts["colour"][:, 3] *= lit[role]

    # Each front wheel points along its own circle, so the inner one turns further.
    steered, slope = role == Role.STEERED, math.tan(working.steer)
    inward = slope * parts["centre"][steered].imag / rig.wheelbase
    parts["reach"][steered] *= np.exp(1j * np.arctan2(slope, 1 - inward))

    # The bucket thrusts out, then swings up and back, which brings it nearer to the eye.
    thrust = math.sin(math.tau * working.bucket) * math.sin(math.pi * working.bucket)
    carried = role >= Role.BUCKET
    parts["centre"][carried] += 0.5 * rig.width * thrust
    nearer = 1 + 0.35 * max(0.0, -thrust)
    parts["centre"].imag[carried] *= nearer
    for size in ("reach", "radius", "end_radius"):
        parts[size][carried] *= nearer
