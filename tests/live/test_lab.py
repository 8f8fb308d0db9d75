"""The live picture, in a real JupyterLab and a real Chromium. One session serves, as it is slow."""

import base64
import io
import sys

import numpy as np
import pytest
from PIL import Image

from tests.support.lab import Lab, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="scripts/test installs Chromium")

SHOW = """
import numpy as np, viewer
class Ball(viewer.Scene):
    keys = {"j": "jump"}
    def start(self):
        return {"clicks": np.array(0), "jumps": np.array(0), "ticks": np.array(0)}
    def advance(self, state, controls):
        state["ticks"] += 1
        state["clicks"] |= "press" in controls.held
        state["jumps"] |= "jump" in controls.held
    def view(self, state):
        return viewer.Orbit((0, 0, 0), 1.5, yaw=0, pitch=0)
    def draw(self, state, picture):
        green = state["clicks"] and state["jumps"]
        picture.discs([(1, 0, 0)], 0.1, "#00ff00" if green else "#ff0000")
scene = Ball()
viewer.show(scene, size=(640, 360))
"""
ASK = """
from viewer.scene.scene import simulation_of
print(scene.tick, simulation_of(scene).viewpoint.zoom)
"""


def spot(pixels, channel):
    """The middle of what is pure red, green or blue, as shares of the width and the height."""
    others = np.delete(pixels, channel, axis=2).max(axis=2)
    rows, columns = np.nonzero((pixels[..., channel] > 110) & (others < 50))
    if len(rows) < 20:
        return np.array([np.nan, np.nan])
    return np.array([columns.mean() / pixels.shape[1], rows.mean() / pixels.shape[0]])


def saved_picture(cell):
    (png,) = [
        each.data["image/png"] for each in cell.outputs if "image/png" in each.get("data", ())
    ]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png))))


def test_a_scene_and_a_loop_are_live_in_their_cells(tmp_path):
    with Lab(tmp_path) as lab:
        lab.open("live.ipynb", SHOW, ASK)
        check_a_scene(lab)


def check_a_scene(lab):
    lab.run(0)
    canvas = lab.canvas(0)
    until(lambda: spot(canvas.pixels(), 0)[0] > 0.6 and not lab.is_running(0))
    assert lab.cell(0).locator("img:visible").count() == 1

    canvas.click(0.5, 0.3)
    lab.page.keyboard.press("j")
    until(lambda: spot(canvas.pixels(), 1)[0] > 0.6)

    canvas.drag((0.2, 0.4), (0.75, 0.4))
    until(lambda: spot(canvas.pixels(), 1)[0] < 0.45)  # round to the other side

    canvas.point(0.5, 0.5)
    lab.page.mouse.wheel(0, 200)
    canvas.click(0.01, 1 - 58 / 360)  # the timeline's left end, before the click and the key
    until(lambda: spot(canvas.pixels(), 0)[0] < 0.5)
    tick, zoom = map(float, lab.printed(1).split())
    assert (tick, zoom) == pytest.approx((0, 1.15**-2))

    shown = spot(canvas.pixels(), 0)
    until(lambda: np.allclose(spot(saved_picture(lab.saved().cells[0]), 0), shown, atol=0.01))

    canvas.click(1 - 162 / 640, 1 - 58 / 360)  # play
    until(lambda: spot(canvas.pixels(), 1)[0] < 0.5)
