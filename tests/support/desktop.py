"""A virtual screen with a window manager, and a user's hands on the real program."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import ImageGrab

PROBE = Path(__file__).with_name("probe.py")
PATIENCE = 90  # seconds; a first compile on a busy machine takes many


def wait_for(condition, describe):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"never happened: {describe()}"
        time.sleep(0.03)
    return value


class Desktop(ExitStack):
    size = 1800, 1300

    def __enter__(self):
        self.display = ""
        screen = "{}x{}x24".format(*self.size)
        server = self.start("Xvfb", "-displayfd", "1", "-screen", "0", screen, "-noreset")
        self.display = ":" + server.stdout.readline().strip()
        self.start_manager()
        return self

    def start_manager(self):
        self.start("openbox")
        wait_for(lambda: self.run("xdotool", "get_desktop"), lambda: "a window manager")

    def start(self, *command, **variables):
        """A program that runs for as long as the desktop does."""
        process = subprocess.Popen(
            command,
            env=self.environment | variables,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    @property
    def environment(self):
        return os.environ | {"DISPLAY": self.display}

    def run(self, *command):
        done = subprocess.run([*map(str, command)], env=self.environment, capture_output=True)
        return done.stdout.decode().strip()

    def set_density(self, dots_an_inch):
        setting = ("RESOURCE_MANAGER", f"Xft.dpi: {dots_an_inch}")
        self.run("xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", *setting)

    def launch(self, folder, *arguments, size="800x600"):
        """`arguments` are the command's, or `python` and a program that calls `viewer.show`."""
        self.run("xdotool", "mousemove", 1799, 1299)
        window = Window(self, folder, [*map(str, arguments), "--size", size])
        try:
            window.wait("frames > 1")
            window.id = window.ask("glfw.get_x11_window(app.host.handle)")
            window.focus()
        except BaseException:
            window.kill()
            raise
        return window


class Window:
    def __init__(self, desktop, folder, arguments, environment=None):
        self.desktop = desktop
        self._log = folder.with_suffix(".log")
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, PROBE, *arguments],
                cwd=folder,
                env=environment or desktop.environment,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )

    @property
    def log(self):
        return self._log.read_text()

    def ask(self, expression):
        assert self.process.poll() is None, f"the program ended: {self.log}"
        print(expression, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"the program ended: {self.log}"
        return json.loads(answer)

    def wait(self, condition):
        toast = "app and workspace.toast and workspace.toast.text"
        wait_for(
            lambda: self.ask(f"bool({condition})") is True, lambda: (condition, self.ask(toast))
        )

    def wait_frames(self, count):
        self.wait(f"frames >= {self.ask('frames') + count}")

    def xdotool(self, *command):
        return self.desktop.run("xdotool", *command)

    def focus(self):
        self.xdotool("windowactivate", "--sync", self.id)

    def keys(self, *keys):
        self.xdotool("key", *keys)

    def point(self, x, y):
        self.xdotool("mousemove", "--window", self.id, round(x), round(y))

    def click(self, label):
        """Click the panel's widget for a setting, or one with that label."""
        self.wait(f"{label!r} in places and not app.interface.panel.settling")
        self.wait_frames(3)  # a menu takes two frames to find its place
        self.point(
            *np.multiply(
                self.ask(f"places[{label!r}]"), self.ask("app.interface.panel._surface.scale")
            )
        )
        self.xdotool("click", 1)

    def enter(self, setting, text):
        self.click(setting)
        self.xdotool("type", "--", text)
        self.keys("Return")

    @property
    def title(self):
        return self.xdotool("getwindowname", self.id)

    def area(self):
        """Its left, top, width and height on the screen."""
        lines = self.desktop.run("xwininfo", "-id", self.id).splitlines()
        facts = dict(line.strip().split(":", 1) for line in lines if ":" in line)
        names = ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
        return tuple(int(facts[name]) for name in names)

    def pixels(self):
        """What is on the screen inside the window."""
        x, y, width, height = self.area()
        box = (x, y, x + width, y + height)
        return np.asarray(ImageGrab.grab(box, xdisplay=self.desktop.display).convert("RGB"))

    def ends_cleanly(self):
        status = self.process.wait(PATIENCE)
        return (status, self.log) == (0, "")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        self.process.stdin.close()
