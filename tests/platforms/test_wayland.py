"""The real window under Weston, which itself fills a small virtual screen."""

import math
import tempfile
from pathlib import Path

import pytest
from PIL import ImageGrab

from tests.support.desktop import PATIENCE, Desktop, Window, wait_for

GREEN = 0, 255, 0


class Weston(Desktop):
    size = 900, 700

    def __init__(self, scale):
        super().__init__()
        self.scale = scale

    def start_manager(self):
        self._folder = self.enter_context(tempfile.TemporaryDirectory())  # a socket's path is short
        width, height = (side // self.scale for side in self.size)
        self.start(
            *("weston", "--backend=x11-backend.so", "--use-pixman", "--no-config", "--socket=here"),
            *(f"--scale={self.scale}", f"--width={width}", f"--height={height}"),
            XDG_RUNTIME_DIR=self._folder,
        )
        wait_for(Path(self._folder, "here").exists, lambda: "Weston's socket")

    def open(self, folder, *arguments):
        """With WAYLAND_DISPLAY alone, as in a container."""
        variables = self.environment | {"XDG_RUNTIME_DIR": self._folder, "WAYLAND_DISPLAY": "here"}
        for name in ("DISPLAY", "XDG_SESSION_TYPE"):
            variables.pop(name, None)
        self.callback((window := Window(self, folder, arguments, variables)).kill)
        return window

    def box_of(self, colour):
        """The left, top, width and height on the screen of all that has a colour."""
        table = [255 * (level == wanted) for wanted in colour for level in range(256)]
        channels = ImageGrab.grab(xdisplay=self.display).point(table)
        matches = channels.convert("L").point([0] * 255 + [1])
        left, top, right, bottom = matches.getbbox() or (0, 0, 0, 0)
        return left, top, right - left, bottom - top

    def wait_until_green(self, size):
        wait_for(lambda: self.box_of(GREEN)[2:] == size, lambda: (size, self.box_of(GREEN)))


@pytest.mark.parametrize("scale", [1, 2])
def test_render_stress_and_the_window_work_on_wayland(tmp_path, scale):
    with Weston(scale) as weston:
        window = weston.open(tmp_path, "python", Path(__file__).with_name("tour.py"), "320x200")
        weston.wait_until_green((320, 200))  # a stress test's size is in pixels
        window.xdotool("keydown", "Escape")  # and it is still down when that window goes
        window.wait("frames > 1")
        window.xdotool("keyup", "Escape")
        window.ask("setattr(app.interface, 'draw', lambda *_: None)")  # it would shade the green
        weston.wait_until_green(size := (320 * scale, 200 * scale))

        left, top, *_ = weston.box_of(GREEN)
        x, y = left + 280 * scale, top + 160 * scale

        def scene_has_the_pointer():
            # Weston adds up moves, so its pointer agrees with the screen's only from a corner.
            for place in (weston.size, (0, 0), (x - 1, y), (x, y)):
                window.xdotool("mousemove", *place, "sleep", 0.03)
            return math.dist(window.ask("scene.state()['pointer']"), (1.2, -0.6)) < 0.02

        wait_for(scene_has_the_pointer, lambda: window.ask("scene.state()['pointer']"))

        window.keys("F11")
        weston.wait_until_green(weston.size)
        window.keys("F11")
        weston.wait_until_green(size)

        window.ask("later(lambda: glfw.iconify_window(app.host.handle))")
        weston.wait_until_green((0, 0))
        window.wait_frames(10)
        window.ask("later(app.host.escape)")
        assert window.process.wait(PATIENCE) == 0
        assert window.log.endswith("Interrupted.\n")  # the stress test's last word, and no warning
