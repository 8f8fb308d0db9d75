"""The live picture, in a real JupyterLab and a real Chromium. One session serves, as it is slow."""

import sys

import numpy as np
import pytest

from scripts.jupyter_lab import Lab, until
from tests.live.pictures import BLUE, GREEN, RED, SHADES, saved_picture, shades_in, spot

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="scripts/test installs Chromium")

SHOW = """
import numpy as np, viewer
class Ball(viewer.Scene):
    keys, rate = {"j": "jump"}, 5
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
# Each step lasts until the test makes a file, and keeps the kernel busy all the while.
WATCH = f"""
import os, time
ball = np.random.default_rng(0).normal(0, 0.05, (400, 3))
cloud = np.concatenate([ball + (1, 0, 0), ball - (1, 0, 0)])
with viewer.watch(resolution=(640, 360), size=8, **{SHADES}) as view:
    for right in ({RED}, {GREEN}):
        view.update(cloud, shade=np.repeat([right, {BLUE}], 400))
        while not os.path.exists(f"step-{{right}}"):
            time.sleep(0.01)
"""


def test_a_scene_and_a_loop_are_live_in_their_cells(tmp_path):
    with Lab(tmp_path) as lab:
        lab.open("live.ipynb", SHOW, ASK, WATCH)
        check_a_scene(lab)
        check_a_loop(lab)


def check_a_scene(lab):
    lab.run(0)
    canvas = lab.canvas(0)
    until(lambda: spot(canvas.pixels(), RED)[0] > 0.6 and not lab.is_running(0))
    assert lab.cell(0).locator("img:visible").count() == 1

    canvas.click(0.5, 0.3)
    lab.page.keyboard.press("j")
    until(lambda: spot(canvas.pixels(), GREEN)[0] > 0.6)

    canvas.drag((0.2, 0.4), (0.75, 0.4))
    until(lambda: spot(canvas.pixels(), GREEN)[0] < 0.45)  # round to the other side

    canvas.point(0.5, 0.5)
    lab.page.mouse.wheel(0, 200)
    canvas.click(0.01, 1 - 58 / 360)  # the timeline's left end, before the click and the key
    until(lambda: spot(canvas.pixels(), RED)[0] < 0.5)
    tick, zoom = map(float, lab.printed(1).split())
    assert (tick, zoom) == pytest.approx((0, 1.15**-2))

    shown = spot(canvas.pixels(), RED)
    until(lambda: np.allclose(spot(saved_picture(lab.saved().cells[0]), RED), shown, atol=0.01))

    canvas.click(1 - 162 / 640, 1 - 58 / 360)  # play
    until(lambda: spot(canvas.pixels(), GREEN)[0] < 0.5)


def check_a_loop(lab):
    lab.run(2)
    canvas = lab.canvas(2)
    until(lambda: spot(canvas.pixels(), RED)[0] > 0.55)
    canvas.drag((0.2, 0.4), (0.75, 0.4))
    until(lambda: spot(canvas.pixels(), RED)[0] < 0.45)
    (lab.folder / f"step-{RED}").touch()
    until(lambda: spot(canvas.pixels(), GREEN)[0] < 0.45)
    assert lab.is_running(2)

    (lab.folder / f"step-{GREEN}").touch()
    until(lambda: not lab.is_running(2))
    assert spot(saved_picture(lab.saved().cells[2]), GREEN)[0] < 0.45
    canvas.click(0.01, 1 - 58 / 360)  # the loop is over, and its first frame is still there
    until(lambda: shades_in(canvas.pixels()) == {RED, BLUE})
