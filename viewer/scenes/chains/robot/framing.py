"""The camera that a robot is first seen from."""

import math
from functools import lru_cache

import numpy as np

from viewer.chains.spatial.transforms import moved
from viewer.draw.orbit import Orbit
from viewer.scenes.chains.robot.chasing import CIRCLE, pad_of
from viewer.scenes.chains.robot.model import Model
from viewer.scenes.editing.screen import Screen

_PITCH, _FIELD_OF_VIEW = 0.3, 0.5
_ASIDE = 0.5  # radians of yaw, from a view square on to the way that the limb reaches
_HEIGHT = 0.64  # of the view's ball
_FILLED = np.array([0.66, 0.8])  # of that width and height, which leaves room for the HUD


@lru_cache(maxsize=8)
def orbit_of(model: Model, *, with_reach: bool = False) -> Orbit:
    """Fitted to the robot at work, and perhaps to all of its reach."""
    pad, robot = pad_of(model), model.robot
    outward = pad.centre - model.anchor
    yaw = math.atan2(outward[1], outward[0]) + _ASIDE
    right = np.array([math.cos(yaw), math.sin(yaw), 0])
    toward = np.array([right[1] * math.cos(_PITCH), -right[0] * math.cos(_PITCH), math.sin(_PITCH)])
    axes = np.array([right, np.cross(toward, right)])

    poses = robot.forward(pad.rest)
    rim = pad.centre + pad.radius * CIRCLE
    parts = [rim, np.add(rim, (0, 0, pad.height)), poses[model.is_framed, :3, 3]]
    parts += [moved(shape.shadow.vertices, poses[shape.link]) for shape in model.shapes]
    if with_reach:
        across = np.column_stack([CIRCLE[:, :1] * right[:2], CIRCLE[:, 1]])
        parts.append(
            np.maximum(model.anchor + 1.05 * model.reach * across, (-np.inf, -np.inf, model.floor))
        )
    points = np.vstack(parts)
    low, high = points.min(axis=0), points.max(axis=0)
    centre, radius = (low + high) / 2, float((high - low).max())
    for _ in range(6):  # the perspective depends on the answer
        distance = radius / math.sin(_FIELD_OF_VIEW / 2)
        offsets = points - centre
        seen = offsets @ axes.T / (1 - offsets @ toward / distance)[:, np.newaxis]
        centre = centre + (seen.min(axis=0) + seen.max(axis=0)) / 2 @ axes
        radius = float((np.ptp(seen, axis=0) / 2 / (_FILLED * (1, _HEIGHT))).max())
    return Orbit(
        centre, radius, up="z", yaw=yaw, pitch=_PITCH, field_of_view=_FIELD_OF_VIEW, height=_HEIGHT
    )


def usual_screen(view: Orbit) -> Screen:
    """What a window of the usual size shows, for when there is none to ask."""
    x, y, _ = np.asarray(view.centre)
    half = view.radius * view.height / math.cos(view.field_of_view / 2)
    return Screen.showing((x - half, y - half, x + half, y + half))
