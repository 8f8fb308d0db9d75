"""What the tests of drawing share: a pinhole camera that is worked out here, and quick scenes."""

import math
import os
import sys

import numpy as np
import pytest

import viewer
from tests.support.scenes import drawing
from viewer.draw.viewpoint import Viewpoint
from viewer.scene.scene import simulation_of

HAS_COMPUTE = sys.platform != "darwin" and os.environ.get("MESA_GL_VERSION_OVERRIDE") != "3.3"
METHODS = ("sprites", "compute", "haze") if HAS_COMPUTE else ("sprites", "haze")
CARD_METHODS = METHODS[:-1]
every_method = pytest.mark.parametrize("draw", METHODS)
every_card_method = pytest.mark.parametrize("draw", CARD_METHODS)

SIZE = WIDTH, HEIGHT = 480, 320
CENTRE, RADIUS, YAW, PITCH, FIELD = (3.0, -2.0, 5.0), 2.0, 0.7, -0.4, 0.6
TURNED = viewer.Orbit(CENTRE, RADIUS, yaw=YAW, pitch=PITCH, field_of_view=FIELD)
AHEAD = viewer.Orbit((0, 0, 0), 1)
SQUARE_ON = viewer.Orbit((0, 0, 0), 1, field_of_view=0)  # 160 pixels to a unit


def pinhole(points, field=FIELD):
    """Columns and rows of TURNED's picture, and pixels to a world unit at each point."""
    toward = np.array([math.sin(YAW), math.tan(PITCH), math.cos(YAW)]) * math.cos(PITCH)
    right = np.array([math.cos(YAW), 0, -math.sin(YAW)])
    offsets = np.subtract(points, CENTRE)
    scale = HEIGHT / 2 / RADIUS
    if field:
        scale = HEIGHT / 2 / math.tan(field / 2) / (RADIUS / math.sin(field / 2) - offsets @ toward)
    up = np.cross(toward, right)
    return WIDTH / 2 + scale * (offsets @ right), HEIGHT / 2 - scale * (offsets @ up), scale


def on_black(*paints, view=AHEAD):
    def paint(picture):
        picture.background("#000000")
        for each in paints:
            each(picture)

    return drawing(paint, view)


def picture_of(*paints, view=AHEAD, size=SIZE, **options):
    return viewer.render(on_black(*paints, view=view), size=size, **options).astype(float)


def scene_of(*arguments, view=AHEAD, zoom=1, **style):
    scene = on_black(lambda picture: picture.particles(*arguments, **style), view=view)
    simulation_of(scene).viewpoint = Viewpoint(zoom=zoom)
    return scene


def shot(*arguments, size=SIZE, **style):
    return viewer.render(scene_of(*arguments, **style), size=size).astype(float)


def middle_of(light):
    rows, columns = np.indices(light.shape) + 0.5
    return np.average(columns, weights=light), np.average(rows, weights=light)


def ball(count, seed=0):
    return np.random.default_rng(seed).normal(0, 0.35, (count, 3)).astype("f4")
